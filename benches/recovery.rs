//! Can `tune` find its way to the figures of a deck in which 30 weights were changed at random?

mod support;

use rand::{RngExt, SeedableRng};
use serde_json::Value;
use support::{COURT, number, timed};

fn figures(edits: &str, reigns: &str) -> Value {
    timed(&format!("run {COURT} --policy random --probes 0 --reigns {reigns} --seed 99 --no-save {edits}")).0["policies"]["random"].take()
}

fn main() {
    let deck = timed(&format!("convert {COURT}")).0;
    let cards = deck["cards"].as_array().expect("a list of cards").iter();
    let ids: Vec<&str> = cards
        .filter(|card| {
            card["weight"].as_str().is_some_and(|weight| weight.parse().is_ok_and(|weight: f64| weight > 0.0))
        })
        .filter_map(|card| card["id"].as_str())
        .collect();
    let original = figures("", "2M");
    let gap = |changed: &Value| {
        let endings = original["endings"].as_object().into_iter().flatten();
        endings.map(|(name, share)| (number(share) - number(&changed["endings"][name])).abs()).fold(0.0, f64::max)
    };
    let perturbations = (1..).filter_map(|seed| {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(seed);
        let mut left = ids.clone();
        let edit = |_| {
            format!(
                "--set card.{}.weight=*{} ",
                left.swap_remove(random.random_range(0..left.len())),
                4f64.powf(random.random_range(-1.0..1.0))
            )
        };
        let edits: String = (0..30).map(edit).collect();
        let changed = (gap(&figures(&edits, "50k")) >= 0.027).then(|| figures(&edits, "2M"))?;
        (gap(&changed) >= 0.03).then_some((seed, changed))
    });

    let scratch = tempfile::tempdir().expect("a temporary folder");
    for file in ["cards.csv", "effects.csv"] {
        std::fs::copy(format!("{COURT}/{file}"), scratch.path().join(file)).expect("the deck is there");
    }
    println!(
        "| perturbation | largest miss before | every target met | weights changed | time |\n|---|---|---|---|---|"
    );
    for (seed, changed) in perturbations.take(5) {
        let target = |metric: &str, middle: f64, reach: f64| {
            format!(
                "[[target]]\nmetric = '{metric}'\nmin = {:?}\nmax = {:?}\n",
                (middle - reach).max(0.0),
                middle + reach
            )
        };
        let length = number(&changed["length"]["mean"]);
        let mut settings = std::fs::read_to_string(format!("{COURT}/scenario.toml")).expect("the deck is there")
            + &target("length.mean", length, 0.02 * length);
        settings.extend(
            changed["endings"]
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, share)| target(&format!("ending.{name}"), number(share), 0.01)),
        );
        std::fs::write(scratch.path().join("scenario.toml"), settings).expect("the folder is ours");
        let (tuning, seconds) = timed(&format!("tune {} --no-save", scratch.path().display()));
        let changes = tuning["changes"].as_array().map_or(0, Vec::len);
        println!("| {seed} | {:.1} points | {} | {changes} | {seconds:.0} s |", 100.0 * gap(&changed), tuning["met"]);
    }
}
