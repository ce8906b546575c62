use super::*;

fn warnings(sandbox: &Sandbox) -> Vec<String> {
    let output = sandbox.run("check m.toml").exits(0).stdout;
    output.lines().filter(|line| line.starts_with("warning")).map(str::to_owned).collect()
}

#[track_caller]
fn assert_one_warning(sandbox: &Sandbox, text: &str) {
    let found = warnings(sandbox);
    assert!(found.len() == 1 && found[0].contains(text), "{found:?}");
}

fn noise(at: usize) -> String {
    format!("{}.5", at * at * 7919 % 10007)
}

#[test]
fn a_sound_experiment_has_no_warning() {
    let credit = repository("experiments/data/credit-g.arff");
    assert_eq!(warnings(Sandbox::new().write("m.toml", STUDY.replace("cancer.arff", &credit))), [""; 0]);
}

#[test]
fn flaws_in_the_data_are_found() {
    let table = |row: &dyn Fn(usize) -> String, keys| with_table("x,y,class", 200, row, keys);
    assert_one_warning(&table(&|at| format!("{},{at},c{}", noise(at), at % 2), ""), "`y` looks like a row id");
    let port =
        |at: usize| if at.is_multiple_of(4) { "444,attack".to_owned() } else { format!("{},fine", at % 9 * 100) };
    assert_one_warning(&table(&|at| format!("{},{}", noise(at), port(at)), ""), "`y` alone separates");
    let label = |at: usize| format!("{},v{},c{}", noise(at), at % 4, at % 2);
    assert_one_warning(&table(&label, ""), "`y` alone separates");

    let twins = |at: usize| format!("{},{},c{}", noise(at / 2), noise(at / 2 + 500), at / 2 % 2);
    assert_one_warning(&table(&twins, ""), "% of test rows have a duplicate");
    assert!(warnings(&table(&twins, "evaluation.keep_duplicates_together = true")).is_empty());

    let twice = |at: usize| twins(at % 100 * 2);
    assert_one_warning(&table(&twice, ""), "% of test rows have a duplicate");
    assert_one_warning(&table(&|at| twins(at * 2), "test = 'data.csv'"), "100.0% of test rows have a duplicate");

    let rare = |at: usize| format!("{},1,c{}", noise(at), u8::from(at < 8));
    assert_one_warning(&table(&rare, "evaluation.folds = 5"), "always answering `c0` scores 96.00%");
    assert_one_warning(&table(&rare, "[analysis]\nmetrics = ['mcc']"), "Set `folds = 8`");
}

#[test]
fn flaws_in_the_classifiers_are_found_and_kept_in_the_report() {
    let sandbox = study();
    let add = |scheme| sandbox.write("m.toml", format!("{STUDY}[[classifiers]]\nscheme = '{scheme}'"));
    assert_one_warning(add("J48 -C 0.25"), "`J48 -C 0.25` is the same as `J48`");
    assert_one_warning(add("NaiveBayesMultinomialText"), "ignores every attribute");
    assert!(warnings(add("ZeroR")).is_empty() && warnings(add("Vote -B J48")).is_empty());
    assert_one_warning(add("Vote"), "ZeroR in disguise");
    sandbox.run("run m.toml").exits(0).says("ZeroR in disguise");
    assert!(sandbox.read("results/m/report.md").contains("ZeroR in disguise"));
}

/// With 85 of 286 rows positive and none found, 201 / 286 = 70.28% is the most possible.
#[test]
fn an_impossible_claim_is_found_without_training() {
    let sandbox = study();
    let claims = "dataset,classifier,metric,value\ncancer,J48,accuracy,75.17%\ncancer,J48,recall,0.0%\n\
                  cancer,NaiveBayes,accuracy,70.28%\ncancer,NaiveBayes,recall,0.0%\n";
    let start = "claims = 'claims.csv'\nanalysis.aggregate = 'pooled'";
    sandbox.write("claims.csv", claims).write("m.toml", format!("{start}{}", STUDY.replace("runs = 2", "runs = 1")));
    let output = sandbox.run("check m.toml").exits(0).prints("impossible claim: J48 on cancer");
    assert_eq!(output.stdout.matches("impossible").count(), 1);
}

#[test]
fn data_that_can_tell_nothing_are_found() {
    let table = |keys| with_table("x,class", 40, |at| format!("{},{}", noise(at), ["a", "b", "a", "?"][at % 4]), keys);
    table("").run("check m.toml").prints("the class is missing in 10 of 40 rows");
    assert_one_warning(&table("ignore = 'x'"), "no attribute besides the class");
    assert_one_warning(&table("exclude = 'b'"), "every row has the same class");
    assert_one_warning(table("test = 'new.csv'").write("new.csv", "x,class\n0.25,?\n"), "no test row has a class");
}

#[test]
fn leave_one_out_is_not_worth_repeating() {
    let table = |keys| with_table("x,y", 30, |at| format!("{},{}", noise(at), noise(at + 50)), keys);
    assert_one_warning(&table("evaluation = { folds = 30, runs = 2 }"), "Set `runs = 1`");
    assert!(warnings(&table("evaluation.folds = 30")).is_empty());
}
