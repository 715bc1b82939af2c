#define_import_path volumes::layout_of_probes

// Probe volumes, after Majercik and others, "Dynamic Diffuse Global Illumination with Ray-Traced Irradiance
// Fields" (2019) and "Scaling Probe-Based Real-Time Dynamic Global Illumination for Production" (2021).

const LIGHT_SIDE: u32 = 7u;
const DISTANCE_SIDE: u32 = 13u;

// A probe has no light yet, or has just moved; lies within a solid; has had one turn; or has had more.
const UNBORN: u32 = 0u;
const STUCK: u32 = 1u;
const FRESH: u32 = 2u;
const SETTLED: u32 = 3u;

struct Probe {
    // From the middle of its cell, in cells.
    offset: vec3f,
    state: u32,
    // Cosine-weighted means of the nits that arrive, and of the share of rays that escape.
    light: array<vec4f, 49>,
    // The means of the distance to what is seen, and of its square.
    distances: array<vec2f, 169>,
}

struct Volume {
    // A relative point times this is in cells, with the first probe at 0; and back.
    to_cells: mat3x4f,
    from_cells: mat3x4f,
    counts: vec3u,
    first: u32,
    // A cell's shortest side, and the longest distance that a probe notes, in metres.
    cell: f32,
    reach: f32,
}

struct Volumes {
    // The origin of the space that rays are traced in, relative to the eye.
    anchor: vec3f,
    count: u32,
    list: array<Volume, 16>,
}

@group(0) @binding(100) var<uniform> volumes: Volumes;

// A ray of one turn.
struct Ray {
    nits: vec3f,
    // Below 0 if it met the back of a face.
    distance: f32,
    direction: vec3f,
    escaped: f32,
}

// Which probes take their turn. They are all of one volume.
struct Turn {
    // A quaternion that turns their rays.
    rotation: vec4f,
    volume: u32,
    first: u32,
    probes: u32,
    rays: u32,
    hysteresis: f32,
    bounce: f32,
    lights: u32,
    rooms: u32,
    seed: u32,
    // The boxes in the tree of instances.
    branches: u32,
}
