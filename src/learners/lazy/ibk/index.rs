//! A single-precision index that gives lower bounds of distances.
//!
//! Points are scaled by the widest ranges that any query will meet, so one index serves all folds. They lie in the
//! leaves of a k-d tree, under boxes that are tested sixteen at a time.

use super::distance::{Distance, Ranges};

pub const FAN: usize = 16;
pub const PARTS: usize = 4;
pub const LEAF: usize = PARTS * FAN;

/// One axis of a leaf's points.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Strip(pub [[f32; FAN]; PARTS]);

/// One axis of sixteen boxes.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Sides {
    pub lows: [f32; FAN],
    pub highs: [f32; FAN],
}

pub struct Index {
    pub is_squared: bool,
    /// Whether bounds are the distances themselves, as they are when all attributes are nominal.
    pub is_exact: bool,
    /// The distance that a bound of 1 stands for.
    pub unit: f64,
    /// The most that each axis adds to a bound, which makes all unequal labels equally far apart.
    pub caps: Vec<f32>,
    pub has_caps: bool,
    /// Each point's coordinates as a query.
    pub queries: Vec<f32>,
    /// Each point's place in the leaves, and the point at each place.
    places: Vec<u32>,
    pub points: Vec<u32>,
    pub strips: Vec<Strip>,
    /// From the boxes of the leaves upwards.
    pub boxes: Vec<Vec<Sides>>,
    /// The scaled numeric axes with missing values. For each leaf they have a strip with each value's least term
    /// against a missing one, or -1 where it is itself missing.
    pub gappy: Vec<usize>,
    pub gaps: Vec<Strip>,
}

struct Axis {
    attribute: usize,
    is_nominal: bool,
    has_missing: bool,
    origin: f64,
    scale: f64,
    /// What stands for a missing value.
    stand_in: f32,
}

impl Index {
    /// `values` holds `count` points, one after the other.
    pub fn new(distance: &Distance, values: &[f64], count: usize, narrowest: &Ranges, widest: &Ranges) -> Self {
        let width = widest.lows.len();
        let (axes, length) = axes(distance, values, narrowest, widest);
        // The widest axes come first, so that far leaves are abandoned early.
        let step = count.div_ceil(512).max(1);
        let sample: Vec<u32> = (0..count.div_ceil(step) as u32).collect();
        let spreads = spreads(&coordinates(&axes, values, width, step), axes.len(), &sample);
        let mut by_spread: Vec<(f32, Axis)> = spreads.into_iter().zip(axes).collect();
        by_spread.sort_by(|a, b| b.0.total_cmp(&a.0));
        let axes: Vec<Axis> = by_spread.into_iter().map(|(_, axis)| axis).collect();

        let mut queries = coordinates(&axes, values, width, 1);
        let (mut points, mut places): (Vec<u32>, _) = ((0..count as u32).collect(), vec![0; count]);
        arrange(&queries, axes.len(), &mut points);
        points.iter().zip(0..).for_each(|(&point, place)| places[point as usize] = place);
        let strips = strips(&points, axes.len(), |point, axis| queries[point * axes.len() + axis]);
        // A missing label differs even from another missing label.
        for (at, _) in axes.iter().enumerate().filter(|(_, axis)| axis.is_nominal && axis.has_missing) {
            queries[at..].iter_mut().step_by(axes.len()).filter(|label| **label < 0.0).for_each(|label| *label = -2.0);
        }
        let is_gappy = |axis: &Axis| distance.is_scaled && !axis.is_nominal && axis.has_missing;
        let gappy: Vec<usize> = (0..axes.len()).filter(|&axis| is_gappy(&axes[axis])).collect();
        let power = |length: f64| if distance.is_squared { length * length } else { length };
        let gaps = self::strips(&points, gappy.len(), |point, axis| {
            let attribute = axes[gappy[axis]].attribute;
            let value = values[point * width + attribute];
            if value.is_nan() { -1.0 } else { power(least_difference(value, attribute, narrowest, widest)) as f32 }
        });
        let unit = power(length);
        let caps = axes.iter().map(|axis| if axis.is_nominal { (1.0 / unit) as f32 } else { f32::MAX }).collect();
        let (boxes, is_exact) =
            (boxes(&strips, axes.len(), count.div_ceil(LEAF)), widest.is_nominal.iter().all(|&is| is));
        Self {
            is_squared: distance.is_squared,
            is_exact,
            unit,
            caps,
            has_caps: widest.is_nominal.contains(&true),
            queries,
            places,
            points,
            strips,
            boxes,
            gappy,
            gaps,
        }
    }

    /// Whether the index outgrows a core's own cache.
    pub fn is_large(&self) -> bool {
        size_of_val(&self.strips[..]) > 1 << 19
    }

    pub fn place(&self, point: u32) -> u32 {
        self.places[point as usize]
    }
}

