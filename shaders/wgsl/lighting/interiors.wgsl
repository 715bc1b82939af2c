#define_import_path lighting::interiors

// Finds whether a point is outdoors, or inside which building.

#import lighting::grid::{froxel_address, froxels, grid}

struct Room {
    // This maps a relative point to the box, whose inside runs from -1 to 1.
    to_box: mat3x4f,
    building: u32,
}

struct Building {
    ambient: vec3f,
    color: vec3f,
}

@group(0) @binding(42) var<storage> rooms: array<Room>;
// The first entry represents the outdoors.
@group(0) @binding(43) var<storage> buildings: array<Building>;

// A surface belongs to the space this many metres in front of it, so a box may end within a wall or
// on its face.
const SURFACE_OFFSET: f32 = 0.02;

// Returns the index of the building that a surface faces into, or 0 for outdoors.
fn building_at(pixel: vec2f, position: vec3f, normal: vec3f) -> u32 {
    let point = vec4f(position + normal * SURFACE_OFFSET, 1.0);
    let first_word = froxel_address(pixel, position) + grid.light_words;
    for (var word = 0u; word < grid.room_words - grid.light_words; word++) {
        for (var pending = froxels[first_word + word]; pending != 0u; pending &= pending - 1u) {
            let room = rooms[word * 32u + firstTrailingBit(pending)];
            if all(abs(point * room.to_box) <= vec3f(1.0)) {
                return room.building;
            }
        }
    }
    return 0u;
}
