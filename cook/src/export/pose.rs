//! The scene's nodes at a moment of a clip.

use std::collections::hash_map::{Entry, HashMap};

use anyhow::Result;
use cookhouse_formats::animation::{Pose, find_clip};
use cookhouse_formats::pack::Pack;
use cookhouse_formats::scene::Node;

/// When to pose a scene. The default is the pose that its files were saved in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Moment {
    /// Each model that has a clip of this name plays it. If absent, each plays its first.
    pub clip: Option<String>,
    /// Seconds on the source's timeline; the clip's start if absent.
    pub time: Option<f64>,
}

/// `None` for the default pose.
pub(super) fn nodes(pack: &Pack, moment: &Moment) -> Result<Option<Vec<Node>>> {
    let manifest = pack.manifest();
    let names = || manifest.clips.iter().map(|clip| clip.name.as_str());
    if let Some(name) = moment
        .clip
        .as_ref()
        .filter(|name| find_clip(&names().collect::<Vec<_>>(), name).is_none())
    {
        return Err(super::no_such(pack, "clip", name, names()));
    }
    if *moment == Moment::default() {
        return Ok(None);
    }
    let mut nodes = manifest.scene.nodes.clone();
    let mut clips = HashMap::new();
    for rig in &manifest.scene.rigs {
        let own: Vec<&str> = names()
            .take(rig.clips.end as usize)
            .skip(rig.clips.start as usize)
            .collect();
        let wanted = moment
            .clip
            .as_ref()
            .map_or(Some(0), |name| find_clip(&own, name));
        let Some(index) = wanted.and_then(|wanted| rig.clips.clone().nth(wanted)) else {
            continue;
        };
        let clip = match clips.entry(index) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(entry) => entry.insert(pack.clip(index)?),
        };
        nodes[rig.nodes.start as usize..rig.nodes.end as usize]
            .pose(clip, moment.time.unwrap_or(clip.start.into()));
    }
    Ok(Some(nodes))
}
