//! Who is in a bag, and the plain scan that draws from any of them.

use super::{Chance, Dice, Engine, State};
use crate::deck::{CardId, Lock, SubBagId};

/// The bag that a card came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    MainBag,
    FollowUp(SubBagId, Look),
}

/// A follow-up looks at its rows up to three times, each less strictly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    Strict,
    PastSoftLocks,
    Forced,
}

/// Why a card is not in the main bag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exclusion {
    Hidden,
    NoWeight,
    Condition,
    Locked,
    SameBearer,
}

impl Engine {
    #[inline]
    pub fn exclusion(&self, state: &State, id: CardId) -> Option<Exclusion> {
        let card = &self.deck.cards[id];
        if card.hidden {
            Some(Exclusion::Hidden)
        } else if card.weight.in_main_bag() == 0.0 {
            Some(Exclusion::NoWeight)
        } else if !card.main_condition.holds(&state.values) {
            Some(Exclusion::Condition)
        } else if !state.locks.is_free(id, self.faces[id].timer.clock()) {
            Some(Exclusion::Locked)
        } else if card.voice == state.last_voice {
            Some(Exclusion::SameBearer)
        } else {
            None
        }
    }

    /// What is left of the card's lock, if it is locked.
    pub fn lock_left(&self, state: &State, id: CardId) -> Option<Lock> {
        match (state.locks.ticks_left(id, self.faces[id].timer), self.deck.cards[id].lock) {
            (0, _) => None,
            (turns, Lock::Turns(_)) => Some(Lock::Turns(turns)),
            (_, lock) => Some(lock),
        }
    }

    /// The card's weight in that bag now, which is 0 if it is not in it.
    #[inline(always)]
    fn weight_now(&self, state: &State, id: CardId, source: Source) -> f64 {
        let card = &self.deck.cards[id];
        let Source::FollowUp(_, look) = source else {
            return if self.exclusion(state, id).is_none() { card.weight.in_main_bag() } else { 0.0 };
        };
        let is_free =
            state.locks.is_free(id, self.faces[id].timer.clock()) || (look != Look::Strict && card.lock.is_soft());
        match card.weight.in_sub_bag() {
            _ if !is_free => 0.0,
            0.0 if look == Look::Forced => 1.0,
            weight if look == Look::Forced || card.condition.holds(&state.values) => weight,
            _ => 0.0,
        }
    }

    #[inline(always)]
    fn contents(&self, state: &State, source: Source) -> impl Iterator<Item = (CardId, f64)> + Clone {
        let rows = match source {
            Source::MainBag => &self.main_rows,
            Source::FollowUp(target, _) => &self.deck.sub_bags[target as usize].cards,
        };
        rows.iter().map(move |&id| (id, self.weight_now(state, id, source))).filter(|&(_, weight)| weight > 0.0)
    }

    /// Draws by testing every row of the bag.
    #[inline(always)]
    pub fn scan(&self, state: &State, source: Source, chance: &mut impl Chance) -> Option<CardId> {
        // The first few cards are kept from the first pass, so that a sub-bag is tested only once.
        let (mut contents, mut few) = (self.contents(state, source), [(0, 0.0); 8]);
        let count = few.iter_mut().zip(&mut contents).map(|(kept, card)| *kept = card).count();
        if count < few.len() {
            return draw_from(few[..count].iter().copied(), chance);
        }
        draw_from(few.into_iter().chain(contents), chance)
    }

    /// The yardstick: one pass over every card, which lists those in the main bag, and one over that list.
    #[inline(never)]
    pub(super) fn plain_scan(&self, state: &State, dice: &mut Dice) -> Option<CardId> {
        let mut contents = Vec::with_capacity(self.main_rows.len());
        self.contents(state, Source::MainBag).for_each(|card| contents.push(card));
        draw_from(contents.iter().copied(), dice)
    }

    /// Each card in the bag, with its chance of being drawn.
    pub fn chances(&self, state: &State, source: Source) -> Vec<(CardId, f64)> {
        let contents: Vec<_> = self.contents(state, source).collect();
        if let Some(&(first, _)) = contents.iter().find(|(_, weight)| weight.is_infinite()) {
            return vec![(first, 1.0)];
        }
        let total: f64 = contents.iter().map(|(_, weight)| weight).sum();
        contents.into_iter().map(|(id, weight)| (id, weight / total)).collect()
    }

    /// Another draw from the bag that an observer was just told of. It is not played.
    pub fn draw_again(&self, state: &State, source: Source, dice: &mut Dice) -> Option<CardId> {
        match (&self.bag, source) {
            (Some(bag), Source::MainBag) => bag.draw(&self.deck, state, dice),
            _ => self.scan(state, source, dice),
        }
    }

    #[inline(always)]
    pub(super) fn draw_follow_up(
        &self,
        state: &State,
        target: SubBagId,
        chance: &mut impl Chance,
    ) -> Option<(CardId, Source)> {
        if let Some(card) = self.sure_cards[target as usize] {
            return Some((card as CardId, Source::FollowUp(target, Look::PastSoftLocks)));
        }
        self.scan_sub_bag(state, target, chance)
    }

    #[inline(never)]
    fn scan_sub_bag(&self, state: &State, target: SubBagId, chance: &mut impl Chance) -> Option<(CardId, Source)> {
        if let Some(card) = chance.propose_follow_up(self, state, target) {
            return Some((card, Source::FollowUp(target, Look::Strict)));
        }
        let looks = [Look::Strict, Look::PastSoftLocks, Look::Forced];
        looks[..if self.deck.forces_follow_ups { 3 } else { 2 }].iter().find_map(|&look| {
            let source = Source::FollowUp(target, look);
            Some((self.scan(state, source, chance)?, source))
        })
    }
}

/// The first `max` card wins; without one, the draw is by weight.
#[inline(always)]
pub(super) fn draw_from(
    cards: impl Iterator<Item = (CardId, f64)> + Clone,
    chance: &mut impl Chance,
) -> Option<CardId> {
    let (mut total, mut count, mut last) = (0.0, 0, None);
    for (card, weight) in cards.clone() {
        if weight.is_infinite() {
            return Some(card);
        }
        (total, count, last) = (total + weight, count + 1, Some(card));
    }
    if count > 1 { Some(chance.pick(cards, total)) } else { last }
}
