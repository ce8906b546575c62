//! Flaws that leave an experiment valid but its conclusions unsound. Each warning says what to do.

use super::{Contender, Prepared, Set, groups};
use crate::data::{Column, Dataset, Kind};
use crate::evaluation::design::{Design, Ties};
use std::collections::HashMap;

/// With fewer rows, what looks like a flaw may well be chance.
const ENOUGH_ROWS: usize = 20;
const ENOUGH_COPIES: f64 = 8.0;
const ENOUGH_CLASS_ROWS: usize = 5;
const SAMPLED_ROWS: [usize; 2] = [30, 500];
/// The shares of test rows with a copy among the training rows, beyond chance, that earn a notice and a warning.
const NOTABLE_COPIES: f64 = 0.01;
const HARMFUL_COPIES: f64 = 0.2;
/// The majority class's share from which accuracy says little.
const HEAVY_IMBALANCE: f64 = 0.9;

pub fn class_counts(data: &Dataset) -> Vec<usize> {
    let mut counts = vec![0; data.class().labels().len()];
    if data.class().is_nominal() {
        (0..data.row_count() as u32).filter_map(|row| data.class().code(row)).for_each(|class| counts[class] += 1);
    }
    counts
}

pub fn of_classifiers(contenders: &[Contender], sets: &[Set]) -> Vec<String> {
    let mut warnings = Vec::new();
    let (mut first_with_key, mut baseline, mut has_lookalikes) = (HashMap::new(), None, false);
    for (position, contender) in contenders.iter().enumerate() {
        let (name, first) = (contender.name(), *first_with_key.entry(contender.key).or_insert(position));
        if first != position {
            let other = contenders[first].name();
            warnings.push(format!("`{name}` is the same as `{other}` once defaults are spelled out. Remove one."));
        }
        let runs_on: Vec<_> = sets.iter().filter(|set| set.obstacles[position].is_none()).collect();
        let blind: Vec<_> = runs_on.iter().filter(|set| set.is_blind[position]).map(|set| &set.name[..]).collect();
        if blind.is_empty() {
            continue;
        } else if contender.canonical.ends_with(".ZeroR") && !contender.canonical.contains(' ') {
            baseline = Some(name);
            continue;
        }
        let place = if blind.len() == runs_on.len() { String::new() } else { format!(" of {}", blind.join(", ")) };
        let cause = match contender.canonical.contains(".ZeroR") {
            true => "it is ZeroR in disguise. Give it real members, with -W or -B.",
            false => "like ZeroR, it always gives the same answer. Use a scheme that suits these attributes.",
        };
        warnings.push(format!("`{name}` ignores every attribute{place}: {cause}"));
        has_lookalikes = true;
    }
    // Whoever names ZeroR itself wants a baseline, so it is mentioned only to complete the list.
    let baseline = baseline.filter(|_| has_lookalikes);
    warnings.extend(
        baseline.map(|name| format!("`{name}` ignores every attribute too. Keep it as the one such baseline.")),
    );
    warnings
}

/// The position and share of a class that has nearly all the rows.
fn dominant_class(counts: impl Iterator<Item = usize> + Clone) -> Option<(usize, f64)> {
    let (class, most) = counts.clone().enumerate().max_by_key(|&(_, count)| count)?;
    Some((class, most as f64 / counts.sum::<usize>() as f64)).filter(|&(_, share)| share >= HEAVY_IMBALANCE)
}

pub fn is_heavily_imbalanced(data: &Dataset) -> bool {
    dominant_class(class_counts(data).into_iter()).is_some()
}

/// The warning for a set that is ranked by accuracy, if one class dominates it.
pub fn of_ranking_by_accuracy(set: &Set) -> Option<String> {
    let (class, share) =
        dominant_class(set.class_counts.iter().map(|&(_, count)| count)).filter(|&(_, share)| share < 1.0)?;
    let (name, label, percent) = (&set.base_name, &set.class_counts[class].0, 100.0 * share);
    Some(format!(
        "{name}: accuracy ranks the classifiers, but under this imbalance always answering `{label}` scores \
         {percent:.2}%. Put \"mcc\" or \"balanced_accuracy\" first in `metrics`."
    ))
}

