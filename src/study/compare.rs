//! What did my edit change?

use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::gate::Tolerances;
use super::metric::{Metric, Sample, Samples};
use super::{Heading, Lab};
use crate::deck::Deck;
use crate::error::{Result, refusal, refuse};
use crate::load::{Change, RuleCells, Scenario, read_columns};
use crate::sim::{Block, Purpose, Tally, in_blocks};
use crate::stats::{Estimate, Figure};
use crate::text::fold;

/// By metric.
type Figures = IndexMap<String, Figure>;

pub enum Side {
    Scenario(Scenario),
    Stored(Scenario, Samples),
    /// Reigns of the real game.
    Observed {
        name: String,
        figures: Figures,
        reigns: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Changed,
    CannotTell,
    TooSmall,
}

#[derive(Debug, Serialize)]
pub struct Comparison {
    #[serde(flatten)]
    pub heading: Heading,
    pub a: String,
    pub b: String,
    pub changes: Vec<Change>,
    /// Metrics that one side lacks, since it has no such card, theme or ending.
    pub only_in_a: Vec<String>,
    pub only_in_b: Vec<String>,
    pub notes: Vec<String>,
    pub policies: IndexMap<String, Differences>,
}

/// Each by metric, the largest effects first.
#[derive(Debug, Default, Serialize)]
pub struct Differences {
    /// B minus A.
    pub differences: IndexMap<String, Estimate>,
    pub verdicts: IndexMap<String, Verdict>,
    pub a: IndexMap<String, f64>,
    pub b: IndexMap<String, f64>,
}

impl Side {
    pub fn scenario(&self) -> Option<&Scenario> {
        match self {
            Self::Scenario(scenario) | Self::Stored(scenario, _) => Some(scenario),
            Self::Observed { .. } => None,
        }
    }

    fn name(&self) -> String {
        match self {
            Self::Scenario(scenario) | Self::Stored(scenario, _) => scenario.name().to_owned(),
            Self::Observed { name, reigns, .. } => {
                format!("{name} ({})", crate::text::counted(*reigns as u64, "reign"))
            }
        }
    }

    /// Reads a table with a row for each reign: `length`, `ending`, and `dynasty` if reigns come in related sets.
    /// Gives `None` for a file that has no such columns.
    pub fn observed(path: &Path) -> Result<Option<Self>> {
        let Some(table) = read_columns(path, &["ending", "dynasty"])
            .ok()
            .filter(|table| table.column("length").and(table.column("ending")).is_some())
        else {
            return Ok(None);
        };
        let mut dynasties: IndexMap<String, Vec<(i64, String)>> = IndexMap::new();
        for row in 0..table.rows.len() {
            let length = table
                .cell(row, "length")
                .parse::<u32>()
                .map_err(|_| refusal!("{}: a length must be a whole number of turns.", table.place(row, "length")))?;
            if table.cell(row, "ending").is_empty() {
                refuse!("{}: the ending is blank.", table.place(row, "ending"));
            }
            let dynasty =
                if table.column("dynasty").is_some() { table.cell(row, "dynasty").to_owned() } else { row.to_string() };
            dynasties.entry(dynasty).or_default().push((length.into(), fold(table.cell(row, "ending"))));
        }
        let ratio = |worth: &dyn Fn(&(i64, String)) -> i64| {
            let mut ratio = crate::stats::Ratio::default();
            dynasties.values().for_each(|reigns| ratio.add(reigns.iter().map(worth).sum(), reigns.len() as i64));
            ratio
        };
        let count = dynasties.len() as u64;
        let mean =
            ratio(&|&(length, _)| length).mean(count).ok_or_else(|| refusal!("{} holds no reigns.", path.display()))?;
        let mut figures = Figures::from([("length.mean".to_owned(), mean)]);
        let endings: IndexSet<&String> = dynasties.values().flatten().map(|(_, ending)| ending).collect();
        if endings.len() > 1000 {
            refuse!("{} has more than 1,000 different endings. Is `ending` the right column?", path.display());
        }
        for name in endings {
            figures.extend(
                ratio(&|(_, ending)| i64::from(ending == name))
                    .share(count, count)
                    .map(|share| (format!("ending.{name}"), share)),
            );
        }
        Ok(Some(Self::Observed {
            name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            figures,
            reigns: table.rows.len(),
        }))
    }

    /// The share of an ending that this side does not know.
    fn absent_ending(&self) -> Figure {
        if let Self::Observed { reigns, .. } = self { Figure::share(0.0, *reigns as f64) } else { Figure::exact(0.0) }
    }
}

fn figures(deck: &Deck, metrics: &[(String, Metric)], sample: &Sample) -> Figures {
    metrics
        .iter()
        .filter_map(|(name, metric)| Some((fold(name), metric.figure(deck, sample, &Samples::new())?)))
        .collect()
}

pub struct Request<'a> {
    /// Empty for the default: those that stored runs have, or `random`.
    pub policies: &'a [String],
    pub reigns: u64,
    pub probes: u64,
}

