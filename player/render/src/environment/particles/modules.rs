//! Packs an emitter's modules in the layout that `particles/simulate.wgsl` reads.
//!
//! A module is one initialiser, force or collider. Its `kind` decides what its operands `first` and
//! `second` mean. A collider's `response` holds its bounce, its friction, and whether it kills.

use cookhouse_formats::scene::{Emitter, Initialise, Update};
use glam::{DVec3, UVec3, Vec2, Vec3};

shared_struct! {
    pub(super) struct Module in particle_simulate as module_matches_its_shader {
        first: Vec3,
        kind: u32,
        second: Vec3,
        _after_second: u32,
        response: Vec3,
        _end: u32,
    }
}

/// The variants are in the order of the shader's constants.
enum ModuleKind {
    /// `first` has the radius in each component.
    InSphere,
    /// `first` is the box's size.
    InBox,
    /// `first` is the direction. `second` holds the two ends of the range of speeds, and the cosine
    /// of the spread.
    Velocity,
    /// X and Y of `first` are the ends of the range, in seconds.
    Lifetime,
    /// X and Y of `first` are the ends of the range, in metres.
    Size,
    /// `first` and `second` are the ends of the range of colours.
    Color,
    /// `first` is the acceleration.
    Gravity,
    /// `first` has the rate in each component.
    Drag,
    /// `first` has the rate in each component.
    Wind,
    /// X of `first` is the noise's speed, and Y is its size.
    Curl,
    /// `first` is a point on the plane, and `second` is its normal.
    Plane,
    /// `first` is the centre, and `second` has the radius in each component.
    Sphere,
    /// `first` is the centre, and `second` is the half size.
    Box,
    /// `second` has the collider's `reach` in each component.
    Terrain,
}

fn module(kind: ModuleKind, first: impl Into<Vec3>, second: impl Into<Vec3>) -> Option<Module> {
    Some(Module {
        kind: kind as u32,
        first: first.into(),
        second: second.into(),
        ..Module::default()
    })
}

fn initialiser(initialise: &Initialise) -> Option<Module> {
    let none = Vec3::ZERO;
    let ends = |ends: [f32; 2]| Vec2::from(ends).extend(0.0);
    match *initialise {
        Initialise::Sphere(radius) => module(ModuleKind::InSphere, [radius; 3], none),
        Initialise::Box(size) => module(ModuleKind::InBox, size, none),
        Initialise::Velocity {
            direction,
            spread,
            speed,
        } => {
            let limits = ends(speed.ends()).with_z(spread.to_radians().cos());
            module(
                ModuleKind::Velocity,
                Vec3::from(direction).normalize(),
                limits,
            )
        }
        Initialise::Lifetime(seconds) => module(ModuleKind::Lifetime, ends(seconds.ends()), none),
        Initialise::Size(metres) => module(ModuleKind::Size, ends(metres.ends()), none),
        Initialise::Color([from, to]) => module(ModuleKind::Color, from, to),
        _ => None,
    }
}

fn force(update: &Update) -> Option<Module> {
    match *update {
        Update::Gravity(pull) => module(ModuleKind::Gravity, pull, Vec3::ZERO),
        Update::Drag(rate) => module(ModuleKind::Drag, [rate; 3], Vec3::ZERO),
        Update::Wind(rate) => module(ModuleKind::Wind, [rate; 3], Vec3::ZERO),
        Update::Curl { speed, size } => module(ModuleKind::Curl, [speed, size, 0.0], Vec3::ZERO),
        _ => None,
    }
}

fn collider(update: &Update, origin: DVec3) -> Option<Module> {
    let local = |place: [f64; 3]| (DVec3::from(place) - origin).as_vec3();
    let surface = update.bounce()?;
    let shape = match *update {
        Update::Plane { point, normal, .. } => module(
            ModuleKind::Plane,
            local(point),
            Vec3::from(normal).normalize(),
        ),
        Update::Sphere { center, radius, .. } => {
            module(ModuleKind::Sphere, local(center), [radius; 3])
        }
        Update::Box { min, max, .. } => module(
            ModuleKind::Box,
            local(min).midpoint(local(max)),
            (local(max) - local(min)) / 2.0,
        ),
        Update::Terrain { reach, .. } => module(ModuleKind::Terrain, Vec3::ZERO, [reach; 3]),
        _ => None,
    };
    Some(Module {
        response: Vec3::new(surface.bounce, surface.friction, surface.kill.into()),
        ..shape?
    })
}

/// Returns the initialisers, the forces and the colliders in one list, and the index at which each
/// of the three groups ends. The colliders' positions are made relative to `origin`.
pub(super) fn pack_modules(emitter: &Emitter, origin: DVec3) -> (Vec<Module>, UVec3) {
    let mut modules: Vec<_> = emitter.initialise.iter().filter_map(initialiser).collect();
    let initialisers_end = modules.len() as u32;
    modules.extend(emitter.update.iter().filter_map(force));
    let forces_end = modules.len() as u32;
    modules.extend(
        emitter
            .update
            .iter()
            .filter_map(|update| collider(update, origin)),
    );
    let ends = UVec3::new(initialisers_end, forces_end, modules.len() as u32);
    (modules, ends)
}
