//! The file of printed figures that a manifest names.

use super::Plan;
use crate::analysis::parse_claims;
use crate::manifest::{Place, Problem, Source, read_text};

impl Plan {
    /// Reads the claims into the settings, and keeps their text for the lock file.
    pub(super) fn read_claims(&mut self, source: &Source) -> Result<(), Problem> {
        let Some(name) = &self.resolved.claims else { return Ok(()) };
        let (path, place) = (source.folder.join(name), Place::top("claims"));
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