/// The lab's scenario gives the tolerances.
pub fn compare(lab: Lab<'_>, sides: [&Side; 2], request: &Request<'_>) -> Result<Comparison> {
    let (scenarios, tolerances) = (sides.map(Side::scenario), Tolerances::of(lab.scenario)?);
    let metrics = scenarios.map(|scenario| scenario.map(|scenario| Metric::all(scenario.deck())).unwrap_or_default());
    let spellings: IndexMap<String, &String> = metrics.iter().flatten().map(|(name, _)| (fold(name), name)).collect();
    let spelled = |name: &String| spellings.get(name).map_or(name, |&written| written).clone();

    let mut comparison = Comparison {
        heading: lab.heading(),
        a: sides[0].name(),
        b: sides[1].name(),
        changes: Vec::new(),
        only_in_a: Vec::new(),
        only_in_b: Vec::new(),
        notes: Vec::new(),
        policies: IndexMap::new(),
    };
    if let [Some(a), Some(b)] = scenarios {
        comparison.changes = RuleCells::of(&a.sheet).changes_to(&RuleCells::of(&b.sheet));
        if a.deck().max_turns != b.deck().max_turns {
            comparison.notes.push("The two sides have different turn caps, so their mean lengths and `capped` shares do not measure the same thing.".into());
        }
    }
    for policy in policies(sides, request.policies)? {
        let (figures, paired_errors) = measure(lab, sides, &metrics, &policy, request)?;
        let is_observed = scenarios.iter().any(Option::is_none);
        let is_own = |name: &&String| name.starts_with("ending.") || (!is_observed && *name != "choice_share");
        [comparison.only_in_a, comparison.only_in_b] = [0, 1].map(|side| {
            figures[side]
                .keys()
                .filter(|name| !figures[1 - side].contains_key(*name))
                .filter(is_own)
                .map(spelled)
                .collect()
        });
        let pair = |name: &String| {
            let of = |side: usize| {
                figures[side].get(name).copied().or(name.starts_with("ending.").then(|| sides[side].absent_ending()))
            };
            Some((name.clone(), of(0)?, of(1)?))
        };
        let pairs: Vec<_> =
            figures.iter().flat_map(Figures::keys).collect::<IndexSet<_>>().into_iter().filter_map(pair).collect();
        let miss = 0.05 / pairs.len() as f64;
        let rows = pairs.into_iter().map(|(name, a, b)| {
            let difference = paired_errors.get(&name).map_or(b.minus(a), |paired| paired.centred_on(b.value - a.value));
            let tolerance = tolerances.around(&name, a.value);
            (
                spelled(&name),
                a.value,
                b.value,
                difference,
                verdict(difference.interval(miss), tolerance),
                difference.value.abs() / tolerance.max(1e-12),
            )
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by(|left, right| (left.4 as u8).cmp(&(right.4 as u8)).then(right.5.total_cmp(&left.5)));
        let all = comparison.policies.entry(policy).or_default();
        for (name, a, b, difference, verdict, _) in rows {
            all.differences.insert(name.clone(), difference.estimate());
            all.verdicts.insert(name.clone(), verdict);
            all.a.insert(name.clone(), a);
            all.b.insert(name, b);
        }
    }
    Ok(comparison)
}

/// The interval already allows for the number of metrics.
fn verdict(Estimate { low, high, .. }: Estimate, tolerance: f64) -> Verdict {
    match () {
        () if -tolerance <= low && high <= tolerance => Verdict::TooSmall,
        () if low > 0.0 || high < 0.0 => Verdict::Changed,
        () => Verdict::CannotTell,
    }
}

fn policies(sides: [&Side; 2], asked: &[String]) -> Result<Vec<String>> {
    let stored: Vec<&Samples> = sides
        .iter()
        .filter_map(|side| if let Side::Stored(_, samples) = side { Some(samples) } else { None })
        .collect();
    let is_in_all = |policy: &String| {
        stored.iter().all(|samples| samples.get(policy).is_some_and(|sample| sample.tally.reigns() > 0))
    };
    if let Some(missing) = asked.iter().find(|policy| !is_in_all(policy)) {
        refuse!("A stored run has no reigns of the policy `{missing}`.");
    }
    let policies: Vec<String> = match stored.first() {
        _ if !asked.is_empty() => asked.to_vec(),
        Some(samples) => samples.keys().filter(|policy| is_in_all(policy)).cloned().collect(),
        None => vec!["random".into()],
    };
    if policies.is_empty() { Err(refusal!("The two runs have no policy in common.")) } else { Ok(policies) }
}

/// Both sides' figures, and the errors of those differences that pairing makes smaller.
fn measure(
    lab: Lab<'_>,
    sides: [&Side; 2],
    metrics: &[Vec<(String, Metric)>; 2],
    policy: &str,
    request: &Request<'_>,
) -> Result<([Figures; 2], Figures)> {
    let (mut tallies, mut errors) = ([None, None], Figures::new());
    if let [Side::Scenario(a), Side::Scenario(b)] = sides
        && a.deck().reigns_per_dynasty == b.deck().reigns_per_dynasty
    {
        let both;
        (both, errors) = paired([lab.with(a), lab.with(b)], metrics, policy, request.reigns)?;
        tallies = both.map(Some);
    }
    let mut of_side = |index: usize| match sides[index] {
        Side::Observed { figures, .. } => Ok(figures.clone()),
        Side::Stored(scenario, samples) => Ok(figures(scenario.deck(), &metrics[index], &samples[policy])),
        Side::Scenario(scenario) => {
            let lab = lab.with(scenario);
            let player = lab.player(policy)?;
            let tally = tallies[index]
                .take()
                .map_or_else(|| lab.tally((policy, &player), Purpose::Run.seed(lab.seed), request.reigns), Ok)?;
            let probes =
                (request.probes > 0).then(|| lab.probe((policy, &player), request.probes, None)).transpose()?;
            Ok::<_, crate::Error>(figures(scenario.deck(), &metrics[index], &Sample { probes, ..tally.into() }))
        }
    };
    let both = [of_side(0)?, of_side(1)?];
    if let [Some(a), Some(b)] = sides.map(Side::scenario)
        && a.fingerprint() == b.fingerprint()
        && both[0] == both[1]
    {
        errors = both[0].keys().map(|name| (name.clone(), Figure::exact(0.0))).collect();
    }
    Ok((both, errors))
}

/// Plays both decks on the same seeds, block by block.
fn paired(
    labs: [Lab<'_>; 2],
    metrics: &[Vec<(String, Metric)>; 2],
    policy: &str,
    reigns: u64,
) -> Result<([Tally; 2], Figures)> {
    let is_mean = |(_, metric): &&(String, Metric)| {
        !matches!(metric, Metric::Quantile(_) | Metric::EffectiveEndings | Metric::ChoiceShare)
    };
    let of_b: IndexMap<String, &Metric> = metrics[1].iter().map(|(name, metric)| (fold(name), metric)).collect();
    let shared = metrics[0]
        .iter()
        .filter(is_mean)
        .filter_map(|(name, metric)| Some((fold(name), [metric, *of_b.get(&fold(name))?])));
    let shared: Vec<(String, [&Metric; 2])> = shared.collect();
    let (players, blocks) = ([labs[0].player(policy)?, labs[1].player(policy)?], labs[0].blocks(reigns));
    let play = |block: &Block<'_>| {
        let of = |side: usize| {
            Tally::of_block((labs[side].engine(), &players[side], Purpose::Run.seed(labs[side].seed)), block)
                .map(Sample::from)
        };
        let samples = [of(0)?, of(1)?];
        let value = |side: usize, metric: &Metric| {
            metric.figure(labs[side].deck(), &samples[side], &Samples::new()).map_or(0.0, |figure| figure.value)
        };
        let differences: Vec<f64> = shared.iter().map(|(_, [a, b])| value(1, b) - value(0, a)).collect();
        Ok((samples, differences))
    };
    let (mut tallies, mut differences) = (labs.map(|lab| Tally::new(lab.deck())), vec![Vec::new(); shared.len()]);
    labs[0].monitor.begin(policy, blocks.reigns());
    in_blocks(&blocks, labs[0].monitor, play, |(samples, of_block)| {
        tallies.iter_mut().zip(&samples).for_each(|(tally, sample)| tally.merge(&sample.tally));
        differences.iter_mut().zip(of_block).for_each(|(all, one)| all.push(one));
        Ok(())
    })?;
    // Two decks that differ may still have agreed in every dynasty that was played.
    let unseen = 1.5 / tallies[0].dynasties as f64;
    let errors =
        shared.into_iter().zip(differences).map(|((name, _), all)| (name, Figure::mean_of(&all).blurred(unseen)));
    Ok((tallies, errors.collect()))
}

impl Verdict {
    pub fn words(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::CannotTell => "can't tell yet",
            Self::TooSmall => "too small to matter",
        }
    }
}
