//! `reignsim check`.

use std::path::{Path, PathBuf};

use super::flags::{self, DeckFlags, Policies};
use super::session::print;
use super::{Session, Status};
use crate::error::{AtPath, Result, refusal, refuse};
use crate::load::Scenario;
use crate::report::{ci, pages};
use crate::store::{self, replace_file};
use crate::study::baseline::{self, Baseline};
use crate::study::gate::{self, Verdict};
use crate::study::{FORMAT, Lab, check};
use crate::text::{counted, listed};

/// Is the balance still right? (for CI)
#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 pass, 1 fail, 3 undecided, 2 error. The folder of results holds junit.xml and summary.md.\n\nExample:\n  reignsim check my-deck --baseline my-deck/baseline.toml"
)]
pub struct Args {
    #[command(flatten)]
    deck: DeckFlags,
    #[command(flatten)]
    policies: Policies,
    /// Also gate on drift from this baseline
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Store today's figures, and check nothing. Without --policy: those of the targets, or else random
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "junit", "markdown"])]
    save_baseline: Option<PathBuf>,
    /// The most reigns to play for each policy [default: 10240000, or 100M for --save-baseline]
    #[arg(long, value_name = "N", value_parser = flags::positive_count)]
    reigns: Option<u64>,
    /// Also write the JUnit XML here
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write the Markdown summary here
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

fn read_baseline(path: &Path) -> Result<Baseline> {
    if !path.exists() {
        refuse!("There is no baseline {0}. Make it with `--save-baseline {0}`.", path.display());
    }
    Baseline::parse(&std::fs::read_to_string(path).at(path)?)
        .map_err(|error| refusal!("{} can't be used: {error}.", path.display()))
}

pub fn run(args: &Args, session: &Session) -> Result<Status> {
    for (path, start) in [(&args.junit, "<?xml"), (&args.markdown, "## ")] {
        if let Some(path) = path.as_ref().filter(|path| path.is_file() && is_an_input(path, start)) {
            refuse!("{} exists and is not a report, so it was not replaced.", path.display());
        }
    }
    // A report of an earlier pass must not outlive an error.
    judge(args, session).inspect_err(|error| {
        let texts = ci::of_error(&error.to_string());
        for (path, text) in [&args.junit, &args.markdown].into_iter().zip(texts).filter(|_| !session.is_stopped()) {
            path.iter().try_for_each(|path| replace_file(path, text.as_bytes())).ok();
        }
    })
}

/// Whether the file holds something other than a report that begins so. A CI system's own summary file may hold anything.
fn is_an_input(path: &Path, start: &str) -> bool {
    let is_named_as_report = path.extension().is_none_or(|extension| extension == "md" || extension == "xml");
    !is_named_as_report
        && std::fs::read(path).is_ok_and(|bytes| !bytes.is_empty() && !bytes.starts_with(start.as_bytes()))
}

fn judge(args: &Args, session: &Session) -> Result<Status> {
    let scenario = session.load(&args.deck)?;
    if let Some(path) = &args.save_baseline {
        return save_baseline(args, session, &scenario, path).map(|()| Status::Done);
    }
    let baseline = args.baseline.as_deref().map(read_baseline).transpose()?;
    let job = session.begin(&scenario, "check")?;
    let check =
        check::check(job.lab, baseline.as_ref(), &args.policies.given(), args.reigns.unwrap_or(gate::DEFAULT_BUDGET))?;
    let page = pages::check::page(&check);
    for (name, copy, text) in
        [("junit.xml", &args.junit, ci::junit(&check)), ("summary.md", &args.markdown, ci::markdown(&check, &page))]
    {
        job.staging.iter().try_for_each(|staging| staging.write(name, &text))?;
        copy.iter().try_for_each(|path| replace_file(path, text.as_bytes()))?;
    }
    job.finish(&check, &page, Vec::new)?;
    Ok(match check.verdict {
        Verdict::Pass => Status::Done,
        Verdict::Fail => Status::VerdictAgainst,
        Verdict::Undecided => Status::Undecided,
    })
}

fn save_baseline(args: &Args, session: &Session, scenario: &Scenario, path: &Path) -> Result<()> {
    // One that is damaged, as by a merge conflict, is there to be renewed. Any other file is somebody's work.
    if std::fs::read(path)
        .is_ok_and(|bytes| !bytes.is_empty() && !String::from_utf8_lossy(&bytes).contains(".figures]"))
    {
        refuse!("{} exists and is not a baseline, so it was not replaced.", path.display());
    }
    let lab = Lab { scenario, seed: session.flags.seed, monitor: &session.progress };
    let mut usual: indexmap::IndexSet<String> = gate::targets(lab)?.into_iter().map(|band| band.policy).collect();
    usual.extend(usual.is_empty().then(|| "random".to_owned()));
    let baseline = Baseline::measure(lab, &args.policies.or(usual), args.reigns.unwrap_or(baseline::DEFAULT_BUDGET));
    session.progress.clear();
    let baseline = baseline?;
    replace_file(path, baseline.to_toml().as_bytes())?;
    let sizes =
        baseline.reigns().into_iter().map(|(policy, reigns)| format!("{} under `{policy}`", counted(reigns, "reign")));
    print(&match session.flags.json {
        true => store::json(
            &serde_json::json!({ "format": FORMAT, "scenario": scenario.name(), "seed": lab.seed, "reigns": baseline.reigns() }),
        ),
        false => {
            crate::text::printable(&format!("Saved a baseline of {} to {}.", listed(sizes, 10), path.display())) + "\n"
        }
    })
}
