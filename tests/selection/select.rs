//! `tenfold select`.

use crate::support::{Record, Sandbox, repository};

/// The class is in the middle, and equals `copy`. `noise` is independent of it.
const CLASS_IN_THE_MIDDLE: &str = "noise,label,copy\na,x,p\nb,x,p\na,y,q\nb,y,q\n";

#[test]
fn selections_equal_wekas() {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(b'\t').from_path(repository("tests/selection/weka.tsv")).unwrap();
    let cases: Vec<Record> = reader.deserialize().collect::<Result<_, _>>().unwrap();
    assert!(cases.len() > 50);
    for case in cases {
        let args =
            ["select", &repository(&case["data"]), "--evaluator", &case["evaluator"], "--search", &case["search"]];
        let output = Sandbox::new().run_args(&args).exits(0);
        let first_line = output.stdout.lines().next().unwrap();
        assert_eq!(first_line.split_once(": ").unwrap().1, case["selected"], "{case:?}");
    }
}

#[test]
fn a_ranking_shows_merits_and_numbers_attributes_as_the_file_does() {
    Sandbox::new()
        .write("data.csv", CLASS_IN_THE_MIDDLE)
        .run("select data.csv --class label --header true --evaluator InfoGainAttributeEval")
        .exits(0)
        .prints("Selected 2 of 2 attributes: 3,1")
        .prints("3      1.000000  copy")
        .prints("1      0.000000  noise");
}

#[test]
fn a_row_without_a_class_is_no_ones_neighbour() {
    // Each of the four probes has a hit at 0.1 of the range, and a miss at 0.9 or 0.8. The fifth row counts as a probe.
    Sandbox::new()
        .write("data.csv", "x,label\n0,a\n1,a\n9,b\n10,b\n8,?\n")
        .run("select data.csv --evaluator 'ReliefFAttributeEval -K 1'")
        .exits(0)
        .prints(&format!("{:.6}", (0.9 + 0.8 + 0.8 + 0.9 - 4.0 * 0.1) / 5.0));
}

#[test]
fn two_copies_of_a_column_have_one_principal_component() {
    Sandbox::new()
        .write("data.csv", "a,b,label\n1,10,x\n2,20,y\n4,40,x\n")
        .run("select data.csv --evaluator PrincipalComponents")
        .exits(0)
        .prints("Selected 1 of 1")
        .prints("+0.707 a")
        .prints("+0.707 b");
}

#[test]
fn mistakes_are_explained() {
    let sandbox = crate::sandbox_with("regression");
    sandbox.run("select data.arff --search Ranker").exits(2).says("CfsSubsetEval scores subsets");
    sandbox.run("select data.arff --search RaceSearch").exits(2).says("needs ClassifierSubsetEval");
    sandbox.run("select data.arff --evaluator CfsSubsetEvl").exits(2).says("did you mean `CfsSubsetEval`");
    sandbox.run("select data.arff --evaluator InfoGainAttributeEval").exits(2).says("needs a nominal class");
    sandbox.run("select data.arff --search 'BestFirst -P 99'").exits(2).says("goes beyond");
}
