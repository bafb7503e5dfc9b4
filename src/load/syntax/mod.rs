//! The little languages of the cells. Each parser takes tidied text.

mod cells;
mod condition;
mod custom;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use cells::{EffectCell, effect_cell, lock, meter_cell, weight, whole};
pub use condition::{Operand, Term, condition};
pub use custom::{Item, custom};

/// What is wrong with a cell, and which of its bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct Slip {
    pub message: String,
    pub at: Range<usize>,
}

impl Slip {
    fn new(at: Range<usize>, message: impl Into<String>) -> Self {
        Self { message: message.into(), at }
    }
}
