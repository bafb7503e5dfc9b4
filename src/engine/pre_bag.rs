//! The follow-ups that are waiting.

use crate::deck::{Custom, SubBagId};

pub const NO_TARGET: SubBagId = SubBagId::MAX;

/// One list, kept in parts: one-arrow follow-ups always stand before delayed ones, and nearly always alone.
#[derive(Clone, Debug, PartialEq)]
pub struct PreBag {
    /// The first one-arrow follow-up.
    pub(super) front: SubBagId,
    /// The other one-arrow follow-ups, last first.
    behind: Vec<SubBagId>,
    /// Each with the year in which it is due.
    later: Vec<(SubBagId, i32)>,
    /// The earliest of those years.
    first_due: i32,
}

impl PreBag {
    pub fn new() -> Self {
        Self { front: NO_TARGET, behind: Vec::new(), later: Vec::new(), first_due: i32::MAX }
    }

    pub fn copy_from(&mut self, other: &Self) {
        (self.front, self.first_due) = (other.front, other.first_due);
        self.behind.clone_from(&other.behind);
        self.later.clone_from(&other.later);
    }

    /// The one-arrow follow-ups, first first.
    pub fn next(&self) -> impl DoubleEndedIterator<Item = SubBagId> {
        [self.front].into_iter().filter(|&front| front != NO_TARGET).chain(self.behind.iter().rev().copied())
    }

    pub fn later(&self) -> &[(SubBagId, i32)] {
        &self.later
    }

    pub fn queue(&mut self, custom: &Custom, year: i32) {
        custom.next.iter().rev().for_each(|&target| self.put_first(target));
        custom.later.iter().for_each(|&(target, arrows)| self.put_last(target, year + arrows as i32));
    }

    pub fn put_first(&mut self, target: SubBagId) {
        self.behind.retain(|&waiting| waiting != target);
        self.keep_later(|waiting| waiting != target);
        let first = std::mem::replace(&mut self.front, target);
        if first != NO_TARGET && first != target {
            self.behind.push(first);
        }
    }

    pub fn put_last(&mut self, target: SubBagId, due: i32) {
        if self.next().chain(self.later.iter().map(|&(waiting, _)| waiting)).all(|waiting| waiting != target) {
            self.later.push((target, due));
            self.first_due = self.first_due.min(due);
        }
    }

    #[inline]
    fn keep_later(&mut self, is_kept: impl Fn(SubBagId) -> bool) {
        if !self.later.is_empty() {
            self.later.retain(|&(target, _)| is_kept(target));
            self.first_due = self.later.iter().map(|&(_, due)| due).min().unwrap_or(i32::MAX);
        }
    }

    /// Drops everything but the delayed follow-ups that are kept.
    #[inline]
    pub fn clear_but(&mut self, is_kept: impl Fn(SubBagId) -> bool) {
        self.front = NO_TARGET;
        self.behind.clear();
        self.keep_later(is_kept);
    }

    #[inline(always)]
    pub fn take_next(&mut self) -> SubBagId {
        std::mem::replace(&mut self.front, self.behind.pop().unwrap_or(NO_TARGET))
    }

    #[inline(always)]
    pub fn has_delayed_due(&self, year: i32) -> bool {
        self.first_due <= year
    }

    /// Takes out the first delayed follow-up that is due.
    pub fn take_delayed(&mut self, year: i32) -> Option<SubBagId> {
        let &(target, _) = self.later.iter().find(|&&(_, due)| due <= year)?;
        self.keep_later(|waiting| waiting != target);
        Some(target)
    }
}
