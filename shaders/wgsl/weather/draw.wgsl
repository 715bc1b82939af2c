// Draws the drops: rain as streaks that splash, and snow as flakes that lie a while.

#import common::view::view
#import particles::billboard::{Card, card_corner, card_light, clearance, no_card, site_of}
#import weather::drops::{Drop, drop_motion, fall}

@group(0) @binding(1) var<storage> drops: array<Drop>;

// In metres. Each stands for many, so they are wider than real ones.
const RAIN_WIDTH: f32 = 0.008;
const SPLASH_WIDTH: f32 = 0.09;
const FLAKE_WIDTH: f32 = 0.03;

// In seconds.
const SHUTTER: f32 = 0.025;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Card {
    let own = drops[index / 6u];
    let clip = view.clip_from_relative * vec4f(own.position, 1.0);
    if own.landed >= fall.rest || any(abs(clip.xy) > vec2f(1.2 * clip.w)) {
        return no_card();
    }
    let site = site_of(own.position);
    if site.building != 0u {
        return no_card();
    }
    let motion = drop_motion(index / 6u);
    let spent = own.landed / fall.rest;
    let is_snow = fall.is_snow != 0u;
    let splash = SPLASH_WIDTH * (0.3 + spent);
    let width = select(select(RAIN_WIDTH, splash, spent > 0.0), FLAKE_WIDTH, is_snow) * motion.w;
    // They fade at the sides of the box, and where they would fill the picture.
    let edge = abs(own.position) / fall.size;
    let fade = (1.0 - smoothstep(0.4, 0.5, max(edge.x, max(edge.y, edge.z)))) * smoothstep(0.3, 1.2, length(own.position));
    let opacity = select(0.55, 1.0, is_snow) * fade * (1.0 - spent);
    let trail = motion.xyz * (SHUTTER * f32(spent == 0.0) * select(1.0, 0.3, is_snow));
    var lifted = site;
    lifted.position.y += 0.5 * width * f32(spent > 0.0);
    // Brighter than the sky, so that they show against it.
    let light = card_light(site, select(0.6, 0.2, is_snow), 0.0) * select(2.2, 1.7, is_snow);
    return card_corner(index % 6u, lifted, width, trail, vec4f(light, 1.0) * opacity, fall.zoom.y);
}

@fragment
fn fragment(card: Card) -> @location(0) vec4f {
    return card.color * (saturate(1.0 - dot(card.corner, card.corner)) * f32(clearance(card, fall.zoom) > -0.05));
}
