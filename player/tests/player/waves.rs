//! The open sea's waves as they are drawn, compared with their spectrum, the dispersion relation,
//! and the CPU's height query.

use std::f64::consts::TAU;

use cookhouse_fixtures::Folder;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_player::CameraChoice;
use cookhouse_player::world::{Viewpoint, Waves};
use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};

use crate::sea_scene::{GRAVITY, SURFACES, calm_sea, drawn_points};
use crate::stage::{SIZE, apply_settings, next_frame};
use crate::statistics::{mean, root_mean_square, standard_deviation};

fn height_deviation(points: &[DVec3]) -> f64 {
    let heights: Vec<f64> = points.iter().map(|point| point.y).collect();
    standard_deviation(&heights)
}

/// Returns the Fourier coefficient of the points' heights at one wave vector, as a complex number.
fn fourier_coefficient(points: &[DVec3], wave_vector: DVec2) -> DVec2 {
    points
        .iter()
        .map(|point| DVec2::from_angle(wave_vector.dot(point.xz())) * point.y)
        .sum()
}

/// Returns the angular frequency of a gravity wave, by the dispersion relation.
fn angular_frequency(wavenumber: f64, depth: f64) -> f64 {
    (GRAVITY * wavenumber * (wavenumber * depth).tanh()).sqrt()
}

/// Returns the variance of the sea's height, which is the integral of the JONSWAP spectrum over
/// frequency. Finite depth enters by Thompson and Vincent's approximation.
fn jonswap_variance(wind: f64, fetch_km: f64, depth: f64) -> f64 {
    let g = GRAVITY;
    let fetch = fetch_km * 1000.0;
    let alpha = 0.076 * (wind * wind / (fetch * g)).powf(0.22);
    let peak = 22.0 * (g * g / (wind * fetch)).cbrt();
    let spectrum = |omega: f64| {
        let pierson_moskowitz =
            alpha * g * g / omega.powi(5) * (-1.25 * (peak / omega).powi(4)).exp();
        let width = if omega <= peak { 0.07 } else { 0.09 };
        let peak_enhancement =
            3.3f64.powf((-(omega - peak).powi(2) / (2.0 * (width * peak).powi(2))).exp());
        let dimensionless_frequency = (omega * (depth / g).sqrt()).min(2.0);
        let depth_factor = if dimensionless_frequency <= 1.0 {
            dimensionless_frequency * dimensionless_frequency / 2.0
        } else {
            1.0 - (2.0 - dimensionless_frequency).powi(2) / 2.0
        };
        pierson_moskowitz * peak_enhancement * depth_factor
    };
    (1..20_000)
        .map(|step| spectrum(f64::from(step) * 1e-3) * 1e-3)
        .sum()
}

#[test]
fn significant_wave_height_is_within_5_percent_of_jonswap() {
    let mut player = calm_sea(&Folder::default(), &[]);
    // The significant wave height is four standard deviations of the surface's height.
    let mut assert_height = |settings: &str, variance: f64, view_side: f32| {
        let expected = 4.0 * variance.sqrt();
        for surface in SURFACES {
            apply_settings(
                &mut player,
                &format!("{surface} {settings} ocean.grid_px=1"),
            );
            let points = drawn_points(&mut player, DVec2::ZERO, view_side, 512);
            let height = 4.0 * height_deviation(&points);
            assert!(
                (height / expected - 1.0).abs() < 0.05,
                "{surface} {settings}: {height} for {expected}"
            );
        }
    };
    assert_height(
        "wind_sea.speed=20 wind_sea.fetch=300",
        jonswap_variance(20.0, 300.0, 200.0),
        1170.0,
    );
    assert_height(
        "wind_sea.speed=6 wind_sea.fetch=5",
        jonswap_variance(6.0, 5.0, 200.0),
        155.0,
    );
    assert_height(
        "wind_sea.speed=14 wind_sea.fetch=150 ocean.depth=12",
        jonswap_variance(14.0, 150.0, 12.0),
        1170.0,
    );
    // Variances add, and the swell's variance is scaled by the square of its strength.
    // A strength of 0.4 gives the factor 0.16.
    let swell = "swell.strength=0.4 swell.speed=18 swell.fetch=400";
    assert_height(
        &format!("wind_sea.speed=12 wind_sea.fetch=150 ocean.depth=200 {swell}"),
        jonswap_variance(12.0, 150.0, 200.0) + 0.16 * jonswap_variance(18.0, 400.0, 200.0),
        1170.0,
    );
    // This swell's spectral peak is narrower than the spacing of the simulated frequencies.
    let narrow_swell = "wind_sea.speed=0 swell.speed=25 swell.fetch=1000 swell.spread=5 swell.direction=15 ocean.depth=2000";
    assert_height(
        narrow_swell,
        0.16 * jonswap_variance(25.0, 1000.0, 2000.0),
        1170.0,
    );
}

