//! A whole game on the engine that the simulator uses. It builds with `default-features = false`.
//!
//!     cargo run --example embed

use reignsim::{Scenario, Step};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scenario = Scenario::from_text(
        include_str!("../scenarios/starter/cards.csv"),
        include_str!("../scenarios/starter/scenario.toml"),
    )?;
    let mut game = scenario.game(7);
    let mut lines = std::io::stdin().lines();
    while let Step::Card(card) = game.step() {
        game.meters().for_each(|(meter, level)| print!("{} {level}  ", meter.name));
        println!("\n{}: {} (y/n)", card.bearer, card.question);
        let Some(line) = lines.next() else { return Ok(()) };
        game.answer(line?.trim() == "y");
    }
    if let Step::Ended(ending) = game.step() {
        println!("After {} turns: {ending}", game.age());
    }
    Ok(())
}
