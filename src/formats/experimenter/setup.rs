//! An experiment's setup, saved as XML.

use crate::formats::{ReadError, Result};
use roxmltree::{Document, Node, ParsingOptions};
use std::path::Path;

pub enum Resampling {
    CrossValidation { folds: u32 },
    Split { train_percent: f64 },
}

pub struct Setup {
    pub notes: String,
    pub datasets: Vec<String>,
    pub first_run: u32,
    pub runs: u32,
    pub resampling: Resampling,
    pub is_class_first: bool,
    pub is_regression: bool,
    /// Counted from 0.
    pub positive: usize,
    /// Each scheme's class and option words.
    pub schemes: Vec<Vec<String>>,
}

/// Every element is an `<object name class>`.
#[derive(Clone, Copy)]
struct Object<'a> {
    node: Node<'a, 'a>,
    path: &'a Path,
}

impl<'a> Object<'a> {
    fn children(self) -> impl Iterator<Item = Self> {
        self.node.children().filter(Node::is_element).map(move |node| Self { node, ..self })
    }

    fn find(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.node.attribute("name") == Some(name))
    }

    fn child(self, name: &str) -> Result<Self> {
        self.find(name).ok_or_else(|| self.error(format!("`{name}` is missing")))
    }

    /// A list's items are named 0, 1, ..., in any order.
    fn items(self) -> Vec<Self> {
        let mut items: Vec<Self> = self.children().collect();
        items.sort_by_key(|item| item.node.attribute("name").and_then(|name| name.parse::<usize>().ok()));
        items
    }

    fn class(self) -> &'a str {
        self.node.attribute("class").unwrap_or_default()
    }

    fn text(self) -> &'a str {
        self.node.text().unwrap_or_default()
    }

    fn is_true(self, name: &str) -> bool {
        self.find(name).is_some_and(|child| child.text().trim() == "true")
    }

    fn options(self) -> Vec<String> {
        let words = self.find("options").map(Self::items).unwrap_or_default();
        words.iter().map(|word| word.text().to_owned()).filter(|word| !word.is_empty()).collect()
    }

    fn number<T: std::str::FromStr>(self, text: &str) -> Result<T> {
        text.trim().parse().map_err(|_| self.error(format!("`{text}` is not a usable number")))
    }

    fn error(self, message: String) -> ReadError {
        ReadError::at(self.path, self.node.document().text_pos_at(self.node.range().start).row.into(), message)
    }
}

/// A component's own words, and those after `--`.
fn cut(words: &[String]) -> (&[String], &[String]) {
    words.iter().position(|word| word == "--").map_or((words, &[]), |at| (&words[..at], &words[at + 1..]))
}

fn value<'a>(words: &'a [String], flag: &str) -> Option<&'a str> {
    words.windows(2).find(|pair| pair[0] == flag).map(|pair| pair[1].as_str())
}

impl Setup {
    pub fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path).map_err(|error| ReadError::unreadable(path, error))?;
        let document = Document::parse_with_options(&text, ParsingOptions { allow_dtd: true, ..Default::default() })
            .map_err(|error| ReadError::at(path, error.pos().row.into(), format!("this is not valid XML: {error}")))?;
        let root = Object { node: document.root_element(), path };
        if !root.class().ends_with("Experiment") {
            return Err(root.error("this is not a setup of Weka's Experimenter".to_owned()));
        }
        let producer = root.child("resultProducer")?;
        let options = producer.options();
        let (own, evaluator) = cut(&options);
        let (evaluator, placeholder) = cut(evaluator);
        let evaluator_class = value(own, "-W").unwrap_or("ClassifierSplitEvaluator");
        let resampling = resampling(producer, own)?;
        let is_regression = evaluator_class.ends_with("RegressionSplitEvaluator");
        if !is_regression && evaluator_class.rsplit('.').next() != Some("ClassifierSplitEvaluator") {
            return Err(producer.error(format!("`{evaluator_class}` has no counterpart here")));
        }
        let schemes = if root.is_true("usePropertyIterator") {
            let varied = root.child("propertyPath")?;
            if varied.items().last().and_then(|last| last.find("property")).map(Object::text) != Some("classifier") {
                return Err(varied.error("the experiment varies something other than the classifier".to_owned()));
            }
            let words = |scheme: Object| [vec![scheme.class().to_owned()], scheme.options()].concat();
            root.child("propertyArray")?.items().into_iter().map(words).collect()
        } else {
            vec![[&[value(evaluator, "-W").unwrap_or("ZeroR").to_owned()], placeholder].concat()]
        };
        let run = |name: &str| root.child(name).and_then(|run| run.number::<u32>(run.text()));
        let (first_run, last_run) = (run("runLower")?, run("runUpper")?);
        Ok(Self {
            notes: root.find("notes").map_or("", Object::text).trim().to_owned(),
            datasets: root.child("datasets")?.items().iter().map(|file| file.text().trim().to_owned()).collect(),
            first_run,
            runs: last_run.saturating_add(1).saturating_sub(first_run),
            resampling,
            is_class_first: root.is_true("classFirst"),
            is_regression,
            positive: producer.number::<usize>(value(evaluator, "-C").unwrap_or("1"))?.saturating_sub(1),
            schemes,
        })
    }
}

fn resampling(producer: Object, words: &[String]) -> Result<Resampling> {
    match producer.class().rsplit('.').next().unwrap_or_default() {
        "CrossValidationResultProducer" => {
            Ok(Resampling::CrossValidation { folds: producer.number(value(words, "-X").unwrap_or("10"))? })
        }
        "RandomSplitResultProducer" if words.iter().any(|word| word == "-R") => Err(producer
            .error("a split that keeps the rows' order has no counterpart here".to_owned())
            .with_hint("cut the file in two, and give the second part as `test`")),
        "RandomSplitResultProducer" => {
            Ok(Resampling::Split { train_percent: producer.number(value(words, "-P").unwrap_or("66"))? })
        }
        other => Err(producer
            .error(format!("`{other}` has no counterpart here"))
            .with_hint("cross-validation and random splits can be imported")),
    }
}
