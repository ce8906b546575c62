use super::*;

#[test]
fn only_what_is_new_is_computed() {
    let sandbox = study();
    let run = || sandbox.run("run study.toml").exits(0);
    run().says("40 folds: 40 computed, 0 cached, 0 failed");
    assert!(run().stderr.lines().last().unwrap().starts_with("40 folds: 0 computed, 40 cached, 0 failed"));

    sandbox.write("study.toml", format!("{STUDY}[[classifiers]]\nscheme = 'OneR'\n"));
    let forecast = sandbox.run("run study.toml --dry-run").exits(0);
    forecast.prints("OneR on cancer: 20 of 20 folds (new classifier").prints("60 folds: 20 to compute, 40 cached");
    run().says("20 computed, 40 cached");

    edit(&sandbox, "study.toml", "runs = 2", "runs = 3");
    sandbox.run("run study.toml --dry-run").prints("10 of 30 folds (new or unfinished runs), about");
    run().says("30 computed, 60 cached");

    fs::rename(sandbox.path("cancer.arff"), sandbox.path("moved.arff")).unwrap();
    edit(&sandbox, "study.toml", "cancer.arff", "moved.arff");
    edit(&sandbox, "study.toml", "scheme = \"J48\"", "name = 'tree'\nscheme = 'trees.J48 -M 2 -batch-size 7'");
    edit(&sandbox, "study.toml", "[evaluation]", "analysis = { metrics = ['kappa'], alpha = 0.01 }\n[evaluation]");
    run().says(" 0 computed, 90 cached");

    edit(&sandbox, "moved.arff", "\n'40-49',", "\n'50-59',");
    run().says("90 computed, 0 cached");
    edit(&sandbox, "study.toml", "runs = 3", "runs = 3\nfolds = 2");
    run().says("18 computed, 0 cached");
}

#[test]
fn results_are_the_same_however_they_were_computed() {
    let sandbox = study();
    sandbox.write("study.toml", format!("{STUDY}[[classifiers]]\nscheme = 'RandomForest -I 5'\n"));
    let tables = sandbox.run("run study.toml --no-cache --threads 1 --out one").exits(0).stdout;
    assert!(!sandbox.path("results").exists());
    for options in ["--threads 2 --no-cache", "--threads 7", "--threads 3"] {
        assert_eq!(sandbox.run(&format!("run study.toml --out other {options}")).exits(0).stdout, tables);
        assert_same_results(&sandbox, "one", "other");
    }

    let start = |share| sandbox.command(&["run", "study.toml", "--cache", "shared", "--shard", share]).output();
    std::thread::scope(|scope| {
        for shard in ["1/3", "2/3", "3/3"].map(|share| scope.spawn(move || start(share))) {
            support::Output::from(shard.join().unwrap().unwrap()).exits(0).says("20 folds: 20 computed");
        }
    });
    assert!(!sandbox.path("results/study").exists());
    assert_eq!(sandbox.run("report study.toml --cache shared").exits(0).stdout, tables);
    assert_same_results(&sandbox, "one", "results/study");
}

#[test]
fn a_report_of_unfinished_work_says_what_is_missing() {
    let sandbox = study();
    sandbox.run("report study.toml").exits(1).says("missing from the cache");
    sandbox.run("run study.toml --shard 1/2").exits(0);
    sandbox.run("report study.toml").exits(1).says("J48 on cancer: 10 of 20 folds are not computed");
    sandbox.run("verify results/study").exits(1).prints("run 1, fold 2: the results lack this fold");
    assert!(sandbox.records("results/study/ranking.csv").iter().all(|row| ["", "0"].contains(&&row["wins"][..])));
}

#[test]
fn an_override_writes_only_where_it_is_told() {
    let sandbox = study();
    sandbox.run("run study.toml --out first").exits(0);
    sandbox.run("report study.toml --metric kappa --baseline NaiveBayes").exits(0).prints("than NaiveBayes");
    assert!(!sandbox.path("results/study").exists());
    sandbox.run("report study.toml --metric kappa --test paired-t --alpha 0.2 --out second").exits(0);
    sandbox.run("verify second").exits(0);
    sandbox.run("report study.toml --metric rmsee").exits(2).says("did you mean `rmse`?");
    sandbox.run("report study.toml --alpha 5").exits(2);
}

