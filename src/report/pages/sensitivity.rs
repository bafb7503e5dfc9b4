//! The report of `sensitivity`.

use super::{axis_of, file_name};
use crate::report::chart::{Chart, Rows};
use crate::report::words::{change, number};
use crate::report::{Page, Section, Table};
use crate::study::sensitivity::{PolicySlopes, Sensitivity};
use crate::text::counted;

fn sentence(name: &str, policy: &PolicySlopes) -> String {
    let Some(lever) = policy.clear["length.mean"].iter().find(|lever| lever.weight.starts_with("card.")) else {
        return format!(
            "Under `{name}`, no card's weight moves the mean length by more than noise. More reigns may show one."
        );
    };
    let (sign, way) = if lever.doubling.value > 0.0 { (1.0, "longer") } else { (-1.0, "shorter") };
    let turns = crate::stats::Estimate::exact((sign * lever.doubling.value * 100.0).round() / 100.0);
    format!(
        "Under `{name}`, the card that matters most to length is `{}`. Doubling its weight makes a reign about {} turns {way}.",
        &lever.weight[5..],
        number(turns)
    )
}

pub fn page(sensitivity: &Sensitivity) -> Page {
    let mut charts = 0;
    let section = |(name, policy): (&String, &PolicySlopes)| {
        let rows = policy.clear.iter().flat_map(|(metric, levers)| {
            let shown = levers.iter().take(if metric == "length.mean" { 8 } else { 3 }).enumerate();
            shown.map(move |(rank, lever)| {
                vec![
                    if rank == 0 { metric.clone() } else { String::new() },
                    lever.weight.clone(),
                    change(metric, lever.doubling),
                ]
            })
        });
        let tornadoes = policy.clear.iter().map(|(metric, levers)| {
            charts += 1;
            let bars = Rows::bars(
                axis_of(metric, &format!("change in {metric} if the weight is doubled")),
                levers.iter().take(14).map(|lever| (lever.weight.clone(), lever.doubling)),
            );
            let reading = "Only slopes that stand out from noise are shown. Halving a weight does about the opposite.";
            Chart::new(
                &file_name(charts - 1, metric),
                format!("The weights that move {metric} most, under {name}"),
                reading,
                bars,
            )
        });
        Section::of_table(
            &format!("What doubling a weight does under {name}"),
            Table::new(["metric", "weight", "about"], rows),
        )
        .with_charts(tornadoes)
    };
    Page {
        title: format!("{}: sensitivity", sensitivity.heading.scenario),
        subtitle: format!(
            "{} for each policy; seed {}. A doubling is read off today's slope, so try a large edit with `compare`.",
            counted(sensitivity.policies[0].reigns, "reign"),
            sensitivity.heading.seed
        ),
        verdict: sensitivity.policies.iter().map(|(name, policy)| sentence(name, policy)).collect(),
        sections: sensitivity.policies.iter().map(section).collect(),
        cards: None,
    }
}
