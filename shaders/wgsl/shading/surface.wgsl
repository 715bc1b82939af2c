#define_import_path shading::surface

// What only the forward path has. Each is used under its own switch.
struct Layers {
    // A dielectric's, at normal incidence.
    reflectance: vec3f,
    coat: f32,
    coat_normal: vec3f,
    coat_roughness: f32,
    sheen: vec3f,
    sheen_roughness: f32,
    // Highlights stretch along it.
    grain: vec3f,
    anisotropy: f32,
    film: f32,
    film_ior: f32,
    film_nanometres: f32,
    transmission: f32,
    // In the mesh's units.
    thickness: f32,
    // The mean metres that light goes below the surface, and one over the surface's radius.
    subsurface: vec3f,
    curvature: f32,
    // From root to tip; 0 if it is not hair.
    strand: vec3f,
    tilt: f32,
    // The colour of the diffuse light that leaves by the far side. Where alpha is 0, the albedo stands for it.
    scattering_color: vec4f,
}

// What lighting needs to know of a material at a point, whichever path drew it.
struct Surface {
    albedo: vec3f,
    normal: vec3f,
    roughness: f32,
    metallic: f32,
    specular: f32,
    // The share of the diffuse light that leaves by the far side.
    scattering: f32,
    occlusion: f32,
    // Exposed already.
    emission: vec3f,
    layers: Layers,
}

// Where that point is.
struct Site {
    pixel: vec2f,
    position: vec3f,
    to_eye: vec3f,
    // Without the normal map.
    normal: vec3f,
    // From 1; 0 is outside.
    building: u32,
    marks: u32,
}

// A mesh's marks: these bits, and above them its shadow bias in sixteenths.
const RECEIVES: u32 = 1u;
const OUTLINED: u32 = 2u;
const BIAS_SHIFT: u32 = 8u;
