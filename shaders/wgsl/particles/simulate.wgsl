// Moves an emitter's particles, with one thread for each particle slot. The CPU records a `Step`
// for each sixtieth of a second, and the `replay` kernel applies those steps in order. The world
// crate's `particles/simulate.rs` does the same on the CPU.

#import common::math::{UP, max_component, min_component}
#import common::octahedral::normalize_or
#import common::random::{hash_cell, random_float, random_in_cone, random_in_range, random_seed}
#import particles::particle::Particle

struct Replay {
    // The number of particle slots.
    capacity: u32,
    seed: u32,
    // This dispatch applies the elements of `steps` from this index up to, but not including,
    // `end_step`.
    first_step: u32,
    end_step: u32,
    // `modules` lists the initialisers, then the forces, then the colliders. X, Y and Z are the
    // index just past the last module of each of those three groups.
    ends: vec3u,
}

struct Step {
    // This is the emitter's transform, and `moved` is how far it went during the step.
    transform: mat3x4f,
    moved: vec3f,
    time: f32,
    wind: vec3f,
    // This is the serial number of the first particle that the step spawns.
    serial: u32,
    // The step spawns `spawn_count` particles, in the slots from this one on.
    first_slot: u32,
    spawn_count: u32,
}

// An initialiser, a force or a collider. The constants for the kinds, below, say what `first` and
// `second` hold.
struct Module {
    first: vec3f,
    kind: u32,
    second: vec3f,
    // These are a collider's bounce, its friction, and 1 if it kills the particles that touch it.
    response: vec3f,
}

@group(0) @binding(0) var<uniform> parameters: Replay;
@group(0) @binding(1) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(2) var<storage> steps: array<Step>;
@group(0) @binding(3) var<storage> modules: array<Module>;
@group(0) @binding(4) var<storage> terrain_heights: array<f32>;

const STEP_SECONDS: f32 = 1.0 / 60.0;
// `terrain_heights` is a square grid around the emitter's origin, with this many samples a side.
const TERRAIN_SIDE: u32 = 129u;

// Rounding can leave a particle slightly inside a collider that it rests on. Within this many
// metres, it still counts as outside.
const SURFACE_TOLERANCE: f32 = 1e-3;

// These are the kinds of module.
//
// Spawns within a sphere whose radius is `first.x`.
const IN_SPHERE: u32 = 0u;
// Spawns within a box whose size is `first`.
const IN_BOX: u32 = 1u;
// Adds a velocity within a cone around the unit vector `first`. `second.xy` is the range of speeds,
// and `second.z` is the cosine of the cone's half angle.
const VELOCITY: u32 = 2u;
// `first.xy` is the range of lifetimes, in seconds.
const LIFETIME: u32 = 3u;
// `first.xy` is the range of sizes, in metres.
const SIZE: u32 = 4u;
// Picks a colour between `first` and `second`.
const COLOR: u32 = 5u;
// `first` is the acceleration.
const GRAVITY: u32 = 6u;
// The velocity decays at the rate `first.x` per second.
const DRAG: u32 = 7u;
// The velocity approaches the wind's at the rate `first.x` per second.
const WIND: u32 = 8u;
// Turbulence. `first.x` is its speed, and `first.y` is the size of its eddies in metres.
const CURL: u32 = 9u;
// Collides with the plane through the point `first`, whose unit normal is `second`.
const PLANE: u32 = 10u;
// Collides with the sphere around `first`, whose radius is `second.x`.
const SPHERE: u32 = 11u;
// Collides with the axis-aligned box around `first`, whose half size is `second`.
const BOX: u32 = 12u;
// Collides with `terrain_heights`, which extends `second.x` metres to each side of the origin.
const TERRAIN: u32 = 13u;

fn spawn_particle(serial: u32, placement: mat3x4f) -> Particle {
    var rng = random_seed(parameters.seed, serial);
    // Before any initialiser, a particle is at the emitter, has an age of 0, is at rest, lives for
    // 1 second, is white, and has a size of 0.1 metres.
    var particle = Particle(vec3f(0.0), 0.0, vec3f(0.0), 1.0, vec3f(1.0), 0.1);
    for (var index = 0u; index < parameters.ends.x; index++) {
        let initialiser = modules[index];
        switch initialiser.kind {
            case IN_SPHERE: {
                // A minimum cosine of -1 allows every direction. The cube root then spreads the
                // points evenly through the sphere's volume.
                let direction = random_in_cone(&rng, UP, -1.0);
                let radius_fraction = pow(random_float(&rng), 1.0 / 3.0);
                particle.position += direction * initialiser.first.x * radius_fraction;
            }
            case IN_BOX: {
                let random = vec3f(random_float(&rng), random_float(&rng), random_float(&rng));
                particle.position += initialiser.first * (random - 0.5);
            }
            case VELOCITY: {
                let direction = random_in_cone(&rng, initialiser.first, initialiser.second.z);
                particle.velocity += direction * random_in_range(&rng, initialiser.second.xy);
            }
            case LIFETIME: {
                particle.lifetime = random_in_range(&rng, initialiser.first.xy);
            }
            case SIZE: {
                particle.size = random_in_range(&rng, initialiser.first.xy);
            }
            case COLOR: {
                particle.color = mix(initialiser.first, initialiser.second, random_float(&rng));
            }
            default: {}
        }
    }
    particle.position = vec4f(particle.position, 1.0) * placement;
    particle.velocity = vec4f(particle.velocity, 0.0) * placement;
    return particle;
}

