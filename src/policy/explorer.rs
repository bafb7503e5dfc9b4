//! The player who gives each card the answer that it has tried least in this dynasty.

use super::{Observation, Policy, prefer_lower};
use crate::deck::Deck;
use crate::engine::Coins;

#[derive(Clone)]
pub struct Explorer {
    /// For each card, times answered yes minus times answered no.
    leads: Vec<i8>,
}

impl Explorer {
    pub fn new(deck: &Deck) -> Self {
        Self { leads: vec![0; deck.cards.len()] }
    }
}

impl Policy for Explorer {
    fn chance_of_yes(&mut self, seen: &Observation<'_>, _: &mut Coins) -> f64 {
        prefer_lower(self.leads[seen.card], 0)
    }

    fn answered(&mut self, seen: &Observation<'_>, yes: bool, _: &mut Coins) {
        self.leads[seen.card] = self.leads[seen.card].saturating_add(if yes { 1 } else { -1 });
    }

    fn begin_dynasty(&mut self) {
        self.leads.fill(0);
    }
}
