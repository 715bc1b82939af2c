//! Runs an emitter's modules on the CPU. `particles/simulate.wgsl` does the same on the GPU.
//!
//! A module is one entry of an emitter's lists of initialisers and updates, such as a force or a
//! collider.

use std::f32::consts::TAU;

use cookhouse_formats::scene::{Emitter, Initialise, Update};
use glam::{DVec3, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};

use super::curl::curl_noise;
use super::particle::{Particle, ParticleStep, STEP_SECONDS, TERRAIN_SIDE};
use super::sweep::{Contact, sweep_box, sweep_sphere};
use crate::random::Rng;

/// How fast the curl noise scrolls, in eddies per second.
const CURL_SCROLL_SPEED: f32 = 0.2;

/// Applies one step of one emitter to its particles.
pub(super) struct StepSimulator<'a> {
    pub(super) emitter: &'a Emitter,
    pub(super) origin: DVec3,
    pub(super) terrain: &'a [f32],
    pub(super) step: ParticleStep,
}

/// Picks uniformly among the unit vectors whose cosine to `axis` is at least `min_cosine`.
fn random_in_cone(rng: &mut Rng, axis: Vec3, min_cosine: f32) -> Vec3 {
    let not_parallel = if axis.x.abs() > 0.7 { Vec3::Y } else { Vec3::X };
    let tangent = axis.cross(not_parallel).normalize();
    let bitangent = axis.cross(tangent);
    let cosine = rng.between([min_cosine, 1.0]);
    let sine = (1.0 - cosine * cosine).max(0.0).sqrt();
    let radial = Vec2::from_angle(TAU * rng.next()) * sine;
    axis * cosine + tangent * radial.x + bitangent * radial.y
}

