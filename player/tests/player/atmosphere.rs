//! The sky by day, against a path tracer of the same air, and as the scene's light.

use std::f32::consts::PI;

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::noise::Random;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::Player;
use cookhouse_player::formats::color::luminance;
use cookhouse_player::world::Daylight;
use glam::{DVec3, Vec3};

use crate::lighting::white_wall;
use crate::stage::{
    MODEL, aim_at_origin, apply_settings, assert_color, center_radiance, folder_with_model,
    next_frame, play, rays_along, screenshot_along,
};

pub(crate) const CLEAR_SKY: &str = "player.sky.model = 'atmosphere'\nplayer.clouds.mode = 'none'";
pub(crate) const FLOOR: &str =
    "model = [{ source = 'model.glb', rotation = [-90, 0, 0], scale = 20 }]";
pub(crate) const EYE: DVec3 = DVec3::new(0.0, 2.0, 0.0);

// In kilometres from the planet's middle.
const PLANET: f64 = 6360.0;
const START: DVec3 = DVec3::new(0.0, PLANET + 0.002, 0.0);

const SUN_LUX: f32 = 128_000.0;

/// One channel of the air.
struct Air {
    rayleigh: f64,
    ozone: f64,
    haze: f64,
    ground: f64,
}

fn channels(haze: f64, own: impl Fn(Air) -> f64) -> Vec3 {
    let all = [
        (6.74e-3, 2.15e-3, 0.15),
        (13.08e-3, 1.8e-3, 0.15),
        (30.26e-3, 0.11e-3, 0.13),
    ];
    all.map(|(rayleigh, ozone, ground)| {
        own(Air {
            rayleigh,
            ozone,
            haze,
            ground,
        }) as f32
            * SUN_LUX
    })
    .into()
}

fn any_direction(random: &mut Random) -> DVec3 {
    let height = random.between(-1.0, 1.0);
    let angle = random.between(0.0, 2.0 * PI);
    (Vec3::new(angle.cos(), 0.0, angle.sin()) * (1.0 - height * height).sqrt())
        .with_y(height)
        .as_dvec3()
}

/// The way to the land or to the top of the air, and whether it is the land.
fn way_out(point: DVec3, ray: DVec3) -> (f64, bool) {
    let along = point.dot(ray);
    let reach = |radius: f64| (along * along - point.length_squared() + radius * radius).sqrt();
    let to_land = -along - reach(PLANET);
    if to_land > 0.0 {
        (to_land, true)
    } else {
        (reach(PLANET + 100.0) - along, false)
    }
}

impl Air {
    /// What molecules scatter, what aerosols scatter, and all that is taken.
    fn at(&self, point: DVec3) -> [f64; 3] {
        let height = point.length() - PLANET;
        let rayleigh = self.rayleigh * (-height / 8.0).exp();
        let mie = self.haze / 1.2 * (-height / 1.2).exp();
        [
            rayleigh,
            0.9 * mie,
            rayleigh + mie + self.ozone * (1.0 - (height - 25.0).abs() / 15.0).max(0.0),
        ]
    }

    fn passed(&self, point: DVec3, ray: DVec3, way: f64) -> f64 {
        let extinction =
            |step: u32| self.at(point + ray * way * (f64::from(step) + 0.5) / 4000.0)[2];
        (-(0..4000).map(extinction).sum::<f64>() * way / 4000.0).exp()
    }

    /// Where a ray first meets the air, by delta tracking.
    fn collide(
        &self,
        mut point: DVec3,
        ray: DVec3,
        mut way: f64,
        random: &mut Random,
    ) -> Option<DVec3> {
        loop {
            // Along a rising ray the air only thins, but for the ozone.
            let most = self.at(if point.dot(ray) > 0.0 {
                point
            } else {
                DVec3::Y * PLANET
            })[2]
                + self.ozone;
            let stride = -f64::from(random.between(1e-9, 1.0)).ln() / most;
            point = point + ray * stride;
            way = way - stride;
            if way <= 0.0 || f64::from(random.between(0.0, 1.0)) * most < self.at(point)[2] {
                return (way > 0.0).then_some(point);
            }
        }
    }

