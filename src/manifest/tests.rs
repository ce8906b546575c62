use super::*;
use crate::numeric::Random;
use crate::options::Registry;

const SOUND: &str = r#"title = "é"
evaluation = { runs = 2, timeout = "1m", train_sizes = [1, 2] }
[analysis]
metrics = ["mcc"]
[[datasets]]
path = "a.csv"
relabel = { "*" = "b" }
[datasets.evaluation]
method = "split"
[[classifiers]]
scheme = 'Vote -B "J48 -M {m}"'
params = ["-R MAJ", "-S {m}"]
grid = { m = [1, 2] }
[[classifiers]]
command = ["a", "b.py"]
"#;

fn errors(text: &str, registry: &Registry) -> String {
    let (source, mut problems) = (Source::new("m.toml", text), Vec::new());
    let manifest = match source.parse(&mut problems) {
        Ok(manifest) => manifest,
        Err(Invalid(text)) => return text,
    };
    manifest.expand_classifiers(registry, &mut problems);
    manifest.settings(&[], &mut problems);
    manifest.datasets.iter().for_each(|entry| drop(manifest.procedure(entry, &Place::top("datasets"), &mut problems)));
    source.explain(&problems).0
}

#[test]
fn a_mangled_manifest_is_accepted_or_refused_with_a_place() {
    let (registry, mut random) = (Registry::standard(), Random::new(1));
    assert_eq!(errors(SOUND, &registry), "");
    let pieces =
        ["", "", "x", "é", "“", "\"", "'", "{", "}", "[", "]", "\n", "\r", "\t", "\\", "-", ".", "99999999999", "\0"];
    for _ in 0..1500 {
        let mut text = SOUND.to_owned();
        for _ in 0..=random.below(3) {
            let start = text.floor_char_boundary(random.below(text.len()));
            let end = text.floor_char_boundary(start + random.below(4));
            text.replace_range(start..end, pieces[random.below(pieces.len())]);
        }
        let found = errors(&text, &registry);
        assert!(found.is_empty() || found.contains("m.toml:"), "{text}\n{found}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    assert!(errors(&format!("title = {}", "[".repeat(100_000)), &Registry::standard()).contains("not valid TOML"));
}
