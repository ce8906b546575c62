//! `tenfold select`: attribute selection on a whole file.

use super::resources::Threads;
use super::{Error, Result, Status, notify, print};
use crate::filters::Filter;
use crate::formats::{self, ReadSettings};
use crate::learner::Context;
use crate::options::{Component, Configured, Registry};
use crate::selection::{Evaluator, Found, Search, Selection, Selector};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The data file
    file: PathBuf,
    /// What scores attributes or subsets, with its options
    #[arg(long, value_name = "TEXT", default_value = Selector::DEFAULT_EVALUATOR)]
    evaluator: String,
    /// The search, with its options [default: BestFirst, or Ranker for an evaluator of single attributes]
    #[arg(long, value_name = "TEXT")]
    search: Option<String>,
    #[command(flatten)]
    settings: ReadSettings,
    #[command(flatten)]
    threads: Threads,
}

pub fn run(args: Args, registry: &Registry) -> Result {
    let evaluator = parse::<Evaluator>(registry, &args.evaluator)?;
    let search = parse::<Search>(registry, args.search.as_deref().unwrap_or(Selector::default_search(&evaluator)))?;
    let (name, selector) = (evaluator.entry().name(), Selector::new(evaluator, search));
    if let Some(mismatch) = selector.mismatch() {
        return Err(Error::new(mismatch));
    }

    args.threads.start()?;
    let file = formats::read(&[args.file], &args.settings)?;
    file.notices.iter().for_each(|notice| notify(format!("note: {notice}")));
    if let Some(problem) = file.class_problem {
        return Err(Error::new(problem));
    }
    let data = file.into_dataset().view_all();
    selector.capabilities().check(&data).map_err(|problem| Error::new(format!("{name} {problem}")))?;
    print(listing(&selector.select(&data, &Context::default())?))?;
    notify("note: these were chosen with every row in view. To measure a selection, use AttributeSelectedClassifier.");
    Ok(Status::Done)
}

fn parse<T: Component>(registry: &Registry, text: &str) -> Result<Configured<T>> {
    registry.parse(text).map_err(|errors| {
        let lines = errors.into_iter().map(|error| {
            format!("error: {}{}\n", error.message, error.hint.map(|hint| format!("\n  {hint}")).unwrap_or_default())
        });
        Error::Rendered(lines.collect())
    })
}

/// Attributes are numbered from 1 as in the file, where the class counts too.
fn listing(Selection { candidates, found }: &Selection) -> String {
    let table = candidates.data.rows().table();
    let number = |attribute: usize| attribute + 1 + usize::from(attribute >= table.class_position());
    let numbers: Vec<String> = found.attributes().into_iter().map(|attribute| number(attribute).to_string()).collect();
    let line = |(rank, attribute): (usize, usize)| {
        let merit =
            if let Found::Ranking(ranking) = found { format!("{:12.6}  ", ranking[rank].1) } else { String::new() };
        format!("{:5}  {merit}{}\n", number(attribute), table.columns()[attribute].name().escape_debug())
    };
    let lines: String = found.attributes().into_iter().enumerate().map(line).collect();
    format!("Selected {} of {} attributes: {}\n\n{lines}", numbers.len(), table.columns().len(), numbers.join(","))
}
