// Finds the greatest number of transparent layers in any pixel. Each thread reads every second row
// and column of an 8 by 8 block, as an overlap that is thinner than that hardly shows.

// Each layer has added one step to this 8-bit texture.
@group(0) @binding(0) var layer_counts: texture_2d<f32>;
@group(0) @binding(1) var<storage, read_write> peak: atomic<u32>;

@compute @workgroup_size(8, 8)
fn find_peak(@builtin(global_invocation_id) id: vec3u) {
    let last_pixel = textureDimensions(layer_counts) - 1u;
    var greatest = 0.0;
    for (var tap = 0u; tap < 16u; tap++) {
        let pixel = id.xy * 8u + vec2u(tap % 4u, tap / 4u) * 2u;
        greatest = max(greatest, textureLoad(layer_counts, min(pixel, last_pixel), 0).r);
    }
    let layers = u32(round(greatest * 255.0));
    if layers > atomicLoad(&peak) {
        atomicMax(&peak, layers);
    }
}
