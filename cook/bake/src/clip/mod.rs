//! Clips: the skeletons that they drive, their move to another skeleton, their gait and their compression.

mod bind;
mod compress;
mod gait;
mod retarget;
mod roles;

use cookhouse_formats::animation::{Clip, Skeleton};

use crate::{BakeError, Recipe};
pub use bind::skeleton;
pub use roles::find_roles;

/// The recipe of [`skeleton`], [`bake`] and [`bake_retargeted`].
pub const RECIPE: Recipe = Recipe {
    name: "clip",
    version: 3,
    tools: "",
};

/// The error that is allowed unless another is given, as a share of the model's size.
const USUAL_ERROR: f64 = 1e-4;

/// Samples a second, where a clip is looked at from end to end.
const RATE: f64 = 60.0;

/// Builds the artefact. Its skin strays from the source's by `error` metres at most.
pub fn bake(source: &Clip, skeleton: &Skeleton, error: Option<f32>) -> Vec<u8> {
    let mut clip = compress::compress(
        source,
        skeleton,
        error.map_or(USUAL_ERROR * skeleton.size, f64::from),
    );
    clip.gait = gait::of(&clip, skeleton);
    clip.write()
}

/// Builds the artefact of a clip that was made for another skeleton. `rig`, if there is one, has the bones of
/// `source` by name, and stands in for it as the skeleton that the clip was made on.
pub fn bake_retargeted(
    clip: &Clip,
    source: &Skeleton,
    rig: Option<&Skeleton>,
    target: &Skeleton,
    error: Option<f32>,
) -> Result<Vec<u8>, BakeError> {
    let on_rig = rig.map(|rig| retarget::by_name(clip, source, rig));
    if on_rig
        .as_ref()
        .is_some_and(|own| own.tracks.is_empty() && !clip.tracks.is_empty())
    {
        return Err(BakeError::Clip(
            "its `rig` has none of the bones that it moves".into(),
        ));
    }
    Ok(bake(
        &retarget::retarget(
            on_rig.as_ref().unwrap_or(clip),
            rig.unwrap_or(source),
            target,
        )?,
        target,
        error,
    ))
}

/// Even phases from 0 to 1: [`RATE`] a second, but `most` steps at most.
fn phases(clip: &Clip, most: usize) -> Vec<f64> {
    let steps = ((clip.seconds() * RATE).round() as usize).min(most).max(4);
    (0..=steps).map(|step| step as f64 / steps as f64).collect()
}
