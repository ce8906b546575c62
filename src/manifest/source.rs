//! A manifest's text: reading it, parsing it and pointing into it.

use super::problem::Site;
use super::{Invalid, Manifest, Place, Problem, did_you_mean};
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde::Deserialize;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use toml::Spanned;
use toml::de::{DeValue, ValueDeserializer};

const MAX_BYTES: u64 = 8 << 20;
const MAX_PROBLEMS: usize = 50;

pub struct Source {
    /// The name in messages.
    pub path: PathBuf,
    /// The folder that the manifest's paths start from.
    pub folder: PathBuf,
    pub text: String,
    /// The text of the claims file, if it is not to be read from its path.
    pub claims: Option<String>,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        let path = path.into();
        Self { folder: path.parent().unwrap_or(Path::new("")).to_owned(), path, text: text.into(), claims: None }
    }

    pub fn read(path: &Path) -> Result<Self, Invalid> {
        let refuse = |cause: String| Invalid(format!("error: cannot read the manifest {}: {cause}", path.display()));
        Ok(Self::new(path, read_text(path).map_err(refuse)?))
    }

    /// The manifest without its faulty keys, which are added to `problems`. Only bad syntax leaves nothing to check.
    pub fn parse(&self, problems: &mut Vec<Problem>) -> Result<Manifest, Invalid> {
        let mut tree = self.tree().map_err(|error| self.explain(&[self.syntax_problem(&error)]))?;
        loop {
            let error = match Manifest::deserialize(ValueDeserializer::from(tree.clone())) {
                Ok(manifest) => return Ok(manifest),
                Err(error) => error,
            };
            let span = error.span().unwrap_or_default();
            problems.push(key_problem(error.message(), span.clone()));
            if problems.len() > MAX_PROBLEMS || !remove_key_at(tree.get_mut(), &span) {
                return Err(self.explain(problems));
            }
        }
    }

    /// Shows each problem under its line, in the order of the file.
    pub fn explain(&self, problems: &[Problem]) -> Invalid {
        let tree = self.tree().ok();
        let mut sited: Vec<_> = problems.iter().map(|problem| (self.span(tree.as_ref(), problem), problem)).collect();
        sited.sort_by_key(|(span, _)| span.start);
        let mut seen = std::collections::HashSet::new();
        sited.retain(|(span, problem)| seen.insert((span.clone(), &problem.message)));
        let mut texts: Vec<_> = sited.iter().take(MAX_PROBLEMS).map(|(span, p)| self.render(span.clone(), p)).collect();
        if sited.len() > MAX_PROBLEMS {
            texts.push(format!("Only the first {MAX_PROBLEMS} errors are shown."));
        }
        Invalid(texts.join("\n\n"))
    }

    fn tree(&self) -> Result<Spanned<DeValue<'_>>, toml::de::Error> {
        let table = toml::de::DeTable::parse(&self.text)?;
        Ok(Spanned::new(table.span(), DeValue::Table(table.into_inner())))
    }

    fn render(&self, span: Range<usize>, problem: &Problem) -> String {
        let path = self.path.display().to_string();
        let span = self.text.floor_char_boundary(span.start)..self.text.ceil_char_boundary(span.end);
        let mark = AnnotationKind::Primary.span(span).label(problem.hint.as_deref());
        let snippet = Snippet::source(&self.text).path(&path).annotation(mark);
        Renderer::plain().render(&[Level::ERROR.primary_title(&problem.message).element(snippet)])
    }

    fn span(&self, tree: Option<&Spanned<DeValue>>, problem: &Problem) -> Range<usize> {
        let find = |place| tree.map_or(0..0, |tree| span_of(tree, place));
        match &problem.site {
            Site::Bytes(span) => span.clone(),
            Site::Value(place) => find(place),
            Site::Within(place, text, part) => {
                let whole = find(place);
                // A string with escapes or placeholders is not there letter for letter.
                let start = self.text[whole.clone()].find(text.as_str()).map(|at| whole.start + at);
                start.map_or(whole, |start| start + part.start..start + part.end.min(text.len()))
            }
        }
    }

    fn syntax_problem(&self, error: &toml::de::Error) -> Problem {
        let span = error.span().unwrap_or_default();
        let start = self.text[..self.text.floor_char_boundary(span.start)].rfind('\n').map_or(0, |at| at + 1);
        let line = self.text[start..].lines().next().unwrap_or_default();
        let hint = if line.contains(['“', '”', '‘', '’']) {
            Some("use straight quotes, not curly ones")
        } else if line.starts_with("```") {
            Some("remove the Markdown fence")
        } else if line.contains('\u{a0}') {
            Some("this line has a no-break space; type a plain one")
        } else if line.contains('\\') || line.matches('"').count() > 2 {
            Some("text with backslashes or double quotes goes in single quotes: '...'")
        } else {
            None
        };
        let message = format!("this is not valid TOML: {}", error.message());
        Problem { site: Site::Bytes(span), message, hint: hint.map(str::to_owned) }
    }
}

