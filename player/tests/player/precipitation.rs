//! Rain, snow and lightning in the picture.

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::Player;
use cookhouse_player::formats::scene::Transform;
use glam::{DVec3, Vec3};

use crate::atmosphere::{EYE, FLOOR, lux_on_floor};
use crate::lighting::white_wall;
use crate::stage::{
    SIDE, apply_settings, assert_color, center_radiance, folder_with_model, play, rays_along,
    samples, screenshot_along,
};

const LIGHT: &str = "environment.intensity = 1";

/// Sees from -4 to 4 in X and Y, against a black wall.
const CAMERA: &str = "camera = [{ position = [0, 0, 5], height = 8 }]";
const WALL: &str = "{ source = 'model.glb', position = [0, 0, -4], scale = [30, 30, 1] }";

/// The drops' mean radiance in the quarters of the picture: top left, top right, bottom left, bottom right.
fn quarters(player: &mut Player) -> [f32; 4] {
    let shot = player.screenshot([SIDE; 2]).unwrap();
    let mut sums = [0.0; 4];
    for (point, nits) in samples(&shot).filter(|own| own.0.x.abs().min(own.0.y.abs()) > 0.15) {
        sums[usize::from(point.x > 0.0) + 2 * usize::from(point.y < 0.0)] += nits.y / 28.0 / 28.0;
    }
    sums
}

fn black_cubes(others: &str, scene: &str) -> Player {
    let folder = folder_with_model(&shapes::cube(), &[matte([0.0; 3])], &[]);
    play(
        &folder,
        &[
            CAMERA,
            LIGHT,
            &format!("model = [{WALL}, {others}]"),
            scene,
            "player.wind.speed = 0",
        ],
    )
}

#[test]
fn drops_stop_at_a_roof_and_stay_out_of_an_interior() {
    let roof = "{ source = 'model.glb', position = [-10, 0, 0], scale = [10, 0.1, 20] }";
    let room = "interior = [{ min = [0, -9, -20], max = [20, 0, 20], ambient = [1, 1, 1] }]";
    for kind in ["rain", "snow"] {
        for (others, scene, dry) in [(roof, "", 2), ("", room, 3)] {
            let mut player = black_cubes(others, scene);
            apply_settings(&mut player, &format!("weather.{kind}=1"));
            for _ in 0..3 {
                let seen = quarters(&mut player);
                assert!(
                    (0..4).all(|index| (seen[index] == 0.0) == (index == dry)),
                    "{kind}: {seen:?}"
                );
                player.advance(0.25).unwrap();
            }
        }
    }
}

#[test]
fn drops_show_again_as_soon_as_their_roof_is_gone() {
    let mut player = black_cubes(
        "{ name = 'roof', source = 'model.glb', position = [0, 9, 0], scale = [30, 0.1, 30] }",
        "",
    );
    apply_settings(&mut player, "weather.snow=1");
    assert_eq!(quarters(&mut player), [0.0; 4]);
    let roof = player.world().find("roof").unwrap();
    player
        .world_mut()
        .set_transform(roof, Transform::at(DVec3::X * 50.0));
    assert!(quarters(&mut player).iter().all(|&nits| nits > 0.0));
}

#[test]
fn as_many_fall_as_the_share_of_the_cap_wherever_the_camera_goes() {
    let mut player = black_cubes("", "");
    let mut all = |settings: &str| {
        apply_settings(&mut player, settings);
        quarters(&mut player).iter().sum::<f32>()
    };
    let most = all("weather.rain=1 weather.max_drops=80000");
    assert_near(all("weather.rain=0.5") / most, 0.5, 0.1);
    assert_near(
        all("weather.rain=1 weather.max_drops=20000") / most,
        0.25,
        0.15,
    );
    assert_eq!(all("weather.rain=0"), 0.0);
    apply_settings(&mut player, "weather.snow=1 weather.max_flakes=100000");
    let [near, moved, far] = [0.0, 13.0, 25.0].map(|x| {
        rays_along(&mut player, DVec3::new(x, -x, 5.0), Vec3::NEG_Z, 40.0)
            .iter()
            .map(|own| own.2.y)
            .sum::<f32>()
    });
    assert!(
        [moved, far]
            .iter()
            .all(|own| (own / near - 1.0).abs() < 0.25),
        "{near}, {moved}, {far}"
    );
}

