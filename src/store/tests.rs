mod keys;

use super::*;
use crate::evaluation::design::{Design, FoldId, Method};
use crate::learner::Predictions;
use crate::numeric::Random;
use std::sync::Arc;

const DESIGN: Design = Design { method: Method::CrossValidation { folds: 4 }, first_run: 1, runs: 2, train_size: None };

fn key(text: &str) -> Key {
    KeyBuilder::default().bytes(text).finish()
}

fn fold(number: usize, outcome: Outcome) -> Finished {
    Finished { id: DESIGN.id(number), seconds: 0.5, outcome }
}

fn predicted(number: usize) -> Finished {
    fold(number, Outcome::Predicted(Predictions::new(2, vec![number as f64 / 3.0, f64::MIN_POSITIVE / 8.0])))
}

fn add(shelf: &Shelf, batches: Vec<Vec<Finished>>) -> PathBuf {
    let batch = |folds| Batch { classifier: key("J48"), scheme: "J48", dataset: "iris", folds };
    shelf.add(&batches.into_iter().map(batch).collect::<Vec<_>>()).unwrap().unwrap()
}

fn pair(shelf: &Shelf) -> Pair<'_> {
    Pair::new(shelf, Arc::new(shelf.index().unwrap()), key("J48"), DESIGN)
}

#[test]
fn predictions_outlast_failures_and_merges_by_other_runs() {
    let store = Store::scratch().unwrap();
    let shelf = store.shelf(key("data"));
    let timeout = |number| fold(number, Outcome::TimedOut("slow".into()));
    add(&shelf, vec![vec![timeout(0), predicted(1), timeout(2)]]);
    add(&shelf, vec![vec![predicted(0), timeout(1), Finished { id: FoldId { run: 3, fold: 1 }, ..predicted(3) }]]);
    let mut reader = pair(&shelf);
    shelf.merge(&shelf.files().unwrap(), |_| true).unwrap();
    assert_eq!(shelf.files().unwrap().len(), 1);
    let taken = [0, 1, 2, 3].map(|number| reader.take(number).unwrap());
    assert_eq!(taken, [Some(predicted(0)), Some(predicted(1)), Some(timeout(2)), None]);
}

#[test]
fn no_damage_goes_unnoticed_or_changes_a_fold() {
    let store = Store::scratch().unwrap();
    let shelf = store.shelf(key("data"));
    let path = add(&shelf, vec![(0..4).map(predicted).collect(), (4..8).map(predicted).collect()]);
    let (whole, mut random) = (fs::read(&path).unwrap(), Random::new(1));
    for at in 0..whole.len() {
        let mut bytes = whole.clone();
        bytes[at] ^= 1 << random.below(8);
        fs::write(&path, bytes).unwrap();
        assert_eq!(shelf.index().unwrap().damaged.len(), 1);
        let mut reader = pair(&shelf);
        assert!((0..8).all(|number| reader.take(number).unwrap().is_none_or(|fold| fold == predicted(number))));
    }
    let other = store.shelf(key("other data"));
    fs::write(add(&other, vec![vec![predicted(0)]]), whole).unwrap();
    assert_eq!(other.index().unwrap().headers().count(), 0);
}
