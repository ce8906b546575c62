//! A scheme whose predictions change must change its revision, or users' caches would serve the old ones.

use super::{bits, every_scheme, files_in, folds, load, predict, repository};
use rayon::prelude::*;
use std::collections::BTreeMap;

const RECORD: &str = "tests/revisions.tsv";

fn digest(bytes: impl IntoIterator<Item = u8>) -> String {
    blake3::hash(&bytes.into_iter().collect::<Vec<u8>>()).to_hex()[..10].to_owned()
}

#[test]
fn changed_predictions_have_a_new_revision() {
    let sets: Vec<_> = files_in("tests/data").into_iter().map(load).collect();
    // By option string: a digest of what enters the cache key, and one of the predictions.
    let current: BTreeMap<String, (String, String)> = every_scheme()
        .into_par_iter()
        .map(|(text, scheme)| {
            let key = format!("{} {:?}", scheme.canonical(), scheme.revisions());
            let predictions = sets.iter().filter_map(|data| predict(&scheme, data, &folds(data).next()?).ok());
            let numbers = predictions.flat_map(|predictions| bits(&predictions)).flat_map(u64::to_le_bytes);
            (text, (digest(key.bytes()), digest(numbers)))
        })
        .collect();
    let recorded = std::fs::read_to_string(repository(RECORD)).unwrap_or_default();
    for line in recorded.lines() {
        let [key, predictions, text] = line.splitn(3, '\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let is_stale = current.get(text).is_some_and(|now| now.0 == key && now.1 != predictions);
        assert!(!is_stale, "`{text}` predicts differently: raise the `revision` of the component that changed");
    }
    let lines: String =
        current.iter().map(|(text, (key, predictions))| format!("{key}\t{predictions}\t{text}\n")).collect();
    if std::env::var_os("TENFOLD_RECORD").is_some() {
        std::fs::write(repository(RECORD), lines).unwrap();
    } else {
        assert!(lines == recorded, "{RECORD} is out of date: run `just refresh`");
    }
}
