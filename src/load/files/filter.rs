//! A designer's jq program. It runs in a child process, so that one that never stops is only a load error.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Content, Grid};
use crate::error::Result;
use crate::load::columns::Headers;
use crate::load::{Finding, Place, limits};

/// The hidden command by which the program becomes that child.
pub const FILTER_COMMAND: &str = "__filter";

#[derive(Serialize, Deserialize)]
struct Job {
    program: String,
    /// Each file's name, and its content as JSON text.
    inputs: Vec<(String, String)>,
}

/// A sheet as a list of objects, keyed by its headers.
fn objects(grid: &Grid, headers: &Headers<'_>) -> Vec<Value> {
    let Some(((_, keys), rows)) = grid.rows[grid.header(headers).0..].split_first() else { return Vec::new() };
    let object = |cells: &[String]| {
        let cells = cells.iter().cloned().chain(std::iter::repeat(String::new()));
        keys.iter().map(|key| key.trim().to_owned()).zip(cells).filter(|(key, _)| !key.is_empty()).collect()
    };
    rows.iter().map(|(_, cells)| object(cells)).collect()
}

/// Runs the program, called `name`, on each file, and gives a list of rows for each.
pub fn filtered(
    reignsim: &Path,
    (name, program): (&str, String),
    files: &[(String, Content)],
    headers: &Headers<'_>,
) -> Result<Vec<Value>> {
    let input = |content: &Content| match content {
        Content::Json(value) => value.to_string(),
        Content::Grids(grids) => Value::from_iter(grids.iter().flat_map(|grid| objects(grid, headers))).to_string(),
    };
    let job = Job { program, inputs: files.iter().map(|(file, content)| (file.clone(), input(content))).collect() };
    let rows = run_child(reignsim, &serde_json::to_vec(&job).expect("text is valid JSON")).and_then(|output| {
        let rows: Result<Vec<Value>, _> = serde_json::Deserializer::from_slice(&output).into_iter().collect();
        rows.map_err(|error| format!("The filter's output is not valid JSON: {error}."))
    });
    rows.map_err(|message| Finding::error("bad-filter", Place::file(name), message).into())
}

fn run_child(reignsim: &Path, job: &[u8]) -> Result<Vec<u8>, String> {
    let mut command = Command::new(reignsim);
    // A filter can read the environment, where a CI job keeps its secrets.
    command
        .arg(FILTER_COMMAND)
        .env_clear()
        .envs(["PATH", "SystemRoot"].iter().filter_map(|key| Some((key, std::env::var_os(key)?))));
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.map_err(|error| {
        format!("A filter needs the program `{}`, which can't be started: {error}.", reignsim.display())
    })?;
    let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let (Some(mut stdin), Some(stdout), Some(stderr)) = pipes else { unreachable!("all three were piped") };
    fn drain(pipe: impl Read, most: u64) -> Vec<u8> {
        let mut bytes = Vec::new();
        // A pipe that breaks shows in the child's exit status.
        pipe.take(most).read_to_end(&mut bytes).ok();
        bytes
    }
    let deadline = Instant::now() + limits::FILTER_TIME;
    std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(job));
        let (output, complaint) =
            (scope.spawn(|| drain(stdout, limits::FILTER_OUTPUT + 1)), scope.spawn(|| drain(stderr, 1 << 16)));
        let status = loop {
            match child.try_wait() {
                Ok(None) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(2)),
                Ok(Some(status)) => break Some(status),
                _ => break child.kill().and_then(|()| child.wait()).ok().and(None),
            }
        };
        let (output, complaint) = (output.join().unwrap_or_default(), complaint.join().unwrap_or_default());
        match status {
            _ if output.len() as u64 > limits::FILTER_OUTPUT => {
                Err(format!("The filter wrote more than the limit of {} MB.", limits::FILTER_OUTPUT >> 20))
            }
            None => {
                Err(format!("The filter was stopped at the time limit of {} seconds.", limits::FILTER_TIME.as_secs()))
            }
            Some(status) if status.success() => Ok(output),
            Some(status) if status.code() == Some(2) => Err(String::from_utf8_lossy(&complaint).trim().to_owned()),
            Some(_) => Err("The filter ran out of memory, or called itself without end.".into()),
        }
    })
}

