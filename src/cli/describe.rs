//! What other programs read about tenfold: shell completions, the manual page and the manifest's JSON Schema.

use super::{Cli, Result, Status, print};
use crate::manifest::Manifest;
use clap::CommandFactory;

#[derive(clap::Args)]
pub struct Completions {
    shell: clap_complete::Shell,
}

pub fn completions(args: &Completions) -> Result {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "tenfold", &mut script);
    print(script).map(|()| Status::Done)
}

/// One page, with a section for each command.
pub fn manual() -> Result {
    let (mut page, mut command) = (Vec::new(), Cli::command().disable_help_subcommand(true));
    command.build();
    clap_mangen::Man::new(command.clone()).render(&mut page)?;
    for subcommand in command.get_subcommands() {
        let (mut section, man) = (Vec::new(), clap_mangen::Man::new(subcommand.clone()));
        man.render_synopsis_section(&mut section).and_then(|()| man.render_options_section(&mut section))?;
        let heading = format!(".SH \"TENFOLD {}\"", subcommand.get_name().to_uppercase());
        page.extend(
            String::from_utf8(section)?.replace(".SH SYNOPSIS", &heading).replace(".SH OPTIONS", ".PP").bytes(),
        );
    }
    print(page).map(|()| Status::Done)
}

pub fn schema() -> String {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    format!("{:#}\n", generator.into_root_schema_for::<Manifest>().as_value())
}
