//! `reignsim tune`.

use super::flags::{self, DeckFlags};
use super::session::note;
use super::{Session, Status};
use crate::error::{Result, refuse};
use crate::report::pages;
use crate::store::replace_file;
use crate::study::tune::{self, Request};
use crate::text::printable;

/// Which weights meet my targets?
#[derive(clap::Args)]
#[command(
    after_help = "The folder of results holds the tuned scenario, ready to run. A target that is not met gives exit status 1.\n\nExample:\n  reignsim tune my-deck --pin theme.death --out my-deck-tuned"
)]
pub struct Args {
    #[command(flatten)]
    deck: DeckFlags,
    /// Leave these weights alone: card.ID, theme.NAME or bearer.NAME. May be repeated
    #[arg(long = "pin", value_name = "CARDS")]
    pins: Vec<String>,
    /// Multiply or divide a weight by at most this [default: 4]
    #[arg(long, value_name = "FACTOR")]
    max_factor: Option<f64>,
    /// Change at most this many weights [default: 30]
    #[arg(long, value_name = "N")]
    max_changes: Option<usize>,
    /// Reigns for each policy in each round
    #[arg(long, value_name = "N", default_value_t = tune::DEFAULT_REIGNS, value_parser = flags::positive_count)]
    reigns: u64,
    /// Put the new weights in your own file, if they meet every target
    #[arg(long, conflicts_with = "set")]
    write: bool,
}

pub fn run(args: &Args, session: &Session) -> Result<Status> {
    if !session.flags.no_save && args.deck.set.iter().any(|edit| !edit.is_setting()) {
        refuse!(
            "The tuned scenario would lack the cells that --set changes. Put them in the sheet or under [overrides], or add --no-save."
        );
    }
    let scenario = session.load(&args.deck)?;
    let job = session.begin(&scenario, "tune")?;
    let tuning = tune::tune(
        job.lab,
        &Request { pins: &args.pins, max_factor: args.max_factor, max_changes: args.max_changes, reigns: args.reigns },
    )?;
    let weights: Vec<_> = tuning.changes.iter().map(|change| (change.card, change.after)).collect();
    if let Some(staging) = &job.staging {
        scenario.copy_with_weights(&weights)?.into_iter().try_for_each(|(name, bytes)| staging.write(name, bytes))?;
    }
    job.finish(&tuning, &pages::tune::page(&tuning), Vec::new)?;
    if !tuning.met {
        if args.write {
            note("Your files were left as they are, since a target was not met.");
        }
        return Ok(Status::VerdictAgainst);
    }
    if args.write {
        scenario.files.iter().try_for_each(|file| file.unchanged().map(drop))?;
        for (path, bytes) in scenario.files_with_weights(&weights)? {
            replace_file(&path, &bytes)?;
            note(&format!("Wrote the new weights to {}", printable(&path.display().to_string())));
        }
    }
    Ok(Status::Done)
}
