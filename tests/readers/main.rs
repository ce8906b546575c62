//! Data files and option strings as people really save and paste them.

#[path = "../support/mod.rs"]
mod support;

mod listed;
mod untyped;

use serde_json::Value;
use support::Sandbox;

/// What `inspect --json` says of a file.
fn inspect(sandbox: &Sandbox, arguments: &str) -> Value {
    serde_json::from_str(&sandbox.run(&format!("inspect --json {arguments}")).exits(0).stdout).unwrap()
}

fn fixture(name: &str) -> String {
    format!("'{}'", support::repository(&format!("tests/readers/{name}")))
}
