//! The usual card and the usual answer, worked out ahead so that they take no branch and one cache line.
//!
//! Anything unusual takes the general way, and a test holds the two together.

use super::lanes::LANES;
use super::locks::Timer;
use super::pre_bag::NO_TARGET;
use super::state::NOBODY;
use crate::deck::{Action, Answer, Card, Deck, FIRST_METER, FIRST_VARIABLE, MOST_METERS, Role, SubBagId};

const MOST_STEPS: usize = 3;

/// What showing and answering a card does.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Face {
    pub timer: Timer,
    /// The voice that the next draw skips.
    pub silences: u32,
    /// Whether it is a question with no `load_custom`.
    pub is_usual: bool,
    /// Its place in the sieve if its lock outlasts the turns, or else a place that the sieve does not use.
    pub spends: u8,
    /// Whether the move tells all about no, and about yes.
    pub is_move_usual: [bool; 2],
    pub moves: [Move; 2],
}

/// An answer that rolls nothing, changes few variables and has at most one follow-up, which is never delayed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Move {
    /// For the first four meters.
    pub amounts: [i16; LANES],
    pub steps: [Step; MOST_STEPS],
    pub next: SubBagId,
}

/// An action with small numbers.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub slot: u16,
    /// All ones to add the amount, and 0 to set the slot to it.
    pub kept_bits: i8,
    pub amount: i8,
}

impl Default for Step {
    /// Adding 0 to the last meter's slot does nothing, and saves asking whether there is an action.
    fn default() -> Self {
        Self { slot: (FIRST_METER + MOST_METERS - 1) as u16, kept_bits: -1, amount: 0 }
    }
}

impl Move {
    fn of(answer: &Answer, most_steps: usize, is_ever_delayed: &[bool]) -> Option<Self> {
        let custom = &answer.custom;
        let is_usual = !answer.is_rolled
            && custom.actions.len() <= most_steps
            && custom.actions.iter().all(|action| action.slot >= FIRST_VARIABLE)
            && custom.next.len() <= 1
            && custom.later.is_empty()
            && custom.next.iter().all(|&target| !is_ever_delayed[target as usize]);
        let mut shortcut = Self { next: custom.next.first().copied().unwrap_or(NO_TARGET), ..Self::default() };
        for (amount, &least) in shortcut.amounts.iter_mut().zip(&answer.least) {
            *amount = least.try_into().ok()?;
        }
        for (step, &Action { slot, adds, amount }) in shortcut.steps.iter_mut().zip(&custom.actions) {
            *step = Step { slot: slot.try_into().ok()?, kept_bits: -i8::from(adds), amount: amount.try_into().ok()? };
        }
        is_usual.then_some(shortcut)
    }
}

/// The steps that every move takes: enough for nine answers in ten.
pub fn steps_in_move(deck: &Deck) -> usize {
    let answers = deck.cards.iter().flat_map(Card::live_answers);
    let mut counts: Vec<usize> = answers.map(|answer| answer.custom.actions.len()).collect();
    counts.sort_unstable();
    counts.get(counts.len() * 9 / 10).map_or(1, |&count| count.clamp(1, MOST_STEPS))
}

pub fn faces(deck: &Deck, steps_in_move: usize) -> Box<[Face]> {
    let mut is_ever_delayed = vec![false; deck.sub_bags.len()];
    let delayed = deck.cards.iter().flat_map(Card::customs).flat_map(|custom| &custom.later);
    delayed.for_each(|&(target, _)| is_ever_delayed[target as usize] = true);
    let face = |card: &Card| {
        let moves = card.answers.each_ref().map(|answer| Move::of(answer, steps_in_move, &is_ever_delayed));
        Face {
            timer: card.lock.into(),
            silences: if card.voice == Card::ANYONE { NOBODY } else { card.voice },
            is_usual: card.role == Role::Question && card.on_load.is_empty(),
            spends: 63,
            is_move_usual: moves.map(|shortcut| shortcut.is_some()),
            moves: moves.map(Option::unwrap_or_default),
        }
    };
    deck.cards.iter().map(face).collect()
}