impl StepSimulator<'_> {
    /// Advances the particle in a slot, or replaces it if the step spawns a new one there.
    pub(super) fn advance(&self, particle: &mut Particle, slot: u32) {
        let capacity = self.emitter.capacity;
        let step = &self.step;
        let spawn_index = (slot + capacity - step.first_slot) % capacity;
        let mut step_fraction = 1.0;
        if spawn_index < step.spawn_count {
            // Spawns are spread over the step, so a new particle lives through only the rest of it.
            step_fraction -= (spawn_index as f32 + 0.5) / step.spawn_count as f32;
            *particle = self.spawn(step.first_serial.wrapping_add(spawn_index));
            particle.position -= step.moved * step_fraction;
        }
        if particle.is_alive() {
            let start = particle.position;
            self.integrate(particle, step_fraction * STEP_SECONDS);
            for module in &self.emitter.update {
                self.collide(particle, start, module);
            }
        }
    }

    fn spawn(&self, serial: u32) -> Particle {
        let mut rng = Rng::new(self.emitter.seed, serial);
        let mut particle = Particle {
            lifetime: 1.0,
            color: Vec3::ONE,
            size: 0.1,
            ..Particle::default()
        };
        for module in &self.emitter.initialise {
            match *module {
                Initialise::Sphere(radius) => {
                    // A minimum cosine of -1 allows every direction. The cube root then spreads the
                    // points evenly through the ball's volume.
                    let direction = random_in_cone(&mut rng, Vec3::Y, -1.0);
                    particle.position += direction * radius * rng.next().cbrt();
                }
                Initialise::Box(size) => {
                    particle.position += Vec3::from(size.map(|side| side * (rng.next() - 0.5)));
                }
                Initialise::Velocity {
                    direction,
                    spread,
                    speed,
                } => {
                    let axis = Vec3::from(direction).normalize();
                    let heading = random_in_cone(&mut rng, axis, spread.to_radians().cos());
                    particle.velocity += heading * rng.between(speed.ends());
                }
                Initialise::Lifetime(seconds) => particle.lifetime = rng.between(seconds.ends()),
                Initialise::Size(metres) => particle.size = rng.between(metres.ends()),
                Initialise::Color([from, to]) => {
                    particle.color = Vec3::from(from).lerp(to.into(), rng.next());
                }
                _ => {}
            }
        }
        particle.position = self.step.placement.transform_point3(particle.position);
        particle.velocity = self.step.placement.transform_vector3(particle.velocity);
        particle
    }

    /// Applies the forces, and moves the particle by the trapezoid rule.
    fn integrate(&self, particle: &mut Particle, seconds: f32) {
        let mut velocity = particle.velocity;
        // Turbulence carries the particle along without changing its velocity.
        let mut turbulence = Vec3::ZERO;
        for module in &self.emitter.update {
            match *module {
                Update::Gravity(acceleration) => velocity += Vec3::from(acceleration) * seconds,
                Update::Drag(rate) => velocity *= (-rate * seconds).exp(),
                Update::Wind(rate) => {
                    velocity = self.step.wind.lerp(velocity, (-rate * seconds).exp());
                }
                Update::Curl { speed, size } => {
                    let point = particle.position / size + CURL_SCROLL_SPEED * self.step.time;
                    turbulence += curl_noise(point) * speed;
                }
                _ => {}
            }
        }
        particle.position += (particle.velocity.midpoint(velocity) + turbulence) * seconds;
        particle.velocity = velocity;
        particle.age += seconds;
    }

    /// Tests a move from `start` to `point` against a module. Returns `None` if the module is not a
    /// collider or is out of range.
    fn contact(&self, start: Vec3, point: Vec3, module: &Update) -> Option<Contact> {
        let from_world = |position: [f64; 3]| (DVec3::from(position) - self.origin).as_vec3();
        match *module {
            Update::Plane {
                point: on_plane,
                normal,
                ..
            } => {
                let normal = Vec3::from(normal).normalize();
                let depth = (from_world(on_plane) - point).dot(normal);
                Some(Contact { normal, depth })
            }
            Update::Sphere { center, radius, .. } => {
                let center = from_world(center);
                Some(sweep_sphere(start - center, point - center, radius))
            }
            Update::Box { min, max, .. } => {
                let min = from_world(min);
                let max = from_world(max);
                let center = min.midpoint(max);
                Some(sweep_box(start - center, point - center, (max - min) / 2.0))
            }
            Update::Terrain { reach, .. } if point.xz().abs().max_element() < reach => {
                Some(self.terrain_contact(point, reach))
            }
            _ => None,
        }
    }

    /// Interpolates bilinearly in the height field, which extends `half_width` from the origin.
    fn terrain_contact(&self, point: Vec3, half_width: f32) -> Contact {
        let cell_size = 2.0 * half_width / (TERRAIN_SIDE - 1) as f32;
        // Subtracting slightly more than 1 keeps a point on the far edge within the last cell.
        let within_last_cell = Vec2::splat(TERRAIN_SIDE as f32 - 1.001);
        let coordinates = ((point.xz() + half_width) / cell_size).min(within_last_cell);
        let corner = coordinates.y as usize * TERRAIN_SIDE + coordinates.x as usize;
        let h00 = self.terrain[corner];
        let h10 = self.terrain[corner + 1];
        let h01 = self.terrain[corner + TERRAIN_SIDE];
        let h11 = self.terrain[corner + TERRAIN_SIDE + 1];

        let fraction = coordinates.fract();
        // This is the coefficient of x × y in the bilinear interpolation.
        let twist = h00 - h10 - h01 + h11;
        let slope = Vec2::new(h10 - h00, h01 - h00) + twist * fraction.yx();
        let height = h00 + slope.x * fraction.x + (h01 - h00) * fraction.y;
        let normal = Vec3::new(-slope.x, cell_size, -slope.y).normalize();
        Contact {
            normal,
            depth: (height - point.y) * normal.y,
        }
    }

    fn collide(&self, particle: &mut Particle, start: Vec3, module: &Update) {
        if let Some(Contact { normal, depth }) = self.contact(start, particle.position, module)
            && depth > 0.0
            && let Some(response) = module.bounce()
        {
            particle.position += normal * depth;
            let normal_speed = particle.velocity.dot(normal);
            if normal_speed < 0.0 {
                let tangential = particle.velocity - normal * normal_speed;
                particle.velocity = tangential * (1.0 - response.friction)
                    - normal * normal_speed * response.bounce;
            }
            if response.kill {
                particle.lifetime = 0.0;
            }
        }
    }
}
