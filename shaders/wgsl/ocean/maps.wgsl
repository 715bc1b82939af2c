// From the cascades' fields to the layers of the maps: slopes, foam, caustics, and the mips of all. They are laid out
// in a buffer of half floats, each layer's mips one below the other, which is then copied into the texture.

#import ocean::state::{CAUSTICS, OFFSETS, SLOPES, WATER_INDEX, ramp, sea}

struct Step {
    // Each cascade foams where its compression is above this.
    thresholds: vec3f,
    // The share of the foam that lasts through the step, and the share of the rest that a breaking crest adds.
    lasts: f32,
    grows: f32,
}

@group(0) @binding(1) var<uniform> parameters: Step;
// The mip that is made.
@group(0) @binding(2) var<uniform> mip: u32;
@group(0) @binding(3) var<storage> field: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> foam: array<f32>;
@group(0) @binding(5) var<storage, read_write> sheet: array<vec2u>;
@group(0) @binding(6) var<storage, read_write> photons: array<atomic<u32>>;

// Where the caustics are caught, in metres below the surface.
const FOCAL_DEPTH: f32 = 8.0;

// A texel's light, in the whole numbers that are summed.
const PHOTON: f32 = 4096.0;

fn sheet_place(layer: u32, level: u32, texel: vec2u) -> u32 {
    let side = u32(sea.side);
    return (2u * side * (layer + 1u) - ((2u * side) >> level) + texel.y) * side + texel.x;
}

fn store(place: u32, value: vec4f) {
    sheet[place] = vec2u(pack2x16float(value.xy), pack2x16float(value.zw));
}

fn load(place: u32) -> vec4f {
    let packed = sheet[place];
    return vec4f(unpack2x16float(packed.x), unpack2x16float(packed.y));
}

fn wrapped(texel: vec2i) -> u32 {
    let within = vec2u(texel) & vec2u(u32(sea.side) - 1u);
    return within.y * u32(sea.side) + within.x;
}

// The rows of the cascades lie one below the other.
@compute @workgroup_size(8, 8)
fn derive(@builtin(global_invocation_id) id: vec3u) {
    let side = u32(sea.side);
    let cascade = id.y / side;
    let first = cascade * side * side;
    let texel = vec2i(id.xy);
    let run = 2.0 * sea.texels[cascade];
    let along_x = (field[first + wrapped(texel + vec2i(1, 0))].xzy - field[first + wrapped(texel - vec2i(1, 0))].xzy) / run;
    let along_z = (field[first + wrapped(texel + vec2i(0, 1))].xzy - field[first + wrapped(texel - vec2i(0, 1))].xzy) / run;
    let jacobian = (1.0 + along_x.x) * (1.0 + along_z.z) - along_x.z * along_z.x;
    let own = id.y * side + id.x;
    let left = foam[own] * parameters.lasts;
    let threshold = parameters.thresholds[cascade];
    let now = mix(left, 1.0, parameters.grows * ramp(threshold, threshold + 0.06, 1.0 - jacobian));
    foam[own] = now;
    store(sheet_place(OFFSETS + cascade, 0u, id.xy % side), vec4f(field[own].xzy, 0.0));
    store(sheet_place(SLOPES + cascade, 0u, id.xy % side), vec4f(along_x.y, along_z.y, 1.0 - jacobian, now));
}

fn land(point: vec2f, light: f32) {
    let part = fract(point);
    let corner = vec2i(floor(point));
    let shares = vec4u(vec4f((1.0 - part.x) * (1.0 - part.y), part.x * (1.0 - part.y), (1.0 - part.x) * part.y, part.x * part.y) * light + 0.5);
    atomicAdd(&photons[wrapped(corner)], shares.x);
    atomicAdd(&photons[wrapped(corner + vec2i(1, 0))], shares.y);
    atomicAdd(&photons[wrapped(corner + vec2i(0, 1))], shares.z);
    atomicAdd(&photons[wrapped(corner + vec2i(1, 1))], shares.w);
}

// The weights of three samples at an offset from the middle one, and their derivatives.
fn spline(at: f32) -> mat2x3f {
    return mat2x3f(0.5 * (at - 0.5) * (at - 0.5), 0.75 - at * at, 0.5 * (at + 0.5) * (at + 0.5), at - 0.5, -2.0 * at, at + 0.5);
}

// Refracts the light of each of the shortest waves' texels, and adds it where it lands. So a caustic is as bright as
// the surface compresses the light, and none is lost or made.
@compute @workgroup_size(8, 8)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    var rows: mat3x3f;
    for (var tap = 0; tap < 9; tap++) {
        rows[tap / 3][tap % 3] = field[2u * u32(sea.side * sea.side) + wrapped(vec2i(id.xy) + vec2i(tap % 3, tap / 3) - 1)].w;
    }
    // Four rays, on the quadratic spline through those heights.
    for (var ray = 0; ray < 4; ray++) {
        let at = vec2f(f32(ray % 2), f32(ray / 2)) * 0.5 - 0.25;
        let slope = vec2f(dot(spline(at.x)[1], rows * spline(at.y)[0]), dot(spline(at.x)[0], rows * spline(at.y)[1]));
        land(vec2f(id.xy) + at + slope * (FOCAL_DEPTH * (1.0 - 1.0 / WATER_INDEX) / (sea.texels.z * sea.texels.z)), PHOTON / 4.0);
    }
}

@compute @workgroup_size(8, 8)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    store(sheet_place(CAUSTICS, 0u, id.xy), vec4f(f32(atomicExchange(&photons[wrapped(vec2i(id.xy))], 0u)) / PHOTON));
}

@compute @workgroup_size(8, 8)
fn halve(@builtin(global_invocation_id) id: vec3u) {
    let side = u32(sea.side) >> mip;
    let layer = id.y / side;
    if id.x < side && layer <= CAUSTICS {
        let first = sheet_place(layer, mip - 1u, id.xy % side * 2u);
        let below = first + u32(sea.side);
        store(sheet_place(layer, mip, id.xy % side), (load(first) + load(first + 1u) + load(below) + load(below + 1u)) / 4.0);
    }
}