/// The child's side: reads a job from standard input, and writes a list of rows for each file.
#[cfg(feature = "cli")]
pub fn serve_filter() -> Result<(), String> {
    use jaq_core::load::{Arena, File, Loader};
    use jaq_core::{Compiler, Ctx, Vars, data};
    use jaq_json::Val;

    std::thread::spawn(watch_own_limits);
    let job: Job = serde_json::from_reader(std::io::stdin().lock()).map_err(|error| error.to_string())?;
    let place = |rest: &str| {
        let at = (rest.as_ptr() as usize).wrapping_sub(job.program.as_ptr() as usize).min(job.program.len());
        format!("line {}", job.program.as_bytes()[..at].iter().filter(|&&byte| byte == b'\n').count() + 1)
    };
    let arena = Arena::default();
    let loader = Loader::new(jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs()));
    let modules = loader.load(&arena, File { code: job.program.as_str(), path: () }).map_err(|errors| {
        let first = errors.into_iter().find_map(|(_, error)| match error {
            jaq_core::load::Error::Lex(slips) => slips.first().map(|(wanted, rest)| (wanted.as_str(), *rest)),
            jaq_core::load::Error::Parse(slips) => slips.first().map(|(wanted, rest)| (wanted.as_str(), *rest)),
            jaq_core::load::Error::Io(_) => None,
        });
        first.map_or("A filter can't import other files.".into(), |(wanted, rest)| {
            format!("The filter can't be read: {} should have {wanted}.", place(rest))
        })
    })?;
    let compiler = Compiler::default().with_funs(jaq_core::funs().chain(jaq_std::funs()).chain(jaq_json::funs()));
    let filter = compiler.compile(modules).map_err(|errors| {
        let unknown = errors.iter().flat_map(|(_, names)| names).map(|(name, _)| format!("`{name}` ({})", place(name)));
        format!("The filter uses what jq does not know: {}.", crate::text::listed(unknown, 5))
    })?;

    let mut out = std::io::BufWriter::new(std::io::stdout().lock());
    let mut write = |words: std::fmt::Arguments<'_>| out.write_fmt(words).map_err(|error| error.to_string());
    for (file, input) in &job.inputs {
        let input = jaq_json::read::parse_single(input.as_bytes()).map_err(|error| error.to_string())?;
        let mut comma = "";
        write(format_args!("["))?;
        for output in filter.id.run((Ctx::<data::JustLut<Val>>::new(&filter.lut, Vars::new([])), input)) {
            let output = output.map_err(|stop| match stop.get_err() {
                Ok(error) => format!("The filter failed on {file}: {}", crate::text::clipped(&error.to_string(), 300)),
                Err(_) => format!("The filter halted on {file}."),
            })?;
            for row in if let Val::Arr(rows) = &output { &rows[..] } else { std::slice::from_ref(&output) } {
                write(format_args!("{}{row}", std::mem::replace(&mut comma, ",")))?;
            }
        }
        write(format_args!("]"))?;
    }
    out.flush().map_err(|error| error.to_string())
}

/// Ends the child when it grows too large, or outlives a parent that was killed.
#[cfg(feature = "cli")]
fn watch_own_limits() {
    let deadline = Instant::now() + 2 * limits::FILTER_TIME;
    while Instant::now() < deadline
        && memory_stats::memory_stats().is_none_or(|used| used.physical_mem <= limits::FILTER_MEMORY)
    {
        std::thread::sleep(Duration::from_millis(10));
    }
    eprintln!("The filter was stopped at the memory limit of {} MB.", limits::FILTER_MEMORY >> 20);
    std::process::exit(2);
}
