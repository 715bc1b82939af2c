#define_import_path ocean::waves

// The Gerstner surface, as a sum of trochoids. See `Wave` in the world crate.

#import ocean::state::TAU

struct Trochoid {
    turns: vec2f,
    amplitude: f32,
    phase: u32,
    harmonic: u32,
    cascade: u32,
}

@group(0) @binding(97) var<storage> trochoids: array<Trochoid>;

// A phase in turns, at a time on the waves' clock.
fn phase_at(phase: u32, harmonic: u32, clock: u32) -> f32 {
    return f32(phase - harmonic * clock) / 4294967296.0;
}

// Where it moves the water that rests at a place.
fn trochoid_offset(wave: Trochoid, place: vec2f, clock: u32) -> vec3f {
    let angle = TAU * (fract(dot(wave.turns, place) + phase_at(wave.phase, wave.harmonic, clock) + 0.5) - 0.5);
    let flat = normalize(wave.turns) * -sin(angle);
    return vec3f(flat.x, cos(angle), flat.y) * wave.amplitude;
}
