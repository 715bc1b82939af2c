#define_import_path shading::material

// Evaluates a metallic-roughness material, as glTF 2.0 defines it.

#import common::color::HALF_MAX
#import common::math::{perpendicular, unit_circle}
#import common::octahedral::normalize_or
#import common::view::view
#import graph::run::{FragmentGeometry, run_graph}
#import shading::overlay::{Overlay, apply_overlay, layer_sampler}
#import shading::surface::{Layers, Surface, matte_surface}

// These index `Material::slots`.
const SLOT_BASE_COLOR: u32 = 0u;
const SLOT_NORMAL: u32 = 1u;
const SLOT_ROUGHNESS: u32 = 2u;
const SLOT_METALLIC: u32 = 3u;
const SLOT_OCCLUSION: u32 = 4u;
const SLOT_EMISSIVE: u32 = 5u;
const SLOT_OPACITY: u32 = 6u;
const SLOT_SPECULAR: u32 = 7u;
const SLOT_SPECULAR_COLOR: u32 = 8u;
const SLOT_TRANSMISSION: u32 = 9u;
const SLOT_THICKNESS: u32 = 10u;
const SLOT_COAT: u32 = 11u;
const SLOT_COAT_ROUGHNESS: u32 = 12u;
const SLOT_COAT_NORMAL: u32 = 13u;
const SLOT_SHEEN: u32 = 14u;
const SLOT_SHEEN_ROUGHNESS: u32 = 15u;
const SLOT_ANISOTROPY: u32 = 16u;
const SLOT_ANISOTROPY_DIRECTION: u32 = 17u;
const SLOT_FILM: u32 = 18u;
const SLOT_FILM_THICKNESS: u32 = 19u;
const SLOT_SCATTERING: u32 = 20u;
const SLOT_SCATTERING_COLOR: u32 = 21u;

const WRAP_REPEAT: u32 = 0u;
const WRAP_MIRROR: u32 = 2u;
const FILTER_NEAREST: u32 = 32u;

