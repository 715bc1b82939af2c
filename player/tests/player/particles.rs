//! Emitters: their modules against mechanics, the two back ends against each other, and their picture.

use std::f32::consts::PI;

use cookhouse_fixtures::Folder;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_player::Player;
use cookhouse_player::formats::scene::Transform;
use cookhouse_player::world::Particle;
use glam::{DAffine3, DVec3, Vec3, Vec3Swizzles};

use crate::lighting::white_wall;
use crate::stage::{
    FRONT_CAMERA, MODEL, SIDE, assert_color, center_radiance, play, render_scene, samples,
};
use crate::terrain::{ground_height, hills};

const ONE: &str = "spawn = [{ burst = { count = 1 } }]";

fn alive(player: &Player) -> Vec<Particle> {
    player.world().particles()[0]
        .particles
        .iter()
        .copied()
        .filter(Particle::is_alive)
        .collect()
}

/// The particles of an emitter on the CPU, after some seconds.
fn after(seconds: f64, lines: &[&str]) -> Vec<Particle> {
    let scene = [
        &[
            "player.wind = { speed = 3, direction = 90 }",
            "[[emitter]]",
            "backend = 'cpu'",
        ],
        lines,
    ]
    .concat();
    let mut player = play(&Folder::default(), &scene);
    player.advance(seconds).unwrap();
    alive(&player)
}

#[test]
fn a_particle_flies_as_gravity_drag_and_wind_say() {
    let start =
        "initialise = [{ lifetime = 9 }, { velocity = { direction = [3, 4, 0], speed = 5 } }]";
    let thrown = Vec3::new(3.0, 4.0, 0.0);
    let slowed = |time: f32| (1.0 - (-2.0 * time).exp()) / 2.0;
    let courses: [(&str, &dyn Fn(f32) -> Vec3); 3] = [
        ("gravity = [0, -9.8, 0]", &|time| {
            thrown * time - Vec3::Y * 4.9 * time * time
        }),
        ("drag = 2", &|time| thrown * slowed(time)),
        ("wind = 2", &|time| {
            Vec3::Z * 3.0 * time + (thrown - Vec3::Z * 3.0) * slowed(time)
        }),
    ];
    for (module, wanted) in courses {
        let own = after(1.5, &[ONE, start, &format!("update = [{{ {module} }}]")])[0];
        assert!(
            (own.age - 1.5).abs() < 0.01 && own.position.distance(wanted(own.age)) < 2e-3,
            "{module}: {own:?}"
        );
    }
}

#[test]
fn as_many_live_as_the_rate_the_bursts_the_lifetime_and_the_capacity_say() {
    let count = |seconds: f64, lines: &str| {
        after(seconds, &["initialise = [{ lifetime = 2 }]", lines]).len()
    };
    let bursts = "spawn = [{ burst = { count = 7, at = 1, every = 1.5 } }]";
    assert_eq!(
        [0.9, 1.1, 2.6, 3.1].map(|seconds| count(seconds, bursts)),
        [0, 7, 14, 7]
    );
    assert_eq!(
        [0.5, 10.0, 5000.0].map(|seconds| count(seconds, "spawn = [{ rate = 100 }]")),
        [50, 200, 200]
    );
    assert_eq!(count(0.0, "spawn = [{ rate = 100 }]\nprewarm = 1"), 100);
    assert_eq!(count(9.0, "spawn = [{ rate = 100 }]\ncapacity = 30"), 30);
}

#[test]
fn particles_start_evenly_within_their_shape_and_cone_in_the_nodes_space() {
    let all = |module: &str| {
        let modules = format!("initialise = [{{ {module} }}]");
        after(
            0.02,
            &[
                "spawn = [{ burst = { count = 4000 } }]",
                "rotation = [0, 0, 90]",
                &modules,
            ],
        )
    };
    let share = |all: &[Particle], within: &dyn Fn(&Particle) -> bool| {
        all.iter().filter(|own| within(own)).count() as f32 / 4000.0
    };
    let ball = all("sphere = 2");
    let cone = all("velocity = { direction = [1, 0, 0], spread = 60, speed = 1 }");
    assert_eq!(share(&ball, &|own| own.position.length() < 2.001), 1.0);
    assert_near(
        share(&ball, &|own| own.position.length() < 1.5),
        0.422,
        0.06,
    );
    assert_eq!(share(&cone, &|own| own.velocity.y > 0.499), 1.0);
    assert_near(share(&cone, &|own| own.velocity.y > 0.75), 0.5, 0.06);
    let reach = all("box = [2, 4, 6]")
        .iter()
        .fold(Vec3::ZERO, |most, own| most.max(own.position.abs()));
    assert_color(reach, [2.0, 1.0, 3.0], 0.01);
}

