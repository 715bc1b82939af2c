//! Waves on a plane beach, and foam.

use std::f64::consts::PI;

use cookhouse_fixtures::Folder;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_player::Player;
use cookhouse_player::world::Sea;
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::stage::apply_settings;
use crate::terrain::{SMALL_TERRAIN, look_down};
use crate::waves::{SURFACES, calm_sea, drawn_points, mean};

/// The beach rises along X by this, through the sea's level at 0.
const SLOPE: f64 = 1.0 / 40.0;

/// With a swell of about 2 m and 9 seconds. The sand is grey, under even light.
pub(crate) fn beach(folder: &Folder) -> Player {
    let row = (-160..=160).flat_map(|x| ((f64::from(x) * 4.0 * SLOPE) as f32).to_le_bytes());
    folder.write("beach.r32", row.collect::<Vec<_>>().repeat(65));
    let terrain = "terrain = { heightmap = 'beach.r32', raw_size = [321, 65], cell_size = 4, layer = [{ color = [0.4, 0.4, 0.4] }] }";
    let mut player = calm_sea(
        folder,
        &[SMALL_TERRAIN, terrain, "environment.intensity = 1"],
    );
    apply_settings(&mut player, "swell.strength=0.45 swell.direction=0");
    player
}

/// The heights at a depth over a few minutes, ten a second.
fn record(sea: &Sea, depth: f64, z: f64) -> Vec<f64> {
    (0..1300)
        .map(|step| {
            sea.sample(DVec2::new(-depth / SLOPE, z), f64::from(step) / 10.0, 0.0)
                .height
        })
        .collect()
}

fn range(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::MIN, f64::max)
        - values.iter().copied().fold(f64::MAX, f64::min)
}

#[test]
fn waves_grow_as_they_shoal_and_break_at_078_of_the_depth() {
    let mut player = beach(&Folder::default());
    for settings in [
        "ocean.surface=gerstner",
        "ocean.surface=spectral",
        "ocean.surface=gerstner wind_sea.speed=15",
    ] {
        apply_settings(&mut player, settings);
        let sea = player.sea().unwrap();
        let height = f64::from(sea.surf_height());
        // The swash has its own height, in water shallower than this.
        let ratios = [0.5, 0.8, 1.1, 1.4, 2.0, 3.0]
            .map(|share| range(&record(&sea, share * height, 0.0)) / (share * height));
        assert!(
            ratios.iter().all(|&ratio| ratio < 0.8) && ratios[..4].iter().all(|&ratio| ratio > 0.6),
            "{settings}: {ratios:?}"
        );
    }
    // By Green's law, a long wave's height goes as the fourth root of one over the depth.
    apply_settings(
        &mut player,
        "wind_sea.speed=0 swell.speed=16 swell.fetch=400 swell.strength=0.15",
    );
    let sea = player.sea().unwrap();
    let depth = 2.3 * f64::from(sea.surf_height());
    let green = (9.81 * f64::from(sea.waves.period).powi(2) / (16.0 * PI * PI * depth)).powf(0.25);
    let highest = (-8..8)
        .map(|z| range(&record(&sea, depth, f64::from(z) * 15.0)))
        .fold(0.0, f64::max);
    assert!(
        highest > 1.15 * f64::from(sea.surf_height()),
        "{highest} of {}",
        sea.surf_height()
    );
    assert_near(highest, green * f64::from(sea.surf_height()), 0.15);
}

#[test]
fn crests_slow_to_the_speed_of_shallow_water() {
    let mut player = beach(&Folder::default());
    apply_settings(&mut player, "ocean.surface=gerstner");
    let sea = player.sea().unwrap();
    for depth in [1.0, 2.5] {
        // Crests wind, so it is the mean along the beach of the tenths of a second that 16 m take.
        let lag = |z: i32| {
            let [far, near] =
                [8.0, -8.0].map(|way| record(&sea, depth + way * SLOPE, f64::from(z) * 15.0));
            let alike = |lag: usize| {
                far[..1200]
                    .iter()
                    .zip(&near[lag..])
                    .map(|(a, b)| a * b)
                    .sum::<f64>()
            };
            (0..80)
                .max_by(|&a, &b| alike(a).total_cmp(&alike(b)))
                .unwrap() as f64
        };
        assert_near(160.0 / mean((-8..8).map(lag)), (9.81 * depth).sqrt(), 0.1);
    }
}

