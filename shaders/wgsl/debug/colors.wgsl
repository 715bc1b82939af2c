#define_import_path debug::colors

// The colours that debug views give to clusters.

#import common::color::hue_to_rgb
#import common::view::{DEBUG_CLUSTERS, DEBUG_LEVELS, DEBUG_RESIDENCY, view}
#import geometry::page::{cluster_center, cluster_source_group}
#import geometry::tables::{ABSENT, DrawnCluster, STAND_IN, groups, instances, meshes}

fn has_debug_color() -> bool {
    return view.debug_view == DEBUG_CLUSTERS || view.debug_view == DEBUG_LEVELS
        || view.debug_view == DEBUG_RESIDENCY;
}

// A stand-in is a cluster that is drawn in place of finer ones that are not resident.
const STAND_IN_COLOR: vec3f = vec3f(0.9, 0.04, 0.03);

const RESIDENT_COLOR: vec3f = vec3f(0.05, 0.7, 0.1);

fn debug_color(cluster: DrawnCluster) -> vec3f {
    if view.debug_view == DEBUG_LEVELS {
        // A cluster is one level above the group that it was simplified from.
        let instance = instances[cluster.instance];
        let first_group = meshes[instance.mesh].first_group;
        var level = 0u;
        let source_group = cluster_source_group(cluster.header);
        if source_group != ABSENT {
            level = groups[first_group + source_group].level + 1u;
        } else if instance.first_skinned_vertex != ABSENT {
            level = groups[first_group].level;
        }
        // The hue runs from blue to red, and odd levels are darker.
        let hue = max(2.0 / 3.0 - f32(level) / 15.0, 0.0);
        let brightness = select(0.9, 0.55, level % 2u == 1u);
        return mix(hue_to_rgb(hue), vec3f(1.0), 0.04) * brightness;
    }
    // Hash the centre and not the address, so that a cluster keeps its colour when it is reloaded.
    let center_bits = bitcast<vec3u>(cluster_center(cluster.header));
    let bits = center_bits * vec3u(0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u);
    let mixed = bits.x ^ (bits.y >> 7u) ^ (bits.z >> 13u);
    let random = unpack4x8unorm((mixed ^ (mixed >> 15u)) * 0x2c1b3c6du);
    if view.debug_view == DEBUG_RESIDENCY {
        let color = select(RESIDENT_COLOR, STAND_IN_COLOR, cluster.group >= STAND_IN);
        return color * (0.7 + 0.3 * random.y);
    }
    return mix(hue_to_rgb(random.w), vec3f(1.0), 0.03 + 0.2 * random.z) * (0.45 + 0.5 * random.y);
}
