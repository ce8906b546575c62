//! What meta schemes do alike with their members.

use crate::data::{Rows, View};
use crate::learner::{Capabilities, Context, Learner, Model, Predictions, Result, Scheme};
use crate::numeric::{self, Random, tolerant};
use crate::options::Options;
use std::sync::Arc;

/// The usual `-I` of an ensemble whose members are trained independently.
pub fn count(options: &mut Options, default: usize) -> usize {
    options.inert_number("-num-slots", "Weka's threads");
    options.number("-I", default, 1..=super::MOST_MEMBERS, "members")
}

/// The usual `-B`.
pub fn list(options: &mut Options, help: &'static str) -> Vec<Arc<dyn Learner>> {
    options.nested_list("-B", Some("ZeroR"), help).iter().map(Scheme::shared).collect()
}

/// The data that all members take.
pub fn capabilities(members: &[Arc<dyn Learner>]) -> Capabilities {
    members.iter().fold(Capabilities::ANYTHING, |all, member| all.and(member.capabilities()))
}

pub fn takes_seed(member: &Arc<dyn Learner>) -> bool {
    member.with_seed(0).is_some()
}

/// The member with the generator's next integer as its seed. Nothing is drawn for one that takes no seed.
pub fn reseeded(member: &Arc<dyn Learner>, random: &mut Random) -> Arc<dyn Learner> {
    let seeded = takes_seed(member).then(|| member.with_seed(random.int().into()));
    seeded.flatten().unwrap_or_else(|| member.clone())
}

/// The data, or a resample if their weights differ and the member takes none.
pub fn weighed_for(member: &Arc<dyn Learner>, data: &View, random: &mut Random) -> View {
    if member.capabilities().weights || data.has_uniform_weights() { data.clone() } else { data.resampled(random) }
}

pub fn predict_each(members: &[Arc<dyn Model>], rows: &Rows, context: &Context) -> Result<Vec<Predictions>> {
    members.iter().map(|member| member.predict(rows, context)).collect()
}

/// The members' descriptions under their titles, if all have one.
pub fn describe<'a>(members: impl Iterator<Item = (String, &'a Arc<dyn Model>)>) -> Option<String> {
    let parts = members.map(|(title, model)| Some(format!("{title}\n\n{}", model.describe()?)));
    Some(parts.collect::<Option<Vec<_>>>()?.join("\n"))
}

pub fn describe_numbered(members: &[Arc<dyn Model>]) -> Option<String> {
    describe(members.iter().zip(1..).map(|(model, number)| (format!("Member {number}"), model)))
}

/// Members whose probabilities or numbers are averaged.
pub struct Average {
    pub members: Vec<Arc<dyn Model>>,
    /// The number of classes; 0 for a numeric class.
    pub classes: usize,
}

impl Model for Average {
    fn predict(&self, rows: &Rows, context: &Context) -> Result<Predictions> {
        let (mut sums, mut counts) = (Predictions::zeros(rows.len(), self.classes.max(1)), vec![0.0; rows.len()]);
        // A few members at a time bounds the memory. They are added in order, because tied votes are common.
        for members in self.members.chunks(16) {
            for predictions in context.map(members.len(), |member| members[member].predict(rows, context))? {
                let cells = sums.values_mut().iter_mut().zip(predictions.values());
                if self.classes > 0 {
                    cells.for_each(|(sum, probability)| *sum += probability);
                    continue;
                }
                for ((sum, number), count) in cells.zip(&mut counts).filter(|((_, number), _)| !number.is_nan()) {
                    (*sum, *count) = (*sum + number, *count + 1.0);
                }
            }
        }
        for (sums, count) in sums.rows_mut().zip(counts) {
            if self.classes == 0 {
                sums[0] /= count;
            } else if !tolerant::eq(numeric::sum(sums), 0.0) {
                numeric::normalize(sums);
            }
        }
        Ok(sums)
    }

    fn describe(&self) -> Option<String> {
        describe_numbered(&self.members)
    }
}
