#define_import_path shading::effects

// The one place where effects change a material, for meshes and terrain on both render paths.

#import decals::project::apply_decals
#import shading::surface::Surface

// `normal` is the geometric normal. Each effect returns the surface unchanged without its switch.
fn apply_material_effects(base: Surface, pixel: vec2f, position: vec3f, normal: vec3f) -> Surface {
    return apply_decals(base, pixel, position, normal);
}
