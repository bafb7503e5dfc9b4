//! Meters as the lanes of vectors.

use wide::i32x4;

use crate::deck::{Deck, MOST_METERS, Meter};

pub const LANES: usize = 4;

pub type Levels = [i32; MOST_METERS];

#[inline(always)]
pub fn vector(levels: &Levels, index: usize) -> i32x4 {
    i32x4::from_array(levels.as_chunks().0[index])
}

/// A range for each meter.
#[derive(Clone, Debug)]
pub struct Window {
    pub vectors: usize,
    least: Levels,
    most: Levels,
}

impl Window {
    pub fn endless(deck: &Deck) -> Self {
        Self { vectors: deck.meters.len().div_ceil(LANES), least: [i32::MIN; _], most: [i32::MAX; _] }
    }

    pub fn of(deck: &Deck, ends: fn(&Meter) -> (i32, i32)) -> Self {
        let mut window = Self::endless(deck);
        deck.meters.iter().map(ends).enumerate().for_each(|(meter, (least, most))| window.narrow(meter, least, most));
        window
    }

    pub fn narrow(&mut self, meter: usize, least: i32, most: i32) {
        (self.least[meter], self.most[meter]) = (self.least[meter].max(least), self.most[meter].min(most));
    }

    #[inline(always)]
    pub fn contains(&self, levels: &Levels) -> bool {
        let outside = |index| {
            let levels = vector(levels, index);
            levels.simd_lt(vector(&self.least, index)) | levels.simd_gt(vector(&self.most, index))
        };
        outside(0).none() && (self.vectors <= 1 || (outside(1) | outside(2) | outside(3)).none())
    }

    /// Adds to the meters of one vector, and keeps them inside.
    #[inline(always)]
    pub fn add(&self, levels: &mut Levels, index: usize, amounts: i32x4) {
        let sums = vector(levels, index) + amounts;
        levels.as_chunks_mut().0[index] =
            sums.max(vector(&self.least, index)).min(vector(&self.most, index)).to_array();
    }
}
