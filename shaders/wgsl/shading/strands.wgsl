#define_import_path shading::strands

// Finds the direction of the strand at a point of a hair card, and varies its colour and tilt.

#import common::math::{perpendicular, unit_circle}
#import common::octahedral::normalize_or
#import common::random::pcg_hash
#import shading::material::material
#import shading::overlay::sample_scene_image
#import shading::surface::Surface

// `gradients` comes from `surface_gradient_basis`. It turns the screen-space derivatives of a value
// into that value's gradient along the surface, in world space.
fn apply_hair_strands(card: Surface, uv: vec2f, gradients: mat2x3f) -> Surface {
    let along = unit_circle(material.hair_direction);
    let across = dot(uv, perpendicular(along));
    let strand_uv = vec2f(dot(uv, along), across * material.hair_strands);
    let derivatives = transpose(mat2x2f(dpdx(strand_uv), dpdy(strand_uv)));
    // A strand runs at right angles to the gradient of the coordinate across the strands.
    let strand = normalize_or(cross(card.normal, gradients * derivatives[1]), vec3f(0.0));
    // Strands that are finer than pixels blend into their mean.
    let strand_hash = pcg_hash(bitcast<u32>(i32(floor(strand_uv.y))));
    // Dividing 24 bits by 2²³ and subtracting 1 gives a number from -1 to 1.
    let signed_random = f32(strand_hash >> 8u) / 8388608.0 - 1.0;
    let generated_id = signed_random * saturate(1.5 - length(derivatives[1]));
    let mapped_id = sample_scene_image(material.hair_id_map, uv, true).a * 2.0 - 1.0;
    let strand_id = select(generated_id, mapped_id, material.hair_id_map >= 0);
    let variation = strand_id * material.hair_variation;
    var surface = card;
    if material.hair_strands > 0.0 {
        surface.albedo = saturate(card.albedo * (1.0 + variation));
        let sign_to_tip = select(-1.0, 1.0, dot(strand, gradients * derivatives[0]) >= 0.0);
        surface.layers.strand = strand * sign_to_tip;
        surface.layers.tilt = material.hair_tilt + 0.1 * variation;
    }
    return surface;
}
