// Fills the background, which covers nothing.

#import lighting::ground::background

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return vec4f(background(pixel.xy), 0.0);
}
