//! A main bag of any size, drawn from without visiting every card.
//!
//! Cards are proposed by weight, and the first that is really in the bag is drawn. Turning a proposal away changes no
//! card's odds against another, and neither does giving up and sifting the open pools, so the draw is exact.

use std::hint::select_unpredictable;

use super::alias::AliasTable;
use super::gates::Gates;
use super::guard::Guard;
use super::layout::{self, MOST_POOLS};
use super::ones;
use crate::deck::{CardId, Deck, Slot};
use crate::engine::chance::fraction;
use crate::engine::draw::draw_from;
use crate::engine::state::BAG;
use crate::engine::{Chance, Dice, State};

/// Proposals that are tested at once. One of them nearly always passes, so the branch after them is predictable.
const AT_ONCE: usize = 3;
const MAX_CARDS_BIT: u64 = 1 << MOST_POOLS;

/// The next round of proposals. They depend on nothing but which pools are open, so they are made a draw ahead, while
/// the processor is waiting anyway.
#[derive(Clone, Debug, Default)]
pub struct Proposals {
    pools: u64,
    cards: [u32; AT_ONCE.next_power_of_two()],
}

#[derive(Clone, Debug)]
struct Pool {
    table: AliasTable,
    weight: f64,
    cards: Box<[(CardId, f64)]>,
}

#[derive(Clone, Debug)]
pub struct Pools {
    guards: Box<[Guard]>,
    gates: Gates,
    pools: Box<[Pool]>,
    /// A bit for each pool of one card.
    lone_pools: u64,
    max_cards: Box<[CardId]>,
    /// Rounds of proposals that cost about as much as sifting the whole bag.
    patience: usize,
}

impl Pools {
    pub fn new(deck: &Deck, rows: &[CardId], start: &[i32]) -> Self {
        let weighed = rows.iter().map(|&card| (card, deck.cards[card].weight.in_main_bag()));
        let (max_cards, others): (Vec<_>, Vec<_>) = weighed.partition(|(_, weight)| weight.is_infinite());
        let plans = layout::plan(deck, &others, start);

        let mut gates = Gates::default();
        let mut lone_pools = 0;
        for (index, plan) in plans.iter().enumerate() {
            plan.gates.iter().for_each(|&gate| gates.add(gate, 1 << index, start));
            lone_pools |= u64::from(plan.cards.len() == 1) << index;
        }
        max_cards.iter().for_each(|&(card, _)| gates.add(layout::gate_of(deck, card, start), MAX_CARDS_BIT, start));
        let pools = plans.into_iter().map(|plan| Pool {
            table: AliasTable::new(&plan.cards),
            weight: plan.weight(),
            cards: plan.cards.into(),
        });
        Self {
            guards: deck.cards.iter().map(|card| Guard::new(card, card.main_condition.expr())).collect(),
            gates,
            pools: pools.collect(),
            lone_pools,
            max_cards: max_cards.into_iter().map(|(card, _)| card).collect(),
            patience: others.len().div_ceil(4 * AT_ONCE),
        }
    }

    /// The variables whose change calls for a [`refresh`](Self::refresh).
    pub fn watched(&self) -> Vec<(Slot, u64)> {
        self.gates.variables().map(|slot| (slot, BAG)).collect()
    }

    #[inline(always)]
    pub fn refresh(&self, state: &mut State) {
        if state.stirred & BAG != 0 {
            state.stirred &= !BAG;
            state.open = self.gates.opened_by_variables(&state.values);
        }
    }

    /// Draws a card, in a state that has been refreshed.
    #[inline(always)]
    pub fn draw(&self, deck: &Deck, state: &State, dice: &mut Dice) -> Option<CardId> {
        let open = match self.on_offer(deck, state) {
            Offer::MaxCard(card) => return Some(card),
            Offer::Open(open) => open,
        };
        let proposed = if open.is_power_of_two() {
            let table = &self.pools[open.trailing_zeros() as usize].table;
            self.first_accepted(open, deck, state, dice, |dice| table.propose(dice.word()))
        } else if open != 0 {
            self.propose_from_several(open, deck, state, dice)
        } else {
            None
        };
        proposed.or_else(|| self.sift(open, deck, state, dice))
    }

    #[inline(always)]
    pub(super) fn on_offer(&self, deck: &Deck, state: &State) -> Offer {
        let mut open = state.open | self.gates.opened_by_meters_and_clocks(&state.values);
        if open & (MAX_CARDS_BIT | self.lone_pools) != 0 {
            if open & MAX_CARDS_BIT != 0
                && let Some(&card) = self.max_cards.iter().find(|&&card| self.holds(deck, state, card))
            {
                return Offer::MaxCard(card);
            }
            for pool in ones(open & self.lone_pools) {
                open ^= u64::from(!self.holds(deck, state, self.pools[pool].cards[0].0)) << pool;
            }
        }
        Offer::Open(open & !MAX_CARDS_BIT)
    }

