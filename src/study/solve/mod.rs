//! The exact figures of one reign of a small deck, by backward induction.

mod graph;
mod odometer;
pub mod prism;

pub use graph::Graph;
use graph::To;
use indexmap::IndexMap;
use serde::Serialize;

use super::steer::Range;
use super::{Heading, Lab};
use crate::deck::Deck;
use crate::error::{Result, refuse};
use crate::policy::Spec;
use crate::sim::Player;
use crate::stats::Estimate;

#[derive(Debug, Serialize)]
pub struct Solution {
    #[serde(flatten)]
    pub heading: Heading,
    pub states: usize,
    /// Only the first of these is solved.
    pub reigns_per_dynasty: u32,
    pub policies: IndexMap<String, Exact>,
    pub steering: IndexMap<String, Range>,
}

#[derive(Debug, Serialize)]
pub struct Exact {
    pub length: ExactLength,
    pub endings: IndexMap<String, Estimate>,
    pub influence: ExactInfluence,
}

#[derive(Debug, Serialize)]
pub struct ExactLength {
    pub mean: Estimate,
}

#[derive(Debug, Serialize)]
pub struct ExactInfluence {
    pub choice_share: Option<Estimate>,
    pub divergence: IndexMap<String, Option<Estimate>>,
}

pub fn solve(lab: Lab<'_>, policies: &[String]) -> Result<(Solution, Graph)> {
    let deck = lab.deck();
    let mut players = Vec::new();
    for policy in policies {
        if lab.involves(&lab.spec(policy)?, &|spec| !matches!(spec, Spec::Coin(_) | Spec::Greedy)) {
            refuse!(
                "`{policy}` remembers or imagines, so it can't be solved exactly. `solve` takes random, yes, no, coin:P, greedy, and scripts made of those."
            );
        }
        players.push(lab.player(policy)?);
    }
    players.push(Player::coin(0.5));
    let graph = Graph::explore(lab, &mut players)?;

    let random = exact(&graph, deck, policies.len());
    let [least, most] = [f64::min, f64::max].map(|better| {
        ending_chances(&graph, deck, |_, [no, yes], best| {
            best.iter_mut().zip(no.iter().zip(yes)).for_each(|(best, (&no, &yes))| *best = better(no, yes));
        })
    });
    let range = |(ending, (name, &random)): (usize, (&String, &Estimate))| {
        (
            name.clone(),
            Range { least: Estimate::exact(least[ending]), random, most: Estimate::exact(most[ending]), players: None },
        )
    };
    let solution = Solution {
        heading: lab.heading(),
        states: graph.deals.lists(),
        reigns_per_dynasty: deck.reigns_per_dynasty,
        policies: policies
            .iter()
            .enumerate()
            .map(|(player, name)| (name.clone(), exact(&graph, deck, player)))
            .collect(),
        steering: random.endings.iter().enumerate().map(range).collect(),
    };
    Ok((solution, graph))
}

/// The chance of each ending from the first state. `decide` is given a decision and the chances after no and after
/// yes, and writes the chances before it.
fn ending_chances(graph: &Graph, deck: &Deck, mut decide: impl FnMut(usize, [&[f64]; 2], &mut [f64])) -> Vec<f64> {
    let width = deck.endings.len();
    let add = |sum: &mut [f64], more: &[f64], chance: f64| {
        sum.iter_mut().zip(more).for_each(|(sum, more)| *sum += chance * more)
    };
    let (mut later, mut after, mut before) = (Vec::new(), [vec![0.0; width], vec![0.0; width]], vec![0.0; width]);
    for layer in graph.layers.iter().rev() {
        let mut chances = vec![0.0; layer.len() * width];
        for (state, sum) in layer.clone().zip(chances.chunks_mut(width)) {
            for (to, dealt) in graph.deals.list(state) {
                let decision = match to {
                    To::Next(decision) => decision,
                    To::Ending(ending) => {
                        sum[ending] += dealt;
                        continue;
                    }
                };
                for (side, after) in after.iter_mut().enumerate() {
                    after.fill(0.0);
                    graph.answers.list(2 * decision + side).for_each(|(to, chance)| match to {
                        To::Next(next) => add(after, &later[(next - layer.end) * width..][..width], chance),
                        To::Ending(ending) => after[ending] += chance,
                    });
                }
                decide(decision, [&after[0], &after[1]], &mut before);
                add(sum, &before, dealt);
            }
        }
        later = chances;
    }
    later
}

/// The chance that the player comes to each decision.
fn visits(graph: &Graph, player: usize) -> Vec<f64> {
    let (mut states, mut decisions) = (vec![0.0; graph.deals.lists()], vec![0.0; graph.answers.lists() / 2]);
    states[0] = 1.0;
    for state in 0..states.len() {
        for (to, dealt) in graph.deals.list(state) {
            let To::Next(decision) = to else { continue };
            decisions[decision] = states[state] * dealt;
            let yes = graph.chance_of_yes(player, decision);
            for (side, leaning) in [(0, 1.0 - yes), (1, yes)] {
                for (to, chance) in graph.answers.list(2 * decision + side) {
                    if let To::Next(next) = to {
                        states[next] += decisions[decision] * leaning * chance;
                    }
                }
            }
        }
    }
    decisions
}

fn exact(graph: &Graph, deck: &Deck, player: usize) -> Exact {
    let visits = visits(graph, player);
    let (mut chosen, mut cards) = (0.0, vec![(0.0, 0.0); deck.cards.len()]);
    let shares = ending_chances(graph, deck, |decision, [no, yes], before| {
        let leaning = graph.chance_of_yes(player, decision);
        let distance: f64 = no.iter().zip(yes).map(|(no, yes)| (yes - no).powi(2)).sum();
        chosen += visits[decision] * leaning * (1.0 - leaning) * distance;
        let (divergence, showings) = &mut cards[graph.card(decision)];
        (*divergence, *showings) = (*divergence + visits[decision] * distance / 2.0, *showings + visits[decision]);
        before
            .iter_mut()
            .zip(no.iter().zip(yes))
            .for_each(|(before, (no, yes))| *before = leaning * yes + (1.0 - leaning) * no);
    });
    let variance = 1.0 - shares.iter().map(|share| share * share).sum::<f64>();
    let divergence = |&(sum, showings): &(f64, f64)| (showings > 0.0).then(|| Estimate::exact(sum / showings));
    Exact {
        length: ExactLength { mean: Estimate::exact(visits.iter().sum()) },
        endings: deck.endings.iter().cloned().zip(shares.into_iter().map(Estimate::exact)).collect(),
        influence: ExactInfluence {
            choice_share: (variance > 1e-12).then(|| Estimate::exact(chosen / variance)),
            divergence: deck.texts.iter().map(|text| text.id.clone()).zip(cards.iter().map(divergence)).collect(),
        },
    }
}
