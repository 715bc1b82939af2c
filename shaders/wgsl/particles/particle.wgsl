#define_import_path particles::particle

// This mirrors `Particle` in the world crate.
struct Particle {
    position: vec3f,
    age: f32,
    velocity: vec3f,
    lifetime: f32,
    color: vec3f,
    size: f32,
}
