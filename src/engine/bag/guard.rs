//! Whether one card is in the main bag, in one cache line.

use super::screen::Screen;
use crate::deck::{Card, CardId, Deck, Expr};
use crate::engine::State;
use crate::engine::locks::Timer;

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Guard {
    screen: Screen<3>,
    timer: Timer,
    voice: u32,
}

impl Guard {
    /// Tests the card's lock and bearer, and this much of its condition.
    pub fn new(card: &Card, expr: &Expr) -> Self {
        Self { screen: Screen::new(expr), timer: card.lock.into(), voice: card.voice }
    }

    /// Starts to bring the guard into the cache.
    #[inline(always)]
    pub fn fetch(&self) {
        std::hint::black_box(self.voice);
    }

    /// False only for a card that is out of the bag.
    #[inline(always)]
    pub fn lets_through(&self, card: CardId, state: &State) -> bool {
        self.screen.passes(&state.values) & state.locks.is_free(card, self.timer) & (self.voice != state.last_voice)
    }

    /// Whether a card that was let through is in the bag.
    #[inline(always)]
    pub fn confirms(&self, deck: &Deck, card: CardId, state: &State) -> bool {
        !self.screen.is_partial || deck.cards[card].main_condition.holds(&state.values)
    }
}
