//! Turns each clip into an animation, which moves every placement of the clip's model.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use anyhow::Result;
use cookhouse_formats::animation::{Clip, Deformation, Interpolation, Property, Track};
use cookhouse_formats::pack::{Pack, Scene};
use glam::Vec4;
use serde_json::{Value, json};

use super::document::Document;
use crate::export::glb_file::{BinaryChunk, Component};
use crate::export::instances::Instances;

/// Morph weights that glTF cannot interpolate as the player does are sampled this many times
/// between two keyframes.
const SAMPLES_PER_KEY: usize = 4;

/// The distinct clips of a scene's rigs. A rig is one placement of a model that has skins or clips.
pub(super) struct Clips(Vec<PlacedClip>);

struct PlacedClip {
    name: String,
    clip: Clip,
    /// The nodes of each rig that has the clip.
    rigs: Vec<Range<usize>>,
}

impl Clips {
    pub(super) fn read(pack: &Pack, scene: &Scene) -> Result<Self> {
        let mut clips: Vec<PlacedClip> = Vec::new();
        let mut by_name = HashMap::new();
        for rig in &scene.rigs {
            let nodes = rig.nodes.start as usize..rig.nodes.end as usize;
            for index in rig.clips.clone() {
                let asset = &pack.manifest().clips[index as usize];
                let position = *by_name.entry(&asset.library_name).or_insert(clips.len());
                if position == clips.len() {
                    clips.push(PlacedClip {
                        name: asset.name.clone(),
                        clip: pack.clip(index)?,
                        rigs: Vec::new(),
                    });
                }
                if clips[position].rigs.last() != Some(&nodes) {
                    clips[position].rigs.push(nodes.clone());
                }
            }
        }
        Ok(Self(clips))
    }

    /// The nodes whose transforms some clip drives.
    pub(super) fn animated_nodes(&self) -> HashSet<usize> {
        let mut nodes = HashSet::new();
        for placed in &self.0 {
            for &(node, _) in transform_tracks(&placed.clip).keys() {
                nodes.extend(placed.nodes(node));
            }
        }
        nodes
    }
}

impl PlacedClip {
    /// The scene's nodes that a track for `node` drives.
    fn nodes(&self, node: u32) -> impl Iterator<Item = usize> {
        self.rigs
            .iter()
            .filter_map(move |rig| rig.clone().nth(node as usize))
    }
}

/// The tracks by their node and glTF's name for their property. A later track takes precedence.
fn transform_tracks(clip: &Clip) -> BTreeMap<(u32, &'static str), &Track> {
    let mut tracks = BTreeMap::new();
    for track in &clip.tracks {
        let path = match track.property {
            Property::Translation => "translation",
            Property::Rotation => "rotation",
            Property::Scale => "scale",
            _ => continue,
        };
        tracks.insert((track.node, path), track);
    }
    tracks
}

/// An animation that is being built.
struct Animation {
    samplers: Vec<Value>,
    channels: Vec<Value>,
    /// Seconds that are added to every key, because glTF has no negative times.
    delay: f32,
}

/// Adds an animation for each clip. The document's nodes must have their meshes already.
pub(super) fn add(document: &mut Document, instances: &Instances, clips: &Clips) {
    for placed in &clips.0 {
        let times = placed.clip.tracks.iter().flat_map(|track| &track.times);
        let mut animation = Animation {
            samplers: Vec::new(),
            channels: Vec::new(),
            delay: times.fold(0.0, |delay, time| delay.max(-time)),
        };
        for ((node, path), track) in transform_tracks(&placed.clip) {
            let nodes: Vec<usize> = placed.nodes(node).collect();
            animation.drive(&mut document.binary, &nodes, path, Keys::of_track(track));
        }
        add_morph_channels(document, instances, placed, &mut animation);
        if !animation.channels.is_empty() {
            let Animation {
                samplers, channels, ..
            } = animation;
            let json = json!({ "name": placed.name, "samplers": samplers, "channels": channels });
            document.push("animations", json);
        }
    }
}

