#define_import_path common::octahedral

// Unit vectors. The octahedral mapping is that of the formats crate.

fn fold(point: vec2f) -> vec2f {
    return (1.0 - abs(point.yx)) * select(vec2f(-1.0), vec2f(1.0), point >= vec2f(0.0));
}

fn unit_from_octahedral(point: vec2f) -> vec3f {
    let z = 1.0 - abs(point.x) - abs(point.y);
    return normalize(vec3f(select(fold(point), point, z >= 0.0), z));
}

// `fallback` where `v` has no direction, as `normalize` would give NaN.
fn unit_or(v: vec3f, fallback: vec3f) -> vec3f {
    let squared = dot(v, v);
    return select(fallback, v * inverseSqrt(squared), squared > 1e-30);
}

fn octahedral_of(direction: vec3f) -> vec2f {
    let point = direction.xy / (abs(direction.x) + abs(direction.y) + abs(direction.z));
    return select(fold(point), point, direction.z >= 0.0);
}

// In a map of all directions with this many texels a side, the outer texels' middles lie on the edge. So filtering
// needs no border. These go from a direction to a texel's number, and back.
fn map_texel(direction: vec3f, side: f32) -> vec2f {
    return (octahedral_of(direction) * 0.5 + 0.5) * (side - 1.0);
}

fn map_direction(texel: vec2f, side: f32) -> vec3f {
    return unit_from_octahedral(texel / (side - 1.0) * 2.0 - 1.0);
}

fn pack_unit(unit: vec3f) -> u32 {
    return pack2x16snorm(octahedral_of(unit));
}

fn unpack_unit(packed: u32) -> vec3f {
    return unit_from_octahedral(unpack2x16snorm(packed));
}