// Returns the curl of a smooth random vector potential, which is a flow without sources or sinks.
fn curl_noise(point: vec3f) -> vec3f {
    let in_cell = fract(point);
    let fade = in_cell * in_cell * (3.0 - 2.0 * in_cell);
    let slope = 6.0 * in_cell * (1.0 - in_cell);
    var flow = vec3f(0.0);
    for (var index = 0; index < 8; index++) {
        let corner = (vec3i(index) >> vec3u(0u, 1u, 2u)) & vec3i(1);
        let bits = hash_cell(vec3i(floor(point)) + corner);
        // Each component of the corner's potential has 10 random bits, and runs from -1 to 1.
        let components = (vec3u(bits) >> vec3u(0u, 10u, 20u)) & vec3u(1023u);
        let potential = vec3f(components) / 512.0 - 1.0;
        let signs = vec3f(corner) * 2.0 - 1.0;
        let weights = 0.5 + signs * (fade - 0.5);
        flow += cross(signs * slope * weights.yzx * weights.zxy, potential);
    }
    // The raw curl's mean speed is 1.5, so this brings the mean to 1.
    return flow / 1.5;
}

fn apply_forces(before: Particle, step: Step, seconds: f32) -> Particle {
    var particle = before;
    var flow = vec3f(0.0);
    for (var index = parameters.ends.x; index < parameters.ends.y; index++) {
        let force = modules[index];
        switch force.kind {
            case GRAVITY: {
                particle.velocity += force.first * seconds;
            }
            case DRAG: {
                particle.velocity *= exp(-force.first.x * seconds);
            }
            case WIND: {
                let retained = exp(-force.first.x * seconds);
                particle.velocity = mix(step.wind, particle.velocity, retained);
            }
            case CURL: {
                // The noise scrolls by 0.2 eddies a second along each axis.
                let noise_position = particle.position / force.first.y + 0.2 * step.time;
                flow += curl_noise(noise_position) * force.first.x;
            }
            default: {}
        }
    }
    // This is the trapezoid rule. Turbulence carries the particle without changing its velocity.
    particle.position += ((before.velocity + particle.velocity) / 2.0 + flow) * seconds;
    particle.age += seconds;
    return particle;
}

struct Contact {
    // This is the direction out of the collider.
    normal: vec3f,
    // This is how deep the point lies within it, and is not positive outside.
    depth: f32,
}

fn terrain_contact(point: vec3f, half_size: f32) -> Contact {
    let cell = 2.0 * half_size / f32(TERRAIN_SIDE - 1u);
    // Subtracting slightly more than 1 keeps a point on the far edge within the last cell.
    let coords = clamp((point.xz + half_size) / cell, vec2f(0.0), vec2f(f32(TERRAIN_SIDE) - 1.001));
    let index = u32(coords.y) * TERRAIN_SIDE + u32(coords.x);
    let heights = vec4f(
        terrain_heights[index],
        terrain_heights[index + 1u],
        terrain_heights[index + TERRAIN_SIDE],
        terrain_heights[index + TERRAIN_SIDE + 1u],
    );
    let in_cell = fract(coords);
    // This is the coefficient of x × z in the bilinear interpolation.
    let twist = heights.x - heights.y - heights.z + heights.w;
    let slope = heights.yz - heights.x + twist * in_cell.yx;
    let normal = normalize(vec3f(-slope.x, cell, -slope.y));
    let ground_height = heights.x + slope.x * in_cell.x + (heights.z - heights.x) * in_cell.y;
    let depth = (ground_height - point.y) * normal.y;
    // Beyond the grid there is no contact.
    return Contact(normal, depth * f32(all(abs(point.xz) < vec2f(half_size))));
}

