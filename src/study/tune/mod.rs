//! Which weights meet my targets?

mod step;

use indexmap::IndexSet;
use serde::Serialize;
use step::{Aim, Knob, Limits, step};

use super::gate::{self, Band, Judgement, Verdict};
use super::metric::{Metric, Sampler, Unit};
use super::{Heading, Lab, sensitivity};
use crate::deck::CardId;
use crate::error::{Result, refusal, refuse};
use crate::load::{Edit, Scenario, select};
use crate::sim::{Purpose, Scores};
use crate::text::plain;

pub const DEFAULT_REIGNS: u64 = 500_000;
const ROUNDS: u64 = 12;
/// A card is starved when its reach falls to less than this part of what it was.
const STARVED: f64 = 0.1;
/// Below this loss every figure is inside its band, with at least half of its margin to spare.
const GOOD_ENOUGH: f64 = 0.25;

#[derive(Debug, Serialize)]
pub struct Tuning {
    #[serde(flatten)]
    pub heading: Heading,
    /// Whether every target holds on fresh seeds.
    pub met: bool,
    pub changes: Vec<NewWeight>,
    pub targets: Vec<Outcome>,
}

#[derive(Debug, Serialize)]
pub struct NewWeight {
    #[serde(skip)]
    pub card: CardId,
    pub id: String,
    pub before: f64,
    pub after: f64,
}

#[derive(Debug, Serialize)]
pub struct Outcome {
    pub before: Judgement,
    pub after: Judgement,
}

pub struct Request<'a> {
    /// Besides those of `[tune]`.
    pub pins: &'a [String],
    pub max_factor: Option<f64>,
    pub max_changes: Option<usize>,
    /// For each policy in each round.
    pub reigns: u64,
}

struct Tuner<'a> {
    lab: Lab<'a>,
    bands: &'a [Band],
    aims: Vec<Aim>,
    cards: Vec<CardId>,
    originals: Vec<f64>,
    reigns: u64,
}

/// What one set of weights was measured to do.
struct Trial {
    figures: Vec<f64>,
    loss: f64,
    /// Each card's reach, under each policy in turn.
    reaches: Vec<f64>,
    knobs: Vec<Knob>,
}

pub fn tune(lab: Lab<'_>, request: &Request<'_>) -> Result<Tuning> {
    let (deck, settings) = (lab.deck(), &lab.scenario.settings.tune);
    let bands = gate::targets(lab)?;
    if bands.is_empty() {
        refuse!(
            "There is nothing to tune for. Add a [[target]] to scenario.toml, with a `metric` and a `min` or `max`."
        );
    }
    bands.iter().try_for_each(|band| sensitivity::check_policy(lab, &band.policy))?;
    let max_factor = request.max_factor.or(settings.max_factor).unwrap_or(4.0);
    if !(1.0..=1e6).contains(&max_factor) {
        refuse!("The largest factor must be from 1 to 1,000,000.");
    }
    let mut pinned = IndexSet::new();
    for pin in settings.pin.iter().chain(request.pins) {
        let (kind, name) =
            pin.split_once('.').filter(|(kind, _)| ["card", "theme", "bearer"].contains(kind)).unwrap_or(("card", pin));
        pinned.extend(
            select(&lab.scenario.sheet.cards, kind, name)
                .map_err(|error| refusal!("`{pin}` can't be pinned. {error}"))?,
        );
    }
    let free = (0..deck.cards.len())
        .filter(|card| !pinned.contains(card))
        .filter_map(|card| Some((card, deck.cards[card].weight.scalable()?)));
    let (cards, originals) = free.unzip();
    let aims = bands.iter().map(|band| Aim::inside(band.min, band.max, Unit::of(&band.name) == Unit::Share)).collect();
    let tuner = Tuner { lab, bands: &bands, aims, cards, originals, reigns: request.reigns };

    let verify = |scenario: &Scenario| gate::judge(lab.with(scenario), &bands, 4 * request.reigns, Purpose::Selection);
    let passes = |judgements: &[Judgement]| judgements.iter().all(|judgement| judgement.verdict == Verdict::Pass);
    let before = verify(lab.scenario)?;
    let limits =
        Limits { max_factor, max_step: 3.0, max_changes: request.max_changes.or(settings.max_changes).unwrap_or(30) };
    let weights = if passes(&before) { tuner.originals.clone() } else { tuner.search(limits)? };
    let after = if weights == tuner.originals { before.clone() } else { verify(&tuner.with(&weights)?)? };
    Ok(Tuning {
        heading: lab.heading(),
        met: passes(&after),
        changes: tuner.changes(&weights).collect(),
        targets: before.into_iter().zip(after).map(|(before, after)| Outcome { before, after }).collect(),
    })
}

