//! `reignsim run --watch`.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::flags::DeckFlags;
use super::session::{note, reader, warn};
use super::{Session, Status, complain};
use crate::error::Result;
use crate::load::Scenario;

/// Files are polled, since editors save by renaming and network drives send no events.
const PAUSE: Duration = Duration::from_millis(150);

fn stamps(paths: &[PathBuf]) -> Vec<Option<(SystemTime, u64)>> {
    paths.iter().map(|path| path.metadata().and_then(|facts| Ok((facts.modified()?, facts.len()))).ok()).collect()
}

/// Does the work again after each save. A deck that does not load is reported, and waited out.
pub fn watch(deck: &DeckFlags, session: &Session, work: impl Fn(&Scenario) -> Result<Status>) -> Result<Status> {
    loop {
        let mut reader = reader();
        let loaded = Scenario::load_with(&mut reader, &deck.scenario, &deck.set);
        let mut seen = stamps(&reader.tried);
        // A save that came while the files were being read has already been stamped.
        if loaded.as_ref().is_ok_and(|scenario| scenario.files.iter().any(|file| file.unchanged().is_err())) {
            seen.clear();
        }
        if let Some(error) =
            loaded.inspect(warn).and_then(|scenario| work(&scenario)).err().filter(|_| !session.is_stopped())
        {
            complain(&error);
        }
        note("\nWatching for a save. Ctrl-C stops.\n");
        // It waits for a change, and then for the files to hold still.
        let mut has_changed = false;
        loop {
            if session.is_stopped() {
                return Ok(Status::Interrupted);
            }
            std::thread::sleep(PAUSE);
            let now = stamps(&reader.tried);
            if now == seen && has_changed {
                break;
            }
            has_changed |= now != seen;
            seen = now;
        }
    }
}
