#define_import_path shading::transmission

// Light from behind a surface, taken from the picture of the opaque scene, as KHR_materials_volume describes.

#import common::view::{pixel_of, view}
#import shading::brdf::clamped_sampler
#import shading::material::material
#import shading::surface::{Site, Surface}

// With mips.
@group(0) @binding(26) var behind: texture_2d<f32>;

// Exposed. `scale` is the instance's.
fn transmitted_light(surface: Surface, site: Site, scale: f32) -> vec3f {
    let metres = surface.layers.thickness * scale;
    let exit = site.position + refract(-site.to_eye, surface.normal, 1.0 / material.ior) * metres;
    let clip = view.clip_from_relative * vec4f(exit, 1.0);
    let pixel = select(site.pixel, pixel_of(clip), clip.w > 0.0);
    // A facet bends light by its tilt times the step in the index.
    let blur = surface.roughness * surface.roughness * saturate(material.ior - 1.0) * view.size.y;
    let light = textureSampleLevel(behind, clamped_sampler, pixel / view.size, log2(max(blur, 1.0))).rgb;
    return light * exp(-material.absorption * metres);
}
