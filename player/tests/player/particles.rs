//! Particle emitters: their modules against mechanics, the CPU and GPU back ends against each
//! other, and how particles are drawn.

use std::f32::consts::PI;

use cookhouse_fixtures::Folder;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_player::Player;
use cookhouse_player::formats::scene::Transform;
use cookhouse_player::world::Particle;
use glam::{DVec3, Vec3, Vec3Swizzles};

use crate::assets::white_wall;
use crate::picture::{assert_color, center_radiance, samples};
use crate::stage::{FRONT_CAMERA, MODEL, SIDE, play, render_scene, square_screenshot};
use crate::terrain_scene::{ground_height, hills};

/// An emitter key that spawns one particle.
const ONE: &str = "spawn = [{ burst = { count = 1 } }]";

fn live_particles(player: &Player) -> Vec<Particle> {
    player.world().particles()[0]
        .particles
        .iter()
        .copied()
        .filter(Particle::is_alive)
        .collect()
}

/// Runs an emitter of these lines on the CPU, in a wind of 3 m/s along +Z, and returns its live
/// particles.
fn simulate(seconds: f64, emitter: &[&str]) -> Vec<Particle> {
    let mut lines = vec![
        "player.wind = { speed = 3, direction = 90 }",
        "[[emitter]]",
        "backend = 'cpu'",
    ];
    lines.extend(emitter);
    let mut player = play(&Folder::default(), &lines);
    player.advance(seconds).unwrap();
    live_particles(&player)
}

#[test]
fn particle_trajectories_match_gravity_drag_and_wind_formulas() {
    let start =
        "initialise = [{ lifetime = 9 }, { velocity = { direction = [3, 4, 0], speed = 5 } }]";
    let velocity = Vec3::new(3.0, 4.0, 0.0);
    let wind = Vec3::Z * 3.0;
    // Under a linear drag of 2 per second, this is the distance covered per unit of starting speed.
    let coasted = |time: f32| (1.0 - (-2.0 * time).exp()) / 2.0;
    let check = |module: &str, trajectory: &dyn Fn(f32) -> Vec3| {
        let particle = simulate(1.5, &[ONE, start, &format!("update = [{{ {module} }}]")])[0];
        assert!((particle.age - 1.5).abs() < 0.01, "{module}: {particle:?}");
        let expected = trajectory(particle.age);
        assert!(
            particle.position.distance(expected) < 2e-3,
            "{module}: {particle:?}"
        );
    };
    check("gravity = [0, -9.8, 0]", &|time| {
        velocity * time - Vec3::Y * 4.9 * time * time
    });
    check("drag = 2", &|time| velocity * coasted(time));
    check("wind = 2", &|time| {
        wind * time + (velocity - wind) * coasted(time)
    });
}

