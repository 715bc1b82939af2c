//! The open sea's waves as they are drawn: against their spectrum, their dispersion and the CPU's query.

use std::f64::consts::TAU;

use cookhouse_fixtures::Folder;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_player::world::{Viewpoint, Waves};
use cookhouse_player::{CameraChoice, Player};
use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};

use crate::stage::{SIZE, apply_settings, next_frame, play};
use crate::terrain::look_down;

pub(crate) const SURFACES: [&str; 2] = ["ocean.surface=spectral", "ocean.surface=gerstner"];

/// No wind, no swell and no foam.
pub(crate) const CALM: &str = "wind_sea.speed=0 swell.strength=0 ocean.foam=0";

/// A calm sea at a height of 0, with whatever these lines add.
#[track_caller]
pub(crate) fn calm_sea(folder: &Folder, lines: &[&str]) -> Player {
    let mut player = play(folder, &[&["ocean = {}"], lines].concat());
    apply_settings(&mut player, CALM);
    player
}

/// The points that a square picture from straight above shows.
pub(crate) fn drawn_points(
    player: &mut Player,
    middle: DVec2,
    side: f32,
    pixels: u32,
) -> Vec<DVec3> {
    look_down(player, DVec3::new(middle.x, 30.0, middle.y), side);
    player.screenshot([pixels; 2]).unwrap();
    player
        .read_surfaces()
        .unwrap()
        .iter()
        .map(|own| own.expect("the sea has no hole").position)
        .collect()
}

pub(crate) fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

pub(crate) fn standard_deviation(values: impl ExactSizeIterator<Item = f64> + Clone) -> f64 {
    let middle = mean(values.clone());
    mean(values.map(|value| (value - middle).powi(2))).sqrt()
}

/// The integral of JONSWAP over frequency, with Thompson and Vincent's fit of the factor for depth.
fn variance(wind: f64, kilometres: f64, depth: f64) -> f64 {
    let g = 9.81;
    let fetch = kilometres * 1000.0;
    let alpha = 0.076 * (wind * wind / (fetch * g)).powf(0.22);
    let peak = 22.0 * (g * g / (wind * fetch)).cbrt();
    let density = |omega: f64| {
        let width = if omega <= peak { 0.07 } else { 0.09 };
        let shallow = (omega * (depth / g).sqrt()).min(2.0);
        alpha * g * g / omega.powi(5)
            * (-1.25 * (peak / omega).powi(4)).exp()
            * 3.3f64.powf((-(omega - peak).powi(2) / (2.0 * (width * peak).powi(2))).exp())
            * if shallow <= 1.0 {
                shallow * shallow / 2.0
            } else {
                1.0 - (2.0 - shallow).powi(2) / 2.0
            }
    };
    (1..20_000)
        .map(|step| density(f64::from(step) * 1e-3) * 1e-3)
        .sum()
}

#[test]
fn the_significant_height_is_within_5_percent_of_the_spectrums_integral() {
    let mut player = calm_sea(&Folder::default(), &[]);
    let swell = "swell.strength=0.4 swell.speed=18 swell.fetch=400";
    for (settings, wanted, side) in [
        ("wind_sea.speed=20 wind_sea.fetch=300".into(), variance(20.0, 300.0, 200.0), 1170.0),
        ("wind_sea.speed=6 wind_sea.fetch=5".into(), variance(6.0, 5.0, 200.0), 155.0),
        ("wind_sea.speed=14 wind_sea.fetch=150 ocean.depth=12".into(), variance(14.0, 150.0, 12.0), 1170.0),
        (
            format!("wind_sea.speed=12 wind_sea.fetch=150 ocean.depth=200 {swell}"),
            variance(12.0, 150.0, 200.0) + 0.16 * variance(18.0, 400.0, 200.0),
            1170.0,
        ),
        // A peak that is narrower than the lattice.
        (
            "wind_sea.speed=0 swell.speed=25 swell.fetch=1000 swell.spread=5 swell.direction=15 ocean.depth=2000"
                .into(),
            0.16 * variance(25.0, 1000.0, 2000.0),
            1170.0,
        ),
    ] {
        for surface in SURFACES {
            apply_settings(&mut player, &format!("{surface} {settings} ocean.grid_px=1"));
            let height = 4.0 * standard_deviation(drawn_points(&mut player, DVec2::ZERO, side, 512).iter().map(|point| point.y));
            assert!(
                (height / (4.0 * wanted.sqrt()) - 1.0).abs() < 0.05,
                "{surface} {settings}: {height} for {}",
                4.0 * wanted.sqrt()
            );
        }
    }
}

#[test]
fn each_train_travels_its_own_way_by_the_dispersion_relation_in_deep_and_shallow_water() {
    let mut player = calm_sea(&Folder::default(), &[]);
    apply_settings(
        &mut player,
        "ocean.choppiness=0 ocean.grid_px=1 wind_sea.speed=9 wind_sea.spread=10 wind_sea.direction=180",
    );
    apply_settings(&mut player, "swell.strength=0.3 swell.direction=90");
    let tile = Waves::TEXELS[0] * 256.0;
    for (depth, [short, long]) in [(200.0, [24.0, 10.0]), (3.0, [40.0, 22.0])] {
        player.settings.ocean.depth = depth as f32;
        let before = drawn_points(&mut player, DVec2::ZERO, tile, 512);
        player.advance(1.0).unwrap();
        let after = drawn_points(&mut player, DVec2::ZERO, tile, 512);
        // Off the axes, along which the next cascade leaks into a window that is not its tile.
        for turns in [
            [-short, 4.0],
            [-short - 2.0, -3.0],
            [2.0, long],
            [-3.0, long + 3.0],
        ]
        .map(DVec2::from)
        {
            let vector = turns * TAU / f64::from(tile);
            let [first, second] = [&before, &after].map(|points| {
                points
                    .iter()
                    .map(|point| DVec2::from_angle(vector.dot(point.xz())) * point.y)
                    .sum::<DVec2>()
            });
            assert_near(
                first.angle_to(second),
                (9.81 * vector.length() * (vector.length() * depth).tanh()).sqrt(),
                0.02,
            );
        }
    }
}

