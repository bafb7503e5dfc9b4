//! `reignsim init`.

use std::path::PathBuf;

use super::Status;
use super::session::print;
use crate::error::{Result, refuse};
use crate::store::replace_file;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Example {
    Starter,
    Kingdom,
    Farm,
    TreeAndBag,
}

/// Each file of a scenario under `scenarios/`, with its text.
macro_rules! shipped {
    ($folder:literal: $($file:literal),+) => {
        &[$(($file, include_str!(concat!("../../scenarios/", $folder, "/", $file)))),+]
    };
}

impl Example {
    fn files(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Starter => shipped!("starter": "scenario.toml", "cards.csv", "README.md"),
            Self::Kingdom => shipped!("kingdom": "scenario.toml", "cards.csv", "effects.csv", "README.md"),
            Self::Farm => shipped!("farm": "scenario.toml", "cards.csv", "effects.csv", "README.md"),
            Self::TreeAndBag => {
                shipped!("tree-and-bag": "bag/scenario.toml", "bag/cards.csv", "tree/scenario.toml", "tree/cards.csv", "drift/scenario.toml", "drift/cards.csv", "README.md")
            }
        }
    }
}

/// Give me a small deck to start from
#[derive(clap::Args)]
#[command(after_help = "Example:\n  reignsim init my-deck --example kingdom")]
pub struct Args {
    /// The folder to write it in [default: the example's name]
    #[arg(value_name = "DIR", required_unless_present = "example")]
    folder: Option<PathBuf>,
    /// Write out one of the shipped scenarios [default: starter]
    #[arg(long, value_name = "NAME")]
    example: Option<Example>,
}

pub fn run(args: &Args) -> Result<Status> {
    let example = args.example.unwrap_or(Example::Starter);
    let name = clap::ValueEnum::to_possible_value(&example).expect("every example has a name");
    let (folder, files) = (args.folder.clone().unwrap_or_else(|| name.get_name().into()), example.files());
    if let Some(taken) = files.iter().map(|(name, _)| folder.join(name)).find(|path| path.symlink_metadata().is_ok()) {
        refuse!("{} already exists, so nothing was written. Give `init` a new folder.", taken.display());
    }
    files.iter().try_for_each(|(name, text)| replace_file(&folder.join(name), text.as_bytes()))?;
    let first = folder.join(files[0].0);
    print(&format!(
        "Wrote {}. Next:\n  reignsim run {}\n",
        folder.display(),
        first.parent().unwrap_or(&folder).display()
    ))
    .map(|()| Status::Done)
}
