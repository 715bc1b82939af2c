#define_import_path ocean::waves

// The Gerstner surface, as a sum of trochoids. See `Wave` in the world crate.

#import common::math::TAU

struct Trochoid {
    // This is the wave vector, in turns per metre.
    turns: vec2f,
    amplitude: f32,
    phase: u32,
    // The wave makes this many turns in one cycle of the clock.
    harmonic: u32,
    cascade: u32,
}

@group(0) @binding(97) var<storage> trochoids: array<Trochoid>;

// Returns a phase in turns at a time on the waves' clock. The integers wrap at one turn.
fn phase_at(phase: u32, harmonic: u32, clock: u32) -> f32 {
    return f32(phase - harmonic * clock) / 4294967296.0;
}

// Returns how far a wave displaces the water that rests at a position.
fn trochoid_offset(wave: Trochoid, position: vec2f, clock: u32) -> vec3f {
    let turns = dot(wave.turns, position) + phase_at(wave.phase, wave.harmonic, clock);
    let angle = TAU * (fract(turns + 0.5) - 0.5);
    let horizontal = normalize(wave.turns) * -sin(angle);
    return vec3f(horizontal.x, cos(angle), horizontal.y) * wave.amplitude;
}
