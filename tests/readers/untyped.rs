//! Tables that do not declare their types: the right values, or a message that names the cause.

use crate::support::{Output, Sandbox};
use crate::{fixture, inspect};
use serde_json::{Value, json};

fn read(text: impl AsRef<[u8]>, options: &str) -> Value {
    inspect(Sandbox::new().write("a.csv", text), &format!("a.csv {options}"))
}

fn run(text: impl AsRef<[u8]>, options: &str) -> Output {
    Sandbox::new().write("a.csv", text).run(&format!("inspect a.csv {options}"))
}

/// A column `x` of these cells, beside a class.
fn column(cells: &[&str]) -> String {
    let rows = cells.iter().zip(["a", "b"].iter().cycle()).map(|(cell, class)| format!("\"{cell}\",{class}\n"));
    "x,class\n".to_owned() + &rows.collect::<String>()
}

fn range(read: &Value) -> [f64; 2] {
    ["min", "max"].map(|end| read["columns"][0][end].as_f64().unwrap())
}

#[test]
fn one_table_reads_the_same_in_every_format() {
    let text = "day,time,size,count,soil,wet,class\n2021-03-01,2021-03-01 08:15,0.1,4,clay,true,1\n\
                2021-03-14,2021-03-15,,2,sand,false,0\n2020-02-29,,-2.5,6,,true,1\n,2022-12-31T23:59:59,1e-7,3,clay,false,1\n";
    let (sandbox, expected) = (Sandbox::new(), read(text, ""));
    assert_eq!(range(&expected), [18_321.0 * 86_400_000.0, 18_700.0 * 86_400_000.0]);
    assert_eq!(expected["columns"][6]["labels"], json!(["1", "0"]));
    for file in ["typed.xlsx", "typed.parquet"] {
        assert_eq!(inspect(&sandbox, &fixture(file))["columns"], expected["columns"], "{file}");
    }
    sandbox.run(&format!("inspect {} --sheet Trail", fixture("typed.xlsx"))).exits(2).says("did you mean `Trial`?");
}

#[test]
fn a_stray_word_among_numbers_is_an_error_until_settled() {
    let text = column(&["1.5", "2.5", "oops", "03.50"]);
    run(&text, "").exits(2).says("a.csv:4: `oops` in the column `x`").says("missing = [\"oops\"]");
    assert_eq!(range(&read(&text, "--missing oops")), [1.5, 3.5]);
    assert_eq!(read(&text, "--nominal x")["columns"][0]["labels"], json!(["1.5", "2.5", "oops", "03.50"]));
    assert_eq!(read(&text, "--ignore x")["attributes"], 1);
    run(column(&["oops", "1.5", "2.5"]), "").exits(2).says("a.csv:2: `oops`");
    run(column(&["1.5 kg", "2.5 kg", "3 kg", "4 kg"]), "").exits(2).says("a number with a unit");
}

#[test]
fn labels_may_look_like_numbers() {
    let labels = |cells: &[&str]| read(column(cells), "")["columns"][0]["labels"].clone();
    assert_eq!(labels(&["02", "4", "more", "more"]), json!(["02", "4", "more"]));
    run(column(&["1", "2", "1", "-", "-"]), "").exits(0).says("line 5: `-` in the column `x` is no number");
    assert_eq!(labels(&["inf", "sup", "None"]), json!(["inf", "sup", "None"]));
    assert_eq!(read(column(&["NA", "EU"]), "--nominal x")["missing"], 0);
    run(column(&["NA", "EU"]), "").exits(0).says("read 1 cell as missing (1 `NA`)");
    assert_eq!(range(&read(column(&["-999.0", "3"]), "--missing -999")), [3.0, 3.0]);
}

#[test]
fn the_decimal_mark_is_proven_or_asked_for() {
    assert_eq!(range(&read(column(&["1,234.5", "−2", "7,000"]), "")), [-2.0, 7000.0]);
    assert_eq!(range(&read("x;y;class\n1.234;0,5;a\n12.500;2;b\n", "")), [1234.0, 12_500.0]);
    assert_eq!(range(&read("x;y;class\n1,234;0.5;a\n2;2;b\n", "")), [2.0, 1234.0]);
    assert_eq!(range(&read("x;class\n1,234;a\n2;b\n", "")), [1.234, 2.0]);
    let doubtful = column(&["1,234", "5"]);
    run(&doubtful, "").exits(2).says("a.csv:2: `1,234`").says("decimal");
    assert_eq!(range(&read(&doubtful, "--decimal .")), [5.0, 1234.0]);
    assert_eq!(range(&read(&doubtful, "--decimal ,")), [1.234, 5.0]);
}

#[test]
fn day_and_month_are_never_guessed() {
    let day = 86_400_000.0;
    assert_eq!(range(&read(column(&["01/02/1970", "13/01/1970"]), "")), [12.0 * day, 31.0 * day]);
    let doubtful = column(&["01/02/1970", "03/01/1970"]);
    run(&doubtful, "").exits(0).says("the day or the month first").prints("nominal");
    assert_eq!(range(&read(&doubtful, "--date-format MM/dd/yyyy")), [day, 59.0 * day]);
}

#[test]
fn the_class_decides_the_task() {
    let task = |cells: &[&str], options: &str| {
        let read = read(column(cells), &format!("--class x {options}"));
        (read["task"].clone(), read["classes"].clone())
    };
    let many = ["1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11"];
    assert_eq!(task(&["1", "0", "1.0"], ""), (json!("classification"), json!(2)));
    assert_eq!(task(&many[..10], ""), (json!("classification"), json!(10)));
    assert_eq!(task(&many, ""), (Value::Null, json!(0)));
    assert_eq!(task(&many, "--task classification"), (json!("classification"), json!(11)));
    assert_eq!(task(&["1", "0"], "--task regression"), (json!("regression"), json!(0)));
    assert_eq!(task(&["1", "0.5"], ""), (json!("regression"), json!(0)));
    run(column(&["1", "2"]), "--task regression").exits(2).says("a.csv:2: `a`");
    run(column(&["1", "2"]), "--class clas").exits(2).says("did you mean `class`?");
}

