//! From stored folds to the printed tables and the results folder.

use super::lock::{self, Lock};
use super::session::Session;
use super::{Error, Result, folder, notify, print};
use crate::execute::{Gathered, Receipt, gather};
use crate::plan::Plan;
use crate::report::{self, spreadsheet_text};
use std::path::{Path, PathBuf};

const MAX_TROUBLES: usize = 20;

pub fn default_folder(manifest: &Path) -> PathBuf {
    Path::new("results").join(manifest.file_stem().unwrap_or_default())
}

/// Fails now, and not in the morning, if the results cannot go to this folder.
pub fn check_folder(plan: &Plan, out: &Path) -> Result<()> {
    let claims = plan.claims_path().and_then(|path| path.canonicalize().ok());
    if claims.is_some() && claims == out.join("claims.csv").canonicalize().ok() {
        let cause = format!("the results in {} would replace the manifest's claims.csv", out.display());
        return Err(Error::new(format!("{cause}; rename that file, or choose another folder with --out")));
    }
    folder::check_writable(out)
}

/// Prints the tables, writes them to `out` if it is given, and returns what is known of each pair.
pub fn present(session: &Session, out: Option<&Path>) -> Result<Vec<Receipt>> {
    let Session { plan, store, .. } = session;
    let Gathered { study, receipts } = gather(plan, store).map_err(Error::new)?;
    // An untidy cache is only slower.
    plan.sets.iter().for_each(|set| drop(store.shelf(set.key).tidy()));
    let report::Rendered { terminal, notices, mut files } = report::render(&study);
    drop(study);
    // The files are written even if the tables cannot be printed.
    let printed = print(terminal);
    notices.iter().for_each(|notice| notify(format!("note: {notice}")));
    let mut troubles = receipts.iter().filter_map(|receipt| receipt.trouble.as_ref());
    troubles.by_ref().take(MAX_TROUBLES).for_each(|trouble| notify(format!("incomplete: {trouble}")));
    if let more @ 1.. = troubles.count() {
        notify(format!("incomplete: {more} more pairs, which the report lists"));
    }
    if let Some(out) = out {
        let lock = Lock::new(plan, &receipts, &files).to_text()?;
        files.extend([(lock::NAME.to_owned(), lock.into()), ("timings.csv".to_owned(), timings(plan, &receipts)?)]);
        folder::publish(out, &files)?;
        notify(format!("the results are in {}", out.display()));
    }
    printed.map(|()| receipts)
}

fn timings(plan: &Plan, receipts: &[Receipt]) -> Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(["dataset", "classifier", "run", "fold", "seconds"])?;
    for ((set, contender), receipt) in plan.pairs().zip(receipts) {
        let names = (spreadsheet_text(&set.name), spreadsheet_text(contender.name()));
        for (number, fold) in receipt.folds.iter().enumerate() {
            let id = set.design.id(number);
            fold.map_or(Ok(()), |(_, seconds)| table.serialize((&names, id.run, id.fold, seconds)))?;
        }
    }
    Ok(table.into_inner()?)
}
