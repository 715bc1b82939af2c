#define_import_path gbuffer::tags

// The tags are two words: the motion as two half floats; and the building above the mesh's marks and this.
const LAYERED: u32 = 4u;
// From this bit, five hold 1 more than the level of the terrain's page that the pixel wants.
const PAGE_SHIFT: u32 = 3u;
// Stands for this building and all later ones, which the lighting looks up again.
const LAST_BUILDING: u32 = 0xffffu;

fn motion_of(tags: vec4u) -> vec2f {
    return unpack2x16float(tags.x);
}
