//! The file of printed figures that a manifest names.

use super::Plan;
use crate::analysis::parse_claims;
use crate::manifest::{Place, Problem, Source, read_text};
use std::path::PathBuf;

impl Plan {
    pub fn claims_path(&self) -> Option<PathBuf> {
        self.resolved.claims.as_ref().map(|name| self.folder.join(name))
    }

    /// Reads the claims into the settings, and keeps their text for the lock file.
    pub(super) fn read_claims(&mut self, source: &Source) -> Result<(), Problem> {
        let Some(path) = self.claims_path() else { return Ok(()) };
        let place = Place::top("claims");
        let text = source.claims.clone().map_or_else(|| read_text(&path), Ok);
        let text = text.map_err(|cause| place.problem(format!("cannot read {}: {cause}", path.display())))?;
        let sets: Vec<_> = self.sets.iter().map(|set| set.name.as_str()).collect();
        let classifiers: Vec<_> = self.contenders.iter().map(|contender| contender.name()).collect();
        self.settings.claims = parse_claims(&text, &path, &sets, &classifiers).map_err(|mut error| {
            let hint = error.hint.take();
            place.problem(error.to_string()).hint(hint)
        })?;
        self.claims = Some(text);
        Ok(())
    }
}
