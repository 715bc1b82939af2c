// Draws precipitation: rain as streaks that splash, and snow as flakes that lie for a while.

#import common::math::max_component
#import common::view::view
#import particles::billboard::{
    Billboard, billboard_light, billboard_point, billboard_vertex, culled_billboard,
    distance_to_scene,
}
#import weather::drops::{Drop, drop_motion, precipitation}

@group(0) @binding(1) var<storage> drops: array<Drop>;

// The widths are in metres. Each drop stands for many, so it is wider than a real one.
const RAIN_WIDTH: f32 = 0.008;
const SPLASH_WIDTH: f32 = 0.09;
const FLAKE_WIDTH: f32 = 0.03;

// A streak shows this many seconds of motion.
const SHUTTER: f32 = 0.025;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Billboard {
    let drop_index = index / 6u;
    let drop = drops[drop_index];
    let clip = view.clip_from_relative * vec4f(drop.position, 1.0);
    if drop.landed >= precipitation.rest_seconds || any(abs(clip.xy) > vec2f(1.2 * clip.w)) {
        return culled_billboard();
    }
    let point = billboard_point(drop.position);
    if point.building != 0u {
        return culled_billboard();
    }
    let motion = drop_motion(drop_index);
    let landed_fraction = drop.landed / precipitation.rest_seconds;
    let is_snow = precipitation.is_snow != 0u;
    let splash = SPLASH_WIDTH * (0.3 + landed_fraction);
    let rain_width = select(RAIN_WIDTH, splash, landed_fraction > 0.0);
    let width = select(rain_width, FLAKE_WIDTH, is_snow) * motion.size;
    // Drops fade at the sides of the box, and near the eye, where they would fill the image.
    let edge = abs(drop.position) / precipitation.size;
    let edge_fade = 1.0 - smoothstep(0.4, 0.5, max_component(edge));
    let fade = edge_fade * smoothstep(0.3, 1.2, length(drop.position));
    let opacity = select(0.55, 1.0, is_snow) * fade * (1.0 - landed_fraction);
    let trail_seconds = SHUTTER * f32(landed_fraction == 0.0) * select(1.0, 0.3, is_snow);
    let trail = motion.velocity * trail_seconds;
    var lifted = point;
    lifted.position.y += 0.5 * width * f32(landed_fraction > 0.0);
    // Drops are brighter than the sky, so that they show against it.
    let anisotropy = select(0.6, 0.2, is_snow);
    let light = billboard_light(point, anisotropy, 0.0) * select(2.2, 1.7, is_snow);
    let color = vec4f(light, 1.0) * opacity;
    return billboard_vertex(index % 6u, lifted, width, trail, color, precipitation.render_scale.y);
}

@fragment
fn fragment(billboard: Billboard) -> @location(0) vec4f {
    let falloff = saturate(1.0 - dot(billboard.corner, billboard.corner));
    let clearance = distance_to_scene(billboard, precipitation.render_scale);
    return billboard.color * (falloff * f32(clearance > -0.05));
}
