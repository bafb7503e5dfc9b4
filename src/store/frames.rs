//! Each study's figures as frames. `docs/output.md` lists their columns.

use indexmap::IndexMap;
use polars::prelude::DataFrame;

use super::Frame;
use crate::error::{Result, refusal};
use crate::stats::Estimate;
use crate::study::compare::Comparison;
use crate::study::influence::Influence;
use crate::study::run::Run;
use crate::study::sensitivity::Sensitivity;
use crate::study::steer::Range;
use crate::study::summary::{Details, Summary};
use crate::study::sweep::Sweep;

impl Run {
    /// One of the run's tidy frames: `cards`, `endings`, `lengths`, `influence`, `fading`, `divergence_by_turn` or
    /// `metrics`.
    pub fn frame(&self, name: &str) -> Result<DataFrame> {
        let frames = of_run(&self.summary, &self.details);
        let found = frames.iter().find(|frame| frame.name == name).map(Frame::to_polars);
        found.ok_or_else(|| {
            refusal!(
                "There is no frame `{name}`. The frames are {}.",
                crate::text::listed(frames.iter().map(|frame| frame.name), 10)
            )
        })
    }
}

pub fn of_run(summary: &Summary, details: &Details) -> Vec<Frame> {
    let policies = || summary.policies.iter().zip(details.policies.values());
    let influences = || summary.policies.iter().filter_map(|(name, policy)| Some((name, policy.influence.as_ref()?)));

    let cards = policies().flat_map(|((name, policy), _)| {
        policy.cards.values().zip(&details.cards).map(move |(card, text)| (name, text, card))
    });
    let cards = Frame::of("cards", cards)
        .text("policy", |row| row.0)
        .text("card", |row| &row.1.id)
        .text("name", |row| &row.1.name)
        .text("bearer", |row| &row.1.bearer)
        .text("theme", |row| &row.1.theme)
        .whole("draws", |row| row.2.draws)
        .whole("yes", |row| row.2.yes)
        .whole("last", |row| row.2.last)
        .estimate("reach", |row| row.2.reach)
        .estimate("yes_rate", |row| row.2.yes_rate)
        .estimate("first_turn", |row| row.2.first_turn)
        .estimate("repeat_gap", |row| row.2.repeat_gap)
        .estimate("kill_rate", |row| row.2.kill_rate);

    let endings = policies().flat_map(|((name, policy), more)| {
        policy.endings.iter().zip(&more.ending_counts).map(move |(ending, &count)| (name, ending, count))
    });
    let endings = Frame::of("endings", endings)
        .text("policy", |row| row.0)
        .text("ending", |row| row.1.0)
        .whole("reigns", |row| row.2)
        .estimate("share", |row| *row.1.1);

    let lengths = policies().flat_map(|((name, _), more)| {
        (0u64..).zip(more.lengths.iter().zip(&more.survival)).map(move |row| (name, row))
    });
    let lengths = Frame::of("lengths", lengths)
        .text("policy", |row| row.0)
        .whole("length", |row| row.1.0)
        .whole("reigns", |row| *row.1.1.0)
        .estimate("survival", |row| *row.1.1.1);

    let influence = influences().flat_map(|(name, influence)| {
        influence.divergence.iter().map(move |(id, &divergence)| (name, id, divergence, influence.length_effect[id]))
    });
    let influence = Frame::of("influence", influence)
        .text("policy", |row| row.0)
        .text("card", |row| row.1)
        .estimate("divergence", |row| row.2)
        .estimate("length_effect", |row| row.3);

    let curve = |name, (x, first): (&str, u64), y, of: fn(&Influence) -> &Vec<Option<Estimate>>| {
        let points = influences()
            .flat_map(|(name, influence)| (first..).zip(of(influence)).map(move |(turn, &point)| (name, turn, point)));
        Frame::of(name, points).text("policy", |row| row.0).whole(x, |row| row.1).estimate(y, |row| row.2).done()
    };
    let fading = curve("fading", ("turns_after", 0), "squared_distance", |influence| &influence.fading);
    let by_turn = curve("divergence_by_turn", ("turn", 1), "divergence", |influence| &influence.divergence_by_turn);
    vec![cards.done(), endings.done(), lengths.done(), influence.done(), fading, by_turn, metrics(summary)]
}

