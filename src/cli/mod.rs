//! The command line: one file for each command.

mod import;
mod inspect;
mod interrupt;
mod outcome;
mod pick;
mod predictions;
mod progress;
mod resources;
mod schemes;
mod select;
mod session;

use crate::options::Registry;
use clap::{Parser, Subcommand};
use outcome::{Error, Result, Status, notify, print};
use std::process::ExitCode;
use tracing::Level;

/// Compares classifiers by repeated cross-validation, with Weka's predictions fold for fold.
#[derive(Parser)]
#[command(name = "tenfold", version)]
struct Cli {
    /// Log what is being done; twice for every fold
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    verbose: u8,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print every test row's prediction as CSV, computing what is missing
    Predictions(predictions::Args),
    /// Show how a data file is read
    Inspect(inspect::Args),
    /// Select attributes on a whole file
    Select(select::Args),
    /// List the schemes, or describe one
    Schemes(schemes::Args),
    /// Convert a Weka Experimenter setup, or analyse its results
    Import(import::Args),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    if cli.verbose > 0 {
        let level = if cli.verbose == 1 { Level::INFO } else { Level::DEBUG };
        tracing_subscriber::fmt().with_max_level(level).with_target(false).with_writer(std::io::stderr).init();
    }
    let registry = &Registry::standard();
    let outcome = match cli.command {
        Command::Predictions(args) => predictions::run(&args, registry),
        Command::Inspect(args) => inspect::run(args),
        Command::Select(args) => select::run(args),
        Command::Schemes(args) => schemes::run(args),
        Command::Import(args) => import::run(args),
    };
    let status = outcome.unwrap_or_else(|error| {
        notify(error.text());
        Status::BadInput
    });
    ExitCode::from(status as u8)
}
