// Copies the G-buffer's depth into another depth buffer.

#import gbuffer::read::load_depth

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @builtin(frag_depth) f32 {
    return load_depth(frag_coord.xy);
}
