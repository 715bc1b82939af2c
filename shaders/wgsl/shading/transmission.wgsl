#define_import_path shading::transmission

// Screen-space refraction. The light from behind a surface is read from the image of what has
// been drawn so far, as KHR_materials_volume describes.

#import common::view::{clip_to_pixel, view}
#import shading::brdf::clamped_sampler
#import shading::material::material
#import shading::surface::{ShadingPoint, Surface}

// This is the opaque scene under any farther transparent layers, with mips for rough refraction.
@group(0) @binding(26) var opaque_scene: texture_2d<f32>;

// Returns the fraction of light that the volume behind a surface lets through, by Beer's law.
fn volume_transmittance(surface: Surface, instance_scale: f32) -> vec3f {
    return exp(-material.absorption * (surface.layers.thickness * instance_scale));
}

// Returns the exposed light that comes through a surface from behind it.
fn transmitted_light(surface: Surface, point: ShadingPoint, instance_scale: f32) -> vec3f {
    let thickness = surface.layers.thickness * instance_scale;
    let refracted = refract(-point.to_eye, surface.normal, 1.0 / material.ior);
    let exit = point.position + refracted * thickness;
    let clip = view.clip_from_relative * vec4f(exit, 1.0);
    let pixel = select(point.pixel, clip_to_pixel(clip), clip.w > 0.0);
    // A microfacet bends light by its tilt times the change in the index of refraction.
    let blur = surface.roughness * surface.roughness * saturate(material.ior - 1.0) * view.size.y;
    let mip = log2(max(blur, 1.0));
    let light = textureSampleLevel(opaque_scene, clamped_sampler, pixel / view.size, mip).rgb;
    return light * volume_transmittance(surface, instance_scale);
}
