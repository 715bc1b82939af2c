//! Waves on a plane beach, and foam.
//!
//! A wave shoals, or grows, as the water gets shallower. Swash is the water that runs up the beach
//! after a wave breaks.

use std::f64::consts::PI;

use cookhouse_fixtures::Folder;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_player::Player;
use cookhouse_player::world::Sea;
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::sea_scene::{GRAVITY, SURFACES, calm_sea, drawn_points};
use crate::stage::{apply_settings, look_down};
use crate::statistics::{maximum, mean, minimum, peak_to_peak};
use crate::terrain_scene::SMALL_TERRAIN;

/// The beach's rise per metre along X. It crosses sea level at X = 0.
const SLOPE: f64 = 1.0 / 40.0;

/// Plays a grey beach under a uniform sky, with a swell of about 2 m and 9 seconds.
fn beach(folder: &Folder) -> Player {
    // The height map has 65 equal rows of 321 samples, which are 4 m apart.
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

/// Samples the water's height ten times a second for 130 s, where the sea is `depth` metres deep.
fn height_series(sea: &Sea, depth: f64, z: f64) -> Vec<f64> {
    (0..1300)
        .map(|step| {
            sea.sample(DVec2::new(-depth / SLOPE, z), f64::from(step) / 10.0, 0.0)
                .height
        })
        .collect()
}

/// Returns the Z coordinates of 16 places along the beach. Crests are neither straight nor equally
/// high, so measurements are repeated at each.
fn alongshore_positions() -> impl Iterator<Item = f64> {
    (-8..8).map(|step| f64::from(step) * 15.0)
}

/// Returns the height from trough to crest of the waves where the sea is `depth` metres deep.
fn wave_height(sea: &Sea, depth: f64, z: f64) -> f64 {
    peak_to_peak(&height_series(sea, depth, z))
}

/// Measures by cross-correlation how many seconds a crest takes to travel the 16 m around `depth`.
fn crest_travel_time(sea: &Sea, depth: f64, z: f64) -> f64 {
    let offshore = height_series(sea, depth + 8.0 * SLOPE, z);
    let inshore = height_series(sea, depth - 8.0 * SLOPE, z);
    let correlation = |lag: usize| -> f64 {
        let pairs = offshore[..1200].iter().zip(&inshore[lag..]);
        pairs.map(|(a, b)| a * b).sum()
    };
    let best_lag = (0..80).max_by(|&a, &b| correlation(a).total_cmp(&correlation(b)));
    best_lag.unwrap() as f64 / 10.0
}

#[test]
fn waves_shoal_and_break_at_78_percent_of_the_depth() {
    let mut player = beach(&Folder::default());
    for settings in [
        "ocean.surface=gerstner",
        "ocean.surface=spectral",
        "ocean.surface=gerstner wind_sea.speed=15",
    ] {
        apply_settings(&mut player, settings);
        let sea = player.sea().unwrap();
        let height = f64::from(sea.surf_height());
        // The depths are multiples of the wave height. In shallower water the swash takes over.
        let height_to_depth = [0.5, 0.8, 1.1, 1.4, 2.0, 3.0].map(|multiple| {
            let depth = multiple * height;
            wave_height(&sea, depth, 0.0) / depth
        });
        let in_surf_zone = &height_to_depth[..4];
        assert!(
            height_to_depth.iter().all(|&ratio| ratio < 0.8),
            "{settings}: {height_to_depth:?}"
        );
        assert!(
            in_surf_zone.iter().all(|&ratio| ratio > 0.6),
            "{settings}: {height_to_depth:?}"
        );
    }
    // By Green's law, a long wave's height is proportional to `depth^(-1/4)`.
    apply_settings(
        &mut player,
        "wind_sea.speed=0 swell.speed=16 swell.fetch=400 swell.strength=0.15",
    );
    let sea = player.sea().unwrap();
    let offshore_height = f64::from(sea.surf_height());
    let depth = 2.3 * offshore_height;
    let period = f64::from(sea.waves.period);
    let shoaling_factor = (GRAVITY * period.powi(2) / (16.0 * PI * PI * depth)).powf(0.25);
    let heights: Vec<f64> = alongshore_positions()
        .map(|z| wave_height(&sea, depth, z))
        .collect();
    let highest = maximum(&heights);
    assert!(
        highest > 1.15 * offshore_height,
        "{highest} of {offshore_height}"
    );
    assert_near(highest, shoaling_factor * offshore_height, 0.15);
}

#[test]
fn crests_slow_to_the_speed_of_shallow_water() {
    let mut player = beach(&Folder::default());
    apply_settings(&mut player, "ocean.surface=gerstner");
    let sea = player.sea().unwrap();
    for depth in [1.0, 2.5] {
        let travel_times: Vec<f64> = alongshore_positions()
            .map(|z| crest_travel_time(&sea, depth, z))
            .collect();
        let shallow_water_speed = (GRAVITY * depth).sqrt();
        assert_near(16.0 / mean(&travel_times), shallow_water_speed, 0.1);
    }
}

#[test]
fn drawn_surf_matches_the_height_query_and_swash_runs_up_the_beach() {
    let mut player = beach(&Folder::default());
    apply_settings(&mut player, "ocean.surface=gerstner ocean.grid_px=1");
    let mut waterlines = Vec::new();
    for _ in 0..6 {
        player.advance(1.6).unwrap();
        let points = drawn_points(&mut player, DVec2::new(-60.0, 0.0), 170.0, 340);
        let sea = player.sea().unwrap();
        let wet: Vec<_> = points
            .iter()
            .filter(|point| point.y > point.x * SLOPE + 0.01)
            .collect();
        let errors: Vec<f64> = wet
            .iter()
            .step_by(53)
            .map(|point| (sea.height(point.xz()) - point.y).abs())
            .collect();
        let mean_error = mean(&errors);
        assert!(mean_error < 0.01, "{mean_error} m");

        // The waterline is the farthest that the water gets up the middle of the beach.
        let wet_xs: Vec<f64> = wet
            .iter()
            .filter(|point| point.z.abs() < 0.5)
            .map(|point| point.x)
            .collect();
        waterlines.push(maximum(&wet_xs));
    }
    assert!(peak_to_peak(&waterlines) > 6.0, "{waterlines:?}");
    let run_up = maximum(&waterlines);
    assert!(run_up > 4.0 && run_up < 20.0, "{waterlines:?}");
}

/// Returns the red radiance of each pixel of a view from straight above.
fn red_from_above(player: &mut Player, center: DVec2, side: f32) -> Vec<f64> {
    look_down(player, DVec3::new(center.x, 30.0, center.y), side);
    player
        .screenshot([96; 2])
        .unwrap()
        .radiance
        .iter()
        .map(|texel| texel[0].into())
        .collect()
}

#[test]
fn swash_wets_the_sand_and_surf_leaves_foam_behind() {
    let mut player = beach(&Folder::default());
    let darkest = |player: &mut Player, x: f64| {
        minimum(&red_from_above(player, DVec2::new(x, 0.0), 2.0)).min(1.0)
    };
    // Wet sand of albedo a is darker than dry sand by 0.5 / (1 - 0.45 a).
    let dry = darkest(&mut player, 30.0);
    // Wait until the swash has run back down from X = 8.
    while player.sea().unwrap().height(DVec2::new(8.0, 0.0)) > 0.0 {
        player.advance(1.0).unwrap();
    }
    assert_near(
        darkest(&mut player, 8.0) / dry,
        0.5 / (1.0 - 0.45 * 0.4),
        0.1,
    );

    apply_settings(&mut player, "ocean.absorption=1,1,1");
    let short_lived = "ocean.foam=1 ocean.foam_half_life=0.1";
    let long_lived = "ocean.foam=1 ocean.foam_half_life=4";
    let beyond_the_surf = foam_brightness(&mut player, short_lived, -250.0);
    let brief = foam_brightness(&mut player, short_lived, -50.0);
    let lasting = foam_brightness(&mut player, long_lived, -50.0);
    assert_eq!(beyond_the_surf, 0.0);
    assert!(brief > 0.01, "{brief}");
    assert!(lasting > 3.0 * brief, "{brief} {lasting}");

    // This call is made only to calm the sea.
    foam_brightness(&mut player, "swell.strength=0", 0.0);
    let when_calm = foam_brightness(&mut player, "ocean.foam=4", -10.0);
    assert_eq!(when_calm, 0.0, "a calm sea has no surf");
}

/// Returns the radiance that foam adds around `x` under these settings, which stay applied.
fn foam_brightness(player: &mut Player, settings: &str, x: f64) -> f64 {
    let center = DVec2::new(x, 0.0);
    apply_settings(player, "ocean.foam=0");
    let without_foam = mean(&red_from_above(player, center, 60.0));
    apply_settings(player, settings);
    let with_foam = mean(&red_from_above(player, center, 60.0));
    with_foam - without_foam
}

/// Returns the fraction of a black sea that foam covers. Bare water shows only its Fresnel
/// reflection of the uniform sky, and foam has an albedo of 0.7.
fn foam_coverage(player: &mut Player) -> f64 {
    // This is ((n - 1) / (n + 1))² for water, whose index n is 1.333.
    let fresnel = (0.333f64 / 2.333).powi(2);
    let radiance = mean(&red_from_above(player, DVec2::ZERO, 1170.0));
    (radiance - fresnel) / (0.7 - fresnel)
}

/// Asserts that `coverage` is what Monahan's law gives for a wind within 10% of `wind`. That is
/// about half a step of the Beaufort scale, which estimates the wind from the sea's appearance.
#[track_caller]
fn assert_follows_monahan(coverage: f64, surface: &str, wind: f64) {
    let whitecap_fraction = |wind: f64| 3.84e-6 * wind.powf(3.41);
    let expected = whitecap_fraction(wind);
    let allowed = whitecap_fraction(0.9 * wind)..whitecap_fraction(1.1 * wind);
    assert!(
        allowed.contains(&coverage),
        "{surface}: {coverage} for {expected} at {wind} m/s"
    );
}

#[test]
fn foam_coverage_follows_monahans_law_and_decays_by_its_half_life() {
    for surface in SURFACES {
        let mut player = calm_sea(&Folder::default(), &["environment.intensity = 1"]);
        apply_settings(
            &mut player,
            &format!(
                "{surface} ocean.foam=1 ocean.color=0,0,0 ocean.absorption=1,1,1 wind_sea.speed=3 swell.strength=0.5"
            ),
        );
        assert!(foam_coverage(&mut player).abs() < 1e-3);
        for wind in [8.0f64, 12.0, 20.0] {
            apply_settings(
                &mut player,
                &format!("wind_sea.speed={wind} swell.strength=0"),
            );
            assert_follows_monahan(foam_coverage(&mut player), surface, wind);
        }
        // Stopping the wind removes the waves and leaves their foam to decay.
        apply_settings(&mut player, "wind_sea.speed=0");
        player.advance(0.01).unwrap();
        let mut last = foam_coverage(&mut player);
        for half_lives in [1.0, 0.5, 2.0] {
            // The foam's default half-life is 2.5 s.
            player.advance(2.5 * half_lives).unwrap();
            let now = foam_coverage(&mut player);
            assert_near(now / last, 0.5f64.powf(half_lives), 0.05);
            last = now;
        }

        // Short steps must make as much foam as long ones. These last for three half-lives.
        apply_settings(&mut player, "wind_sea.speed=12 ocean.foam_half_life=0.2");
        foam_coverage(&mut player);
        for _ in 0..18 {
            player.advance(1.0 / 30.0).unwrap();
            player.screenshot([8; 2]).unwrap();
        }
        assert_follows_monahan(foam_coverage(&mut player), surface, 12.0);
    }
}
