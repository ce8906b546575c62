//! Submitting an experiment to Slurm: an array of shards, and a job that reports once they have all ended.

use super::session::Session;
use super::{Error, Result, Status, notify, print, run};
use crate::execute::Tally;
use std::io::Write;
use std::path::{Path, absolute};
use std::process::{Command, Stdio};

const DEFAULT_SHARDS: usize = 16;

#[derive(clap::Args)]
#[group(id = "slurm_options")]
pub struct Options {
    /// Submit the folds to Slurm as a job array, with a job that then writes the results
    #[arg(long, conflicts_with_all = ["no_cache", "shard"])]
    pub slurm: bool,
    /// The size of the array; Slurm's usual cap is 1,000 [default: 16]
    #[arg(long, value_name = "N", requires = "slurm", value_parser = clap::value_parser!(u16).range(1..=1000))]
    shards: Option<u16>,
    /// Options for sbatch, such as --time=8:00:00
    #[arg(last = true, value_name = "SBATCH_OPTIONS", requires = "slurm")]
    sbatch: Vec<String>,
}

struct Job {
    options: Vec<String>,
    script: String,
}

pub fn submit(args: &run::Args, session: &Session, tally: Tally) -> Result {
    let is_ours = |option: &&String| ["--array", "--wrap", "-a"].iter().any(|ours| option.starts_with(ours));
    if let Some(option) = args.slurm.sbatch.iter().find(is_ours) {
        return Err(Error::new(format!("tenfold sets `{option}` itself; size the array with --shards")));
    }
    let shards = args.slurm.shards.map_or(tally.total.clamp(1, DEFAULT_SHARDS), usize::from);
    let logs = absolute(args.beside_results(".slurm"))?;
    let trust = if args.trust.allow_commands { " --allow-commands" } else { "" };
    let share = format!("--shard \"$SLURM_ARRAY_TASK_ID/{shards}\"{trust}");
    let mut array = job(args, "run", &share, &logs.join("shard-"), "%A-%a.log")?;
    array.options.push(format!("--array=1-{shards}"));
    let mut report = job(args, "report", &format!("--out {}", quoted(&args.out())?), &logs.join("report-"), "%j.log")?;
    if args.dry_run {
        report.options.push("--dependency=afterany:ARRAY".to_owned());
        for Job { options, script } in [array, report] {
            print(format!("\nsbatch {} <<'END'\n{script}END\n", shlex::try_join(options.iter().map(String::as_str))?))?;
        }
        return Ok(Status::Done);
    }
    let unwritable = |path: &Path, error| Error::new(format!("cannot write to {}: {error}", path.display()));
    session.store.check_writable().map_err(|error| unwritable(session.store.root(), error))?;
    std::fs::create_dir_all(&logs).map_err(|error| unwritable(&logs, error))?;
    let array = array.submit()?;
    print(format!("submitted the array {array} of {shards} shards\n"))?;
    // `afterany`, so that the finished folds are reported even if a shard fails.
    report.options.push(format!("--dependency=afterany:{array}"));
    print(format!("submitted the report job {}\n", report.submit()?))?;
    notify(format!("the logs will be in {}, and the results in {}", logs.display(), args.out().display()));
    Ok(Status::Done)
}

fn job(args: &run::Args, command: &str, own_arguments: &str, log_start: &Path, log_pattern: &str) -> Result<Job> {
    let (program, manifest) = (quoted(&std::env::current_exe()?)?, quoted(&args.manifest)?);
    // With `exec`, tenfold itself receives the SIGTERM of a pre-emption.
    let mut line = format!("exec {program} {command} {manifest} --cache {}", quoted(&args.caching.folder.cache)?);
    if let Some(folder) = &args.resources.data_dir {
        line += &format!(" --data-dir {}", quoted(folder)?);
    }
    let mut options = vec![
        "--parsable".to_owned(),
        "--requeue".to_owned(),
        "--open-mode=append".to_owned(),
        format!("--job-name=tenfold-{command}"),
        format!("--output={}{log_pattern}", log_start.to_string_lossy().replace('%', "%%")),
    ];
    options.extend(args.resources.threads.count.map(|threads| format!("--cpus-per-task={threads}")));
    options.extend(args.slurm.sbatch.iter().cloned());
    // Without --cpus-per-task the variable is unset, and a task has one core.
    let threads = "--threads \"${SLURM_CPUS_PER_TASK:-1}\"";
    let script = format!("#!/bin/sh\ncd {} || exit 2\n{line} {threads} {own_arguments}\n", quoted(Path::new("."))?);
    Ok(Job { options, script })
}

/// The absolute path, as one word for a shell.
fn quoted(path: &Path) -> Result<String> {
    let path = absolute(path)?;
    let text = path.to_str().ok_or_else(|| Error::new(format!("{} is not valid Unicode", path.display())))?;
    Ok(shlex::try_quote(text)?.into_owned())
}

impl Job {
    /// Returns the job's number.
    fn submit(&self) -> Result<String> {
        let child = Command::new("sbatch").args(&self.options).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child =
            child.map_err(|error| Error::new(format!("cannot run sbatch: {error}; is Slurm installed here?")))?;
        // If sbatch has already refused, its own message says more than a broken pipe.
        drop(child.stdin.take().map(|mut input| input.write_all(self.script.as_bytes())));
        let output = String::from_utf8_lossy(&child.wait_with_output()?.stdout).into_owned();
        let number = output.lines().filter_map(|line| line.split(';').next()).find(|word| word.parse::<u64>().is_ok());
        number.map(str::to_owned).ok_or_else(|| Error::new("sbatch did not accept the job"))
    }
}