#[test]
fn a_bounce_keeps_its_share_of_the_speed_off_every_collider() {
    let start =
        "initialise = [{ lifetime = 9 }, { velocity = { direction = [0.75, -1, 0], speed = 5 } }]";
    for shape in [
        "plane = { point = [0, -1, 0], normal = [0, 2, 0]",
        "box = { min = [-9, -9, -9], max = [9, -1, 9]",
        "sphere = { center = [0.75, -1001, 0], radius = 1000",
    ] {
        let with = |keys: &str| {
            after(
                0.5,
                &[ONE, start, &format!("update = [{{ {shape}, {keys} }} }}]")],
            )
        };
        assert_color(
            with("bounce = 0.5, friction = 0.2")[0].velocity,
            [2.4, 2.0, 0.0],
            0.002,
        );
        assert_eq!(with("kill = true").len(), 0);
    }
}

#[test]
fn particles_come_to_rest_on_the_terrain() {
    let emitter = "emitter = [{ backend = 'cpu', position = [0, 30, 0], spawn = [{ burst = { count = 50 } }], \
        initialise = [{ box = [20, 0, 20] }, { lifetime = 9 }], \
        update = [{ gravity = [0, -9.8, 0] }, { terrain = { reach = 16, friction = 1 } }] }]";
    let mut player = hills(&Folder::default(), emitter, "size = [64, 64]");
    player.advance(5.0).unwrap();
    assert_eq!(alive(&player).len(), 50);
    for own in alive(&player) {
        let over =
            f64::from(own.position.y) + 30.0 - ground_height(&player, own.position.xz().as_dvec2());
        assert!(over.abs() < 0.15, "{over} m");
    }
}

#[test]
fn both_back_ends_give_the_same_picture_at_any_frame_rate_as_the_node_moves() {
    let picture = |backend: &str, frames: u32| {
        let emitter = format!(
            "camera = [{{ position = [0, 18, 40], height = 16 }}]
            emitter = [{{ name = 'a', backend = '{backend}', position = [0, 20, 0], rotation = [0, 0, 20], glow = 1,
                prewarm = 3, seed = 5, spawn = [{{ rate = 90 }}, {{ burst = {{ count = 20, every = 0.7 }} }}],
                initialise = [{{ sphere = 1 }}, {{ box = [1, 2, 3] }}, {{ lifetime = [1, 3] }}, {{ size = [0.3, 0.6] }},
                    {{ velocity = {{ direction = [0, 1, 0], spread = 70, speed = [2, 6] }} }},
                    {{ color = [[1, 0, 0], [0, 1, 1]] }}],
                update = [{{ gravity = [0, -9, 0] }}, {{ drag = 0.2 }}, {{ wind = 0.1 }},
                    {{ curl = {{ speed = 1, size = 2 }} }},
                    {{ plane = {{ point = [-4, 16, 0], normal = [1, 0.3, 0], bounce = 0.5 }} }},
                    {{ sphere = {{ center = [1, 16, 0], radius = 1.5, bounce = 0.6, friction = 0.1 }} }},
                    {{ box = {{ min = [3, 15, -9], max = [6, 17, 9], kill = true }} }},
                    {{ terrain = {{ reach = 20, bounce = 0.5 }} }}] }}]"
        );
        let mut player = hills(&Folder::default(), &emitter, "size = [64, 64]");
        let node = player.world().find("a").unwrap();
        let start = player.world().to_world(node);
        for frame in 1..=frames {
            let translation = start.translation + DVec3::X * f64::from(frame) / f64::from(frames);
            player.world_mut().set_transform(
                node,
                Transform::Matrix(DAffine3 {
                    translation,
                    ..start
                }),
            );
            player.advance(1.0 / f64::from(frames)).unwrap();
            player.screenshot([8; 2]).unwrap();
        }
        samples(&player.screenshot([SIDE; 2]).unwrap())
            .map(|own| own.1)
            .collect::<Vec<_>>()
    };
    let reference = picture("cpu", 2);
    let added: f32 = reference.iter().map(|own| (own.x - 1.0).max(0.0)).sum();
    for (backend, frames) in [("compute", 2), ("compute", 10), ("cpu", 5)] {
        let off: f32 = reference
            .iter()
            .zip(picture(backend, frames))
            .map(|(a, b)| (a.x - b.x).abs())
            .sum();
        assert!(
            added > 50.0 && off < 0.001 * added,
            "{backend} in {frames} frames: {off} of {added}"
        );
    }
}

fn spot(keys: &str) -> String {
    format!("emitter = [{{ {ONE}, prewarm = 0.5, initialise = [{{ size = 1 }}], {keys} }}]")
}

