//! The effects table: rows that work on the meters for as long as their tag is set.

use std::ops::Range;

use super::Engine;
use super::state::{EFFECTS, State};
use crate::deck::{Action, FIRST_METER};

/// What the tags said when they were last looked at.
#[derive(Clone, Debug, Default)]
pub struct Review {
    /// Outside these rows, every tag is clear and every count is 0.
    pub awake: Range<usize>,
    /// A bit for each meter that an active row locks.
    pub frozen: u16,
}

impl Engine {
    #[inline(always)]
    pub(super) fn review_effects(&self, state: &mut State) {
        if state.stirred & EFFECTS == 0 {
            return;
        }
        state.stirred ^= EFFECTS;
        let (mut awake, mut frozen) = (0, 0);
        let mut asleep_in_front = 0;
        for (row, (effect, &turns)) in self.deck.effects.iter().zip(&state.effect_turns).enumerate() {
            let is_active = state.values[effect.tag] != 0;
            frozen |= effect.freezes * u16::from(is_active);
            awake = std::hint::select_unpredictable(is_active | (turns > 0), row + 1, awake);
            asleep_in_front += usize::from(awake == 0);
        }
        state.effects = Review { awake: asleep_in_front.min(awake)..awake, frozen };
    }

    #[inline(always)]
    pub(super) fn frozen_meters(&self, state: &mut State) -> u16 {
        self.review_effects(state);
        state.effects.frozen
    }

    #[inline(never)]
    pub(super) fn apply_effects(&self, state: &mut State) {
        self.review_effects(state);
        for row in state.effects.awake.clone() {
            let (effect, frozen) = (&self.deck.effects[row], self.frozen_meters(state));
            if state.values[effect.tag] == 0 {
                state.stirred |= EFFECTS * u64::from(state.effect_turns[row] > 0);
                state.effect_turns[row] = 0;
                continue;
            }
            let k = state.effect_turns[row] + 1;
            state.effect_turns[row] = k;
            for &(meter, rate) in &effect.rates {
                let (level, cell) = (&mut state.values[FIRST_METER + meter], &self.cells[FIRST_METER + meter]);
                let amount = rate.on_turn(k) * i32::from(frozen >> meter & 1 == 0);
                *level = cell.keep_inside(level.saturating_add(amount));
            }
            if effect.length == Some(k) {
                self.change(state, Action { slot: effect.tag, adds: false, amount: 0 });
                state.effect_turns[row] = 0;
            }
        }
        self.update_overall(state);
        self.review_effects(state);
    }
}
