//! The `reignsim` program.

fn main() -> std::process::ExitCode {
    reignsim::cli_main()
}
