//! A 95% interval must hold the truth about 95% of the time.

use reignsim::{Scenario, Simulation};

use crate::support::{expected, number, root};

fn assert_covers(case: &str, metric: &str, truth: f64, probes: u64) {
    let scenario = Scenario::load(root().join("tests/cases").join(case)).unwrap();
    let holds = |&seed: &u64| {
        let run = Simulation::new(&scenario).policy("random").reigns(2000).probes(probes).seed(seed).run().unwrap();
        let estimate = run.metric("random", metric).unwrap();
        (estimate.low..=estimate.high).contains(&truth)
    };
    let held = (1..=200).filter(holds).count();
    println!("{case} {metric}: {held} of 200");
    assert!((180..=198).contains(&held), "{case} {metric}: {held} of 200");
}

#[test]
fn the_choice_share_is_covered() {
    assert_covers("war", "choice_share", number(&expected("tests/cases/war")["influence"]["choice_share"]), 2000);
}

#[test]
fn a_dynasty_decks_ending_shares_are_covered() {
    assert_covers("heirloom", "ending.loyal", 0.5, 0);
    let endings = &expected("tests/cases/dynasty")["policies"]["random"]["endings"];
    assert_covers("dynasty", "ending.gold_low", number(&endings["gold_low"]), 0);
}
