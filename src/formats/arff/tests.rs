use super::*;
use crate::numeric::Random;
use crate::numeric::text::escape;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn parse_text(text: &[u8]) -> Result<Contents> {
    parse(Lines::new(Path::new("test.arff"), text), &ReadSettings::default(), &mut Notices::default())
}

#[test]
fn numbers_of_any_length_read_back_among_labels_and_any_separators() {
    let mut random = Random::new(1);
    for width in 1..150 {
        let is_numeric: Vec<bool> = (0..width).map(|_| random.below(8) > 0).collect();
        let mut cell = |&is_numeric: &bool| match random.below(40) {
            choice if !is_numeric => ["12", "'1,2'"][choice % 2].to_owned(),
            0 => "?".to_owned(),
            digits => format!("{:.*}", digits % 8, (random.double() - 0.5) * 10_f64.powi(digits as i32 / 8)),
        };
        let rows: Vec<Vec<String>> = (0..9).map(|_| is_numeric.iter().map(&mut cell).collect()).collect();
        let mut text = "@relation r\n".to_owned();
        text.extend(is_numeric.iter().map(|&is| if is { "@attribute a real\n" } else { "@attribute a {12,'1,2'}\n" }));
        text += "@data\n";
        for cells in &rows {
            text.extend(cells.iter().flat_map(|cell| [cell, *[", ", " "].get(random.below(60)).unwrap_or(&",")]));
            text += "% 1,2,3,\n";
        }
        let columns = parse_text(text.as_bytes()).unwrap().columns;
        for (cells, row) in rows.iter().zip(0..) {
            for (cell, column) in cells.iter().zip(&columns) {
                let expected =
                    if column.is_numeric() { cell.parse().unwrap_or(f64::NAN) } else { f64::from(cell != "12") };
                assert_eq!(column.value(row).to_bits(), expected.to_bits(), "{cell} among {width}");
            }
        }
    }
}

#[test]
fn a_weight_of_minus_zero_is_zero() {
    let weights =
        parse_text(b"@relation r\n@attribute a real\n@data\n1,{-0}\n{0 2},{-0.0}\n").unwrap().weights.unwrap();
    assert_eq!(weights.into_iter().map(f64::to_bits).collect::<Vec<_>>(), [0, 0]);
}

const PIECES: [&str; 24] = [
    "@relation r\n",
    "@attribute a ",
    "@data\n",
    "numeric\n",
    "string\n",
    "date ",
    "{",
    "}",
    ",",
    "'",
    "\"",
    "\\",
    "%",
    "?",
    "\n",
    "\r",
    " ",
    "0",
    "1",
    "-2.5e3",
    "x",
    "é",
    "yyyy",
    "\u{a0}",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn written_tables_read_back(rows in prop::collection::vec((-1e300..1e300, "(?s).{0,8}", any::<bool>()), 1..20)) {
        let mut text = "@relation r\n@attribute x numeric\n@attribute s string\n@data\n".to_owned();
        for (number, label, is_sparse) in &rows {
            let label = format!("'{}'", escape(label));
            text += &if *is_sparse { format!("{{0 {number:e},1 {label}}}\n") } else { format!("{number},{label}\r\n") };
        }
        let columns = parse_text(text.as_bytes()).unwrap().columns;
        for ((number, label, _), row) in rows.iter().zip(0..) {
            prop_assert_eq!(columns[0].value(row), *number);
            prop_assert_eq!(&columns[1].labels()[columns[1].code(row).unwrap()], label);
        }
    }

    #[test]
    fn any_text_gives_even_columns_or_an_error(
        has_header: bool,
        pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..30),
    ) {
        let header = if has_header { "@relation r\n@attribute a numeric\n@attribute b {x,0}\n@data\n" } else { "" };
        let text = format!("{header}{}", pieces.concat());
        match parse_text(text.as_bytes()) {
            Ok(read) => prop_assert!(read.columns.iter().all(|column| column.row_count() == read.rows_per_file[0])),
            Err(error) => prop_assert!(error.line.is_some() || text.trim().is_empty(), "{error}"),
        }
    }
}
