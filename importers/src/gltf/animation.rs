//! Imports glTF animations as clips, and reads the inverse bind matrices of skins.

use cookhouse_formats::animation::{
    CameraValue, Clip, Interpolation, ParameterTrack, Property, Track,
};
use glam::{DAffine3, Mat4};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::lookup::{item, label};
use super::parameters::Parameters;
use super::pointer::Pointer;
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
    let document = buffers.document;
    let nodes = document.nodes.iter().zip(imported);
    let nodes = nodes.filter_map(|(source, imported)| Some((source, imported.as_ref()?.node)));
    let parameters = Parameters::import(document, nodes, builder)?;
    for (index, source) in document.animations.iter().enumerate() {
        let mut reader = ClipReader {
            imported,
            parameters: &parameters,
            buffers,
            builder,
            tracks: Vec::new(),
            parameter_tracks: Vec::new(),
        };
        for (channel_index, channel) in source.channels.iter().enumerate() {
            reader.read_channel(source, channel).map_err(|error| {
                let animation = label("animation", index, &source.name);
                error.context(format!("{animation}: channel {channel_index}"))
            })?;
        }
        let clip = Clip::with_parameters(reader.tracks, reader.parameter_tracks);
        builder.add_clip(&source.name, clip);
    }
    Ok(())
}

/// Collects the tracks of one animation.
struct ClipReader<'a, 'data> {
    imported: &'a [Option<ImportedNode>],
    parameters: &'a Parameters,
    buffers: &'a Buffers<'data>,
    builder: &'a mut ModelBuilder,
    tracks: Vec<Track>,
    parameter_tracks: Vec<ParameterTrack>,
}

impl ClipReader<'_, '_> {
    /// Adds a track for each node or parameter of the model that the channel drives.
    fn read_channel(
        &mut self,
        source: &schema::Animation,
        channel: &schema::Channel,
    ) -> Result<()> {
        let sampler = || item(&source.samplers, channel.sampler, "sampler");
        let is_read = match Pointer::of(&channel.target) {
            Some(Pointer::Node(node, path)) => {
                return self.read_node_channel(node, path, None, sampler()?);
            }
            Some(Pointer::MorphWeight { node, morph }) => {
                return self.read_node_channel(node, "weights", Some(morph), sampler()?);
            }
            Some(pointer) => self.read_parameter_channel(&pointer, sampler()?)?,
            None => false,
        };
        if !is_read {
            let pointer = &channel.target.extensions.animation_pointer.pointer;
            self.builder.warn(format!(
                "the animation of {pointer:?} is left out: the model has no such value to animate"
            ));
        }
        Ok(())
    }

    /// With `morph`, the path `weights` stands for that morph's weight alone.
    fn read_node_channel(
        &mut self,
        node: usize,
        path: &str,
        morph: Option<u32>,
        sampler: &schema::AnimationSampler,
    ) -> Result<()> {
        let Some(imported) = item(self.imported, node, "node")? else {
            return Ok(());
        };
        let target_node = std::slice::from_ref(&imported.node);
        let (property, nodes) = match path {
            "translation" => (Property::Translation, target_node),
            "rotation" => (Property::Rotation, target_node),
            "scale" => (Property::Scale, target_node),
            "weights" => {
                let (first, count) = match morph {
                    Some(morph) => (morph, 1),
                    None => (0, imported.morph_count as u32),
                };
                let property = Property::Weights { first, count };
                (property, imported.morph_nodes.as_slice())
            }
            path => bail!("the path {path:?} is unknown"),
        };
        let interpolation = interpolation_of(sampler)?;
        // The weights of all morphs are one accessor of scalars.
        let width = if path == "weights" {
            1
        } else {
            property.width()
        };
        for &node in nodes {
            let values = self.read_floats(sampler.output, width)?;
            let times = self.read_floats(sampler.input, 1)?;
            let track = Track::new(node, property, interpolation, times, values);
            self.tracks.push(track.map_err(ImportError::new)?);
        }
        Ok(())
    }

    /// Returns whether `pointer` drives any of the model's parameters.
    fn read_parameter_channel(
        &mut self,
        pointer: &Pointer,
        sampler: &schema::AnimationSampler,
    ) -> Result<bool> {
        let driven = self.parameters.driven_by(pointer);
        for &(parameter, width) in &driven {
            let mut values = self.read_floats(sampler.output, width)?;
            if let Pointer::Camera(_, CameraValue::Height) = pointer {
                // `ymag` is half of the view's height.
                for value in &mut values {
                    *value *= 2.0;
                }
            }
            let times = self.read_floats(sampler.input, 1)?;
            let interpolation = interpolation_of(sampler)?;
            let track = ParameterTrack::new(parameter, width as u32, interpolation, times, values);
            self.parameter_tracks.push(track.map_err(ImportError::new)?);
        }
        Ok(!driven.is_empty())
    }

    /// Reads an accessor whose elements have `width` components, from 1 to 4.
    fn read_floats(&mut self, index: usize, width: usize) -> Result<Vec<f32>> {
        let accessor = Accessor::open(self.buffers, index, width..=width)?;
        self.builder.count_animation(accessor.count * width)?;
        Ok(match width {
            1 => accessor.to_floats::<1>()?.into_flattened(),
            2 => accessor.to_floats::<2>()?.into_flattened(),
            3 => accessor.to_floats::<3>()?.into_flattened(),
            _ => accessor.to_floats::<4>()?.into_flattened(),
        })
    }
}

fn interpolation_of(sampler: &schema::AnimationSampler) -> Result<Interpolation> {
    Ok(match sampler.interpolation.as_deref() {
        None | Some("LINEAR") => Interpolation::Linear,
        Some("STEP") => Interpolation::Step,
        Some("CUBICSPLINE") => Interpolation::Cubic,
        Some(other) => bail!("the interpolation {other:?} is unknown"),
    })
}
