//! The game as a model in the PRISM language, which Storm reads too.

use std::collections::BTreeMap;
use std::io::{Result, Write};

use super::graph::{Graph, To};
use crate::deck::Deck;
use crate::text::printable;

/// An ending's label: its name if PRISM allows that, or else `ending_` and its position.
fn label(index: usize, name: &str) -> String {
    let is_allowed = name.starts_with(|sign: char| sign.is_ascii_alphabetic())
        && name.chars().all(|sign| sign.is_ascii_alphanumeric() || sign == '_')
        && !name.starts_with("ending_")
        && !["init", "deadlock", "over"].contains(&name);
    if is_allowed { name.to_owned() } else { format!("ending_{index}") }
}

/// Writes a Markov chain of the first player, or with `leaves_choices` a decision process.
///
/// The endings come first in the numbering, then the states between turns, then the decisions.
pub fn write(graph: &Graph, deck: &Deck, leaves_choices: bool, out: &mut dyn Write) -> Result<()> {
    let (endings, states) = (deck.endings.len(), graph.deals.lists());
    let decisions = if leaves_choices { graph.answers.lists() / 2 } else { 0 };
    let number = |to: To, first: usize| match to {
        To::Ending(ending) => ending,
        To::Next(index) => first + index,
    };
    let command = |out: &mut dyn Write, action: &str, from: usize, outcomes: &mut dyn Iterator<Item = (usize, f64)>| {
        let mut merged = BTreeMap::new();
        outcomes
            .filter(|&(_, chance)| chance > 0.0)
            .for_each(|(to, chance)| *merged.entry(to).or_insert(0.0) += chance);
        let updates: Vec<String> =
            merged.iter().map(|(to, chance): (_, &f64)| format!("{:?}:(s'={to})", chance.min(1.0))).collect();
        writeln!(out, "  [{action}] s={from} -> {};", updates.join(" + "))
    };
    let after = |decision: usize, yes: usize| {
        graph.answers.list(2 * decision + yes).map(|(to, chance)| (number(to, endings), chance))
    };

    writeln!(out, "// One reign of {}, written by reignsim.", printable(&deck.name))?;
    writeln!(out, "{}\n\nmodule reign", if leaves_choices { "mdp" } else { "dtmc" })?;
    writeln!(out, "  s : [0..{}] init {endings};\n  [] s<{endings} -> true;", endings + states + decisions - 1)?;
    for state in 0..states {
        let mut outcomes = Vec::new();
        for (to, dealt) in graph.deals.list(state) {
            match to {
                To::Next(decision) if !leaves_choices => {
                    let yes = graph.chance_of_yes(0, decision);
                    for (side, leaning) in [(0, 1.0 - yes), (1, yes)] {
                        outcomes.extend(after(decision, side).map(|(to, chance)| (to, dealt * leaning * chance)));
                    }
                }
                _ => outcomes.push((number(to, endings + states), dealt)),
            }
        }
        command(out, "", endings + state, &mut outcomes.into_iter())?;
    }
    for decision in 0..decisions {
        command(out, "no", endings + states + decision, &mut after(decision, 0))?;
        command(out, "yes", endings + states + decision, &mut after(decision, 1))?;
    }
    writeln!(out, "endmodule\n\nlabel \"over\" = s<{endings};")?;
    for (index, name) in deck.endings.iter().enumerate() {
        writeln!(out, "label \"{}\" = s={index}; // {}", label(index, name), printable(name))?;
    }
    Ok(())
}
