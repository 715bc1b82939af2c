//! Animation clips and their keys.

use std::ffi::c_char;

use cookhouse_formats::animation::{Clip, Interpolation, Property, Track};
use cookhouse_formats::pack::AssetKind;

use crate::asset::asset_of_kind;
use crate::error::{Fallible, required};
use crate::library::CookhouseLibrary;
use crate::result::{Arena, new_result};

/// What the library needs to sample a clip.
pub struct CookhouseClipState(pub(crate) Clip);

/// What a track animates.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CookhouseProperty {
    /// The translation.
    Translation,
    /// The rotation, as a quaternion: x, y, z, w.
    Rotation,
    /// The scale.
    Scale,
    /// A range of the morph weights of the node's mesh.
    Weights,
}

/// How a track moves from one key to the next, as glTF defines it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CookhouseInterpolation {
    /// Each value is held until the next key.
    Step,
    /// Values are interpolated linearly, and rotations along the shorter arc.
    Linear,
    /// A Hermite spline. Each key is an incoming tangent, a value and an outgoing tangent.
    Cubic,
}

/// One property of one node, over time.
#[repr(C)]
pub struct CookhouseTrack {
    /// The node, counted from the rig's first node. Skip the track if the rig has no such node.
    pub node: u32,
    /// What it animates.
    pub property: CookhouseProperty,
    /// For weights, the first morph that it drives.
    pub first_morph: u32,
    /// How it moves between keys.
    pub interpolation: CookhouseInterpolation,
    /// Each key's time in seconds.
    pub times: *const f32,
    /// The length of that array.
    pub key_count: usize,
    /// The keys, end to end.
    pub values: *const f32,
    /// The number of floats in one key.
    pub floats_per_key: usize,
}

/// An animation clip.
#[repr(C)]
pub struct CookhouseClip {
    /// What the source calls it, such as `Walk`.
    pub name: *const c_char,
    /// When it starts, in seconds on the source's timeline.
    pub start: f32,
    /// When it ends.
    pub end: f32,
    /// The tracks, for a program that samples them itself.
    pub tracks: *const CookhouseTrack,
    /// The length of that array.
    pub track_count: usize,
    /// For the library's use.
    pub(crate) state: Box<CookhouseClipState>,
}

/// Reads and verifies a clip. Returns a result, or null.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_read_clip(
    library: Option<&CookhouseLibrary>,
    id: u64,
) -> *const CookhouseClip {
    new_result(|arena| {
        let CookhouseLibrary(library) = required(library, "library")?;
        let asset = asset_of_kind(library, id, &[AssetKind::Clip])?;
        let (clip, _) = library.read(&asset, Clip::open)?;
        let mut tracks = Vec::new();
        for track in &clip.tracks {
            tracks.push(convert_track(track, arena)?);
        }
        Ok(CookhouseClip {
            name: arena.text(asset.label),
            start: clip.start,
            end: clip.end,
            track_count: tracks.len(),
            tracks: arena.array(tracks),
            state: Box::new(CookhouseClipState(clip)),
        })
    })
}

fn convert_track(track: &Track, arena: &mut Arena) -> Fallible<CookhouseTrack> {
    let mut first_morph = 0;
    let property = match track.property {
        Property::Translation => CookhouseProperty::Translation,
        Property::Rotation => CookhouseProperty::Rotation,
        Property::Scale => CookhouseProperty::Scale,
        Property::Weights { first, .. } => {
            first_morph = first;
            CookhouseProperty::Weights
        }
        other => return Err(format!("the C library does not know the property {other:?}").into()),
    };
    let interpolation = match track.interpolation {
        Interpolation::Step => CookhouseInterpolation::Step,
        Interpolation::Linear => CookhouseInterpolation::Linear,
        Interpolation::Cubic => CookhouseInterpolation::Cubic,
        other => return Err(format!("the C library does not know the curve {other:?}").into()),
    };
    Ok(CookhouseTrack {
        node: track.node,
        property,
        first_morph,
        interpolation,
        times: arena.array(track.times.as_slice()),
        key_count: track.times.len(),
        values: arena.array(track.values.as_slice()),
        floats_per_key: track.numbers_per_key(),
    })
}
