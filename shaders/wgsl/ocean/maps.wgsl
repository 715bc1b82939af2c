// Turns the cascades' displacement fields into the layers of the sea's maps: offsets, slopes with
// foam, caustics, and the mips of all. They are written to `staging`, a buffer of half floats with
// each layer's mips one below the other, which is then copied into the texture.

#import ocean::state::{CAUSTICS_LAYER, OFFSET_LAYER, SLOPE_LAYER, WATER_IOR, sea, smooth_ramp}

struct Step {
    // Each cascade foams where its compression is above this.
    thresholds: vec3f,
    // This fraction of the foam survives the step.
    foam_decay: f32,
    // A breaking crest covers this fraction of the remaining area with foam.
    foam_growth: f32,
}

@group(0) @binding(1) var<uniform> parameters: Step;
// This is the mip that `downsample` makes.
@group(0) @binding(2) var<uniform> mip: u32;
@group(0) @binding(3) var<storage> field: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> foam: array<f32>;
@group(0) @binding(5) var<storage, read_write> staging: array<vec2u>;
@group(0) @binding(6) var<storage, read_write> photons: array<atomic<u32>>;

// The caustics are computed for this depth, in metres.
const FOCAL_DEPTH: f32 = 8.0;

// Light is summed in fixed point, and this value represents the light on one texel.
const PHOTON_SCALE: f32 = 4096.0;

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

// Computes slopes and foam by central differences. The cascades' rows lie one below the other.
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
    let threshold = parameters.thresholds[cascade];
    let compression = 1.0 - jacobian;
    let breaking = smooth_ramp(threshold, threshold + 0.06, compression);
    let new_foam = mix(surviving, 1.0, parameters.foam_growth * breaking);
    foam[index] = new_foam;
    let in_cascade = id.xy % side;
    let offsets = vec4f(field[index].xzy, 0.0);
    store_texel(sheet_address(OFFSET_LAYER + cascade, 0u, in_cascade), offsets);
    let slopes = vec4f(along_x.y, along_z.y, compression, new_foam);
    store_texel(sheet_address(SLOPE_LAYER + cascade, 0u, in_cascade), slopes);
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
