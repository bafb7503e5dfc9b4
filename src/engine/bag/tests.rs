//! Holds the tuned bag to the plain scan, on random decks and states.

use std::collections::BTreeMap;

use proptest::prelude::*;

use super::*;
use crate::engine::{Coins, Dealt, Engine, Seed, Source};
use crate::testing::{random_scenario, scenario, seeded};

/// States that random play passes through, ready for a draw.
fn states(engine: &Engine, seed: u64, count: usize) -> Vec<State> {
    let (mut state, mut dice, mut coins) = (engine.start(), Dice::new(Seed::new(seed)), Coins::new(Seed::new(seed)));
    let mut next = || {
        let before = {
            engine.bag.as_ref().unwrap().refresh(&mut state);
            state.clone()
        };
        let is_over = match engine.deal(&mut state, &mut dice, &mut ()) {
            Dealt::Card(card) => engine.answer(&mut state, card, coins.toss(0.5), &mut dice, &mut ()).is_some(),
            Dealt::Ended(_) => true,
        };
        if is_over {
            engine.begin_next_reign(&mut state);
        }
        before
    };
    (0..count).map(|_| next()).collect()
}

/// Each card's chance, worked out from the bag's gates, alias tables and guards.
fn chances_from_tables(engine: &Engine, state: &State) -> BTreeMap<CardId, f64> {
    let bag = engine.bag.as_ref().unwrap();
    let open = match bag.on_offer(&engine.deck, state) {
        Offer::MaxCard(card) => return [(card, 1.0)].into(),
        Offer::Pools(open) => open,
    };
    let mut chances = BTreeMap::new();
    for pool in ones(open).map(|pool| &bag.pools[pool]) {
        for (card, chance) in pool.table.chances().filter(|&(card, _)| bag.holds(&engine.deck, state, card)) {
            *chances.entry(card).or_default() += chance * pool.weight;
        }
    }
    let total: f64 = chances.values().sum();
    chances.into_iter().map(|(card, weight)| (card, weight / total)).collect()
}

fn assert_tables_match_scan(engine: &Engine, state: &State) {
    let (tuned, plain) = (chances_from_tables(engine, state), engine.chances(state, Source::MainBag));
    assert_eq!(tuned.len(), plain.len());
    for (card, chance) in plain {
        assert!((tuned[&card] / chance - 1.0).abs() < 1e-9, "card {card}: {} against {chance}", tuned[&card]);
    }
}

fn assert_samples_match_scan(engine: &Engine, state: &State, mut draw: impl FnMut() -> Option<CardId>) {
    const DRAWS: usize = 4000;
    let plain = engine.chances(state, Source::MainBag);
    let mut counts: BTreeMap<CardId, f64> = plain.iter().map(|&(card, _)| (card, 0.0)).collect();
    for _ in 0..DRAWS {
        match draw() {
            Some(card) => *counts.get_mut(&card).expect("a card from outside the bag") += 1.0,
            None => assert!(plain.is_empty()),
        }
    }
    for (card, chance) in plain {
        let expected = chance * DRAWS as f64;
        assert!((counts[&card] - expected).abs() <= 5.0 * expected.sqrt() + 3.0, "card {card}: {counts:?}");
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_tables_give_each_card_its_true_chance(scenario in random_scenario(), seed: u64) {
        states(&scenario.engine, seed, 150).iter().for_each(|state| assert_tables_match_scan(&scenario.engine, state));
    }

    #[test]
    fn proposing_and_sifting_both_sample_the_true_chances(scenario in random_scenario(), seed: u64) {
        let (engine, mut dice) = (&scenario.engine, Dice::new(Seed::new(seed)));
        let bag = engine.bag.as_ref().unwrap();
        for state in states(engine, seed, 40).iter().step_by(13) {
            assert_samples_match_scan(engine, state, || bag.draw(&engine.deck, state, &mut dice));
            if let Offer::Pools(open) = bag.on_offer(&engine.deck, state) {
                assert_samples_match_scan(engine, state, || bag.sift(open, &engine.deck, state, &mut dice));
            }
        }
    }
}

#[test]
fn a_feather_beside_a_prime_keeps_its_chance() {
    let engine = scenario("weight,yes_gold,no_gold\n0.5,,\nprime,,\nprime,,", "").engine;
    let chances = chances_from_tables(&engine, &states(&engine, 1, 1)[0]);
    assert!((chances[&0] / (0.5 / 200_000_000.5) - 1.0).abs() < 1e-9);
}

#[test]
fn more_giants_than_pools_are_still_drawn_fairly() {
    let rows = (0..300).map(|row| format!("gold>{},{},5,-5\n", row % 70, if row < 100 { 9000 + row } else { 1 }));
    let engine = scenario(&format!("conditions,weight,yes_gold,no_gold\n{}", rows.collect::<String>()), "").engine;
    states(&engine, 1, 50).iter().for_each(|state| assert_tables_match_scan(&engine, state));
}
