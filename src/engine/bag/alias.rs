//! Walker's alias method: one random word gives a card by weight.
//!
//! `rand_distr` has such a table, but it does not show its columns, and the tests work out each card's chance from them.

use crate::deck::CardId;

#[derive(Clone, Copy, Debug)]
struct Column {
    /// The column's own card takes the words below this, and its alias the rest.
    threshold: u64,
    cards: [u32; 2],
}

#[derive(Clone, Debug)]
pub struct AliasTable(Box<[Column]>);

impl AliasTable {
    pub fn new(cards: &[(CardId, f64)]) -> Self {
        let total: f64 = cards.iter().map(|(_, weight)| weight).sum();
        let mut heights: Vec<f64> = cards.iter().map(|(_, weight)| weight / total * cards.len() as f64).collect();
        let mut columns: Vec<_> =
            cards.iter().map(|&(card, _)| Column { threshold: 0, cards: [card as u32; 2] }).collect();
        let (mut short, mut tall): (Vec<usize>, Vec<usize>) =
            (0..cards.len()).partition(|&column| heights[column] < 1.0);
        while let (Some(filled), Some(&giver)) = (short.pop(), tall.last()) {
            columns[filled].threshold = (heights[filled] * 2f64.powi(64)) as u64;
            columns[filled].cards[1] = cards[giver].0 as u32;
            heights[giver] -= 1.0 - heights[filled];
            if heights[giver] < 1.0 {
                short.extend(tall.pop());
            }
        }
        Self(columns.into())
    }

    /// The high half of word × columns picks the column, and the low half picks within it.
    #[inline(always)]
    pub fn propose(&self, word: u64) -> CardId {
        let product = u128::from(word) * self.0.len() as u128;
        let column = &self.0[(product >> 64) as usize];
        std::hint::select_unpredictable((product as u64) < column.threshold, column.cards[0], column.cards[1]) as CardId
    }

    /// Pieces that add up to each card's chance of being proposed.
    #[cfg(test)]
    pub fn chances(&self) -> impl Iterator<Item = (CardId, f64)> {
        let whole = 2f64.powi(64) * self.0.len() as f64;
        self.0.iter().flat_map(move |&Column { threshold, cards: [own, alias] }| {
            [(own as CardId, threshold as f64 / whole), (alias as CardId, (!threshold as f64 + 1.0) / whole)]
        })
    }
}
