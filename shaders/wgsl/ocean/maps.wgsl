// Turns the cascades' displacement fields into the layers of the sea's maps: offsets, slopes with
// foam, caustics, and the mips of all. They are written to `staging`, a buffer of half floats with
// each layer's mips one below the other, which is then copied into the texture. `state.wgsl`
// defines "cascade" and "compression".

#import ocean::state::{CAUSTICS_LAYER, OFFSET_LAYER, SLOPE_LAYER, WATER_IOR, sea}

struct Step {
    // A texel's "steepness" is its compression divided by this. There is one for each of the two
    // longer cascades.
    typical_compressions: vec2f,
    // This fraction of the foam survives the step.
    foam_decay: f32,
    // A breaking crest covers this fraction of the remaining area with foam.
    foam_growth: f32,
    // The step covers this fraction of the sea with new foam, if enough crests are steep.
    new_foam: f32,
}

// Only the two longer cascades break.
const BREAKING_CASCADES: u32 = 2u;

// The histogram of steepness starts at `MIN_STEEPNESS`, below which no crest breaks. A "level" is a
// position in that histogram, in bins.
const MIN_STEEPNESS: f32 = 1.0;
const BINS: u32 = 64u;
const BINS_PER_STEEPNESS: f32 = 16.0;

// A crest breaks fully this many bins above the threshold, which gives the foam soft edges.
const RAMP_BINS: f32 = 8.0;

// Areas are summed in fixed point, and this value represents one texel.
const AREA_SCALE: f32 = 1024.0;

struct Breaking {
    // Each bin holds the area at its steepness that foam does not cover yet.
    bare_areas: array<atomic<u32>, BINS>,
    // Crests break above this level.
    threshold: f32,
}

@group(0) @binding(1) var<uniform> parameters: Step;
// This is the mip that `downsample` makes.
@group(0) @binding(2) var<uniform> mip: u32;
@group(0) @binding(3) var<storage> field: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> foam: array<f32>;
@group(0) @binding(5) var<storage, read_write> staging: array<vec2u>;
@group(0) @binding(6) var<storage, read_write> photons: array<atomic<u32>>;
@group(0) @binding(7) var<storage, read_write> breaking: Breaking;

// The caustics are computed for this depth, in metres.
const FOCAL_DEPTH: f32 = 8.0;

// Light is summed in fixed point, and this value represents the light on one texel.
const PHOTON_SCALE: f32 = 4096.0;

// Returns the index in `staging` of a texel in mip `level` of a layer.
fn sheet_address(layer: u32, level: u32, texel: vec2u) -> u32 {
    let side = u32(sea.side);
    return (2u * side * (layer + 1u) - ((2u * side) >> level) + texel.y) * side + texel.x;
}

fn store_texel(address: u32, value: vec4f) {
    staging[address] = vec2u(pack2x16float(value.xy), pack2x16float(value.zw));
}

fn load_texel(address: u32) -> vec4f {
    let packed = staging[address];
    return vec4f(unpack2x16float(packed.x), unpack2x16float(packed.y));
}

fn wrapped_index(texel: vec2i) -> u32 {
    let wrapped = vec2u(texel) & vec2u(u32(sea.side) - 1u);
    return wrapped.y * u32(sea.side) + wrapped.x;
}

fn load_offset(first: u32, texel: vec2i) -> vec3f {
    return field[first + wrapped_index(texel)].xzy;
}

fn steepness_level(cascade: u32, compression: f32) -> f32 {
    let steepness = compression / parameters.typical_compressions[cascade];
    return min((steepness - MIN_STEEPNESS) * BINS_PER_STEEPNESS, f32(BINS) - 0.5);
}

// Computes slopes by central differences, fades the foam, and fills the histogram of steepness. The
// cascades' rows lie one below the other.
@compute @workgroup_size(8, 8)
fn derive_slopes(@builtin(global_invocation_id) id: vec3u) {
    let side = u32(sea.side);
    let cascade = id.y / side;
    let first = cascade * side * side;
    let texel = vec2i(id.xy);
    let spacing = 2.0 * sea.texel_sizes[cascade];
    let east = load_offset(first, texel + vec2i(1, 0));
    let west = load_offset(first, texel - vec2i(1, 0));
    let south = load_offset(first, texel + vec2i(0, 1));
    let north = load_offset(first, texel - vec2i(0, 1));
    let along_x = (east - west) / spacing;
    let along_z = (south - north) / spacing;
    let jacobian = (1.0 + along_x.x) * (1.0 + along_z.z) - along_x.z * along_z.x;
    let index = id.y * side + id.x;
    let surviving = foam[index] * parameters.foam_decay;
    let compression = 1.0 - jacobian;
    foam[index] = surviving;
    if cascade < BREAKING_CASCADES && parameters.new_foam > 0.0 {
        let level = steepness_level(cascade, compression);
        if level > 0.0 {
            atomicAdd(&breaking.bare_areas[u32(level)], u32((1.0 - surviving) * AREA_SCALE + 0.5));
        }
    }
    let in_cascade = id.xy % side;
    let offsets = vec4f(field[index].xzy, 0.0);
    store_texel(sheet_address(OFFSET_LAYER + cascade, 0u, in_cascade), offsets);
    let slopes = vec4f(along_x.y, along_z.y, compression, surviving);
    store_texel(sheet_address(SLOPE_LAYER + cascade, 0u, in_cascade), slopes);
}

// Returns the fraction of the bare water at a level that this step turns white.
fn whitening(level: f32, threshold: f32) -> f32 {
    return parameters.foam_growth * saturate((level - threshold) / RAMP_BINS);
}

