#define_import_path occlusion::levels

// A depth pyramid. A texel of level `shift` holds the farthest depth of a square of 2^shift pixels a side.
struct Pyramid {
    // Where each level starts in `depths`. Level 0, the depth buffer itself, is left out.
    starts: array<u32, 20>,
    depths: array<f32>,
}

fn level_size(pixels: vec2u, shift: u32) -> vec2u {
    return ((pixels - 1u) >> vec2u(shift)) + 1u;
}
