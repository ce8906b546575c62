//! What a user can say about a file.

use super::{ReadError, Result};
use std::path::Path;

/// What is to be predicted.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize, schemars::JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    Classification,
    Regression,
}

#[derive(Clone, Debug, Default, clap::Args)]
pub struct ReadSettings {
    /// The class column [default: the last]
    #[arg(long, value_name = "COLUMN")]
    pub class: Option<String>,
    /// Whether the class holds labels or numbers
    #[arg(long)]
    pub task: Option<Task>,
    /// A column that holds labels, whatever they look like
    #[arg(long, value_name = "COLUMN")]
    pub nominal: Vec<String>,
    /// A column of free text, for the text schemes
    #[arg(long, value_name = "COLUMN")]
    pub text: Vec<String>,
    /// A cell that stands for a missing value
    #[arg(long, value_name = "CELL", allow_hyphen_values = true)]
    pub missing: Vec<String>,
    /// A column to leave out
    #[arg(long, value_name = "COLUMN")]
    pub ignore: Vec<String>,
    /// Whether the first row names the columns
    #[arg(long, value_name = "true|false", hide_possible_values = true)]
    pub header: Option<bool>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// The decimal mark: a point or a comma
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<char>,
    /// How dates are written, in ARFF's notation: "dd/MM/yyyy HH:mm"
    #[arg(long, value_name = "PATTERN")]
    pub date_format: Option<String>,
    /// The class labels are mapped afterwards, so that two spellings of one label do no harm.
    #[arg(skip)]
    pub relabelled: bool,
    /// The bytes that the columns may take. The default is the memory that is free.
    #[arg(skip)]
    pub memory_limit: Option<u64>,
}

/// What the settings ask of one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Ignored,
    Attribute,
    Nominal,
    Text,
    Class(Option<Task>),
}

impl ReadSettings {
    /// The role of each column. At least one is not ignored.
    pub(super) fn roles(&self, path: &Path, names: &[String]) -> Result<Vec<Role>> {
        let find = |name: &String| {
            names.iter().position(|known| known == name.trim()).ok_or_else(|| ReadError {
                unknown_column: Some(name.clone()),
                ..ReadError::new(path, format!("there is no column `{name}`"))
                    .with_nearest(name, names.iter().map(String::as_str))
            })
        };
        let mut roles = vec![Role::Attribute; names.len()];
        for (listed, role) in [(&self.nominal, Role::Nominal), (&self.text, Role::Text), (&self.ignore, Role::Ignored)]
        {
            for name in listed {
                roles[find(name)?] = role;
            }
        }
        let last = roles.iter().rposition(|&role| role != Role::Ignored);
        let class = self.class.as_ref().map(find).transpose()?.or(last);
        let class = class.ok_or_else(|| ReadError::new(path, "no column is left to be the class"))?;
        let conflict = |reason| Err(ReadError::new(path, format!("the class `{}` {reason}", names[class])));
        roles[class] = match (roles[class], self.task) {
            (Role::Ignored, _) => return conflict("cannot be ignored"),
            (Role::Text, _) => return conflict("cannot be free text"),
            (Role::Nominal, Some(Task::Regression)) => return conflict("cannot be nominal in a regression task"),
            (Role::Nominal, _) => Role::Nominal,
            (_, task) => Role::Class(task),
        };
        Ok(roles)
    }
}
