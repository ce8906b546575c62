//! Signals, limits on time and memory, and Slurm.

use super::commands::{RUN, with_script};
use super::*;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

fn start(sandbox: &Sandbox, line: &str) -> Child {
    let mut command = sandbox.command(&line.split(' ').collect::<Vec<_>>());
    command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

fn wait_until(holds: impl Fn() -> bool) {
    assert!((0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        holds()
    }));
}

/// The script's third fold waits for a line that never comes.
const STALL: &str = "if [ $n = 3 ]; then touch stalled; read -r never; fi";

#[test]
fn a_signal_keeps_the_finished_folds() {
    for signal in ["-INT", "-TERM"] {
        let sandbox = with_script(STALL);
        let child = start(&sandbox, RUN);
        wait_until(|| sandbox.path("stalled").exists());
        Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap();
        support::Output::from(child.wait_with_output().unwrap()).exits(130).says("run the same command");
        assert!(!sandbox.path("results/study").exists());
        let resumed = sandbox.run(RUN).exits(0).stderr;
        assert!(resumed.contains("4 computed, 4 cached") || resumed.contains("3 computed, 5 cached"), "{resumed}");
    }
}

#[test]
fn folds_are_stored_while_a_slow_one_runs_and_survive_a_kill() {
    let sandbox = with_script(STALL);
    let mut child = start(&sandbox, RUN);
    wait_until(|| sandbox.path("stalled").exists());
    wait_until(|| sandbox.run("run study.toml --dry-run").stdout.contains("mine on cancer: 2 of 4"));
    child.kill().and_then(|()| child.wait()).unwrap();
    sandbox.run(RUN).exits(0);
    sandbox.run(&format!("{RUN} --no-cache --out clean")).exits(0);
    assert_same_results(&sandbox, "clean", "results/study");
}

#[test]
fn a_scheme_that_passes_its_time_limit_is_stopped() {
    let sandbox = study();
    edit(&sandbox, "study.toml", "runs = 2", "runs = 1\nmethod = 'split'\ntimeout = '1s'");
    edit(&sandbox, "study.toml", "NaiveBayes", "MultilayerPerceptron -N 100000000");
    sandbox.run("run study.toml --threads 1").exits(1).says("1 computed, 0 cached, 1 failed");
    sandbox.run("run study.toml --dry-run").prints("failed last time");
}

#[test]
#[cfg(target_os = "linux")]
fn a_scheme_that_fills_the_memory_fails_only_its_own_folds() {
    let sandbox = study();
    edit(&sandbox, "study.toml", "runs = 2", "runs = 2\nmethod = 'split'");
    edit(&sandbox, "study.toml", "NaiveBayes", "RandomForest -I 1000000");
    let run_in_600_mb = || {
        let (script, mut shell) = ("ulimit -v 600000 && exec \"$0\" run study.toml --threads 1", Command::new("sh"));
        shell.args(["-c", script, env!("CARGO_BIN_EXE_tenfold")]).current_dir(sandbox.path(""));
        support::Output::from(shell.env_remove("TENFOLD_CACHE").output().unwrap())
    };
    run_in_600_mb().exits(1).says("ran out of memory").says("2 computed, 0 cached, 2 failed");
    edit(&sandbox, "study.toml", "-I 1000000", "-I 1000");
    run_in_600_mb().exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn the_results_are_written_even_if_the_tables_cannot_be_printed() {
    let (sandbox, full) = (study(), fs::File::options().write(true).open("/dev/full").unwrap());
    let output = sandbox.command(&["run", "study.toml"]).stdout(full).output().unwrap();
    support::Output::from(output).exits(1).says("cannot write to standard output");
    assert_eq!(sandbox.records("results/study/folds.csv").len(), 40);
}

#[test]
fn the_scripts_given_to_sbatch_compute_the_experiment() {
    let sandbox = study();
    let sbatch = r#"#!/bin/sh
echo "$@" >>options
cat >job.sh
for task in 1 2; do (cd / && SLURM_ARRAY_TASK_ID=$task sh "$OLDPWD/job.sh" >&2) || exit; done
echo '41;cluster'"#;
    sandbox.write("bin/sbatch", sbatch);
    fs::set_permissions(sandbox.path("bin/sbatch"), fs::Permissions::from_mode(0o755)).unwrap();
    let (out, path) = ("it's $(touch x) 5%", format!("{}:{}", sandbox.path("bin").display(), env!("PATH")));
    let mut command = sandbox.command(&["run", "study.toml", "--slurm", "--shards=2", "--out", out, "--", "--time=5"]);
    support::Output::from(command.env("PATH", path).output().unwrap()).exits(0).says("20 folds: 20 computed");
    let options = sandbox.read("options");
    assert!(options.contains("--time=5 --array=1-2\n") && options.contains("--time=5 --dependency=afterany:41\n"));
    assert!(options.contains("5%%.slurm/") && !sandbox.path("x").exists());
    sandbox.run("run study.toml --no-cache --out local").exits(0);
    assert_same_results(&sandbox, "local", out);
    sandbox.run("run study.toml --slurm --shards 1001").exits(2);
}
