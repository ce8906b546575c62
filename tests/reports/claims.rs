//! A paper's figures against ours.

use crate::support::{Output, Sandbox, repository};
use crate::{ZERO_R_AND_ONE_R, alarms, run};

fn check(sandbox: &Sandbox, runs: u32, claims: &str) -> Output {
    sandbox
        .write("d.csv", alarms([30, 10, 5, 155]))
        .write("c.csv", format!("dataset,classifier,metric,value\n{claims}"));
    let head = format!("claims = 'c.csv'\n[evaluation]\nruns = {runs}\n[analysis]\naggregate = 'pooled'\n");
    run(sandbox, &format!("{head}[[datasets]]\npath = 'd.csv'\n{ZERO_R_AND_ONE_R}"))
}

fn verdicts(runs: u32, claims: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    check(&sandbox, runs, claims).exits(0);
    sandbox.records("out/claims.csv").iter().map(|row| row["verdict"].clone()).collect()
}

#[test]
fn printed_digits_decide_a_match() {
    // OneR is right on 185 of 200 rows whatever the seed, and every fold of ZeroR on 16 of 20.
    let claims = "d,OneR,accuracy,92.50%\nd,OneR,accuracy,0.9\nd,OneR,accuracy,92.6%\nd,OneR,recall,0.75\n\
                  d,ZeroR,accuracy_sd,0.00%\nd,OneR,wins,1\nd,ZeroR,losses,1\nd,OneR,losses,1\n";
    assert_eq!(
        verdicts(3, claims),
        ["matches", "matches", "differs", "matches", "matches", "matches", "matches", "differs"]
    );
    assert_eq!(verdicts(1, "d,OneR,accuracy,93.0%\nd,ZeroR,accuracy,85%\n"), ["plausible", "differs"]);
}

#[test]
fn figures_are_impossible_only_together_and_for_one_run() {
    let claims = "d,ZeroR,accuracy,90%\nd,ZeroR,recall,0.0%\nd,OneR,accuracy,90%\n";
    assert_eq!(verdicts(1, claims), ["impossible", "impossible", "plausible"]);
    assert_eq!(verdicts(2, claims), ["differs", "matches", "differs"]);
    // Leaving 20 benign rows unclassified gives these.
    assert!(!verdicts(1, "d,OneR,accuracy,90.0%\nd,OneR,mcc,1.000\n").contains(&"impossible".to_owned()));
}

#[test]
fn a_wrong_claim_is_refused_with_its_line() {
    let refusal = |claims: &str| check(&Sandbox::new(), 1, claims).exits(2).says("c.csv:2");
    refusal("d,OneRR,accuracy,90%\n").says("did you mean `OneR`?");
    refusal("d,OneR,acuracy,90%\n").says("did you mean `accuracy`?");
    refusal("d,OneR,accuracy,92.5\n").says("92.5%");
    refusal("d,OneR,accuracy,high\n").says("no figure");
}

#[test]
fn the_intrusion_study_has_21_impossible_rows() {
    let claims = std::fs::read_to_string(repository("experiments/ids-claims.csv")).unwrap();
    let mut manifest =
        "claims = 'c.csv'\n[evaluation]\nruns = 1\nfolds = 2\n[analysis]\naggregate = 'pooled'\n".to_owned();
    let sandbox = Sandbox::new();
    for (name, attacks, others) in
        [("heartbleed", 11, 50_000), ("infiltration", 36, 20_000), ("web-attack", 2180, 20_000)]
    {
        sandbox.write(&format!("{name}.csv"), alarms([attacks, 0, 0, others]));
        manifest += &format!("[[datasets]]\npath = '{name}.csv'\n");
    }
    // The verdict needs only the class counts, so any scheme can stand in under the paper's names.
    for claim in
        crate::support::records(&claims).iter().filter(|c| c["dataset"] == "heartbleed" && c["metric"] == "mcc")
    {
        manifest += &format!("[[classifiers]]\nname = '{}'\nscheme = 'ZeroR'\n", claim["classifier"]);
    }
    run(sandbox.write("c.csv", claims), &manifest).exits(0);
    let checked = sandbox.records("out/claims.csv");
    assert_eq!(checked.iter().filter(|row| row["metric"] == "mcc" && row["verdict"] == "impossible").count(), 21);
}
