//! How meters and variables change.

use super::pre_bag::NO_TARGET;
use super::shortcuts::Change;
use super::state::{EFFECTS, State};
use super::{Chance, Engine};
use crate::deck::{Action, Answer, CardId, Custom, Deck, FIRST_METER, FIRST_VARIABLE, MOST_METERS, OVERALL, YEAR};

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

    /// Adds to the meters of one vector.
    #[inline(always)]
    fn add(&self, meters: &mut [i32; MOST_METERS], vector: usize, amounts: &[i32; LANES]) {
        let lanes = |all: &[i32; MOST_METERS]| all.as_chunks::<LANES>().0[vector];
        let (levels, min, max) = (lanes(meters), lanes(&self.min), lanes(&self.max));
        meters.as_chunks_mut().0[vector] =
            std::array::from_fn::<_, LANES, _>(|lane| (levels[lane] + amounts[lane]).max(min[lane]).min(max[lane]));
    }

    #[inline]
    pub fn any_is_lethal(&self, meters: &[i32; MOST_METERS]) -> bool {
        let is_lethal = |lane: usize| (meters[lane] < self.least_alive[lane]) | (meters[lane] > self.most_alive[lane]);
        let any_of = |lanes: std::ops::Range<usize>| lanes.fold(false, |any, lane| any | is_lethal(lane));
        any_of(0..LANES) || (self.vectors > 1 && any_of(LANES..MOST_METERS))
    }
}

impl Change {
    #[inline(always)]
    fn make(&self, state: &mut State) {
        let value = &mut state.values[self.slot as usize];
        *value = (i64::from(*value & self.kept_bits) + i64::from(self.amount)).max(self.min.into()).min(self.max.into())
            as i32;
        state.stirred |= self.stirs;
    }
}

impl Engine {
    /// Changes the meters, then carries out the custom cell.
    #[inline(always)]
    pub(super) fn carry_out_answer(&self, state: &mut State, card: CardId, yes: bool, chance: &mut impl Chance) {
        let shortcut = &self.moves[card][usize::from(yes)];
        if shortcut.is_usual & (state.pre_bag.front == NO_TARGET) & (self.frozen_meters(state) == 0) {
            self.limits.add(state.meters_mut(), 0, &shortcut.amounts);
            shortcut.change.make(state);
            state.pre_bag.front = shortcut.next;
            self.update_overall(state);
        } else {
            self.carry_out_any_answer(state, self.deck.cards[card].answer(yes), chance);
        }
    }

    #[inline(never)]
    fn carry_out_any_answer(&self, state: &mut State, answer: &Answer, chance: &mut impl Chance) {
        let (frozen, mut amounts) = (self.frozen_meters(state), answer.least);
        if answer.is_rolled || frozen != 0 {
            for change in &answer.changes {
                amounts[change.meter] =
                    if frozen >> change.meter & 1 == 1 { 0 } else { chance.between(change.low, change.high) };
            }
        }
        for (vector, amounts) in amounts.as_chunks().0.iter().enumerate().take(self.limits.vectors) {
            self.limits.add(state.meters_mut(), vector, amounts);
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

    #[inline(always)]
    pub(super) fn act(&self, state: &mut State, action: Action) {
        let is_meter = action.slot < FIRST_VARIABLE;
        if is_meter && self.frozen_meters(state) >> (action.slot - FIRST_METER) & 1 == 1 {
            return;
        }
        Change::of(action, &self.deck, &self.stirs).make(state);
        if is_meter {
            self.update_overall(state);
        }
    }

    /// A bit for each meter that an active effect locks.
    #[inline(always)]
    fn frozen_meters(&self, state: &State) -> u16 {
        if state.stirred & EFFECTS == 0 {
            return 0;
        }
        self.deck
            .effects
            .iter()
            .fold(0, |bits, effect| bits | (effect.freezes * u16::from(state.values[effect.tag] != 0)))
    }

    #[inline(always)]
    pub(super) fn update_overall(&self, state: &mut State) {
        if self.deck.tests_overall {
            state.values[OVERALL] = state.meters().iter().sum::<i32>().div_euclid(self.deck.meters.len() as i32);
        }
    }

    #[inline(never)]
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
            let frozen = self.frozen_meters(state);
            for &(meter, rate) in &effect.rates {
                let amount = rate.on_turn(k) * i32::from(frozen >> meter & 1 == 0);
                Change::of(Action { slot: FIRST_METER + meter, adds: true, amount }, &self.deck, &self.stirs)
                    .make(state);
            }
            self.update_overall(state);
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
