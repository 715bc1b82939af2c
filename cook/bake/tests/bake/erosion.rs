//! Tests of terrain erosion.

use std::f32::consts::{PI, TAU};

use cookhouse_bake::terrain::erosion::{Eroded, erode};
use cookhouse_fixtures::noise::{Random, fractal};
use cookhouse_formats::ContentHash;
use cookhouse_formats::terrain::Erosion;
use glam::{Vec2, vec2};

use crate::erosion_reference as reference;

type Field = fn(&mut Erosion) -> &mut f32;

/// Each real-valued setting, and its range.
const RANGES: [(&str, Field, [f32; 2]); 9] = [
    ("rain", |s| &mut s.rain, [0.0, 4.0]),
    ("evaporation", |s| &mut s.evaporation, [0.0, 0.5]),
    ("cutting", |s| &mut s.cutting, [0.0, 4.0]),
    ("capacity", |s| &mut s.capacity, [0.0, 4.0]),
    ("settling", |s| &mut s.settling, [0.05, 0.5]),
    ("talus_degrees", |s| &mut s.talus_degrees, [5.0, 85.0]),
    ("sliding", |s| &mut s.sliding, [0.0, 1.0]),
    ("creep", |s| &mut s.creep, [0.0, 10.0]),
    ("variation", |s| &mut s.variation, [0.0, 1.0]),
];

/// Returns the default settings with one change.
fn settings(change: impl FnOnce(&mut Erosion)) -> Erosion {
    let mut settings = Erosion::default();
    change(&mut settings);
    settings
}

/// Samples a function of the position, in cells from the middle.
fn map(size: [usize; 2], height: impl Fn(Vec2) -> f32) -> Vec<f32> {
    let [columns, rows] = size;
    let middle = vec2((columns / 2) as f32, (rows / 2) as f32);
    (0..columns * rows)
        .map(|cell| height(vec2((cell % columns) as f32, (cell / columns) as f32) - middle))
        .collect()
}

/// Returns fractal hills with slopes of about 30°.
fn hills(size: [usize; 2], cell_size: f32) -> Vec<f32> {
    map(size, |at| {
        fractal((at / 40.0).extend(0.4), 4) * 14.0 * cell_size
    })
}

fn bytes(eroded: &Eroded) -> Vec<u8> {
    let fields = [&eroded.height, &eroded.flow, &eroded.deposit, &eroded.wear];
    fields
        .into_iter()
        .flatten()
        .flat_map(|value| value.to_le_bytes())
        .collect()
}

/// The net change of soil, as a fraction of what moved.
fn imbalance(before: &[f32], after: &[f32]) -> f64 {
    let moved = before
        .iter()
        .zip(after)
        .map(|(before, after)| f64::from(after - before));
    moved.clone().sum::<f64>().abs() / moved.map(f64::abs).sum::<f64>().max(1e-9)
}

/// The three by three heights around each inner cell.
fn patches(heights: &[f32], columns: usize) -> impl Iterator<Item = [f32; 9]> {
    let corners = (0..heights.len() - 2 * columns).filter(move |cell| cell % columns < columns - 2);
    corners.map(move |corner| std::array::from_fn(|i| heights[corner + i / 3 * columns + i % 3]))
}

/// The most that a cell stands above, or lies below, all of its neighbours.
fn worst_spike(heights: &[f32], columns: usize) -> f32 {
    let spike = |patch: [f32; 9]| {
        let above = [0, 1, 2, 3, 5, 6, 7, 8]
            .map(|i| patch[4] - patch[i])
            .into_iter();
        above
            .clone()
            .fold(f32::MAX, f32::min)
            .max(-above.fold(f32::MIN, f32::max))
    };
    patches(heights, columns).map(spike).fold(0.0, f32::max)
}

#[test]
fn erosion_matches_the_scalar_reference_at_any_worker_count() {
    let pools = [1, 2, 7].map(|workers| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(workers)
            .build()
            .unwrap()
    });
    let stormy = settings(|s| {
        s.iterations = 40;
        s.rain = 4.0;
        s.cutting = 3.0;
        s.talus_degrees = 20.0;
        s.seed = 9;
    });
    for size in [[2, 2], [3, 33], [8, 34], [41, 2], [17, 35], [37, 101]] {
        for (cell_size, settings) in [(0.7, stormy), (30.0, settings(|s| s.iterations = 25))] {
            let heights = hills(size, cell_size);
            let expected = bytes(&reference::erode(&heights, size, cell_size, &settings));
            for pool in &pools {
                let eroded = pool.install(|| erode(heights.clone(), size, cell_size, &settings));
                assert!(
                    bytes(&eroded) == expected,
                    "{size:?} at {cell_size} m on {pool:?}"
                );
            }
        }
    }
}

