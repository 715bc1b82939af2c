#define_import_path sky::state

// The parameters of the sky. Light is counted in a unit that follows the sky's brightness, so that
// half floats can hold both noon and starlight.

struct Sky {
    // These are the sun and the moon: the direction towards each, and in W its illuminance above
    // the atmosphere.
    bodies: array<vec4f, 2>,
    // This is the radiance of the ground beyond the scene.
    ground_radiance: vec3f,
    // The luminance unit: a stored value of 1 equals this many nits.
    unit: f32,
    ground_albedo: vec3f,
    // This is the vertical optical depth of the aerosols.
    aerosol_depth: f32,
    // The low clouds send this radiance down.
    cloud_radiance: vec3f,
    // This is the mean fraction of direct light that passes the low clouds.
    cloud_transmittance: f32,
    // This and `horizon` are the radiances of the gradient skybox.
    zenith: vec3f,
    // The eye's height above the sea in kilometres. `cloud_altitude` is the height of the low
    // clouds.
    altitude: f32,
    horizon: vec3f,
    cloud_altitude: f32,
    ecliptic_pole: vec3f,
    // This multiplies distances in the aerial perspective.
    aerial_scale: f32,
    // These scale the airglow, the zodiacal light and the starlight.
    night_glows: vec3f,
}

// The parameters of the light sources beyond the atmosphere.
struct Space {
    galactic_from_world: mat3x3f,
    // These are the nebula's three radiances, from its outskirts inwards.
    nebula_colors: mat3x3f,
    // This and `aurora_top` are the radiances at the foot and at the top of the aurora's curtains.
    aurora_base: vec3f,
    // The curtains are this many kilometres tall.
    aurora_height: f32,
    aurora_top: vec3f,
    aurora_fragmentation: f32,
    // The horizontal direction towards the nearer of the Earth's poles.
    poleward: vec3f,
    // This is the time within the current hour.
    seconds: f32,
    // These are the angular radii of the sun and the moon.
    radii: vec2f,
    // The mean radiances of the two discs. The moon's value assumes that its whole disc is lit.
    disc_radiances: vec2f,
    milky_way: f32,
    star_brightness: f32,
    // This is the saturation of the stars' colours. At 0 they are white.
    star_color: f32,
    star_density: f32,
    star_size: f32,
    star_glow: f32,
    star_twinkle: f32,
    // The mean number of shooting stars per second.
    shooting_stars: f32,
    nebula_seed: u32,
    nebula_octaves: u32,
}

@group(0) @binding(70) var<uniform> sky: Sky;
@group(0) @binding(71) var<uniform> space: Space;
