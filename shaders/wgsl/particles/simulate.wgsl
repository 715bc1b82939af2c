// Replays an emitter's steps, with a thread for each place. The world crate's `particles/motion.rs` does the same on
// the CPU, and says what each module does.

#import common::octahedral::unit_or
#import common::random::{draw, draw_between, draw_in_cone, hash_cell, start_draws}
#import particles::particle::Particle

struct Replay {
    capacity: u32,
    seed: u32,
    // The steps to take.
    first_step: u32,
    end_step: u32,
    // Where the initialisers, the forces and the colliders end among the modules.
    ends: vec3u,
}

struct Step {
    placement: mat3x4f,
    moved: vec3f,
    time: f32,
    wind: vec3f,
    serial: u32,
    place: u32,
    born: u32,
}

struct Module {
    first: vec3f,
    kind: u32,
    second: vec3f,
    // A collider's bounce, its friction, and whether it kills.
    response: vec3f,
}

@group(0) @binding(0) var<uniform> parameters: Replay;
@group(0) @binding(1) var<storage, read_write> places: array<Particle>;
@group(0) @binding(2) var<storage> steps: array<Step>;
@group(0) @binding(3) var<storage> modules: array<Module>;
@group(0) @binding(4) var<storage> terrain_heights: array<f32>;

const STEP_SECONDS: f32 = 1.0 / 60.0;
const TERRAIN_SIDE: u32 = 129u;
const UP: vec3f = vec3f(0.0, 1.0, 0.0);

const IN_SPHERE: u32 = 0u;
const IN_BOX: u32 = 1u;
const VELOCITY: u32 = 2u;
const LIFETIME: u32 = 3u;
const SIZE: u32 = 4u;
const COLOR: u32 = 5u;
const GRAVITY: u32 = 6u;
const DRAG: u32 = 7u;
const WIND: u32 = 8u;
const CURL: u32 = 9u;
const PLANE: u32 = 10u;
const SPHERE: u32 = 11u;
const BOX: u32 = 12u;
const TERRAIN: u32 = 13u;

fn newborn(serial: u32, placement: mat3x4f) -> Particle {
    var state = start_draws(parameters.seed, serial);
    var own = Particle(vec3f(0.0), 0.0, vec3f(0.0), 1.0, vec3f(1.0), 0.1);
    for (var index = 0u; index < parameters.ends.x; index++) {
        let part = modules[index];
        switch part.kind {
            case IN_SPHERE: { own.position += draw_in_cone(&state, UP, -1.0) * part.first.x * pow(draw(&state), 1.0 / 3.0); }
            case IN_BOX: { own.position += part.first * (vec3f(draw(&state), draw(&state), draw(&state)) - 0.5); }
            case VELOCITY: { own.velocity += draw_in_cone(&state, part.first, part.second.z) * draw_between(&state, part.second.xy); }
            case LIFETIME: { own.lifetime = draw_between(&state, part.first.xy); }
            case SIZE: { own.size = draw_between(&state, part.first.xy); }
            case COLOR: { own.color = mix(part.first, part.second, draw(&state)); }
            default: {}
        }
    }
    own.position = vec4f(own.position, 1.0) * placement;
    own.velocity = vec4f(own.velocity, 0.0) * placement;
    return own;
}

fn curl(point: vec3f) -> vec3f {
    let within = fract(point);
    let fade = within * within * (3.0 - 2.0 * within);
    let slope = 6.0 * within * (1.0 - within);
    var flow = vec3f(0.0);
    for (var index = 0; index < 8; index++) {
        let side = (vec3i(index) >> vec3u(0u, 1u, 2u)) & vec3i(1);
        let bits = hash_cell(vec3i(floor(point)) + side);
        let potential = vec3f((vec3u(bits) >> vec3u(0u, 10u, 20u)) & vec3u(1023u)) / 512.0 - 1.0;
        let signs = vec3f(side) * 2.0 - 1.0;
        let weights = 0.5 + signs * (fade - 0.5);
        flow += cross(signs * slope * weights.yzx * weights.zxy, potential);
    }
    return flow / 1.5;
}

