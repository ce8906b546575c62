//! What the files and the terminal show.

use crate::support::{Sandbox, repository};
use crate::{ZERO_R_AND_ONE_R, alarms, run};

#[test]
fn names_stay_text_in_every_format() {
    let sandbox = Sandbox::new();
    sandbox.write("d.csv", alarms([30, 10, 5, 155]).replace("attack", "@<i>"));
    let names = "[[datasets]]\nname = '../a_b'\npath = 'd.csv'\n[[classifiers]]\nname = '=<script>5%|x_1'\nscheme = 'J48'\n\
                 [[classifiers]]\nname = '-1'\nscheme = 'NaiveBayes'\n";
    run(&sandbox, &format!("{names}{ZERO_R_AND_ONE_R}")).exits(0).prints("=<script>5%|x_1");
    let html = sandbox.read("out/report.html");
    assert!(html.matches("<script>").count() == 1 && !html.contains("@<i>") && html.contains("&#60;script&#62;5%|x_1"));
    assert!(sandbox.read("out/report.md").contains(r"| =&lt;script&gt;5%\|x\_1 |"));
    assert!(sandbox.read("out/report.tex").contains(r"=\textless{}script\textgreater{}5\%\textbar{}x\_1 &"));
    assert!(!sandbox.read("out/figure-scores-1-a-b.svg").contains("<script>"));
    let summary = sandbox.records("out/summary.csv");
    assert_eq!((&*summary[0]["classifier"], &*summary[1]["classifier"]), ("'=<script>5%|x_1", "-1"));
    assert!(sandbox.read("out/confusion.csv").contains(",'@<i>,"));
}

#[test]
fn wide_tables_and_long_names_fit_100_columns() {
    let sandbox = Sandbox::new();
    let mut manifest = format!("[evaluation]\nruns = 1\n{ZERO_R_AND_ONE_R}");
    manifest += &format!("[[classifiers]]\nname = '{}'\nscheme = 'J48'\n", "long ".repeat(30).trim());
    for number in 0..14 {
        sandbox.write(&format!("d{number}.csv"), alarms([20 + number, 10, 5, 100]));
        manifest += &format!("[[datasets]]\nname = 'data set number {number}'\npath = 'd{number}.csv'\n");
    }
    let output = run(&sandbox, &manifest).exits(0).prints("data set number 13");
    assert_eq!(output.stdout.lines().find(|line| line.chars().count() > 100), None);
}

#[test]
fn a_learning_curve_has_a_plot_and_counts_as_one_data_set() {
    let sandbox = Sandbox::new();
    let data = repository("tests/data/numbers.arff");
    let head = format!("[evaluation]\nruns = 1\ntrain_sizes = [20, 80, 200]\n[[datasets]]\npath = '{data}'\n");
    run(&sandbox, &format!("{head}{ZERO_R_AND_ONE_R}")).exits(0).prints("by number of training rows");
    assert_eq!(sandbox.read("out/report.html").matches("<title>OneR</title>").count(), 3 + 3);
    assert!(sandbox.records("out/friedman.csv").is_empty());
}

#[test]
fn a_baseline_that_does_not_apply_gives_no_marks() {
    let sandbox = Sandbox::new();
    sandbox.write("d.csv", alarms([30, 10, 5, 155]));
    let head = "[[datasets]]\npath = 'd.csv'\n[[classifiers]]\nscheme = 'LinearRegression'\n";
    let output = run(&sandbox, &format!("{head}{ZERO_R_AND_ONE_R}")).exits(0).prints("needs a numeric class");
    assert!(!output.stdout.contains("base") && !output.stdout.contains("v, *"), "{}", output.stdout);
    assert!(sandbox.read("out/report.md").contains("does not always apply"));
}
