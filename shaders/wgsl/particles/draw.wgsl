// Draws an emitter's particles, oldest first.

#import common::random::{fractal_noise, hash}
#import common::view::view
#import particles::billboard::{Card, card_corner, card_light, clearance, no_card, site_of}
#import particles::particle::Particle

struct Look {
    // Relative to the eye.
    origin: vec3f,
    // The seconds since the last step.
    lead: f32,
    // The scene's pixels in one of the picture's.
    zoom: vec2f,
    capacity: u32,
    oldest: u32,
    glow: f32,
    soft: f32,
    stretch: f32,
    wisps: f32,
}

// What multiplies a particle's colour and opacity, and its size.
struct LifeKey {
    color: vec4f,
    size: f32,
}

@group(0) @binding(1) var<uniform> parameters: Look;
@group(0) @binding(2) var<storage> places: array<Particle>;
// Evenly spaced from birth to death.
@group(0) @binding(3) var<storage> life: array<LifeKey>;

const LIFE_KEYS: u32 = 121u;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Card {
    let place = (parameters.oldest + index / 6u) % parameters.capacity;
    let own = places[place];
    if own.age >= own.lifetime {
        return no_card();
    }
    let at = min(own.age / own.lifetime, 0.9999) * f32(LIFE_KEYS - 1u);
    let color = mix(life[u32(at)].color, life[u32(at) + 1u].color, fract(at)) * vec4f(own.color, 1.0);
    let width = mix(life[u32(at)].size, life[u32(at) + 1u].size, fract(at)) * own.size;
    let site = site_of(parameters.origin + own.position + own.velocity * parameters.lead);
    var light = vec4f(vec3f(parameters.glow * view.exposure), 0.0);
    if parameters.glow == 0.0 {
        light = vec4f(card_light(site, 0.2, width), 1.0);
    }
    light *= vec4f(color.rgb, 1.0) * color.a;
    var card = card_corner(index % 6u, site, width, own.velocity * parameters.stretch, light, parameters.zoom.y);
    card.note = f32(hash(place) & 127u) + own.age / own.lifetime;
    return card;
}

@fragment
fn fragment(card: Card) -> @location(0) vec4f {
    let round = saturate(1.0 - dot(card.corner, card.corner));
    let noise = fractal_noise(vec3f(card.corner * 1.9, card.note), select(1u, 3u, parameters.wisps > 0.0), 0.6);
    let shape = mix(round * round, smoothstep(0.08, 0.6, round * noise), parameters.wisps);
    return card.color * (shape * saturate(clearance(card, parameters.zoom) / max(parameters.soft, 1e-6)));
}
