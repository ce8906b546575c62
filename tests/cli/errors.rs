use super::*;

#[test]
fn every_error_is_shown_at_once_with_its_line() {
    let sandbox = study();
    let manifest = r#"titel = "x"
[evaluation]
runs = 0
method = "splat"
folds = "ten"
[analysis]
metrics = ["acuracy"]
baseline = "J49"
[[datasets]]
path = "cancer.arff"
class = "Clas"
ignore = ["aeg"]
[[datasets]]
name = "second"
path = "cancer.arff"
positive = "recurence-events"
[[datasets]]
path = "nowhere.csv"
source = "ask the hospital"
[[classifiers]]
scheme = "J48"
params = "-c 0.25"
[[classifiers]]
scheme = "NaiveBays"
[[classifiers]]
scheme = "IBk -K {k}"
grid = { kk = [1] }
"#;
    let stderr = sandbox.write("m.toml", manifest).run("run m.toml").exits(2).stderr;
    let expected = [
        (1, "`title`?"),
        (3, "`runs` must be"),
        (4, "`split`?"),
        (5, "a whole number"),
        (7, "`accuracy`?"),
        (8, "`J48`?"),
        (11, "`Class`?"),
        (12, "`age`?"),
        (16, "`recurrence-events`?"),
        (18, "ask the hospital"),
        (22, "`-C`"),
        (24, "`NaiveBayes`?"),
        (26, "`kk`?"),
        (27, "not used"),
    ];
    let errors: Vec<_> = stderr.split("\n\n").collect();
    assert_eq!(errors.len(), expected.len(), "{stderr}");
    for (error, (line, text)) in errors.iter().zip(expected) {
        assert!(error.contains(&format!("m.toml:{line}:")) && error.contains(text), "{error}");
    }
    assert!(!sandbox.path("results").exists());
}

#[test]
fn settings_that_cannot_work_are_refused() {
    let cases = [
        ("evaluation.folds = 31", "needs 31 rows, and there are 30"),
        ("evaluation.method = 'test-set'", "needs a `test` file"),
        ("evaluation.train_percent = 80", "needs `method = \"split\"`"),
        ("evaluation = { method = 'split', folds = 5 }", "`folds` does not apply"),
        ("evaluation = { method = 'split', train_percent = 0.8 }", "a percentage"),
        ("evaluation.train_sizes = [10, 28]", "asks for 28 rows, and a fold has 27"),
        ("evaluation = { runs = 1000000, folds = 30 }", "the limit is 20000000"),
        ("group = 'site'", "needs 10 groups, and there are 3"),
        ("time = 'site'", "holds no numbers or dates"),
        ("class = 'x'\npositive = 'a'", "`x` is numeric"),
        ("relabel = { c = 'd' }", "has no label `c`"),
        ("exclude = ['*']", "there are 0"),
        ("subsample = {}", "`max_per_class` must be"),
        ("url = 'x'", "exactly one of"),
        ("[analysis]\nmetrics = ['correlation']", "not a metric for classification"),
        ("[[datasets]]\npath = 'data.csv'", "two data sets are called `data`"),
        ("positive = 1", "put it in quotes"),
        ("name = “curly”", "straight quotes"),
    ];
    for (keys, message) in cases {
        let row = |at| format!("s{},{at}.5,{}", at % 3, ["a", "b"][at % 2]);
        with_table("site,x,class", 30, row, keys).run("run m.toml").exits(2).says("m.toml:").says(message);
    }
}

#[test]
fn a_bad_data_line_is_named() {
    let sandbox = with_table("x,class", 30, |at| format!("{at},a{}", if at == 7 { ",extra" } else { "" }), "");
    sandbox.run("run m.toml").exits(2).says("data.csv:9");
}

#[test]
fn a_huge_grid_is_refused_without_being_built() {
    let values = format!("{:?}", (1..=200).collect::<Vec<_>>());
    let grid: Vec<_> = "abcdef".chars().map(|key| format!("{key} = {values}")).collect();
    let entry =
        format!("[[classifiers]]\nscheme = 'IBk -K {{a}}{{b}}{{c}}{{d}}{{e}}{{f}}'\ngrid = {{ {} }}", grid.join(", "));
    study().write("m.toml", format!("{STUDY}{entry}")).run("check m.toml").exits(2).says("limit of 10000 classifiers");
}

#[test]
fn a_pair_that_cannot_apply_is_skipped() {
    let sandbox = study();
    edit(&sandbox, "study.toml", "NaiveBayes", "LinearRegression");
    let output = sandbox.run("run study.toml").exits(0).prints("n/a");
    output.says("LinearRegression on cancer: it needs a numeric class").says("20 folds: 20 computed");
}

#[test]
fn a_manifest_saved_on_windows_is_the_same_manifest() {
    let sandbox = study();
    fs::create_dir(sandbox.path("data")).unwrap();
    fs::rename(sandbox.path("cancer.arff"), sandbox.path("data/cancer.arff")).unwrap();
    let text = format!("\u{feff}{}", STUDY.replace("\"cancer.arff\"", r"'data\cancer.arff'").replace('\n', "\r\n"));
    for bytes in [
        text.clone().into_bytes(),
        text.replace('\n', "").into_bytes(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        sandbox.write("m.toml", bytes).run("check m.toml").exits(0).prints("40 folds");
    }
}

#[test]
fn one_data_sets_unknown_columns_and_labels_are_shown_together() {
    let errors = |keys| {
        let sandbox = with_table("site,x,class", 30, |at| format!("s{},{at}.5,{}", at % 3, ["a", "b"][at % 2]), keys);
        sandbox.run("check m.toml").exits(2).stderr.matches("error: ").count()
    };
    assert_eq!(errors("ignore = 'sight'\nrelabel = { A = 'c' }\npositive = 'B'"), 3);
    // One mistake is one error, whatever depends on it.
    for keys in ["relabel = { A = 'c' }\npositive = 'c'", "class = 'Site'\npositive = 's1'", "group = 'sight'"] {
        assert_eq!(errors(keys), 1, "{keys}");
    }
}
