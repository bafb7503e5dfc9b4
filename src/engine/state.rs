//! Everything that changes while a dynasty is played.

use super::locks::Locks;
use super::pre_bag::PreBag;
use crate::deck::{AGE, Deck, FIRST_METER, MOST_METERS};

#[derive(Clone, Debug)]
pub struct State {
    /// Clocks, meters and variables, by slot.
    pub values: Box<[i32]>,
    pub pre_bag: PreBag,
    pub(super) locks: Locks,
    /// For each effect, the turns in a row that ended with it active.
    pub(super) effect_turns: Box<[u32]>,
    /// The voice that the main bag skips.
    pub(super) last_voice: u32,
    /// Which of [`GATES`] and [`EFFECTS`] need a look. Only saves work: setting a bit is always safe.
    pub(super) stirred: u8,
    /// The tuned bag's gates on variables, as of the last look.
    pub(super) open_gates: u64,
}

pub(super) const GATES: u8 = 1;
pub(super) const EFFECTS: u8 = 2;
pub(super) const NOBODY: u32 = u32::MAX;

impl State {
    pub(super) fn new(deck: &Deck) -> Self {
        Self {
            values: deck.variables.iter().map(|variable| variable.start).collect(),
            pre_bag: PreBag::default(),
            locks: Locks::new(deck.cards.len()),
            effect_turns: vec![0; deck.effects.len()].into(),
            last_voice: NOBODY,
            stirred: GATES | EFFECTS,
            open_gates: 0,
        }
    }

    /// Becomes a copy of another state of the same deck, without allocating.
    pub fn copy_from(&mut self, other: &Self) {
        self.values.copy_from_slice(&other.values);
        self.pre_bag.copy_from(&other.pre_bag);
        self.locks.copy_from(&other.locks);
        self.effect_turns.copy_from_slice(&other.effect_turns);
        (self.last_voice, self.stirred, self.open_gates) = (other.last_voice, other.stirred, other.open_gates);
    }

    /// Cards answered so far in this reign.
    #[inline]
    pub fn age(&self) -> u32 {
        self.values[AGE] as u32
    }

    /// The meters, padded with zeros.
    #[inline]
    pub fn meters(&self) -> &[i32; MOST_METERS] {
        self.values[FIRST_METER..].first_chunk().expect("every deck has slots for 16 meters")
    }

    #[inline]
    pub(super) fn meters_mut(&mut self) -> &mut [i32; MOST_METERS] {
        self.values[FIRST_METER..].first_chunk_mut().expect("every deck has slots for 16 meters")
    }
}