#[test]
fn rain_falls_at_its_terminal_speed_and_goes_with_the_wind() {
    let mut player = black_cubes("", "");
    apply_settings(
        &mut player,
        "weather.rain=1 weather.max_drops=1500 wind.speed=8",
    );
    let mut picture = |seconds: f64| {
        player.advance(seconds).unwrap();
        player.screenshot([SIDE; 2]).unwrap().radiance
    };
    let first = picture(0.0);
    let later = picture(0.125);
    let overlap = |shift: &usize| {
        first
            .iter()
            .zip(&later[*shift..])
            .map(|(a, b)| a[1] * b[1])
            .sum::<f32>()
    };
    let best = (0..20 * SIDE as usize)
        .max_by(|a, b| overlap(a).total_cmp(&overlap(b)))
        .unwrap() as u32;
    // A pixel is an eighth of a metre, so these are speeds. Near the ground the wind is half as strong.
    assert!(
        best % SIDE == 4 && (7..=9).contains(&(best / SIDE)),
        "{} and {}",
        best % SIDE,
        best / SIDE
    );
}

#[test]
fn water_darkens_and_snow_whitens_open_ground_but_neither_lies_under_a_roof_nor_snow_on_a_wall() {
    let folder = folder_with_model(&shapes::cube(), &[matte([0.3; 3])], &[]);
    let models = "model = [{ source = 'model.glb', position = [0, -1, 0], scale = [20, 1, 20] },
        { source = 'model.glb', position = [10, 5, 0], scale = [3, 1, 3] }]";
    let mut player = play(&folder, &[models, LIGHT]);
    for path in ["deferred", "forward"] {
        let mut seen = |settings: &str| {
            apply_settings(&mut player, &format!("render.path={path} {settings}"));
            let views = [
                (EYE, Vec3::NEG_Y),
                (EYE.with_x(10.0), Vec3::NEG_Y),
                (EYE.with_y(5.0), Vec3::X),
            ];
            views.map(|(eye, along)| {
                center_radiance(&screenshot_along(&mut player, eye, along, 10.0))
            })
        };
        let [open, covered, _] = seen("weather.wetness=1 weather.snow_cover=0");
        assert_color(open, [0.3 * 0.5 / (1.0 - 0.45 * 0.3); 3], 0.02);
        assert_color(covered, [0.3; 3], 0.02);
        let [open, covered, wall] = seen("weather.wetness=0 weather.snow_cover=1");
        assert_color(open, [0.86, 0.88, 0.91], 0.02);
        for own in [covered, wall] {
            assert_color(own, [0.3; 3], 0.02);
        }
    }
}

#[test]
fn a_strike_lights_the_ground_and_its_bolt_stands_where_it_struck() {
    let mut player = play(&white_wall(), &[FLOOR, "player.sky.model = 'atmosphere'"]);
    apply_settings(
        &mut player,
        "weather.kind=storm clock.time=0 weather.rain=0 fog.density=0 weather.lightning=20",
    );
    let dark = lux_on_floor(&mut player).y;
    let flash = std::iter::repeat_with(|| {
        player
            .advance(0.05)
            .map(|()| player.outdoors().flash)
            .unwrap()
    });
    let (strike, _) = flash.take(2000).flatten().next().unwrap();
    assert!(lux_on_floor(&mut player).y > 2.0 * dark);
    let towards = Vec3::new(strike.offset.x, 250.0, strike.offset.y).normalize();
    let pixels = rays_along(&mut player, EYE, towards, 60.0);
    let brightest = pixels
        .iter()
        .max_by(|a, b| a.2.y.total_cmp(&b.2.y))
        .unwrap();
    let aside = brightest.0.cross(towards).y * strike.offset.length();
    assert!(aside.abs() < 300.0, "{aside} m");
    apply_settings(&mut player, "weather.lightning=0");
    player.advance(1.0).unwrap();
    assert_near(lux_on_floor(&mut player).y / dark, 1.0, 0.1);
}

#[test]
fn without_a_sky_or_weather_the_frame_has_none_of_their_passes() {
    let mut player = play(&Folder::default(), &[LIGHT]);
    player.screenshot([SIDE; 2]).unwrap();
    let names = [
        "sky", "cloud", "air", "aerial", "fog", "drop", "particle", "shelter", "shadows",
    ];
    assert!(
        player
            .stats()
            .passes
            .iter()
            .all(|pass| names.iter().all(|name| !pass.contains(name)))
    );
}