#[test]
fn live_particle_count_follows_rate_bursts_lifetime_and_capacity() {
    let count = |seconds: f64, lines: &str| {
        simulate(seconds, &["initialise = [{ lifetime = 2 }]", lines]).len()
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
fn particles_spawn_uniformly_in_their_shape_and_cone_in_local_space() {
    // The emitter is turned so that its X is the world's Y.
    let spawn = |module: &str| {
        let modules = format!("initialise = [{{ {module} }}]");
        simulate(
            0.02,
            &[
                "spawn = [{ burst = { count = 4000 } }]",
                "rotation = [0, 0, 90]",
                &modules,
            ],
        )
    };
    let fraction = |particles: &[Particle], condition: fn(&Particle) -> bool| {
        particles
            .iter()
            .filter(|particle| condition(particle))
            .count() as f32
            / 4000.0
    };

    // Three quarters of a ball's radius enclose 0.422 of its volume.
    let ball = spawn("sphere = 2");
    assert_eq!(
        fraction(&ball, |particle| particle.position.length() < 2.001),
        1.0
    );
    assert_near(
        fraction(&ball, |particle| particle.position.length() < 1.5),
        0.422,
        0.06,
    );

    // In a cone of 60 degrees, the cosine is uniform from 0.5 to 1.
    let cone = spawn("velocity = { direction = [1, 0, 0], spread = 60, speed = 1 }");
    assert_eq!(fraction(&cone, |particle| particle.velocity.y > 0.499), 1.0);
    assert_near(
        fraction(&cone, |particle| particle.velocity.y > 0.75),
        0.5,
        0.06,
    );

    let half_size = spawn("box = [2, 4, 6]")
        .iter()
        .map(|particle| particle.position.abs())
        .fold(Vec3::ZERO, Vec3::max);
    assert_color(half_size, [2.0, 1.0, 3.0], 0.01);
}

#[test]
fn every_collider_shape_applies_bounce_friction_and_kill() {
    let start =
        "initialise = [{ lifetime = 9 }, { velocity = { direction = [0.75, -1, 0], speed = 5 } }]";
    for shape in [
        "plane = { point = [0, -1, 0], normal = [0, 2, 0]",
        "box = { min = [-9, -9, -9], max = [9, -1, 9]",
        "sphere = { center = [0.75, -1001, 0], radius = 1000",
    ] {
        let collide = |keys: &str| {
            simulate(
                0.5,
                &[ONE, start, &format!("update = [{{ {shape}, {keys} }} }}]")],
            )
        };
        // The particle arrives at (3, -4, 0).
        let bounced = collide("bounce = 0.5, friction = 0.2")[0];
        assert_color(bounced.velocity, [2.4, 2.0, 0.0], 0.002);
        assert_eq!(collide("kill = true").len(), 0);
    }
}

#[test]
fn thin_colliders_stop_fast_particles_on_both_back_ends() {
    let render = |keys: &str, speed: &str| {
        let emitter = format!(
            "emitter = [{{ {keys}, glow = 1, prewarm = 0.5, spawn = [{{ burst = {{ count = 20 }} }}],
                initialise = [{{ size = 1 }}, {{ velocity = {{ direction = [0, -1, 0], speed = {speed} }} }}] }}]"
        );
        let lines = [FRONT_CAMERA, &emitter, "environment.intensity = 0"];
        center_radiance(&render_scene(&Folder::default(), &lines))
    };
    // Without a bounce, every particle must come to rest on top of the collider.
    let at_rest = render("position = [0, 0.01, 0]", "0");
    assert!(at_rest.x > 10.0, "{at_rest}");
    // The particles move 0.5 to 1 m in a step, and each collider is 2 cm thick.
    for collider in [
        "box = { min = [-9, -0.01, -9], max = [9, 0.01, 9] }",
        "sphere = { center = [0, 0, 0], radius = 0.01 }",
    ] {
        for backend in ["cpu", "compute"] {
            let keys =
                format!("backend = '{backend}', position = [0, 2, 0], update = [{{ {collider} }}]");
            assert_color(render(&keys, "[30, 60]"), at_rest, 0.01);
        }
    }
}

#[test]
fn particles_come_to_rest_on_the_terrain() {
    let emitter = "emitter = [{ backend = 'cpu', position = [0, 30, 0], spawn = [{ burst = { count = 50 } }], \
        initialise = [{ box = [20, 0, 20] }, { lifetime = 9 }], \
        update = [{ gravity = [0, -9.8, 0] }, { terrain = { reach = 16, friction = 1 } }] }]";
    let mut player = hills(&Folder::default(), emitter, "size = [64, 64]");
    player.advance(5.0).unwrap();
    let particles = live_particles(&player);
    assert_eq!(particles.len(), 50);
    for particle in particles {
        // Positions are relative to the emitter, which is 30 m up.
        let ground = ground_height(&player, particle.position.xz().as_dvec2());
        let clearance = f64::from(particle.position.y) + 30.0 - ground;
        assert!(clearance.abs() < 0.15, "{clearance} m");
    }
}

/// Moves an emitter that uses every module by 1 m in one second, and returns each pixel's red
/// radiance.
fn render_moving_fountain(backend: &str, frames: u32) -> Vec<f32> {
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
        let mut transform = start;
        transform.translation += DVec3::X * f64::from(frame) / f64::from(frames);
        player
            .world_mut()
            .set_transform(node, Transform::Matrix(transform));
        player.advance(1.0 / f64::from(frames)).unwrap();
        // This draws a frame at each step. The picture itself is not needed.
        player.screenshot([8; 2]).unwrap();
    }
    samples(&square_screenshot(&mut player))
        .map(|(_, radiance)| radiance.x)
        .collect()
}

#[test]
fn cpu_and_gpu_particles_match_at_any_frame_rate() {
    let reference = render_moving_fountain("cpu", 2);
    // The sky has 1 nit, so anything above that comes from particles.
    let particle_light: f32 = reference.iter().map(|red| (red - 1.0).max(0.0)).sum();
    assert!(particle_light > 50.0, "{particle_light}");
    for (backend, frames) in [("compute", 2), ("compute", 10), ("cpu", 5)] {
        let picture = render_moving_fountain(backend, frames);
        let error: f32 = reference
            .iter()
            .zip(picture)
            .map(|(a, b)| (a - b).abs())
            .sum();
        assert!(
            error < 0.001 * particle_light,
            "{backend} in {frames} frames: {error} of {particle_light}"
        );
    }
}