/// When this hash has to change, raise the version of the recipe that erodes.
#[test]
fn erosion_makes_the_pinned_bytes() {
    let eroded = erode(hills([45, 38], 2.0), [45, 38], 2.0, &Erosion::default());
    assert_eq!(
        &ContentHash::of(&bytes(&eroded)).to_string()[..16],
        "518bff0d311edae3"
    );
}

#[test]
fn zero_iterations_leave_the_heights_unchanged() {
    let heights = vec![-0.0, 1e-40, 8848.86, -3.3];
    let unchanged = Eroded {
        height: heights.clone(),
        flow: vec![0.0; 4],
        deposit: vec![0.0; 4],
        wear: vec![0.0; 4],
    };
    assert_eq!(
        bytes(&erode(
            heights,
            [2, 2],
            3.0,
            &settings(|s| s.iterations = 0)
        )),
        bytes(&unchanged)
    );
}

#[test]
fn soil_is_conserved_and_the_masks_account_for_it() {
    let before = hills([61, 47], 2.0);
    let eroded = erode(before.clone(), [61, 47], 2.0, &Erosion::default());
    assert!(imbalance(&before, &eroded.height) < 1e-4);
    assert!(
        eroded.wear.iter().any(|&wear| wear > 2.0)
            && eroded.deposit.iter().any(|&deposit| deposit > 2.0)
    );
    for (cell, before) in before.iter().enumerate() {
        let wear = eroded.wear[cell];
        let deposit = eroded.deposit[cell];
        assert!(
            wear >= 0.0
                && deposit >= 0.0
                && (before - wear + deposit - eroded.height[cell]).abs() < 1e-4
        );
    }
}

#[test]
fn erosion_is_independent_of_altitude() {
    let high: Vec<_> = hills([30, 30], 0.25)
        .iter()
        .map(|height| height + 9000.0)
        .collect();
    let low = high.iter().map(|height| height - 9000.0).collect();
    let [high, low] =
        [high, low].map(|heights| erode(heights, [30, 30], 0.25, &Erosion::default()));
    assert!(high.wear == low.wear && high.deposit == low.deposit);
}

#[test]
fn a_tower_slumps_to_the_talus_angle_in_every_direction() {
    for degrees in [30.0, 45.0] {
        let mut dry = settings(|s| {
            s.rain = 0.0;
            s.creep = 0.0;
            s.sliding = 1.0;
        });
        dry.iterations = 1500;
        dry.talus_degrees = degrees;
        let tower = map([51, 51], |at| {
            if at.abs().max_element() < 5.0 {
                150.0
            } else {
                0.0
            }
        });
        let heap = erode(tower, [51, 51], 2.0, &dry).height;
        for [x, y] in [[6, 0], [0, -6], [4, 4], [-4, 4], [5, 2], [-2, -5]] {
            let at = |steps: i32| heap[((25 + y * steps) * 51 + 25 + x * steps) as usize];
            let angle = ((at(1) - at(2)) / (2.0 * vec2(x as f32, y as f32).length()))
                .atan()
                .to_degrees();
            assert!(
                (angle - degrees).abs() < 1.0,
                "{angle}° towards {x}, {y}, not {degrees}°"
            );
        }
    }
}

#[test]
fn a_slope_under_the_talus_angle_stays_put_without_rain() {
    let ramp = map([20, 20], |at| at.dot(vec2(0.7, 0.3)));
    assert_eq!(
        erode(
            ramp.clone(),
            [20, 20],
            1.0,
            &settings(|s| {
                s.rain = 0.0;
                s.creep = 0.0;
            })
        )
        .height,
        ramp
    );
}

#[test]
fn water_gathers_in_a_valley() {
    let valley = map([41, 60], |at| at.x.abs() * 0.5 + at.y * 0.15);
    let flow = erode(valley, [41, 60], 1.0, &settings(|s| s.iterations = 100)).flow;
    let along = |column: usize| (15..45).map(|row| flow[row * 41 + column]).sum::<f32>();
    assert!(
        along(20) > 20.0 * along(1).max(along(39)),
        "{} against {}",
        along(20),
        along(1)
    );
}

