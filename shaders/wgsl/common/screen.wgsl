#define_import_path common::screen

// A corner of one triangle that covers the screen.
fn screen_corner(vertex: u32) -> vec4f {
    return vec4f(f32(vertex & 1u) * 4.0 - 1.0, f32(vertex >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}
