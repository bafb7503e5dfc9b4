//! The usual card and the usual answer, worked out ahead so that they take no branch and one cache line.
//!
//! Anything unusual takes the general way, and a test holds the two together.

use super::locks::Timer;
use super::pre_bag::NO_TARGET;
use super::state::{NOBODY, Stirs};
use super::values::LANES;
use crate::deck::{Action, Answer, Card, Deck, FIRST_METER, FIRST_VARIABLE, MOST_METERS, Role, SubBagId};

/// What showing a card does.
#[derive(Clone, Copy, Debug)]
pub struct Face {
    pub timer: Timer,
    /// The voice that the next draw skips.
    pub silences: u32,
    /// Whether it is a question with no `load_custom`.
    pub is_usual: bool,
    /// Its place in the sieve if its lock outlasts the turns, or else a place that the sieve does not use.
    pub spends: u8,
}

impl Face {
    pub fn of(card: &Card) -> Self {
        Self {
            timer: card.lock.into(),
            silences: if card.voice == Card::ANYONE { NOBODY } else { card.voice },
            is_usual: card.role == Role::Question && card.on_load.is_empty(),
            spends: 63,
        }
    }
}

/// An answer that rolls nothing, changes at most one variable and has at most one follow-up, which is never delayed.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Move {
    pub amounts: [i32; LANES],
    pub change: Change,
    pub next: SubBagId,
    pub is_usual: bool,
}

/// An action, with all that carrying it out needs.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub slot: u32,
    /// All ones to add the amount, and 0 to set the slot to it.
    pub kept_bits: i32,
    pub amount: i32,
    pub min: i32,
    pub max: i32,
    pub stirs: Stirs,
}

impl Change {
    #[inline(always)]
    pub fn of(Action { slot, adds, amount }: Action, deck: &Deck, stirs: &[Stirs]) -> Self {
        let variable = &deck.variables[slot];
        Self {
            slot: slot as u32,
            kept_bits: -i32::from(adds),
            amount,
            min: variable.min,
            max: variable.max,
            stirs: stirs[slot],
        }
    }
}

pub fn moves(deck: &Deck, stirs: &[Stirs]) -> Box<[[Move; 2]]> {
    let mut is_ever_delayed = vec![false; deck.sub_bags.len()];
    let delayed = deck.cards.iter().flat_map(Card::customs).flat_map(|custom| &custom.later);
    delayed.for_each(|&(target, _)| is_ever_delayed[target as usize] = true);
    // Adding 0 to the last meter's slot does nothing, and saves asking whether there is an action.
    let nothing = Action { slot: FIRST_METER + MOST_METERS - 1, adds: true, amount: 0 };
    let move_of = |answer: &Answer| {
        let custom = &answer.custom;
        Move {
            amounts: *answer.least.first_chunk().expect("there are more meters than lanes"),
            change: Change::of(custom.actions.first().copied().unwrap_or(nothing), deck, stirs),
            next: custom.next.first().copied().unwrap_or(NO_TARGET),
            is_usual: !answer.is_rolled
                && answer.changes.iter().all(|change| change.meter < LANES)
                && matches!(*custom.actions, [] | [Action { slot: FIRST_VARIABLE.., .. }])
                && custom.next.len() <= 1
                && custom.later.is_empty()
                && custom.next.iter().all(|&target| !is_ever_delayed[target as usize]),
        }
    };
    deck.cards.iter().map(|card| card.answers.each_ref().map(move_of)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::engine::{Coins, Dealt, Dice, Engine, Seed};
    use crate::testing::{random_scenario, seeded};

    proptest! {
        #![proptest_config(seeded(60))]

        #[test]
        fn shortcuts_leave_the_same_state_as_the_general_way(scenario in random_scenario(), seed: u64) {
            let mut general: Engine = (*scenario.engine).clone();
            general.faces.iter_mut().for_each(|face| face.is_usual = false);
            general.moves.iter_mut().flatten().for_each(|answer| answer.is_usual = false);
            general.sure_cards.fill(None);
            let [quick, general] = [&*scenario.engine, &general].map(|engine| {
                let (mut state, mut dice, mut coins) = (engine.start(), Dice::new(Seed::new(seed)), Coins::new(Seed::new(seed)));
                let turn = |_| {
                    let ending = match engine.deal(&mut state, &mut dice, &mut ()) {
                        Dealt::Card(card) => engine.answer(&mut state, card, coins.toss(0.5), &mut dice, &mut ()),
                        Dealt::Ended(ending) => Some(ending),
                    };
                    let after = (ending, state.values.clone(), state.pre_bag.clone());
                    ending.inspect(|_| engine.begin_next_reign(&mut state));
                    after
                };
                (0..300).map(turn).collect::<Vec<_>>()
            });
            prop_assert_eq!(quick, general);
        }
    }
}