// This is the histogram, in fractions of the sea.
var<workgroup> bare_fractions: array<f32, BINS>;

// Returns the fraction of the sea that a threshold would cover with new foam.
fn foam_made_by(threshold: f32) -> f32 {
    var sum = 0.0;
    for (var bin = 0u; bin < BINS; bin++) {
        sum += bare_fractions[bin] * whitening(f32(bin) + 0.5, threshold);
    }
    return sum;
}

// Finds the threshold that makes `new_foam`, and clears the histogram for the next step. Each
// thread tests whether the threshold lies in its bin.
@compute @workgroup_size(BINS)
fn choose_threshold(@builtin(local_invocation_index) bin: u32) {
    let area = f32(atomicExchange(&breaking.bare_areas[bin], 0u)) / AREA_SCALE;
    bare_fractions[bin] = area / (sea.side * sea.side);
    workgroupBarrier();
    let at_start = foam_made_by(f32(bin));
    let at_end = foam_made_by(f32(bin + 1u));
    if at_start > parameters.new_foam && at_end <= parameters.new_foam {
        breaking.threshold = f32(bin) + (at_start - parameters.new_foam) / (at_start - at_end);
    } else if bin == 0u && at_start <= parameters.new_foam {
        breaking.threshold = 0.0;
    }
}

// Adds foam to the crests above the threshold. It runs on the cascades that break.
@compute @workgroup_size(8, 8)
fn break_crests(@builtin(global_invocation_id) id: vec3u) {
    let side = u32(sea.side);
    let cascade = id.y / side;
    let address = sheet_address(SLOPE_LAYER + cascade, 0u, id.xy % side);
    let slopes = load_texel(address);
    let whitened = whitening(steepness_level(cascade, slopes.z), breaking.threshold);
    if whitened > 0.0 {
        let index = id.y * side + id.x;
        foam[index] = mix(foam[index], 1.0, whitened);
        store_texel(address, vec4f(slopes.xyz, foam[index]));
    }
}

// Adds light to the four texels around a point.
fn splat_photon(point: vec2f, light: f32) {
    let t = fract(point);
    let corner = vec2i(floor(point));
    let weights = vec4f((1.0 - t.x) * (1.0 - t.y), t.x * (1.0 - t.y), (1.0 - t.x) * t.y, t.x * t.y);
    let amounts = vec4u(weights * light + 0.5);
    atomicAdd(&photons[wrapped_index(corner)], amounts.x);
    atomicAdd(&photons[wrapped_index(corner + vec2i(1, 0))], amounts.y);
    atomicAdd(&photons[wrapped_index(corner + vec2i(0, 1))], amounts.z);
    atomicAdd(&photons[wrapped_index(corner + vec2i(1, 1))], amounts.w);
}

// The first column holds the weights of three samples at an offset from the middle one, and the
// second holds their derivatives.
fn quadratic_spline(t: f32) -> mat2x3f {
    let weights = vec3f(0.5 * (t - 0.5) * (t - 0.5), 0.75 - t * t, 0.5 * (t + 0.5) * (t + 0.5));
    let derivatives = vec3f(t - 0.5, -2.0 * t, t + 0.5);
    return mat2x3f(weights, derivatives);
}

// Refracts the light that falls on each texel of the shortest waves, and adds it where it lands. So
// a caustic is as bright as the surface compresses the light, and the total is conserved.
@compute @workgroup_size(8, 8)
fn scatter_photons(@builtin(global_invocation_id) id: vec3u) {
    var heights: mat3x3f;
    for (var tap = 0; tap < 9; tap++) {
        let first = 2u * u32(sea.side * sea.side);
        let neighbour = vec2i(id.xy) + vec2i(tap % 3, tap / 3) - 1;
        heights[tap / 3][tap % 3] = field[first + wrapped_index(neighbour)].w;
    }
    // Trace four rays through the quadratic spline of those heights.
    for (var ray = 0; ray < 4; ray++) {
        let offset = vec2f(f32(ray % 2), f32(ray / 2)) * 0.5 - 0.25;
        let spline_x = quadratic_spline(offset.x);
        let spline_y = quadratic_spline(offset.y);
        let slope_x = dot(spline_x[1], heights * spline_y[0]);
        let slope_z = dot(spline_x[0], heights * spline_y[1]);
        let slope = vec2f(slope_x, slope_z);
        let deflection =
            FOCAL_DEPTH * (1.0 - 1.0 / WATER_IOR) / (sea.texel_sizes.z * sea.texel_sizes.z);
        splat_photon(vec2f(id.xy) + offset + slope * deflection, PHOTON_SCALE / 4.0);
    }
}

// Moves the summed light into the caustics layer, and clears the sums for the next step.
@compute @workgroup_size(8, 8)
fn resolve_caustics(@builtin(global_invocation_id) id: vec3u) {
    let light = f32(atomicExchange(&photons[wrapped_index(vec2i(id.xy))], 0u)) / PHOTON_SCALE;
    store_texel(sheet_address(CAUSTICS_LAYER, 0u, id.xy), vec4f(light));
}

@compute @workgroup_size(8, 8)
fn downsample(@builtin(global_invocation_id) id: vec3u) {
    let side = u32(sea.side) >> mip;
    let layer = id.y / side;
    if id.x < side && layer <= CAUSTICS_LAYER {
        let first = sheet_address(layer, mip - 1u, id.xy % side * 2u);
        let below = first + u32(sea.side);
        let sum = load_texel(first) + load_texel(first + 1u) + load_texel(below)
            + load_texel(below + 1u);
        store_texel(sheet_address(layer, mip, id.xy % side), sum / 4.0);
    }
}
