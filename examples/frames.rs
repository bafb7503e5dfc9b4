//! A simulation whose figures come back as Polars frames.
//!
//!     cargo run --release --example frames

use reignsim::polars::prelude::{ChunkCompareIneq, SortMultipleOptions};
use reignsim::{Scenario, Simulation};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scenario = Scenario::load("scenarios/kingdom")?.with("theme.war.weight=*2")?;
    let endings = Simulation::new(&scenario).policy("human").reigns(50_000).probes(0).run()?.frame("endings")?;

    let common = endings.filter(&endings["share"].f64()?.gt(0.05))?;
    let common = common.sort(["share"], SortMultipleOptions::new().with_order_descending(true))?;
    for (ending, share) in common["ending"].str()?.iter().flatten().zip(common["share"].f64()?.iter().flatten()) {
        println!("{ending:12} {:.1}%", 100.0 * share);
    }
    Ok(())
}
