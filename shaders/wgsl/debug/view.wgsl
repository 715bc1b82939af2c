// Shows the G-buffer, as sRGB-encoded values.

#import common::color::srgb_from_linear
#import common::view::{DEBUG_ALBEDO, DEBUG_NORMALS, view, view_ray}
#import gbuffer::read::{load_depth, load_surface}

const BACKGROUND: vec3f = vec3f(0.12, 0.125, 0.14);

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    if load_depth(frag_coord.xy) == 0.0 {
        return vec4f(BACKGROUND, 1.0);
    }
    let surface = load_surface(frag_coord.xy);
    if view.debug_view == DEBUG_NORMALS {
        return vec4f(surface.normal * 0.5 + 0.5, 1.0);
    }
    // A light at the eye shows the shape under the cluster and level colours.
    let headlight = 0.2 + 0.8 * abs(dot(surface.normal, view_ray(frag_coord.xy)));
    let lighting = select(headlight, 1.0, view.debug_view == DEBUG_ALBEDO);
    return vec4f(srgb_from_linear(surface.albedo * lighting), 1.0);
}
