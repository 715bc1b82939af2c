#define_import_path shading::surface

// What lighting needs to know of a point, whichever path drew it.
struct Surface {
    albedo: vec3f,
    normal: vec3f,
    roughness: f32,
    metallic: f32,
    specular: f32,
    occlusion: f32,
    // Exposed already.
    emission: vec3f,
}
