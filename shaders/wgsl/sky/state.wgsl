#define_import_path sky::state

// What the sky is made from. Light is counted in a unit that follows the sky's brightness, so that half floats hold
// both noon and starlight.

struct Sky {
    // The sun and the moon: the direction towards each, and its illuminance above the air.
    bodies: array<vec4f, 2>,
    // The radiance of the land beyond the scene.
    land: vec3f,
    // The nits that 1 stands for.
    unit: f32,
    land_albedo: vec3f,
    // The optical depth of the aerosols overhead.
    haze: f32,
    // Below the low clouds: the radiance that they send down, and the mean share of direct light that passes them.
    deck: vec3f,
    deck_shade: f32,
    // The skybox's radiances.
    zenith: vec3f,
    // Of the eye and of those clouds, in kilometres above the sea.
    altitude: f32,
    horizon: vec3f,
    deck_altitude: f32,
    ecliptic_pole: vec3f,
    // Multiplies distances in the aerial perspective.
    aerial: f32,
    // Factors of the airglow, the zodiacal light and the starlight.
    night_glows: vec3f,
}

// What shines beyond the air.
struct Space {
    galactic_from_world: mat3x3f,
    // The nebula's three radiances, from its outskirts inwards.
    nebula_colors: mat3x3f,
    aurora_base: vec3f,
    aurora_height: f32,
    aurora_top: vec3f,
    aurora_fragmentation: f32,
    poleward: vec3f,
    // Within the hour.
    seconds: f32,
    // The angular radii of the sun and the moon, and their mean radiances. The moon's is as if all of it were lit.
    radii: vec2f,
    faces: vec2f,
    milky_way: f32,
    star_brightness: f32,
    star_color: f32,
    star_density: f32,
    star_size: f32,
    star_glow: f32,
    star_twinkle: f32,
    // In a second.
    shooting_stars: f32,
    nebula_seed: u32,
    nebula_octaves: u32,
}

@group(0) @binding(70) var<uniform> sky: Sky;
@group(0) @binding(71) var<uniform> space: Space;
