#define_import_path common::octahedral

// Unit vectors and their octahedral encoding, which matches that of the formats crate.

// Reflects the lower half of the octahedron over the square's diagonals.
fn octahedral_fold(point: vec2f) -> vec2f {
    return (1.0 - abs(point.yx)) * select(vec2f(-1.0), vec2f(1.0), point >= vec2f(0.0));
}

fn octahedral_decode(point: vec2f) -> vec3f {
    let z = 1.0 - abs(point.x) - abs(point.y);
    return normalize(vec3f(select(octahedral_fold(point), point, z >= 0.0), z));
}

// Normalizes `v`, or returns `fallback` where `normalize` would give NaN.
fn normalize_or(v: vec3f, fallback: vec3f) -> vec3f {
    let length_squared = dot(v, v);
    return select(fallback, v * inverseSqrt(length_squared), length_squared > 1e-30);
}

fn octahedral_encode(direction: vec3f) -> vec2f {
    let point = direction.xy / (abs(direction.x) + abs(direction.y) + abs(direction.z));
    return select(octahedral_fold(point), point, direction.z >= 0.0);
}

// Converts a direction to texel coordinates in an octahedral map with `side` texels a side. The
// centres of the outer texels lie on the map's edge, so filtering needs no border.
fn octahedral_texel(direction: vec3f, side: f32) -> vec2f {
    return (octahedral_encode(direction) * 0.5 + 0.5) * (side - 1.0);
}

// Inverts `octahedral_texel`.
fn octahedral_direction(texel: vec2f, side: f32) -> vec3f {
    return octahedral_decode(texel / (side - 1.0) * 2.0 - 1.0);
}

fn pack_unit_vector(unit: vec3f) -> u32 {
    return pack2x16snorm(octahedral_encode(unit));
}

fn unpack_unit_vector(packed: u32) -> vec3f {
    return octahedral_decode(unpack2x16snorm(packed));
}