#[test]
fn wind_sea_and_swell_follow_the_dispersion_relation_at_any_depth() {
    let mut player = calm_sea(&Folder::default(), &[]);
    apply_settings(
        &mut player,
        "ocean.choppiness=0 ocean.grid_px=1 wind_sea.speed=9 wind_sea.spread=10 wind_sea.direction=180",
    );
    apply_settings(&mut player, "swell.strength=0.3 swell.direction=90");
    let tile = Waves::TEXEL_SIZES[0] * 256.0;
    // Each depth comes with a frequency of the wind sea and one of the swell, in cycles per tile.
    for (depth, [wind_sea, swell]) in [(200.0, [24.0, 10.0]), (3.0, [40.0, 22.0])] {
        player.settings.ocean.depth = depth as f32;
        let before = drawn_points(&mut player, DVec2::ZERO, tile, 512);
        player.advance(1.0).unwrap();
        let after = drawn_points(&mut player, DVec2::ZERO, tile, 512);
        // One Fourier component's phase advances by its angular frequency in that second. The
        // components lie off the axes, where the next cascade leaks into the measurement.
        let components = [
            DVec2::new(-wind_sea, 4.0),
            DVec2::new(-wind_sea - 2.0, -3.0),
            DVec2::new(2.0, swell),
            DVec2::new(-3.0, swell + 3.0),
        ];
        for cycles_per_tile in components {
            let wave_vector = cycles_per_tile * TAU / f64::from(tile);
            let first = fourier_coefficient(&before, wave_vector);
            let second = fourier_coefficient(&after, wave_vector);
            let expected = angular_frequency(wave_vector.length(), depth);
            assert_near(first.angle_to(second), expected, 0.02);
        }
    }
}

#[test]
fn the_height_query_matches_the_drawn_sea_far_out_and_a_day_later() {
    let mut player = calm_sea(&Folder::default(), &[]);
    apply_settings(
        &mut player,
        "wind_sea.speed=11 swell.strength=0.3 ocean.grid_px=1",
    );
    for (center, seconds) in [
        (DVec2::new(3.0, -7.0), 2.0),
        (DVec2::new(100_000.3, -70_000.7), 86_400.0),
    ] {
        player.advance(seconds).unwrap();
        // The query sums only the strongest waves of the spectral surface, so that surface has a
        // wider tolerance.
        for (surface, tolerance) in SURFACES.into_iter().zip([0.05, 0.002]) {
            apply_settings(&mut player, surface);
            let points = drawn_points(&mut player, center, 24.0, 240);
            let sea = player.sea().unwrap();
            let errors: Vec<f64> = points
                .iter()
                .step_by(97)
                .map(|point| sea.height(point.xz()) - point.y)
                .collect();
            let error = root_mean_square(&errors);
            assert!(
                error < tolerance * f64::from(sea.waves.significant_height()),
                "{surface}: {error} m of {}",
                sea.waves.significant_height()
            );
            assert!(height_deviation(&points) > 0.2);
        }
    }
}

