// Draws an emitter's particles, oldest first. With SEA, an eye above the water also sees the
// particles under it.

#import common::random::{fractal_noise, pcg_hash}
#import common::view::view
#import ocean::from_above::seen_through_surface
#import ocean::light::depth_below_surface
#import particles::billboard::{
    Billboard, billboard_light, billboard_point, billboard_vertex, culled_billboard,
    distance_to_depth, distance_to_scene, scene_pixel,
}
#import particles::particle::Particle

struct ParticleAppearance {
    // The emitter's origin, relative to the eye.
    origin: vec3f,
    // This many seconds have passed since the last simulation step.
    extrapolation: f32,
    // One output pixel spans this many scene pixels.
    render_scale: vec2f,
    capacity: u32,
    // The slots are a ring buffer, and this one holds the oldest particle.
    oldest: u32,
    // This is the emitted radiance. If it is 0, the particles are lit instead.
    emission: f32,
    // A particle fades over this many metres in front of a surface.
    soft_distance: f32,
    // A particle is stretched over this many seconds of its motion.
    stretch: f32,
    // This blends from a round shape at 0 to a noisy one at 1.
    wisps: f32,
}

// The factors of a particle's colour, opacity and size at one point of its life.
struct LifeKey {
    color: vec4f,
    size: f32,
}

@group(0) @binding(1) var<uniform> parameters: ParticleAppearance;
@group(0) @binding(2) var<storage> particles: array<Particle>;
// The keys are evenly spaced from birth to death.
@group(0) @binding(3) var<storage> life: array<LifeKey>;
// This is the scene's depth without the sea.
@group(0) @binding(4) var solid_depth: texture_2d<f32>;

const LIFE_KEYS: u32 = 121u;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Billboard {
    let slot = (parameters.oldest + index / 6u) % parameters.capacity;
    let particle = particles[slot];
    if particle.age >= particle.lifetime {
        return culled_billboard();
    }
    let key_position = min(particle.age / particle.lifetime, 0.9999) * f32(LIFE_KEYS - 1u);
    let earlier = life[u32(key_position)];
    let later = life[u32(key_position) + 1u];
    let color = mix(earlier.color, later.color, fract(key_position)) * vec4f(particle.color, 1.0);
    let width = mix(earlier.size, later.size, fract(key_position)) * particle.size;
    let position =
        parameters.origin + particle.position + particle.velocity * parameters.extrapolation;
    let point = billboard_point(position);
    // An emissive particle has an alpha of 0, so it adds light and hides nothing.
    var light = vec4f(vec3f(parameters.emission * view.exposure), 0.0);
    if parameters.emission == 0.0 {
        // 0.2 is the anisotropy of the particle's phase function.
        light = vec4f(billboard_light(point, 0.2, width), 1.0);
    }
    light *= vec4f(color.rgb, 1.0) * color.a;
    let trail = particle.velocity * parameters.stretch;
    let zoom = parameters.render_scale.y;
    var billboard = billboard_vertex(index % 6u, point, width, trail, light, zoom);
#ifdef SEA
#ifndef UNDERWATER
    let water_depth = depth_below_surface(position) * f32(point.building == 0u);
    if water_depth > 0.0 && point.to_eye.y > 0.0 {
        let seen = seen_through_surface(light, point, water_depth);
        billboard.submerged_color = billboard_vertex(0u, point, width, trail, seen, zoom).color;
    }
#endif
#endif
    // This is the third coordinate of the shape's noise, which differs by particle and drifts with
    // age.
    billboard.user_value = f32(pcg_hash(slot) & 127u) + particle.age / particle.lifetime;
    return billboard;
}

// Returns how much of a particle shows, `gap` metres in front of a surface.
fn soft_fade(gap: f32) -> f32 {
    return saturate(gap / max(parameters.soft_distance, 1e-6));
}

@fragment
fn fragment(billboard: Billboard) -> @location(0) vec4f {
    let falloff = saturate(1.0 - dot(billboard.corner, billboard.corner));
    let octaves = select(1u, 3u, parameters.wisps > 0.0);
    let noise = fractal_noise(vec3f(billboard.corner * 1.9, billboard.user_value), octaves, 0.6);
    let shape = mix(falloff * falloff, smoothstep(0.08, 0.6, falloff * noise), parameters.wisps);
    let in_front = soft_fade(distance_to_scene(billboard, parameters.render_scale));
    var color = billboard.color * in_front;
#ifdef SEA
    let pixel = scene_pixel(billboard, parameters.render_scale);
    let solid = textureLoad(solid_depth, vec2u(pixel), 0).r;
    let before_solid = soft_fade(distance_to_depth(billboard, pixel, solid));
    color += billboard.submerged_color * saturate(before_solid - in_front);
#endif
    return color * shape;
}
