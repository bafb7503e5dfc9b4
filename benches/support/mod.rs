//! Runs the program, as a user would.

use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::Value;

pub const COURT: &str = "benches/decks/court-707";

pub fn command(words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_reignsim"));
    command.args(words.split_whitespace()).arg("--json").stderr(Stdio::null());
    command
}

/// The command's JSON, and its seconds.
pub fn timed(words: &str) -> (Value, f64) {
    let began = Instant::now();
    let output = command(words).output().expect("the program starts");
    let seconds = began.elapsed().as_secs_f64();
    (serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("`reignsim {words}` failed")), seconds)
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().or(value["value"].as_f64()).expect("a number or an estimate")
}
