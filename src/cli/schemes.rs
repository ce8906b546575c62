//! `tenfold schemes`: the schemes and their options.

use super::{Error, Result, Status, print};
use crate::learner::Learner;
use crate::options::{Described, OptionError, Registry};
use crate::report::{self, Document};
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

#[derive(clap::Args)]
pub struct Args {
    /// A scheme, filter or other part, with or without options
    #[arg(allow_hyphen_values = true)]
    text: Option<String>,
    /// Print only the option string, with every default spelled out
    #[arg(long, requires = "text")]
    canonical: bool,
    /// Print the whole reference as Markdown
    #[arg(long, conflicts_with = "text")]
    markdown: bool,
}

pub fn run(args: Args, registry: &Registry) -> Result {
    let components = registry.describe_all();
    print(match &args.text {
        None if args.markdown => report::markdown(&report::reference_page(&components)),
        None => report::terminal(&report::list_components(&components)),
        Some(text) => {
            let canonical = canonical(registry, &components, text).map_err(|errors| render(text, &errors))?;
            let class = canonical.split(' ').next();
            let mut document = Document::default();
            for component in components.iter().filter(|component| !args.canonical && Some(component.class) == class) {
                report::describe_component(&mut document, component);
            }
            let parts = [report::terminal(&document), format!("{canonical}\n")];
            parts.join("\n").trim_start().to_owned()
        }
    })?;
    Ok(Status::Done)
}

/// Reads the text as a classifier, unless it begins with the name of another kind of component.
fn canonical(
    registry: &Registry,
    components: &[Described],
    text: &str,
) -> std::result::Result<String, Vec<OptionError>> {
    let name = text.split_whitespace().next().and_then(|class| class.rsplit('.').next());
    match components.iter().find(|component| Some(component.name) == name) {
        Some(component) => (component.canonical)(registry, text),
        None => Ok(registry.parse::<dyn Learner>(text)?.canonical()),
    }
}

fn render(text: &str, errors: &[OptionError]) -> Error {
    let group = |error: &OptionError| {
        let place = AnnotationKind::Primary.span(error.span.clone()).label(error.hint.clone());
        Level::ERROR.primary_title(error.message.clone()).element(Snippet::source(text).annotation(place))
    };
    Error::Rendered(errors.iter().map(|error| Renderer::plain().render(&[group(error)])).collect::<Vec<_>>().join("\n"))
}
