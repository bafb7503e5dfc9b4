//! Which pools are on offer in a state.

use crate::deck::{DYNASTY, FIRST_VARIABLE, Slot, Span};

/// Each gate opens a bit. Gates on variables are looked at only when such a variable has changed.
#[derive(Clone, Debug, Default)]
pub struct Gates {
    always_open: u64,
    on_variables: Vec<(Span, u64)>,
    /// On meters and clocks, which move every turn.
    restless: Vec<(Span, u64)>,
    /// While all of these hold, every restless gate is shut.
    calm: Vec<Span>,
}

impl Gates {
    pub fn add(&mut self, gate: Span, bit: u64, start: &[i32]) {
        let slot = gate.slot();
        if gate == Span::ALWAYS || self.always_open & bit != 0 {
            self.always_open |= bit;
        } else if slot >= FIRST_VARIABLE || slot == DYNASTY {
            self.on_variables.push((gate, bit));
        } else if gate.holds(start) {
            self.always_open |= bit;
        } else {
            self.restless.push((gate, bit));
            self.narrow_calm(gate, start[slot]);
        }
    }

    /// Keeps the slot's calm span round its start value, and clear of the gate.
    fn narrow_calm(&mut self, gate: Span, start: i32) {
        let known = self.calm.iter().position(|calm| calm.slot() == gate.slot());
        let (mut low, mut high) = known.map_or((i32::MIN, i32::MAX), |place| self.calm.remove(place).ends());
        let (first, last) = gate.ends();
        if last < start {
            low = low.max(last + 1);
        }
        if first > start {
            high = high.min(first - 1);
        }
        self.calm.push(Span::new(gate.slot(), low, high));
    }

    pub fn variables(&self) -> impl Iterator<Item = Slot> {
        self.on_variables.iter().map(|(gate, _)| gate.slot())
    }

    pub fn opened_by_variables(&self, values: &[i32]) -> u64 {
        self.always_open | opened(&self.on_variables, values)
    }

    #[inline(always)]
    pub fn opened_by_meters_and_clocks(&self, values: &[i32]) -> u64 {
        let is_calm = self.calm.iter().fold(true, |so_far, span| so_far & span.holds(values));
        if is_calm { 0 } else { opened(&self.restless, values) }
    }
}

fn opened(gates: &[(Span, u64)], values: &[i32]) -> u64 {
    gates.iter().fold(0, |open, &(gate, bit)| open | (bit * u64::from(gate.holds(values))))
}
