#define_import_path shading::surface

// The inputs of lighting, which the deferred and forward paths share.

// The material inputs that only the forward path supports. Each is used under its switch.
struct Layers {
    // This is the dielectric's reflectance at normal incidence (F0).
    reflectance: vec3f,
    clearcoat: f32,
    clearcoat_normal: vec3f,
    clearcoat_roughness: f32,
    sheen: vec3f,
    sheen_roughness: f32,
    // Highlights stretch along this direction.
    anisotropy_direction: vec3f,
    anisotropy: f32,
    // These describe the thin film that causes iridescence.
    iridescence: f32,
    iridescence_ior: f32,
    iridescence_thickness: f32,
    transmission: f32,
    // The thickness in the mesh's units.
    thickness: f32,
    // This is the mean free path below the surface, in metres.
    subsurface: vec3f,
    // This is one over the surface's radius.
    curvature: f32,
    // This points from a hair's root to its tip, and is zero for anything else.
    strand: vec3f,
    // This is the angle of the hair's cuticle scales.
    tilt: f32,
    // This is the colour of diffuse transmission. Where alpha is 0, the albedo is used instead.
    scattering_color: vec4f,
}

// A material's properties at one point.
struct Surface {
    albedo: vec3f,
    normal: vec3f,
    roughness: f32,
    metallic: f32,
    specular: f32,
    // This fraction of the diffuse light leaves by the far side (diffuse transmission).
    scattering: f32,
    occlusion: f32,
    // The emitted radiance, already multiplied by the exposure.
    emission: vec3f,
    layers: Layers,
}

// The point that is being lit, in relative space.
struct ShadingPoint {
    pixel: vec2f,
    position: vec3f,
    to_eye: vec3f,
    // This is the geometric normal, without the normal map.
    normal: vec3f,
    // Buildings are numbered from 1, and 0 means outdoors.
    building: u32,
    // These are the surface flags, which the constants below describe.
    flags: u32,
}

// A mesh's surface flags are these bits, and above them its shadow bias in sixteenths.
const RECEIVES_SHADOWS: u32 = 1u;
const OUTLINED: u32 = 2u;
const SHADOW_BIAS_SHIFT: u32 = 8u;

// Returns a fully rough surface with no specular reflection and no layers.
fn matte_surface(albedo: vec3f, normal: vec3f, occlusion: f32) -> Surface {
    var surface: Surface;
    surface.albedo = albedo;
    surface.normal = normal;
    surface.roughness = 1.0;
    surface.occlusion = occlusion;
    return surface;
}
