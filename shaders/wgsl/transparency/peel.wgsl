// Draws where a transparent material covers a pixel. Added up, the results count each pixel's
// layers. With PEEL the depth buffer keeps the nearest of them instead. With BEHIND_LAYER, only
// fragments behind a given depth are drawn.

#import common::view::view_ray
#import gbuffer::read::load_depth
#import shading::fragment::{Varyings, evaluate_fragment, facing_normal, pull_vertex}
#import shading::material::material

// This is 0 where there is no nearer layer, and so nothing can lie behind it.
@group(0) @binding(10) var nearer_depth: texture_2d<f32>;

@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @builtin(instance_index) instance_index: u32,
) -> Varyings {
    return pull_vertex(index, instance_index);
}

// Whether a fragment lies within a pixel or two of a curved surface's silhouette. A level of detail
// errs by about a pixel, so it folds over there even if the surface is convex.
fn is_on_silhouette(in: Varyings) -> bool {
    let cosine = dot(facing_normal(in, true), view_ray(in.clip.xy));
    // On a sphere, the cosine over its slope is twice the number of pixels to the silhouette. The
    // upper limit spares the middle of something thin.
    return abs(cosine) < min(4.0 * fwidth(cosine), 0.4);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    var is_drawn = true;
#ifdef ALPHA_TEST
    // Above its cutoff, a material other than glass was drawn with the opaque scene.
    let opacity = evaluate_fragment(in, true).opacity;
    let is_blended = material.is_blended != 0u && opacity > 0.0;
    is_drawn = select(is_blended, material.transmission > 0.0, opacity >= material.alpha_cutoff);
#endif
#ifdef PEEL
    is_drawn = is_drawn && in.clip.z >= load_depth(in.clip.xy);
#else
    // The folds on a silhouette are not worth another layer, so they are not counted.
    is_drawn = !is_on_silhouette(in) && is_drawn;
#endif
#ifdef BEHIND_LAYER
    is_drawn = is_drawn && in.clip.z < textureLoad(nearer_depth, vec2u(in.clip.xy), 0).r;
#endif
    if !is_drawn {
        discard;
    }
    // This is one step of an 8-bit target.
    return vec4f(1.0 / 255.0);
}
