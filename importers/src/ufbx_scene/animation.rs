//! Imports FBX animation stacks ("takes") as clips. ufbx bakes layers, pivots and Euler curves into linear keys.

use std::collections::BTreeMap;

use cookhouse_formats::animation::{Clip, Interpolation, Property, Track};

use super::loading::allocator;
use super::vector::to_dvec3;
use crate::builder::ModelBuilder;
use crate::error::{ImportError, Result};

/// Curves are sampled twice in each of the file's frames, and at least this many times a second.
const MIN_SAMPLE_RATE: f64 = 48.0;

/// The maximum number of samples between two of the file's keys.
const MAX_SAMPLES_BETWEEN_KEYS: usize = 512;

/// The frame rate to use if the file's frame rate is implausible.
const DEFAULT_FRAME_RATE: f64 = 30.0;

/// Maps the file's animatable elements to the model.
pub(super) struct AnimationTargets {
    /// The model's node for each of ufbx's nodes.
    pub(super) nodes: Vec<Option<u32>>,
    /// By a blend channel's element id: each node that it deforms, and its index among that node's morphs.
    pub(super) morphs: BTreeMap<u32, Vec<(u32, u32)>>,
}

pub(super) fn import(
    scene: &ufbx::Scene,
    targets: &AnimationTargets,
    file_bytes: usize,
    builder: &mut ModelBuilder,
) -> Result<()> {
    let mut extrapolation_modes = scene
        .anim_curves
        .iter()
        .flat_map(|curve| [curve.pre_extrapolation.mode, curve.post_extrapolation.mode]);
    if extrapolation_modes.any(|mode| mode != ufbx::ExtrapolationMode::Constant) {
        builder
            .warn("curves that repeat or extend beyond their keys hold their end values instead");
    }
    for take in &scene.anim_stacks {
        let name: &str = &take.element.name;
        let clip = bake(scene, take, targets, file_bytes, builder);
        builder.add_clip(
            name,
            clip.map_err(|error| error.context(format_args!("take {name:?}")))?,
        );
    }
    Ok(())
}

fn bake(
    scene: &ufbx::Scene,
    take: &ufbx::AnimStack,
    targets: &AnimationTargets,
    file_bytes: usize,
    builder: &mut ModelBuilder,
) -> Result<Clip> {
    let options = bake_options(scene.settings.frames_per_second, file_bytes);
    let baked = ufbx::bake_anim(scene, &take.anim, options)
        .map_err(|error| ImportError::new(&error.description))?;

    let mut collector = TrackCollector {
        tracks: Vec::new(),
        builder,
    };
    for source in &baked.nodes {
        if let Some(node) = targets.nodes[source.typed_id as usize] {
            collector.add_transform_tracks(node, source)?;
        }
    }
    for element in &baked.elements {
        if let Some(morphs) = targets.morphs.get(&element.element_id) {
            collector.add_morph_tracks(morphs, element)?;
        }
    }

    let mut clip = Clip::new(collector.tracks);
    let start = take.time_begin as f32;
    let end = take.time_end as f32;
    if start < end && (end - start).is_finite() {
        clip.start = start;
        clip.end = end;
    }
    Ok(clip)
}

fn bake_options(file_frame_rate: f64, file_bytes: usize) -> ufbx::BakeOpts {
    let frame_rate = if (1.0..=1000.0).contains(&file_frame_rate) {
        file_frame_rate
    } else {
        DEFAULT_FRAME_RATE
    };
    let samples_per_frame = (MIN_SAMPLE_RATE / frame_rate).ceil().max(2.0);
    ufbx::BakeOpts {
        temp_allocator: allocator(file_bytes),
        result_allocator: allocator(file_bytes),
        resample_rate: frame_rate * samples_per_frame,
        max_keyframe_segments: MAX_SAMPLES_BETWEEN_KEYS,
        key_reduction_enabled: true,
        ..Default::default()
    }
}

/// A baked key of any property. Components beyond the property's width are unused.
struct Keyframe {
    time: f64,
    value: [f64; 4],
}

/// Collects one clip's tracks, and counts their keys against the limit.
struct TrackCollector<'a> {
    tracks: Vec<Track>,
    builder: &'a mut ModelBuilder,
}

impl TrackCollector<'_> {
    fn add_transform_tracks(&mut self, node: u32, source: &ufbx::BakedNode) -> Result<()> {
        let vector_key = |key: &ufbx::BakedVec3| Keyframe {
            time: key.time,
            value: to_dvec3(key.value).extend(0.0).to_array(),
        };
        let rotation_key = |key: &ufbx::BakedQuat| Keyframe {
            time: key.time,
            value: [key.value.x, key.value.y, key.value.z, key.value.w],
        };
        let translations = source.translation_keys.iter().map(vector_key);
        self.add_track(node, Property::Translation, translations)?;
        let rotations = source.rotation_keys.iter().map(rotation_key);
        self.add_track(node, Property::Rotation, rotations)?;
        let scales = source.scale_keys.iter().map(vector_key);
        self.add_track(node, Property::Scale, scales)
    }

    /// Adds a weight track for each node and morph that a blend channel drives.
    fn add_morph_tracks(
        &mut self,
        morphs: &[(u32, u32)],
        channel: &ufbx::BakedElement,
    ) -> Result<()> {
        let mut properties = channel.props.iter();
        let Some(percent) = properties.find(|property| property.name == "DeformPercent") else {
            return Ok(());
        };
        for &(node, first) in morphs {
            let keys = percent.keys.iter().map(|key| Keyframe {
                time: key.time,
                // The weight is a percentage. Only the first component is used.
                value: [key.value.x / 100.0; 4],
            });
            self.add_track(node, Property::Weights { first, count: 1 }, keys)?;
        }
        Ok(())
    }

    fn add_track(
        &mut self,
        node: u32,
        property: Property,
        keys: impl Iterator<Item = Keyframe>,
    ) -> Result<()> {
        let mut times = Vec::new();
        let mut values = Vec::new();
        for key in keys {
            times.push(key.time as f32);
            for &component in &key.value[..property.width()] {
                values.push(component as f32);
            }
        }
        self.builder.count_animation(times.len() + values.len())?;
        if !times.is_empty() {
            let track = Track::new(node, property, Interpolation::Linear, times, values);
            self.tracks.push(track.map_err(ImportError::new)?);
        }
        Ok(())
    }
}