impl Tuner<'_> {
    fn changes(&self, weights: &[f64]) -> impl Iterator<Item = NewWeight> {
        let all = self.cards.iter().zip(self.originals.iter().zip(weights));
        all.filter(|(_, (before, after))| before != after).map(|(&card, (&before, &after))| NewWeight {
            card,
            id: self.lab.deck().texts[card].id.clone(),
            before,
            after,
        })
    }

    fn with(&self, weights: &[f64]) -> Result<Scenario> {
        let edits: Vec<Edit> =
            self.changes(weights).map(|change| Edit::of_cell(&change.id, "weight", &plain(change.after))).collect();
        self.lab.scenario.edited(&edits)
    }

    /// Steps from the best weights so far. A step that does no good is taken again, shorter.
    fn search(&self, mut limits: Limits) -> Result<Vec<f64>> {
        let (mut weights, mut best) = (self.originals.clone(), self.trial(&self.originals, 0, f64::INFINITY)?);
        let first_reaches = best.reaches.clone();
        for round in 1..=ROUNDS {
            let proposed = step(&best.knobs, &self.aims, &best.figures, &limits);
            if proposed == weights || limits.max_step < 1.1 {
                break;
            }
            let trial = self.trial(&proposed, round, best.loss)?;
            let starves = first_reaches
                .iter()
                .zip(&trial.reaches)
                .any(|(first, now)| first * self.reigns as f64 > 200.0 && *now < STARVED * first);
            if trial.loss < best.loss && !starves {
                (weights, best) = (proposed, trial);
            } else {
                limits.max_step = limits.max_step.sqrt();
            }
            if best.loss < GOOD_ENOUGH {
                break;
            }
        }
        Ok(weights)
    }

    /// Slopes cost more than figures, so they are measured only if the loss is below `to_beat` and a step may follow.
    fn trial(&self, weights: &[f64], round: u64, to_beat: f64) -> Result<Trial> {
        let scenario = self.with(weights)?;
        let lab = Lab { seed: Purpose::Tuning.seed(self.lab.seed).with(round).word(), ..self.lab.with(&scenario) };
        let metrics: Vec<(&str, &Metric)> =
            self.bands.iter().filter_map(|band| Some((band.policy.as_str(), band.metric.as_ref()?))).collect();
        let mut sampler = Sampler::new(lab, Purpose::Tuning);
        sampler.measure(metrics.iter().copied(), self.reigns, self.reigns / 10 + 1)?;
        let figures: Vec<f64> = metrics
            .iter()
            .map(|(policy, metric)| sampler.figure(policy, metric).map_or(0.0, |figure| figure.value))
            .collect();
        let loss = self.aims.iter().zip(&figures).map(|(aim, &figure)| aim.loss(figure)).sum();
        let reaches = sampler
            .samples
            .values()
            .flat_map(|sample| (0..sample.tally.cards.len()).map(|card| sample.tally.reach(card).value))
            .collect();

        let knob = |(&original, &weight)| Knob { original, weight, slopes: vec![0.0; metrics.len()] };
        let mut knobs: Vec<Knob> = self.originals.iter().zip(weights).map(knob).collect();
        for (policy, sample) in sampler.samples.iter().filter(|_| loss < to_beat && (loss >= GOOD_ENOUGH || round == 0))
        {
            let own = metrics.iter().enumerate().filter(|(_, (own, _))| own == policy);
            let (places, outcomes): (Vec<usize>, Vec<_>) = own
                .filter_map(|(place, (_, metric))| {
                    Some((place, sensitivity::outcome(metric, lab.deck(), &sample.tally)?))
                })
                .unzip();
            if outcomes.is_empty() {
                continue;
            }
            let blocks = lab.blocks(self.reigns);
            lab.monitor.begin(&format!("{policy}: slopes"), blocks.reigns());
            let scores = Scores::measure(
                (lab.engine(), sampler.player(policy), Purpose::Run.seed(lab.seed)),
                &outcomes,
                &[],
                &blocks,
                lab.monitor,
            )?;
            for (knob, &card) in knobs.iter_mut().zip(&self.cards) {
                for (column, &place) in places.iter().enumerate() {
                    // A slope that is mostly noise is shrunk to nothing, or the search would chase it.
                    let slope = scores.slope(card, column);
                    knob.slopes[place] = slope.value * (1.0 - (2.0 * slope.error() / slope.value).powi(2)).max(0.0);
                }
            }
        }
        Ok(Trial { figures, loss, reaches, knobs })
    }
}
