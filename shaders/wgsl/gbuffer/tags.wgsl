#define_import_path gbuffer::tags

// The G-buffer's tags are two words. The first is the motion vector as two half floats. The second
// holds the mesh's surface flags and the fields below.

// The forward path lights this pixel, so deferred lighting skips it.
const FORWARD_SHADED: u32 = 4u;
// The five bits from this one store 1 plus the level of the terrain page that the pixel needs.
const PAGE_SHIFT: u32 = 3u;
// The upper half of the word is the building's index.
const BUILDING_SHIFT: u32 = 16u;

// Building indices are clamped to this value. So a pixel that has it may belong to any later
// building, and lighting must find the index again with `building_at`.
const LAST_BUILDING: u32 = 0xffffu;

// Whether a surface has written these tags. The depth does not tell, because clear glass writes
// only its depth, and a blended surface writes only its tags.
fn has_motion(tags: vec4u) -> bool {
    return any(tags.xy != vec2u(0u));
}

fn unpack_motion(tags: vec4u) -> vec2f {
    return unpack2x16float(tags.x);
}
