#define_import_path lighting::interiors

// Finds whether a point is outdoors, or inside which building. A room, also called an interior, is
// a box that the environment's light does not reach. A building is a set of rooms that share their
// lights.

#import common::math::min_component
#import lighting::grid::{froxel_address, froxels, grid}

struct Room {
    // This maps a relative point to the box, whose inside runs from -1 to 1.
    to_box: mat3x4f,
    building: u32,
}

struct Building {
    // The radiance from every direction, in nits, which replaces the environment.
    ambient: vec3f,
    // This multiplies all light inside the building.
    color: vec3f,
}

@group(0) @binding(42) var<storage> rooms: array<Room>;
// The first entry represents the outdoors.
@group(0) @binding(43) var<storage> buildings: array<Building>;

// A surface belongs to the space this many metres in front of it, so a box may end within a wall or
// on its face.
const SURFACE_OFFSET: f32 = 0.02;

const NO_ROOM: u32 = 0xffffffffu;

// A ray is followed through at most this many rooms.
const MAX_ROOMS_CROSSED: u32 = 8u;

// Returns the index of the first room that a surface faces into, or `NO_ROOM`.
fn room_at(pixel: vec2f, position: vec3f, normal: vec3f) -> u32 {
    let point = vec4f(position + normal * SURFACE_OFFSET, 1.0);
    let first_word = froxel_address(pixel, position) + grid.light_words;
    for (var word = 0u; word < grid.room_words - grid.light_words; word++) {
        for (var pending = froxels[first_word + word]; pending != 0u; pending &= pending - 1u) {
            let room = word * 32u + firstTrailingBit(pending);
            if all(abs(point * rooms[room].to_box) <= vec3f(1.0)) {
                return room;
            }
        }
    }
    return NO_ROOM;
}

// Returns the index of the building that a surface faces into, or 0 for outdoors.
fn building_at(pixel: vec2f, position: vec3f, normal: vec3f) -> u32 {
    let room = room_at(pixel, position, normal);
    if room == NO_ROOM {
        return 0u;
    }
    return rooms[room].building;
}

// Returns how far the view ray through a pixel travels before it is first outdoors. That is 0 if it
// starts there.
fn distance_indoors(pixel: vec2f, start: vec3f, ray: vec3f) -> f32 {
    var distance = 0.0;
    for (var crossed = 0u; crossed < MAX_ROOMS_CROSSED; crossed++) {
        let room = room_at(pixel, start + ray * distance, ray);
        if room == NO_ROOM {
            break;
        }
        let origin = vec4f(start, 1.0) * rooms[room].to_box;
        let direction = vec4f(ray, 0.0) * rooms[room].to_box;
        let to_far_faces = 1.0 - origin * sign(direction);
        distance = min_component(to_far_faces / max(abs(direction), vec3f(1e-20)));
    }
    return distance;
}
