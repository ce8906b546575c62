//! MultiFilter: several filters in turn.

use super::{Filter, Filtered};
use crate::data::View;
use crate::learner::{Capabilities, Context, Result};
use crate::options::{Configured, Entry};
use std::sync::Arc;

pub static ENTRY: Entry<dyn Filter> = Entry {
    class: "weka.filters.MultiFilter",
    summary: "Applies several filters, each fitted on the output of the one before.",
    revision: 1,
    configure: |options| {
        let members = options.nested_list("-F", Some("AllFilter"), "a filter");
        Arc::new(MultiFilter { members, seed: options.seed("-S", 1) })
    },
};

pub static IDENTITY: Entry<dyn Filter> = Entry {
    class: "weka.filters.AllFilter",
    summary: "Changes nothing.",
    revision: 1,
    configure: |_| Arc::new(AllFilter),
};

struct MultiFilter {
    members: Vec<Configured<dyn Filter>>,
    seed: i64,
}

impl Filter for MultiFilter {
    fn capabilities(&self) -> Capabilities {
        let of_all = self.members.iter().fold(Capabilities::ANYTHING, |all, member| all.and(member.capabilities()));
        // Only the first member sees the attributes as they are.
        let first = self.members.first().map_or(of_all, |first| first.capabilities());
        Capabilities {
            date_attributes: first.date_attributes,
            text_attributes: first.text_attributes,
            weights: true,
            ..of_all
        }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Filtered> {
        self.members.iter().try_fold(Filtered::rows(data.clone()), |so_far, member| {
            let member = member.with_seed(self.seed).unwrap_or_else(|| member.shared());
            let next = member.run(&so_far.data, context)?;
            Ok(so_far.followed_by(next))
        })
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Filter>> {
        Some(Arc::new(Self { members: self.members.clone(), seed }))
    }
}

struct AllFilter;

impl Filter for AllFilter {
    fn fit(&self, data: &View, _: &Context) -> Result<Filtered> {
        Ok(Filtered::rows(data.clone()))
    }
}
