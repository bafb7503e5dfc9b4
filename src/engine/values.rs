//! How meters and variables change.

use super::state::{EFFECTS, State};
use super::{Chance, Engine};
use crate::deck::{Action, Answer, Custom, Deck, FIRST_METER, FIRST_VARIABLE, MOST_METERS, OVERALL, YEAR};

/// Meters are worked on four at a time, which the compiler turns into vector instructions.
pub const LANES: usize = 4;

/// The meters' limits, as lanes.
#[derive(Clone, Debug)]
pub(super) struct Limits {
    vectors: usize,
    min: [i32; MOST_METERS],
    max: [i32; MOST_METERS],
    least_alive: [i32; MOST_METERS],
    most_alive: [i32; MOST_METERS],
}

impl Limits {
    pub fn new(deck: &Deck) -> Self {
        let lanes =
            |of: fn(&crate::deck::Meter) -> i32| std::array::from_fn(|lane| deck.meters.get(lane).map_or(0, of));
        Self {
            vectors: deck.meters.len().div_ceil(LANES),
            min: lanes(|meter| meter.min),
            max: lanes(|meter| meter.max),
            least_alive: lanes(|meter| meter.min + i32::from(meter.lethal[0])),
            most_alive: lanes(|meter| meter.max - i32::from(meter.lethal[1])),
        }
    }

    #[inline]
    fn each_lane(&self, mut work: impl FnMut(usize)) {
        (0..LANES).for_each(&mut work);
        if self.vectors > 1 {
            (LANES..MOST_METERS).for_each(work);
        }
    }

    #[inline]
    fn add(&self, meters: &mut [i32; MOST_METERS], amounts: &[i32; MOST_METERS]) {
        self.each_lane(|lane| meters[lane] = (meters[lane] + amounts[lane]).max(self.min[lane]).min(self.max[lane]));
    }

    #[inline]
    pub fn any_is_lethal(&self, meters: &[i32; MOST_METERS]) -> bool {
        let mut any = false;
        self.each_lane(|lane| any |= (meters[lane] < self.least_alive[lane]) | (meters[lane] > self.most_alive[lane]));
        any
    }
}

impl Engine {
    /// Changes the meters, then carries out the custom cell.
    #[inline(always)]
    pub(super) fn carry_out_answer(&self, state: &mut State, answer: &Answer, chance: &mut impl Chance) {
        let frozen = self.frozen_meters(state);
        if answer.is_rolled || frozen != 0 {
            let mut amounts = [0; MOST_METERS];
            for change in answer.changes.iter().filter(|change| frozen >> change.meter & 1 == 0) {
                amounts[change.meter] = chance.between(change.low, change.high);
            }
            self.limits.add(state.meters_mut(), &amounts);
        } else {
            self.limits.add(state.meters_mut(), &answer.least);
        }
        self.update_overall(state);
        self.carry_out(state, &answer.custom);
    }

    #[inline(always)]
    pub(super) fn carry_out(&self, state: &mut State, custom: &Custom) {
        if !custom.is_empty() {
            custom.actions.iter().for_each(|&action| self.act(state, action));
            state.pre_bag.queue(custom, state.values[YEAR]);
        }
    }

    #[inline]
    pub(super) fn act(&self, state: &mut State, Action { slot, adds, amount }: Action) {
        let is_meter = slot < FIRST_VARIABLE;
        if is_meter && self.frozen_meters(state) >> (slot - FIRST_METER) & 1 == 1 {
            return;
        }
        let variable = &self.deck.variables[slot];
        let base = state.values[slot] * i32::from(adds);
        state.values[slot] = base.saturating_add(amount).max(variable.min).min(variable.max);
        state.stirred |= self.stirs[slot];
        if is_meter {
            self.update_overall(state);
        }
    }

    /// A bit for each meter that an active effect locks.
    #[inline]
    fn frozen_meters(&self, state: &State) -> u16 {
        if state.stirred & EFFECTS == 0 {
            return 0;
        }
        self.deck
            .effects
            .iter()
            .fold(0, |bits, effect| bits | (effect.freezes * u16::from(state.values[effect.tag] != 0)))
    }

    #[inline]
    pub(super) fn update_overall(&self, state: &mut State) {
        if self.deck.tests_overall {
            state.values[OVERALL] = state.meters().iter().sum::<i32>().div_euclid(self.deck.meters.len() as i32);
        }
    }

    pub(super) fn apply_effects(&self, state: &mut State) {
        let mut any_active = false;
        for (row, effect) in self.deck.effects.iter().enumerate() {
            if state.values[effect.tag] == 0 {
                state.effect_turns[row] = 0;
                continue;
            }
            any_active = true;
            let k = state.effect_turns[row] + 1;
            state.effect_turns[row] = k;
            for &(meter, rate) in &effect.rates {
                self.act(state, Action { slot: FIRST_METER + meter, adds: true, amount: rate.on_turn(k) });
            }
            if effect.length == Some(k) {
                self.act(state, Action { slot: effect.tag, adds: false, amount: 0 });
                state.effect_turns[row] = 0;
            }
        }
        if !any_active {
            state.stirred &= !EFFECTS;
        }
    }
}
