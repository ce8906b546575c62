//! `tenfold select`.

use super::{Error, Result};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Result {
    Err(Error::new("`select` is not built yet"))
}
