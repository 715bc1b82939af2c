// Draws and lights the selected clusters of one material. The result is exposed radiance times its coverage.
// A blended material is drawn twice: with CUTOUT where it is opaque, and with BLEND elsewhere.

#import air::table::{behind_air, through_air}
#import common::color::HALF_MAX
#import common::view::{relative_position, view_ray}
#import lighting::interiors::building_at
#import shading::brdf::respond
#import shading::fragment::{Varyings, evaluate_fragment, plain_normal, pull_vertex}
#import shading::lights::shade
#import shading::material::material
#import shading::surface::Site
#import shading::transmission::transmitted_light
#import weather::surfaces::weathered

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance_index: u32) -> Varyings {
    return pull_vertex(index, instance_index);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let evaluated = evaluate_fragment(in, front);
    var coverage = 1.0;
#ifdef CUTOUT
    if evaluated.opacity < material.alpha_cutoff {
        discard;
    }
#endif
#ifdef BLEND
    coverage = saturate(evaluated.opacity);
    if coverage == 0.0 || coverage >= material.alpha_cutoff {
        discard;
    }
#endif
    let pixel = in.clip.xy;
#ifdef SAMPLES
    let position = in.position;
#else
    let position = relative_position(pixel, in.clip.z);
#endif
    var site = Site(pixel, position, -view_ray(pixel), plain_normal(in, front), 0u, in.own.x);
#ifdef INTERIORS
    site.building = building_at(pixel, position, site.normal);
#endif
    let surface = weathered(evaluated.surface, site);
    let response = respond(surface, site.to_eye);
    var light = shade(surface, response, site);
#ifdef TRANSMISSION
    light += response.through * response.under_sheen * behind_air(transmitted_light(surface, site, bitcast<f32>(in.own.y)), pixel, position);
#endif
    return vec4f(clamp(through_air(light, pixel, position), vec3f(0.0), vec3f(HALF_MAX)), 1.0) * coverage;
}
