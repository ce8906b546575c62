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
fn mcnemar_is_a_two_sided_coin_toss() {
    assert_near(mcnemar(0, 5), 2.0 / 32.0);
    assert_eq!([mcnemar(0, 0), mcnemar(3, 3)], [1.0, 1.0]);
}

#[test]
fn the_order_of_a_sum_breaks_no_tie() {
    let (a, b) = (0.1 + 0.2 + 0.3, 0.3 + 0.2 + 0.1);
    assert_eq!(ranks(&[a, 0.7, b, -1.0]), [2.5, 4.0, 2.5, 1.0]);
    assert_eq!((difference(a, b), difference(1e-20, 0.0)), (0.0, 1e-20));
}

#[test]
fn friedman_has_an_answer_at_both_extremes() {
    let tied = Friedman::new(&[vec![1.5, 1.5], vec![1.5, 1.5]]).unwrap();
    assert_eq!((tied.chi_squared, tied.chi_squared_p, tied.f_p), (0.0, 1.0, 1.0));
    let unanimous = Friedman::new(&vec![vec![1.0, 2.0, 3.0]; 3]).unwrap();
    assert_eq!((unanimous.chi_squared, unanimous.f_p), (6.0, 0.0));
    assert_near(unanimous.smallest_p, 1.0 / 36.0);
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
