//! The searches, one a file.

mod best_first;
mod enumerating;
mod genetic;
mod greedy;
mod race;
mod ranker;
mod visited;

pub use race::Race;
pub use ranker::Ranker;

use super::{Search, SubsetSearch};
use crate::data::{Table, View};
use crate::filters::AttributeRange;
use crate::learner::Result;
use crate::numeric::bits::Bits;
use crate::options::{Options, Registry};
use std::sync::Arc;

pub fn register(registry: Registry) -> Registry {
    registry.with(&[
        &best_first::ENTRY,
        &enumerating::EXHAUSTIVE,
        &enumerating::PREFIXES,
        &enumerating::RANDOM,
        &genetic::ENTRY,
        &greedy::ENTRY,
        &greedy::FORMER_NAME,
        &race::ENTRY,
        &ranker::ENTRY,
    ])
}

fn subsets(search: impl SubsetSearch + 'static) -> Arc<Search> {
    Arc::new(Search::Subsets(Box::new(search)))
}

/// The subset that `-P` names, if any.
struct Start(AttributeRange);

impl Start {
    fn from_options(options: &mut Options) -> Self {
        Self(options.parsed("-P", AttributeRange::default(), "attributes to start from"))
    }

    fn given(&self, data: &View) -> Result<Option<Bits>> {
        let mask = self.0.mask(data.rows().table())?;
        Ok((!self.0.is_empty()).then(|| Bits::matching(&mask, |&is_listed| is_listed)))
    }

    /// Without `-P`, all attributes or none.
    fn or_all_if(&self, is_backward: bool, data: &View) -> Result<Bits> {
        Ok(self.given(data)?.unwrap_or_else(|| Bits::matching(data.columns(), |_| is_backward)))
    }
}

/// The attribute at each place of a row, with `None` for the class. Weka's random searches draw for the class too.
fn places(table: &Table) -> Vec<Option<usize>> {
    let mut places: Vec<_> = (0..table.columns().len()).map(Some).collect();
    places.insert(table.class_position(), None);
    places
}
