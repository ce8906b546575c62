//! The user's own classifier, played by a shell script.

use super::*;

/// Four folds of 143 test rows. The script runs `action` for fold number `$n`, and then answers the first class.
pub fn with_script(action: &str) -> Sandbox {
    let sandbox = study();
    let answer = vec!["[1,0]"; 143].join(",");
    let script = format!(
        r#"echo started >&2
while read -r line; do
  printf '%s\n' "$line" >>seen.json
  case $line in *'"targets"'*) ;; *) continue ;; esac
  n=$(grep -c '"targets"' seen.json)
  {action}
  echo '{{"probabilities":[{answer}]}}'
done"#
    );
    edit(&sandbox, "study.toml", "scheme = \"NaiveBayes\"", "command = ['sh', 'mine.sh', '; touch ran']");
    edit(&sandbox, "study.toml", "runs = 2", "runs = 2\nfolds = 2");
    sandbox.write("mine.sh", script);
    sandbox
}

pub const RUN: &str = "run study.toml --allow-commands --threads 1";

#[test]
fn a_command_runs_only_when_allowed_and_starts_once() {
    let sandbox = with_script("");
    sandbox.run("run study.toml").exits(2).says("--allow-commands");
    sandbox.run("predictions study.toml").exits(2);
    sandbox.run("check study.toml").exits(0);
    assert!(!sandbox.path("seen.json").exists());

    sandbox.run(RUN).exits(0).says("8 computed").prints("mine").prints("70.28");
    assert_eq!(sandbox.read("results/study.log").matches("mine: started").count(), 1);
    assert!(!sandbox.path("ran").exists());
    sandbox.run(RUN).says(": 0 computed");
    edit(&sandbox, "mine.sh", "started", "begun");
    sandbox.run("run study.toml --dry-run").prints("a file that the command names has changed");
    sandbox.run(RUN).says("4 computed, 4 cached");
}

#[test]
fn a_command_is_sent_no_test_label() {
    let sandbox = with_script("");
    sandbox.run(RUN).exits(0);
    let seen: Vec<serde_json::Value> =
        sandbox.read("seen.json").lines().map(|l| serde_json::from_str(l).unwrap()).collect();
    let list = |message: &serde_json::Value, key| message[key].as_array().unwrap().clone();
    assert!(seen.len() == 5 && list(&seen[0], "attributes").len() == 9 && seen[0]["class"].get("values").is_none());
    for fold in &seen[1..] {
        assert_eq!(list(fold, "targets").len(), 143);
        assert!(list(fold, "test").iter().all(|row| !list(fold, "train").contains(row)));
    }
}

#[test]
fn a_bad_answer_fails_its_own_fold_and_the_next_run_retries_it() {
    let faults = [
        ("exit 3", "exit status: 3"),
        ("echo hello", "malformed"),
        (r#"echo '{"probabilities":[[1,0]]}'"#, "143 lists of 2 numbers"),
        (r#"echo '{"error":"too few rows"}'; continue"#, "too few rows"),
    ];
    for (fault, reason) in faults {
        let sandbox = with_script(&format!("if [ $n = 2 ]; then {fault}; fi"));
        sandbox.run(RUN).exits(1).says(reason).says("7 computed, 0 cached, 1 failed");
        assert!(sandbox.read("results/study.log").contains("cancer, mine, run 1, fold 2: "));
        assert_eq!(sandbox.read("results/study/folds.csv").matches(",failed,").count(), 1);
        sandbox.run("report study.toml").exits(1).says(reason);
        sandbox.run(RUN).exits(0).says("1 computed, 7 cached, 0 failed");
    }
}

#[test]
fn a_command_that_hangs_is_ended_with_its_children() {
    let sandbox = with_script("if [ $n = 4 ]; then mkfifo held; sleep 600 3<>held; fi");
    edit(&sandbox, "study.toml", "runs = 2", "runs = 2\ntimeout = '2s'");
    sandbox.run(RUN).exits(1).says("passed the timeout of 2s");
    assert!(sandbox.read("results/study/folds.csv").contains("mine,2,2,timeout,"));
    // Reading a pipe ends only once no process holds it open.
    let holder = fs::File::options().read(true).write(true).open(sandbox.path("held")).unwrap();
    let reader = fs::File::open(sandbox.path("held")).unwrap();
    drop(holder);
    assert_eq!(std::io::read_to_string(reader).unwrap(), "");
}

#[test]
fn every_command_of_a_large_grid_gets_every_fold() {
    let sandbox = with_script("");
    edit(&sandbox, "study.toml", "'; touch ran']", "'{n}']\ngrid = { n = [1, 2, 3, 4, 5, 6] }");
    sandbox.run(RUN).exits(0).says("28 computed").prints("mine 6");
    assert_eq!(sandbox.read("results/study.log").matches(": started").count(), 6);
}
