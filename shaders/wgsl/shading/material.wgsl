#define_import_path shading::material

// Evaluates a metallic-roughness material, as glTF 2.0 defines it.

#import common::color::HALF_MAX
#import common::octahedral::unit_or
#import common::view::view
#import graph::run::{Spot, run_graph}
#import shading::overlay::{Overlay, layer_sampler, paint}
#import shading::surface::{Layers, Surface}

struct TextureSlot {
    // The columns of the coordinates' linear transform.
    columns: vec4f,
    offset: vec2f,
    uv_set: u32,
    // 0 if it is empty; else 1, plus 2 or 4 if U clamps or mirrors, plus 8 or 16 if V does.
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
    slots: array<TextureSlot, 22>,
    alpha_cutoff: f32,
    min_roughness: f32,
    unlit: u32,
    // Whether the forward path lights it, though it is in the G-buffer.
    layered: u32,
    specular_color: vec3f,
    ior: f32,
    sheen: vec3f,
    sheen_roughness: f32,
    // For each metre.
    absorption: vec3f,
    transmission: f32,
    thickness: f32,
    coat: f32,
    coat_roughness: f32,
    coat_normal_scale: f32,
    anisotropy: f32,
    anisotropy_rotation: f32,
    film: f32,
    film_ior: f32,
    film_nanometres: vec2f,
    scattering: f32,
    overlay_count: u32,
    overlays: array<Overlay, 8>,
    subsurface: vec3f,
    has_lights: u32,
    hair_direction: f32,
    hair_tilt: f32,
    hair_variation: f32,
    // 0 if it is not hair.
    hair_strands: f32,
    // Among the scene's images; below 0 if absent.
    hair_identity: i32,
    relief_map: u32,
    relief_depth: f32,
    blends: u32,
    // As in `Layers`.
    scattering_color: vec4f,
    flat_shaded: u32,
    ignores_vertex_colors: u32,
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

fn slot_coordinates(slot: TextureSlot, uvs: vec4f) -> vec2f {
    let uv = select(uvs.xy, uvs.zw, slot.uv_set == 1u);
    return slot.columns.xy * uv.x + slot.columns.zw * uv.y + slot.offset;
}

// White if the slot is empty.
fn sample_slot(index: u32, map: texture_2d<f32>, map_sampler: sampler, uvs: vec4f) -> vec4f {
    let slot = material.slots[index];
    if slot.present == 0u {
        return vec4f(1.0);
    }
    return textureSampleBias(map, map_sampler, slot_coordinates(slot, uvs), view.mip_bias);
}

#ifdef LAYER_MAPS
@group(1) @binding(16) var specular_map: texture_2d<f32>;
@group(1) @binding(17) var specular_color_map: texture_2d<f32>;
@group(1) @binding(18) var transmission_map: texture_2d<f32>;
@group(1) @binding(19) var thickness_map: texture_2d<f32>;
@group(1) @binding(20) var coat_map: texture_2d<f32>;
@group(1) @binding(21) var coat_roughness_map: texture_2d<f32>;
@group(1) @binding(22) var coat_normal_map: texture_2d<f32>;
@group(1) @binding(23) var sheen_map: texture_2d<f32>;
@group(1) @binding(24) var sheen_roughness_map: texture_2d<f32>;
@group(1) @binding(25) var anisotropy_map: texture_2d<f32>;
@group(1) @binding(26) var grain_map: texture_2d<f32>;
@group(1) @binding(27) var film_map: texture_2d<f32>;
@group(1) @binding(28) var film_thickness_map: texture_2d<f32>;
@group(1) @binding(30) var scattering_map: texture_2d<f32>;
@group(1) @binding(31) var scattering_color_map: texture_2d<f32>;

// Many GPUs bind only 16 samplers, so the layers share one that repeats, and wrap here.
fn sample_layer(index: u32, map: texture_2d<f32>, uvs: vec4f) -> vec4f {
    let slot = material.slots[index];
    if slot.present == 0u {
        return vec4f(1.0);
    }
    let uv = slot_coordinates(slot, uvs);
    let wraps = (vec2u(slot.present) >> vec2u(1u, 3u)) & vec2u(3u);
    let edge = 0.5 / vec2f(textureDimensions(map));
    let folded = clamp(select(uv, 1.0 - abs(fract(uv * 0.5) * 2.0 - 1.0), wraps == vec2u(2u)), edge, 1.0 - edge);
    return textureSampleBias(map, layer_sampler, select(folded, uv, wraps == vec2u(0u)), view.mip_bias);
}
#endif
#endif

// The interpolated vectors are used as they come, not made unit or perpendicular: MikkTSpace bakers
// assume so.
fn bend_normal(normal: vec3f, tangent: vec4f, codes: vec2f, scale: f32) -> vec3f {
    let slope = codes * 2.0 - 1.0;
    let bitangent = cross(normal, tangent.xyz) * tangent.w;
    let along = (tangent.xyz * slope.x + bitangent * slope.y) * scale;
    return along + normal * sqrt(max(1.0 - dot(slope, slope), 1e-4));
}

fn evaluate_layers(normal: vec3f, tangent: vec4f, uvs: vec4f) -> Layers {
    let bare = (material.ior - 1.0) / (material.ior + 1.0);
    var layers = Layers(
        material.specular_color * bare * bare, material.coat, normal, material.coat_roughness, material.sheen,
        material.sheen_roughness, vec3f(0.0), material.anisotropy, material.film, material.film_ior,
        material.film_nanometres.y, material.transmission, material.thickness, material.subsurface, 0.0, vec3f(0.0), 0.0,
        material.scattering_color,
    );
    var grain = vec2f(1.0, 0.0);
#ifdef TEXTURED
#ifdef LAYER_MAPS
#ifdef SPECULAR
    layers.reflectance *= sample_layer(8u, specular_color_map, uvs).rgb;
#endif
#ifdef TRANSMISSION
    layers.transmission *= sample_layer(9u, transmission_map, uvs).r;
    layers.thickness *= sample_layer(10u, thickness_map, uvs).r;
#endif
#ifdef CLEARCOAT
    layers.coat *= sample_layer(11u, coat_map, uvs).r;
    layers.coat_roughness *= sample_layer(12u, coat_roughness_map, uvs).r;
    if material.slots[13].present != 0u {
        layers.coat_normal = bend_normal(normal, tangent, sample_layer(13u, coat_normal_map, uvs).xy, material.coat_normal_scale);
    }
#endif
#ifdef SHEEN
    layers.sheen *= sample_layer(14u, sheen_map, uvs).rgb;
    layers.sheen_roughness *= sample_layer(15u, sheen_roughness_map, uvs).r;
#endif
#ifdef ANISOTROPY
    layers.anisotropy *= sample_layer(16u, anisotropy_map, uvs).r;
    if material.slots[17].present != 0u {
        grain = sample_layer(17u, grain_map, uvs).xy * 2.0 - 1.0;
    }
#endif
#ifdef DIFFUSE_TRANSMISSION
    layers.scattering_color *= vec4f(sample_layer(21u, scattering_color_map, uvs).rgb, 1.0);
#endif
#ifdef FILM
    layers.film *= sample_layer(18u, film_map, uvs).r;
    layers.film_nanometres = mix(material.film_nanometres.x, material.film_nanometres.y, sample_layer(19u, film_thickness_map, uvs).r);
#endif
#endif
#endif
    let turn = vec2f(cos(material.anisotropy_rotation), sin(material.anisotropy_rotation));
    layers.grain = mat2x3f(tangent.xyz, cross(normal, tangent.xyz) * tangent.w) * (mat2x2f(turn, vec2f(-turn.y, turn.x)) * grain);
    layers.coat_normal = unit_or(layers.coat_normal, -view.forward);
    return layers;
}

struct Evaluated {
    surface: Surface,
    opacity: f32,
}

fn evaluate_material(normal: vec3f, tangent: vec4f, uvs: vec4f, vertex_color: vec4f, spot: Spot) -> Evaluated {
    var color = material.base_color;
    var surface = Surface(vec3f(0.0), normal, material.roughness, material.metallic, material.specular, material.scattering, 1.0, material.emissive, evaluate_layers(normal, tangent, uvs));
#ifdef TEXTURED
    color *= sample_slot(0u, base_color_map, base_color_sampler, uvs);
    if material.slots[1].present != 0u {
        surface.normal = bend_normal(normal, tangent, sample_slot(1u, normal_map, normal_sampler, uvs).xy, material.normal_scale);
    }
    surface.roughness = mix(material.min_roughness, material.roughness, sample_slot(2u, roughness_map, roughness_sampler, uvs).r);
    surface.metallic *= sample_slot(3u, metallic_map, metallic_sampler, uvs).r;
    surface.occlusion = mix(1.0, sample_slot(4u, occlusion_map, occlusion_sampler, uvs).r, material.occlusion_strength);
    surface.emission *= sample_slot(5u, emissive_map, emissive_sampler, uvs).rgb;
    color.a *= sample_slot(6u, opacity_map, opacity_sampler, uvs).r;
#endif
#ifdef TEXTURED
#ifdef LAYER_MAPS
    surface.specular *= sample_layer(7u, specular_map, uvs).r;
#ifdef DIFFUSE_TRANSMISSION
    surface.scattering *= sample_layer(20u, scattering_map, uvs).r;
#endif
#endif
#endif
#ifdef GRAPH
    surface = run_graph(surface, &color, uvs, spot);
#endif
    color *= vertex_color;
    surface.albedo = color.rgb;
#ifdef OVERLAYS
    for (var index = 0u; index < material.overlay_count; index++) {
        surface = paint(surface, material.overlays[index], uvs);
    }
#endif
    surface.normal = unit_or(surface.normal, -view.forward);
    surface.emission = min(surface.emission * view.exposure, vec3f(HALF_MAX));
    if material.unlit != 0u {
        // It reflects nothing, and its colour is the exposed light itself.
        surface = Surface(vec3f(0.0), surface.normal, 1.0, 0.0, 0.0, 0.0, 1.0, surface.albedo, Layers());
    }
    return Evaluated(surface, color.a);
}
