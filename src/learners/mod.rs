//! The schemes, one a file or folder, in Weka's families.

mod bayes;
mod functions;
mod lazy;
mod meta;
mod rules;
mod trees;

use crate::options::Registry;

impl Registry {
    /// Every built-in scheme, with the filters, searches and other parts that their options can name.
    pub fn standard() -> Self {
        let groups = [
            crate::filters::register,
            crate::selection::register,
            bayes::register,
            functions::register,
            lazy::register,
            meta::register,
            rules::register,
            trees::register,
        ];
        groups.into_iter().fold(Self::default(), |registry, register| register(registry))
    }
}

#[cfg(test)]
mod tests;