/// Why no score could tell one classifier from another, if that is so.
fn futility(Prepared { data, ties, .. }: &Prepared, counts: &[usize]) -> Option<&'static str> {
    let is_unlabelled = |first| (first..data.row_count() as u32).all(|row| data.class().is_missing(row));
    if data.table().columns().is_empty() {
        Some("there is no attribute besides the class. Check `ignore`, and the columns that `tenfold inspect` shows.")
    } else if counts.iter().filter(|&&count| count > 0).count() == 1 {
        Some("every row has the same class, so there is nothing to learn. Check `class`, `relabel` and `exclude`.")
    } else if matches!(*ties, Ties::TestFrom(first) if is_unlabelled(first)) {
        Some("no test row has a class, so nothing can be scored. `tenfold predictions` prints the answers.")
    } else {
        None
    }
}

pub fn of_data(prepared: &Prepared, design: &Design, notices: &mut Vec<String>) -> Vec<String> {
    let (data, counts) = (&prepared.data, class_counts(&prepared.data));
    if let Some(futility) = futility(prepared, &counts) {
        return vec![futility.to_owned()];
    }
    let mut warnings = Vec::new();
    if let Some(class) = prepared.positive.filter(|&class| counts[class] < design.method.folds()) {
        let (count, label, folds) = (counts[class], &data.class().labels()[class], design.method.folds());
        let advice =
            if count < 2 { "More such rows are needed.".to_owned() } else { format!("Set `folds = {count}`.") };
        warnings.push(format!(
            "there are fewer positive rows than folds ({count} `{label}`, {folds} folds), so some folds test none. {advice}"
        ));
    }
    if design.runs > 1 && design.method.folds() == data.row_count() {
        warnings.push(
            "with one row a fold, every run has the same folds, and repeats are no evidence. Set `runs = 1`."
                .to_owned(),
        );
    }
    if data.row_count() < ENOUGH_ROWS {
        return warnings;
    }
    let columns = || data.table().columns().iter();
    let (ids, others): (Vec<_>, Vec<_>) = columns().partition(|column| looks_like_row_id(column));
    let leaks: Vec<_> = others.into_iter().filter(|column| separates(column, data.class(), &counts)).collect();
    let findings = [
        (ids, "looks like a row id, which lets a classifier learn the order of the file. Add it to `ignore`."),
        (leaks, "alone separates the classes. If it would not be known in real use, add it to `ignore`."),
    ];
    for (columns, finding) in findings.iter().filter(|(columns, _)| !columns.is_empty()) {
        let names: Vec<_> = columns.iter().take(10).map(|column| format!("`{}`", column.name())).collect();
        let more =
            if columns.len() > names.len() { format!(" and {} more", columns.len() - 10) } else { String::new() };
        warnings.push(format!("{}{}{more} {finding}", if names.len() > 1 { "each of " } else { "" }, names.join(", ")));
    }
    let share = copied_share(prepared, design, &groups::duplicates(data.table()));
    let is_slight = share < NOTABLE_COPIES || share * (data.row_count() as f64) < ENOUGH_COPIES;
    let by_chance = || copied_share(prepared, design, &groups::chance_duplicates(data.table()));
    let excess = if is_slight { 0.0 } else { share - by_chance() };
    if excess >= NOTABLE_COPIES {
        let advice = match prepared.ties {
            Ties::None => "Set `keep_duplicates_together = true` under [evaluation].",
            _ => "Remove the copies, unless they would recur in real use.",
        };
        let finding = format!("{:.1}% of test rows have a duplicate among the training rows. {advice}", 100.0 * share);
        if excess >= HARMFUL_COPIES { &mut warnings } else { notices }.push(finding);
    }
    warnings
}