/// A small text file, in UTF-8 or with a byte-order mark. Other bytes, as in an old editor's comments, become U+FFFD.
pub fn read_text(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    let decoder = |file| encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(file);
    let read = File::open(path).and_then(|file| decoder(file).take(MAX_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| error.to_string())? as u64 > MAX_BYTES {
        return Err(format!("it is over the limit of {} MB; is it a data file?", MAX_BYTES >> 20));
    }
    Ok(String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n"))
}

/// The value at `place`, or as near to it as the file goes.
fn span_of(tree: &Spanned<DeValue>, place: &Place) -> Range<usize> {
    let mut value = tree;
    for step in &place.0 {
        let position = || step.parse::<usize>().ok().and_then(|position| value.get_ref().get(position));
        let Some(inner) = value.get_ref().get(step.as_str()).or_else(position) else { break };
        value = inner;
    }
    value.span()
}

/// Removes the innermost key that covers `span`, so that parsing can go on to the next fault.
fn remove_key_at(value: &mut DeValue, span: &Range<usize>) -> bool {
    match value {
        DeValue::Array(items) => items.iter_mut().any(|item| remove_key_at(item.get_mut(), span)),
        DeValue::Table(table) => {
            if table.iter_mut().any(|(_, value)| remove_key_at(value.get_mut(), span)) {
                return true;
            }
            let covers = |outer: Range<usize>| outer.contains(&span.start);
            let key = table.iter().find(|(key, value)| covers(key.span()) || covers(value.span()));
            key.map(|(key, _)| key.clone()).is_some_and(|key| table.remove(&key).is_some())
        }
        _ => false,
    }
}

/// Rewords serde's message. It lists the valid names between backticks.
fn key_problem(message: &str, span: Range<usize>) -> Problem {
    let unknown = |prefix: &str, noun: &str| {
        let (word, valid) = message.strip_prefix(prefix)?.rsplit_once("`, expected")?;
        Some((format!("unknown {noun} `{word}`"), did_you_mean(word, valid.split('`').skip(1).step_by(2))))
    };
    let plain = || {
        let words = [("u32", "a whole number, 0 or more"), ("i32", "a whole number"), ("f64", "a number")];
        let message = words.iter().fold(message.to_owned(), |text, (rust, plain)| text.replace(rust, plain));
        let hints = [
            ("map, expected a sequence", "a list of tables takes double brackets, as in [[datasets]]"),
            ("`, expected a string", "put it in quotes"),
            ("\", expected a whole number", "write a number, without quotes"),
            ("\", expected a number", "write a number, without quotes"),
        ];
        let hint = hints.iter().find(|(sign, _)| message.contains(sign)).map(|&(_, hint)| hint.to_owned());
        (message.replace("a sequence", "a list").replace("type: map", "type: table"), hint)
    };
    let reworded = unknown("unknown field `", "key").or_else(|| unknown("unknown variant `", "choice"));
    let (message, hint) = reworded.unwrap_or_else(plain);
    Problem { site: Site::Bytes(span), message, hint }
}
