//! GeneticSearch: the simple genetic algorithm of Goldberg, "Genetic algorithms in search, optimization and machine
//! learning", 1989.

use super::{Start, places, subsets};
use crate::data::View;
use crate::learner::{Context, Result};
use crate::numeric::bits::Bits;
use crate::numeric::{Random, sum, tolerant};
use crate::options::Entry;
use crate::selection::{Found, Search, SubsetMerit, SubsetSearch};
use rustc_hash::FxHashMap;

pub static ENTRY: Entry<Search> = Entry {
    class: "weka.attributeSelection.GeneticSearch",
    summary: "Breeds subsets by selection, crossover and mutation.",
    revision: 1,
    configure: |options| {
        options.inert_number("-R", "generations between Weka's reports");
        let start = Start::from_options(options);
        let size: usize = options.number("-Z", 20, 2..=100_000, "size of the population, which must be even");
        if !size.is_multiple_of(2) {
            options.refuse("-Z", "the size of the population must be even");
        }
        subsets(Genetic {
            start,
            size,
            generations: options.number("-G", 20, 0.., "generations"),
            crossover: options.number("-C", 0.6, 0.0..=1.0, "probability of crossover"),
            mutation: options.number("-M", 0.033, 0.0..=1.0, "probability that an attribute mutates"),
            seed: options.seed("-S", 1),
        })
    },
};

struct Genetic {
    start: Start,
    size: usize,
    generations: usize,
    crossover: f64,
    mutation: f64,
    seed: i64,
}

impl SubsetSearch for Genetic {
    fn search(&self, judge: &dyn SubsetMerit, data: &View, context: &Context) -> Result<Found> {
        if data.columns().is_empty() {
            return Ok(Found::Subset(Bits::default()));
        }
        let mut breeder = Breeder { search: self, places: places(data.rows().table()), random: Random::new(self.seed) };
        let mut population: Vec<Bits> = self.start.given(data)?.into_iter().collect();
        population.resize_with(self.size, || breeder.founder());

        let (mut known, mut best) = (FxHashMap::default(), (f64::MIN, Bits::new(data.columns().len())));
        for generation in 0..=self.generations {
            context.check()?;
            let merits = remembered_merits(&population, &mut known, judge, context)?;
            let has_converged = merits.iter().all(|&merit| merit == merits[0]);
            let challenger = leader(&population, &merits);
            if leads((merits[challenger], &population[challenger]), (best.0, &best.1)) {
                best = (merits[challenger], population[challenger].clone());
            }
            if generation == self.generations || (has_converged && generation > 0) {
                break;
            }
            population = breeder.next_generation(&population, &fitnesses(&merits));
        }
        Ok(Found::Subset(best.1))
    }
}

fn remembered_merits(
    population: &[Bits],
    known: &mut FxHashMap<Bits, f64>,
    judge: &dyn SubsetMerit,
    context: &Context,
) -> Result<Vec<f64>> {
    let is_new = |member: &&Bits| !known.contains_key(*member) && known.insert((*member).clone(), f64::NAN).is_none();
    let new: Vec<Bits> = population.iter().filter(is_new).cloned().collect();
    let merits = judge.merits(&new, context)?;
    known.extend(new.into_iter().zip(merits));
    Ok(population.iter().map(|member| known[member]).collect())
}

fn leads((score, subset): (f64, &Bits), (other_score, other): (f64, &Bits)) -> bool {
    score > other_score || (tolerant::eq(score, other_score) && subset.len() < other.len())
}

fn leader(population: &[Bits], scores: &[f64]) -> usize {
    let member = |at: usize| (scores[at], &population[at]);
    (1..population.len()).fold(0, |leader, at| if leads(member(at), member(leader)) { at } else { leader })
}

/// Goldberg's linear scaling: the best is twice as fit as the mean, unless the worst would then fall below 0.
fn fitnesses(merits: &[f64]) -> Vec<f64> {
    let (least, most) =
        (merits.iter().copied().fold(f64::MAX, f64::min), merits.iter().copied().fold(f64::MIN, f64::max));
    let mean = sum(merits) / merits.len() as f64;
    let (slope, offset) = if least > 2.0 * mean - most {
        (mean / (most - mean), mean * (most - 2.0 * mean) / (most - mean))
    } else {
        (mean / (mean - least), -least * mean / (mean - least))
    };
    let is_degenerate = slope.is_infinite() || offset.is_infinite();
    merits.iter().map(|&merit| if is_degenerate { merit } else { (slope * merit + offset).abs() }).collect()
}

struct Breeder<'a> {
    search: &'a Genetic,
    places: Vec<Option<usize>>,
    random: Random,
}

impl Breeder<'_> {
    fn founder(&mut self) -> Bits {
        let count = self.places.len();
        let draws = (self.random.int() % count as i32 - 1).unsigned_abs().max(1);
        Bits::of(count - 1, (0..draws).map(|_| self.attribute(|random| random.int().unsigned_abs() as usize % count)))
    }

    /// Draws places until one is not the class's.
    fn attribute(&mut self, draw: impl Fn(&mut Random) -> usize) -> usize {
        loop {
            if let Some(attribute) = self.places[draw(&mut self.random)] {
                return attribute;
            }
        }
    }

    fn next_generation(&mut self, population: &[Bits], fitnesses: &[f64]) -> Vec<Bits> {
        let mut next = vec![population[leader(population, fitnesses)].clone(); 2];
        while next.len() < population.len() {
            let parents = [(); 2].map(|()| self.spin_wheel(fitnesses));
            let mut children = parents.map(|parent| population[parent].clone());
            if parents[0] == parents[1] {
                let count = self.places.len();
                children[0].flip(self.attribute(|random| random.below(count)));
            } else {
                self.cross(&mut children);
                children.iter_mut().for_each(|child| self.mutate(child));
            }
            next.extend(children);
        }
        next
    }

    fn spin_wheel(&mut self, fitnesses: &[f64]) -> usize {
        let (goal, mut reached) = (self.random.double() * sum(fitnesses), 0.0);
        let passes_goal = |fitness: &f64| {
            reached += fitness;
            reached >= goal
        };
        fitnesses.iter().position(passes_goal).unwrap_or(fitnesses.len() - 1)
    }

    fn cross(&mut self, children: &mut [Bits; 2]) {
        if self.random.double() < self.search.crossover && self.places.len() >= 3 {
            let point = 1 + self.random.int().unsigned_abs() as usize % (self.places.len() - 2);
            for &attribute in self.places[..point].iter().flatten() {
                if children[0].contains(attribute) != children[1].contains(attribute) {
                    children.iter_mut().for_each(|child| child.flip(attribute));
                }
            }
        }
    }

    fn mutate(&mut self, child: &mut Bits) {
        let mutated = self.places.iter().filter(|_| self.random.double() < self.search.mutation);
        mutated.flatten().for_each(|&attribute| child.flip(attribute));
    }
}
