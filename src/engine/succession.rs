//! The passage from one reign to the next, and the start of a dynasty.

use super::state::{EFFECTS, NOBODY};
use super::{Engine, State};
use crate::deck::{DYNASTY, FIRST_VARIABLE, Slot};

/// What a slot holds in the next reign.
#[inline(always)]
fn inherited(value: i32, start: i32, kept_bits: i32) -> i32 {
    value & kept_bits | start & !kept_bits
}

impl Engine {
    pub fn begin_dynasty(&self, state: &mut State) {
        let start = &self.start;
        state.values.copy_from_slice(&start.values);
        state.locks.begin_dynasty();
        state.pre_bag.clear_but(|_| false);
        state.effect_turns.fill(0);
        state.touched.clear();
        (state.stirred, state.open, state.effects) = (start.stirred, start.open, start.effects.clone());
        self.begin_reign(state);
    }

    pub fn begin_next_reign(&self, state: &mut State) {
        let (values, starts, kept) = (&mut *state.values, &*self.start.values, &*self.kept_bits);
        let reset = |values: &mut [i32], slots: Slot| {
            for ((value, &start), &kept) in values[..slots].iter_mut().zip(starts).zip(kept) {
                *value = inherited(*value, start, kept);
            }
        };
        if let Some(touched) = state.touched.slots() {
            reset(values, FIRST_VARIABLE);
            for slot in touched.iter().map(|&slot| slot as Slot) {
                values[slot] = inherited(values[slot], starts[slot], kept[slot]);
                state.stirred |= self.cells[slot].stirs & !i64::from(kept[slot]) as u64;
            }
        } else {
            reset(values, starts.len());
            state.forget();
        }
        state.touched.clear();
        state.values[DYNASTY] += 1;
        state.stirred |= self.cells[DYNASTY].stirs;
        self.deck.succession.iter().for_each(|&action| self.act(state, action));
        state.locks.begin_reign();
        state.pre_bag.clear_but(|target| self.deck.sub_bags[target as usize].outlives_reign);
        if state.stirred & EFFECTS != 0 || !state.effects.awake.is_empty() {
            for (turns, effect) in state.effect_turns.iter_mut().zip(&self.deck.effects) {
                *turns *= u32::from(effect.outlives_reign);
            }
            self.review_effects(state);
        }
        self.begin_reign(state);
    }

    fn begin_reign(&self, state: &mut State) {
        (state.last_voice, state.spent) = (NOBODY, 0);
        self.update_overall(state);
    }
}