fn collider_contact(point: vec3f, collider: Module) -> Contact {
    let offset = point - collider.first;
    switch collider.kind {
        case PLANE: {
            return Contact(collider.second, -dot(offset, collider.second));
        }
        case SPHERE: {
            return Contact(normalize_or(offset, UP), collider.second.x - length(offset));
        }
        case BOX: {
            // Leave by the nearest face.
            let depths = collider.second - abs(offset);
            let y_or_z = select(2, 1, depths.y <= depths.z);
            let axis = select(y_or_z, 0, depths.x <= min(depths.y, depths.z));
            let side = select(1.0, -1.0, offset[axis] < 0.0);
            return Contact(vec3f(vec3i(axis) == vec3i(0, 1, 2)) * side, depths[axis]);
        }
        case TERRAIN, default: {
            return terrain_contact(point, collider.second.x);
        }
    }
}

// Returns the fractions of a path at which it enters and leaves a sphere around the origin.
fn sphere_span(start: vec3f, path: vec3f, radius: f32) -> vec2f {
    let length_squared = max(dot(path, path), 1e-20);
    let closest = -dot(start, path) / length_squared;
    let closest_point = start + path * closest;
    let half_chord_squared = max(radius * radius - dot(closest_point, closest_point), 0.0);
    return closest + vec2f(-1.0, 1.0) * sqrt(half_chord_squared / length_squared);
}

// Tests a particle's path in one step against a collider.
//
// If the path enters a sphere or a box from outside, the contact is with the tangent plane where it
// enters. So a particle cannot cross the collider, or be pushed out of its far side. In every other
// case only the path's end is tested. That is always so for a plane and for the terrain.
fn swept_contact(start: vec3f, end: vec3f, collider: Module) -> Contact {
    let offset = start - collider.first;
    let path = end - start;
    // The path enters and leaves the collider at these fractions of its length.
    var span = vec2f(0.0);
    var normal = UP;
    if collider.kind == SPHERE {
        span = sphere_span(offset, path, collider.second.x);
        normal = normalize_or(offset + path * span.x, UP);
    } else if collider.kind == BOX {
        let speeds = select(path, vec3f(1e-20), abs(path) < vec3f(1e-20));
        let enters = (-sign(speeds) * collider.second - offset) / speeds;
        let leaves = (sign(speeds) * collider.second - offset) / speeds;
        span = vec2f(max_component(enters), min_component(leaves));
        let axis = select(select(2, 1, enters.y == span.x), 0, enters.x == span.x);
        normal = vec3f(vec3i(axis) == vec3i(0, 1, 2)) * -sign(speeds);
    }
    let starts_outside = span.x * length(path) > -SURFACE_TOLERANCE;
    if starts_outside && span.x < min(span.y, 1.0) && span.y > 0.0 {
        return Contact(normal, -dot(path, normal) * (1.0 - span.x));
    }
    return collider_contact(end, collider);
}

// Collides a particle that has moved from `start` in this step.
fn apply_colliders(before: Particle, start: vec3f) -> Particle {
    var particle = before;
    for (var index = parameters.ends.y; index < parameters.ends.z; index++) {
        let response = modules[index].response;
        let hit = swept_contact(start, particle.position, modules[index]);
        let normal_speed = dot(particle.velocity, hit.normal);
        if hit.depth > 0.0 {
            particle.position += hit.normal * hit.depth;
            let normal_velocity = hit.normal * normal_speed;
            let bounce = response.x;
            let friction = response.y;
            let tangent_velocity = particle.velocity - normal_velocity;
            let rebound = tangent_velocity * (1.0 - friction) - normal_velocity * bounce;
            particle.velocity = select(particle.velocity, rebound, normal_speed < 0.0);
            let kills = response.z;
            particle.lifetime *= 1.0 - kills;
        }
    }
    return particle;
}

@compute @workgroup_size(64)
fn replay(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= parameters.capacity {
        return;
    }
    var particle = particles[id.x];
    for (var index = parameters.first_step; index < parameters.end_step; index++) {
        let step = steps[index];
        let spawn_index = (id.x + parameters.capacity - step.first_slot) % parameters.capacity;
        var step_fraction = 1.0;
        if spawn_index < step.spawn_count {
            // Births are spread evenly over the step.
            step_fraction -= (f32(spawn_index) + 0.5) / f32(step.spawn_count);
            particle = spawn_particle(step.serial + spawn_index, step.transform);
            particle.position -= step.moved * step_fraction;
        }
        if particle.age < particle.lifetime {
            let moved = apply_forces(particle, step, step_fraction * STEP_SECONDS);
            particle = apply_colliders(moved, particle.position);
        }
    }
    particles[id.x] = particle;
}
