//! Filling `{placeholders}` with every combination of a grid's values.

use super::{ClassifierEntry, OneOrMany, Place, Problem, did_you_mean};

pub const MAX_CLASSIFIERS: usize = 10_000;

/// One value for each placeholder.
#[derive(Clone, Default)]
pub struct Point<'a>(Vec<(&'a str, String)>);

impl Point<'_> {
    pub fn fill(&self, template: &str) -> String {
        let (mut filled, mut from) = (String::new(), 0);
        for (at, name) in placeholders(template) {
            if let Some((_, value)) = self.0.iter().find(|(key, _)| *key == name) {
                filled.extend([&template[from..at], value]);
                from = at + name.len() + 2;
            }
        }
        filled + &template[from..]
    }

    /// As in `depth=5 trees=10`.
    pub fn describe(&self) -> String {
        self.0.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(" ")
    }
}

/// Each `{name}` and where it starts. Other braces, such as JSON's, are plain text.
fn placeholders(template: &str) -> impl Iterator<Item = (usize, &str)> {
    template.match_indices('{').filter_map(|(at, _)| {
        let rest = &template[at + 1..];
        let end = rest.find(|letter: char| !letter.is_alphanumeric() && !"_-".contains(letter))?;
        (end > 0 && rest[end..].starts_with('}')).then_some((at, &rest[..end]))
    })
}

/// The combinations for one of an entry's `params`. The placeholder that comes first changes most slowly.
pub fn points<'a>(entry: &'a ClassifierEntry, params: &'a str, place: &Place) -> Result<Vec<Point<'a>>, Problem> {
    let mut points = vec![Point::default()];
    for (key, template) in templates(entry).chain([("params", params)]) {
        for (at, name) in placeholders(template) {
            let Some(values) = entry.grid.as_ref().and_then(|grid| grid.get(name)) else {
                let near = did_you_mean(name, entry.grid.iter().flatten().map(|(key, _)| key.as_str()));
                let problem = place.at(key).problem(format!("the grid has no values for `{{{name}}}`"));
                let hint = near.unwrap_or_else(|| format!("add `grid = {{ {name} = [...] }}`"));
                return Err(problem.within(template, at..at + name.len() + 2).hint(hint));
            };
            if values.is_empty() {
                return Err(place.at("grid").at(name).problem(format!("`{name}` needs at least one value")));
            }
            if points[0].0.iter().any(|(known, _)| *known == name) {
                continue;
            }
            if points.len() * values.len() > MAX_CLASSIFIERS {
                let message = format!("this grid is over the limit of {MAX_CLASSIFIERS} classifiers");
                return Err(place.at("grid").problem(message));
            }
            let extend = |point: Point<'a>| {
                values.iter().map(move |value| Point([&point.0[..], &[(name, value.to_string())]].concat()))
            };
            points = points.into_iter().flat_map(extend).collect();
        }
    }
    Ok(points)
}

/// A problem for each of the grid's keys that no placeholder names.
pub fn unused_keys(entry: &ClassifierEntry, place: &Place) -> Vec<Problem> {
    let params = OneOrMany::items(&entry.params).iter().map(String::as_str);
    let texts = templates(entry).map(|(_, template)| template).chain(params);
    let used: std::collections::HashSet<_> = texts.flat_map(placeholders).map(|(_, name)| name).collect();
    let unused = entry.grid.iter().flatten().filter(|(key, _)| !used.contains(key.as_str()));
    let problem = |key: &String| {
        let problem = place.at("grid").at(key).problem(format!("the grid's `{key}` is not used"));
        problem.hint(format!("write `{{{key}}}` in `params`"))
    };
    unused.map(|(key, _)| problem(key)).collect()
}

fn templates(entry: &ClassifierEntry) -> impl Iterator<Item = (&'static str, &str)> {
    let command = entry.command.iter().flatten().map(|word| ("command", word.as_str()));
    entry.scheme.iter().map(|scheme| ("scheme", scheme.as_str())).chain(command)
}
