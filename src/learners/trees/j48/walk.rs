//! Walking many rows down a tree together, a level at a time, so that none waits for its own last step.

use super::shape::Shape;
use crate::data::Rows;
use crate::learners::trees::parts::{Question, Values};
use std::hint::select_unpredictable;

/// How many rows walk together.
pub const BATCH: usize = 512;

/// A row on its way down, or a share of one.
#[derive(Clone, Copy)]
pub struct Piece {
    pub row: u32,
    pub node: u32,
    /// Its place in the list that is asked about.
    pub place: u32,
    pub share: f64,
}

impl Piece {
    pub fn whole(rows: &Rows, place: u32) -> Self {
        Self { row: rows.ids()[place as usize], node: 0, place, share: 1.0 }
    }
}

pub struct Walker<'a> {
    shape: &'a Shape,
    /// Each fork's test and first node, and last one for the leaves.
    turns: Vec<(Question<'a>, u32)>,
    moving: Vec<u32>,
}

impl<'a> Walker<'a> {
    pub fn new(shape: &'a Shape, values: &Values<'a>) -> Self {
        // The first fork only holds the root.
        let turns = shape.forks[1..].iter().map(|fork| (fork.test.on(values), fork.first as u32));
        Self { shape, turns: turns.chain([(Question::UNANSWERED, 0)]).collect(), moving: Vec::new() }
    }

    /// Moves each piece on to a leaf, or to a test whose value it lacks.
    pub fn advance(&mut self, pieces: &mut [Piece]) {
        self.moving.clear();
        self.moving.extend(0..pieces.len() as u32);
        let (turns, mut moving) = (&self.turns[..], &mut self.moving[..]);
        while !moving.is_empty() {
            let mut kept = 0;
            for at in 0..moving.len() {
                let piece = &mut pieces[moving[at] as usize];
                let (question, first) = &turns[(self.shape.fork_number(piece.node as usize) - 1).min(turns.len() - 1)];
                let (branch, is_known) = question.branch(piece.row);
                piece.node = select_unpredictable(is_known, first + branch, piece.node);
                moving[kept] = moving[at];
                kept += usize::from(is_known & (self.shape.fork_number(piece.node as usize) < turns.len()));
            }
            moving = &mut moving[..kept];
        }
    }
}
