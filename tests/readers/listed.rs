//! The cases that come with a table of the right outcomes.

use crate::support::{Record, Sandbox, repository};
use crate::{fixture, inspect};

fn table(name: &str) -> Vec<Record> {
    let path = repository(&format!("tests/readers/{name}"));
    let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').quoting(false).from_path(path).unwrap();
    reader.deserialize().collect::<Result<_, _>>().unwrap()
}

#[test]
fn each_file_is_read_or_refused_at_its_line() {
    let sandbox = Sandbox::new();
    let columns = |name: &str| inspect(&sandbox, &fixture(&format!("cases/{name}")))["columns"].clone();
    for case in table("cases/expected.tsv") {
        let (name, line) = (&case["file"], &case["line"]);
        let file = fixture(&format!("cases/{name}"));
        if case["verdict"] == "refuse" {
            let place = if line.is_empty() { format!("{name}: ") } else { format!("{name}:{line}: ") };
            sandbox.run(&format!("inspect {file}")).exits(2).says(&place);
            continue;
        }
        let read = inspect(&sandbox, &file);
        for key in ["rows", "attributes", "missing", "classes"] {
            assert_eq!(read[key].to_string(), case[key], "{key} of {name}");
        }
        if case["why"].contains("same table as") {
            assert_eq!(read["columns"], columns("clean.arff"), "{name}");
        }
    }
}

#[test]
fn each_option_string_means_what_its_plain_form_does() {
    let sandbox = Sandbox::new();
    let canonical = |text: &str| sandbox.run_args(&["schemes", "--canonical", text]);
    for case in table("option-strings.tsv") {
        if case["verdict"] == "refuse" {
            canonical(&case["text"]).exits(2).says("^");
        } else {
            assert_eq!(
                canonical(&case["text"]).exits(0).stdout,
                canonical(&case["same_as"]).stdout,
                "{}",
                case["text"]
            );
        }
    }
    canonical("Scheme:  FilteredClassiﬁer -W J48 – –U").exits(0).prints("J48 -- -M 2 -U");
    canonical("Vote -B “Vote -B “IBk -K 3””").exits(0).prints("IBk -K 3");
}

#[test]
fn sparse_rows_weights_and_dates_have_the_right_values() {
    let sandbox = Sandbox::new();
    let sparse = inspect(&sandbox, &fixture("cases/sparse.arff"));
    assert_eq!(sparse["columns"][0]["mean"], 7.0 / 8.0);
    assert_eq!(sparse["columns"][3]["counts"], serde_json::json!([4, 2, 2]));
    assert_eq!(inspect(&sandbox, &fixture("cases/weights.arff"))["total_weight"], 13.0);
    sandbox
        .run(&format!("inspect {}", fixture("cases/dates.arff")))
        .prints("2020-02-28 23:59:59 to 2021-12-30 11:11:11");
}

#[test]
fn the_scheme_reference_is_current() {
    let generated = Sandbox::new().run("schemes --markdown").exits(0).stdout;
    let committed = std::fs::read_to_string(repository("docs/schemes.md")).unwrap();
    assert!(generated == committed, "run: cargo run --release -- schemes --markdown > docs/schemes.md");
}
