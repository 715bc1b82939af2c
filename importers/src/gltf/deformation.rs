//! A glTF mesh's joint weights and morph targets.

use std::collections::BTreeMap;

use cookhouse_formats::animation::{Deformation, Influence, Morph, MorphDelta, MorphShape};
use glam::Vec3;

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::mesh::VertexRange;
use super::schema::{self, Attributes};
use crate::builder::ModelBuilder;
use crate::error::{Result, bail, ensure};

/// Reads a mesh's skin weights and morphs. `joint_count` is the size of the node's skin, if it has one.
/// A vertex without weights is bound to one extra joint after the skin's.
pub(super) fn read(
    source: &schema::Mesh,
    ranges: &[VertexRange],
    joint_count: Option<usize>,
    buffers: &Buffers,
    builder: &mut ModelBuilder,
) -> Result<Deformation> {
    let mut deformation = Deformation::default();
    let has_weights = ranges
        .iter()
        .any(|range| range.primitive.attributes.contains_key("JOINTS_0"));
    for range in ranges {
        if has_weights && let Some(joint_count) = joint_count {
            add_weights(&mut deformation, range, joint_count, buffers, builder)?;
        }
        for (index, target) in range.primitive.targets.iter().enumerate() {
            if index == deformation.morphs.len() {
                let name = source.extras["targetNames"][index]
                    .as_str()
                    .unwrap_or_default()
                    .to_owned();
                deformation.morphs.push(Morph {
                    name,
                    shapes: vec![MorphShape {
                        at: 1.0,
                        offsets: Vec::new(),
                    }],
                });
            }
            let offsets = read_offsets(target, range, buffers, builder)
                .map_err(|error| error.context(format_args!("morph target {index}")))?;
            let shape = &mut deformation.morphs[index].shapes[0];
            shape.offsets.extend(offsets.into_values());
        }
    }
    Ok(deformation)
}

fn add_weights(
    deformation: &mut Deformation,
    range: &VertexRange,
    count: usize,
    buffers: &Buffers,
    builder: &mut ModelBuilder,
) -> Result<()> {
    // Each set holds four joints and four weights for every vertex.
    let mut sets: Vec<[Vec<[f32; 4]>; 2]> = Vec::new();
    while let Some(joints) =
        range.open_attribute(buffers, &format!("JOINTS_{}", sets.len()), 4..=4)?
    {
        let Some(weights) =
            range.open_attribute(buffers, &format!("WEIGHTS_{}", sets.len()), 4..=4)?
        else {
            bail!("JOINTS_{0} comes without WEIGHTS_{0}", sets.len());
        };
        builder.count_animation(range.count * 4)?;
        sets.push([joints.to_floats()?, weights.to_floats()?]);
    }
    for vertex in 0..range.count {
        let pairs = sets
            .iter()
            .flat_map(|[joints, weights]| joints[vertex].into_iter().zip(weights[vertex]));
        for (joint, weight) in pairs.clone() {
            ensure!(weight.is_finite(), "a joint's weight is not finite");
            // Where a weight is 0, exporters may write any joint index, so that index is not
            // checked.
            let is_valid = weight <= 0.0 || (0.0..count as f32).contains(&joint);
            ensure!(
                is_valid,
                "joint {joint} is out of range: the skin has {count}"
            );
        }
        deformation.push_vertex(
            pairs.map(|(joint, weight)| Influence {
                joint: joint as u32,
                weight,
            }),
            count as u32,
        );
    }
    Ok(())
}

/// Reads one morph target's offsets for a range, by vertex. Tangent offsets are not read.
fn read_offsets(
    target: &Attributes,
    range: &VertexRange,
    buffers: &Buffers,
    builder: &mut ModelBuilder,
) -> Result<BTreeMap<u32, MorphDelta>> {
    if target
        .keys()
        .any(|name| name.starts_with("TEXCOORD") || name.starts_with("COLOR"))
    {
        builder.warn("morphs of texture coordinates and colours are left out");
    }
    let mut offsets = BTreeMap::new();
    for name in ["POSITION", "NORMAL"] {
        let Some(&index) = target.get(name) else {
            continue;
        };
        let accessor = Accessor::open_sparse(buffers, index, 3..=3)?;
        ensure!(
            accessor.count == range.count,
            "{name} has {} elements for {} positions",
            accessor.count,
            range.count
        );
        builder.count_animation(accessor.stored_count())?;
        for (index_in_range, value) in accessor.nonzero_entries()? {
            let vertex = range.first as u32 + index_in_range;
            let offset = offsets.entry(vertex).or_insert(MorphDelta {
                vertex,
                position: Vec3::ZERO,
                normal: Vec3::ZERO,
            });
            if name == "POSITION" {
                offset.position = value.into();
            } else {
                offset.normal = value.into();
            }
        }
    }
    Ok(offsets)
}
