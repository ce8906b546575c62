//! What the report says, section by section.

mod across;
mod answer;
mod claims;
mod dataset;
mod dataset_figures;
mod families;
mod fragility;
mod learning_curves;
mod methods;
mod notices;
mod pairwise;
mod ranking;

pub use notices::notices;

use super::document::{Block, Depth, Document, Figure};
use super::figures::Drawing;
use super::wording::Scale;
use crate::analysis::{Analysis, Contest, Study};

pub fn document(analysis: &Analysis, notices: &[String]) -> Document {
    let (study, mut document) = (analysis.study, Document::new(&analysis.study.title));
    let lead = |document: &mut Document, depth| {
        analysis.groups.iter().for_each(|group| document.add(depth, Block::Lead(answer::answer(study, group))));
    };
    lead(&mut document, Depth::Text);
    // A terminal shows its last lines, so there the data sets come first and the answer last.
    dataset::add_for_terminal(&mut document, analysis);
    ranking::add(&mut document, analysis);
    learning_curves::add(&mut document, analysis);
    if !study.warnings.is_empty() || !notices.is_empty() {
        document.section(Depth::Text, "Warnings");
        document.add(Depth::Text, Block::List([&study.warnings[..], notices].concat()));
    }
    claims::add(&mut document, analysis);
    across::add(&mut document, analysis);
    dataset::add(&mut document, analysis);
    fragility::add(&mut document, analysis);
    methods::add(&mut document, analysis);
    lead(&mut document, Depth::TerminalOnly);
    document
}

fn scale_of(study: &Study, contest: &Contest) -> Scale {
    Scale::new(contest.metric, &contest.figures, [&study.datasets[contest.dataset]].into_iter())
}

/// `parts` become the file's name, in letters that every file system takes.
fn figure(parts: &[&str], caption: impl Into<String>, drawing: Drawing) -> Figure {
    let name = parts.join("-").to_ascii_lowercase();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = words.collect::<Vec<_>>().join("-").chars().take(60).collect();
    Figure { file_name: format!("figure-{name}.svg"), caption: caption.into(), drawing }
}

/// A figure of one data set. Its number keeps apart names that differ only in what a file's name cannot hold.
fn figure_of(study: &Study, dataset: usize, kind: &str, caption: impl Into<String>, drawing: Drawing) -> Figure {
    figure(&[kind, &(dataset + 1).to_string(), &study.datasets[dataset].name], caption, drawing)
}
