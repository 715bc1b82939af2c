// Writes the depth of the sea's surface, or 0 where there is no water.

#import ocean::hit::load_water_hit

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @builtin(frag_depth) f32 {
    return load_water_hit(frag_coord.xy).depth;
}
