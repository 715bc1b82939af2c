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

fn pack_unit(unit: vec3f) -> u32 {
    let point = unit.xy / (abs(unit.x) + abs(unit.y) + abs(unit.z));
    return pack2x16snorm(select(fold(point), point, unit.z >= 0.0));
}

fn unpack_unit(packed: u32) -> vec3f {
    return unit_from_octahedral(unpack2x16snorm(packed));
}
