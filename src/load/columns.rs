//! Which of our columns a header means.

use indexmap::IndexMap;

use crate::text::{fold, is_name_char, tidy};

/// Each column of the card table other than the meters, and its other spellings.
pub const CARD_COLUMNS: [(&str, &[&str]); 15] = [
    ("card", &["name"]),
    ("id", &[]),
    ("thematic", &["theme"]),
    ("bearer", &["character"]),
    ("conditions", &["condition"]),
    ("lockturn", &["ckturn", "cooldown"]),
    ("weight", &[]),
    ("question", &[]),
    ("override_yes", &[]),
    ("override_no", &[]),
    ("answer_yes", &[]),
    ("answer_no", &[]),
    ("load_custom", &[]),
    ("yes_custom", &["right_custom"]),
    ("no_custom", &["left_custom"]),
];
/// Columns that no rule reads.
pub const TEXT_COLUMNS: [&str; 5] = ["question", "override_yes", "override_no", "answer_yes", "answer_no"];
const SIDES: [(&str, &str); 4] = [("yes", "yes"), ("right", "yes"), ("no", "no"), ("left", "no")];
const IGNORE: &str = "ignore";

/// The meter of a column such as `yes_gold`.
pub fn meter_of(column: &str) -> Option<&str> {
    column.strip_prefix("yes_").or_else(|| column.strip_prefix("no_")).filter(|&meter| meter != "custom")
}

/// A header in lower case, its words joined by `_`.
pub fn key(header: &str) -> String {
    let header = fold(header);
    header
        .split(|sign| !is_name_char(sign) || sign == '_')
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}

/// The name of the card table's column, in any spelling, case or spacing.
pub fn card_column(header: &str) -> Option<String> {
    let key = key(header);
    let letters = |name: &str| name.replace('_', "");
    let mut spellings =
        CARD_COLUMNS.iter().flat_map(|(name, others)| others.iter().chain([name]).map(move |other| (name, other)));
    let squashed = letters(&key);
    if let Some((name, _)) = spellings.find(|(_, spelling)| letters(spelling) == squashed) {
        return Some((*name).to_owned());
    }
    SIDES.iter().find_map(|(prefix, side)| {
        let rest = key.strip_prefix(prefix)?;
        let after = tidy(header).chars().skip(prefix.len() - 1).take(2).collect::<Vec<_>>();
        let starts_word =
            matches!(after[..], [last, next] if (last.is_lowercase() && next.is_uppercase()) || !next.is_ascii());
        let meter = rest.strip_prefix('_').or(starts_word.then_some(rest))?;
        (!meter.is_empty()).then(|| format!("{side}_{meter}"))
    })
}

pub enum Meaning {
    Ours(String),
    /// `[columns]` says to leave it out.
    Ignored,
    Unknown,
}

/// Reads the headers of one kind of table.
pub struct Headers<'a> {
    /// `[columns]`, by key.
    renamed: IndexMap<String, &'a str>,
    /// Set for the effects table, whose columns are these meters.
    meters: Option<Vec<String>>,
}

impl<'a> Headers<'a> {
    pub fn of_cards(renamed: &'a IndexMap<String, String>) -> Self {
        Self { renamed: renamed.iter().map(|(header, ours)| (key(header), ours.as_str())).collect(), meters: None }
    }

    pub fn of_effects(meters: &[&str]) -> Self {
        Self { renamed: IndexMap::new(), meters: Some(meters.iter().map(|&meter| meter.to_owned()).collect()) }
    }

    /// Whether the right side of a line of `[columns]` means anything.
    pub fn is_valid_target(ours: &str) -> bool {
        ours.is_empty() || fold(ours) == IGNORE || card_column(ours).is_some()
    }

    pub fn meaning(&self, header: &str) -> Meaning {
        if header.len() > 200 {
            return Meaning::Unknown;
        }
        let key = key(header);
        let ours = match (&self.meters, self.renamed.get(&key)) {
            (Some(meters), _) => (key == "tag" || key == "length" || meters.contains(&key)).then_some(key),
            (None, Some(ours)) => return card_column(ours).map_or(Meaning::Ignored, Meaning::Ours),
            (None, None) => card_column(header),
        };
        ours.map_or(Meaning::Unknown, Meaning::Ours)
    }

    /// How much a row looks like this table's header.
    pub fn score(&self, cells: &[String]) -> usize {
        let is_ours = |cell: &&String| {
            match self.meaning(cell) {
            // A reply such as "No thanks" reads as a meter's column, but only a header has the other one too.
            Meaning::Ours(column) => meter_of(&column).is_none_or(|meter| {
                let names_meter = |other: &String| matches!(self.meaning(other), Meaning::Ours(other) if meter_of(&other) == Some(meter));
                cells.iter().filter(|other| names_meter(other)).nth(1).is_some()
            }),
            _ => false,
        }
        };
        cells[..cells.len().min(100)].iter().filter(is_ours).count()
    }

    /// The names that a misspelt header may have meant.
    pub fn known(&self) -> Vec<&str> {
        match &self.meters {
            Some(meters) => meters.iter().map(String::as_str).chain(["tag", "length"]).collect(),
            None => CARD_COLUMNS.iter().flat_map(|(name, others)| others.iter().chain([name])).copied().collect(),
        }
    }

    pub fn are_for_cards(&self) -> bool {
        self.meters.is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers_are_read_in_any_case_or_spacing() {
        let ours = [
            (" Lock Turn ", "lockturn"),
            ("Left-Gold", "no_gold"),
            ("yesRoyalGuard", "yes_royalguard"),
            ("ＩＤ", "id"),
        ];
        ours.iter().for_each(|(header, name)| assert_eq!(card_column(header).as_deref(), Some(*name)));
        ["Notes", "NOTES", "No.", "yes", "rights"].iter().for_each(|header| assert_eq!(card_column(header), None));
    }
}
