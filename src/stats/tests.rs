use super::distributions::t_two_sided;
use super::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn assert_near(value: f64, expected: f64) {
    assert!((value - expected).abs() < 1e-10 * expected.abs().max(1.0), "{value} is not {expected}");
}

#[test]
fn t_with_one_degree_of_freedom_is_cauchy() {
    for t in [1e-9, 0.3, 1.0, 7.0, 1e6] {
        assert_near(t_two_sided(-t, 1.0), 1.0 - f64::atan(t) / std::f64::consts::FRAC_PI_2);
    }
    assert_near(t_quantile(0.5, 1.0), 1.0);
}

#[test]
fn quantiles_interpolate() {
    assert_eq!([0.0, 0.25, 0.5, 1.0].map(|share| quantile(&[1.0, 3.0, 7.0], share)), [1.0, 2.0, 3.0, 7.0]);
}

#[test]
fn rounding_adds_no_variance() {
    assert_eq!((mean(&[0.1; 3]), variance(&[0.1; 3])), (0.1, 0.0));
    assert_eq!(variance(&[1e15 + 1.0, 1e15 + 2.0, 1e15 + 3.0]), 1.0);
}

#[test]
fn the_posterior_always_allows_for_overlap() {
    // The scale is √(2 (1/2 + 1/2)) with one degree of freedom, and half of Cauchy's mass is within one scale.
    let posterior = PairedT::new(&[-1.0, 1.0], 0.5, false).unwrap().posterior(f64::sqrt(2.0));
    posterior.into_iter().zip([0.25, 0.5, 0.25]).for_each(|(value, expected)| assert_near(value, expected));
    let constant = |rope| PairedT::new(&[2.0, 2.0], 0.5, true).unwrap().posterior(rope);
    assert_eq!([constant(1.0), constant(2.0)], [[0.0, 0.0, 1.0], [0.0, 1.0, 0.0]]);
}

#[test]
fn wilcoxon_sums_the_positive_ranks_first() {
    assert_eq!(Wilcoxon::new(&[5.0, -1.0, 0.0, 3.0]).sums, [5.0, 1.0]);
}

#[test]
fn wilcoxon_is_exact_beyond_13_pairs_only_without_ties() {
    let p = |differences: [i32; 14]| Wilcoxon::new(&differences.map(f64::from)).p;
    // From scipy.stats.wilcoxon.
    assert_near(p([1, 2, -3, 4, 5, 6, -7, 8, 9, 10, 11, 12, 13, 14]), 0.0052490234375);
    assert_near(p([1, 2, 2, -3, 4, 5, 6, -7, 8, 9, 10, 11, 12, 13]), 0.010988196340194302);
}

#[test]
fn mcnemar_is_a_two_sided_coin_toss() {
    assert_near(mcnemar(0, 5), 2.0 / 32.0);
    assert_eq!([mcnemar(0, 0), mcnemar(3, 3)], [1.0, 1.0]);
}

#[test]
fn the_order_of_a_sum_breaks_no_tie() {
    let (a, b) = (0.1 + 0.2 + 0.3, 0.3 + 0.2 + 0.1);
    assert_eq!(ranks(&[a, 0.7, b, -1.0]), [2.5, 4.0, 2.5, 1.0]);
    assert_eq!(ranks(&[a * 1e20, b * 1e20, 1e-20, 2e-20]), [3.5, 3.5, 1.0, 2.0]);
    assert_eq!((difference(a, b), difference(1e-20, 0.0)), (0.0, 1e-20));
}

#[test]
fn friedman_has_an_answer_at_both_extremes() {
    let tied = Friedman::new(&[vec![1.5, 1.5], vec![1.5, 1.5]]).unwrap();
    assert_eq!((tied.chi_squared, tied.chi_squared_p, tied.f_p), (0.0, 1.0, 1.0));
    let unanimous = Friedman::new(&vec![vec![1.0, 2.0, 3.0]; 3]).unwrap();
    assert_eq!((unanimous.chi_squared, unanimous.f_p), (6.0, 0.0));
    assert_near(unanimous.smallest_p, 1.0 / 36.0);
    assert!(Friedman::new(&[vec![1.0], vec![1.0]]).is_none());
}

#[test]
fn ties_raise_the_floor_of_friedmans_p() {
    // These ranks can be dealt in 3, 6 and 1 ways. Naming the classifiers takes up the 6.
    let mixed = Friedman::new(&[vec![1.5, 3.0, 1.5], vec![1.0, 3.0, 2.0], vec![2.0; 3]]).unwrap();
    assert_near(mixed.p_floor, 1.0 / 3.0);
    assert_near(Friedman::new(&vec![vec![1.0, 2.0, 3.0]; 3]).unwrap().p_floor, 1.0 / 36.0);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn wilcoxon_counts_the_ways_to_sign_the_ranks(differences in prop::collection::vec(-4..5, 0..9)) {
        let differences: Vec<f64> = differences.into_iter().map(f64::from).collect();
        let smaller = |differences: &[f64]| Wilcoxon::new(differences).sums.into_iter().fold(f64::INFINITY, f64::min);
        let signed = |signs: usize| -> Vec<f64> {
            differences.iter().enumerate().map(|(at, d)| if signs >> at & 1 == 1 { -d } else { *d }).collect()
        };
        let ways = 1 << differences.len();
        let as_extreme = (0..ways).filter(|&signs| smaller(&signed(signs)) <= smaller(&differences)).count();
        prop_assert_eq!(Wilcoxon::new(&differences).p, as_extreme as f64 / ways as f64);
    }
}
