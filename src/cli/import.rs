//! `tenfold import`.

use super::{Error, Result};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Result {
    Err(Error::new("`import` is not built yet"))
}
