#define_import_path lighting::interiors

// Classes space as outside, or as inside a building.

#import lighting::grid::{froxel_at, froxels, grid}

struct Room {
    // A relative point times this lies from -1 to 1 if it is within the box.
    to_box: mat3x4f,
    building: u32,
}

struct Building {
    ambient: vec3f,
    color: vec3f,
}

@group(0) @binding(42) var<storage> rooms: array<Room>;
// The first stands for the outside.
@group(0) @binding(43) var<storage> buildings: array<Building>;

// A surface belongs to the space this many metres in front of it, so a box may end within a wall or on its face.
const STAND_OFF: f32 = 0.02;

fn building_at(pixel: vec2f, position: vec3f, normal: vec3f) -> u32 {
    let point = vec4f(position + normal * STAND_OFF, 1.0);
    let first = froxel_at(pixel, position) + grid.light_words;
    for (var word = 0u; word < grid.room_words - grid.light_words; word++) {
        for (var left = froxels[first + word]; left != 0u; left &= left - 1u) {
            let room = rooms[word * 32u + firstTrailingBit(left)];
            if all(abs(point * room.to_box) <= vec3f(1.0)) {
                return room.building;
            }
        }
    }
    return 0u;
}
