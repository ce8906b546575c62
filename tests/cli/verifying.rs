use super::*;

#[test]
fn each_kind_of_tampering_is_named() {
    let sandbox = study();
    sandbox.run("run study.toml").exits(0);
    sandbox.run("verify results/study").exits(0).prints("all 40 folds");
    let digests = sandbox.read("results/study/tenfold.lock").split("folds = \"").nth(1).unwrap().to_owned();
    let third = digests.split(' ').nth(2).unwrap();
    let cases = [
        ("results/study/folds.csv", ",ok,257,", ",ok,256,", "folds.csv, line 2 (cancer, J48, 1, 1), column n_train"),
        ("results/study/report.md", "J48", "J49", "report.md, line"),
        ("results/study/report.html", "J48", "J49", "report.html, line"),
        ("cancer.arff", "\n'40-49',", "\n'50-59',", "data set `cancer`"),
        ("results/study/tenfold.lock", "-C 0.25", "-C 0.1", "classifier `J48`"),
        ("results/study/tenfold.lock", third, "000000000000", "classifier `J48`, run 1, fold 3"),
        ("results/study/tenfold.lock", "runs = 2", "runs = 1", "the lock has 20 folds"),
    ];
    for (file, from, to, place) in cases {
        let original = sandbox.read(file);
        edit(&sandbox, file, from, to);
        sandbox.run("verify results/study").exits(1).prints(place);
        sandbox.run("verify results/study --sample 40").exits(1);
        sandbox.write(file, original);
    }
    sandbox.run("verify results/study --sample 3").exits(0).says("3 folds: 3 computed");
}

#[test]
fn a_folder_verifies_on_another_machine_and_changes_nothing() {
    let (author, reviewer) = (study(), Sandbox::new());
    author.write("claims.csv", "dataset,classifier,metric,value\ncancer,J48,accuracy,75%\n");
    author.write("study.toml", format!("claims = 'claims.csv'\n{STUDY}")).run("run study.toml").exits(0);
    copy_folder(author.path("results/study").to_str().unwrap(), &reviewer, "sent");
    reviewer.write("data/cancer.arff", author.read("cancer.arff"));
    let before = files_under(&reviewer.path(""));
    reviewer.run("verify sent").exits(2).says("--data-dir");
    reviewer.run("verify sent --data-dir data").exits(0);
    assert_eq!(files_under(&reviewer.path("")), before);
}

#[test]
fn a_folder_of_another_version_verifies_where_predictions_are_the_same() {
    let sandbox = study();
    sandbox.run("run study.toml --out out").exits(0);
    let version = env!("CARGO_PKG_VERSION");
    edit(&sandbox, "out/tenfold.lock", &format!("tenfold = \"{version}\""), "tenfold = \"0.0.7\"");
    for report in ["out/report.md", "out/report.tex", "out/report.html"] {
        edit(&sandbox, report, &format!("tenfold {version}"), "tenfold 0.0.7");
    }
    sandbox.run("verify out").exits(0).says("these results are from tenfold 0.0.7");
}

#[test]
fn a_project_verifies_from_any_working_directory() {
    for files in ["path = 'cancer.arff'", "paths = ['cancer.arff']"] {
        let (author, reviewer) = (study(), Sandbox::new());
        author.write("work/cancer.arff", author.read("cancer.arff"));
        author.write("work/m.toml", STUDY.replace("path = \"cancer.arff\"", files)).run("run work/m.toml").exits(0);
        copy_folder(author.path("").to_str().unwrap(), &reviewer, "unpacked");
        drop(author);
        reviewer.run("verify unpacked/results/m").exits(0);
    }
}

#[test]
fn a_strangers_lock_runs_nothing_and_reaches_nowhere() {
    let sandbox = study();
    sandbox.run("run study.toml --out out").exits(0);
    let lock = sandbox.read("out/tenfold.lock");
    let cases = [
        ("scheme = \"weka.classifiers.bayes.NaiveBayes\"", "command = ['touch', 'ran']", "--allow-commands"),
        ("\"folds.csv\" =", "\"../cancer.arff\" =", "not a file of this folder"),
        ("format = 1", "format = 2\nnew = true", "it has format 2"),
    ];
    for (from, to, message) in cases {
        edit(sandbox.write("out/tenfold.lock", &lock), "out/tenfold.lock", from, to);
        sandbox.run("verify out").exits(2).says(message);
    }
    assert!(!sandbox.path("ran").exists());
}
