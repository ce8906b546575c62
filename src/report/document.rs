//! A report's content, free of any format. All its text is plain, and each renderer escapes it.

use super::figures::Drawing;

/// The briefest output in which a block appears.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    Terminal,
    /// Markdown and LaTeX.
    Text,
    Page,
    /// What the files hold in another place.
    TerminalOnly,
}

pub enum Block {
    Section(String),
    Subsection(String),
    /// The answer that a report opens with.
    Lead(String),
    Paragraph(String),
    List(Vec<String>),
    Table(Table),
    /// Shown side by side where there is room.
    Figures(Vec<Figure>),
    /// The page folds the blocks from here to the next `Unfold` under this title.
    Fold(String),
    Unfold,
}

pub struct Figure {
    pub file_name: String,
    pub caption: String,
    pub drawing: Drawing,
}

#[derive(Default)]
pub struct Document {
    pub title: String,
    blocks: Vec<(Depth, Block)>,
}

impl Document {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), blocks: Vec::new() }
    }

    pub fn add(&mut self, depth: Depth, block: Block) {
        let is_empty = match &block {
            Block::List(items) => items.is_empty(),
            Block::Figures(figures) => figures.is_empty(),
            Block::Table(table) => table.rows.is_empty(),
            _ => false,
        };
        if !is_empty {
            self.blocks.push((depth, block));
        }
    }

    pub fn section(&mut self, depth: Depth, title: impl Into<String>) {
        self.add(depth, Block::Section(title.into()));
    }

    pub fn paragraph(&mut self, depth: Depth, text: impl Into<String>) {
        self.add(depth, Block::Paragraph(text.into()));
    }

    pub fn table(&mut self, depth: Depth, table: Table) {
        self.add(depth, Block::Table(table));
    }

    pub fn blocks(&self, depth: Depth) -> impl Iterator<Item = &Block> {
        self.blocks
            .iter()
            .filter(move |(own, _)| *own <= depth || (*own, depth) == (Depth::TerminalOnly, Depth::Terminal))
            .map(|(_, block)| block)
    }

    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.blocks(Depth::Page).flat_map(|block| if let Block::Figures(figures) = block { &figures[..] } else { &[] })
    }
}

#[derive(Clone, Default)]
pub struct Cell {
    pub text: String,
    /// Makes the column right-aligned, and sorts it.
    pub number: Option<f64>,
    /// Follows a number, in a place of its own so that marked and unmarked numbers line up.
    pub mark: Option<&'static str>,
    pub is_strong: bool,
    /// From 0 to 1: how dark the page paints it.
    pub shade: f64,
}

impl Cell {
    pub fn number(value: f64, text: String) -> Self {
        Self { text, number: Some(value), ..Self::default() }
    }

    pub fn count(count: impl std::fmt::Display) -> Self {
        let text = count.to_string();
        Self { number: text.parse().ok(), text: text.replace('-', "−"), ..Self::default() }
    }

    /// The text with its mark, for a font of fixed width.
    pub fn marked_text(&self) -> String {
        self.mark.map_or_else(|| self.text.clone(), |mark| format!("{} {mark:1}", self.text))
    }

    #[must_use]
    pub fn strong_if(self, is_strong: bool) -> Self {
        Self { is_strong, ..self }
    }

    #[must_use]
    pub fn shaded(self, shade: f64) -> Self {
        Self { shade, ..self }
    }
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// The first column names the rows.
#[derive(Clone, Default)]
pub struct Table {
    pub caption: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    pub note: String,
}

impl Table {
    pub fn new<T: Into<String>>(caption: impl Into<String>, header: impl IntoIterator<Item = T>) -> Self {
        Self { caption: caption.into(), header: header.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    #[must_use]
    pub fn with_rows(self, rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        Self { rows: rows.into_iter().collect(), ..self }
    }

    #[must_use]
    pub fn with_note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    /// Drops the columns that no row fills.
    #[must_use]
    pub fn without_empty_columns(mut self) -> Self {
        for column in (0..self.header.len()).rev() {
            if self.rows.iter().all(|row| row[column].text.is_empty()) {
                self.header.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| row[column].number.is_some())
    }
}
