//! The examples, and the manifests and commands that the manual shows.

use super::*;

#[test]
fn every_example_runs() {
    let mut manifests = files_under(Path::new(&repository("experiments/examples")));
    manifests.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    assert!(manifests.len() >= 7);
    for manifest in manifests {
        let output = Sandbox::new().run_args(&["run", manifest.to_str().unwrap()]).exits(0).says(" 0 failed");
        assert!(!output.stderr.contains("n/a") && !output.stderr.contains("warning"), "{}", output.stderr);
    }
}

/// Follows a page in a copy of `experiments/`. A TOML block that starts with `# NAME.toml` is saved under that name,
/// and each `$ tenfold` line of a console block is run, and must print the lines below it.
fn follow(page: &str) {
    let (sandbox, text) = (Sandbox::new(), fs::read_to_string(repository(page)).unwrap());
    copy_folder(&repository("experiments"), &sandbox, "experiments");
    sandbox.write("readings.csv", sandbox.read("experiments/examples/readings.csv"));
    let mut commands = 0;
    for block in text.split("```").skip(1).step_by(2) {
        let name = block.strip_prefix("toml\n# ").and_then(|rest| rest.lines().next());
        if let Some(name) = name.filter(|name| name.ends_with(".toml")) {
            sandbox.write(name, &block["toml\n".len()..]);
        }
        for step in block.strip_prefix("console").unwrap_or_default().split("\n$ tenfold ").skip(1) {
            let mut lines = step.lines();
            let output = sandbox.run(lines.next().unwrap()).exits(0);
            let all = output.stdout + &output.stderr;
            lines.flat_map(|line| line.split('…')).for_each(|part| assert!(all.contains(part), "{part:?} in\n{all}"));
            commands += 1;
        }
    }
    assert!(commands > 0);
}

#[test]
fn the_tutorial_works() {
    follow("docs/tutorial.md");
}

#[test]
fn the_reference_pages_work() {
    ["docs/manifest.md", "docs/commands.md", "docs/overnight-and-clusters.md"].into_iter().for_each(follow);
}

#[test]
fn every_manifest_key_and_command_is_in_the_manual() {
    let (sandbox, page) = (Sandbox::new(), |name| fs::read_to_string(repository(name)).unwrap());
    let schema: serde_json::Value = serde_json::from_str(&sandbox.run("schema").exits(0).stdout).unwrap();
    let tables = schema["definitions"].as_object().unwrap().values().chain([&schema]);
    let keys: Vec<_> =
        tables.filter_map(|table| table["properties"].as_object()).flat_map(|keys| keys.keys()).collect();
    assert!(keys.len() > 40);
    keys.iter().for_each(|key| assert!(page("docs/manifest.md").contains(key.as_str()), "{key}"));
    let help = sandbox.run("--help").exits(0).stdout;
    let listed = help.split("\n\n").find(|part| part.starts_with("Commands:")).unwrap().lines().skip(1);
    for name in listed.filter_map(|line| line[2..].split(' ').next()).filter(|name| !["", "help"].contains(name)) {
        assert!(page("docs/commands.md").contains(&format!("`{name}")), "{name}");
    }
    sandbox.run("completions bash").exits(0).prints("--allow-commands");
    sandbox.run("manual").exits(0).prints("TENFOLD VERIFY");
}

#[test]
fn init_writes_a_manifest_that_runs_and_overwrites_nothing() {
    let sandbox = with_table("x,\"the \"\"size\"\"\",class", 8, |at| format!("{at},{at}.5,c{}", at % 2), "");
    sandbox.run("init data.csv").exits(0);
    sandbox.run("run experiment.toml").exits(0).prints("J48");
    sandbox.run("init data.csv --class 'the \"size\"'").exits(2).says("exists already");
    sandbox.run("init data.csv --class 'the \"size\"' --out other/m.toml").exits(0);
    sandbox.run("run other/m.toml").exits(0).prints("LinearRegression");
    sandbox.run("init --example uci --out here").exits(0);
    sandbox.run("check here/experiments/uci.toml").exits(0).prints("6600 folds");
}
