//! The modules at work on the CPU. `particles/simulate.wgsl` does the same on the GPU.

use std::f32::consts::TAU;

use cookhouse_formats::scene::{Emitter, Initialise, Update};
use glam::{DVec3, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};

use super::curl::curl;
use super::{Particle, ParticleStep, Particles};
use crate::random::Draws;

/// One step of one emitter.
pub(super) struct Course<'a> {
    pub(super) emitter: &'a Emitter,
    pub(super) origin: DVec3,
    pub(super) terrain: &'a [f32],
    pub(super) step: ParticleStep,
}

/// A unit vector, evenly among those whose cosine to the unit vector `axis` is at least `least`.
fn in_cone(draws: &mut Draws, axis: Vec3, least: f32) -> Vec3 {
    let across = axis
        .cross(if axis.x.abs() > 0.7 { Vec3::Y } else { Vec3::X })
        .normalize();
    let cosine = draws.between([least, 1.0]);
    let around = Vec2::from_angle(TAU * draws.next()) * (1.0 - cosine * cosine).max(0.0).sqrt();
    axis * cosine + across * around.x + axis.cross(across) * around.y
}

impl Course<'_> {
    pub(super) fn advance(&self, particle: &mut Particle, place: u32) {
        let capacity = self.emitter.capacity;
        let step = &self.step;
        let order = (place + capacity - step.place) % capacity;
        let mut share = 1.0;
        if order < step.born {
            // Births are spread over the step.
            share -= (order as f32 + 0.5) / step.born as f32;
            *particle = self.born(step.serial.wrapping_add(order));
            particle.position -= step.moved * share;
        }
        if particle.is_alive() {
            self.push(particle, share * Particles::STEP);
            for module in self.emitter.update.iter() {
                self.collide(particle, module);
            }
        }
    }

    fn born(&self, serial: u32) -> Particle {
        let draws = &mut Draws::new(self.emitter.seed, serial);
        let mut new = Particle {
            lifetime: 1.0,
            color: Vec3::ONE,
            size: 0.1,
            ..Particle::default()
        };
        for module in &self.emitter.initialise {
            match *module {
                Initialise::Sphere(radius) => {
                    new.position += in_cone(draws, Vec3::Y, -1.0) * radius * draws.next().cbrt()
                }
                Initialise::Box(size) => {
                    new.position += Vec3::from(size.map(|side| side * (draws.next() - 0.5)))
                }
                Initialise::Velocity {
                    direction,
                    spread,
                    speed,
                } => {
                    let heading = in_cone(
                        draws,
                        Vec3::from(direction).normalize(),
                        spread.to_radians().cos(),
                    );
                    new.velocity += heading * draws.between(speed.ends());
                }
                Initialise::Lifetime(seconds) => new.lifetime = draws.between(seconds.ends()),
                Initialise::Size(metres) => new.size = draws.between(metres.ends()),
                Initialise::Color([from, to]) => {
                    new.color = Vec3::from(from).lerp(to.into(), draws.next())
                }
                _ => {}
            }
        }
        let placement = self.step.placement;
        Particle {
            position: placement.transform_point3(new.position),
            velocity: placement.transform_vector3(new.velocity),
            ..new
        }
    }

    /// Applies the forces, and moves it by the trapezoid rule.
    fn push(&self, particle: &mut Particle, seconds: f32) {
        let mut velocity = particle.velocity;
        let mut flow = Vec3::ZERO;
        for module in &self.emitter.update {
            match *module {
                Update::Gravity(pull) => velocity += Vec3::from(pull) * seconds,
                Update::Drag(rate) => velocity *= (-rate * seconds).exp(),
                Update::Wind(rate) => {
                    velocity = self.step.wind.lerp(velocity, (-rate * seconds).exp())
                }
                Update::Curl { speed, size } => {
                    flow += curl(particle.position / size + 0.2 * self.step.time) * speed
                }
                _ => {}
            }
        }
        particle.position += (particle.velocity.midpoint(velocity) + flow) * seconds;
        (particle.velocity, particle.age) = (velocity, particle.age + seconds);
    }

    /// The way out of a collider, and how deep within it a point lies.
    fn contact(&self, point: Vec3, module: &Update) -> Option<(Vec3, f32)> {
        let local = |place: [f64; 3]| (DVec3::from(place) - self.origin).as_vec3();
        match *module {
            Update::Plane {
                point: within,
                normal,
                ..
            } => {
                let normal = Vec3::from(normal).normalize();
                Some((normal, (local(within) - point).dot(normal)))
            }
            Update::Sphere { center, radius, .. } => {
                let offset = point - local(center);
                Some((offset.normalize_or(Vec3::Y), radius - offset.length()))
            }
            Update::Box { min, max, .. } => {
                let offset = point - local(min).midpoint(local(max));
                let depths = (local(max) - local(min)) / 2.0 - offset.abs();
                let axis = depths.min_position();
                Some((
                    Vec3::AXES[axis] * if offset[axis] < 0.0 { -1.0 } else { 1.0 },
                    depths[axis],
                ))
            }
            Update::Terrain { reach, .. } if point.xz().abs().max_element() < reach => {
                let side = Particles::TERRAIN_SIDE;
                let cell = 2.0 * reach / (Particles::TERRAIN_SIDE - 1) as f32;
                let at = ((point.xz() + reach) / cell).min(Vec2::splat(side as f32 - 1.001));
                let [a, b, c, d] = [0, 1, side, side + 1]
                    .map(|step| self.terrain[at.y as usize * side + at.x as usize + step]);
                let within = at.fract();
                let twist = a - b - c + d;
                let slope = Vec2::new(b - a, c - a) + twist * within.yx();
                let normal = Vec3::new(-slope.x, cell, -slope.y).normalize();
                Some((
                    normal,
                    (a + slope.x * within.x + (c - a) * within.y - point.y) * normal.y,
                ))
            }
            _ => None,
        }
    }

    fn collide(&self, particle: &mut Particle, module: &Update) {
        let contact = self
            .contact(particle.position, module)
            .filter(|contact| contact.1 > 0.0);
        let Some(((normal, depth), surface)) = contact.zip(module.bounce()) else {
            return;
        };
        let inwards = particle.velocity.dot(normal);
        particle.position += normal * depth;
        if inwards < 0.0 {
            let along = particle.velocity - normal * inwards;
            particle.velocity =
                along * (1.0 - surface.friction) - normal * inwards * surface.bounce;
        }
        if surface.kill {
            particle.lifetime = 0.0;
        }
    }
}
