//! Imports glTF animations as clips, and reads the inverse bind matrices of skins.

use cookhouse_formats::animation::{Clip, Interpolation, Property, Track};
use glam::{DAffine3, Mat4};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::lookup::{item, label};
use super::schema;
use crate::builder::ModelBuilder;
use crate::error::{ImportError, Result, bail, ensure};

/// Where one of the file's nodes is in the model.
#[derive(Clone)]
pub(super) struct ImportedNode {
    pub(super) node: u32,
    /// The nodes that carry its mesh, if the mesh has morphs. Instancing makes several.
    pub(super) morph_nodes: Vec<u32>,
    pub(super) morph_count: usize,
}

impl ImportedNode {
    pub(super) fn without_morphs(node: u32) -> Self {
        Self {
            node,
            morph_nodes: Vec::new(),
            morph_count: 0,
        }
    }
}

/// For each of a skin's joints, the transform from the mesh to the joint's space.
pub(super) fn inverse_bind_matrices(
    skin: &schema::Skin,
    buffers: &Buffers,
) -> Result<Vec<DAffine3>> {
    let joints = skin.joints.len();
    let Some(index) = skin.inverse_bind_matrices else {
        return Ok(vec![DAffine3::IDENTITY; joints]);
    };
    let matrices = Accessor::open(buffers, index, 16..=16)?.to_floats()?;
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

/// Adds each of the file's animations to the model as a clip. `imported` has an entry for each of
/// the file's nodes, which is `None` for a node that is not in the model.
pub(super) fn import(
    imported: &[Option<ImportedNode>],
    buffers: &Buffers,
    builder: &mut ModelBuilder,
) -> Result<()> {
    for (index, source) in buffers.document.animations.iter().enumerate() {
        let mut tracks = Vec::new();
        for (channel_index, channel) in source.channels.iter().enumerate() {
            let location = || {
                format!(
                    "{}: channel {channel_index}",
                    label("animation", index, &source.name)
                )
            };
            let channel_tracks = read_channel(source, channel, imported, buffers, builder)
                .map_err(|error| error.context(location()))?;
            tracks.extend(channel_tracks);
        }
        builder.add_clip(&source.name, Clip::new(tracks));
    }
    Ok(())
}

/// Returns a track for each node of the model that the channel drives.
fn read_channel(
    source: &schema::Animation,
    channel: &schema::Channel,
    imported: &[Option<ImportedNode>],
    buffers: &Buffers,
    builder: &mut ModelBuilder,
) -> Result<Vec<Track>> {
    let Some(node) = channel.target.node else {
        builder.warn("animation of anything but nodes is left out");
        return Ok(Vec::new());
    };
    let Some(imported) = item(imported, node, "node")? else {
        return Ok(Vec::new());
    };
    let target_node = std::slice::from_ref(&imported.node);
    let (property, nodes) = match channel.target.path.as_str() {
        "translation" => (Property::Translation, target_node),
        "rotation" => (Property::Rotation, target_node),
        "scale" => (Property::Scale, target_node),
        "weights" => (
            Property::Weights {
                first: 0,
                count: imported.morph_count as u32,
            },
            imported.morph_nodes.as_slice(),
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
    let mut tracks = Vec::new();
    for &node in nodes {
        let values = match property {
            Property::Weights { .. } => read_floats::<1>(sampler.output, buffers, builder)?,
            Property::Rotation => read_floats::<4>(sampler.output, buffers, builder)?,
            _ => read_floats::<3>(sampler.output, buffers, builder)?,
        };
        let times = read_floats::<1>(sampler.input, buffers, builder)?;
        let track = Track::new(node, property, interpolation, times, values);
        tracks.push(track.map_err(ImportError::new)?);
    }
    Ok(tracks)
}

fn read_floats<const N: usize>(
    index: usize,
    buffers: &Buffers,
    builder: &mut ModelBuilder,
) -> Result<Vec<f32>> {
    let accessor = Accessor::open(buffers, index, N..=N)?;
    builder.count_animation(accessor.count * N)?;
    Ok(accessor.to_floats::<N>()?.into_flattened())
}
