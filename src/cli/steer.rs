//! `reignsim steer`.

use super::flags::{self, DeckFlags};
use super::{Session, Status};
use crate::error::Result;
use crate::report::pages;
use crate::store::frames;
use crate::study::steer::steer;

/// Can a player who wants this ending get it?
#[derive(clap::Args)]
#[command(after_help = "Example:\n  reignsim steer scenarios/kingdom")]
pub struct Args {
    #[command(flatten)]
    deck: DeckFlags,
    /// Reigns on which each chosen player is scored
    #[arg(long, value_name = "N", default_value = "10000", value_parser = flags::positive_count)]
    reigns: u64,
}

pub fn run(args: &Args, session: &Session) -> Result<Status> {
    let scenario = session.load(&args.deck)?;
    let job = session.begin(&scenario, "steer")?;
    let steering = steer(job.lab, args.reigns)?;
    job.finish(&steering, &pages::steer::page(&steering), || vec![frames::of_steering(&steering.steering)])?;
    Ok(Status::Done)
}
