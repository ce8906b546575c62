//! From `[analysis]` to the settings of the comparison.

use super::document::Analysis;
use super::{Manifest, OneOrMany, Place, Problem, did_you_mean};
use crate::analysis::Settings;
use crate::evaluation::Metric;

/// The metric of this name, or else a message and a hint.
pub fn metric(name: &str) -> Result<Metric, (String, Option<String>)> {
    let names = Metric::ALL.iter().map(|metric| metric.name());
    Metric::parse(name).ok_or_else(|| (format!("unknown metric `{name}`"), did_you_mean(name, names)))
}

impl Manifest {
    /// The manifest with these settings spelled out.
    #[must_use]
    pub fn with_settings(self, settings: &Settings, baseline: &str) -> Self {
        let names: Vec<_> = settings.metrics.iter().map(|metric| metric.name().to_owned()).collect();
        let analysis = Analysis {
            metrics: (!names.is_empty()).then_some(OneOrMany::Many(names)),
            baseline: Some(baseline.to_owned()),
            test: Some(settings.test),
            adjust: Some(settings.adjust),
            aggregate: settings.aggregate,
            alpha: Some(settings.alpha),
            rope: settings.rope,
        };
        Self { analysis: Some(analysis), ..self }
    }

    /// The settings, without claims.
    pub fn settings(&self, names: &[&str], problems: &mut Vec<Problem>) -> Settings {
        let (written, place) = (self.analysis.clone().unwrap_or_default(), Place::top("analysis"));
        let mut settings = Settings::default();
        for name in OneOrMany::items(&written.metrics) {
            match metric(name) {
                Ok(metric) if settings.metrics.contains(&metric) => {}
                Ok(metric) => settings.metrics.push(metric),
                Err((message, hint)) => problems.push(place.at("metrics").problem(message).item(name).hint(hint)),
            }
        }
        if let Some(name) = &written.baseline {
            match names.iter().position(|known| known == name) {
                Some(position) => settings.baseline = position,
                None => {
                    let problem = place.at("baseline").problem(format!("no classifier is called `{name}`"));
                    problems.push(problem.hint(did_you_mean(name, names.iter().copied())));
                }
            }
        }
        if written.alpha.is_some_and(|alpha| !(alpha > 0.0 && alpha < 1.0)) {
            problems.push(place.at("alpha").problem("`alpha` must be between 0 and 1"));
        }
        if written.rope.is_some_and(|rope| !(0.0..f64::INFINITY).contains(&rope)) {
            problems.push(place.at("rope").problem("`rope` must be 0 or more"));
        }
        Settings {
            test: written.test.unwrap_or(settings.test),
            alpha: written.alpha.unwrap_or(settings.alpha),
            adjust: written.adjust.unwrap_or(settings.adjust),
            aggregate: written.aggregate,
            rope: written.rope,
            ..settings
        }
    }
}
