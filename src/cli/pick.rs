//! Finding the data set and classifier that an argument names.

use super::{Error, Result};
use crate::manifest::did_you_mean;
use crate::plan::{Plan, Scope};
use std::path::PathBuf;

/// One data set of a manifest.
#[derive(clap::Args)]
pub struct Subject {
    pub manifest: PathBuf,
    /// The data set, if the manifest has several
    #[arg(long, value_name = "NAME")]
    dataset: Option<String>,
}

impl Subject {
    pub fn scope(&self) -> Scope<'_> {
        self.dataset.as_deref().map_or(Scope::Folds, Scope::Dataset)
    }

    pub fn dataset(&self, plan: &Plan) -> Result<usize> {
        let names: Vec<_> = plan.sets.iter().map(|set| set.name.as_str()).collect();
        position("data set", "--dataset", self.dataset.as_deref(), &names)
    }
}

pub fn classifier(plan: &Plan, flag: &str, name: Option<&str>) -> Result<usize> {
    position("classifier", flag, name, &plan.contenders.iter().map(|one| one.name()).collect::<Vec<_>>())
}

/// The name may be left out if there is no choice.
fn position(noun: &str, flag: &str, name: Option<&str>, names: &[&str]) -> Result<usize> {
    let Some(name) = name.or(names.first().copied().filter(|_| names.len() == 1)) else {
        return Err(Error::new(format!("name a {noun} with {flag}: {}", names.join(", "))));
    };
    names.iter().position(|known| *known == name).ok_or_else(|| {
        let hint = did_you_mean(name, names.iter().copied()).unwrap_or_default();
        Error::new(format!("the manifest has no {noun} `{name}`; {hint}"))
    })
}
