//! `tenfold model`: prints what a classifier learns.

use super::resources::{Caching, Resources};
use super::{Error, Result, Status, notify, overview, pick, print};
use crate::evaluation::design::{FoldId, Ties};
use crate::learner::Context;
use crate::manifest::{Program, Source};
use crate::options::Registry;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: pick::Subject,
    /// The classifier, if the manifest has several
    #[arg(long, value_name = "NAME")]
    classifier: Option<String>,
    /// Train on this fold's training rows [default: on all rows]
    #[arg(long, value_name = "N")]
    fold: Option<u32>,
    /// The run that the fold is from [default: the first]
    #[arg(long, value_name = "N", requires = "fold")]
    run: Option<u32>,
    #[command(flatten)]
    caching: Caching,
    #[command(flatten)]
    resources: Resources,
}

pub fn run(args: &Args, registry: &Registry) -> Result {
    let (scope, store) = (args.subject.scope(), args.caching.store()?);
    let plan = args.resources.plan(&Source::read(&args.subject.manifest)?, registry, &store, scope)?;
    let set = &plan.sets[args.subject.dataset(&plan)?];
    let contender = &plan.contenders[pick::classifier(&plan, "--classifier", args.classifier.as_deref())?];
    let name = contender.name();
    let Program::Scheme(scheme) = &contender.classifier.program else {
        return Err(Error::new(format!("`{name}` is a command, and tenfold cannot see its model")));
    };
    let (prepared, design) = (set.load().map_err(Error::new)?, set.design);
    overview::notes(set, &prepared).for_each(notify);
    let (rows, part) = match (args.fold, &prepared.ties) {
        (Some(fold), ties) => {
            let id = FoldId { run: args.run.unwrap_or(design.first_run), fold };
            let split =
                design.number(id).and_then(|_| design.splits(&prepared.data, ties, id.run).nth(fold as usize - 1));
            let split = split.ok_or_else(|| Error::new(format!("there is no {id} in {}", design.describe())))?;
            (prepared.data.view(split.train), format!("the training rows of {id}"))
        }
        (None, &Ties::TestFrom(first)) => (prepared.data.view((0..first).collect()), "the training file".to_owned()),
        (None, _) => (prepared.data.view_all(), "all rows".to_owned()),
    };
    let model = scheme.train(&rows, &Context::default()).map_err(|error| Error::new(format!("{name}: {error}")))?;
    let text = model.describe().ok_or_else(|| Error::new(format!("`{name}` has no model that can be printed")))?;
    let heading = format!("{}\non {}, {part} ({})", contender.canonical, set.name, rows.len());
    print(format!("{heading}\n\n{}\n", text.trim_end()))?;
    Ok(Status::Done)
}
