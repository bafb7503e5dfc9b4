//! The tuned main bag: the same chances as the plain scan, in one of two shapes.

mod alias;
mod gates;
mod guard;
mod layout;
mod pools;
mod screen;
mod sieve;
#[cfg(test)]
mod tests;

use pools::Pools;
pub use pools::Proposals;
use sieve::Sieve;

use super::{Dice, State};
use crate::deck::{CardId, Deck, Slot};

#[derive(Clone, Debug)]
pub enum TunedBag {
    Pools(Pools),
    Sieve(Sieve),
}

/// The positions of a word's ones, lowest first.
fn ones(mut word: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}

impl TunedBag {
    /// `start` holds the values with which a dynasty begins.
    pub fn new(deck: &Deck, rows: &[CardId], start: &[i32]) -> Self {
        let at_start = rows.iter().filter(|&&card| deck.cards[card].main_condition.holds(start)).count();
        if rows.len() <= sieve::MOST_CARDS && at_start <= 2.max(rows.len() / 3) {
            Self::Sieve(Sieve::new(deck, rows))
        } else {
            Self::Pools(Pools::new(deck, rows, start))
        }
    }

    /// Each variable that the bag remembers something about, with what a change to it stirs.
    pub fn watched(&self, deck: &Deck) -> Vec<(Slot, u64)> {
        match self {
            Self::Pools(pools) => pools.watched(),
            Self::Sieve(sieve) => sieve.watched(deck),
        }
    }

    /// Each card that the bag can pass over once it is shown, with its bit in the state's `spent`.
    pub fn spendable(&self, deck: &Deck) -> Vec<(CardId, u8)> {
        match self {
            Self::Pools(_) => Vec::new(),
            Self::Sieve(sieve) => sieve.spendable(deck).collect(),
        }
    }

    /// Brings what the state remembers for the bag up to date.
    #[inline(always)]
    pub fn refresh(&self, state: &mut State) {
        match self {
            Self::Pools(pools) => pools.refresh(state),
            Self::Sieve(sieve) => sieve.refresh(state),
        }
    }

    /// Draws a card, in a state that has been refreshed.
    #[inline(always)]
    pub fn draw(&self, deck: &Deck, state: &State, dice: &mut Dice) -> Option<CardId> {
        match self {
            Self::Pools(pools) => pools.draw(deck, state, dice),
            Self::Sieve(sieve) => sieve.draw(deck, state, dice),
        }
    }
}