/// The share of the first run's test rows that have a copy among their training rows.
fn copied_share(Prepared { data, ties, .. }: &Prepared, design: &Design, groups: &[u32]) -> f64 {
    if groups.last() == Some(&(groups.len() as u32 - 1)) {
        return 0.0;
    }
    let (mut copied, mut tested) = (0, 0);
    for split in design.splits(data, ties, design.first_run).take(20) {
        let mut is_trained = vec![false; groups.len()];
        split.train.iter().for_each(|&row| is_trained[groups[row as usize] as usize] = true);
        copied += split.test.iter().filter(|&&row| is_trained[groups[row as usize] as usize]).count();
        tested += split.test.len();
    }
    copied as f64 / tested as f64
}

/// Every row has its own label, or its own whole number, and those are in order or nearly consecutive.
fn looks_like_row_id(column: &Column) -> bool {
    let (rows, numbers) = (column.row_count(), column.numbers());
    let is_distinct = || column.codes().of_row.iter().collect::<rustc_hash::FxHashSet<_>>().len() == rows;
    match column.kind() {
        Kind::Nominal => column.labels().len() >= rows && is_distinct(),
        Kind::Numeric if numbers.windows(2).any(|pair| pair[0] == pair[1]) => false,
        Kind::Numeric if numbers.iter().all(|number| number.fract() == 0.0) => {
            let (low, high) = numbers.iter().fold((f64::MAX, f64::MIN), |(low, high), &x| (low.min(x), high.max(x)));
            let span = (high - low + 1.0) / rows as f64;
            let is_named_so = column
                .name()
                .split(|letter: char| !letter.is_alphabetic())
                .any(|word| word.eq_ignore_ascii_case("id") || word.ends_with("Id") || word.ends_with("ID"));
            numbers.is_sorted_by(|a, b| a < b) || (span >= 1.0 && (span < 1.5 || is_named_so) && is_distinct())
        }
        _ => false,
    }
}

/// Whether a rule on this attribute alone classifies every row.
fn separates(column: &Column, class: &Column, counts: &[usize]) -> bool {
    if counts.iter().filter(|&&count| count >= ENOUGH_CLASS_ROWS).count() < 2 {
        return false;
    }
    // A sample nearly always shows that there is none.
    let steps = SAMPLED_ROWS.into_iter().map(|rows| column.row_count() / rows).filter(|&step| step > 1);
    steps.chain([1]).all(|step| separates_at(column, class, step))
}

/// The same for the rows at multiples of `step`.
fn separates_at(column: &Column, class: &Column, step: usize) -> bool {
    let rows = column.row_count();
    let labelled = || (0..rows as u32).step_by(step).filter_map(|row| Some((row, class.code(row)?)));
    if !column.is_numeric() {
        let codes = column.codes();
        let mut class_of = vec![None; codes.levels as usize + 1];
        return column.labels().len() <= rows / ENOUGH_CLASS_ROWS
            && labelled()
                .all(|(row, class)| *class_of[codes.of_row[row as usize] as usize].get_or_insert(class) == class);
    }
    // All classes but one must have a range of values to themselves. Missing values count as the highest.
    let value = |row: u32| column.numbers()[row as usize].min(f64::MAX);
    let mut ranges = vec![(f64::INFINITY, f64::NEG_INFINITY); class.labels().len()];
    labelled()
        .for_each(|(row, class)| ranges[class] = (ranges[class].0.min(value(row)), ranges[class].1.max(value(row))));
    let is_invaded = |(own, range): &(usize, &(f64, f64))| {
        labelled().any(|(row, class)| class != *own && (range.0..=range.1).contains(&value(row)))
    };
    ranges.iter().enumerate().filter(is_invaded).nth(1).is_none()
}