struct TextureSlot {
    // These are the two columns of the UV transform.
    uv_transform: vec4f,
    offset: vec2f,
    uv_set: u32,
    // Bit 0 is set if the slot has a texture. Bits 1 to 2 hold the wrap mode of U, and bits 3 to 4
    // that of V: 0 repeats, 1 clamps and 2 mirrors. Bit 5 is `FILTER_NEAREST`.
    flags: u32,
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
    // This is the roughness where the roughness map is 0. `roughness` applies where it is 1.
    min_roughness: f32,
    unlit: u32,
    // This is 1 if the forward path lights the material even though it is in the G-buffer.
    is_forward_shaded: u32,
    specular_color: vec3f,
    ior: f32,
    sheen: vec3f,
    sheen_roughness: f32,
    // This is the absorption coefficient, per metre.
    absorption: vec3f,
    transmission: f32,
    thickness: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal_scale: f32,
    anisotropy: f32,
    anisotropy_rotation: f32,
    iridescence: f32,
    iridescence_ior: f32,
    // The film's thickness in nanometres, where its map is 0 and where it is 1.
    iridescence_thickness: vec2f,
    diffuse_transmission: f32,
    overlay_count: u32,
    overlays: array<Overlay, 8>,
    subsurface: vec3f,
    // This is 1 if light sources replace the material's emission.
    emits_through_lights: u32,
    hair_direction: f32,
    hair_tilt: f32,
    hair_variation: f32,
    // This is 0 if the material is not hair.
    hair_strands: f32,
    // This indexes the scene's images, and is negative if there is no strand ID map.
    hair_id_map: i32,
    // This indexes the scene's images for the height map of parallax occlusion mapping.
    relief_map: u32,
    relief_depth: f32,
    is_blended: u32,
    // See `scattering_color` in `Layers`, which this initialises.
    diffuse_transmission_color: vec4f,
    flat_shaded: u32,
    ignores_vertex_colors: u32,
    // This is 1 for a surface such as a road line. See `geometry/marking_bias.wgsl`.
    marking_level: f32,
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

fn slot_uv(slot: TextureSlot, uvs: vec4f) -> vec2f {
    let uv = select(uvs.xy, uvs.zw, slot.uv_set == 1u);
    return slot.uv_transform.xy * uv.x + slot.uv_transform.zw * uv.y + slot.offset;
}

// Samples a slot's texture, or returns white if the slot is empty.
fn sample_slot(index: u32, map: texture_2d<f32>, map_sampler: sampler, uvs: vec4f) -> vec4f {
    let slot = material.slots[index];
    if slot.flags == 0u {
        return vec4f(1.0);
    }
    return textureSampleBias(map, map_sampler, slot_uv(slot, uvs), view.mip_bias);
}

#ifdef LAYER_MAPS
@group(1) @binding(16) var specular_map: texture_2d<f32>;
@group(1) @binding(17) var specular_color_map: texture_2d<f32>;
@group(1) @binding(18) var transmission_map: texture_2d<f32>;
@group(1) @binding(19) var thickness_map: texture_2d<f32>;
@group(1) @binding(20) var clearcoat_map: texture_2d<f32>;
@group(1) @binding(21) var clearcoat_roughness_map: texture_2d<f32>;
@group(1) @binding(22) var clearcoat_normal_map: texture_2d<f32>;
@group(1) @binding(23) var sheen_map: texture_2d<f32>;
@group(1) @binding(24) var sheen_roughness_map: texture_2d<f32>;
@group(1) @binding(25) var anisotropy_map: texture_2d<f32>;
@group(1) @binding(26) var anisotropy_direction_map: texture_2d<f32>;
@group(1) @binding(27) var iridescence_map: texture_2d<f32>;
@group(1) @binding(28) var iridescence_thickness_map: texture_2d<f32>;
@group(1) @binding(30) var diffuse_transmission_map: texture_2d<f32>;
@group(1) @binding(31) var diffuse_transmission_color_map: texture_2d<f32>;

// Many GPUs bind only 16 samplers, so the layers share one repeating, linear sampler. The other
// wrap modes and nearest-neighbour magnification are emulated here.
fn sample_layer(index: u32, map: texture_2d<f32>, uvs: vec4f) -> vec4f {
    let slot = material.slots[index];
    if slot.flags == 0u {
        return vec4f(1.0);
    }
    let uv = slot_uv(slot, uvs);
    let wrap_modes = (vec2u(slot.flags) >> vec2u(1u, 3u)) & vec2u(3u);
    let size = vec2f(textureDimensions(map));
    let edge = 0.5 / size;
    let mirrored = 1.0 - abs(fract(uv * 0.5) * 2.0 - 1.0);
    let folded = clamp(select(uv, mirrored, wrap_modes == vec2u(WRAP_MIRROR)), edge, 1.0 - edge);
    let wrapped = select(folded, uv, wrap_modes == vec2u(WRAP_REPEAT));
    let filtered = textureSampleBias(map, layer_sampler, wrapped, view.mip_bias);
    let texels_per_pixel = max(length(dpdx(uv) * size), length(dpdy(uv) * size));
    if (slot.flags & FILTER_NEAREST) != 0u && texels_per_pixel * exp2(view.mip_bias) <= 1.0 {
        return textureLoad(map, vec2u(min(fract(wrapped) * size, size - 1.0)), 0);
    }
    return filtered;
}
#endif
#endif

// Applies a tangent-space normal map. The interpolated vectors are not normalized or made
// perpendicular first, because MikkTSpace bakers assume that they are not.
fn apply_normal_map(normal: vec3f, tangent: vec4f, texel: vec2f, scale: f32) -> vec3f {
    let slope = texel * 2.0 - 1.0;
    let bitangent = cross(normal, tangent.xyz) * tangent.w;
    let tangential = (tangent.xyz * slope.x + bitangent * slope.y) * scale;
    return tangential + normal * sqrt(max(1.0 - dot(slope, slope), 1e-4));
}

fn evaluate_layers(normal: vec3f, tangent: vec4f, uvs: vec4f) -> Layers {
    let amplitude = (material.ior - 1.0) / (material.ior + 1.0);
    var layers: Layers;
    layers.reflectance = material.specular_color * amplitude * amplitude;
    layers.clearcoat = material.clearcoat;
    layers.clearcoat_normal = normal;
    layers.clearcoat_roughness = material.clearcoat_roughness;
    layers.sheen = material.sheen;
    layers.sheen_roughness = material.sheen_roughness;
    layers.anisotropy = material.anisotropy;
    layers.iridescence = material.iridescence;
    layers.iridescence_ior = material.iridescence_ior;
    layers.iridescence_thickness = material.iridescence_thickness.y;
    layers.transmission = material.transmission;
    layers.thickness = material.thickness;
    layers.subsurface = material.subsurface;
    layers.scattering_color = material.diffuse_transmission_color;
    var direction = vec2f(1.0, 0.0);
#ifdef TEXTURED
#ifdef LAYER_MAPS
#ifdef SPECULAR
    layers.reflectance *= sample_layer(SLOT_SPECULAR_COLOR, specular_color_map, uvs).rgb;
#endif
#ifdef TRANSMISSION
    layers.transmission *= sample_layer(SLOT_TRANSMISSION, transmission_map, uvs).r;
    layers.thickness *= sample_layer(SLOT_THICKNESS, thickness_map, uvs).r;
#endif
#ifdef CLEARCOAT
    layers.clearcoat *= sample_layer(SLOT_COAT, clearcoat_map, uvs).r;
    layers.clearcoat_roughness *= sample_layer(SLOT_COAT_ROUGHNESS, clearcoat_roughness_map, uvs).r;
    if material.slots[SLOT_COAT_NORMAL].flags != 0u {
        let coat_texel = sample_layer(SLOT_COAT_NORMAL, clearcoat_normal_map, uvs).xy;
        layers.clearcoat_normal = apply_normal_map(
            normal,
            tangent,
            coat_texel,
            material.clearcoat_normal_scale,
        );
    }
#endif
#ifdef SHEEN
    layers.sheen *= sample_layer(SLOT_SHEEN, sheen_map, uvs).rgb;
    layers.sheen_roughness *= sample_layer(SLOT_SHEEN_ROUGHNESS, sheen_roughness_map, uvs).r;
#endif
#ifdef ANISOTROPY
    layers.anisotropy *= sample_layer(SLOT_ANISOTROPY, anisotropy_map, uvs).r;
    if material.slots[SLOT_ANISOTROPY_DIRECTION].flags != 0u {
        direction =
            sample_layer(SLOT_ANISOTROPY_DIRECTION, anisotropy_direction_map, uvs).xy * 2.0 - 1.0;
    }
#endif
#ifdef DIFFUSE_TRANSMISSION
    let scattering_color =
        sample_layer(SLOT_SCATTERING_COLOR, diffuse_transmission_color_map, uvs).rgb;
    layers.scattering_color *= vec4f(scattering_color, 1.0);
#endif
#ifdef IRIDESCENCE
    layers.iridescence *= sample_layer(SLOT_FILM, iridescence_map, uvs).r;
    let film_thickness = sample_layer(SLOT_FILM_THICKNESS, iridescence_thickness_map, uvs).r;
    let thickness_range = material.iridescence_thickness;
    layers.iridescence_thickness = mix(thickness_range.x, thickness_range.y, film_thickness);
#endif
#endif
#endif
    let rotation = unit_circle(material.anisotropy_rotation);
    let bitangent = cross(normal, tangent.xyz) * tangent.w;
    let rotated = mat2x2f(rotation, perpendicular(rotation)) * direction;
    layers.anisotropy_direction = mat2x3f(tangent.xyz, bitangent) * rotated;
    layers.clearcoat_normal = normalize_or(layers.clearcoat_normal, -view.forward);
    return layers;
}

struct MaterialSample {
    surface: Surface,
    opacity: f32,
}

fn evaluate_material(
    normal: vec3f,
    tangent: vec4f,
    uvs: vec4f,
    vertex_color: vec4f,
    geometry: FragmentGeometry,
) -> MaterialSample {
    var color = material.base_color;
    var surface: Surface;
    surface.normal = normal;
    surface.roughness = material.roughness;
    surface.metallic = material.metallic;
    surface.specular = material.specular;
    surface.scattering = material.diffuse_transmission;
    surface.occlusion = 1.0;
    surface.emission = material.emissive;
    surface.layers = evaluate_layers(normal, tangent, uvs);
#ifdef TEXTURED
    color *= sample_slot(SLOT_BASE_COLOR, base_color_map, base_color_sampler, uvs);
    if material.slots[SLOT_NORMAL].flags != 0u {
        let normal_texel = sample_slot(SLOT_NORMAL, normal_map, normal_sampler, uvs).xy;
        surface.normal = apply_normal_map(normal, tangent, normal_texel, material.normal_scale);
    }
    let roughness = sample_slot(SLOT_ROUGHNESS, roughness_map, roughness_sampler, uvs).r;
    surface.roughness = mix(material.min_roughness, material.roughness, roughness);
    surface.metallic *= sample_slot(SLOT_METALLIC, metallic_map, metallic_sampler, uvs).r;
    let occlusion = sample_slot(SLOT_OCCLUSION, occlusion_map, occlusion_sampler, uvs).r;
    surface.occlusion = mix(1.0, occlusion, material.occlusion_strength);
    surface.emission *= sample_slot(SLOT_EMISSIVE, emissive_map, emissive_sampler, uvs).rgb;
    color.a *= sample_slot(SLOT_OPACITY, opacity_map, opacity_sampler, uvs).r;
#endif
#ifdef TEXTURED
#ifdef LAYER_MAPS
    surface.specular *= sample_layer(SLOT_SPECULAR, specular_map, uvs).r;
#ifdef DIFFUSE_TRANSMISSION
    surface.scattering *= sample_layer(SLOT_SCATTERING, diffuse_transmission_map, uvs).r;
#endif
#endif
#endif
#ifdef GRAPH
    surface = run_graph(surface, &color, uvs, geometry);
#endif
    color *= vertex_color;
    surface.albedo = color.rgb;
#ifdef OVERLAYS
    for (var index = 0u; index < material.overlay_count; index++) {
        surface = apply_overlay(surface, material.overlays[index], uvs);
    }
#endif
    surface.normal = normalize_or(surface.normal, -view.forward);
    surface.emission = min(surface.emission * view.exposure, vec3f(HALF_MAX));
    if material.unlit != 0u {
        // An unlit surface reflects nothing, and emits its colour as exposed light.
        let unlit_color = surface.albedo;
        surface = matte_surface(vec3f(0.0), surface.normal, 1.0);
        surface.emission = unlit_color;
    }
    return MaterialSample(surface, color.a);
}