#[test]
fn the_sea_reaches_the_horizon_without_a_gap_from_anywhere() {
    let mut player = calm_sea(&Folder::default(), &[]);
    apply_settings(&mut player, "wind_sea.speed=16");
    let view = |height: f64, pitch: f64, roll: f64| {
        let mut viewpoint = Viewpoint::looking_at(DVec3::Z, DVec3::ZERO, 1.1);
        viewpoint.position = DVec3::new(5e4, height, 80.0);
        viewpoint.rotation = DQuat::from_euler(glam::EulerRot::YXZ, 0.7, pitch, roll);
        viewpoint
    };
    let level = view(9.0, 0.0, 0.0);
    let tilted_down = view(5.0, -0.5, 0.0);
    let straight_down = view(6.0, -1.57, 0.0);
    let rolled = view(12.0, -0.1, 1.0);
    let high_and_inverted = view(4000.0, -0.2, 3.0);
    let under_water = view(-6.0, 0.3, 0.4);
    let image_center = DVec2::new(96.0, 64.0);
    // The vertical field of view is 1.1 radians.
    let focal_length = image_center.y / 0.55f64.tan();
    for viewpoint in [
        level,
        tilted_down,
        straight_down,
        rolled,
        high_and_inverted,
        under_water,
    ] {
        let height = viewpoint.position.y;
        player.camera = CameraChoice::Fixed(viewpoint);
        player.screenshot(SIZE).unwrap();
        for (index, surface) in (0..).zip(player.read_surfaces().unwrap()) {
            let pixel =
                DVec2::new((index % SIZE[0]).into(), (index / SIZE[0]).into()) + 0.5 - image_center;
            let ray = viewpoint.rotation * DVec3::new(pixel.x, -pixel.y, -focal_length).normalize();
            let grazes_horizon = ray.y.abs() < 0.002;
            let points_at_sea = ray.y * height < 0.0;
            assert!(
                grazes_horizon || surface.is_some() == points_at_sea,
                "{height} m, at {pixel}"
            );
        }
    }
}

#[test]
fn motion_vectors_follow_the_water_and_the_camera() {
    let mut player = calm_sea(&Folder::default(), &[]);
    // The CPU's query includes every wave of a pure swell.
    apply_settings(
        &mut player,
        "swell.strength=1 render.antialiasing=taa ocean.grid_px=1",
    );
    for surface in SURFACES {
        apply_settings(&mut player, surface);
        let [previous, current] = [0.0, 0.03].map(|x| {
            Viewpoint::looking_at(DVec3::new(x, 9.0, 0.0), DVec3::new(0.0, 0.0, -8.0), 0.9)
        });
        for viewpoint in [previous, current] {
            player.advance(0.1).unwrap();
            player.camera = CameraChoice::Fixed(viewpoint);
            next_frame(&mut player);
        }

        let sea = player.sea().unwrap();
        let bounds = player.world().bounds();
        // The picture is 192 by 128 pixels, so its aspect ratio is 1.5.
        let to_pixels = |view: Viewpoint, point: DVec3| {
            let clip = view
                .clip_from_relative(1.5, bounds)
                .project_point3(point - view.position);
            clip.xy() * DVec2::new(96.0, -64.0)
        };
        let mut errors = Vec::new();
        let mut water_motions = Vec::new();
        let surfaces = player.read_surfaces().unwrap();
        for pixel in surfaces.iter().step_by(101).flatten() {
            // The velocity halfway through the step tells where this water was a frame ago.
            let velocity = sea
                .sample(pixel.position.xz(), sea.time - 0.05, 0.0)
                .velocity;
            let previous_pixel = to_pixels(previous, pixel.position - velocity.as_dvec3() * 0.1);
            let expected = previous_pixel - to_pixels(current, pixel.position);
            errors.push(expected.distance(pixel.motion.as_dvec2()));
            water_motions.push(previous_pixel.distance(to_pixels(previous, pixel.position)));
        }
        let error = mean(&errors);
        let motion = mean(&water_motions);
        assert!(
            motion > 0.3 && error < 0.1 * motion,
            "{surface}: off by {error} pixels of {motion}"
        );
    }
}