#[test]
fn the_query_finds_the_drawn_height_even_100_km_out_and_a_day_later() {
    let mut player = calm_sea(&Folder::default(), &[]);
    apply_settings(
        &mut player,
        "wind_sea.speed=11 swell.strength=0.3 ocean.grid_px=1",
    );
    for (middle, seconds) in [
        (DVec2::new(3.0, -7.0), 2.0),
        (DVec2::new(100_000.3, -70_000.7), 86_400.0),
    ] {
        player.advance(seconds).unwrap();
        // Of the spectral surface it knows only the strongest waves.
        for (surface, share) in SURFACES.into_iter().zip([0.05, 0.002]) {
            apply_settings(&mut player, surface);
            let points = drawn_points(&mut player, middle, 24.0, 240);
            let sea = player.sea().unwrap();
            let miss = mean(
                points
                    .iter()
                    .step_by(97)
                    .map(|point| (sea.height(point.xz()) - point.y).powi(2)),
            )
            .sqrt();
            assert!(
                miss < share * f64::from(sea.waves.significant_height()),
                "{surface}: {miss} m of {}",
                sea.waves.significant_height()
            );
            assert!(standard_deviation(points.iter().map(|point| point.y)) > 0.2);
        }
    }
}

#[test]
fn the_sea_reaches_the_horizon_without_a_gap_from_anywhere() {
    let mut player = calm_sea(&Folder::default(), &[]);
    apply_settings(&mut player, "wind_sea.speed=16");
    let views = [
        (9.0, 0.0, 0.0),
        (5.0, -0.5, 0.0),
        (6.0, -1.57, 0.0),
        (12.0, -0.1, 1.0),
        (4000.0, -0.2, 3.0),
        (-6.0, 0.3, 0.4),
    ];
    for (height, pitch, roll) in views {
        let mut viewpoint = Viewpoint::looking_at(DVec3::Z, DVec3::ZERO, 1.1);
        viewpoint.position = DVec3::new(5e4, height, 80.0);
        viewpoint.rotation = DQuat::from_euler(glam::EulerRot::YXZ, 0.7, pitch, roll);
        player.camera = CameraChoice::Fixed(viewpoint);
        player.screenshot(SIZE).unwrap();
        for (index, surface) in (0..).zip(player.read_surfaces().unwrap()) {
            let pixel = DVec2::new((index % SIZE[0]).into(), (index / SIZE[0]).into()) + 0.5
                - DVec2::new(96.0, 64.0);
            let ray = viewpoint.rotation
                * DVec3::new(pixel.x, -pixel.y, -64.0 / 0.55f64.tan()).normalize();
            assert!(
                (ray.y.abs() < 0.002) || surface.is_some() == (ray.y * height < 0.0),
                "{height} m, at {pixel}"
            );
        }
    }
}

#[test]
fn motion_vectors_follow_the_water_and_the_camera() {
    let mut player = calm_sea(&Folder::default(), &[]);
    // The query knows every wave of such a swell.
    apply_settings(
        &mut player,
        "swell.strength=1 render.antialiasing=taa ocean.grid_px=1",
    );
    for surface in SURFACES {
        apply_settings(&mut player, surface);
        let [then, now] = [0.0, 0.03].map(|x| {
            Viewpoint::looking_at(DVec3::new(x, 9.0, 0.0), DVec3::new(0.0, 0.0, -8.0), 0.9)
        });
        for viewpoint in [then, now] {
            player.advance(0.1).unwrap();
            player.camera = CameraChoice::Fixed(viewpoint);
            next_frame(&mut player);
        }
        let sea = player.sea().unwrap();
        let bounds = player.world().bounds();
        let pixel = |from: Viewpoint, point: DVec3| {
            from.clip_from_relative(1.5, bounds)
                .project_point3(point - from.position)
                .xy()
                * DVec2::new(96.0, -64.0)
        };
        let mut misses = Vec::new();
        let mut ways = Vec::new();
        for own in player
            .read_surfaces()
            .unwrap()
            .iter()
            .step_by(101)
            .flatten()
        {
            let way = sea
                .sample(own.position.xz(), sea.time - 0.05, 0.0)
                .velocity
                .as_dvec3()
                * 0.1;
            misses.push(
                (pixel(then, own.position - way) - pixel(now, own.position))
                    .distance(own.motion.as_dvec2()),
            );
            ways.push(pixel(then, own.position - way).distance(pixel(then, own.position)));
        }
        let [miss, way] = [misses, ways].map(|all| mean(all.into_iter()));
        assert!(
            way > 0.3 && miss < 0.1 * way,
            "{surface}: off by {miss} pixels of {way}"
        );
    }
}