    /// One path's estimate of the radiance for each lux. Its first stretch ends in black after `limit`.
    fn trace(&self, mut ray: DVec3, mut limit: f64, sun: DVec3, random: &mut Random) -> f64 {
        let mut point = START;
        let mut weight = 1.0;
        let mut sum = 0.0;
        while weight > 1e-4 {
            let (way, is_land) = way_out(point, ray);
            let next = any_direction(random);
            let met = self.collide(point, ray, way.min(limit), random);
            let [to_sun, to_next] = if let Some(met) = met {
                point = met;
                let [rayleigh, mie, all] = self.at(met);
                [sun, next].map(|to| {
                    let cosine = ray.dot(to);
                    let lobes = 1.0 + ray.dot(to).powi(2);
                    lobes
                        * (rayleigh * 0.75
                            + mie * 1.5 * 0.36 / 2.64 / (1.64 - 1.6 * cosine).powf(1.5))
                        / all
                })
            } else if is_land && way < limit {
                point += ray * (way - 1e-6);
                [sun, next].map(|to| 4.0 * self.ground * point.normalize().dot(to).max(0.0))
            } else {
                break;
            };
            let (way, is_night) = way_out(point, sun);
            if !is_night && self.collide(point, sun, way, random).is_none() {
                sum += weight * to_sun / f64::from(4.0 * PI);
            }
            ray = next;
            weight = weight * to_next;
            limit = f64::MAX;
        }
        sum
    }
}

fn traced(haze: f64, ray: Vec3, limit: f64, sun: Vec3) -> Vec3 {
    const PATHS: u32 = 120_000;
    channels(haze, |air| {
        let random = &mut Random(3);
        (0..PATHS)
            .map(|_| air.trace(ray.as_dvec3(), limit, sun.as_dvec3(), random))
            .sum::<f64>()
            / f64::from(PATHS)
    })
}

/// The light on the [`FLOOR`], if that is white.
pub(crate) fn lux_on_floor(player: &mut Player) -> Vec3 {
    center_radiance(&screenshot_along(player, EYE, Vec3::NEG_Y, 10.0)) * PI
}

#[test]
fn the_suns_disc_and_its_light_are_dimmed_as_the_integral_through_the_air_says() {
    let mut player = play(&Folder::default(), &[CLEAR_SKY]);
    for (time, haze) in [(0.5, 0.03), (0.7, 0.3), (0.74, 0.03)] {
        apply_settings(
            &mut player,
            &format!("clock.time={time} sky.haze={haze} sky.sun_limit=0 exposure.ev100=20"),
        );
        let sun = player.outdoors().heavens.to_sun;
        let wanted = channels(haze, |air| {
            air.passed(START, sun.as_dvec3(), way_out(START, sun.as_dvec3()).0)
        });
        assert_color(
            rays_along(&mut player, EYE, sun, 0.6)
                .iter()
                .map(|own| own.1 * own.2)
                .sum(),
            wanted,
            0.02,
        );
        assert_color(
            Daylight::new(&player.outdoors(), &player.settings, EYE.y).direct,
            wanted,
            0.005,
        );
    }
}

#[test]
fn the_skys_radiance_is_near_that_of_every_order_of_scattering() {
    let mut player = play(&Folder::default(), &[CLEAR_SKY]);
    // The model takes later orders to be even, which holds least in thick haze and under a low sun.
    for (time, haze, share) in [(0.5, 0.03, 0.07), (0.65, 0.15, 0.18), (0.735, 0.03, 0.14)] {
        apply_settings(&mut player, &format!("clock.time={time} sky.haze={haze}"));
        for ray in [
            [0.1, 1.0, -0.2],
            [-1.0, 0.3, 0.5],
            [1.0, 0.4, 0.0],
            [0.0, 0.06, -1.0],
        ] {
            let ray = Vec3::from(ray).normalize();
            let wanted = traced(haze, ray, f64::MAX, player.outdoors().heavens.to_sun);
            assert_color(
                center_radiance(&screenshot_along(&mut player, EYE, ray, 10.0)),
                wanted,
                share,
            );
        }
    }
}

#[test]
fn a_far_wall_is_dimmed_and_veiled_by_the_air_before_it() {
    let wall = "model = [{ source = 'model.glb', position = [0, 0, -9000], scale = 4000 }]";
    let ray = Vec3::new(0.0, 0.05, -1.0).normalize();
    let seen = [0.0, 1.0].map(|albedo| {
        let mut player = play(
            &folder_with_model(&shapes::square(), &[matte([albedo; 3])], &[]),
            &[wall, CLEAR_SKY],
        );
        let through_air = center_radiance(&screenshot_along(&mut player, EYE, ray, 10.0));
        apply_settings(&mut player, "sky.aerial=0");
        (
            through_air,
            center_radiance(&screenshot_along(&mut player, EYE, ray, 10.0)),
            player.outdoors().heavens.to_sun,
        )
    });
    let [(veil, _, sun), (dimmed, plain, _)] = seen;
    assert_color(veil, traced(0.03, ray, 9.0, sun), 0.12);
    let passed = luminance(channels(0.03, |air| air.passed(START, ray.as_dvec3(), 9.0))) / SUN_LUX;
    assert_color(dimmed - veil, plain * passed, 0.02);
}

