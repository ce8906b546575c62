//! Results for people and for programs.
//!
//! The [`sections`] put an analysis into one [`document`], which is then rendered to the terminal, Markdown, LaTeX
//! and HTML.

mod csv_files;
mod document;
mod figures;
mod render;
mod scheme_reference;
mod sections;
mod weka_arff;
mod wording;

pub use csv_files::spreadsheet_text;
pub use document::{Cell, Depth, Document, Table};
pub use render::{markdown, terminal};
pub use scheme_reference::{describe_component, list_components, reference_page};

use crate::analysis::{Analysis, Study};

pub struct Rendered {
    pub terminal: String,
    /// Why some verdicts are withheld.
    pub notices: Vec<String>,
    /// Each file's name and content.
    pub files: Vec<(String, Vec<u8>)>,
}

pub fn render(study: &Study) -> Rendered {
    let analysis = Analysis::new(study);
    let notices = sections::notices(&analysis);
    let (mut files, document) = rayon::join(|| csv_files::all(&analysis), || sections::document(&analysis, &notices));
    let texts = [
        ("report.md".to_owned(), render::markdown(&document)),
        ("report.tex".to_owned(), render::latex(&document)),
        ("report.html".to_owned(), render::html(&document)),
        ("weka.arff".to_owned(), weka_arff::results(&analysis)),
    ];
    let figures = document.figures().map(|figure| (figure.file_name.clone(), figure.drawing.standalone()));
    files.extend(texts.into_iter().chain(figures).map(|(name, text)| (name, text.into_bytes())));
    Rendered { terminal: render::terminal(&document), notices, files }
}
