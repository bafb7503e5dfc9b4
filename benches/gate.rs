//! How often does `check` give the wrong verdict? It takes minutes, so it runs only as `cargo bench --bench gate`.

mod support;

use support::{COURT, number, timed};

const SEEDS: u64 = 1000;

fn main() {
    let scratch = tempfile::tempdir().expect("a temporary folder");
    let path = scratch.path().join("baseline.toml");
    timed(&format!("check {COURT} --save-baseline {}", path.display()));
    let saved: toml::Table = std::fs::read_to_string(&path).expect("it was just saved").parse().expect("it is TOML");
    let truth = timed(&format!("run {COURT} --policy random --probes 0 --reigns 20M --seed 0 --no-save")).0["policies"]
        ["random"]
        .take();
    let (ending, share) = truth["endings"]
        .as_object()
        .into_iter()
        .flatten()
        .max_by(|left, right| number(left.1).total_cmp(&number(right.1)))
        .expect("there are endings");

    // Moving one figure of the baseline is a change of an exactly known size in that figure alone: the hardest to catch.
    let trials = [
        ("none", None),
        ("mean length, by 4%", Some(("length.mean".to_owned(), number(&truth["length"]["mean"]) / 1.04))),
        ("the commonest ending, by 2 points", Some((format!("ending.{ending}"), number(share) - 0.02))),
    ];
    println!("| change | pass | fail | undecided | median time |\n|---|---|---|---|---|");
    for (change, moved) in trials {
        let mut baseline = saved.clone();
        if let Some((metric, value)) = moved {
            baseline["policies"]["random"]["figures"][&metric]["value"] = value.into();
        }
        std::fs::write(&path, baseline.to_string()).expect("the folder is ours");
        let check = |seed| timed(&format!("check {COURT} --baseline {} --seed {seed} --no-save", path.display()));
        let (verdicts, mut seconds): (Vec<_>, Vec<f64>) =
            (2..2 + SEEDS).map(check).map(|(mut check, seconds)| (check["verdict"].take(), seconds)).unzip();
        let [pass, fail, undecided] =
            ["pass", "fail", "undecided"].map(|wanted| verdicts.iter().filter(|&verdict| verdict == wanted).count());
        seconds.sort_by(f64::total_cmp);
        println!("| {change} | {pass} | {fail} | {undecided} | {:.2} s |", seconds[seconds.len() / 2]);
    }
}
