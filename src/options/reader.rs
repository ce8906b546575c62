//! Declaring and reading one component's options.

use super::value::{self, Value};
use super::words::{self, Word};
use super::{Component, Configured, Entry, OptionError, Registry, nearest};
use std::collections::BTreeSet;
use std::ops::{Range, RangeBounds};

/// One option, as shown to users.
#[derive(Clone, Debug)]
pub struct Declared {
    pub flag: &'static str,
    pub help: &'static str,
    /// The value's type and range in words; `None` for a switch.
    pub accepts: Option<String>,
    pub default: Option<String>,
    /// Accepted for Weka's sake, but changes no prediction.
    pub is_inert: bool,
    pub is_repeatable: bool,
    /// Names a component whose own options follow `--`.
    takes_tail: bool,
}

impl Declared {
    fn switch(flag: &'static str, help: &'static str) -> Self {
        Self { flag, help, accepts: None, default: None, is_inert: false, is_repeatable: false, takes_tail: false }
    }

    fn valued(flag: &'static str, help: &'static str, accepts: String, default: Option<String>) -> Self {
        Self { accepts: Some(accepts), default, ..Self::switch(flag, help) }
    }
}

struct Given {
    flag: Word,
    value: Option<Word>,
    /// The words after `--` that belong to this option.
    tail: Vec<Word>,
}

