//! What a turn costs, in floors: bare weighted draws over 707 weights, timed beside each row.
//!
//! `THIN_DECK=PATH` adds a row for a deck of your own whose bag is nearly empty.

mod support;

use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

use rand::SeedableRng;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use reignsim::{Scenario, Simulation};
use support::{COURT, command, number, timed};

const TRIES: usize = 3;

/// The least of a few tries, since a busy machine only ever adds time.
fn best(mut measure: impl FnMut() -> f64) -> f64 {
    (0..TRIES).map(|_| measure()).fold(f64::INFINITY, f64::min)
}

/// In nanoseconds.
fn floor() -> f64 {
    const DRAWS: usize = 10_000_000;
    let weights = WeightedIndex::<u32>::new((0..707).map(|card| 1 + card * 7 % 50)).expect("the weights are positive");
    let began = Instant::now();
    black_box(weights.sample_iter(rand_pcg::Pcg64Mcg::seed_from_u64(1)).take(DRAWS).sum::<usize>());
    began.elapsed().as_secs_f64() * 1e9 / DRAWS as f64
}

/// Nanoseconds and floors for one turn of a whole command on one thread.
fn turn_cost(deck: &str, policy: &str, reigns: &str) -> (f64, f64) {
    let floor = best(floor);
    let nanoseconds = best(|| {
        let (run, seconds) =
            timed(&format!("run {deck} --policy {policy} --reigns {reigns} --threads 1 --probes 0 --no-save"));
        seconds * 1e9 / number(&run["policies"][policy]["turns"])
    });
    (nanoseconds, nanoseconds / floor)
}

/// Nanoseconds for one turn. A run plays its first reigns again for the report, so only the cost of more is counted.
fn plain_scan_cost() -> f64 {
    let scenario = Scenario::load(COURT).expect("the deck loads").with_plain_scan();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread starts");
    let [fewer, more] = [20_000, 70_000].map(|reigns| {
        let began = Instant::now();
        let run = pool.install(|| Simulation::new(&scenario).policy("random").reigns(reigns).probes(0).run());
        let length = run.and_then(|run| run.metric("random", "length.mean")).expect("the deck plays");
        (began.elapsed().as_secs_f64(), length.value * reigns as f64)
    });
    (more.0 - fewer.0) * 1e9 / (more.1 - fewer.1)
}

/// In MB. Only Linux tells.
fn peak_memory(words: &str) -> f64 {
    let mut child = command(words).stdout(std::process::Stdio::null()).spawn().expect("the program starts");
    let mut peak = f64::NAN;
    while child.try_wait().expect("the child is ours").is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let kilobytes = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim().trim_end_matches(" kB").parse::<f64>().ok());
        peak = kilobytes.map_or(peak, |kilobytes| kilobytes / 1024.0);
        std::thread::sleep(Duration::from_millis(5));
    }
    peak
}

/// Writes a deck of 700 cards, and returns its path.
fn deck(folder: &Path, name: &str, meters: usize, condition: fn(usize) -> String) -> String {
    let header: String = (0..meters).map(|meter| format!(",yes_m{meter},no_m{meter}")).collect();
    let row = |card: usize| {
        let cells = (0..2 * meters).map(|cell| {
            if (card + cell / 2).is_multiple_of(3) {
                format!(",{}", [-10, 5, 10, -5][(card / 3 + cell) % 4])
            } else {
                ",".into()
            }
        });
        format!(
            "{},{},{},f{},!f{}{}\n",
            condition(card),
            5 + card % 20,
            card % 7 * 3,
            card % 40,
            card * 7 % 40,
            cells.collect::<String>()
        )
    };
    let path = folder.join(name).with_extension("csv");
    std::fs::write(
        &path,
        format!("conditions,weight,lockturn,yes_custom,no_custom{header}\n{}", (0..700).map(row).collect::<String>()),
    )
    .expect("the folder is ours");
    path.display().to_string()
}

fn row(work: &str, measured: String, target: &str) {
    println!("| {work} | {measured} | {target} |");
}

fn main() {
    let scratch = tempfile::tempdir().expect("a temporary folder");
    let (folder, out) = (scratch.path(), scratch.path().join("out").display().to_string());
    println!("One floor is {:.1} ns.\n\n| work | measured | target |\n|---|---|---|", best(floor));
    let (nanoseconds, court) = turn_cost(COURT, "random", "2M");
    row("`court-707`, `random`", format!("{court:.1} floors, {nanoseconds:.0} ns a turn"), "at most 3 floors");
    row("the plain scan", format!("{:.0} times that", plain_scan_cost() / nanoseconds), "at least 15");
    for (work, deck, policy, reigns, target) in [
        ("`greedy`", COURT, "greedy", "100k", "at most 1.3"),
        ("`human`", COURT, "human", "700k", "at most 1.8"),
        ("`court-7070`", "benches/decks/court-7070", "random", "3M", "at most 1.5"),
    ] {
        row(work, format!("{:.2} times that", turn_cost(deck, policy, reigns).0 / nanoseconds), target);
    }
    if let Ok(path) = std::env::var("THIN_DECK") {
        row("a nearly empty bag", format!("{:.1} floors", turn_cost(&path, "random", "500k").1), "at most 4");
    }
    let shapes = [
        (
            "90% of the weight out of the bag",
            deck(folder, "out", 4, |card| if card % 10 == 0 { String::new() } else { format!("never{}", card % 150) }),
        ),
        (
            "full of `or`",
            deck(folder, "or", 4, |card| {
                format!("f{} or m0>{} or !f{} and m1<50", card % 40, 40 + card % 30, card * 3 % 40)
            }),
        ),
        ("16 meters", deck(folder, "wide", 16, |card| format!("m{}>30", card % 16))),
    ];
    shapes
        .iter()
        .for_each(|(work, deck)| row(work, format!("{:.1} floors", turn_cost(deck, "random", "200k").1), "at most 8"));

    let seconds = |flags: &str| best(|| timed(&format!("run {COURT} --policy random --probes 0 {flags}")).1);
    let two_threads = seconds("--reigns 3M --no-save --threads 2");
    row(
        "two threads",
        format!("{:.2} times one", seconds("--reigns 3M --no-save --threads 1") / two_threads),
        "at least 1.8",
    );
    let slopes = timed(&format!("sensitivity {COURT} --reigns 3M --no-save --threads 2")).1;
    row("`sensitivity`", format!("{:.1} times a run", slopes / two_threads), "at most 10");
    let saving = seconds(&format!("--reigns 10M --out {out}")) / seconds("--reigns 10M --no-save");
    row("saving 10 million reigns", format!("{:.0}% more time", 100.0 * (saving - 1.0)), "at most 40%");
    let [small, large] = ["10M", "100M"]
        .map(|reigns| peak_memory(&format!("run {COURT} --policy random --probes 0 --reigns {reigns} --out {out}")));
    row(
        "peak memory, 100 million reigns saved",
        format!("{large:.0} MB, and {small:.0} MB at 10 million"),
        "under 300 MB, and within 20%",
    );
    let small_run = best(|| timed(&format!("run scenarios/kingdom --reigns 1000 --probes 0 --out {out}-small")).1);
    row("`run scenarios/kingdom --reigns 1000 --probes 0`", format!("{small_run:.2} s"), "under 0.3 s");
}
