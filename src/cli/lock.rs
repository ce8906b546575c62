//! `tenfold.lock`: all that is needed to compute a results folder again.

use crate::execute::Receipt;
use crate::manifest::Manifest;
use crate::plan::Plan;
use crate::store::KeyBuilder;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Component, Path};

pub const NAME: &str = "tenfold.lock";
const FORMAT: u32 = 1;
/// Stands for a fold without predictions.
pub const NO_DIGEST: &str = "-";

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Lock {
    format: u32,
    pub tenfold: String,
    /// The manifest's folder, from the working directory of the run.
    pub folder: String,
    /// The text of the claims file.
    pub claims: Option<String>,
    pub manifest: Manifest,
    /// By name, the hashes of each data set as prepared, of each classifier's options and of each file.
    pub data: BTreeMap<String, String>,
    pub classifiers: BTreeMap<String, String>,
    pub files: BTreeMap<String, String>,
    #[serde(default)]
    pub predictions: Vec<PairDigests>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct PairDigests {
    pub dataset: String,
    pub classifier: String,
    /// One word for each fold, in order.
    pub folds: String,
}

pub fn hash(bytes: impl AsRef<[u8]>) -> String {
    KeyBuilder::default().bytes(bytes).finish().to_string()
}

impl Lock {
    pub fn new(plan: &Plan, receipts: &[Receipt], files: &[(String, Vec<u8>)]) -> Self {
        let pairs = plan.pairs().zip(receipts).filter(|(_, receipt)| !receipt.folds.is_empty());
        let predictions = pairs.map(|((set, contender), receipt)| {
            let words =
                receipt.folds.iter().map(|fold| fold.map_or(NO_DIGEST.into(), |(digest, _)| digest.to_string()));
            let folds = words.collect::<Vec<_>>().join(" ");
            PairDigests { dataset: set.name.clone(), classifier: contender.name().to_owned(), folds }
        });
        Self {
            format: FORMAT,
            tenfold: env!("CARGO_PKG_VERSION").to_owned(),
            folder: portable(&plan.folder, Path::new("")),
            claims: plan.claims.clone(),
            manifest: plan.manifest(),
            data: plan.sets.iter().map(|set| (set.name.clone(), set.content.to_string())).collect(),
            classifiers: plan.contenders.iter().map(|one| (one.name().to_owned(), hash(&one.canonical))).collect(),
            files: files.iter().map(|(name, bytes)| (name.clone(), hash(bytes))).collect(),
            predictions: predictions.collect(),
        }
    }

    pub fn to_text(&self) -> Result<String, toml::ser::Error> {
        Ok(format!("# Written by tenfold. `tenfold verify` checks this folder against it.\n{}", toml::to_string(self)?))
    }

    pub fn read(folder: &Path) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let path = folder.join(NAME);
        let refuse = |cause: &dyn std::fmt::Display| format!("cannot read {}: {cause}", path.display());
        if !path.is_file() {
            return Err(refuse(&"there is no such file; name a folder that `tenfold run` wrote"));
        }
        let text = std::fs::read_to_string(&path).map_err(|error| refuse(&error))?;
        let lock = toml::from_str::<Self>(&text);
        let format =
            lock.as_ref().map(|lock| lock.format).or_else(|_| toml::from_str(&text).map(|v: Versioned| v.format));
        if let Some(format) = format.ok().filter(|&format| format != FORMAT) {
            return Err(refuse(&format!("it has format {format}, and this tenfold reads format {FORMAT}")));
        }
        let lock = lock.map_err(|error| refuse(&error))?;
        let is_plain =
            |name: &&String| matches!(Path::new(name).components().collect::<Vec<_>>()[..], [Component::Normal(_)]);
        match lock.files.keys().find(|name| !is_plain(name)) {
            Some(name) => Err(refuse(&format!("{name:?} is not a file of this folder"))),
            None => Ok(lock),
        }
    }
}

/// The path relative to `base` if it lies inside it, and with `/` on every system.
pub fn portable(path: &Path, base: &Path) -> String {
    let [path, base] = [path, base].map(|path| std::path::absolute(Path::new(".").join(path)).unwrap_or_default());
    path.strip_prefix(base).unwrap_or(&path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
