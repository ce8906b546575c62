//! Components of every kind, as the reference shows them.

use super::{Component, Declared, Entry, OptionError, Registry};
use std::any::Any;

pub struct Described {
    /// The kind of component: "classifier".
    pub noun: &'static str,
    pub name: &'static str,
    pub class: &'static str,
    pub summary: &'static str,
    pub options: Vec<Declared>,
    /// Reads an option string as a component of this kind, and spells out its defaults.
    pub canonical: fn(&Registry, &str) -> Result<String, Vec<OptionError>>,
}

impl Described {
    pub fn package(&self) -> &'static str {
        self.class.rsplit_once('.').map_or("", |(package, _)| package)
    }
}

/// An [`Entry`] of any kind.
pub(super) trait AnyEntry: Any + Send + Sync {
    fn describe(&self, registry: &Registry) -> Described;
}

impl<T: Component + ?Sized> AnyEntry for Entry<T> {
    fn describe(&self, registry: &Registry) -> Described {
        Described {
            noun: T::NOUN,
            name: self.name(),
            class: self.class,
            summary: self.summary,
            options: registry.declarations(self),
            canonical: |registry, text| Ok(registry.parse::<T>(text)?.canonical()),
        }
    }
}

impl Registry {
    pub(crate) fn describe_all(&self) -> Vec<Described> {
        self.entries.iter().map(|entry| entry.describe(self)).collect()
    }
}