    #[inline]
    fn holds(&self, deck: &Deck, state: &State, card: CardId) -> bool {
        let guard = &self.guards[card];
        guard.lets_through(card, state) && guard.confirms(deck, card, state)
    }

    #[inline(always)]
    fn first_accepted(
        &self,
        open: u64,
        deck: &Deck,
        state: &State,
        dice: &mut Dice,
        propose: impl Fn(&mut Dice) -> CardId,
    ) -> Option<CardId> {
        let propose_round = |dice: &mut Dice| {
            dice.ahead.pools = open;
            for place in 0..AT_ONCE {
                let card = propose(dice);
                self.guards[card].fetch();
                dice.ahead.cards[place] = card as u32;
            }
        };
        if dice.ahead.pools != open {
            propose_round(dice);
        }
        for _ in 0..self.patience {
            let (cards, mut passed) = (dice.ahead.cards, 0);
            propose_round(dice);
            for (place, &card) in cards[..AT_ONCE].iter().enumerate() {
                passed |= u64::from(self.guards[card as CardId].lets_through(card as CardId, state)) << place;
            }
            for card in ones(passed).map(|place| cards[place % cards.len()] as CardId) {
                if self.guards[card].confirms(deck, card, state) {
                    return Some(card);
                }
            }
        }
        None
    }

    #[inline(never)]
    fn propose_from_several(&self, open: u64, deck: &Deck, state: &State, dice: &mut Dice) -> Option<CardId> {
        // The two heaviest pools, which are often the only ones, take no loop.
        let heaviest = open.ilog2() as usize;
        let second = (open ^ 1 << heaviest).ilog2() as usize;
        let lighter = open ^ 1 << heaviest ^ 1 << second;
        let below_second: f64 = ones(lighter).map(|pool| self.pools[pool].weight).sum();
        let below_heaviest = below_second + self.pools[second].weight;
        let total = below_heaviest + self.pools[heaviest].weight;
        self.first_accepted(open, deck, state, dice, |dice| {
            let point = fraction(dice.word()) * total;
            let mut chosen = select_unpredictable(point < below_heaviest, second, heaviest);
            let mut below = 0.0;
            for pool in ones(lighter) {
                let above = below + self.pools[pool].weight;
                chosen = select_unpredictable((below <= point) & (point < above), pool, chosen);
                below = above;
            }
            self.pools[chosen].table.propose(dice.word())
        })
    }

    /// Tests every card of the open pools, 64 at a time. Each batch takes over the draw by its share of the weight so far.
    #[inline(never)]
    pub(super) fn sift(&self, open: u64, deck: &Deck, state: &State, dice: &mut Dice) -> Option<CardId> {
        let (mut drawn, mut total) = (None, 0.0);
        for batch in ones(open).flat_map(|pool| self.pools[pool].cards.chunks(64)) {
            let mut passed = 0;
            for (place, &(card, _)) in batch.iter().enumerate() {
                passed |= u64::from(self.guards[card].lets_through(card, state)) << place;
            }
            let mut weight = 0.0;
            for place in ones(passed) {
                let (card, own_weight) = batch[place];
                match self.guards[card].confirms(deck, card, state) {
                    true => weight += own_weight,
                    false => passed ^= 1 << place,
                }
            }
            total += weight;
            if passed != 0 && (drawn.is_none() || dice.pick([(1, weight), (0, total)].into_iter(), total) == 1) {
                drawn = draw_from(ones(passed).map(|place| batch[place]), dice);
            }
        }
        drawn
    }

    /// Pieces that add up to each card's weight in the bag, worked out from the gates, alias tables and guards.
    #[cfg(test)]
    pub(super) fn pieces(&self, deck: &Deck, state: &State) -> Vec<(CardId, f64)> {
        let open = match self.on_offer(deck, state) {
            Offer::MaxCard(card) => return vec![(card, 1.0)],
            Offer::Open(open) => open,
        };
        let pools = ones(open).map(|pool| &self.pools[pool]);
        let proposals = pools.flat_map(|pool| pool.table.chances().map(|(card, chance)| (card, chance * pool.weight)));
        proposals.filter(|&(card, _)| self.holds(deck, state, card)).collect()
    }
}

pub(super) enum Offer {
    MaxCard(CardId),
    Open(u64),
}
