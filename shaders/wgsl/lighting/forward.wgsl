// Draws and lights the selected clusters of one material. The result is exposed radiance,
// premultiplied by its coverage.
//
// A blended material is drawn twice: with ALPHA_TEST where it is opaque, and with BLEND elsewhere.
// Subsurface scattering takes two passes as well. With SUBSURFACE_DIFFUSE the result is only the
// diffuse light on a white surface, and with SUBSURFACE_RESOLVE that light is read back, blurred.
//
// With TAIL, the depth buffer holds the last peeled layer, so the opaque depth is tested here.
// Glass in the tail may have more glass behind it, so it is blended instead of refracting.

#import air::table::{apply_air, fade_beyond_window, remove_air}
#import common::color::{HALF_MAX, luminance}
#import common::math::max_component
#import common::view::relative_position
#import gbuffer::read::load_depth
#import shading::brdf::prepare_brdf
#import shading::fragment::{
    Varyings, apply_flat_shading, evaluate_fragment, facing_normal, pull_vertex,
}
#import shading::lights::shade
#import shading::material::material
#import shading::steps::{apply_effects_and_weather, shading_point}
#import shading::subsurface::subsurface_light
#import shading::surface::matte_surface
#import shading::transmission::{transmitted_light, volume_transmittance}
#import transparency::moments::transmittance_to

@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @builtin(instance_index) instance_index: u32,
) -> Varyings {
    return pull_vertex(index, instance_index);
}

@fragment
fn fragment(interpolated: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let in = apply_flat_shading(interpolated, is_front);
    let evaluated = evaluate_fragment(in, is_front);
    var coverage = 1.0;
#ifdef ALPHA_TEST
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
#ifdef TAIL
    if in.clip.z < load_depth(in.clip.xy) {
        discard;
    }
#endif
#ifdef OIT
    coverage *= transmittance_to(in.clip);
#endif
    let pixel = in.clip.xy;
#ifdef MSAA
    let position = in.position;
#else
    let position = relative_position(pixel, in.clip.z);
#endif
    let normal = facing_normal(in, is_front);
    let point = shading_point(pixel, position, normal, in.flags_and_scale.x);
    let surface = apply_effects_and_weather(evaluated.surface, point);
#ifdef SUBSURFACE_DIFFUSE
    var matte = matte_surface(max(surface.albedo, vec3f(0.01)), surface.normal, surface.occlusion);
    matte.layers.subsurface = surface.layers.subsurface;
    matte.layers.curvature = surface.layers.curvature;
    matte.layers.clearcoat_normal = surface.normal;
    let on_white = shade(matte, prepare_brdf(matte, point.to_eye), point) / matte.albedo;
    // Alpha is the longest mean free path. The lower limit keeps it from rounding to 0.
    let mean_free_path = max(max_component(surface.layers.subsurface), 1e-4);
    return vec4f(min(on_white, vec3f(HALF_MAX)), mean_free_path);
#else
    var terms = prepare_brdf(surface, point.to_eye);
    var light = vec3f(0.0);
#ifdef SUBSURFACE_RESOLVE
    if any(surface.layers.subsurface > vec3f(0.0)) {
        let subsurface = subsurface_light(point, surface.layers.subsurface);
        light = terms.diffuse * terms.base_attenuation * subsurface;
        terms.diffuse = vec3f(0.0);
    }
#endif
    light += shade(surface, terms, point);
    var opacity = 1.0;
    var air_already_seen = vec3f(0.0);
#ifdef TRANSMISSION
    let instance_scale = bitcast<f32>(in.flags_and_scale.y);
#ifdef TAIL
    let in_volume = volume_transmittance(surface, instance_scale);
    let transmittance = luminance(terms.transmitted * terms.base_attenuation * in_volume);
    opacity = 1.0 - transmittance;
    air_already_seen = apply_air(vec3f(0.0), pixel, position) * transmittance;
#else
    let refracted = transmitted_light(surface, point, instance_scale);
    let transmitted = remove_air(refracted, pixel, position);
    light += terms.transmitted * terms.base_attenuation * transmitted;
#endif
#endif
    let with_air = apply_air(light, pixel, position) - air_already_seen;
    var color = vec4f(clamp(with_air, vec3f(0.0), vec3f(HALF_MAX)), opacity) * coverage;
#ifdef BLEND
    color *= fade_beyond_window(pixel, position);
#endif
    return color;
#endif
}