/// Returns a scene line for one particle of size 1 that is half a second old.
fn single_particle(keys: &str) -> String {
    format!("emitter = [{{ {ONE}, prewarm = 0.5, initialise = [{{ size = 1 }}], {keys} }}]")
}

#[test]
fn additive_particles_apply_tint_lifetime_curves_and_soft_fade() {
    // Halfway through its life, the particle has an alpha of 0.5, half its green, and a size of
    // 1.5.
    let keys = "update = [{ color_over_life = [[1, 1, 1, 1], [1, 0, 1, 0]] }, { size_over_life = [1, 2] }]";
    for (clearance, soft_fade) in [(1.0, 1.0), (0.1, 0.25), (-0.1, 0.0)] {
        let emitter = single_particle(&format!(
            "position = [0, 0, {clearance}], glow = 8, tint = [1, 1, 0], soft = 0.4, {keys}"
        ));
        let shot = render_scene(&white_wall(), &[FRONT_CAMERA, MODEL, &emitter]);
        assert_color(
            center_radiance(&shot),
            Vec3::new(4.0, 2.0, 0.0) * soft_fade,
            0.03,
        );

        let lit_pixels = samples(&shot)
            .filter(|(_, radiance)| radiance.x > 0.0)
            .count();
        let area = lit_pixels as f32 * 4.0 / (SIDE * SIDE) as f32;
        let expected_area = if soft_fade > 0.0 {
            PI * 0.75 * 0.75
        } else {
            0.0
        };
        assert!((area - expected_area).abs() < 0.06, "{area}");
    }
}

#[test]
fn smoke_is_opaque_and_lit_by_the_interior_that_contains_it() {
    let smoke = single_particle("position = [0, 0, 2], tint = [0.5, 0.25, 0]");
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
        for (point, radiance) in samples(&shot).filter(|(point, _)| point.x.abs() > 0.01) {
            // The room's wall is at X = 0, and the light stays on the particle's side of it.
            let lux = 2.0 * 0.5 / point.distance(Vec3::new(x, 0.0, 0.5)).powi(3)
                * f32::from(point.x * x > 0.0);
            assert_color(radiance, [lux / PI, 0.0, 0.0], 0.01);
        }
    }
}

#[test]
fn unused_emitter_capacity_does_not_reduce_the_light_count() {
    let keys = "spawn = [{ burst = { count = 8 } }], capacity = 1000, light = { count = 8, intensity = 1, range = 1 }";
    let mut player = play(&Folder::default(), &[&format!("emitter = [{{ {keys} }}]")]);
    player.advance(0.5).unwrap();
    assert_eq!(player.world().particles()[0].lights().count(), 8);
}

#[test]
fn a_glow_that_is_too_bright_to_store_keeps_its_hue() {
    let shot = render_scene(
        &Folder::default(),
        &[
            FRONT_CAMERA,
            &single_particle("glow = 1e9, tint = [1, 0.5, 0.1]"),
        ],
    );
    assert_color(
        center_radiance(&shot) / center_radiance(&shot).x,
        [1.0, 0.5, 0.1],
        0.01,
    );
}

#[test]
fn stretched_particles_lengthen_by_speed_times_stretch_time() {
    let modules = "initialise = [{ size = 0.2 }, { lifetime = 9 }, { velocity = { direction = [1, 0, 0], speed = 2 } }]";
    let [round, streak] = [0.0, 0.5].map(|seconds| {
        let emitter = format!(
            "emitter = [{{ {ONE}, prewarm = 0.1, glow = 1, stretch = {seconds}, {modules} }}]"
        );
        let shot = render_scene(&Folder::default(), &[FRONT_CAMERA, &emitter]);
        let lit_in_middle_row = samples(&shot)
            .filter(|(point, radiance)| point.y.abs() < 0.01 && radiance.x > 0.0)
            .count();
        lit_in_middle_row as f32 * 2.0 / SIDE as f32
    });
    // Half a second at 2 m/s adds 1 m.
    assert!(
        round > 0.1 && (streak - round - 1.0).abs() < 0.07,
        "{round} and {streak}"
    );
}
