//! Imports FBX animation stacks ("takes") as clips. ufbx bakes animation layers, pivots and Euler
//! curves, which means that it resamples them into linearly interpolated keyframes.

use std::collections::BTreeMap;

use cookhouse_formats::animation::{Clip, Interpolation, Property, Track};

use super::extrapolation::{extrapolated_elements, moves_with};
use super::loading::allocator;
use super::vector::to_dvec3;
use crate::builder::ModelBuilder;
use crate::error::{ImportError, Result, ensure};

/// Curves are sampled at least twice in each of the file's frames, and at least this many times a
/// second.
const MIN_SAMPLE_RATE: f64 = 48.0;

/// The maximum number of samples between two of the file's keys.
const MAX_SAMPLES_BETWEEN_KEYS: usize = 512;

/// The maximum number of samples of a repeating curve, which is over four hours at 30 frames a
/// second. A file of a few bytes could otherwise ask for any number.
const MAX_EXTRAPOLATED_SAMPLES: usize = 1_000_000;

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
    let sample_rate = options.resample_rate;
    let baked = ufbx::bake_anim(scene, &take.anim, options)
        .map_err(|error| ImportError::new(&error.description))?;

    let mut collector = TrackCollector {
        tracks: Vec::new(),
        builder,
    };
    let mut extrapolated = extrapolated_elements(take);
    let mut times = Vec::new();
    if take.time_begin >= take.time_end {
        // A take without a time range ends at its last keyframe, so nothing needs to be
        // extrapolated.
        extrapolated.clear();
    } else if !extrapolated.is_empty() {
        times = sample_times(take, sample_rate)?;
    }
    for source in &baked.nodes {
        let Some(node) = targets.nodes[source.typed_id as usize] else {
            continue;
        };
        let file_node = &scene.nodes[source.typed_id as usize];
        if moves_with(file_node, &extrapolated) {
            collector.sample_transform(node, file_node, take, &times)?;
        } else {
            collector.add_transform_tracks(node, source)?;
        }
    }
    for element in &baked.elements {
        let Some(morphs) = targets.morphs.get(&element.element_id) else {
            continue;
        };
        if extrapolated.contains(&element.element_id) {
            let id = scene.elements[element.element_id as usize].typed_id;
            collector.sample_weight(morphs, &scene.blend_channels[id as usize], take, &times)?;
        } else {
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

/// Evenly spaced times from a take's start to its end, at about `rate` in a second.
fn sample_times(take: &ufbx::AnimStack, rate: f64) -> Result<Vec<f64>> {
    let seconds = take.time_end - take.time_begin;
    let steps = (seconds * rate).round().max(1.0) as usize;
    ensure!(
        steps <= MAX_EXTRAPOLATED_SAMPLES,
        "its curves repeat for {seconds:.0} s, which needs more than {MAX_EXTRAPOLATED_SAMPLES} samples"
    );
    let time_at = |step: usize| take.time_begin + seconds * step as f64 / steps as f64;
    Ok((0..=steps).map(time_at).collect())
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

impl Keyframe {
    fn of_vector(time: f64, vector: ufbx::Vec3) -> Self {
        let value = to_dvec3(vector).extend(0.0).to_array();
        Self { time, value }
    }

    fn of_rotation(time: f64, rotation: ufbx::Quat) -> Self {
        let value = [rotation.x, rotation.y, rotation.z, rotation.w];
        Self { time, value }
    }
}

/// Collects one clip's tracks, and counts their keys against the limit.
struct TrackCollector<'a> {
    tracks: Vec<Track>,
    builder: &'a mut ModelBuilder,
}

impl TrackCollector<'_> {
    fn add_transform_tracks(&mut self, node: u32, source: &ufbx::BakedNode) -> Result<()> {
        let vector_key = |key: &ufbx::BakedVec3| Keyframe::of_vector(key.time, key.value);
        let rotation_key = |key: &ufbx::BakedQuat| Keyframe::of_rotation(key.time, key.value);
        let translations = source.translation_keys.iter().map(vector_key);
        self.add_track(node, Property::Translation, translations)?;
        let rotations = source.rotation_keys.iter().map(rotation_key);
        self.add_track(node, Property::Rotation, rotations)?;
        let scales = source.scale_keys.iter().map(vector_key);
        self.add_track(node, Property::Scale, scales)
    }

    /// Adds a node's tracks by evaluating its curves at each of `times`.
    fn sample_transform(
        &mut self,
        node: u32,
        source: &ufbx::Node,
        take: &ufbx::AnimStack,
        times: &[f64],
    ) -> Result<()> {
        let mut translations = Vec::new();
        let mut rotations = Vec::new();
        let mut scales = Vec::new();
        let mut rotation = source.local_transform.rotation;
        for &time in times {
            let transform = ufbx::evaluate_transform(&take.anim, source, time);
            // A quaternion and its negation are the same rotation. This picks the one nearer to the
            // previous sample, so that interpolation takes the short way.
            rotation = ufbx::quat_fix_antipodal(transform.rotation, rotation);
            translations.push(Keyframe::of_vector(time, transform.translation));
            rotations.push(Keyframe::of_rotation(time, rotation));
            scales.push(Keyframe::of_vector(time, transform.scale));
        }
        self.add_track(node, Property::Translation, translations.into_iter())?;
        self.add_track(node, Property::Rotation, rotations.into_iter())?;
        self.add_track(node, Property::Scale, scales.into_iter())
    }

    /// Adds a blend channel's tracks by evaluating its curve at each of `times`.
    fn sample_weight(
        &mut self,
        morphs: &[(u32, u32)],
        channel: &ufbx::BlendChannel,
        take: &ufbx::AnimStack,
        times: &[f64],
    ) -> Result<()> {
        for &(node, first) in morphs {
            let keys = times.iter().map(|&time| Keyframe {
                time,
                value: [ufbx::evaluate_blend_weight(&take.anim, channel, time); 4],
            });
            self.add_track(node, Property::Weights { first, count: 1 }, keys)?;
        }
        Ok(())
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
