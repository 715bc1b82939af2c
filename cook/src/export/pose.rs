//! The scene's nodes at a moment of a clip.

use std::collections::hash_map::{Entry, HashMap};

use anyhow::Result;
use cookhouse_formats::animation::{Pose, find_clip};
use cookhouse_formats::pack::Pack;
use cookhouse_formats::scene::Node;

use super::not_found::not_found;

/// When to pose a scene. The default is the pose that its files were saved in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PoseTime {
    /// Each model that has a clip of this name plays it. If this is `None`, each model plays its
    /// first clip.
    pub clip: Option<String>,
    /// Seconds on the source's timeline; the clip's start if absent.
    pub time: Option<f64>,
}

/// The scene's nodes with the clip applied, or `None` if the default pose is asked for.
pub(super) fn posed_nodes(pack: &Pack, pose_time: &PoseTime) -> Result<Option<Vec<Node>>> {
    let manifest = pack.manifest();
    let names: Vec<&str> = manifest
        .clips
        .iter()
        .map(|clip| clip.name.as_str())
        .collect();
    if let Some(name) = &pose_time.clip
        && find_clip(&names, name).is_none()
    {
        return Err(not_found(pack, "clip", name, names));
    }
    if *pose_time == PoseTime::default() {
        return Ok(None);
    }
    let mut nodes = manifest.scene.nodes.clone();
    let mut clips = HashMap::new();
    for rig in &manifest.scene.rigs {
        let rig_clip_names: Vec<&str> = names
            .iter()
            .copied()
            .take(rig.clips.end as usize)
            .skip(rig.clips.start as usize)
            .collect();
        let wanted = match &pose_time.clip {
            Some(name) => find_clip(&rig_clip_names, name),
            None => Some(0),
        };
        let Some(index) = wanted.and_then(|wanted| rig.clips.clone().nth(wanted)) else {
            continue;
        };
        let clip = match clips.entry(index) {
            Entry::Occupied(loaded) => loaded.into_mut(),
            Entry::Vacant(entry) => entry.insert(pack.clip(index)?),
        };
        nodes[rig.nodes.start as usize..rig.nodes.end as usize]
            .pose(clip, pose_time.time.unwrap_or(clip.start.into()));
    }
    Ok(Some(nodes))
}