#[test]
fn damage_is_noticed_and_mended() {
    let sandbox = study();
    sandbox.run("run study.toml --out clean").exits(0);
    let harms: [fn(&mut Vec<u8>); 6] = [
        |bytes| bytes.truncate(bytes.len() - 1),
        |bytes| bytes.clear(),
        |bytes| bytes[15] ^= 0x80,
        |bytes| bytes[60] ^= 1,
        |bytes| *bytes.iter_mut().nth_back(100).unwrap() ^= 1,
        |bytes| bytes.fill(0),
    ];
    for harm in harms {
        let path = files_under(&sandbox.path("results/.cache")).remove(0);
        let mut bytes = fs::read(&path).unwrap();
        harm(&mut bytes);
        fs::write(path, bytes).unwrap();
        sandbox.run("cache check").exits(1).prints("damaged");
        assert!(!sandbox.run("run study.toml").exits(0).says("is damaged").stderr.contains(": 0 computed"));
        assert_same_results(&sandbox, "clean", "results/study");
        sandbox.run("cache check").exits(0).prints("40 folds");
    }
}

#[test]
fn pruning_keeps_what_the_manifests_use() {
    let sandbox = study();
    sandbox.run("run study.toml").exits(0);
    edit(&sandbox, "study.toml", "NaiveBayes", "OneR");
    sandbox.run("run study.toml").exits(0);
    sandbox.run("cache").prints("cancer: 3 classifiers, 60 folds in 2 files");
    sandbox.run("cache prune").exits(0).prints(".cache: 60 folds in 1 files");
    sandbox.run("cache prune --keep study.toml").exits(0).prints(".cache: 40 folds");
    sandbox.run("run study.toml").says(": 0 computed");
    sandbox.run("cache prune --all --cache results/.cache").exits(0).prints(".cache: 0 folds");
}

#[test]
fn a_folder_that_cannot_be_written_is_refused_before_the_run() {
    let sandbox = study();
    sandbox.run("run study.toml --cache cancer.arff/cache").exits(2).says("the cache cancer.arff");
    sandbox.run("run study.toml --out cancer.arff/out").exits(2).says("cannot write the results");
    assert!(files_under(&sandbox.path("results")).is_empty());
}

#[test]
fn a_new_run_removes_only_the_old_runs_files() {
    let sandbox = study();
    sandbox.write("claims.csv", "dataset,classifier,metric,value\ncancer,J48,accuracy,75%\n");
    sandbox.write("study.toml", format!("claims = 'claims.csv'\n{STUDY}")).write("results/study/notes.txt", "mine");
    sandbox.run("run study.toml").exits(0);
    assert!(sandbox.path("results/study/claims.csv").exists());
    sandbox.write("study.toml", STUDY).run("run study.toml").exits(0);
    assert!(!sandbox.path("results/study/claims.csv").exists());
    assert_eq!(sandbox.read("results/study/notes.txt"), "mine");
}

#[test]
fn a_run_overwrites_none_of_the_users_files() {
    let sandbox = study();
    sandbox.write("report.tex", "my paper").write("report.tex.kept-1", "my draft");
    sandbox.run("run study.toml --out .").exits(0).says("report.tex.kept-2");
    assert!(!sandbox.run("report study.toml --metric kappa --out .").exits(0).stderr.contains("kept"));
    assert_eq!([sandbox.read("report.tex.kept-1"), sandbox.read("report.tex.kept-2")], ["my draft", "my paper"]);

    sandbox.write("claims.csv", "dataset,classifier,metric,value\ncancer,J48,accuracy,75%\n");
    sandbox.write("study.toml", format!("claims = 'claims.csv'\n{STUDY}"));
    for command in ["run", "report"] {
        sandbox.run(&format!("{command} study.toml --out .")).exits(2).says("would replace the manifest's claims.csv");
    }
}

#[test]
fn the_first_cache_and_lock_formats_still_open() {
    let sandbox = Sandbox::new();
    copy_folder(&repository("tests/cli/samples"), &sandbox, "");
    sandbox.run("verify lock-1 --sample 2").exits(0);
    let output = sandbox.run("predictions sample.toml --cache cache-1").exits(0).says("0 computed, 2 cached");
    // Each fold trains on two a's and one b, and ZeroR adds one to each count.
    assert_eq!(output.stdout.matches(",a,0.6,0.4\n").count(), 6);
}

#[test]
fn attributes_are_selected_alike_on_any_number_of_threads() {
    let select = |threads| study().run(&format!("select cancer.arff --threads {threads}")).exits(0).stdout;
    assert_eq!(select(1), select(3));
}
