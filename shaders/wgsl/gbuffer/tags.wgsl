#define_import_path gbuffer::tags

// The G-buffer's tags are two words. The first is the motion vector as two half floats. The second
// holds the mesh's surface flags and the fields below.

// The forward path lights this pixel, so deferred lighting skips it.
const FORWARD_SHADED: u32 = 4u;
// The five bits from this one store 1 plus the level of the terrain page that the pixel needs.
const PAGE_SHIFT: u32 = 3u;
// The upper half of the word is the building's index.
const BUILDING_SHIFT: u32 = 16u;

// Building indices are clamped to this value. Where lighting reads it, it must look the building up
// again.
const LAST_BUILDING: u32 = 0xffffu;

fn unpack_motion(tags: vec4u) -> vec2f {
    return unpack2x16float(tags.x);
}
