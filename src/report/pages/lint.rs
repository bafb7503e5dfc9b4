//! The report of `lint`.

use crate::load::Severity;
use crate::report::{Page, Section, Table};
use crate::study::lint::Lint;
use crate::text::counted;

pub fn page(lint: &Lint) -> Page {
    let kinds = [
        (Severity::Error, "error", "Errors"),
        (Severity::Warning, "warning", "Warnings"),
        (Severity::Note, "note", "Notes"),
    ];
    let of = |severity| lint.findings.iter().filter(move |finding| finding.severity == severity);
    let [errors, warnings, notes] = kinds.map(|(severity, noun, _)| counted(of(severity).count() as u64, noun));
    let section = |(severity, _, title)| {
        let rows = of(severity)
            .map(|finding| vec![format!("`{}`", finding.code), finding.message.clone(), finding.place.to_string()]);
        Section::of_table(title, Table::new(["code", "finding", "place"], rows)).html_only()
    };
    Page {
        title: format!("{}: lint", lint.heading.scenario),
        subtitle: format!("From the table, and from {}.", counted(lint.reigns, "reign")),
        verdict: vec![if lint.findings.is_empty() {
            "Nothing was found.".into()
        } else {
            format!("{errors}, {warnings} and {notes}.")
        }],
        sections: kinds.map(section).into(),
        cards: None,
    }
}
