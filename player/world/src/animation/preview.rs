//! Plays the clips that the `animation` settings pick, in place of a model's state machine.

use cookhouse_formats::animation::SkeletonPose;
use cookhouse_settings::AnimationSettings;

use super::blend_space::{BlendSpace, Clock};
use super::clip_set::ClipSet;
use super::{EPSILON, MIN_DIVISOR};

/// Advances `clock` by `seconds` and returns the pose, if the rig has the clip that is picked.
pub(crate) fn preview_pose(
    clip_set: &ClipSet,
    settings: &AnimationSettings,
    clock: &mut Option<Clock>,
    seconds: f64,
) -> Option<SkeletonPose> {
    let main_clip = clip_set.find(&settings.clip)?;
    // The two clips lie at 0 and 1 in a blend space, whose parameter is the setting `blend`. The
    // scale of 1 below has no effect, as both positions are given.
    let mut clips = vec![(main_clip, Some(0.0))];
    if !settings.blend_clip.is_empty()
        && let Some(blend_clip) = clip_set.find(&settings.blend_clip)
    {
        clips.push((blend_clip, Some(1.0)));
    } else if let Some(time) = settings.time {
        return Some(clip_set.sample(main_clip, time.into()));
    }

    let space = BlendSpace::from_clips(&clips, true, clip_set);
    let main_only = space.weights(clip_set, 0.0, 1.0);
    let weights = space.weights(clip_set, settings.blend.into(), 1.0);
    let now = if let Some(time) = settings.time {
        let clip = &clip_set.clips[main_clip];
        let phase = f64::from(time - clip.start) / clip.seconds().max(MIN_DIVISOR);
        space.clock_at_phase(clip_set, main_only, phase.clamp(0.0, 1.0 - EPSILON))
    } else {
        let start = clock.unwrap_or_else(|| space.clock_at_phase(clip_set, main_only, 0.0));
        space.advance(clip_set, weights, start, seconds, 0.0)
    };
    *clock = Some(now);
    Some(space.pose(clip_set, weights, now))
}
