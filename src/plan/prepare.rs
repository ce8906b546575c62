//! From a data set's files to the rows and columns that classifiers see.

use super::groups;
use super::locate::Entry;
use super::relabel::relabel;
use crate::data::{Column, Dataset};
use crate::evaluation::default_positive;
use crate::evaluation::design::{Method, Ties};
use crate::filters::spread_subsample;
use crate::formats::{self, DataFile, ReadError, ReadSettings, Task};
use crate::manifest::{OneOrMany, Problem, did_you_mean};
use std::path::PathBuf;
use std::sync::Arc;

type Result<T> = std::result::Result<T, Vec<Problem>>;

/// All that is needed to prepare a data set again.
pub struct Recipe {
    pub entry: Entry,
    pub files: Vec<PathBuf>,
    pub method: Method,
    pub keeps_duplicates_together: bool,
}

pub struct Prepared {
    pub data: Dataset,
    pub ties: Ties,
    pub positive: Option<usize>,
    /// Each row's position in the files, if some were left out.
    kept: Option<Vec<u32>>,
    /// Where the test file starts among all the files' rows; 0 without one.
    test_start: u32,
    pub notices: Vec<String>,
}

impl Prepared {
    /// The 1-based data row, in its own file, of a row that is tested.
    pub fn file_row(&self, row: u32) -> u32 {
        self.kept.as_ref().map_or(row, |kept| kept[row as usize]) - self.test_start + 1
    }
}

impl Recipe {
    pub fn prepare(&self) -> Result<Prepared> {
        let mut problems = Vec::new();
        match self.prepare_despite(&mut problems) {
            Ok(prepared) if problems.is_empty() => Ok(prepared),
            outcome => Err(problems.into_iter().chain(outcome.err().into_iter().flatten()).collect()),
        }
    }

    /// Adds unknown columns and labels to `problems` and goes on, so that all of them are reported at once.
    fn prepare_despite(&self, problems: &mut Vec<Problem>) -> Result<Prepared> {
        let Entry { written, place, .. } = &self.entry;
        let DataFile { mut columns, mut class, mut weights, rows_per_file, mut notices, .. } = self.read(problems)?;
        let all_rows = columns[class].row_count() as u32;
        let mut kept: Vec<u32> = (0..all_rows).collect();
        if let Some(key) = self.label_key() {
            self.need_labels(key, &columns[class])?;
            let relabelled;
            (relabelled, kept) = relabel(&columns[class], written, place, problems);
            columns[class] = Arc::new(relabelled);
        }
        let positive = self.positive(&columns[class], problems);
        let test_start = written.test.as_ref().and(rows_per_file.last()).map(|&rows| all_rows - rows as u32);
        let tested = kept.split_off(kept.partition_point(|&row| row < test_start.unwrap_or(all_rows)));
        let kept = [self.subsample(&columns[class], kept)?, tested.clone()].concat();
        let kept = Some(kept).filter(|kept| !kept.iter().copied().eq(0..all_rows));
        if let Some(kept) = &kept {
            columns.iter_mut().for_each(|column| *column = Arc::new(column.gather(kept)));
            weights = weights.map(|all| kept.iter().map(|&row| all[row as usize]).collect());
        }
        let mut extract = |key: &str, name: &String| {
            let position = columns.iter().position(|column| column.name() == name.trim()).filter(|&at| at != class);
            let position = position.ok_or_else(|| self.no_column(key, name, &columns))?;
            class -= usize::from(position < class);
            self.complete(key, columns.remove(position))
        };
        let ties = match (&written.group, &written.time) {
            (Some(name), _) => Some(Ties::Groups(groups::renumbered(&extract("group", name)?.codes().of_row))),
            (_, Some(name)) => Some(Ties::Times(self.times(extract("time", name)?.as_ref())?)),
            _ => None,
        };
        let data = Dataset::new(columns, class, weights);
        let rows = data.row_count() as u32;
        let ties = ties.unwrap_or_else(|| match self.method {
            Method::TestSet => Ties::TestFrom(rows - tested.len() as u32),
            Method::TimeOrdered { .. } => Ties::Times((0..rows).collect()),
            _ if self.keeps_duplicates_together => Ties::Groups(groups::duplicates(data.table())),
            _ => Ties::None,
        });
        let unlabelled = (0..rows).filter(|&row| data.class().is_missing(row)).count();
        notices.extend(
            (unlabelled > 0)
                .then(|| format!("the class is missing in {unlabelled} of {rows} rows, which are never scored")),
        );
        let positive = positive.or_else(|| default_positive(&data));
        Ok(Prepared { data, ties, positive, kept, test_start: test_start.unwrap_or(0), notices })
    }

    /// The class that the manifest calls positive.
    fn positive(&self, class: &Column, problems: &mut Vec<Problem>) -> Option<usize> {
        let Entry { written, place, .. } = &self.entry;
        let label = written.positive.as_ref()?;
        self.need_labels("positive", class).map_err(|found| problems.extend(found)).ok()?;
        let position = class.labels().iter().position(|known| known == label);
        // A new label is absent only because its rule is faulty.
        let is_explained = !problems.is_empty() && written.relabel.iter().flatten().any(|(_, new)| new == label);
        if position.is_none() && !is_explained {
            let problem = place.at("positive").problem(format!("the class `{}` has no label `{label}`", class.name()));
            problems.push(problem.hint(did_you_mean(label, class.labels().iter().map(String::as_str))));
        }
        position
    }

