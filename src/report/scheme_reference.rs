//! The reference for schemes and their parts, from their declarations.

use super::document::{Block, Cell, Depth, Document, Table};
use super::wording::capitalised;
use crate::analysis::distinct;
use crate::options::{Declared, Described};

fn by_kind(components: &[Described]) -> impl Iterator<Item = (String, Vec<&Described>)> {
    let mut nouns = distinct(components.iter().map(|component| component.noun));
    nouns.sort_by_key(|&noun| noun != "classifier");
    nouns.into_iter().map(|noun| {
        let mut members: Vec<&Described> = components.iter().filter(|component| component.noun == noun).collect();
        members.sort_by_key(|component| (component.package(), component.name));
        (capitalised(noun) + if noun.ends_with("ch") { "es" } else { "s" }, members)
    })
}

pub fn list_components(components: &[Described]) -> Document {
    let mut document = Document::default();
    for (title, members) in by_kind(components) {
        let family = |component: &Described| component.package().splitn(3, '.').nth(2).unwrap_or_default().to_owned();
        let rows = members.iter().map(|&member| vec![member.name.into(), family(member).into(), member.summary.into()]);
        document.section(Depth::Terminal, title);
        document.table(
            Depth::Terminal,
            Table::new("", ["Name", "Family", "What it is"]).with_rows(rows).without_empty_columns(),
        );
    }
    document
}

pub fn describe_component(document: &mut Document, component: &Described) {
    document.add(Depth::Terminal, Block::Subsection(component.name.to_owned()));
    let summary = capitalised(component.summary.trim_end_matches('.'));
    document.paragraph(Depth::Terminal, format!("{summary}. In Weka: {}.", component.class));
    let row = |option: &Declared| -> Vec<Cell> {
        let accepts =
            option.accepts.clone().unwrap_or_default() + if option.is_repeatable { "; repeatable" } else { "" };
        vec![option.flag.into(), option.help.into(), accepts.into(), option.default.clone().unwrap_or_default().into()]
    };
    let (inert, own): (Vec<&Declared>, Vec<&Declared>) = component.options.iter().partition(|option| option.is_inert);
    let table = Table::new("", ["Option", "Meaning", "Value", "Default"]).with_rows(own.into_iter().map(row));
    document.table(Depth::Terminal, table.without_empty_columns());
    if !inert.is_empty() {
        let flags: Vec<&str> = inert.iter().map(|option| option.flag).collect();
        document.paragraph(Depth::Terminal, format!("Accepted, and change no prediction: {}.", flags.join(", ")));
    }
}

pub fn reference_page(components: &[Described]) -> Document {
    let mut document = Document::new("Schemes and their options");
    document.paragraph(
        Depth::Terminal,
        "Names and options are Weka's. An option with no value is a switch, and an option that is not listed is \
         refused. This page is generated: tenfold schemes --markdown prints it.",
    );
    for (title, members) in by_kind(components) {
        document.section(Depth::Terminal, title);
        members.into_iter().for_each(|component| describe_component(&mut document, component));
    }
    document
}