#[test]
fn a_glowing_particle_adds_its_light_by_its_tint_its_keys_and_its_distance_from_a_wall() {
    let keys = "update = [{ color_over_life = [[1, 1, 1, 1], [1, 0, 1, 0]] }, { size_over_life = [1, 2] }]";
    for (clearance, share) in [(1.0, 1.0), (0.1, 0.25), (-0.1, 0.0)] {
        let emitter = spot(&format!(
            "position = [0, 0, {clearance}], glow = 8, tint = [1, 1, 0], soft = 0.4, {keys}"
        ));
        let shot = render_scene(&white_wall(), &[FRONT_CAMERA, MODEL, &emitter]);
        assert_color(
            center_radiance(&shot),
            Vec3::new(4.0, 2.0, 0.0) * share,
            0.03,
        );
        let covered =
            samples(&shot).filter(|own| own.1.x > 0.0).count() as f32 * 4.0 / (SIDE * SIDE) as f32;
        assert!(
            (covered - PI * 0.75 * 0.75 * share.ceil()).abs() < 0.06,
            "{covered}"
        );
    }
}

#[test]
fn smoke_hides_what_is_behind_it_and_is_lit_by_the_space_that_it_is_in() {
    let smoke = spot("position = [0, 0, 2], tint = [0.5, 0.25, 0]");
    let room = "interior = [{ min = [-1, -1, 1], max = [1, 1, 3], ambient = [2, 2, 2] }]";
    for (room, nits) in [("", 10.0), (room, 2.0)] {
        let shot = render_scene(
            &white_wall(),
            &[
                FRONT_CAMERA,
                MODEL,
                &smoke,
                room,
                "environment.intensity = 10",
            ],
        );
        assert_color(
            center_radiance(&shot),
            Vec3::new(0.5, 0.25, 0.0) * nits,
            0.02,
        );
    }
}

#[test]
fn a_particles_light_shines_only_in_the_space_that_the_particle_is_in() {
    let room = "interior = [{ min = [0, -2, -1], max = [2, 2, 2] }]";
    for (backend, x) in [("cpu", 0.3f32), ("compute", 0.3), ("compute", -0.3)] {
        let emitter = format!(
            "emitter = [{{ {ONE}, backend = '{backend}', prewarm = 0.5, position = [{x}, 0, 0.5], tint = [1, 0, 0], \
             initialise = [{{ size = 0 }}], light = {{ count = 1, intensity = 2, range = 100 }} }}]"
        );
        let shot = render_scene(&white_wall(), &[FRONT_CAMERA, MODEL, room, &emitter]);
        for (point, got) in samples(&shot).filter(|own| own.0.x.abs() > 0.01) {
            let lux = 2.0 * 0.5 / point.distance(Vec3::new(x, 0.0, 0.5)).powi(3)
                * f32::from(point.x * x > 0.0);
            assert_color(got, [lux / PI, 0.0, 0.0], 0.01);
        }
    }
}

#[test]
fn spare_capacity_takes_no_light_away() {
    let keys = "spawn = [{ burst = { count = 8 } }], capacity = 1000, light = { count = 8, intensity = 1, range = 1 }";
    let mut player = play(&Folder::default(), &[&format!("emitter = [{{ {keys} }}]")]);
    player.advance(0.5).unwrap();
    assert_eq!(player.world().particles()[0].lights().count(), 8);
}

#[test]
fn a_glow_that_is_too_bright_to_store_keeps_its_hue() {
    let shot = render_scene(
        &Folder::default(),
        &[FRONT_CAMERA, &spot("glow = 1e9, tint = [1, 0.5, 0.1]")],
    );
    assert_color(
        center_radiance(&shot) / center_radiance(&shot).x,
        [1.0, 0.5, 0.1],
        0.01,
    );
}

#[test]
fn a_streak_is_longer_by_its_way_in_the_seconds_of_its_stretch() {
    let modules = "initialise = [{ size = 0.2 }, { lifetime = 9 }, { velocity = { direction = [1, 0, 0], speed = 2 } }]";
    let [round, streak] = [0.0, 0.5].map(|seconds| {
        let emitter = format!(
            "emitter = [{{ {ONE}, prewarm = 0.1, glow = 1, stretch = {seconds}, {modules} }}]"
        );
        let shot = render_scene(&Folder::default(), &[FRONT_CAMERA, &emitter]);
        samples(&shot)
            .filter(|own| own.0.y.abs() < 0.01 && own.1.x > 0.0)
            .count() as f32
            * 2.0
            / SIDE as f32
    });
    assert!(
        round > 0.1 && (streak - round - 1.0).abs() < 0.07,
        "{round} and {streak}"
    );
}
