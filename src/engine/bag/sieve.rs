//! A small main bag that is mostly empty, kept as bits.
//!
//! Proposals would nearly all be turned away here. Instead the state remembers which cards its variables allow, and
//! which are locked until something lifts the lock, so a draw looks only at the few that are left.

use super::guard::Guard;
use super::ones;
use super::screen::Screen;
use crate::deck::{CardId, DYNASTY, Deck, Expr, FIRST_VARIABLE, Lock, Slot};
use crate::engine::draw::draw_from;
use crate::engine::state::BAG;
use crate::engine::{Dice, State};

pub const MOST_CARDS: usize = BAG.count_ones() as usize;

#[derive(Clone, Debug)]
struct Row {
    card: CardId,
    weight: f64,
    /// The parts of the condition that test only variables.
    story: Screen<6>,
    /// Everything else.
    guard: Guard,
}

#[derive(Clone, Debug)]
pub struct Sieve(Box<[Row]>);

/// The parts of a card's condition that only an action can change, and the others.
fn split(deck: &Deck, card: CardId) -> (Expr, Expr) {
    let is_story = |part: &Expr| part.slots().iter().all(|&slot| slot >= FIRST_VARIABLE || slot == DYNASTY);
    let (story, rest) = deck.cards[card].main_condition.expr().conjuncts().into_iter().cloned().partition(is_story);
    (Expr::All(story), Expr::All(rest))
}

impl Sieve {
    pub fn new(deck: &Deck, rows: &[CardId]) -> Self {
        let row = |&card: &CardId| {
            let (own, (story, rest)) = (&deck.cards[card], split(deck, card));
            Row { card, weight: own.weight.in_main_bag(), story: Screen::new(&story), guard: Guard::new(own, &rest) }
        };
        Self(rows.iter().map(row).collect())
    }

    /// Each variable, with the bit of a card that tests it.
    pub fn watched(&self, deck: &Deck) -> Vec<(Slot, u64)> {
        let slots = |(place, row): (usize, &Row)| {
            split(deck, row.card).0.slots().into_iter().map(move |slot| (slot, 1 << place))
        };
        self.0.iter().enumerate().flat_map(slots).collect()
    }

    /// Each card whose lock no count of turns will lift, with its place.
    pub fn spendable(&self, deck: &Deck) -> impl Iterator<Item = (CardId, u8)> {
        self.0.iter().map(|row| row.card).zip(0..).filter(|&(card, _)| !matches!(deck.cards[card].lock, Lock::Turns(_)))
    }

    #[inline]
    pub fn refresh(&self, state: &mut State) {
        let stale = state.stirred & !state.spent & ((1 << self.0.len()) - 1);
        state.stirred ^= stale;
        state.open &= !stale;
        for place in ones(stale) {
            state.open |= u64::from(self.0[place].story.passes(&state.values)) << place;
        }
    }

    /// The cards in the bag, in deck order, in a state that has been refreshed.
    #[inline]
    pub fn contents(&self, deck: &Deck, state: &State) -> impl Iterator<Item = (CardId, f64)> + Clone {
        let mut passed = 0;
        for place in ones(state.open & !state.spent) {
            let Row { card, story, guard, .. } = &self.0[place];
            let is_confirmed = guard.confirms(deck, *card, state)
                && (!story.is_partial || deck.cards[*card].main_condition.holds(&state.values));
            passed |= u64::from(guard.lets_through(*card, state) & is_confirmed) << place;
        }
        ones(passed).map(|place| (self.0[place].card, self.0[place].weight))
    }

    #[inline(never)]
    pub fn draw(&self, deck: &Deck, state: &State, dice: &mut Dice) -> Option<CardId> {
        draw_from(self.contents(deck, state), dice)
    }
}
