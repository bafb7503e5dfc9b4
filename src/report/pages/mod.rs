//! A page for each study.

pub mod check;
pub mod compare;
pub mod lint;
pub mod replay;
pub mod run;
mod run_cards;
mod run_charts;
mod run_verdict;
pub mod sensitivity;
pub mod steer;
pub mod sweep;
pub mod tune;

use super::chart::Axis;
use crate::study::metric::Unit;

fn axis_of(metric: &str, label: &str) -> Axis {
    if Unit::of(metric) == Unit::Share { Axis::of_shares(label) } else { Axis::of(label) }
}

/// A name for a chart's file, which a deck's text can't turn into a path.
fn file_name(index: usize, about: &str) -> String {
    let words: String = about
        .chars()
        .take(40)
        .map(|sign| if sign.is_ascii_alphanumeric() { sign.to_ascii_lowercase() } else { '-' })
        .collect();
    format!("{}-{}", index + 1, words.trim_matches('-'))
}
