//! Finds the values of materials, lights and cameras that a file's animations drive.

use std::collections::{BTreeMap, BTreeSet};

use cookhouse_formats::animation::{MaterialValue, Parameter, ParameterTarget};
use glam::Vec4;

use super::lookup::item;
use super::material::read_factors;
use super::pointer::Pointer;
use super::schema::{self, Document};
use crate::builder::ModelBuilder;
use crate::error::{Result, ensure};

fn pointers(document: &Document) -> impl Iterator<Item = Pointer<'_>> {
    let channels = document.animations.iter().flat_map(|clip| &clip.channels);
    channels.filter_map(|channel| Pointer::of(&channel.target))
}

/// The file's indices of the materials that it animates.
pub(super) fn animated_materials(document: &Document) -> BTreeSet<usize> {
    let material = |pointer| match pointer {
        Pointer::Material(index, _) => Some(index),
        _ => None,
    };
    pointers(document).filter_map(material).collect()
}

/// The model's parameters, with their values at rest.
#[derive(Default)]
pub(super) struct Parameters {
    rest_values: BTreeMap<ParameterTarget, Vec<f32>>,
    /// The keys of `rest_values`. A parameter's index is its position here.
    targets: Vec<ParameterTarget>,
    /// The model's nodes that use each of the file's lights.
    light_nodes: BTreeMap<usize, Vec<u32>>,
    /// The model's nodes that use each of the file's cameras.
    camera_nodes: BTreeMap<usize, Vec<u32>>,
}

impl Parameters {
    /// Gives the model its parameters. `nodes` pairs each imported node of the file with its index
    /// in the model.
    pub(super) fn import<'a>(
        document: &Document,
        nodes: impl Iterator<Item = (&'a schema::Node, u32)>,
        builder: &mut ModelBuilder,
    ) -> Result<Self> {
        let mut parameters = Self::default();
        for (source, node) in nodes {
            if let Some(light_use) = &source.extensions.punctual {
                let users = parameters.light_nodes.entry(light_use.light);
                users.or_default().push(node);
            }
            if let Some(camera) = source.camera {
                let users = parameters.camera_nodes.entry(camera);
                users.or_default().push(node);
            }
        }
        for pointer in pointers(document) {
            let targets = parameters.targets_of(&pointer);
            builder.count_animation(targets.len())?;
            for target in targets {
                parameters.add(target, document, builder)?;
            }
        }
        let mut list = Vec::new();
        for (&target, components) in &parameters.rest_values {
            let mut rest = Vec4::ZERO;
            rest.as_mut()[..components.len()].copy_from_slice(components);
            ensure!(rest.is_finite(), "an animated value is not finite");
            list.push(Parameter { target, rest });
            parameters.targets.push(target);
        }
        builder.set_parameters(list);
        Ok(parameters)
    }

    /// The index and the number of components of each parameter that `pointer` drives.
    pub(super) fn driven_by(&self, pointer: &Pointer) -> Vec<(u32, usize)> {
        let listed = |target| {
            let index = self.targets.binary_search(&target).ok()?;
            Some((index as u32, self.rest_values[&target].len()))
        };
        let targets = self.targets_of(pointer);
        targets.into_iter().filter_map(listed).collect()
    }

    fn targets_of(&self, pointer: &Pointer) -> Vec<ParameterTarget> {
        match *pointer {
            Pointer::Material(index, ref values) => values
                .iter()
                .map(|&value| ParameterTarget::Material(index as u32, value))
                .collect(),
            Pointer::Light(index, value) => {
                let nodes = self.light_nodes.get(&index).into_iter().flatten();
                nodes
                    .map(|&node| ParameterTarget::Light(node, value))
                    .collect()
            }
            Pointer::Camera(index, value) => {
                let nodes = self.camera_nodes.get(&index).into_iter().flatten();
                nodes
                    .map(|&node| ParameterTarget::Camera(node, value))
                    .collect()
            }
            Pointer::Node(..) | Pointer::MorphWeight { .. } => Vec::new(),
        }
    }

    /// Lists `target`, unless the model has no such value.
    fn add(
        &mut self,
        target: ParameterTarget,
        document: &Document,
        builder: &ModelBuilder,
    ) -> Result<()> {
        let rest = match target {
            ParameterTarget::Material(index, value) => {
                let source = item(&document.materials, index as usize, "material")?;
                for (value, rest) in material_rest_values(source, value)? {
                    let target = ParameterTarget::Material(index, value);
                    self.rest_values.insert(target, rest);
                }
                return Ok(());
            }
            ParameterTarget::Light(node, value) => {
                let light = builder.node(node).light;
                light.and_then(|mut light| Some(value.field(&mut light)?.to_vec()))
            }
            ParameterTarget::Camera(node, value) => {
                let camera = builder.node(node).camera;
                camera.and_then(|mut camera| Some(value.field(&mut camera)?.to_vec()))
            }
            _ => None,
        };
        if let Some(rest) = rest {
            self.rest_values.insert(target, rest);
        }
        Ok(())
    }
}

/// The file's own value for `value`, and for the others that make up one field with it.
fn material_rest_values(
    source: &schema::Material,
    value: MaterialValue,
) -> Result<Vec<(MaterialValue, Vec<f32>)>> {
    let (mut material, textures) = read_factors(source, true)?;
    Ok(match value {
        MaterialValue::EmissiveColor | MaterialValue::EmissiveStrength => {
            let strength = source.extensions.emission.emissive_strength.unwrap_or(1.0);
            vec![
                (MaterialValue::EmissiveColor, source.emissive_factor.into()),
                (MaterialValue::EmissiveStrength, vec![strength]),
            ]
        }
        MaterialValue::TextureScale(slot)
        | MaterialValue::TextureRotation(slot)
        | MaterialValue::TextureOffset(slot) => {
            let Some(texture) = textures.0.iter().find(|texture| texture.slot == slot) else {
                return Ok(Vec::new());
            };
            let identity = schema::TextureTransform::default();
            let transform = texture.info.extensions.transform.as_ref();
            let transform = transform.unwrap_or(&identity);
            let scale = transform.scale.unwrap_or([1.0; 2]);
            vec![
                (MaterialValue::TextureScale(slot), scale.into()),
                (
                    MaterialValue::TextureRotation(slot),
                    vec![transform.rotation],
                ),
                (MaterialValue::TextureOffset(slot), transform.offset.into()),
            ]
        }
        _ => match value.field(&mut material) {
            Some(field) => vec![(value, field.to_vec())],
            None => Vec::new(),
        },
    })
}
