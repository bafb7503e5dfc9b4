//! The follow-ups that are waiting.

use crate::deck::{Custom, SubBagId};

/// One list, kept in two parts: one-arrow follow-ups always stand before delayed ones.
#[derive(Clone, Debug, Default)]
pub struct PreBag {
    /// The front of the list is the last item.
    pub next: Vec<SubBagId>,
    /// Each with the year in which it is due.
    pub later: Vec<(SubBagId, i32)>,
}

impl PreBag {
    pub fn copy_from(&mut self, other: &Self) {
        self.next.clone_from(&other.next);
        self.later.clone_from(&other.later);
    }

    #[inline]
    pub fn queue(&mut self, custom: &Custom, year: i32) {
        for &target in custom.next.iter().rev() {
            self.put_first(target);
        }
        for &(target, arrows) in &custom.later {
            if !self.next.contains(&target) && self.later.iter().all(|&(waiting, _)| waiting != target) {
                self.later.push((target, year + arrows as i32));
            }
        }
    }

    #[inline]
    fn put_first(&mut self, target: SubBagId) {
        self.next.retain(|&waiting| waiting != target);
        self.later.retain(|&(waiting, _)| waiting != target);
        self.next.push(target);
    }

    /// Takes out the first follow-up that is due.
    #[inline]
    pub fn take_due(&mut self, year: i32, delayed_must_wait: impl FnOnce() -> bool) -> Option<SubBagId> {
        self.next.pop().or_else(|| {
            let place = self.later.iter().position(|&(_, due)| due <= year)?;
            (!delayed_must_wait()).then(|| self.later.remove(place).0)
        })
    }
}
