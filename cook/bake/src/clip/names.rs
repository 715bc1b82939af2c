//! Matches the bones of two skeletons by name.

use std::collections::HashMap;

use cookhouse_formats::animation::Skeleton;

/// Maps each name, without its namespace, to the first bone that has it.
pub(super) fn bones_by_name(skeleton: &Skeleton) -> HashMap<&str, usize> {
    let mut bones = HashMap::new();
    for (index, bone) in skeleton.bones.iter().enumerate() {
        if !bone.name.is_empty() {
            bones.entry(strip_namespace(&bone.name)).or_insert(index);
        }
    }
    bones
}

/// Turns a name such as `mixamorig:Hips` into `Hips`.
pub(super) fn strip_namespace(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}
