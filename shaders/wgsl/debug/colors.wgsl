#define_import_path debug::colors

// The colours that debug views give to clusters.

#import common::color::rainbow
#import common::view::{DEBUG_CLUSTERS, DEBUG_LEVELS, DEBUG_RESIDENCY, view}
#import geometry::page::{cluster_center, cluster_source}
#import geometry::tables::{ABSENT, DrawnCluster, STAND_IN, groups, instances, meshes}

fn has_debug_color() -> bool {
    return view.debug == DEBUG_CLUSTERS || view.debug == DEBUG_LEVELS || view.debug == DEBUG_RESIDENCY;
}

fn debug_color(record: DrawnCluster) -> vec3f {
    if view.debug == DEBUG_LEVELS {
        // A cluster is one level above the group that it was simplified from.
        var level = 0u;
        let source = cluster_source(record.header);
        if source != ABSENT {
            level = groups[meshes[instances[record.instance].mesh].first_group + source].level + 1u;
        } else if instances[record.instance].posed != ABSENT {
            level = groups[meshes[instances[record.instance].mesh].first_group].level;
        }
        return mix(rainbow(max(2.0 / 3.0 - f32(level) / 15.0, 0.0)), vec3f(1.0), 0.04) * select(0.9, 0.55, level % 2u == 1u);
    }
    // Hashes the centre and not the address, so a cluster keeps its colour when it is loaded again.
    let bits = bitcast<vec3u>(cluster_center(record.header)) * vec3u(0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u);
    let mixed = bits.x ^ (bits.y >> 7u) ^ (bits.z >> 13u);
    let random = unpack4x8unorm((mixed ^ (mixed >> 15u)) * 0x2c1b3c6du);
    if view.debug == DEBUG_RESIDENCY {
        return select(vec3f(0.05, 0.7, 0.1), vec3f(0.9, 0.04, 0.03), record.group >= STAND_IN) * (0.7 + 0.3 * random.y);
    }
    return mix(rainbow(random.w), vec3f(1.0), 0.03 + 0.2 * random.z) * (0.45 + 0.5 * random.y);
}
