#define_import_path volumes::probes

// Probe volumes, after Majercik and others, "Dynamic Diffuse Global Illumination with Ray-Traced
// Irradiance Fields" (2019) and "Scaling Probe-Based Real-Time Dynamic Global Illumination for
// Production" (2021).

// A probe's octahedral maps have this many texels a side.
const IRRADIANCE_SIDE: u32 = 7u;
const DISTANCE_SIDE: u32 = 13u;

// The probe has no light yet, or has just moved.
const PROBE_UNLIT: u32 = 0u;
// The probe lies within a solid.
const PROBE_BURIED: u32 = 1u;
// The probe has been updated once.
const PROBE_FRESH: u32 = 2u;
// The probe has been updated more than once, so it has a history to blend with.
const PROBE_SETTLED: u32 = 3u;

struct Probe {
    // The probe's offset from the middle of its cell, in cells.
    offset: vec3f,
    state: u32,
    // RGB is the cosine-weighted mean radiance, and alpha is that mean of the rays that escape.
    light: array<vec4f, 49>,
    // These are the means of the hit distance and of its square.
    distances: array<vec2f, 169>,
}

struct ProbeVolume {
    // These map a relative point to cells, with the first probe at 0, and back again.
    to_cells: mat3x4f,
    from_cells: mat3x4f,
    counts: vec3u,
    first_probe: u32,
    // These are a cell's shortest side and the longest distance that a probe stores, in metres.
    min_cell_size: f32,
    max_distance: f32,
}

struct Volumes {
    // This is the origin of the space that rays are traced in, relative to the eye.
    anchor: vec3f,
    count: u32,
    list: array<ProbeVolume, 16>,
}

@group(0) @binding(100) var<uniform> volumes: Volumes;

// The result of one ray of an update.
struct ProbeRay {
    nits: vec3f,
    // The hit distance, which is negative if the ray hit a back face.
    distance: f32,
    direction: vec3f,
    // This is 1 if the ray reached the sky.
    escaped: f32,
}

// One update of a range of probes, which all belong to one volume.
struct ProbeUpdate {
    // This quaternion rotates the pattern of rays.
    rotation: vec4f,
    volume: u32,
    // The update covers `probes` of the volume's probes from this index on, and traces `rays` rays
    // from each.
    first: u32,
    probes: u32,
    rays: u32,
    // A probe keeps this fraction of its previous value.
    hysteresis: f32,
    // This multiplies the light that probes pass on to each other.
    bounce: f32,
    // These are the numbers of lights and of rooms.
    lights: u32,
    rooms: u32,
    seed: u32,
    // This is the number of nodes in the top-level BVH.
    top_node_count: u32,
}