#[test]
fn a_clear_noon_gives_100_000_lux_and_a_full_moon_a_quarter() {
    let mut player = play(&white_wall(), &[FLOOR, CLEAR_SKY]);
    for (time, wanted) in [(0.5, 100_000.0), (0.0, 0.25)] {
        player.settings.clock.time = time;
        let lux = luminance(lux_on_floor(&mut player));
        assert!((lux / wanted - 1.0).abs() < 0.08, "{lux} lux at {time}");
    }
}

#[test]
fn the_ground_gets_the_suns_light_and_that_of_the_sky_that_is_seen() {
    let mut player = play(
        &white_wall(),
        &[FLOOR, CLEAR_SKY, "player.sky.sun_limit = 0.001"],
    );
    for change in [
        "clock.time=0.72",
        "clock.time=0.76 moon.brightness=0",
        "sky.model=skybox",
    ] {
        apply_settings(&mut player, change);
        let faces = [Vec3::Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z]
            .map(|to| rays_along(&mut player, EYE, to, 90.0));
        let seen: Vec3 = faces
            .iter()
            .flatten()
            .map(|(ray, angle, nits)| nits * angle * ray.y.max(0.0))
            .sum();
        let own = Daylight::new(&player.outdoors(), &player.settings, EYE.y);
        assert_color(
            lux_on_floor(&mut player),
            seen + own.direct * own.to_light.y.max(0.0),
            0.03,
        );
    }
}

#[test]
fn the_skybox_runs_between_its_two_colours_and_needs_no_aerial_perspective() {
    let mut player = play(&Folder::default(), &[CLEAR_SKY]);
    apply_settings(
        &mut player,
        "sky.model=skybox sky.zenith=0,0,1 sky.horizon=1,0,0 clock.time=0.5",
    );
    for (ray, wanted) in [
        (Vec3::new(0.0, 1.0, -0.01), Vec3::Z),
        (Vec3::new(0.0, 0.001, -1.0), Vec3::X),
    ] {
        assert_color(
            center_radiance(&screenshot_along(&mut player, EYE, ray, 1.0)).normalize(),
            wanted,
            0.03,
        );
    }
    assert!(!player.stats().passes.contains(&"aerial"));
}

#[test]
fn a_new_bake_shows_only_when_it_is_whole_and_fades_in_evenly() {
    let ceiling = "model = [{ source = 'model.glb', rotation = [90, 0, 0], scale = 20 }]";
    let mut player = play(
        &white_wall(),
        &[ceiling, CLEAR_SKY, "player.tone.curve = 'linear'"],
    );
    aim_at_origin(&mut player, DVec3::NEG_Y);
    for frames in [1, 8] {
        apply_settings(
            &mut player,
            &format!("sky.bake_frames={frames} sky.ground=0.1,0.1,0.1 exposure.ev100=14"),
        );
        player.screenshot([8; 2]).unwrap();
        let level = |player: &mut Player| {
            let picture = next_frame(player);
            picture
                .iter()
                .map(|pixel| (f32::from(pixel[1]) / 255.0).powf(2.2))
                .sum::<f32>()
                / picture.len() as f32
        };
        let before = level(&mut player);
        apply_settings(&mut player, "sky.ground=0.5,0.5,0.5");
        let levels: Vec<f32> = (0..2 * frames + 2).map(|_| level(&mut player)).collect();
        player.screenshot([8; 2]).unwrap();
        let after = level(&mut player);
        assert!(after > 3.0 * before && !player.stats().passes.contains(&"sky bake"));
        for (frame, level) in (1..).zip(&levels) {
            let wanted = ((frame + 1 - frames) as f32 / frames as f32).clamp(0.0, 1.0);
            assert!(
                ((level - before) / (after - before) - wanted).abs() < 0.02,
                "{levels:?}"
            );
        }
    }
}

#[test]
fn a_daylit_shadow_keeps_its_colour_however_dark_it_is() {
    let folder = folder_with_model(&shapes::cube(), &[matte([0.2, 0.01, 0.01])], &[]);
    let room = "interior = [{ min = [-9, -9, -9], max = [9, 9, 9], ambient = [0.5, 0.5, 0.5] }]";
    let mut player = play(
        &folder,
        &[MODEL, room, CLEAR_SKY, "player.exposure.ev100 = -3"],
    );
    // The north face has none of the sun, and is as dim as if the moon lit it.
    let mut shown = |settings: &str| {
        apply_settings(&mut player, settings);
        let shot = screenshot_along(&mut player, DVec3::NEG_Z * 3.0, Vec3::Z, 10.0);
        shot.picture[shot.picture.len() / 2]
    };
    let by_day = shown("tone.purkinje=1");
    assert!(by_day[0] / 3 > by_day[2], "{by_day:?}");
    assert_eq!(by_day, shown("tone.purkinje=0"));
}
