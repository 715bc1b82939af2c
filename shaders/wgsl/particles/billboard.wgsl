#define_import_path particles::billboard

// Billboards that face the eye. They are drawn after antialiasing, which would erase what is small
// and fast, so they have no jitter and test the depth themselves.

#import air::scatter::{in_scattered_light, outdoor_ambient}
#import air::table::{air_up_to, color_transmittance, fade_beyond_window, ray_start}
#import common::color::HALF_MAX
#import common::math::{max_component, quad_corner}
#import common::noise::tangent_basis
#import common::octahedral::normalize_or
#import common::view::{clip_to_pixel, pixel_footprint, relative_position, view, view_ray}
#import gbuffer::read::load_depth
#import lighting::interiors::building_at
#import shading::surface::ShadingPoint

struct Billboard {
    @builtin(position) clip: vec4f,
    // This is exposed light, premultiplied by the opacity.
    @location(0) @interpolate(flat) color: vec4f,
    // This runs from -1 to 1 across the billboard.
    @location(1) corner: vec2f,
    // The distance from the eye's plane, in metres.
    @location(2) depth: f32,
    // A value that is passed through for the fragment shader's use.
    @location(3) @interpolate(flat) user_value: f32,
    // This replaces `color` where the billboard is seen through the sea's surface.
    @location(4) @interpolate(flat) submerged_color: vec4f,
}

// Returns a vertex outside the clip volume, so that nothing is drawn.
fn culled_billboard() -> Billboard {
    return Billboard(vec4f(2.0, 2.0, 2.0, 1.0), vec4f(0.0), vec2f(0.0), 0.0, 0.0, vec4f(0.0));
}

fn billboard_point(position: vec3f) -> ShadingPoint {
    let clip = view.clip_from_relative * vec4f(position, 1.0);
    let unclamped = clip_to_pixel(vec4f(clip.xyz, max(clip.w, 1e-6)));
    let pixel = clamp(unclamped, vec2f(0.5), view.size - 0.5);
    var point = ShadingPoint(pixel, position, -view_ray(pixel), vec3f(0.0), 0u, 0u);
#ifdef INTERIORS
    point.building = building_at(pixel, position, point.normal);
#endif
    return point;
}

// Returns the exposed light that a white particle of this width scatters towards the eye.
fn billboard_light(point: ShadingPoint, anisotropy: f32, width: f32) -> vec3f {
    let ambient = outdoor_ambient(-point.to_eye, anisotropy);
    return in_scattered_light(point, ambient, anisotropy, width) * view.exposure;
}

// Returns one of the six vertices of a billboard that stretches back along `trail`. A billboard
// that is finer than an output pixel is widened, and fades by as much. An output pixel spans `zoom`
// scene pixels.
fn billboard_vertex(
    index: u32,
    point: ShadingPoint,
    width: f32,
    trail: vec3f,
    color: vec4f,
    zoom: f32,
) -> Billboard {
    let corner = vec2f(quad_corner(index)) * 2.0 - 1.0;
    let projected_trail = trail - view.forward * dot(trail, view.forward);
    let along = normalize_or(projected_trail, tangent_basis(view.forward)[0]);
    let drawn_width = max(width, 2.2 * zoom * pixel_footprint(point.position));
    let on_trail = point.position + trail * (0.5 * corner.y - 0.5);
    let outwards = cross(view.forward, along) * corner.x + along * corner.y;
    let position = on_trail + outwards * (drawn_width / 2.0);
    var clip = view.clip_from_relative * vec4f(position, 1.0);
    clip -= vec4f(view.jitter / view.size * vec2f(2.0, -2.0) * clip.w, 0.0, 0.0);
    let path_length = distance(point.position, ray_start(point.pixel));
    let air = air_up_to(point.pixel, path_length);
    let true_area = width * (width + length(projected_trail));
    let drawn_area = drawn_width * (drawn_width + length(projected_trail));
    let coverage = true_area / drawn_area;
    let light = (color.rgb * color_transmittance(air, path_length) + air.rgb * color.a) * coverage;
    // Light that is too bright to store keeps its hue, with room for a few billboards to overlap.
    let scale = 1.0 / max(max_component(light) / (HALF_MAX / 8.0), 1.0);
    let stored_color =
        vec4f(light * scale, color.a * coverage) * fade_beyond_window(point.pixel, point.position);
    return Billboard(clip, stored_color, corner, dot(position, view.forward), 0.0, vec4f(0.0));
}

// Returns the scene's pixel under a billboard's fragment.
fn scene_pixel(billboard: Billboard, zoom: vec2f) -> vec2f {
    return min(billboard.clip.xy * zoom, view.size - 0.5);
}

// Returns the metres from a billboard back to the depth that a pixel has.
fn distance_to_depth(billboard: Billboard, pixel: vec2f, depth: f32) -> f32 {
    let scene_depth = dot(relative_position(pixel, depth), view.forward);
    return select(1e9, scene_depth - billboard.depth, depth > 0.0);
}

// Returns the metres from a billboard back to the surface behind it.
fn distance_to_scene(billboard: Billboard, zoom: vec2f) -> f32 {
    let pixel = scene_pixel(billboard, zoom);
    return distance_to_depth(billboard, pixel, load_depth(pixel));
}
