//! glTF animations as clips, and the bind matrices of skins.

use cookhouse_formats::animation::{Clip, Interpolation, Property, Track};
use glam::{DAffine3, Mat4};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::{item, label, schema};
use crate::builder::Builder;
use crate::error::{ImportError, Result, bail, ensure};

/// Where one of the file's nodes is in the model.
#[derive(Clone)]
pub(super) struct Placed {
    pub(super) node: u32,
    /// The nodes that hold its mesh, if that has morphs, and the number of those.
    pub(super) morphed: Vec<u32>,
    pub(super) morphs: usize,
}

/// For each of a skin's joints, the map from the mesh to the joint's space.
pub(super) fn inverse_binds(skin: &schema::Skin, buffers: &Buffers) -> Result<Vec<DAffine3>> {
    let joints = skin.joints.len();
    let Some(index) = skin.inverse_bind_matrices else {
        return Ok(vec![DAffine3::IDENTITY; joints]);
    };
    let matrices = Accessor::open(buffers, index, 16..=16)?.floats()?;
    ensure!(
        matrices.len() >= joints,
        "there are {} bind matrices for {joints} joints",
        matrices.len()
    );
    Ok(matrices[..joints]
        .iter()
        .map(|matrix| DAffine3::from_mat4(Mat4::from_cols_array(matrix).as_dmat4()))
        .collect())
}

/// `placed` has an entry for each of the file's nodes.
pub(super) fn import(
    placed: &[Option<Placed>],
    buffers: &Buffers,
    builder: &mut Builder,
) -> Result<()> {
    for (index, source) in buffers.document.animations.iter().enumerate() {
        let mut tracks = Vec::new();
        for (at, channel) in source.channels.iter().enumerate() {
            let place = || format!("{}: channel {at}", label("animation", index, &source.name));
            tracks.extend(
                read(source, channel, placed, buffers, builder)
                    .map_err(|error| error.within(place()))?,
            );
        }
        builder.clip(&source.name, Clip::new(tracks));
    }
    Ok(())
}

fn read(
    source: &schema::Animation,
    channel: &schema::Channel,
    placed: &[Option<Placed>],
    buffers: &Buffers,
    builder: &mut Builder,
) -> Result<Vec<Track>> {
    let Some(node) = channel.target.node else {
        builder.warn("animation of anything but nodes is left out");
        return Ok(Vec::new());
    };
    let Some(placed) = item(placed, node, "node")? else {
        return Ok(Vec::new());
    };
    let own = std::slice::from_ref(&placed.node);
    let (property, nodes) = match channel.target.path.as_str() {
        "translation" => (Property::Translation, own),
        "rotation" => (Property::Rotation, own),
        "scale" => (Property::Scale, own),
        "weights" => (
            Property::Weights {
                first: 0,
                count: placed.morphs as u32,
            },
            placed.morphed.as_slice(),
        ),
        path => bail!("the path {path:?} is unknown"),
    };
    let sampler = item(&source.samplers, channel.sampler, "sampler")?;
    let interpolation = match sampler.interpolation.as_deref() {
        None | Some("LINEAR") => Interpolation::Linear,
        Some("STEP") => Interpolation::Step,
        Some("CUBICSPLINE") => Interpolation::Cubic,
        Some(other) => bail!("the interpolation {other:?} is unknown"),
    };
    let track = |&node: &u32| {
        let values = match property {
            Property::Weights { .. } => numbers::<1>(sampler.output, buffers, builder)?,
            Property::Rotation => numbers::<4>(sampler.output, buffers, builder)?,
            _ => numbers::<3>(sampler.output, buffers, builder)?,
        };
        let times = numbers::<1>(sampler.input, buffers, builder)?;
        Track::new(node, property, interpolation, times, values).map_err(ImportError::new)
    };
    nodes.iter().map(track).collect()
}

fn numbers<const N: usize>(
    index: usize,
    buffers: &Buffers,
    builder: &mut Builder,
) -> Result<Vec<f32>> {
    let accessor = Accessor::open(buffers, index, N..=N)?;
    builder.claim_animation(accessor.count * N)?;
    Ok(accessor.floats::<N>()?.into_flattened())
}
