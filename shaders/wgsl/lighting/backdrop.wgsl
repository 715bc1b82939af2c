// Fills the background, which covers nothing.

#import common::view::view_ray
#import shading::environment::backdrop

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return vec4f(backdrop(view_ray(pixel.xy)), 0.0);
}
