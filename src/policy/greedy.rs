//! The player who keeps the meters nearest to safety, one card at a time.

use std::sync::Arc;

use num_bigint::BigInt;

use super::{Observation, Policy, prefer_lower};
use crate::deck::{Answer, Deck};
use crate::engine::{Coins, LANES};

/// Four meters. Everything is doubled, so that the middle of a range is a whole number, and measured from safety.
#[derive(Clone, Copy, Default)]
struct Lanes {
    safe: [f64; LANES],
    min: [f64; LANES],
    max: [f64; LANES],
    /// 1 / range², or 0 for a meter that can't kill.
    scale: [f64; LANES],
}

#[derive(Clone)]
pub struct Greedy {
    lanes: Vec<Lanes>,
    /// For each card and each four meters, twice the middle of the no cells and of the yes cells.
    moves: Arc<[[[i32; LANES]; 2]]>,
    /// Whether the sums are whole numbers that floating point holds exactly.
    is_exact: bool,
}

impl Greedy {
    pub fn new(deck: &Deck) -> Self {
        let mut ranges = deck.meters.iter().filter(|meter| meter.twice_safe().is_some()).map(|meter| meter.range());
        let first = ranges.next().unwrap_or(1.0);
        let is_exact = first <= 1e6 && ranges.all(|range| range == first);
        let mut lanes = vec![Lanes::default(); deck.meters.len().div_ceil(LANES)];
        for (index, meter) in deck.meters.iter().enumerate() {
            let Some(safe) = meter.twice_safe() else { continue };
            let (lanes, lane) = (&mut lanes[index / LANES], index % LANES);
            lanes.safe[lane] = safe.into();
            (lanes.min[lane], lanes.max[lane]) = ((2 * meter.min - safe).into(), (2 * meter.max - safe).into());
            lanes.scale[lane] = if is_exact { 1.0 } else { meter.range().powi(-2) };
        }
        let middles = |answer: &Answer, vector: usize| {
            let cell = |lane| answer.changes.iter().find(|change| change.meter == vector * LANES + lane);
            std::array::from_fn(|lane| cell(lane).map_or(0, |change| change.low + change.high))
        };
        let moves = deck.cards.iter().flat_map(|card| {
            (0..lanes.len()).map(move |vector| card.answers.each_ref().map(|answer| middles(answer, vector)))
        });
        Self { moves: moves.collect(), lanes, is_exact }
    }

    /// Calls back with each meter's scale, and its distances from safety after no and after yes.
    #[inline(always)]
    fn each_meter(&self, seen: &Observation<'_>, mut with: impl FnMut(usize, f64, [f64; 2])) {
        let levels = seen.state.meters().as_chunks::<LANES>().0;
        let moves = &self.moves[seen.card * self.lanes.len()..];
        for (vector, ((lanes, levels), moves)) in self.lanes.iter().zip(levels).zip(moves).enumerate() {
            for lane in 0..LANES {
                let after = moves.map(|by| {
                    let distance = f64::from(2 * levels[lane] + by[lane]) - lanes.safe[lane];
                    let distance = if distance < lanes.min[lane] { lanes.min[lane] } else { distance };
                    if distance > lanes.max[lane] { lanes.max[lane] } else { distance }
                });
                with(vector * LANES + lane, lanes.scale[lane], after);
            }
        }
    }

    /// Settles a near tie with exact fractions.
    #[cold]
    fn decide_exactly(&self, seen: &Observation<'_>) -> f64 {
        let (mut numerator, mut denominator) = (BigInt::ZERO, BigInt::from(1));
        self.each_meter(seen, |meter, scale, [no, yes]| {
            if scale > 0.0 && no.abs() != yes.abs() {
                let squared_range = (seen.meters()[meter].range() as i64).pow(2);
                numerator = &numerator * squared_range + &denominator * ((yes as i64).pow(2) - (no as i64).pow(2));
                denominator *= squared_range;
            }
        });
        prefer_lower(numerator, BigInt::ZERO)
    }
}

impl Policy for Greedy {
    fn chance_of_yes(&mut self, seen: &Observation<'_>, _: &mut Coins) -> f64 {
        let mut lanes = [0.0; LANES];
        self.each_meter(seen, |meter, scale, [no, yes]| lanes[meter % LANES] += scale * (yes - no) * (yes + no));
        let extra_cost_of_yes = (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
        if !self.is_exact && extra_cost_of_yes.abs() < 1e-12 {
            return self.decide_exactly(seen);
        }
        prefer_lower(extra_cost_of_yes, 0.0)
    }
}
