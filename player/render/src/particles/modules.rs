//! An emitter's modules as `particles/simulate.wgsl` takes them.

use cookhouse_formats::scene::{Emitter, Initialise, Update};
use glam::{DVec3, UVec3, Vec2, Vec3};

shared_struct! {
    pub(super) struct Module in PARTICLE_SIMULATE as module_matches_its_shader {
        first: Vec3,
        kind: u32,
        second: Vec3,
        _after_second: u32,
        response: Vec3,
        _end: u32,
    }
}

/// In the shader's order.
enum Kind {
    InSphere,
    InBox,
    Velocity,
    Lifetime,
    Size,
    Color,
    Gravity,
    Drag,
    Wind,
    Curl,
    Plane,
    Sphere,
    Box,
    Terrain,
}

fn module(kind: Kind, first: impl Into<Vec3>, second: impl Into<Vec3>) -> Option<Module> {
    Some(Module {
        kind: kind as u32,
        first: first.into(),
        second: second.into(),
        ..Module::default()
    })
}

fn initialiser(own: &Initialise) -> Option<Module> {
    let none = Vec3::ZERO;
    let ends = |ends: [f32; 2]| Vec2::from(ends).extend(0.0);
    match *own {
        Initialise::Sphere(radius) => module(Kind::InSphere, [radius; 3], none),
        Initialise::Box(size) => module(Kind::InBox, size, none),
        Initialise::Velocity {
            direction,
            spread,
            speed,
        } => {
            let limits = ends(speed.ends()).with_z(spread.to_radians().cos());
            module(Kind::Velocity, Vec3::from(direction).normalize(), limits)
        }
        Initialise::Lifetime(seconds) => module(Kind::Lifetime, ends(seconds.ends()), none),
        Initialise::Size(metres) => module(Kind::Size, ends(metres.ends()), none),
        Initialise::Color([from, to]) => module(Kind::Color, from, to),
        _ => None,
    }
}

fn force(own: &Update) -> Option<Module> {
    match *own {
        Update::Gravity(pull) => module(Kind::Gravity, pull, Vec3::ZERO),
        Update::Drag(rate) => module(Kind::Drag, [rate; 3], Vec3::ZERO),
        Update::Wind(rate) => module(Kind::Wind, [rate; 3], Vec3::ZERO),
        Update::Curl { speed, size } => module(Kind::Curl, [speed, size, 0.0], Vec3::ZERO),
        _ => None,
    }
}

fn collider(own: &Update, origin: DVec3) -> Option<Module> {
    let local = |place: [f64; 3]| (DVec3::from(place) - origin).as_vec3();
    let surface = own.bounce()?;
    let shape = match *own {
        Update::Plane { point, normal, .. } => {
            module(Kind::Plane, local(point), Vec3::from(normal).normalize())
        }
        Update::Sphere { center, radius, .. } => module(Kind::Sphere, local(center), [radius; 3]),
        Update::Box { min, max, .. } => module(
            Kind::Box,
            local(min).midpoint(local(max)),
            (local(max) - local(min)) / 2.0,
        ),
        Update::Terrain { reach, .. } => module(Kind::Terrain, Vec3::ZERO, [reach; 3]),
        _ => None,
    };
    Some(Module {
        response: Vec3::new(surface.bounce, surface.friction, surface.kill.into()),
        ..shape?
    })
}

/// The initialisers, the forces and the colliders, and where each of those three ends.
pub(super) fn pack(emitter: &Emitter, origin: DVec3) -> (Vec<Module>, UVec3) {
    let lists: [Vec<_>; 3] = [
        emitter.initialise.iter().filter_map(initialiser).collect(),
        emitter.update.iter().filter_map(force).collect(),
        emitter
            .update
            .iter()
            .filter_map(|own| collider(own, origin))
            .collect(),
    ];
    let ends = [1, 2, 3].map(|count| lists[..count].iter().map(|list| list.len() as u32).sum());
    (lists.concat(), ends.into())
}
