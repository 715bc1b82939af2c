#define_import_path ocean::shore

// What shallows do to the waves. The world crate's `sea/shore.rs` has the same model, and explains its constants.

#import ocean::state::{TAU, ramp, sea}
#import shading::brdf::clamped_sampler

// The depth, the seconds to the shoreline, and the way there.
@group(0) @binding(92) var sea_bed: texture_2d<f32>;

const GRAVITY: f32 = 9.81;
const BREAKING_INDEX: f32 = 0.78;
const SURF_INDEX: f32 = 0.64;
const SWASH: f32 = 0.35;
const HIGHEST: f32 = 1.7;
const MARGIN: f32 = 100.0;
const SET: f32 = 7.0;

struct Shoal {
    // Multiplies each cascade.
    gains: vec3f,
    // Of still water.
    depth: f32,
    // How far the surf has moved the water, and its slope.
    lift: vec3f,
    slope: vec2f,
    shoreward: vec2f,
    // The surf's height here, and that of its largest waves before they shoal.
    height: f32,
    largest: f32,
    // From 0 to 1: how far it breaks, how near its crest is, the share of a period since that passed, and the
    // share that its face takes.
    breaking: f32,
    crest: f32,
    age: f32,
    face: f32,
}

fn shoaling(depth: f32, deep_length: f32) -> f32 {
    let deep = min(TAU * max(depth, 0.01) / deep_length, 10.0);
    let relative = deep * inverseSqrt(tanh(deep));
    return inverseSqrt((1.0 + 2.0 * relative / sinh(2.0 * relative)) * tanh(relative));
}

// Adds the surf, of which this share has formed.
fn with_surf(open: Shoal, share: f32, seconds: f32, place: vec2f, turns: f32, size: f32) -> Shoal {
    var out = open;
    let wobble = 0.1 * sin(place.x / 31.0 + 1.3 * sin(place.y / 47.0)) + 0.07 * sin(place.y / 19.0)
        + 0.014 * sin(place.x / 3.1 + 1.5 * sin(place.y / 2.3)) + 0.012 * sin(place.y / 3.7 + 1.5 * sin(place.x / 1.7));
    let phase = turns + seconds / sea.period + wobble;
    let angle = TAU * phase / SET;
    let group = 0.76 + 0.14 * sin(angle + place.x / 83.0 + place.y / 61.0) + 0.1 * sin(3.0 * angle + place.x / 13.0 - place.y / 17.0);
    let exposure = (0.3 + 0.7 * ramp(-0.6, 0.5, dot(out.shoreward, sea.heading))) * (0.4 + 0.6 * length(out.shoreward));
    out.largest = sea.surf_height * exposure * share;
    let wanted = out.largest * group * shoaling(out.depth, GRAVITY * sea.period * sea.period / TAU);
    let ratio = wanted / max(SURF_INDEX * out.depth, 1e-3);
    let steep = ramp(0.25, 0.95, ratio);
    out.height = max(min(wanted, SURF_INDEX * out.depth), SWASH * out.largest * group);
    out.breaking = ramp(0.8, 1.1, ratio);

    let span = sqrt(GRAVITY * clamp(out.depth, 0.64, 15.0)) * sea.period;
    out.age = fract(phase);
    out.face = clamp(size / span, 0.5 - 0.43 * steep, 0.5);
    let is_face = out.age > 1.0 - out.face;
    let rate = select(-1.0 / (1.0 - out.face), 1.0 / out.face, is_face);
    let up = 1.0 + rate * (out.age - f32(is_face));
    let rounded = ramp(0.0, 1.0, up);
    let shown = out.height * saturate(2.0 - 4.0 * size / span);
    out.crest = mix(rounded, rounded * rounded, steep);
    let lean = out.shoreward * (0.7 * shown * steep * out.crest * out.crest);
    out.lift = vec3f(lean.x, shown * (out.crest - 0.5 + 0.129 * steep), lean.y);
    let rise = shown * mix(1.0, 2.0 * rounded, steep) * 6.0 * up * (1.0 - up) * rate;
    out.slope = -rise * out.shoreward / span / max(1.0 - 1.4 * steep * out.crest * rise / span, 0.4);
    return out;
}

// At a relative place of rest, after this many waves, without what is finer than `size` metres.
fn shoal_at(rest: vec2f, turns: f32, size: f32) -> Shoal {
    var out: Shoal;
    let place = rest + sea.bed_eye;
    let outside = abs(place) - sea.bed_half;
    let away = saturate(max(outside.x, outside.y) / MARGIN);
    var share = 0.0;
    var sheltered = 1.0;
    out.depth = sea.depth;
    if away < 1.0 {
        let bed = textureSampleLevel(sea_bed, clamped_sampler, place * sea.bed_scale + 0.5, 0.0);
        let reach = min(5.0 * sea.surf_height, 0.2 * GRAVITY * sea.period * sea.period / TAU) + 0.01;
        out.depth = max(mix(min(bed.x, sea.depth), sea.depth, away * away), 0.0);
        out.shoreward = bed.zw;
        share = ramp(reach, 0.45 * reach, out.depth) * ramp(90.0, 60.0, bed.y) * ramp(-20.0, -8.0, bed.y) * (1.0 - away);
        sheltered -= (1.0 - away) * ramp(0.0, -3.0, bed.y);
        if share > 0.0 {
            out = with_surf(out, share, bed.y, place, turns, size);
        }
    }
    let given = share * sea.heights / (sea.height + 1e-9);
    let kept = sqrt(max(1.0 - given * given, vec3f(0.0))) * vec3f(sheltered, sheltered, 1.0);
    let needed = HIGHEST * sea.heights * kept;
    // The shortest waves take their room first.
    let room = BREAKING_INDEX * out.depth - out.height - vec3f(needed.y + needed.z, needed.z, 0.0);
    out.gains = clamp(room / (HIGHEST * sea.heights + 1e-9), vec3f(0.0), kept);
    return out;
}
