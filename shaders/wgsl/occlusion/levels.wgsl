#define_import_path occlusion::levels

// A depth pyramid (Hi-Z). A texel of level n holds the farthest depth in a square of 2^n pixels a
// side.
struct Pyramid {
    // Each level starts at this index in `depths`. Level 0, the depth buffer, is left out.
    starts: array<u32, 20>,
    depths: array<f32>,
}

fn level_size(pixels: vec2u, level: u32) -> vec2u {
    return ((pixels - 1u) >> vec2u(level)) + 1u;
}
