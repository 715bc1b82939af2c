//! FBX takes as clips. ufbx bakes layers, pivots and Euler curves into keys that interpolate linearly.

use std::collections::BTreeMap;

use cookhouse_formats::animation::{Clip, Interpolation, Property, Track};

use super::{allocator, vector};
use crate::builder::Builder;
use crate::error::{ImportError, Result};

/// Curves are sampled twice in each of the file's frames, and at least this many times a second.
const LEAST_RATE: f64 = 48.0;

/// The most samples between two of the file's keys.
const SAMPLES_IN_SPAN: usize = 512;

/// Where the file's elements are in the model.
pub(super) struct Targets {
    /// By ufbx's node.
    pub(super) nodes: Vec<Option<u32>>,
    /// By a blend channel's element: each node that it deforms, and its place among that node's morphs.
    pub(super) morphs: BTreeMap<u32, Vec<(u32, u32)>>,
}

pub(super) fn import(
    scene: &ufbx::Scene,
    targets: &Targets,
    file_bytes: usize,
    builder: &mut Builder,
) -> Result<()> {
    let mut ends = scene
        .anim_curves
        .iter()
        .flat_map(|curve| [curve.pre_extrapolation.mode, curve.post_extrapolation.mode]);
    if ends.any(|end| end != ufbx::ExtrapolationMode::Constant) {
        builder
            .warn("curves that repeat or extend beyond their keys hold their end values instead");
    }
    for take in &scene.anim_stacks {
        let name: &str = &take.element.name;
        let clip = bake(scene, take, targets, file_bytes, builder);
        builder.clip(
            name,
            clip.map_err(|error| error.within(format_args!("take {name:?}")))?,
        );
    }
    Ok(())
}

fn bake(
    scene: &ufbx::Scene,
    take: &ufbx::AnimStack,
    targets: &Targets,
    file_bytes: usize,
    builder: &mut Builder,
) -> Result<Clip> {
    let frame_rate = Some(scene.settings.frames_per_second)
        .filter(|rate| (1.0..=1000.0).contains(rate))
        .unwrap_or(30.0);
    let options = ufbx::BakeOpts {
        temp_allocator: allocator(file_bytes),
        result_allocator: allocator(file_bytes),
        resample_rate: frame_rate * (LEAST_RATE / frame_rate).ceil().max(2.0),
        max_keyframe_segments: SAMPLES_IN_SPAN,
        key_reduction_enabled: true,
        ..Default::default()
    };
    let baked = ufbx::bake_anim(scene, &take.anim, options)
        .map_err(|error| ImportError::new(&error.description))?;

    let mut tracks = Vec::new();
    let mut add =
        |node: u32, property: Property, keys: &mut dyn Iterator<Item = (f64, [f64; 4])>| {
            let mut times = Vec::new();
            let mut values = Vec::new();
            for (time, value) in keys {
                times.push(time as f32);
                values.extend(
                    value[..property.width()]
                        .iter()
                        .map(|&number| number as f32),
                );
            }
            builder.claim_animation(times.len() + values.len())?;
            if !times.is_empty() {
                tracks.push(
                    Track::new(node, property, Interpolation::Linear, times, values)
                        .map_err(ImportError::new)?,
                );
            }
            Result::Ok(())
        };
    let triple = |key: &ufbx::BakedVec3| (key.time, vector(key.value).extend(0.0).to_array());
    for source in &baked.nodes {
        let Some(node) = targets.nodes[source.typed_id as usize] else {
            continue;
        };
        let turn = |&ufbx::BakedQuat { time, value: q, .. }: &_| (time, [q.x, q.y, q.z, q.w]);
        add(
            node,
            Property::Translation,
            &mut source.translation_keys.iter().map(triple),
        )?;
        add(
            node,
            Property::Rotation,
            &mut source.rotation_keys.iter().map(turn),
        )?;
        add(
            node,
            Property::Scale,
            &mut source.scale_keys.iter().map(triple),
        )?;
    }
    for element in &baked.elements {
        let Some(percent) = element
            .props
            .iter()
            .find(|property| property.name == "DeformPercent")
        else {
            continue;
        };
        for &(node, first) in targets
            .morphs
            .get(&element.element_id)
            .into_iter()
            .flatten()
        {
            let mut keys = percent
                .keys
                .iter()
                .map(|key| (key.time, [key.value.x / 100.0; 4]));
            add(node, Property::Weights { first, count: 1 }, &mut keys)?;
        }
    }
    let mut clip = Clip::new(tracks);
    let start = take.time_begin as f32;
    let end = take.time_end as f32;
    if start < end && (end - start).is_finite() {
        clip.start = start;
        clip.end = end;
    }
    Ok(clip)
}
