//! A data set with its folds, and the first reading that checks it.

use super::locate::Entry;
use super::prepare::{Prepared, Recipe};
use super::{Contender, flaws, memory};
use crate::evaluation::design::{Design, Method, Ties};
use crate::manifest::{Place, Problem, Procedure, Program};
use crate::store::{Key, KeyBuilder};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// Data sets stay in memory while together they have no more cells than this, or than three of the largest.
const FEW_CELLS: usize = 1 << 20;
/// Beyond this many cells, only one stays.
const MANY_CELLS: usize = 1 << 25;

/// One row of the result tables. A learning curve has one for each size.
pub struct Set {
    pub name: String,
    /// The name without a learning curve's size.
    pub base_name: String,
    pub(super) place: Place,
    pub design: Design,
    pub timeout: Option<Duration>,
    /// The hash of the prepared data.
    pub content: Key,
    /// The key of its shelf in the cache: the data and how they are split.
    pub key: Key,
    pub cells: usize,
    pub positive: Option<usize>,
    pub class_name: String,
    /// The rows of each class; none for a numeric class.
    pub class_counts: Vec<(String, usize)>,
    pub row_count: usize,
    pub notices: Vec<String>,
    /// For each classifier, why it cannot run here.
    pub obstacles: Vec<Option<String>>,
    /// For each classifier, whether it gives every row the same answer here.
    pub(super) is_blind: Vec<bool>,
    data: Arc<Supply>,
}

struct Supply {
    recipe: Recipe,
    held: Mutex<Option<Arc<Prepared>>>,
}

impl Set {
    /// The data, read again unless they were small enough to hold.
    pub fn load(&self) -> Result<Arc<Prepared>, String> {
        if let Some(held) = self.data.held.lock().unwrap_or_else(PoisonError::into_inner).clone() {
            return Ok(held);
        }
        let prepared = self.data.recipe.prepare().ok().filter(|again| Key::of_dataset(&again.data) == self.content);
        let same = prepared.filter(|again| shelf_key(self.content, &self.design, &again.ties) == self.key);
        same.map(Arc::new).ok_or_else(|| format!("the data of `{}` changed during the run", self.name))
    }

    pub fn is_regression(&self) -> bool {
        self.class_counts.is_empty()
    }
}

fn shelf_key(content: Key, design: &Design, ties: &Ties) -> Key {
    let (kind, numbers) = match ties {
        Ties::None => ("none", &[][..]),
        Ties::Groups(groups) => ("groups", &groups[..]),
        Ties::Times(times) => ("times", &times[..]),
        Ties::TestFrom(row) => ("test", std::slice::from_ref(row)),
    };
    KeyBuilder::default().key(content).bytes(design.identity()).bytes(kind).codes(numbers).finish()
}

/// Reads the data sets one after another, and holds on to a few.
pub struct Survey<'a> {
    contenders: &'a [Contender],
    seeks_flaws: bool,
    sets: Vec<Set>,
    warnings: Vec<String>,
    held_cells: usize,
}

impl<'a> Survey<'a> {
    pub fn new(contenders: &'a [Contender], seeks_flaws: bool) -> Self {
        Self { contenders, seeks_flaws, sets: Vec::new(), warnings: Vec::new(), held_cells: 0 }
    }

    pub fn finish(self) -> (Vec<Set>, Vec<String>) {
        (self.sets, self.warnings)
    }