#[test]
fn a_class_of_many_measurements_keeps_its_values() {
    let rows: String = (0..1500).map(|row| format!("{row},5;a\n")).collect();
    let class = read(format!("x;y\n{rows}?;b\n"), "--class x")["columns"][0].clone();
    assert_eq!((&class["mean"], &class["missing"]), (&json!(750.0), &json!(1)));
    run(format!("x;y\n{rows}oops;b\n"), "--class x").exits(2).says("a.csv:1502: `oops`");
}

#[test]
fn two_spellings_of_a_label_are_pointed_out() {
    for twins in [["yes", "Yes"], ["yes", "yes."], ["a b", "a\u{a0}b"], ["é", "e\u{301}"]] {
        run(column(&twins), "").exits(0).says("read as two labels");
        run(column(&twins), "--class x").exits(2).says("a.csv:3:").says("relabel");
    }
    assert_eq!(read(b"x,class\n1,caf\xe9\n2,caf\xe8\n", "")["classes"], 2);
}

#[test]
fn every_second_spelling_stays_a_label_and_is_counted() {
    let text = column(&["Yes", "yes", "No", "no", "YES", "NO", "nO"]);
    assert_eq!(read(&text, "")["columns"][0]["labels"], json!(["Yes", "yes", "No", "no", "YES", "NO", "nO"]));
    let output = run(&text, "").says("line 3: `yes` in the column `x` differs from `Yes`");
    output.says("line 5: `no` in the column `x` differs from `No`").says("the column `x` has 5 such spellings");
}

#[test]
fn a_second_spelling_is_traced_to_its_file_by_every_command() {
    let (sandbox, data) = (Sandbox::new(), "[[datasets]]\nname = 'both'\npaths = ['a.csv', 'b.csv']\n");
    sandbox.write("a.csv", column(&["Yes", "No"])).write("b.csv", column(&["No", "yes"]));
    sandbox.write("m.toml", format!("[evaluation]\nfolds = 2\n{data}[[classifiers]]\nscheme = 'OneR'\n"));
    for command in ["run", "predictions", "model"] {
        let output = sandbox.run(&format!("{command} m.toml")).exits(0);
        output.says("b.csv, line 3: `yes` in the column `x` differs from `Yes`");
    }
}

#[test]
fn joined_files_of_one_name_are_told_apart_by_their_folders() {
    let (sandbox, data) = (Sandbox::new(), "[[datasets]]\nname = 'both'\npaths = ['in/a/x.csv', 'in/b/x.csv']\n");
    sandbox.write("in/a/x.csv", column(&["Yes", "No"])).write("in/b/x.csv", column(&["No", "yes"]));
    sandbox.write("m.toml", format!("[evaluation]\nfolds = 2\n{data}[[classifiers]]\nscheme = 'OneR'\n"));
    sandbox.run("run m.toml").exits(0).says(" b/x.csv, line 3: `yes`");
}

#[test]
fn a_missing_header_or_a_spare_index_loses_no_row() {
    assert_eq!(read("5.1,3.5,a\n4.9,3.0,b\n4.7,3.2,a\n", "")["rows"], 3);
    assert_eq!(read("x s e\nx y p\nb s e\n", "")["rows"], 3);
    assert_eq!(read("0,1,2\n0.5,1.5,a\n0.7,1.1,b\n", "")["rows"], 2);
    let numbers = "5.1,3.5,1\n4.9,3.0,0\n";
    run(numbers, "").exits(2).says("a.csv:1:").says("header = false");
    assert_eq!(read(numbers, "--header false")["rows"], 2);
    run(",x,class\n0,1.5,a\n1,2.5,b\n", "").exits(0).says("1 unnamed index column").prints("2 attributes");
    run("x,class\nnorth,1.5\nsouth,2.5\nTotal,4\n", "").exits(2).says("a.csv:4:").says("totals");
}

#[test]
fn files_are_joined_by_column_name() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "x,class\n1,a\n").write("b.csv", "class;x\nb;3\na;5\n").write("c.csv", "y,class\n1,a\n");
    sandbox.write("d.arff", "@relation d\n@attribute x real\n@attribute class {b,a}\n@data\n3,b\n5,a\n");
    for other in ["b.csv", "d.arff"] {
        let joined = inspect(&sandbox, &format!("a.csv {other}"));
        assert_eq!((&joined["columns"][0]["mean"], &joined["columns"][1]["counts"]), (&json!(3.0), &json!([2, 1])));
    }
    sandbox.run("inspect a.csv c.csv").exits(2).says("c.csv: the column `x` is absent");
}

#[test]
fn lines_that_cross_a_read_boundary_keep_their_numbers() {
    // Rows of seven bytes put a boundary of any power of two between some CR and its LF.
    let text = format!("x,class\r\n{}1\r\n", "1.5,a\r\n".repeat(70_000));
    run(text, "").exits(2).says("a.csv:70002:");
}

#[test]
fn input_past_a_limit_is_refused() {
    run(format!("x,class\n{}", "1".repeat(33 << 20)), "").exits(2).says("a.csv:2: the line is longer than 32 MB");
    run("x,".repeat(250_001), "").exits(2).says("more than 250000 columns");
    for name in ["a.parquet", "a.xlsx", "a.csv.gz"] {
        Sandbox::new().write(name, "x,class\n1,a\n").run(&format!("inspect {name}")).exits(2).says("cannot be read");
    }
}
