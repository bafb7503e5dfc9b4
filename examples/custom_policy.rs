//! A player written in Rust, beside a built-in one.
//!
//!     cargo run --release --example custom_policy

use reignsim::{Coins, Observation, Policy, Scenario, Simulation};

/// Looks only at whichever meter is lowest, and takes the answer that raises it more.
#[derive(Clone)]
struct Worrier;

impl Policy for Worrier {
    fn chance_of_yes(&mut self, seen: &Observation<'_>, _: &mut Coins) -> f64 {
        let lowest = (0..seen.levels().len()).min_by_key(|&meter| seen.levels()[meter]);
        let gain =
            |yes| seen.changes(yes).iter().find(|change| Some(change.meter) == lowest).map_or(0, |change| change.low);
        0.5 + 0.5 * f64::from((gain(true) - gain(false)).signum())
    }
}

fn main() -> reignsim::Result<()> {
    let scenario = Scenario::load("scenarios/kingdom")?;
    let run =
        Simulation::new(&scenario).policy("random").custom_policy("worrier", Worrier).reigns(50_000).probes(0).run()?;
    for policy in ["random", "worrier"] {
        let length = run.metric(policy, "length.mean")?;
        println!("{policy}: {:.1} turns ({:.1} to {:.1})", length.value, length.low, length.high);
    }
    Ok(())
}