    /// Reads again without each unknown column.
    fn read(&self, problems: &mut Vec<Problem>) -> Result<DataFile> {
        let written = &self.entry.written;
        // Classifiers never see these, but the folds need them even if `ignore` lists them too.
        let splits_by = |name: &String| written.group.iter().chain(&written.time).any(|column| column == name);
        let mut settings = ReadSettings {
            class: written.class.clone(),
            task: written.task.or(self.label_key().map(|_| Task::Classification)),
            nominal: OneOrMany::items(&written.nominal).iter().chain(&written.group).cloned().collect(),
            text: OneOrMany::items(&written.text).to_vec(),
            missing: OneOrMany::items(&written.missing).to_vec(),
            ignore: OneOrMany::items(&written.ignore).iter().filter(|name| !splits_by(name)).cloned().collect(),
            header: written.header,
            sheet: written.sheet.clone(),
            decimal: written.decimal,
            date_format: written.date_format.clone(),
            relabelled: written.relabel.is_some(),
            ..ReadSettings::default()
        };
        let mut can_go_on = true;
        loop {
            match formats::read(&self.files, &settings) {
                Ok(DataFile { class_problem: Some(problem), .. }) if problems.is_empty() => {
                    let message = format!("{}: {problem}", self.files[0].display());
                    return Err(vec![self.entry.files_place().problem(message)]);
                }
                Ok(file) if can_go_on && file.class_problem.is_none() => return Ok(file),
                Err(ReadError { unknown_column: Some(name), message, hint, .. }) if problems.len() < 20 => {
                    problems.push(self.entry.place.at(self.key_naming(&name)).problem(message).item(&name).hint(hint));
                    can_go_on &= settings.class.take_if(|class| *class == name).is_none() && !splits_by(&name);
                    for list in [&mut settings.nominal, &mut settings.text, &mut settings.ignore] {
                        list.retain(|listed| *listed != name);
                    }
                }
                Err(mut error) if problems.is_empty() => {
                    let hint = error.hint.take();
                    return Err(vec![self.entry.files_place().problem(error.to_string()).hint(hint)]);
                }
                // Whatever else goes wrong may be only a result of the unknown columns.
                _ => return Err(Vec::new()),
            }
        }
    }

    fn key_naming(&self, column: &String) -> &'static str {
        let written = &self.entry.written;
        let lists = [
            ("class", written.class.as_slice()),
            ("group", written.group.as_slice()),
            ("nominal", OneOrMany::items(&written.nominal)),
            ("text", OneOrMany::items(&written.text)),
        ];
        lists.into_iter().find(|(_, names)| names.contains(column)).map_or("ignore", |(key, _)| key)
    }

    fn no_column(&self, key: &str, name: &str, columns: &[Arc<Column>]) -> Vec<Problem> {
        let problem = self.entry.place.at(key).problem(format!("there is no attribute `{name}`"));
        let near = did_you_mean(name, columns.iter().map(|column| column.name()));
        let is_class = columns.iter().any(|column| column.name() == name.trim());
        vec![problem.hint(if is_class {
            Some("that column is the class; name another with `class`".into())
        } else {
            near
        })]
    }

    fn complete(&self, key: &str, column: Arc<Column>) -> Result<Arc<Column>> {
        let missing = (0..column.row_count() as u32).filter(|&row| column.is_missing(row)).count();
        let message = format!("`{}` has no value in {missing} rows, so they belong to no fold", column.name());
        if missing == 0 { Ok(column) } else { Err(vec![self.entry.place.at(key).problem(message)]) }
    }

    fn times(&self, column: &Column) -> Result<Vec<u32>> {
        if column.is_numeric() {
            return Ok(column.codes().of_row.clone());
        }
        let problem = self.entry.place.at("time").problem(format!("`{}` holds no numbers or dates", column.name()));
        Err(vec![problem.hint("say how its dates are written, as in `date_format = \"dd/MM/yyyy HH:mm\"`".to_owned())])
    }

    fn need_labels(&self, key: &str, class: &Column) -> Result<()> {
        let message = format!("`{key}` needs a class with labels, and `{}` is numeric", class.name());
        if class.is_nominal() { Ok(()) } else { Err(vec![self.entry.place.at(key).problem(message)]) }
    }

    /// The key that works on class labels, if one is given.
    fn label_key(&self) -> Option<&'static str> {
        let written = &self.entry.written;
        written.relabel.as_ref().map(|_| "relabel").or(written.exclude.as_ref().map(|_| "exclude"))
    }

    fn subsample(&self, class: &Arc<Column>, rows: Vec<u32>) -> Result<Vec<u32>> {
        let Some(subsample) = self.entry.written.subsample else { return Ok(rows) };
        self.need_labels("subsample", class)?;
        let Some(most) = subsample.max_per_class.filter(|&most| most > 0) else {
            return Err(vec![self.entry.place.at("subsample").problem("`max_per_class` must be 1 or more")]);
        };
        let rows = Dataset::new(vec![class.clone()], 0, None).view(rows);
        let mut positions = spread_subsample::pick(&rows, 0.0, most as usize, subsample.seed.unwrap_or(1).into());
        if matches!(self.method, Method::TimeOrdered { .. }) {
            positions.sort_unstable();
        }
        Ok(rows.rows().select(&positions).ids().to_vec())
    }
}
