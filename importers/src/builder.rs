//! Collects a [`Model`] and keeps the promises that its documentation makes, for every format.

use std::collections::BTreeMap;

use cookhouse_formats::scene::{AlphaMode, Camera, Light, LightKind, Material, Node};
use glam::{Affine2, DAffine3};

use crate::error::{Result, ensure};
use crate::{Image, ImageSource, Mesh, Model, limits, paths};

/// A model in the making.
#[derive(Default)]
pub(crate) struct Builder {
    model: Model,
    /// Each node's depth and node-to-world transform.
    places: Vec<(u64, DAffine3)>,
    image_files: BTreeMap<String, u32>,
    default_material: Option<u32>,
    triangles: u64,
    vertices: u64,
    placed_parts: u64,
    embedded_bytes: u64,
    unlisted_warnings: u64,
}

impl Builder {
    /// Notes something left out or guessed, once.
    pub(crate) fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if self.model.warnings.contains(&warning) {
            return;
        }
        if self.model.warnings.len() < limits::WARNINGS {
            self.model.warnings.push(warning);
        } else {
            self.unlisted_warnings += 1;
        }
    }

    /// Counts geometry against the limits. Readers call this before they allocate it.
    pub(crate) fn claim_geometry(&mut self, triangles: usize, vertices: usize) -> Result<()> {
        limits::TRIANGLES.add(&mut self.triangles, triangles)?;
        limits::VERTICES.add(&mut self.vertices, vertices)
    }

    /// Checks that `more` nodes would fit.
    pub(crate) fn expect_nodes(&self, more: usize) -> Result<()> {
        limits::NODES.check(self.model.nodes.len().saturating_add(more) as u64)
    }

    /// Adds a node whose parent is already there. An unusable camera or light is dropped.
    pub(crate) fn node(&mut self, mut node: Node) -> Result<u32> {
        self.expect_nodes(1)?;
        limits::PLACED_PARTS.add(&mut self.placed_parts, node.mesh.as_ref().map_or(0, |mesh| mesh.materials.len()))?;
        let (above, parent) = node.parent.map_or((0, DAffine3::IDENTITY), |parent| self.places[parent as usize]);
        limits::NESTING.check(above + 1)?;
        // A non-finite local transform always spoils the product, and the GPU gets single precision.
        let world = parent * node.transform.affine();
        ensure!(world.to_cols_array().iter().all(|&value| (value as f32).is_finite()), "the transform is not finite");

        if let Some(Err(fault)) = node.camera.as_ref().map(Camera::check) {
            self.warn(format!("the camera of node {:?} is left out: {fault}", node.name));
            node.camera = None;
        }
        if let Some(Err(fault)) = node.light.as_ref().map(check_light) {
            self.warn(format!("the light of node {:?} is left out: {fault}", node.name));
            node.light = None;
        }
        self.places.push((above + 1, world));
        Ok(push(&mut self.model.nodes, node))
    }

    /// Adds a mesh that has triangles. Positions must be finite; other attributes are mended.
    pub(crate) fn mesh(&mut self, mut mesh: Mesh) -> Result<u32> {
        ensure!(all_finite(mesh.positions.as_flattened()), "a vertex position is not finite");
        let [first, second] = &mut mesh.uvs;
        let mended = [
            ("normals", mend(&mut mesh.normals, 0.0)),
            ("tangents", mend(&mut mesh.tangents, 0.0)),
            ("texture coordinates", mend(first, 0.0) | mend(second, 0.0)),
            ("colours", mend(&mut mesh.colors, 1.0)),
        ];
        for (attribute, _) in mended.iter().filter(|(_, mended)| *mended) {
            self.warn(format!("mesh {:?} has {attribute} that are not finite; they are replaced", mesh.name));
        }
        Ok(push(&mut self.model.meshes, mesh))
    }

    /// Adds a material, with its numbers brought into range.
    pub(crate) fn material(&mut self, mut material: Material) -> u32 {
        let m = &mut material;
        let fractions = [&mut m.metallic, &mut m.roughness, &mut m.specular, &mut m.occlusion_strength];
        for value in fractions.into_iter().chain(&mut m.base_color) {
            *value = finite_or(*value, 1.0).clamp(0.0, 1.0);
        }
        m.emissive = m.emissive.map(|value| finite_or(value, 0.0).max(0.0));
        m.normal_scale = finite_or(m.normal_scale, 1.0);
        if let AlphaMode::Mask(cutoff) = &mut m.alpha {
            *cutoff = finite_or(*cutoff, 0.5).max(0.0);
        }
        for texture in m.textures.values_mut().filter(|texture| !texture.transform.is_finite()) {
            texture.transform = Affine2::IDENTITY;
        }
        push(&mut self.model.materials, material)
    }

    /// The material of parts that name none.
    pub(crate) fn default_material(&mut self) -> u32 {
        *self.default_material.get_or_insert_with(|| push(&mut self.model.materials, Material::default()))
    }

    /// The image in another file. Each reference is listed once.
    pub(crate) fn image_file(&mut self, reference: String) -> u32 {
        *self.image_files.entry(reference).or_insert_with_key(|reference| {
            let name = paths::split(reference).1.to_owned();
            push(&mut self.model.images, Image { name, source: ImageSource::File(reference.clone()) })
        })
    }

    /// Adds an image from inside the model.
    pub(crate) fn embedded_image(&mut self, name: String, bytes: &[u8]) -> Result<u32> {
        limits::FILE_BYTES.add(&mut self.embedded_bytes, bytes.len())?;
        Ok(push(&mut self.model.images, Image { name, source: ImageSource::Embedded(bytes.into()) }))
    }

    pub(crate) fn finish(mut self) -> Model {
        if self.unlisted_warnings > 0 {
            self.model.warnings.push(format!("{} more warnings are not listed", self.unlisted_warnings));
        }
        self.model
    }
}

fn push<T>(items: &mut Vec<T>, item: T) -> u32 {
    items.push(item);
    items.len() as u32 - 1
}

fn finite_or(value: f32, fallback: f32) -> f32 {
    if value.is_finite() { value } else { fallback }
}

/// Has no early exit, so that it vectorises.
fn all_finite(values: &[f32]) -> bool {
    values.iter().fold(true, |finite, value| finite & value.is_finite())
}

/// Replaces each element that has a non-finite component, and says whether there was one.
fn mend<const N: usize>(elements: &mut [[f32; N]], fill: f32) -> bool {
    let broken = !all_finite(elements.as_flattened());
    if broken {
        elements.iter_mut().filter(|element| !all_finite(*element)).for_each(|element| *element = [fill; N]);
    }
    broken
}

fn check_light(light: &Light) -> std::result::Result<(), &'static str> {
    let usable = |value: &f32| (0.0..f32::INFINITY).contains(value);
    match light.kind {
        _ if !(usable(&light.intensity) && light.color.iter().all(usable)) => {
            Err("its colour and intensity must be finite and not negative")
        }
        LightKind::Spot { inner, outer } if !(usable(&inner) && inner <= outer && outer > 0.0) => {
            Err("its cone must be wider than 0 degrees")
        }
        _ => Ok(()),
    }
}

/// A spot light whose angles, in radians from the axis, are ordered and within a hemisphere.
pub(crate) fn spot(inner: f32, outer: f32) -> LightKind {
    let outer = outer.clamp(0.0, std::f32::consts::FRAC_PI_2);
    LightKind::Spot { inner: inner.max(0.0).min(outer), outer }
}
