//! The components that an option string can name, and what it builds from them.

use super::described::AnyEntry;
use super::words::{self, Word};
use super::{Declared, OptionError, Options, nearest};
use std::any::Any;
use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::Arc;

/// How deep components may be nested in one another.
const MAX_DEPTH: usize = 12;

/// A kind of thing that option strings name, such as `dyn Learner`.
pub trait Component: Send + Sync + 'static {
    /// The kind's name in messages: "classifier".
    const NOUN: &'static str;

    /// Declares the options that every component of this kind takes.
    fn common_options(_options: &mut Options) {}
}

/// One component's declaration.
pub struct Entry<T: ?Sized> {
    /// The full class name, as in Weka. Manifests may use its last part.
    pub class: &'static str,
    /// One sentence for `tenfold schemes`.
    pub summary: &'static str,
    /// Part of the cache key. Raise it whenever the component's output changes.
    pub revision: u32,
    /// Declares and reads the options. It is also called with no words, to learn the declarations, so it must ask
    /// for the same options every time and do no real work.
    pub configure: fn(&mut Options) -> Arc<T>,
}

impl<T: ?Sized> Entry<T> {
    /// The last part of the class name.
    pub(crate) fn name(&self) -> &'static str {
        self.class.rsplit('.').next().unwrap_or(self.class)
    }
}

/// A component built from valid options.
pub struct Configured<T: ?Sized + 'static> {
    pub(super) value: Arc<T>,
    pub(super) entry: &'static Entry<T>,
    pub(super) words: Vec<String>,
    pub(super) revisions: BTreeSet<(&'static str, u32)>,
    registry: Registry,
}

impl<T: ?Sized> Clone for Configured<T> {
    fn clone(&self) -> Self {
        let Self { value, entry, words, revisions, registry } = self;
        Self {
            value: value.clone(),
            entry,
            words: words.clone(),
            revisions: revisions.clone(),
            registry: registry.clone(),
        }
    }
}

impl<T: ?Sized> Deref for Configured<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Component + ?Sized> Configured<T> {
    pub fn entry(&self) -> &'static Entry<T> {
        self.entry
    }

    pub fn shared(&self) -> Arc<T> {
        self.value.clone()
    }

    /// The options with every default spelled out, less those that change no prediction.
    pub fn canonical_options(&self) -> String {
        words::join(&self.words)
    }

    /// The full class name and [`Configured::canonical_options`]. Equal strings mean equal predictions.
    pub fn canonical(&self) -> String {
        format!("{} {}", self.entry.class, self.canonical_options()).trim_end().to_owned()
    }

    /// The class and revision of this component and of all those inside it.
    pub fn revisions(&self) -> &BTreeSet<(&'static str, u32)> {
        &self.revisions
    }

    /// The same component with the values of some of its own options replaced.
    pub fn with_values(&self, values: &[(String, String)]) -> Result<Self, Vec<OptionError>> {
        let mut words = self.words.clone();
        for (flag, value) in values {
            let own = words.iter().position(|word| word == "--").unwrap_or(words.len());
            let present = words[..own].iter().position(|word| word == flag);
            words.splice(present.map_or(0..0, |at| at..own.min(at + 2)), [flag.clone(), value.clone()]);
        }
        let words: Vec<Word> = words.into_iter().map(|text| Word { text, span: 0..0 }).collect();
        self.registry.configure(self.entry, 0..0, &words, 0)
    }
}

/// Every component that can be named, of all kinds. Cloning is cheap.
#[derive(Clone, Default)]
pub struct Registry {
    pub(super) entries: Arc<Vec<&'static dyn AnyEntry>>,
}

impl Registry {
    /// Adds components of one kind.
    #[must_use]
    pub fn with<T: Component + ?Sized>(mut self, entries: &[&'static Entry<T>]) -> Self {
        Arc::make_mut(&mut self.entries).extend(entries.iter().map(|&entry| entry as &dyn AnyEntry));
        self
    }

    pub(crate) fn entries<T: Component + ?Sized>(&self) -> impl Iterator<Item = &'static Entry<T>> + '_ {
        self.entries.iter().filter_map(|&entry| (entry as &dyn Any).downcast_ref())
    }

    /// Builds what an option string describes, or lists everything that is wrong with it.
    pub(crate) fn parse<T: Component + ?Sized>(&self, text: &str) -> Result<Configured<T>, Vec<OptionError>> {
        self.build(&words::split(text).map_err(|error| vec![error])?, 0..text.len(), 0)
    }

    /// The options that a component takes.
    pub(crate) fn declarations<T: Component + ?Sized>(&self, entry: &Entry<T>) -> Vec<Declared> {
        let mut options = Options::declaring(self.clone());
        (entry.configure)(&mut options);
        T::common_options(&mut options);
        options.into_declarations()
    }

    /// `words` start with the component's name.
    pub(super) fn build<T: Component + ?Sized>(
        &self,
        words: &[Word],
        whole: std::ops::Range<usize>,
        depth: usize,
    ) -> Result<Configured<T>, Vec<OptionError>> {
        let Some((name, rest)) = words.split_first() else {
            return Err(vec![OptionError::new(whole, format!("a {}'s name is needed here", T::NOUN))]);
        };
        if depth > MAX_DEPTH {
            return Err(vec![OptionError::new(whole, format!("schemes are nested more than {MAX_DEPTH} deep"))]);
        }
        self.configure(self.find(name).map_err(|error| vec![error])?, name.span.clone(), rest, depth)
    }

    fn configure<T: Component + ?Sized>(
        &self,
        entry: &'static Entry<T>,
        name_span: std::ops::Range<usize>,
        words: &[Word],
        depth: usize,
    ) -> Result<Configured<T>, Vec<OptionError>> {
        let mut options = Options::reading(self.clone(), entry.name(), name_span, self.declarations(entry), depth);
        options.take(words);
        let value = (entry.configure)(&mut options);
        T::common_options(&mut options);
        let (words, mut revisions) = options.finish()?;
        revisions.insert((entry.class, entry.revision));
        Ok(Configured { value, entry, words, revisions, registry: self.clone() })
    }

    /// The last part of a name decides, since packages have moved between Weka's releases. The parts before it
    /// only tell apart components that share it.
    fn find<T: Component + ?Sized>(&self, name: &Word) -> Result<&'static Entry<T>, OptionError> {
        let last = name.text.rsplit('.').next().unwrap_or_default();
        let mut found: Vec<_> = self.entries::<T>().filter(|entry| entry.name() == last).collect();
        let classes = found.iter().map(|entry| format!("`{}`", entry.class)).collect::<Vec<_>>().join(" or ");
        if found.len() > 1 {
            let suffix = format!(".{}", name.text.trim_start_matches('.'));
            found.retain(|entry| entry.class == name.text || entry.class.ends_with(&suffix));
        }
        let error = |message: String| OptionError::new(name.span.clone(), message);
        match found[..] {
            [entry] => Ok(entry),
            _ if classes.is_empty() => {
                let near = nearest(last, self.entries::<T>().map(Entry::name));
                Err(error(format!("there is no {} called `{last}`", T::NOUN))
                    .with_hint(near.map(|near| format!("did you mean `{near}`?"))))
            }
            _ => Err(error(format!("`{}` could be more than one {}", name.text, T::NOUN))
                .with_hint(format!("write {classes}"))),
        }
    }
}
