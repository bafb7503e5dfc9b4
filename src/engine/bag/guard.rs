//! Whether one card is in the main bag, worked out without a branch.

use crate::deck::{Card, CardId, Span, Test};
use crate::engine::State;
use crate::engine::locks::Timer;

const TESTS: usize = 3;

/// A card's first few tests, with the truth table that joins them.
#[derive(Clone, Copy, Debug)]
pub struct Guard {
    spans: [Span; TESTS],
    timer: Timer,
    voice: u32,
    /// A bit for each outcome of the spans under which the condition may hold.
    may_hold: u8,
    /// A bit for each outcome under which the tests that did not fit must be asked too.
    in_doubt: u8,
}

impl Guard {
    pub fn new(card: &Card) -> Self {
        let expr = card.main_condition.expr();
        // Tests that must hold come first, as each of them can turn the card away alone.
        let (needed, others): (Vec<_>, Vec<_>) =
            expr.conjuncts().into_iter().partition(|part| part.as_span().is_some());
        let mut spans = [Span::ALWAYS; TESTS];
        let mut used = 0;
        for test in needed.into_iter().chain(others).flat_map(|part| part.tests()) {
            if let Test::Within(span) = test
                && used < TESTS
                && !spans.contains(&span)
            {
                spans[used] = span;
                used += 1;
            }
        }
        let (mut may_hold, mut in_doubt) = (0, 0);
        for outcome in 0..1 << TESTS {
            let truth = expr.truth(&|test| {
                spans.iter().position(|&span| test == Test::Within(span)).map(|place| outcome >> place & 1 == 1)
            });
            may_hold |= u8::from(truth != Some(false)) << outcome;
            in_doubt |= u8::from(truth.is_none()) << outcome;
        }
        Self { spans, timer: card.lock.into(), voice: card.voice, may_hold, in_doubt }
    }

    /// False only for a card that is out of the bag.
    #[inline(always)]
    pub fn lets_through(&self, card: CardId, state: &State) -> bool {
        let [first, second, third] = self.spans.map(|span| u8::from(span.holds(&state.values)));
        let outcome = first | second << 1 | third << 2;
        (self.may_hold >> outcome & 1 == 1) & state.locks.is_free(card, self.timer) & (self.voice != state.last_voice)
    }

    /// Whether a card that was let through is in the bag.
    #[inline(always)]
    pub fn confirms(&self, card: &Card, state: &State) -> bool {
        self.in_doubt == 0 || card.main_condition.holds(&state.values)
    }
}
