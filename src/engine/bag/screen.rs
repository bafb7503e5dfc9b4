//! A condition's first few tests, with the truth table that joins them. It is worked out without a branch.

use crate::deck::{Expr, Span, Test};

/// `TESTS` is at most 6.
#[derive(Clone, Copy, Debug)]
pub struct Screen<const TESTS: usize> {
    spans: [Span; TESTS],
    /// Whether some tests did not fit, so that a pass proves nothing.
    pub is_partial: bool,
    /// A bit for each outcome of the spans under which the condition may hold.
    may_hold: u64,
}

impl<const TESTS: usize> Screen<TESTS> {
    pub fn new(expr: &Expr) -> Self {
        // Tests that must hold come first, as each of them can turn the card away alone.
        let (needed, others): (Vec<_>, Vec<_>) =
            expr.conjuncts().into_iter().partition(|part| part.as_span().is_some());
        let (mut spans, mut used) = ([Span::ALWAYS; TESTS], 0);
        for test in needed.into_iter().chain(others).flat_map(|part| part.tests()) {
            if let Test::Within(span) = test
                && used < TESTS
                && !spans.contains(&span)
            {
                spans[used] = span;
                used += 1;
            }
        }
        let (mut may_hold, mut is_partial) = (0, false);
        for outcome in 0..1 << TESTS {
            let truth = expr.truth(&|test| {
                spans.iter().position(|&span| test == Test::Within(span)).map(|place| outcome >> place & 1 == 1)
            });
            may_hold |= u64::from(truth != Some(false)) << outcome;
            is_partial |= truth.is_none();
        }
        Self { spans, is_partial, may_hold }
    }

    /// False only if the condition is.
    #[inline(always)]
    pub fn passes(&self, values: &[i32]) -> bool {
        let outcome = self.spans.iter().rfold(0, |outcome, span| 2 * outcome + u32::from(span.holds(values)));
        self.may_hold >> outcome & 1 == 1
    }
}