fn add_morph_channels(
    document: &mut Document,
    instances: &Instances,
    placed: &PlacedClip,
    animation: &mut Animation,
) {
    let mut by_node: BTreeMap<u32, Vec<&Track>> = BTreeMap::new();
    for track in &placed.clip.tracks {
        if matches!(track.property, Property::Weights { .. }) {
            by_node.entry(track.node).or_default().push(track);
        }
    }
    for (node, tracks) in by_node {
        let has_targets = |&node: &usize| document.nodes[node].get("weights").is_some();
        let nodes: Vec<usize> = placed.nodes(node).filter(has_targets).collect();
        let mesh_use = nodes
            .first()
            .and_then(|&node| instances.scene.nodes[node].mesh.as_ref());
        if let Some(deform) = mesh_use.and_then(|mesh_use| mesh_use.deform.as_ref()) {
            let deformation = &instances.deformables[deform.mesh as usize].deformation;
            let keys = Keys::of_morphs(&tracks, deformation, &deform.weights);
            animation.drive(&mut document.binary, &nodes, "weights", keys);
        }
    }
}

impl Animation {
    /// Makes `keys` drive one property of each of `nodes`.
    fn drive(&mut self, binary: &mut BinaryChunk, nodes: &[usize], path: &str, mut keys: Keys) {
        if nodes.is_empty() {
            return;
        }
        // glTF's times must strictly increase.
        let mut earliest = 0.0;
        for time in &mut keys.times {
            *time = (*time + self.delay).max(earliest);
            earliest = time.next_up();
        }
        let input = binary.add_copy(&keys.times, Component::Float, 1);
        binary.set_range(input, &keys.times[..1], &keys.times[keys.times.len() - 1..]);
        let output = binary.add_copy(&keys.values, Component::Float, keys.width);
        let interpolation = match keys.interpolation {
            Interpolation::Step => "STEP",
            Interpolation::Cubic => "CUBICSPLINE",
            _ => "LINEAR",
        };
        let sampler = self.samplers.len();
        self.samplers
            .push(json!({ "input": input, "output": output, "interpolation": interpolation }));
        for node in nodes {
            self.channels
                .push(json!({ "sampler": sampler, "target": { "node": node, "path": path } }));
        }
    }
}

/// The keys of one channel. There is at least one.
struct Keys {
    interpolation: Interpolation,
    times: Vec<f32>,
    values: Vec<f32>,
    /// The components in an element of the values' accessor.
    width: usize,
}

impl Keys {
    fn of_track(track: &Track) -> Self {
        let width = track.property.width();
        let mut keys = Self {
            interpolation: track.interpolation,
            times: track.times.clone(),
            values: track.values.clone(),
            width,
        };
        // A spline needs two keyframes. A lone one is stored as its in-tangent, its value and its
        // out-tangent, so the middle third is kept.
        if keys.interpolation == Interpolation::Cubic && keys.times.len() == 1 {
            keys.interpolation = Interpolation::Step;
            keys.values = track.values[width..2 * width].to_vec();
        }
        if track.property == Property::Rotation && keys.interpolation != Interpolation::Cubic {
            for rotation in keys.values.as_chunks_mut().0 {
                *rotation = Vec4::from(*rotation).normalize_or(Vec4::W).to_array();
            }
        }
        keys
    }

    /// glTF drives all of a mesh's targets with one channel, so the tracks are sampled together.
    fn of_morphs(tracks: &[&Track], deformation: &Deformation, defaults: &[f32]) -> Self {
        let all_are = |interpolation| {
            tracks
                .iter()
                .all(|track| track.interpolation == interpolation)
        };
        let has_in_betweens = deformation
            .morphs
            .iter()
            .any(|morph| morph.shapes.len() > 1);
        let mut interpolation = Interpolation::Linear;
        let mut times: Vec<f32> = tracks
            .iter()
            .flat_map(|track| &track.times)
            .copied()
            .collect();
        times.sort_by(f32::total_cmp);
        if all_are(Interpolation::Step) {
            interpolation = Interpolation::Step;
        } else if has_in_betweens || !all_are(Interpolation::Linear) {
            times = subdivided(&times);
        }
        times.dedup();
        let mut values = Vec::new();
        for &time in &times {
            let mut weights = defaults.to_vec();
            for track in tracks {
                let Property::Weights { first, .. } = track.property else {
                    continue;
                };
                let driven = weights.iter_mut().skip(first as usize);
                for (weight, value) in driven.zip(track.sample(time.into())) {
                    *weight = value as f32;
                }
            }
            values.extend(deformation.shape_weights(&weights));
        }
        Self {
            interpolation,
            times,
            values,
            width: 1,
        }
    }
}

fn subdivided(times: &[f32]) -> Vec<f32> {
    let mut samples = Vec::new();
    for &[from, to] in times.array_windows() {
        for step in 0..SAMPLES_PER_KEY {
            samples.push(from + (to - from) * step as f32 / SAMPLES_PER_KEY as f32);
        }
    }
    samples.extend(times.last());
    samples
}
