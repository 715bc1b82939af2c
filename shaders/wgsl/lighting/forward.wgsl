// Draws and lights the selected clusters of one material. The result is exposed radiance times its coverage.
// A blended material is drawn twice: with CUTOUT where it is opaque, and with BLEND elsewhere. With SOAKING the
// result is only the diffuse light, as on white, which SCATTERED then reads back.

#import air::table::{behind_air, through_air}
#import common::color::HALF_MAX
#import common::view::{relative_position, view_ray}
#import decals::project::decalled
#import lighting::interiors::building_at
#import shading::brdf::respond
#import shading::fragment::{Varyings, evaluate_fragment, faceted, plain_normal, pull_vertex}
#import shading::lights::shade
#import shading::material::material
#import shading::skin::scattered_light
#import shading::surface::{Layers, Site, Surface}
#import shading::transmission::transmitted_light
#import transparency::depths::transmittance_to
#import weather::surfaces::weathered

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance_index: u32) -> Varyings {
    return pull_vertex(index, instance_index);
}

@fragment
fn fragment(interpolated: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let in = faceted(interpolated, front);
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
#ifdef ORDERLESS
    coverage *= transmittance_to(in.clip);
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
    let surface = weathered(decalled(evaluated.surface, pixel, position, site.normal), site);
#ifdef SOAKING
    var matte = Surface(max(surface.albedo, vec3f(0.01)), surface.normal, 1.0, 0.0, 0.0, 0.0, surface.occlusion, vec3f(0.0), Layers());
    matte.layers.subsurface = surface.layers.subsurface;
    matte.layers.curvature = surface.layers.curvature;
    matte.layers.coat_normal = surface.normal;
    return vec4f(min(shade(matte, respond(matte, site.to_eye), site) / matte.albedo, vec3f(HALF_MAX)), 1.0);
#else
    var response = respond(surface, site.to_eye);
    var light = vec3f(0.0);
#ifdef SCATTERED
    if any(surface.layers.subsurface > vec3f(0.0)) {
        light = response.diffuse * response.under_sheen * scattered_light(site, surface.layers.subsurface);
        response.diffuse = vec3f(0.0);
    }
#endif
    light += shade(surface, response, site);
#ifdef TRANSMISSION
    light += response.through * response.under_sheen * behind_air(transmitted_light(surface, site, bitcast<f32>(in.own.y)), pixel, position);
#endif
    return vec4f(clamp(through_air(light, pixel, position), vec3f(0.0), vec3f(HALF_MAX)), 1.0) * coverage;
#endif
}
