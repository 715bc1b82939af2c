#define_import_path particles::billboard

// Cards that face the eye. They are drawn after antialiasing, which would wipe out what is small and fast, so they
// have no jitter and test the depth themselves.

#import air::scatter::{ambient_outside, scattered_light}
#import air::table::{air_between, ray_start}
#import common::color::HALF_MAX
#import common::noise::plane_across
#import common::octahedral::unit_or
#import common::view::{pixel_of, pixel_span, relative_position, view, view_ray}
#import gbuffer::read::load_depth
#import lighting::interiors::building_at
#import shading::surface::Site

struct Card {
    @builtin(position) clip: vec4f,
    // Exposed, and times the opacity.
    @location(0) @interpolate(flat) color: vec4f,
    // From -1 to 1.
    @location(1) corner: vec2f,
    // From the eye's plane.
    @location(2) depth: f32,
    // For the fragment shader's own use.
    @location(3) @interpolate(flat) note: f32,
}

fn no_card() -> Card {
    return Card(vec4f(2.0, 2.0, 2.0, 1.0), vec4f(0.0), vec2f(0.0), 0.0, 0.0);
}

fn site_of(position: vec3f) -> Site {
    let clip = view.clip_from_relative * vec4f(position, 1.0);
    let pixel = clamp(pixel_of(vec4f(clip.xyz, max(clip.w, 1e-6))), vec2f(0.5), view.size - 0.5);
    var site = Site(pixel, position, -view_ray(pixel), vec3f(0.0), 0u, 0u);
#ifdef INTERIORS
    site.building = building_at(pixel, position, site.normal);
#endif
    return site;
}

// The exposed light of something white and of this width.
fn card_light(site: Site, anisotropy: f32, width: f32) -> vec3f {
    return scattered_light(site, ambient_outside(-site.to_eye, anisotropy), anisotropy, width) * view.exposure;
}

// One of the six corners of a card, which reaches back along `trail`. One that is finer than a pixel, of which the
// picture has `zoom` in each of the scene's, is widened and fades by as much.
fn card_corner(index: u32, site: Site, width: f32, trail: vec3f, color: vec4f, zoom: f32) -> Card {
    let corner = vec2f((vec2u(0x32u, 0x2cu) >> vec2u(index)) & vec2u(1u)) * 2.0 - 1.0;
    let seen = trail - view.forward * dot(trail, view.forward);
    let along = unit_or(seen, plane_across(view.forward)[0]);
    let drawn = max(width, 2.2 * zoom * pixel_span(site.position));
    let position = site.position + trail * (0.5 * corner.y - 0.5) + (cross(view.forward, along) * corner.x + along * corner.y) * (drawn / 2.0);
    var clip = view.clip_from_relative * vec4f(position, 1.0);
    clip -= vec4f(view.jitter / view.size * vec2f(2.0, -2.0) * clip.w, 0.0, 0.0);
    let air = air_between(site.pixel, distance(site.position, ray_start(site.pixel)));
    let share = width * (width + length(seen)) / (drawn * (drawn + length(seen)));
    let light = (color.rgb * air.a + air.rgb * color.a) * share;
    // What is too bright to store keeps its hue, with room for a few to overlap.
    let kept = 1.0 / max(max(light.r, max(light.g, light.b)) / (HALF_MAX / 8.0), 1.0);
    return Card(clip, vec4f(light * kept, color.a * share), corner, dot(position, view.forward), 0.0);
}

// The metres from a card back to the surface behind it.
fn clearance(card: Card, zoom: vec2f) -> f32 {
    let pixel = min(card.clip.xy * zoom, view.size - 0.5);
    let depth = load_depth(pixel);
    return select(1e9, dot(relative_position(pixel, depth), view.forward) - card.depth, depth > 0.0);
}
