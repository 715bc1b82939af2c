//! Shows clips that the settings pick, and draws skeletons.

use cookhouse_formats::animation::{Posture, Role, Side};
use cookhouse_formats::settings::AnimationSettings;
use glam::DVec3;

use super::cast::Repertoire;
use super::playback::{Clock, Space};
use crate::{Line, NodeId, World};

/// sRGB.
const LEFT: [u8; 4] = [60, 150, 255, 255];
const RIGHT: [u8; 4] = [255, 60, 50, 255];
const TRUNK: [u8; 4] = [255, 220, 40, 255];
const OTHER: [u8; 4] = [255, 255, 255, 255];

/// The pose that the settings pick, if the rig has their clip, after `seconds` more on `clock`.
pub(super) fn preview(
    repertoire: &Repertoire,
    settings: &AnimationSettings,
    clock: &mut Option<Clock>,
    seconds: f64,
) -> Option<Posture> {
    let first = repertoire.find(&settings.clip)?;
    let second = repertoire.find(&settings.blend_clip);
    let second = second.filter(|_| !settings.blend_clip.is_empty());
    if let (Some(time), None) = (settings.time, second) {
        return Some(repertoire.sample(first, time.into()));
    }
    let clips = [(first, Some(0.0))]
        .into_iter()
        .chain(second.map(|second| (second, Some(1.0))));
    let space = Space::of(clips.collect(), true, repertoire);
    let clip = &repertoire.clips[first];
    let at = |phase: f64| space.clock_at(repertoire, space.mix(repertoire, 0.0, 1.0), phase);
    let mix = space.mix(repertoire, settings.blend.into(), 1.0);
    let now = match settings.time {
        Some(time) => {
            at((f64::from(time - clip.start) / clip.seconds().max(1e-9)).clamp(0.0, 1.0 - 1e-9))
        }
        None => space.advance(
            repertoire,
            mix,
            clock.unwrap_or_else(|| at(0.0)),
            seconds,
            0.0,
        ),
    };
    Some(space.posture(repertoire, mix, *clock.insert(now)))
}

impl World {
    /// A line from each bone to its parent, and a cross at each joint.
    pub fn skeleton_lines(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        for rig in &self.scene.rigs {
            let Some(skeleton) = rig
                .skeleton
                .map(|index| &self.scene.skeletons[index as usize])
            else {
                continue;
            };
            let node = |bone: usize| NodeId(rig.nodes.start + bone as u32);
            let mut colors = vec![OTHER; skeleton.bones.len()];
            for (role, &bone) in &skeleton.roles {
                colors[bone as usize] = match role {
                    Role::Limb(Side::Left, _) | Role::Finger(Side::Left, ..) => LEFT,
                    Role::Limb(Side::Right, _) | Role::Finger(Side::Right, ..) => RIGHT,
                    _ => TRUNK,
                };
            }
            let is_bone = |bone: &usize| self.node(node(*bone)).mesh.is_none();
            for bone in (0..skeleton.bones.len()).filter(is_bone) {
                let size = 0.004 * skeleton.size * self.parent_to_world(node(0)).y_axis.length();
                let place = self.to_world(node(bone)).translation;
                let cross = DVec3::AXES.map(|axis| [place - axis * size, place + axis * size]);
                lines.extend(cross.map(|ends| Line {
                    ends,
                    color: colors[bone],
                }));
                if let Some(parent) = skeleton.parent(bone) {
                    lines.push(Line {
                        ends: [self.to_world(node(parent)).translation, place],
                        color: colors[parent],
                    });
                }
            }
        }
        lines
    }
}
