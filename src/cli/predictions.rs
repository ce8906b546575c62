//! `tenfold predictions`: every test row's answer, as CSV.

use super::resources::{Caching, Resources, Trust};
use super::session::Session;
use super::{Error, Result, notify, overview, pick, print};
use crate::execute::Log;
use crate::learner::Predictions;
use crate::manifest::Source;
use crate::options::Registry;
use crate::plan::Prepared;
use crate::report::spreadsheet_text;
use crate::store::{Finished, Outcome, Pair};
use std::sync::Arc;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: pick::Subject,
    /// Only this classifier
    #[arg(long, value_name = "NAME")]
    classifier: Option<String>,
    #[command(flatten)]
    caching: Caching,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    trust: Trust,
}

pub fn run(args: &Args, registry: &Registry) -> Result {
    let scope = args.subject.scope();
    let session =
        Session::open(&Source::read(&args.subject.manifest)?, registry, args.caching.store()?, &args.resources, scope)?;
    let plan = &session.plan;
    args.trust.check(plan)?;
    let position = args.subject.dataset(plan)?;
    let only = args.classifier.as_deref().map(|name| pick::classifier(plan, "--classifier", Some(name))).transpose()?;
    let is_wanted = |classifier: usize| only.is_none_or(|only| only == classifier);
    overview::obstacles(plan).for_each(notify);
    let agenda = session.agenda(&|set, classifier, _| set == position && is_wanted(classifier))?;
    let computed = session.compute(&agenda, Log::default())?;
    if computed.halt.is_some() {
        return Ok(session.close(computed));
    }

    let set = &plan.sets[position];
    let (prepared, shelf) = (set.load().map_err(Error::new)?, session.store.shelf(set.key));
    overview::notes(set, &prepared).for_each(notify);
    let index = Arc::new(shelf.index().map_err(|error| session.unreadable_cache(&error))?);
    let tested: Vec<_> = set.design.all_splits(&prepared.data, &prepared.ties).map(|split| split.test).collect();
    print(header(&prepared)?)?;
    for (_, contender) in plan.contenders.iter().enumerate().filter(|(classifier, _)| is_wanted(*classifier)) {
        let mut pair = Pair::new(&shelf, index.clone(), contender.key, set.design);
        for (number, rows) in tested.iter().enumerate() {
            let fold = pair.take(number).map_err(|error| session.unreadable_cache(&error))?;
            if let Some(Finished { id, outcome: Outcome::Predicted(predictions), .. }) = fold {
                let lead = [&spreadsheet_text(contender.name()), &id.run.to_string()[..], &id.fold.to_string()];
                print(lines(lead, &prepared, rows, &predictions)?)?;
            }
        }
    }
    Ok(session.close(computed))
}

fn header(prepared: &Prepared) -> Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    let shares = prepared.data.class().labels().iter().map(|label| format!("prob_{label}"));
    let fixed = ["classifier", "run", "fold", "row", "actual", "predicted"].map(String::from);
    table.write_record(fixed.into_iter().chain(shares))?;
    Ok(table.into_inner()?)
}

/// A missing class or answer is an empty cell.
fn lines(lead: [&str; 3], prepared: &Prepared, rows: &[u32], predictions: &Predictions) -> Result<Vec<u8>> {
    let (mut table, class) = (csv::Writer::from_writer(Vec::new()), prepared.data.class());
    let label = |code: Option<usize>| code.map(|code| spreadsheet_text(&class.labels()[code]));
    let number = |value: f64| Some(value).filter(|value| !value.is_nan());
    for (at, (&row, answer)) in rows.iter().zip(predictions.rows()).enumerate() {
        let place = (lead, prepared.file_row(row));
        if class.is_numeric() {
            table.serialize((place, number(class.value(row)), number(answer[0])))?;
        } else {
            table.serialize((place, label(class.code(row)), label(predictions.class(at)), answer))?;
        }
    }
    Ok(table.into_inner()?)
}
