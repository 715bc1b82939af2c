// Fills the background on the forward path. The background's coverage, in alpha, is 0.

#import lighting::ground::background_radiance

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    return vec4f(background_radiance(frag_coord.xy), 0.0);
}