/// The axes that can add to a bound, and the length that a coordinate of 1 stands for.
fn axes(distance: &Distance, values: &[f64], narrowest: &Ranges, widest: &Ranges) -> (Vec<Axis>, f64) {
    let width = widest.lows.len();
    let mut has_missing = vec![false; width];
    for point in values.chunks_exact(width.max(1)) {
        has_missing.iter_mut().zip(point).for_each(|(any, value)| *any |= value.is_nan());
    }
    let span = |at: usize| (widest.highs[at] - widest.lows[at]).max(0.0);
    let length = if distance.is_scaled { 1.0 } else { (0..width).map(span).fold(1.0, f64::max) };
    let axis = |(at, has_missing): (usize, bool)| {
        let (is_nominal, origin) = (widest.is_nominal[at], if span(at) > 0.0 { widest.lows[at] } else { 0.0 });
        let (scale, stand_in) = match (is_nominal, distance.is_scaled) {
            (true, _) => (1.0, -1.0),
            _ if !span(at).is_finite() => return None,
            // A missing value differs from any other by at least half the range.
            (_, true) if span(at) > 0.0 => (1.0 / span(at), 0.5),
            (_, true) if has_missing => (0.0, 0.5),
            _ if span(at) == 0.0 || (has_missing && narrowest.lows[at] > narrowest.highs[at]) => return None,
            _ => (1.0 / length, ((narrowest.lows[at] - origin) / length) as f32),
        };
        scale.is_finite().then_some(Axis { attribute: at, is_nominal, has_missing, origin, scale, stand_in })
    };
    (has_missing.into_iter().enumerate().filter_map(axis).collect(), length)
}

/// The coordinates of every `step`th point.
fn coordinates(axes: &[Axis], values: &[f64], width: usize, step: usize) -> Vec<f32> {
    let place = |axis: &Axis, value: f64| {
        if value.is_nan() { axis.stand_in } else { ((value - axis.origin) * axis.scale) as f32 }
    };
    let mut coordinates = Vec::with_capacity(values.len() / step);
    for point in values.chunks_exact(width.max(1)).step_by(step) {
        coordinates.extend(axes.iter().map(|axis| place(axis, point[axis.attribute])));
    }
    coordinates
}

/// The least that a known value can differ from a missing one, under any ranges between the two.
fn least_difference(value: f64, at: usize, narrowest: &Ranges, widest: &Ranges) -> f64 {
    let (low, high) = (narrowest.lows[at], narrowest.highs[at]);
    if widest.lows[at] == widest.highs[at] {
        1.0
    } else if low < high {
        // A scaled value is least when both ends of the range are highest, and greatest when both are lowest.
        ((value - low) / (widest.highs[at] - low)).max((high - value) / (high - widest.lows[at])).max(0.5)
    } else {
        0.5
    }
}

/// How widely each axis varies over some of the points.
fn spreads(coordinates: &[f32], axes: usize, points: &[u32]) -> Vec<f32> {
    let point = |at: usize| &coordinates[points[at] as usize * axes..][..axes];
    let (mut spreads, step) = (vec![0.0; axes], points.len().div_ceil(96).max(1));
    for at in (0..points.len()).step_by(step) {
        for ((spread, a), b) in spreads.iter_mut().zip(point(at)).zip(point((at + points.len() / 2) % points.len())) {
            *spread += ((a - b) * (a - b)).min(1.0);
        }
    }
    spreads
}

/// Orders the points as the leaves of a k-d tree, whose subtrees fill whole boxes.
fn arrange(coordinates: &[f32], axes: usize, points: &mut [u32]) {
    if points.len() <= LEAF || axes == 0 {
        return;
    }
    let (axis, middle) =
        (crate::numeric::first_max(&spreads(coordinates, axes, points)), points.len().next_power_of_two() / 2);
    // Floats of one sign sort as their bits do, and only missing labels are negative.
    let key = |&point: &u32| u64::from(coordinates[point as usize * axes + axis].to_bits()) << 32 | u64::from(point);
    let mut keys: Vec<u64> = points.iter().map(key).collect();
    keys.select_nth_unstable(middle);
    points.iter_mut().zip(keys).for_each(|(point, key)| *point = key as u32);
    let (left, right) = points.split_at_mut(middle);
    arrange(coordinates, axes, left);
    arrange(coordinates, axes, right);
}

/// Each leaf's strips. The last point fills out the last leaf.
fn strips(points: &[u32], axes: usize, coordinate: impl Fn(usize, usize) -> f32) -> Vec<Strip> {
    let mut strips = vec![Strip([[0.0; FAN]; PARTS]); points.len().div_ceil(LEAF) * axes];
    for (leaf, strips) in points.chunks(LEAF).zip(strips.chunks_exact_mut(axes.max(1))) {
        for lane in 0..LEAF {
            let point = leaf[lane.min(leaf.len() - 1)] as usize;
            strips
                .iter_mut()
                .enumerate()
                .for_each(|(axis, strip)| strip.0.as_flattened_mut()[lane] = coordinate(point, axis));
        }
    }
    strips
}

fn boxes(strips: &[Strip], axes: usize, leaves: usize) -> Vec<Vec<Sides>> {
    let span = |lows: &[f32], highs: &[f32]| {
        (lows.iter().fold(f32::MAX, |a, &b| a.min(b)), highs.iter().fold(f32::MIN, |a, &b| a.max(b)))
    };
    let mut spans: Vec<(f32, f32)> =
        strips.iter().map(|strip| span(strip.0.as_flattened(), strip.0.as_flattened())).collect();
    let (mut levels, mut children) = (Vec::new(), leaves);
    loop {
        let sides = |at: usize| {
            let child = |lane: usize| spans[(at / axes * FAN + lane).min(children - 1) * axes + at % axes];
            Sides { lows: std::array::from_fn(|lane| child(lane).0), highs: std::array::from_fn(|lane| child(lane).1) }
        };
        let level: Vec<Sides> = (0..children.div_ceil(FAN) * axes).map(sides).collect();
        (spans, children) =
            (level.iter().map(|sides| span(&sides.lows, &sides.highs)).collect(), children.div_ceil(FAN));
        levels.push(level);
        if children <= 1 {
            return levels;
        }
    }
}
