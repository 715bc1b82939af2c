//! Animation clips: skeleton extraction, retargeting, gait analysis and compression.

mod bind;
mod bone_names;
mod compress;
mod gait;
mod key_reduction;
mod names;
mod retarget;
mod rig_map;
mod roles;
mod sampling;

use cookhouse_formats::animation::{Clip, Skeleton};

use crate::{BakeError, Recipe};
pub use bind::skeleton;
pub use roles::find_roles;

/// The recipe of [`skeleton`], [`bake`] and [`bake_retargeted`].
pub const RECIPE: Recipe = Recipe {
    name: "clip",
    version: 4,
    tools: "",
};

/// The error that is allowed if the caller passes no `error`, as a fraction of the model's size.
const DEFAULT_RELATIVE_ERROR: f64 = 1e-4;

/// Builds the artefact. Compression moves no skinned vertex by more than `error` metres.
pub fn bake(source: &Clip, skeleton: &Skeleton, error: Option<f32>) -> Vec<u8> {
    let max_error = error.map_or(DEFAULT_RELATIVE_ERROR * skeleton.size, f64::from);
    let mut clip = compress::compress(source, skeleton, max_error);
    clip.gait = gait::analyze(&clip, skeleton);
    clip.write()
}

/// Builds the artefact of a clip that was made for another skeleton. `rig` is an optional skeleton
/// with the same bone names as `source`. If it is given, the clip is treated as authored on `rig`
/// instead.
pub fn bake_retargeted(
    clip: &Clip,
    source: &Skeleton,
    rig: Option<&Skeleton>,
    target: &Skeleton,
    error: Option<f32>,
) -> Result<Vec<u8>, BakeError> {
    let retargeted = match rig {
        None => retarget::retarget(clip, source, target)?,
        Some(rig) => {
            let on_rig = retarget::remap_by_name(clip, source, rig);
            if on_rig.tracks.is_empty() && !clip.tracks.is_empty() {
                return Err(BakeError::Clip(
                    "its `rig` has none of the bones that it moves".into(),
                ));
            }
            retarget::retarget(&on_rig, rig, target)?
        }
    };
    Ok(bake(&retargeted, target, error))
}
