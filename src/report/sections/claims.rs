//! A paper's figures beside ours.

use crate::analysis::{Analysis, CheckedClaim, ClaimVerdict, Study, distinct};
use crate::report::document::{Block, Cell, Depth, Document, Table};
use crate::report::wording::DASH;

pub fn add(document: &mut Document, analysis: &Analysis) {
    let (study, claims) = (analysis.study, &analysis.claims);
    if claims.is_empty() {
        return;
    }
    let mut verdicts = ClaimVerdict::ALL.to_vec();
    verdicts.retain(|&verdict| verdict != ClaimVerdict::Unchecked || claims.iter().any(|c| c.verdict == verdict));
    let counts = |quantity: String| {
        let own: Vec<_> = claims.iter().filter(|checked| checked.claim.quantity_name() == quantity).collect();
        let counts = verdicts.iter().map(|&verdict| Cell::count(own.iter().filter(|c| c.verdict == verdict).count()));
        [quantity.into(), Cell::count(own.len())].into_iter().chain(counts).collect()
    };
    let quantities = distinct(claims.iter().map(|checked| checked.claim.quantity_name()));
    let header = ["Metric", "Claims"].into_iter().chain(verdicts.iter().map(|verdict| verdict.name()));
    let note = "Matches: ours rounds to the printed digits. Plausible: within what other seeds would give. Impossible: \
                no confusion matrix of this data set gives the classifier's figures together.";
    document.section(Depth::Terminal, "Claims");
    document
        .table(Depth::Terminal, Table::new("", header).with_rows(quantities.into_iter().map(counts)).with_note(note));
    for verdict in verdicts.into_iter().rev() {
        let rows: Vec<_> = claims.iter().filter(|checked| checked.verdict == verdict).map(|c| row(study, c)).collect();
        if rows.is_empty() {
            continue;
        }
        let title = format!("{}: {}", crate::report::wording::capitalised(verdict.name()), rows.len());
        let table =
            Table::new(&title, ["Classifier", "Data set", "Metric", "Claimed", "Ours", "Reason"]).with_rows(rows);
        document.add(Depth::Page, Block::Fold(title));
        document.table(if verdict == ClaimVerdict::Matches { Depth::Page } else { Depth::Text }, table);
        document.add(Depth::Page, Block::Unfold);
    }
}

fn row(study: &Study, checked: &CheckedClaim) -> Vec<Cell> {
    let (claim, ours) = (checked.claim, checked.computed);
    vec![
        (&study.classifiers[claim.classifier].name).into(),
        (&study.datasets[claim.dataset].name).into(),
        claim.quantity_name().into(),
        Cell::number(claim.value, claim.printed.clone()),
        if ours.is_nan() { DASH.into() } else { Cell::number(ours, claim.like_printed(ours, 0)) },
        (&checked.reason).into(),
    ]
}
