//! Reading one classifier's folds from a shelf.

use super::section::{Entry, Raw};
use super::shelf::ATTEMPTS;
use super::{Finished, Index, Key, Shelf};
use crate::evaluation::design::Design;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, ErrorKind, Seek, SeekFrom};
use std::sync::Arc;

/// The stored folds of one classifier on one data set, by their numbers in a design.
pub struct Pair<'a> {
    shelf: &'a Shelf,
    index: Arc<Index>,
    classifier: Key,
    design: Design,
    slots: Vec<Option<Slot>>,
    /// How many folds of each section are still to be taken. Its body is held until they are.
    untaken: HashMap<usize, usize>,
    bodies: HashMap<usize, Vec<u8>>,
}

#[derive(Clone, Copy)]
struct Slot {
    entry: Entry,
    section: usize,
    start: usize,
}

impl<'a> Pair<'a> {
    pub fn new(shelf: &'a Shelf, index: Arc<Index>, classifier: Key, design: Design) -> Self {
        let mut slots: Vec<Option<Slot>> = vec![None; design.fold_count()];
        for (section, located) in index.sections.get(&classifier).into_iter().flatten().enumerate() {
            let mut start = 0;
            for &entry in &located.header.entries {
                if let Some(number) = design.number(entry.id())
                    && slots[number].is_none_or(|known| entry.is_ok() && !known.entry.is_ok())
                {
                    slots[number] = Some(Slot { entry, section, start });
                }
                start += entry.length();
            }
        }
        let mut untaken = HashMap::new();
        slots.iter().flatten().for_each(|slot| *untaken.entry(slot.section).or_default() += 1);
        Self { shelf, index, classifier, design, slots, untaken, bodies: HashMap::new() }
    }

    /// How long the fold took, if it has predictions.
    pub fn seconds(&self, number: usize) -> Option<f64> {
        self.slots[number].filter(|slot| slot.entry.is_ok()).map(|slot| slot.entry.seconds())
    }

    pub fn has_failed(&self, number: usize) -> bool {
        self.slots[number].is_some_and(|slot| !slot.entry.is_ok())
    }

    /// Reads a fold, if it is stored. Taking folds in order holds little in memory.
    pub fn take(&mut self, number: usize) -> io::Result<Option<Finished>> {
        for _ in 1..ATTEMPTS {
            match self.try_take(number) {
                Err(_) => *self = Self::new(self.shelf, Arc::new(self.shelf.index()?), self.classifier, self.design),
                taken => return taken,
            }
        }
        self.try_take(number)
    }

    fn try_take(&mut self, number: usize) -> io::Result<Option<Finished>> {
        let Some(Slot { entry, section, start }) = self.slots[number] else { return Ok(None) };
        let body = self.bodies.remove(&section).map_or_else(|| self.read_body(section), Ok)?;
        let finished = body.get(start..).and_then(|rest| entry.decode(rest)).ok_or(ErrorKind::InvalidData)?;
        let untaken = self.untaken.entry(section).or_default();
        *untaken = untaken.saturating_sub(1);
        if *untaken > 0 {
            self.bodies.insert(section, body);
        }
        Ok(Some(finished))
    }

    fn read_body(&self, section: usize) -> io::Result<Vec<u8>> {
        let located = &self.index.sections[&self.classifier][section];
        let mut file = File::open(&self.index.files[located.file])?;
        file.seek(SeekFrom::Start(located.offset))?;
        let available = file.metadata()?.len().saturating_sub(located.offset);
        let raw = Raw::read(&mut file, available)?.filter(|raw| raw.is_intact(self.shelf.key));
        raw.ok_or(ErrorKind::InvalidData)?.body(&located.header)
    }
}
