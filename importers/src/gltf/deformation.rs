//! A glTF mesh's joint weights and morph targets.

use std::collections::BTreeMap;

use cookhouse_formats::animation::{Deformation, Influence, Morph, MorphShape, Offset};
use glam::Vec3;

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::mesh::Vertices;
use super::schema::{self, Attributes};
use crate::builder::Builder;
use crate::error::{Result, bail, ensure};

/// `joints` is the size of the node's skin, if it has one. A vertex without weights follows the joint after those.
pub(super) fn read(
    source: &schema::Mesh,
    runs: &[Vertices],
    joints: Option<usize>,
    buffers: &Buffers,
    builder: &mut Builder,
) -> Result<Deformation> {
    let mut deformation = Deformation::default();
    let weighted = runs
        .iter()
        .any(|run| run.primitive.attributes.contains_key("JOINTS_0"));
    for run in runs {
        if let Some(joints) = joints.filter(|_| weighted) {
            add_weights(&mut deformation, run, joints, buffers, builder)?;
        }
        for (index, target) in run.primitive.targets.iter().enumerate() {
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
            let read = offsets(target, run, buffers, builder);
            let read = read.map_err(|error| error.within(format_args!("morph target {index}")))?;
            deformation.morphs[index].shapes[0]
                .offsets
                .extend(read.into_values());
        }
    }
    Ok(deformation)
}

fn add_weights(
    deformation: &mut Deformation,
    run: &Vertices,
    count: usize,
    buffers: &Buffers,
    builder: &mut Builder,
) -> Result<()> {
    let mut sets: Vec<[Vec<[f32; 4]>; 2]> = Vec::new();
    while let Some(joints) = run.open(buffers, &format!("JOINTS_{}", sets.len()), 4..=4)? {
        let Some(weights) = run.open(buffers, &format!("WEIGHTS_{}", sets.len()), 4..=4)? else {
            bail!("JOINTS_{0} comes without WEIGHTS_{0}", sets.len());
        };
        builder.claim_animation(run.count * 4)?;
        sets.push([joints.floats()?, weights.floats()?]);
    }
    for vertex in 0..run.count {
        let pairs = sets
            .iter()
            .flat_map(|[joints, weights]| joints[vertex].into_iter().zip(weights[vertex]));
        for (joint, weight) in pairs.clone() {
            ensure!(weight.is_finite(), "a joint's weight is not finite");
            // Exporters leave any number in a joint that has no weight.
            let known = weight <= 0.0 || (0.0..count as f32).contains(&joint);
            ensure!(known, "joint {joint} is out of range: the skin has {count}");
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

/// What one target adds to a run, by vertex. Tangents follow the skin but not the morphs.
fn offsets(
    target: &Attributes,
    run: &Vertices,
    buffers: &Buffers,
    builder: &mut Builder,
) -> Result<BTreeMap<u32, Offset>> {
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
        let accessor = Accessor::open_for_entries(buffers, index, 3..=3)?;
        ensure!(
            accessor.count == run.count,
            "{name} has {} elements for {} positions",
            accessor.count,
            run.count
        );
        builder.claim_animation(accessor.stored())?;
        for (at, value) in accessor.entries()? {
            let vertex = run.first as u32 + at;
            let offset = offsets.entry(vertex).or_insert(Offset {
                vertex,
                position: Vec3::ZERO,
                normal: Vec3::ZERO,
            });
            *(if name == "POSITION" {
                &mut offset.position
            } else {
                &mut offset.normal
            }) = value.into();
        }
    }
    Ok(offsets)
}
