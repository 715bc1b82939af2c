#define_import_path shading::subsurface_texel

// A texel of the pyramid of the diffuse light on skin. It describes only the nearest piece of skin
// in its area, so that pieces which overlap on screen do not share their light.

struct SkinTexel {
    // This is the mean exposed light on a white surface.
    light: vec3f,
    // This is the fraction of the texel that the skin covers.
    coverage: f32,
    // This is the distance along the view axis, in metres.
    depth: f32,
    // This is the longest of the three colours' mean free paths, in metres.
    mean_free_path: f32,
}

fn pack_skin_texel(texel: SkinTexel) -> vec4u {
    return vec4u(
        pack2x16float(texel.light.rg),
        pack2x16float(vec2f(texel.light.b, texel.mean_free_path)),
        bitcast<u32>(texel.coverage),
        bitcast<u32>(texel.depth),
    );
}

fn unpack_skin_texel(packed: vec4u) -> SkinTexel {
    let blue_and_path = unpack2x16float(packed.y);
    let light = vec3f(unpack2x16float(packed.x), blue_and_path.x);
    return SkinTexel(light, bitcast<f32>(packed.z), bitcast<f32>(packed.w), blue_and_path.y);
}

// The wider of the two lobes of Burley's profile falls by a factor of e over this many mean free
// paths.
const WIDE_LOBE_SCALE: f32 = 3.0 / 2.5;

// Returns the factor by which a gap in depth weakens the light that crosses `width` metres on
// screen. It is the profile's falloff over the added distance.
fn depth_falloff(gap: f32, width: f32, mean_free_path: f32) -> f32 {
    let added_distance = length(vec2f(width, gap)) - width;
    return exp(-added_distance / max(WIDE_LOBE_SCALE * mean_free_path, 1e-9));
}
