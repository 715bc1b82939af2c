// Lights the G-buffer. The result is exposed radiance, with coverage in alpha.

#import common::color::HALF_MAX
#import common::screen::screen_corner
#import common::view::{relative_position, view, view_ray}
#import gbuffer::read::{load_depth, load_surface}
#import shading::environment::{backdrop, reflect_environment}
#import shading::lights::reflect_lights

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return screen_corner(index);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let ray = view_ray(pixel.xy);
    let depth = load_depth(pixel.xy);
    if depth == 0.0 {
        return vec4f(min(backdrop(ray) * view.exposure, vec3f(HALF_MAX)), 0.0);
    }
    let surface = load_surface(pixel.xy);
    let reflected = reflect_environment(surface, -ray) + reflect_lights(surface, relative_position(pixel.xy, depth), -ray);
    return vec4f(min(reflected * view.exposure + surface.emission, vec3f(HALF_MAX)), 1.0);
}