fn pushed(before: Particle, step: Step, seconds: f32) -> Particle {
    var own = before;
    var flow = vec3f(0.0);
    for (var index = parameters.ends.x; index < parameters.ends.y; index++) {
        let part = modules[index];
        switch part.kind {
            case GRAVITY: { own.velocity += part.first * seconds; }
            case DRAG: { own.velocity *= exp(-part.first.x * seconds); }
            case WIND: { own.velocity = mix(step.wind, own.velocity, exp(-part.first.x * seconds)); }
            case CURL: { flow += curl(own.position / part.first.y + 0.2 * step.time) * part.first.x; }
            default: {}
        }
    }
    own.position += ((before.velocity + own.velocity) / 2.0 + flow) * seconds;
    own.age += seconds;
    return own;
}

fn terrain_contact(point: vec3f, reach: f32) -> vec4f {
    let cell = 2.0 * reach / f32(TERRAIN_SIDE - 1u);
    let at = clamp((point.xz + reach) / cell, vec2f(0.0), vec2f(f32(TERRAIN_SIDE) - 1.001));
    let index = u32(at.y) * TERRAIN_SIDE + u32(at.x);
    let heights = vec4f(terrain_heights[index], terrain_heights[index + 1u], terrain_heights[index + TERRAIN_SIDE], terrain_heights[index + TERRAIN_SIDE + 1u]);
    let within = fract(at);
    let slope = heights.yz - heights.x + (heights.x - heights.y - heights.z + heights.w) * within.yx;
    let normal = normalize(vec3f(-slope.x, cell, -slope.y));
    let depth = (heights.x + slope.x * within.x + (heights.z - heights.x) * within.y - point.y) * normal.y;
    return vec4f(normal, depth * f32(all(abs(point.xz) < vec2f(reach))));
}

// The way out of a collider, and how deep within it a point lies.
fn contact(point: vec3f, part: Module) -> vec4f {
    let offset = point - part.first;
    switch part.kind {
        case PLANE: { return vec4f(part.second, -dot(offset, part.second)); }
        case SPHERE: { return vec4f(unit_or(offset, UP), part.second.x - length(offset)); }
        case BOX: {
            let depths = part.second - abs(offset);
            let axis = select(select(2, 1, depths.y <= depths.z), 0, depths.x <= min(depths.y, depths.z));
            return vec4f(vec3f(vec3i(axis) == vec3i(0, 1, 2)) * select(1.0, -1.0, offset[axis] < 0.0), depths[axis]);
        }
        case TERRAIN, default: { return terrain_contact(point, part.second.x); }
    }
}

fn collided(before: Particle) -> Particle {
    var own = before;
    for (var index = parameters.ends.y; index < parameters.ends.z; index++) {
        let response = modules[index].response;
        let met = contact(own.position, modules[index]);
        let inwards = dot(own.velocity, met.xyz);
        if met.w > 0.0 {
            own.position += met.xyz * met.w;
            let rebound = (own.velocity - met.xyz * inwards) * (1.0 - response.y) - met.xyz * inwards * response.x;
            own.velocity = select(own.velocity, rebound, inwards < 0.0);
            own.lifetime *= 1.0 - response.z;
        }
    }
    return own;
}

@compute @workgroup_size(64)
fn replay(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= parameters.capacity {
        return;
    }
    var own = places[id.x];
    for (var index = parameters.first_step; index < parameters.end_step; index++) {
        let step = steps[index];
        let order = (id.x + parameters.capacity - step.place) % parameters.capacity;
        var share = 1.0;
        if order < step.born {
            share -= (f32(order) + 0.5) / f32(step.born);
            own = newborn(step.serial + order, step.placement);
            own.position -= step.moved * share;
        }
        if own.age < own.lifetime {
            own = collided(pushed(own, step, share * STEP_SECONDS));
        }
    }
    places[id.x] = own;
}
