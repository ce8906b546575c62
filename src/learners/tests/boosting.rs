//! Boosting's short cuts, against fits that cannot take them.

use super::{bits, load, parse, repository};
use crate::learner::Context;
use crate::numeric::Random;

#[test]
fn logit_boost_is_the_same_whichever_fits_came_before_it() {
    let (data, context) = (load(repository("tests/data/mixed.arff")), Context::default());
    let ids: Vec<u32> = (0..data.row_count() as u32).collect();
    let (shared, rows) = (data.view(ids[..20].to_vec()), data.rows(ids.clone()));
    let variants = ["", "-H 0.5", "-Z 2", "-use-estimated-priors", "-Q", "-P 80", "-L 0.05", "-W IBk -- -K 3"];
    for rounds in [4, 9, 2] {
        for variant in variants {
            let scheme = parse(&format!("LogitBoost -I {rounds} {variant}"));
            let predict = |view| bits(&scheme.train(view, &context).unwrap().predict(&rows, &context).unwrap());
            assert_eq!(predict(&shared), predict(&data.view(ids[..20].to_vec())), "-I {rounds} {variant}");
        }
    }
}

#[test]
fn a_stump_that_only_votes_decides_as_the_exact_one() {
    let (stump, context, mut random) = (parse("DecisionStump"), Context::default(), Random::new(1));
    for file in ["tests/data/mixed.arff", "tests/data/numbers.arff", "experiments/data/breast-cancer.arff"] {
        let data = load(repository(file));
        let rows = data.rows((0..data.row_count() as u32).collect());
        for round in 0..300 {
            // Few rows and few distinct weights make splits and classes tie.
            let ids: Vec<u32> = (0..4 + round / 4).map(|_| random.below(data.row_count()) as u32).collect();
            let weights: Vec<f64> = ids.iter().map(|_| [0.1, 0.2, 0.3, 0.7][random.below(4)]).collect();
            let view = data.view(ids).with_weights(weights);
            let [exact, voter] = [stump.train(&view, &context), stump.train_voter(&view, &context)]
                .map(|model| model.unwrap().decide(&rows, &context).unwrap());
            assert_eq!(exact, voter, "{file}, round {round}");
        }
    }
}
