//! Attribute selection and filters, as a user meets them.

#[path = "../support/mod.rs"]
mod support;

mod leaks;
mod refusals;
mod select;

use support::{Output, Sandbox};

/// One run of ten-fold cross-validation of one scheme on `data.arff`, as the CSV of `tenfold predictions`.
fn predict(sandbox: &Sandbox, scheme: &str) -> Output {
    let scheme = toml::Value::from(scheme);
    let manifest =
        format!("[evaluation]\nruns = 1\n[[datasets]]\npath = 'data.arff'\n[[classifiers]]\nscheme = {scheme}\n");
    sandbox.write("manifest.toml", manifest).run("predictions manifest.toml")
}

/// A sandbox whose `data.arff` is one of the generated sets.
fn sandbox_with(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("data.arff", std::fs::read(support::repository(&format!("tests/data/{name}.arff"))).unwrap());
    sandbox
}
