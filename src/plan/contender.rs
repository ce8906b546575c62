//! A classifier with the key under which its folds are cached.

use crate::data::View;
use crate::manifest::{Classifier, Program};
use crate::store::{Key, KeyBuilder};
use std::fs::File;
use std::path::Path;

pub struct Contender {
    pub classifier: Classifier,
    pub canonical: String,
    pub key: Key,
}

impl Contender {
    pub(super) fn new(classifier: Classifier, folder: &Path) -> Self {
        let canonical = classifier.canonical();
        let mut key = KeyBuilder::default();
        match &classifier.program {
            Program::Scheme(scheme) => {
                key.bytes("scheme").bytes(&canonical);
                scheme.revisions().iter().fold(&mut key, |key, &(class, revision)| key.bytes(class).codes(&[revision]));
            }
            Program::Command(words) => {
                key.bytes("command").bytes(&canonical);
                let paths = words.iter().flat_map(|word| named_paths(word)).map(|path| folder.join(path));
                paths.filter_map(|path| hash_of_file(&path)).fold(&mut key, |key, hash| key.bytes(hash.as_bytes()));
            }
        }
        Self { classifier, canonical, key: key.finish() }
    }

    pub fn name(&self) -> &str {
        &self.classifier.name
    }

    pub fn is_command(&self) -> bool {
        matches!(self.classifier.program, Program::Command(_))
    }

    /// Why the classifier cannot run on these data, if it cannot.
    pub(super) fn obstacle(&self, data: &View) -> Option<String> {
        let Program::Scheme(scheme) = &self.classifier.program else { return None };
        scheme.capabilities().check(data).err()
    }
}

/// The word itself, and its parts if it is like `--config=a.json` or `a.jar:b.jar`.
fn named_paths(word: &str) -> impl Iterator<Item = &str> {
    std::iter::once(word).chain(word.split(['=', ':', ';']).filter(move |&part| part != word))
}

fn hash_of_file(path: &Path) -> Option<blake3::Hash> {
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    Some(blake3::Hasher::new().update_reader(file).ok()?.finalize())
}
