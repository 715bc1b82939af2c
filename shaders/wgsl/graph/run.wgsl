#define_import_path graph::run

// Runs a material's graph, whose statements the cook has written. Packs name the fields of both structs.

#import common::octahedral::unit_or
#import common::view::view
#import graph::nodes::{node_constant, node_add, node_subtract, node_multiply, node_divide, node_power, node_min, node_max, node_step, node_mix, node_share, node_smoothstep, node_abs, node_floor, node_fract, node_sin, node_cos, node_saturate, node_sqrt, node_keep, node_sum, node_cross, node_noise, node_texture}
#import shading::surface::Surface

// Where a fragment is.
struct Spot {
    position: vec3f,
    // In its mesh's space.
    local: vec3f,
    // See `gradients_of`.
    gradients: mat2x3f,
}

struct Outputs {
    base_color: vec3f,
    opacity: f32,
    roughness: f32,
    metallic: f32,
    specular: f32,
    occlusion: f32,
    emissive: vec3f,
    normal: vec3f,
    bump: f32,
    scattering: f32,
    transmission: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    sheen: vec3f,
    sheen_roughness: f32,
    anisotropy: f32,
    iridescence: f32,
}

struct Given {
    uv: vec4f,
    second_uv: vec4f,
    time: vec4f,
    position: vec4f,
    local: vec4f,
    normal: vec4f,
    base_color: vec4f,
    opacity: vec4f,
    roughness: vec4f,
    metallic: vec4f,
    emissive: vec4f,
}

fn statements(given: Given, usual: Outputs) -> Outputs {
    var out = usual;
    // The graph goes here.
    return out;
}

// `color` is the base colour and the opacity, before the vertices' colour and the tint.
fn run_graph(before: Surface, color: ptr<function, vec4f>, uvs: vec4f, spot: Spot) -> Surface {
    let own = *color;
    let normal = unit_or(before.normal, -view.forward);
    let layers = before.layers;
    let given = Given(
        uvs.xyyy, uvs.zwww, vec4f(view.seconds), (spot.position + view.eye_low + view.eye_high).xyzz, spot.local.xyzz, normal.xyzz,
        own, own.aaaa, vec4f(before.roughness), vec4f(before.metallic), before.emission.rgbb,
    );
    let out = statements(given, Outputs(
        own.rgb, own.a, before.roughness, before.metallic, before.specular, before.occlusion, before.emission, vec3f(0.0, 0.0, 1.0), 0.0,
        before.scattering, layers.transmission, layers.coat, layers.coat_roughness, layers.sheen, layers.sheen_roughness, layers.anisotropy, layers.film,
    ));
    *color = saturate(vec4f(out.base_color, out.opacity));
    // Green points up the image, against V.
    let across = unit_or(spot.gradients * vec2f(dpdx(uvs.x), dpdy(uvs.x)), vec3f(0.0));
    let down = unit_or(spot.gradients * vec2f(dpdx(uvs.y), dpdy(uvs.y)), vec3f(0.0));
    let mapped = unit_or(mat3x3f(across, -down, normal) * out.normal, normal);
    var surface = Surface(
        before.albedo, mapped - spot.gradients * vec2f(dpdx(out.bump), dpdy(out.bump)), saturate(out.roughness), saturate(out.metallic),
        saturate(out.specular), saturate(out.scattering), saturate(out.occlusion), max(out.emissive, vec3f(0.0)), layers,
    );
    surface.layers.transmission = saturate(out.transmission);
    surface.layers.coat = saturate(out.clearcoat);
    surface.layers.coat_roughness = saturate(out.clearcoat_roughness);
    surface.layers.sheen = saturate(out.sheen);
    surface.layers.sheen_roughness = saturate(out.sheen_roughness);
    surface.layers.anisotropy = saturate(out.anisotropy);
    surface.layers.film = saturate(out.iridescence);
    return surface;
}
