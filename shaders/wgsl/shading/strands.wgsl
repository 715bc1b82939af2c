#define_import_path shading::strands

// The direction and the identity of the strand at a point of a hair card.

#import common::octahedral::unit_or
#import common::random::hash
#import shading::material::material
#import shading::overlay::sample_image
#import shading::surface::Surface

fn stranded(card: Surface, uv: vec2f, gradients: mat2x3f) -> Surface {
    let along = vec2f(cos(material.hair_direction), sin(material.hair_direction));
    let own = vec2f(dot(uv, along), dot(uv, vec2f(-along.y, along.x)) * material.hair_strands);
    let slopes = transpose(mat2x2f(dpdx(own), dpdy(own)));
    let strand = unit_or(cross(card.normal, gradients * slopes[1]), vec3f(0.0));
    // Strands that are finer than pixels blend into their mean.
    let counted = (f32(hash(bitcast<u32>(i32(floor(own.y)))) >> 8u) / 8388608.0 - 1.0) * saturate(1.5 - length(slopes[1]));
    let mapped = sample_image(material.hair_identity, uv, true).a * 2.0 - 1.0;
    let identity = select(counted, mapped, material.hair_identity >= 0) * material.hair_variation;
    var surface = card;
    if material.hair_strands > 0.0 {
        surface.albedo = saturate(card.albedo * (1.0 + identity));
        surface.layers.strand = strand * select(-1.0, 1.0, dot(strand, gradients * slopes[0]) >= 0.0);
        surface.layers.tilt = material.hair_tilt + 0.1 * identity;
    }
    return surface;
}