#[test]
fn the_drawn_surf_is_the_querys_and_its_swash_runs_up_and_down_the_sand() {
    let mut player = beach(&Folder::default());
    apply_settings(&mut player, "ocean.surface=gerstner ocean.grid_px=1");
    let mut edges = Vec::new();
    for _ in 0..6 {
        player.advance(1.6).unwrap();
        let points = drawn_points(&mut player, DVec2::new(-60.0, 0.0), 170.0, 340);
        let sea = player.sea().unwrap();
        let wet: Vec<_> = points
            .iter()
            .filter(|point| point.y > point.x * SLOPE + 0.01)
            .collect();
        let miss = mean(
            wet.iter()
                .step_by(53)
                .map(|point| (sea.height(point.xz()) - point.y).abs()),
        );
        assert!(miss < 0.01, "{miss} m");
        edges.push(
            wet.iter()
                .filter(|point| point.z.abs() < 0.5)
                .map(|point| point.x)
                .fold(f64::MIN, f64::max),
        );
    }
    assert!(
        range(&edges) > 6.0 && edges.iter().any(|&x| x > 4.0) && edges.iter().all(|&x| x < 20.0),
        "{edges:?}"
    );
}

/// The red radiance from straight above.
fn reds(player: &mut Player, middle: DVec2, side: f32) -> Vec<f64> {
    look_down(player, DVec3::new(middle.x, 30.0, middle.y), side);
    player
        .screenshot([96; 2])
        .unwrap()
        .radiance
        .iter()
        .map(|texel| texel[0].into())
        .collect()
}

#[test]
fn sand_is_wet_as_far_as_the_swash_gets_and_surf_leaves_foam_behind() {
    let mut player = beach(&Folder::default());
    let darkest = |player: &mut Player, x: f64| {
        reds(player, DVec2::new(x, 0.0), 2.0)
            .into_iter()
            .fold(1.0, f64::min)
    };
    let dry = darkest(&mut player, 30.0);
    while player.sea().unwrap().height(DVec2::new(8.0, 0.0)) > 0.0 {
        player.advance(1.0).unwrap();
    }
    assert_near(
        darkest(&mut player, 8.0) / dry,
        0.5 / (1.0 - 0.45 * 0.4),
        0.1,
    );

    apply_settings(&mut player, "ocean.absorption=1,1,1");
    let mut white = |settings: &str, x: f64| {
        let [without, with] = ["ocean.foam=0", settings].map(|own| {
            apply_settings(&mut player, own);
            mean(reds(&mut player, DVec2::new(x, 0.0), 60.0).into_iter())
        });
        with - without
    };
    let [outside, brief] =
        [-250.0, -50.0].map(|x| white("ocean.foam=1 ocean.foam_half_life=0.1", x));
    let lasting = white("ocean.foam=1 ocean.foam_half_life=4", -50.0);
    assert!(
        outside == 0.0 && brief > 0.01 && lasting > 3.0 * brief,
        "{outside} {brief} {lasting}"
    );
    white("swell.strength=0", 0.0);
    assert_eq!(white("ocean.foam=4", -10.0), 0.0, "a calm sea has no surf");
}

/// The share of the sea that foam covers, under even light.
fn cover(player: &mut Player) -> f64 {
    let fresnel = (0.333f64 / 2.333).powi(2);
    mean(
        reds(player, DVec2::ZERO, 1170.0)
            .iter()
            .map(|red| (red - fresnel) / (0.7 - fresnel)),
    )
}

#[test]
fn a_calm_sea_has_no_foam_and_a_gale_has_monahans_share_which_halves_in_each_half_life() {
    for surface in SURFACES {
        let mut player = calm_sea(&Folder::default(), &["environment.intensity = 1"]);
        apply_settings(
            &mut player,
            &format!(
                "{surface} ocean.foam=1 ocean.color=0,0,0 ocean.absorption=1,1,1 wind_sea.speed=3 swell.strength=0.5"
            ),
        );
        assert!(cover(&mut player).abs() < 1e-3);
        for wind in [12.0f64, 20.0] {
            apply_settings(
                &mut player,
                &format!("wind_sea.speed={wind} swell.strength=0"),
            );
            let got = cover(&mut player);
            let wanted = 3.84e-6 * wind.powf(3.41);
            assert!(
                (0.5..2.0).contains(&(got / wanted)),
                "{surface}: {got} for {wanted} at {wind} m/s"
            );
        }
        // The waves go, and their foam stays.
        apply_settings(&mut player, "wind_sea.speed=0");
        player.advance(0.01).unwrap();
        let mut last = cover(&mut player);
        for half_lives in [1.0, 0.5, 2.0] {
            player.advance(2.5 * half_lives).unwrap();
            let now = cover(&mut player);
            assert_near(
                now / std::mem::replace(&mut last, now),
                0.5f64.powf(half_lives),
                0.05,
            );
        }
    }
}