type Revisions = BTreeSet<(&'static str, u32)>;

/// A component's options. Each method declares one and returns its value. A wrong value is recorded and the
/// default returned, so that all mistakes are reported together.
pub struct Options {
    registry: Registry,
    name: &'static str,
    name_span: Range<usize>,
    depth: usize,
    is_declaring: bool,
    declared: Vec<Declared>,
    given: Vec<Given>,
    /// Each option's words in the canonical string.
    spelled: Vec<(&'static str, Vec<String>)>,
    revisions: Revisions,
    errors: Vec<OptionError>,
}

impl Options {
    /// An option without a value.
    pub fn switch(&mut self, flag: &'static str, help: &'static str) -> bool {
        self.declare(|| Declared::switch(flag, help));
        let is_on = self.is_given(flag);
        if is_on {
            self.spelled.push((flag, vec![flag.to_owned()]));
        }
        is_on
    }

    /// A number within a range.
    pub fn number<T>(&mut self, flag: &'static str, default: T, range: impl RangeBounds<T>, help: &'static str) -> T
    where
        T: Value + PartialOrd,
    {
        let accepts = value::describe(&range);
        self.value(flag, default, &accepts, help, |word| T::read(word).filter(|value| range.contains(value)))
    }

    /// The usual `-S`.
    pub(crate) fn seed(&mut self, flag: &'static str, default: i32) -> i64 {
        self.number(flag, default, .., "seed of the random numbers").into()
    }

    /// A value of a type with its own syntax, such as a range of attributes.
    pub(crate) fn parsed<T: Value>(&mut self, flag: &'static str, default: T, help: &'static str) -> T {
        self.value(flag, default, T::KIND, help, T::read)
    }

    /// One of a few words, in any case. The first is the default.
    pub fn choice<T: Copy>(&mut self, flag: &'static str, choices: &[(&str, T)], help: &'static str) -> T {
        let find = |word: &str| choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        let accepts = format!("one of {}", choices.iter().map(|choice| choice.0).collect::<Vec<_>>().join(", "));
        let name = self.value(flag, choices[0].0.to_owned(), &accepts, help, |word| Some(find(word)?.0.to_owned()));
        find(&name).unwrap_or(&choices[0]).1
    }

    /// A value with no default.
    pub(crate) fn optional<T: Value>(&mut self, flag: &'static str, help: &'static str) -> Option<T> {
        self.declare(|| Declared::valued(flag, help, T::KIND.to_owned(), None));
        self.read_all(flag, T::KIND, T::read).pop()
    }

    /// A value that may be given any number of times.
    pub(crate) fn list<T: Value>(&mut self, flag: &'static str, help: &'static str) -> Vec<T> {
        self.declare(|| Declared { is_repeatable: true, ..Declared::valued(flag, help, T::KIND.to_owned(), None) });
        self.read_all(flag, T::KIND, T::read)
    }

    /// A switch that changes no prediction, and so is left out of the canonical string.
    pub(crate) fn inert_switch(&mut self, flag: &'static str, help: &'static str) {
        self.declare(|| Declared { is_inert: true, ..Declared::switch(flag, help) });
    }

    pub(crate) fn inert_debug_info(&mut self) {
        self.inert_switch("-output-debug-info", "Weka's debugging output");
    }

    pub(crate) fn inert_capability_check(&mut self) {
        self.inert_switch("-do-not-check-capabilities", "skips Weka's check of the data");
    }

    /// A whole number that changes no prediction.
    pub(crate) fn inert_number(&mut self, flag: &'static str, help: &'static str) {
        self.declare(|| Declared { is_inert: true, ..Declared::valued(flag, help, i32::KIND.to_owned(), None) });
        self.read_all(flag, i32::KIND, i32::read);
        self.omit(flag);
    }

    /// A component written as one word: `-M "NaiveBayes -K"`.
    pub(crate) fn nested<T: Component + ?Sized>(
        &mut self,
        flag: &'static str,
        default: &str,
        help: &'static str,
    ) -> Configured<T> {
        self.declare(|| Self::declare_component::<T>(flag, default, help));
        self.read_nested(flag).pop().unwrap_or_else(|| self.nested_default(flag, default))
    }

    /// Components written as one word each: `-B J48 -B "IBk -K 3"`. With none given there is one `default`, if any.
    pub(crate) fn nested_list<T>(
        &mut self,
        flag: &'static str,
        default: Option<&str>,
        help: &'static str,
    ) -> Vec<Configured<T>>
    where
        T: Component + ?Sized,
    {
        let declared = || Self::declare_component::<T>(flag, default.unwrap_or("none"), help);
        self.declare(|| Declared { is_repeatable: true, ..declared() });
        let given = self.read_nested(flag);
        if given.is_empty() { default.map(|text| self.nested_default(flag, text)).into_iter().collect() } else { given }
    }

    /// A component whose own options follow `--`: `-W J48 -- -U`. Declare it after all other options. Options in
    /// `default` apply only if neither a name nor options are given.
    pub(crate) fn base<T: Component + ?Sized>(
        &mut self,
        flag: &'static str,
        default: &str,
        help: &'static str,
    ) -> Configured<T> {
        self.declare(|| Declared { takes_tail: true, ..Self::declare_component::<T>(flag, default, help) });
        let given = self.given.iter().find(|given| given.flag.text == flag);
        let built = given.filter(|given| given.value.is_some() || !given.tail.is_empty()).map(|given| {
            let span = given.value.as_ref().unwrap_or(&given.flag).span.clone();
            let default_name = || Word { text: default.split(' ').take(1).collect(), span: span.clone() };
            let name = words::split_nested(&given.value.clone().unwrap_or_else(default_name)).map_err(|e| vec![e])?;
            self.registry.build(&[&name[..], &given.tail].concat(), span, self.depth + 1)
        });
        let base = built.and_then(|built| self.keep(built)).unwrap_or_else(|| self.fixed(default));
        let mut words = vec![flag.to_owned(), base.entry.class.to_owned()];
        if !base.words.is_empty() {
            words.push("--".to_owned());
            words.extend_from_slice(&base.words);
        }
        self.spelled.push((flag, words));
        base
    }

    /// A component that no option names, such as a scheme's fixed fallback. `text` must be valid.
    pub(crate) fn fixed<T: Component + ?Sized>(&mut self, text: &str) -> Configured<T> {
        let built = self.registry.parse(text);
        self.keep(built).unwrap_or_else(|| panic!("the declared component `{text}` is not valid"))
    }

    /// Notes that this component runs another's code, so that its cached folds follow that one's revision too.
    pub(crate) fn builds_on<T: ?Sized>(&mut self, entry: &Entry<T>) {
        self.revisions.insert((entry.class, entry.revision));
    }

    /// Whether the user wrote this option.
    pub(crate) fn is_given(&self, flag: &str) -> bool {
        self.given.iter().any(|given| given.flag.text == flag)
    }

    /// Leaves an option out of the canonical string, where the others make it meaningless or Weka would refuse it.
    pub(crate) fn omit(&mut self, flag: &str) {
        self.spelled.retain(|(spelled, _)| *spelled != flag);
    }

    /// Rejects the options, pointing at `flag` if it was written.
    pub(crate) fn refuse(&mut self, flag: &str, reason: impl std::fmt::Display) {
        let given = self.given.iter().find(|given| given.flag.text == flag);
        let span = given.map_or(&self.name_span, |given| &given.flag.span).clone();
        self.errors.push(OptionError::new(span, format!("{}: {reason}", self.name)));
    }

    fn declare(&mut self, declared: impl FnOnce() -> Declared) {
        if self.is_declaring {
            self.declared.push(declared());
        }
    }

    fn declare_component<T: Component + ?Sized>(flag: &'static str, default: &str, help: &'static str) -> Declared {
        Declared::valued(flag, help, format!("any {}", T::NOUN), Some(default.to_owned()))
    }

    fn value<T: Value>(
        &mut self,
        flag: &'static str,
        default: T,
        accepts: &str,
        help: &'static str,
        read: impl Fn(&str) -> Option<T>,
    ) -> T {
        self.declare(|| Declared::valued(flag, help, accepts.to_owned(), Some(default.spell())));
        self.read_all(flag, accepts, read).pop().unwrap_or_else(|| {
            self.spell(flag, default.spell());
            default
        })
    }

    fn spell(&mut self, flag: &'static str, value: String) {
        // To Weka an empty value means the default, so it is no value at all.
        if !value.is_empty() {
            self.spelled.push((flag, vec![flag.to_owned(), value]));
        }
    }

    fn values_of(&self, flag: &str) -> Vec<Word> {
        let given = self.given.iter().filter(|given| given.flag.text == flag);
        given.filter_map(|given| given.value.clone()).filter(|word| !word.text.is_empty()).collect()
    }

    fn read_all<T: Value>(&mut self, flag: &'static str, accepts: &str, read: impl Fn(&str) -> Option<T>) -> Vec<T> {
        let mut values = Vec::new();
        for word in self.values_of(flag) {
            if let Some(value) = read(&word.text) {
                self.spell(flag, value.spell());
                values.push(value);
            } else {
                let message = format!("{}'s `{flag}` cannot be `{}`", self.name, word.text);
                self.errors.push(OptionError::new(word.span, message).with_hint(format!("it must be {accepts}")));
            }
        }
        values
    }

    fn read_nested<T: Component + ?Sized>(&mut self, flag: &'static str) -> Vec<Configured<T>> {
        let mut components = Vec::new();
        for word in self.values_of(flag) {
            let words = words::split_nested(&word).map_err(|error| vec![error]);
            let built = words.and_then(|words| self.registry.build::<T>(&words, word.span, self.depth + 1));
            if let Some(component) = self.keep(built) {
                self.spell(flag, component.canonical());
                components.push(component);
            }
        }
        components
    }

    fn nested_default<T: Component + ?Sized>(&mut self, flag: &'static str, default: &str) -> Configured<T> {
        let component = self.fixed::<T>(default);
        self.spell(flag, component.canonical());
        component
    }

    fn keep<T: ?Sized>(&mut self, built: Result<Configured<T>, Vec<OptionError>>) -> Option<Configured<T>> {
        let component = built.map_err(|errors| self.errors.extend(errors)).ok()?;
        self.revisions.extend(&component.revisions);
        Some(component)
    }
}

/// The registry's side: a first pass collects the declarations, a second reads the words by them.
impl Options {
    pub(super) fn declaring(registry: Registry) -> Self {
        Self { is_declaring: true, ..Self::reading(registry, "", 0..0, Vec::new(), 0) }
    }

    pub(super) fn into_declarations(self) -> Vec<Declared> {
        self.declared
    }

    pub(super) fn reading(
        registry: Registry,
        name: &'static str,
        name_span: Range<usize>,
        declared: Vec<Declared>,
        depth: usize,
    ) -> Self {
        let (given, spelled, revisions, errors) = Default::default();
        Self { registry, name, name_span, depth, is_declaring: false, declared, given, spelled, revisions, errors }
    }

    pub(super) fn finish(self) -> Result<(Vec<String>, Revisions), Vec<OptionError>> {
        if !self.errors.is_empty() {
            return Err(self.errors);
        }
        Ok((self.spelled.into_iter().flat_map(|(_, words)| words).collect(), self.revisions))
    }

    /// Sorts the words into options by the declarations.
    pub(super) fn take(&mut self, mut words: &[Word]) {
        while let Some((word, rest)) = words.split_first() {
            words = rest;
            if word.text == "--" {
                words = self.take_tail(word, words);
                continue;
            }
            let Some(declared) = self.declared.iter().find(|declared| declared.flag == word.text) else {
                self.errors.push(self.unknown(word));
                // Its value, if it has one, is not a second mistake.
                let is_value = |word: &&Word| !word.text.starts_with('-') || f64::read(&word.text).is_some();
                words = &words[words.iter().take_while(is_value).count()..];
                continue;
            };
            let mut error = |problem: &str| {
                self.errors
                    .push(OptionError::new(word.span.clone(), format!("{}'s `{}` {problem}", self.name, word.text)));
            };
            if !declared.is_repeatable && self.given.iter().any(|given| given.flag.text == word.text) {
                error("is given twice");
            }
            let value = declared.accepts.as_ref().and_then(|accepts| {
                words.split_off_first().or_else(|| {
                    error(&format!("lacks its value: {accepts}"));
                    None
                })
            });
            self.given.push(Given { flag: word.clone(), value: value.cloned(), tail: Vec::new() });
        }
    }

    /// Hands the words after `--` to their option, and returns those left over. Where a component has several such
    /// options, as BayesNet has, the words belong to the one just written and end at the next.
    fn take_tail<'w>(&mut self, dashes: &Word, words: &'w [Word]) -> &'w [Word] {
        let flags: Vec<&str> = self.declared.iter().filter(|d| d.takes_tail).map(|declared| declared.flag).collect();
        let Some(first) = flags.first() else {
            let message = format!("{} has no inner scheme to take the words after `--`", self.name);
            self.errors.push(OptionError::new(dashes.span.clone(), message));
            return &[];
        };
        let owner =
            self.given.iter().rposition(|given| flags.contains(&given.flag.text.as_str())).unwrap_or_else(|| {
                let flag = Word { text: (*first).to_owned(), span: dashes.span.clone() };
                self.given.push(Given { flag, value: None, tail: Vec::new() });
                self.given.len() - 1
            });
        let is_next = |word: &Word| flags.contains(&word.text.as_str()) && !self.is_given(&word.text);
        let (tail, rest) = words.split_at(words.iter().position(is_next).unwrap_or(words.len()));
        self.given[owner].tail = tail.to_vec();
        rest
    }

    fn unknown(&self, word: &Word) -> OptionError {
        let near = nearest(&word.text, self.declared.iter().map(|declared| declared.flag));
        let near = self.declared.iter().find(|declared| Some(declared.flag) == near);
        let is_close = |near: &&Declared| {
            near.flag.eq_ignore_ascii_case(&word.text) || strsim::normalized_levenshtein(near.flag, &word.text) > 0.6
        };
        let own: Vec<&str> = self.declared.iter().filter(|d| !d.is_inert).map(|declared| declared.flag).collect();
        let hint = match near.filter(is_close) {
            Some(near) => format!("did you mean `{}` ({})?", near.flag, near.help),
            None if own.is_empty() => "it takes no options".to_owned(),
            None if self.declared.iter().any(|declared| declared.takes_tail) => {
                format!("an inner scheme's options go after `--`; {}'s own are {}", self.name, own.join(" "))
            }
            None => format!("its options are {}", own.join(" ")),
        };
        OptionError::new(word.span.clone(), format!("{} has no option `{}`", self.name, word.text)).with_hint(hint)
    }
}
