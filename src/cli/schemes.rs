//! `tenfold schemes`.

use super::{Error, Result};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Result {
    Err(Error::new("`schemes` is not built yet"))
}
