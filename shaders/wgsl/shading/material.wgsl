#define_import_path shading::material

// Evaluates a metallic-roughness material, as glTF 2.0 defines it.

#import common::color::HALF_MAX
#import common::octahedral::unit_or
#import common::view::view
#import shading::surface::Surface

struct TextureSlot {
    // The columns of the coordinates' linear transform.
    columns: vec4f,
    offset: vec2f,
    uv_set: u32,
    present: u32,
}

struct Material {
    base_color: vec4f,
    emissive: vec3f,
    metallic: f32,
    roughness: f32,
    specular: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    slots: array<TextureSlot, 7>,
    alpha_cutoff: f32,
    min_roughness: f32,
    unlit: u32,
}

@group(1) @binding(0) var<uniform> material: Material;
#ifdef TEXTURED
@group(1) @binding(1) var base_color_map: texture_2d<f32>;
@group(1) @binding(2) var base_color_sampler: sampler;
@group(1) @binding(3) var normal_map: texture_2d<f32>;
@group(1) @binding(4) var normal_sampler: sampler;
@group(1) @binding(5) var roughness_map: texture_2d<f32>;
@group(1) @binding(6) var roughness_sampler: sampler;
@group(1) @binding(7) var metallic_map: texture_2d<f32>;
@group(1) @binding(8) var metallic_sampler: sampler;
@group(1) @binding(9) var occlusion_map: texture_2d<f32>;
@group(1) @binding(10) var occlusion_sampler: sampler;
@group(1) @binding(11) var emissive_map: texture_2d<f32>;
@group(1) @binding(12) var emissive_sampler: sampler;
@group(1) @binding(13) var opacity_map: texture_2d<f32>;
@group(1) @binding(14) var opacity_sampler: sampler;

// White if the slot is empty.
fn sample_slot(index: u32, map: texture_2d<f32>, map_sampler: sampler, uvs: vec4f) -> vec4f {
    let slot = material.slots[index];
    if slot.present == 0u {
        return vec4f(1.0);
    }
    let uv = select(uvs.xy, uvs.zw, slot.uv_set == 1u);
    return textureSample(map, map_sampler, slot.columns.xy * uv.x + slot.columns.zw * uv.y + slot.offset);
}
#endif

// The interpolated vectors are used as they come, not made unit or perpendicular: MikkTSpace bakers
// assume so.
fn bend_normal(normal: vec3f, tangent: vec4f, codes: vec2f) -> vec3f {
    let slope = codes * 2.0 - 1.0;
    let bitangent = cross(normal, tangent.xyz) * tangent.w;
    let along = (tangent.xyz * slope.x + bitangent * slope.y) * material.normal_scale;
    return along + normal * sqrt(max(1.0 - dot(slope, slope), 1e-4));
}

struct Evaluated {
    surface: Surface,
    opacity: f32,
}

fn evaluate_material(normal: vec3f, tangent: vec4f, uvs: vec4f, vertex_color: vec4f) -> Evaluated {
    var color = material.base_color * vertex_color;
    var surface = Surface(vec3f(0.0), normal, material.roughness, material.metallic, material.specular, 1.0, material.emissive);
#ifdef TEXTURED
    color *= sample_slot(0u, base_color_map, base_color_sampler, uvs);
    if material.slots[1].present != 0u {
        surface.normal = bend_normal(normal, tangent, sample_slot(1u, normal_map, normal_sampler, uvs).xy);
    }
    surface.roughness = mix(material.min_roughness, material.roughness, sample_slot(2u, roughness_map, roughness_sampler, uvs).r);
    surface.metallic *= sample_slot(3u, metallic_map, metallic_sampler, uvs).r;
    surface.occlusion = mix(1.0, sample_slot(4u, occlusion_map, occlusion_sampler, uvs).r, material.occlusion_strength);
    surface.emission *= sample_slot(5u, emissive_map, emissive_sampler, uvs).rgb;
    color.a *= sample_slot(6u, opacity_map, opacity_sampler, uvs).r;
#endif
    surface.albedo = color.rgb;
    surface.normal = unit_or(surface.normal, -view.forward);
    surface.emission = min(surface.emission * view.exposure, vec3f(HALF_MAX));
    if material.unlit != 0u {
        // It reflects nothing, and its colour is the exposed light itself.
        surface = Surface(vec3f(0.0), surface.normal, 1.0, 0.0, 0.0, 1.0, color.rgb);
    }
    return Evaluated(surface, color.a);
}