    pub fn add(&mut self, entry: &Entry, files: Vec<PathBuf>, procedure: &Procedure) -> Result<(), Vec<Problem>> {
        if self.held_cells > MANY_CELLS {
            self.sets.iter().for_each(|set| *set.data.held.lock().unwrap_or_else(PoisonError::into_inner) = None);
            self.held_cells = 0;
        }
        let Procedure { design, keeps_duplicates_together, timeout, .. } = *procedure;
        let recipe = Recipe { entry: entry.clone(), files, method: design.method, keeps_duplicates_together };
        let prepared = Arc::new(recipe.prepare()?);
        tracing::info!("read {} from {}", entry.name, recipe.files[0].display());
        let (data, mut notices) = (&prepared.data, prepared.notices.clone());
        let cells = data.row_count() * (data.table().columns().len() + 1);
        check_room(cells).map_err(|message| vec![entry.files_place().problem(message)])?;
        let design =
            fit_design(procedure, &prepared, &mut notices).map_err(|m| vec![entry.files_place().problem(m)])?;
        let seek_flaws =
            || if self.seeks_flaws { flaws::of_data(&prepared, &design, &mut notices) } else { Vec::new() };
        let (found, content) = rayon::join(seek_flaws, || Key::of_dataset(data));
        self.warnings.extend(found.into_iter().map(|flaw| format!("{}: {flaw}", entry.name)));
        let largest = self.sets.iter().map(|set| set.cells).fold(cells, usize::max);
        let is_held = self.held_cells == 0 || self.held_cells + cells <= (3 * largest).clamp(FEW_CELLS, MANY_CELLS);
        self.held_cells += if is_held { cells } else { 0 };
        let supply = Arc::new(Supply { recipe, held: Mutex::new(is_held.then(|| prepared.clone())) });

        let all = data.view_all();
        let is_blind = |contender: &Contender| match &contender.classifier.program {
            Program::Scheme(scheme) => scheme.ignores_attributes(all.rows()),
            Program::Command(_) => false,
        };
        let sizes = procedure.train_sizes.iter().map(|&size| Some(size as usize));
        for train_size in sizes.chain(procedure.train_sizes.is_empty().then_some(None)) {
            let design = Design { train_size, ..design };
            self.sets.push(Set {
                name: train_size.map_or_else(|| entry.name.clone(), |size| format!("{}@{size}", entry.name)),
                base_name: entry.name.clone(),
                place: entry.place.clone(),
                design,
                timeout,
                content,
                key: shelf_key(content, &design, &prepared.ties),
                cells,
                positive: prepared.positive,
                class_name: data.class().name().to_owned(),
                class_counts: data.class().labels().iter().cloned().zip(flaws::class_counts(data)).collect(),
                row_count: data.row_count(),
                notices: std::mem::take(&mut notices),
                obstacles: self.contenders.iter().map(|contender| contender.obstacle(&all)).collect(),
                is_blind: self.contenders.iter().map(is_blind).collect(),
                data: supply.clone(),
            });
        }
        Ok(())
    }
}

/// Training needs at least a rank for each cell, beside the data themselves.
fn check_room(cells: usize) -> Result<(), String> {
    let bytes = cells * size_of::<u32>();
    if cells <= FEW_CELLS || memory::has_room(bytes) {
        return Ok(());
    }
    Err(format!("the data leave too little memory to train in, which takes {} MB more; `subsample` them", bytes >> 20))
}

/// Checks that the data can be split as asked, and drops repeats that would all be the same.
fn fit_design(procedure: &Procedure, prepared: &Prepared, notices: &mut Vec<String>) -> Result<Design, String> {
    let (mut design, Prepared { data, ties, .. }) = (procedure.design, prepared);
    let distinct = |numbers: &[u32]| numbers.iter().collect::<rustc_hash::FxHashSet<_>>().len();
    let folds = design.method.folds();
    let (available, needed, units) = match ties {
        Ties::Groups(groups) => (distinct(groups), folds.max(2), "groups"),
        Ties::Times(times) => (distinct(times), folds + 1, "different times"),
        Ties::None | Ties::TestFrom(_) => (data.row_count(), folds.max(2), "rows"),
    };
    if available < needed {
        let way_out = if folds > 2 && available >= 2 { "; lower `folds`" } else { "" };
        return Err(format!("{} needs {needed} {units}, and there are {available}{way_out}", design.describe()));
    }
    if matches!((ties, design.method), (Ties::Groups(_), Method::CrossValidation { .. })) && available == folds {
        notices.push("each fold is one group, so there is one run: repeats would be no evidence".to_owned());
        design.runs = 1;
    }
    if folds == 1 || !procedure.train_sizes.is_empty() {
        let needed = procedure.train_sizes.last().map_or(1, |&size| size as usize);
        for split in design.all_splits(data, ties) {
            if split.test.is_empty() || split.train.is_empty() {
                return Err(format!("{} leaves no rows to train or to test on", design.describe()));
            } else if split.train.len() < needed {
                return Err(format!("`train_sizes` asks for {needed} rows, and a fold has {}", split.train.len()));
            }
        }
    }
    Ok(design)
}
