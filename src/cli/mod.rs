//! The command line: one file for each command.

mod cache;
mod check;
mod describe;
mod folder;
mod import;
mod init;
mod inspect;
mod interrupt;
mod lock;
mod model;
mod outcome;
mod overview;
mod pick;
mod predictions;
mod progress;
mod report;
mod resources;
mod results;
mod run;
mod schemes;
mod select;
mod session;
mod slurm;
mod verify;

use crate::options::Registry;
use clap::{Parser, Subcommand};
use outcome::{Error, Result, Status, notify, print};
use std::ffi::OsString;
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
    /// Compute the missing folds, print the tables and write the results folder
    Run(run::Args),
    /// Print and write the results from the cache alone
    Report(report::Args),
    /// Validate a manifest and warn of flaws in its design, training nothing
    Check(check::Args),
    /// Recompute a results folder from its lock file, and compare
    Verify(verify::Args),
    /// Write a first manifest for your files, or an example
    Init(init::Args),
    /// Print a trained tree, rule list or the like
    Model(model::Args),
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
    /// Show, check or prune the cache
    Cache(cache::Args),
    /// Print a script that completes commands in your shell
    Completions(describe::Completions),
    /// Print the manual page, for `man`
    Manual,
    /// Print the manifest's JSON Schema, for editors
    Schema,
}

/// Runs the command that the arguments name, with these schemes. The first argument is the program's name.
pub fn run_with(registry: &Registry, arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> ExitCode {
    let cli = Cli::parse_from(arguments);
    if cli.verbose > 0 {
        let level = if cli.verbose == 1 { Level::INFO } else { Level::DEBUG };
        // A program that calls this may have a subscriber of its own.
        drop(
            tracing_subscriber::fmt().with_max_level(level).with_target(false).with_writer(std::io::stderr).try_init(),
        );
    }
    let outcome = match cli.command {
        Command::Run(args) => run::run(&args, registry),
        Command::Report(args) => report::run(&args, registry),
        Command::Check(args) => check::run(&args, registry),
        Command::Verify(args) => verify::run(&args, registry),
        Command::Init(args) => init::run(&args, registry),
        Command::Model(args) => model::run(&args, registry),
        Command::Cache(args) => cache::run(&args, registry),
        Command::Completions(args) => describe::completions(&args),
        Command::Manual => describe::manual(),
        Command::Schema => print(describe::schema()).map(|()| Status::Done),
        Command::Predictions(args) => predictions::run(&args, registry),
        Command::Inspect(args) => inspect::run(args),
        Command::Select(args) => select::run(args, registry),
        Command::Schemes(args) => schemes::run(args, registry),
        Command::Import(args) => import::run(args, registry),
    };
    let status = outcome.unwrap_or_else(|error| {
        notify(error.text());
        Status::BadInput
    });
    ExitCode::from(status as u8)
}
