//! Putting the rows of several typed files one below the other.

use super::labels::{Labels, MISSING};
use super::{Contents, ReadError, Result};
use crate::data::{Column, Kind};
use rustc_hash::FxHashMap;
use std::path::Path;

/// For each of the `expected` columns, its position among a later file's `names`.
pub fn match_columns(expected: &[&str], names: &[&str], path: &Path) -> Result<Vec<usize>> {
    let mut unused: FxHashMap<&str, usize> = names.iter().copied().zip(0..).collect();
    let error = |message: String| ReadError::new(path, message).with_hint("joined files must have the same columns");
    let find = |name: &&str| unused.remove(*name).ok_or_else(|| error(format!("the column `{name}` is absent")));
    let positions = expected.iter().map(find).collect::<Result<_>>()?;
    match unused.into_values().min() {
        Some(extra) => Err(error(format!("the column `{}` is not in the first file", names[extra]))),
        None => Ok(positions),
    }
}

pub fn join(mut parts: Vec<(&Path, Contents)>) -> Result<Contents> {
    if parts.len() == 1 {
        return Ok(parts.remove(0).1);
    }
    let first = &parts[0].1;
    let expected: Vec<&str> = first.columns.iter().map(Column::name).collect();
    let mut pieces: Vec<Vec<&Column>> = vec![Vec::new(); expected.len()];
    for (path, part) in &parts {
        let names: Vec<&str> = part.columns.iter().map(Column::name).collect();
        for ((pieces, model), at) in pieces.iter_mut().zip(&first.columns).zip(match_columns(&expected, &names, path)?)
        {
            if part.columns[at].kind() != model.kind() {
                return Err(ReadError::new(path, format!("`{}` has another type in the first file", model.name())));
            }
            pieces.push(&part.columns[at]);
        }
    }
    let weights_of = |part: &Contents| part.weights.clone().unwrap_or_else(|| vec![1.0; part.rows_per_file[0]]);
    let is_weighted = parts.iter().any(|(_, part)| part.weights.is_some());
    Ok(Contents {
        columns: pieces.iter().map(|pieces| concatenate(pieces)).collect(),
        weights: is_weighted.then(|| parts.iter().flat_map(|(_, part)| weights_of(part)).collect()),
        rows_per_file: parts.iter().map(|(_, part)| part.rows_per_file[0]).collect(),
        class_problem: first.class_problem.clone(),
    })
}

fn concatenate(pieces: &[&Column]) -> Column {
    let (name, kind) = (pieces[0].name(), pieces[0].kind());
    if pieces[0].is_numeric() {
        let numbers = pieces.iter().flat_map(|piece| piece.numbers()).copied().collect();
        if kind == Kind::Numeric {
            return Column::numeric(name, numbers);
        }
        let rows = pieces.iter().flat_map(|piece| (0..piece.row_count() as u32).map(|row| piece.weka_text(row)));
        return Column::date(name, numbers, rows.map(|text| text.trim_matches('\'').to_owned()).collect());
    }
    let (mut labels, mut codes) = (Labels::default(), Vec::new());
    for piece in pieces {
        let joined: Vec<u32> = piece.labels().iter().map(|label| labels.code(label.as_bytes())).collect();
        codes.extend(piece.codes().of_row.iter().map(|&code| joined.get(code as usize).copied().unwrap_or(MISSING)));
    }
    if kind == Kind::Text {
        Column::text(name, labels.texts(), codes)
    } else {
        Column::nominal(name, labels.texts(), codes)
    }
}