/// The figures of which a policy has only one.
fn metrics(summary: &Summary) -> Frame {
    let convergence = &summary.convergence;
    let mut rows: Vec<(&str, String, Option<Estimate>)> = Vec::new();
    for (name, policy) in &summary.policies {
        let single = [
            ("length.mean", Some(policy.length.mean)),
            ("choice_share", policy.influence.as_ref().and_then(|influence| influence.choice_share)),
            ("earned_share", policy.earned_share),
            ("effective_endings", Some(convergence.effective_endings[name])),
        ];
        rows.extend(single.map(|(metric, estimate)| (name.as_str(), metric.to_owned(), estimate)));
        for (before, figures, after) in [
            ("group", &policy.groups, ""),
            ("theme", &policy.themes, ".share"),
            ("overlap", &convergence.overlap[name], ""),
        ] {
            rows.extend(
                figures
                    .iter()
                    .map(|(key, &estimate)| (name.as_str(), format!("{before}.{key}{after}"), Some(estimate))),
            );
        }
    }
    let same = convergence.same_choices.as_ref();
    let of_all = [
        ("mutual_information", convergence.mutual_information),
        ("same_choices.same_answers", same.map(|same| same.same_answers)),
        ("same_choices.any_two", same.map(|same| same.any_two)),
    ];
    rows.extend(of_all.map(|(metric, estimate)| ("*", metric.to_owned(), estimate)));
    Frame::of("metrics", rows)
        .text("policy", |row| row.0)
        .text("metric", |row| row.1.clone())
        .estimate("value", |row| row.2)
        .done()
}

pub fn of_steering(steering: &IndexMap<String, Range>) -> Frame {
    let frame = Frame::of("steering", steering).text("ending", |row| row.0);
    frame
        .estimate("least", |row| row.1.least)
        .estimate("random", |row| row.1.random)
        .estimate("most", |row| row.1.most)
        .done()
}

pub fn of_sensitivity(sensitivity: &Sensitivity) -> Frame {
    let tables = sensitivity
        .policies
        .iter()
        .flat_map(|(name, policy)| [(name, "card", &policy.slopes), (name, "theme", &policy.theme_slopes)]);
    let rows = tables.flat_map(|(policy, kind, table)| {
        table.iter().flat_map(move |(name, slopes)| {
            slopes.iter().map(move |(metric, &slope)| (policy, kind, name, metric, slope))
        })
    });
    let frame =
        Frame::of("slopes", rows).text("policy", |row| row.0).text("kind", |row| row.1).text("name", |row| row.2);
    frame.text("metric", |row| row.3).estimate("slope", |row| row.4).done()
}

pub fn of_comparison(comparison: &Comparison) -> Frame {
    let rows = comparison
        .policies
        .iter()
        .flat_map(|(name, policy)| policy.differences.keys().map(move |metric| (name, metric, policy)));
    Frame::of("differences", rows)
        .text("policy", |row| row.0)
        .text("metric", |row| row.1)
        .real("a", |row| row.2.a[row.1])
        .real("b", |row| row.2.b[row.1])
        .estimate("difference", |row| row.2.differences[row.1])
        .text("verdict", |row| row.2.verdicts[row.1].words())
        .done()
}

pub fn of_sweep(sweep: &Sweep) -> Frame {
    let rows = sweep.points.iter().flat_map(|point| {
        point.policies.iter().flat_map(move |(policy, figures)| {
            figures.iter().map(move |(metric, &estimate)| (point, policy, metric, estimate))
        })
    });
    let mut frame = Frame::of("sweep", rows).text("policy", |row| row.1);
    for (index, axis) in sweep.axes.iter().enumerate() {
        frame = match axis.values.iter().all(|value| value.parse::<f64>().is_ok()) {
            true => frame.real(&axis.key, |row| row.0.values[index].parse::<f64>().ok()),
            false => frame.text(&axis.key, |row| &row.0.values[index]),
        };
    }
    frame.text("metric", |row| row.2).estimate("value", |row| row.3).done()
}
