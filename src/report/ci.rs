//! A check's result for a CI system: JUnit XML, and Markdown for a pull request.

use quick_xml::escape::escape;

use super::pages::check::{explanation, summary_line};
use super::{Page, Table};
use crate::study::check::{Check, Checked};
use crate::study::gate::Verdict;
use crate::text::printable;

const XML: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;

/// An undecided result is an error and not a skip, since CI systems show a skip as green.
pub fn junit(check: &Check) -> String {
    let text = |text: &str| escape(printable(text)).into_owned();
    let case = |result: &Checked| {
        let judgement = &result.judgement;
        let (kind, message) =
            (if judgement.baseline.is_some() { "drift" } else { "target" }, text(&explanation(result)));
        let body = match judgement.verdict {
            Verdict::Pass => format!("<system-out>{message}</system-out>"),
            Verdict::Fail => format!(r#"<failure type="fail" message="{message}">{message}</failure>"#),
            Verdict::Undecided => format!(r#"<error type="undecided" message="{message}">{message}</error>"#),
        };
        format!(
            "    <testcase classname=\"{kind}.{}\" name=\"{}\">{body}</testcase>\n",
            text(&judgement.policy),
            text(&judgement.metric)
        )
    };
    let count = |verdict| check.results.iter().filter(|result| result.judgement.verdict == verdict).count();
    let counts = format!(
        r#"tests="{}" failures="{}" errors="{}""#,
        check.results.len(),
        count(Verdict::Fail),
        count(Verdict::Undecided)
    );
    let cases: String = check.results.iter().map(case).collect();
    format!(
        "{XML}\n<testsuites {counts}>\n  <testsuite name=\"{}\" {counts}>\n{cases}  </testsuite>\n</testsuites>\n",
        text(&check.heading.scenario)
    )
}

/// Text in which nothing is markup, a link or a mention.
fn markdown_text(text: &str) -> String {
    let escaped = |sign: char| match sign {
        '`' => String::new(),
        '@' => "@\u{200b}".into(),
        '\\' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '#' | '~' | '&' | '$' | '!' => format!("\\{sign}"),
        _ => sign.into(),
    };
    printable(text)
        .chars()
        .map(escaped)
        .collect::<String>()
        .replace("://", ":\u{200b}//")
        .replace("www.", "www\u{200b}.")
}

fn markdown_table(table: &Table) -> String {
    let line = |cells: &[String]| {
        format!("| {} |\n", cells.iter().map(|cell| markdown_text(cell)).collect::<Vec<_>>().join(" | "))
    };
    let rule: String =
        (0..table.header.len()).map(|column| if table.is_numeric(&column) { "| ---: " } else { "| --- " }).collect();
    format!("{}{rule}|\n{}", line(&table.header), table.rows.iter().map(|row| line(row)).collect::<String>())
}

pub fn markdown(check: &Check, page: &Page) -> String {
    let mut text = format!("## {}\n\n{}\n", markdown_text(&page.title), markdown_text(&summary_line(check)));
    for section in page.sections.iter().filter(|section| section.has_text()) {
        text += &format!("\n### {}\n\n", markdown_text(&section.title));
        text.extend(section.points.iter().map(|point| format!("- {}\n", markdown_text(point))));
        text.extend(section.table.iter().map(markdown_table));
    }
    text
}

/// The JUnit XML and the Markdown of a check that could not be made.
pub fn of_error(message: &str) -> [String; 2] {
    let case = format!(
        r#"<testcase classname="reignsim" name="check"><error type="error" message="{}"/></testcase>"#,
        escape(printable(message))
    );
    [
        format!(
            "{XML}\n<testsuites><testsuite name=\"reignsim\" tests=\"1\" errors=\"1\">{case}</testsuite></testsuites>\n"
        ),
        format!("## The balance check could not be made\n\n{}\n", markdown_text(message)),
    ]
}
