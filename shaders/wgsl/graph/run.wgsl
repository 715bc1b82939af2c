#define_import_path graph::run

// Runs a material's graph. The cook compiles a graph to WGSL statements, and released packs store
// that text. So the names `given` and `out`, and the fields of their structs, must not change.

#import common::octahedral::normalize_or
#import common::view::view
#import graph::nodes::{
    node_abs, node_add, node_constant, node_cos, node_cross, node_divide, node_floor, node_fract,
    node_keep, node_max, node_min, node_mix, node_multiply, node_noise, node_power, node_saturate,
    node_share, node_sin, node_smoothstep, node_sqrt, node_step, node_subtract, node_sum,
    node_texture,
}
#import shading::surface::Surface

// Where a fragment lies.
struct FragmentGeometry {
    position: vec3f,
    // This is the position in mesh space.
    local: vec3f,
    // See `surface_gradient_basis` in `shading/parallax.wgsl`.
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

// The values that a graph can read. Each is padded to four lanes, as every node works on `vec4f`.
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

// The composer replaces the comment in this function with the graph's statements.
fn graph_statements(given: Given, defaults: Outputs) -> Outputs {
    var out = defaults;
    // The graph goes here.
    return out;
}

// Returns the surface as the graph changes it. `color` holds the base colour and the opacity,
// before the vertex colour and the tint are applied.
fn run_graph(
    base: Surface,
    color: ptr<function, vec4f>,
    uvs: vec4f,
    geometry: FragmentGeometry,
) -> Surface {
    let base_color = *color;
    let normal = normalize_or(base.normal, -view.forward);
    let layers = base.layers;
    var given: Given;
    given.uv = uvs.xyyy;
    given.second_uv = uvs.zwww;
    given.time = vec4f(view.seconds);
    given.position = (geometry.position + view.eye_low + view.eye_high).xyzz;
    given.local = geometry.local.xyzz;
    given.normal = normal.xyzz;
    given.base_color = base_color;
    given.opacity = base_color.aaaa;
    given.roughness = vec4f(base.roughness);
    given.metallic = vec4f(base.metallic);
    given.emissive = base.emission.rgbb;

    var defaults: Outputs;
    defaults.base_color = base_color.rgb;
    defaults.opacity = base_color.a;
    defaults.roughness = base.roughness;
    defaults.metallic = base.metallic;
    defaults.specular = base.specular;
    defaults.occlusion = base.occlusion;
    defaults.emissive = base.emission;
    defaults.normal = vec3f(0.0, 0.0, 1.0);
    defaults.scattering = base.scattering;
    defaults.transmission = layers.transmission;
    defaults.clearcoat = layers.clearcoat;
    defaults.clearcoat_roughness = layers.clearcoat_roughness;
    defaults.sheen = layers.sheen;
    defaults.sheen_roughness = layers.sheen_roughness;
    defaults.anisotropy = layers.anisotropy;
    defaults.iridescence = layers.iridescence;

    let out = graph_statements(given, defaults);
    *color = saturate(vec4f(out.base_color, out.opacity));
    // A normal map's green channel points up the image, which is against V.
    let tangent = normalize_or(geometry.gradients * vec2f(dpdx(uvs.x), dpdy(uvs.x)), vec3f(0.0));
    let bitangent = normalize_or(geometry.gradients * vec2f(dpdx(uvs.y), dpdy(uvs.y)), vec3f(0.0));
    let mapped_normal = normalize_or(mat3x3f(tangent, -bitangent, normal) * out.normal, normal);
    let bump_gradient = geometry.gradients * vec2f(dpdx(out.bump), dpdy(out.bump));
    var surface = base;
    surface.normal = mapped_normal - bump_gradient;
    surface.roughness = saturate(out.roughness);
    surface.metallic = saturate(out.metallic);
    surface.specular = saturate(out.specular);
    surface.scattering = saturate(out.scattering);
    surface.occlusion = saturate(out.occlusion);
    surface.emission = max(out.emissive, vec3f(0.0));
    surface.layers.transmission = saturate(out.transmission);
    surface.layers.clearcoat = saturate(out.clearcoat);
    surface.layers.clearcoat_roughness = saturate(out.clearcoat_roughness);
    surface.layers.sheen = saturate(out.sheen);
    surface.layers.sheen_roughness = saturate(out.sheen_roughness);
    surface.layers.anisotropy = saturate(out.anisotropy);
    surface.layers.iridescence = saturate(out.iridescence);
    return surface;
}
