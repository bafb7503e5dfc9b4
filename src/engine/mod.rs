//! One game: its state, its bags and its turn. No I/O, no threads, no statistics.

mod bag;
mod chance;
mod draw;
mod game;
mod locks;
mod packed;
mod pre_bag;
mod shortcuts;
mod state;
mod turn;
mod values;

use bag::TunedBag;
pub use chance::{Chance, Coins, Dice, Seed, mix};
pub use draw::{Exclusion, Look, Source};
pub use game::{Game, Step};
use shortcuts::{Face, Move};
pub use state::State;
use state::Stirs;
pub use turn::{Dealt, Observer};
pub use values::LANES;
use values::Limits;

use crate::deck::{AGE, CardId, Deck, Expr, FIRST_METER, Slot, SubBag, YEAR};

/// A deck, with the tables that make it quick to play.
#[derive(Clone, Debug)]
pub struct Engine {
    pub deck: Deck,
    /// Without it, the main bag is scanned.
    bag: Option<TunedBag>,
    main_rows: Box<[CardId]>,
    faces: Box<[Face]>,
    /// For each card, no and then yes.
    moves: Box<[[Move; 2]]>,
    limits: Limits,
    start_values: Box<[i32]>,
    /// All ones for a slot that outlives the reign.
    kept_bits: Box<[i32]>,
    /// For each slot, what a change to it stirs.
    stirs: Box<[Stirs]>,
    /// For each sub-bag, its card if it has only one, and at most a soft lock can keep that out.
    sure_cards: Box<[Option<u32>]>,
    /// The slots that the rest of a reign can depend on.
    telling_slots: Box<[Slot]>,
    has_automatic_follow_ups: bool,
}

impl Engine {
    pub fn new(deck: Deck) -> Self {
        let mut engine = Self::with_plain_scan(deck);
        let bag = TunedBag::new(&engine.deck, &engine.main_rows, &engine.start().values);
        bag.watched(&engine.deck).into_iter().for_each(|(slot, bits)| engine.stirs[slot] |= bits);
        bag.spendable(&engine.deck).into_iter().for_each(|(card, place)| engine.faces[card].spends = place);
        engine.moves = shortcuts::moves(&engine.deck, &engine.stirs);
        engine.bag = Some(bag);
        engine
    }

    /// The reference engine, which tests every card on every draw.
    pub fn with_plain_scan(deck: Deck) -> Self {
        let mut stirs = vec![0; deck.variables.len()];
        deck.effects.iter().for_each(|effect| stirs[effect.tag] |= state::EFFECTS);
        Self {
            bag: None,
            main_rows: (0..deck.cards.len()).filter(|&card| deck.cards[card].is_for_main_bag()).collect(),
            faces: deck.cards.iter().map(Face::of).collect(),
            moves: shortcuts::moves(&deck, &stirs),
            limits: Limits::new(&deck),
            start_values: deck.variables.iter().map(|variable| variable.start).collect(),
            kept_bits: deck.variables.iter().map(|variable| -i32::from(variable.outlives_reign)).collect(),
            stirs: stirs.into(),
            sure_cards: deck.sub_bags.iter().map(|sub_bag| sure_card(&deck, sub_bag)).collect(),
            telling_slots: telling_slots(&deck),
            has_automatic_follow_ups: deck.sub_bags.iter().any(|sub_bag| sub_bag.is_automatic),
            deck,
        }
    }

    /// The state in which a dynasty begins.
    pub fn start(&self) -> State {
        let mut state = State::new(&self.deck);
        self.begin_dynasty(&mut state);
        state
    }
}

fn sure_card(deck: &Deck, sub_bag: &SubBag) -> Option<u32> {
    let &[id] = &*sub_bag.cards else { return None };
    let card = &deck.cards[id];
    let is_sure = *card.condition.expr() == Expr::TRUE && card.lock.is_soft() && card.weight.in_sub_bag() > 0.0;
    is_sure.then_some(id as u32)
}

fn telling_slots(deck: &Deck) -> Box<[Slot]> {
    let conditions = deck.cards.iter().map(|card| &card.main_condition);
    let conditions = conditions.chain(deck.ending_rules.iter().map(|(when, _)| when));
    let mut slots: Vec<Slot> = conditions.flat_map(|condition| condition.expr().slots()).collect();
    slots.extend([AGE, YEAR].into_iter().chain(FIRST_METER..FIRST_METER + deck.meters.len()));
    slots.extend(deck.effects.iter().map(|effect| effect.tag).chain(deck.scripted_slots.iter().copied()));
    slots.sort_unstable();
    slots.dedup();
    slots.into()
}
