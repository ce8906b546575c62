use super::*;
use crate::data::View;
use crate::learner::{Capabilities, Context, Model};
use crate::manifest::Source;
use crate::options::{Entry, Registry};
use crate::plan::{Scope, Surroundings};

fn plan(registry: &Registry, keys: &str) -> Plan {
    let text = format!("datasets = [{{ path = 'mixed.arff' }}, {{ path = 'numbers.arff' }}]\n{keys}");
    let source = Source::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/m.toml"), text);
    let around = Surroundings { data_dir: None, downloads: "unused".into(), notify: &drop };
    Plan::new(&source, registry, &around, Scope::Folds).unwrap()
}

struct Panicker;

impl Learner for Panicker {
    fn capabilities(&self) -> Capabilities {
        Capabilities::ANYTHING
    }

    fn fit(&self, _: &View, context: &Context) -> crate::learner::Result<Arc<dyn Model>> {
        context.map(2, |_| panic!("out of luck")).map(|mut models| models.remove(0))
    }
}

#[test]
fn a_panic_fails_only_its_own_folds() {
    static PANICKER: Entry<dyn Learner> =
        Entry { class: "Panicker", summary: "", revision: 1, configure: |_| Arc::new(Panicker) };
    let keys = "evaluation = { runs = 1, folds = 2 }\nclassifiers = [{ scheme = 'Panicker' }, { scheme = 'ZeroR' }]";
    let (plan, store) = (plan(&Registry::standard().with(&[&PANICKER]), keys), Store::scratch().unwrap());
    let (agenda, log) = (Agenda::new(&plan, &store, &|_, _, _| true).unwrap(), Log::at(store.root().join("log")));
    let (log, interrupt) = (&Arc::new(log), &AtomicBool::new(false));
    let (tally, result) = Execution { plan: &plan, agenda: &agenda, store: &store, log, interrupt }.run(|_, _| {});
    assert_eq!((tally.computed, tally.failed, result), (4, 4, Ok(())));
    assert!(gather(&plan, &store).unwrap().study.warnings[0].contains("panicked: out of luck"));
}

#[test]
fn shards_share_out_every_fold_once_and_evenly() {
    let keys = "evaluation = { runs = 3, folds = 7 }\n\
                classifiers = [{ scheme = 'ZeroR' }, { scheme = 'LinearRegression' }, { scheme = 'OneR' }]";
    let plan = plan(&Registry::standard(), keys);
    let folds: Vec<_> = (0..42).flat_map(|at| [(at / 21, 0, at % 21), (at / 21, 2, at % 21)]).collect();
    for count in 1..100 {
        let shards: Vec<_> = (1..=count).map(|position| Shard { position, count }.selection(&plan)).collect();
        assert!(folds.iter().all(|&(a, b, c)| shards.iter().filter(|has| has(a, b, c)).count() == 1));
        let mut sizes = shards.iter().map(|has| folds.iter().filter(|&&(a, b, c)| has(a, b, c)).count());
        assert!(sizes.all(|size| (84 / count..=84usize.div_ceil(count)).contains(&size)));
    }
}