#[test]
fn the_defaults_leave_no_spikes_or_checkerboards() {
    for cell_size in [1.0, 30.0] {
        let heights = erode(
            hills([64, 64], cell_size),
            [64, 64],
            cell_size,
            &Erosion::default(),
        )
        .height;
        assert!(worst_spike(&heights, 64) < 0.3 * cell_size);
        // The amplitude of the finest pattern that the grid can hold.
        let checker = |p: [f32; 9]| {
            (p[0] + p[2] + p[6] + p[8] - 2.0 * (p[1] + p[3] + p[5] + p[7]) + 4.0 * p[4]) / 16.0
        };
        let mean = patches(&heights, 64)
            .map(|patch| checker(patch).abs())
            .sum::<f32>()
            / (62.0 * 62.0);
        assert!(mean < 0.01 * cell_size, "{mean} m at {cell_size} m cells");
    }
}

#[test]
fn erosion_of_a_cone_is_isotropic() {
    let size = [141, 141];
    let wear = erode(
        map(size, |at| (60.0 - at.length()).max(0.0) * 0.6),
        size,
        1.0,
        &Erosion::default(),
    )
    .wear;
    let radii = map(size, Vec2::length);
    let angles = map(size, |at| at.y.atan2(at.x) + TAU);
    // Axes, diagonals and the directions between, each with its mirror images.
    let mut sectors = [(); 3].map(|()| Vec::new());
    for cell in (0..wear.len()).filter(|&cell| (20.0..45.0).contains(&radii[cell])) {
        sectors[[0, 1, 2, 1][(angles[cell] / (PI / 8.0)).round() as usize % 4]].push(wear[cell]);
    }
    let statistics = sectors.map(|wear| {
        let mean = wear.iter().sum::<f32>() / wear.len() as f32;
        vec2(
            mean,
            (wear.iter().map(|wear| (wear - mean).powi(2)).sum::<f32>() / wear.len() as f32).sqrt(),
        )
    });
    let min = statistics.into_iter().reduce(Vec2::min).unwrap();
    let max = statistics.into_iter().reduce(Vec2::max).unwrap();
    assert!(
        min.y > 0.3 && (max / min).max_element() < 1.25,
        "means and deviations: {statistics:?}"
    );
}

#[test]
fn each_setting_changes_the_result() {
    let run = |settings: Erosion| erode(hills([24, 24], 1.0), [24, 24], 1.0, &settings).height;
    let usual = settings(|s| s.iterations = 30);
    for (name, field, _) in RANGES {
        let mut changed = usual;
        *field(&mut changed) *= 0.7;
        assert!(run(changed) != run(usual), "{name}");
    }
    assert!(run(settings(|s| s.iterations = 31)) != run(usual));
    let mut reseeded = usual;
    reseeded.seed = 1;
    assert!(run(reseeded) != run(usual));
}

#[test]
fn settings_at_the_ends_of_their_ranges_stay_stable() {
    let mut random = Random(7);
    let before = hills([32, 32], 1.0);
    for _ in 0..60 {
        let mut extreme = settings(|s| s.iterations = [1, 8, 60, 200][random.below(4)]);
        for (_, field, range) in RANGES.iter() {
            *field(&mut extreme) = range[random.below(2)];
        }
        assert_eq!(extreme.check(), Ok(()));
        let eroded = erode(before.clone(), [32, 32], 1.0, &extreme);
        assert!(
            [&eroded.height, &eroded.flow]
                .into_iter()
                .flatten()
                .all(|value| value.is_finite()),
            "{extreme:?}"
        );
        let spike = worst_spike(&eroded.height, 32);
        assert!(
            spike < 1.0 && imbalance(&before, &eroded.height) < 1e-3,
            "a spike of {spike} m with {extreme:?}"
        );
    }
}

#[test]
fn eroded_cliffs_stay_within_the_source_height_range() {
    let mut random = Random(3);
    let cliffs: Vec<_> = (0..400).map(|_| random.below(2) as f32 * 9000.0).collect();
    for cell_size in [1e-30, 0.01, 1e6] {
        let eroded = erode(
            cliffs.clone(),
            [20, 20],
            cell_size,
            &settings(|s| s.sliding = 1.0),
        );
        assert!(
            eroded
                .height
                .iter()
                .all(|height| (-1.0..9001.0).contains(height)),
            "at {cell_size} m"
        );
    }
}

#[test]
fn an_out_of_range_setting_is_named_in_the_error() {
    assert_eq!(Erosion::default().check(), Ok(()));
    assert!(
        settings(|s| s.iterations = 10_001)
            .check()
            .unwrap_err()
            .contains("iterations")
    );
    for (name, field, [low, high]) in RANGES {
        for value in [low - 0.01, high + 0.01, f32::NAN] {
            assert!(
                settings(|s| *field(s) = value)
                    .check()
                    .unwrap_err()
                    .contains(name)
            );
        }
    }
}
