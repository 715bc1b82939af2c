//! Clamps a file's values to the ranges that the model promises, or reports why that is impossible.
//!
//! A part is a submesh: the triangles of a mesh that share one material.

use cookhouse_formats::animation::Deformation;
use cookhouse_formats::scene::{AlphaMode, Light, LightKind, Material};
use glam::Affine2;

use crate::Mesh;
use crate::error::{Result, ensure};

/// Checks that a mesh's indices, parts and attributes agree, so that later steps can index them freely.
pub(super) fn check_layout(mesh: &Mesh) -> Result<()> {
    let part_triangles: u64 = mesh.parts.iter().map(|&count| u64::from(count)).sum();
    ensure!(
        !mesh.parts.is_empty() && !mesh.parts.contains(&0),
        "a mesh or one of its parts has no triangles"
    );
    ensure!(
        part_triangles * 3 == mesh.indices.len() as u64,
        "a mesh's parts do not add up to its triangles"
    );

    let count = mesh.positions.len();
    let max_index = mesh.indices.iter().copied().max().unwrap_or(0);
    ensure!(
        (max_index as usize) < count,
        "index {max_index} is out of range: there are {count} vertices"
    );

    let lengths = [
        mesh.normals.len(),
        mesh.tangents.len(),
        mesh.uvs[0].len(),
        mesh.uvs[1].len(),
        mesh.colors.len(),
    ];
    ensure!(
        lengths.iter().all(|&length| length == 0 || length == count),
        "a mesh's attributes differ in length"
    );
    Ok(())
}

/// Refuses non-finite positions. Replaces non-finite values in the other attributes, and returns their names.
pub(super) fn sanitize_mesh(mesh: &mut Mesh) -> Result<Vec<&'static str>> {
    ensure!(
        all_finite(mesh.positions.as_flattened()),
        "a vertex position is not finite"
    );
    let mut repaired = Vec::new();
    if replace_non_finite(&mut mesh.normals, 0.0) {
        repaired.push("normals");
    }
    if replace_non_finite(&mut mesh.tangents, 0.0) {
        repaired.push("tangents");
    }
    let repaired_uv0 = replace_non_finite(&mut mesh.uvs[0], 0.0);
    let repaired_uv1 = replace_non_finite(&mut mesh.uvs[1], 0.0);
    if repaired_uv0 || repaired_uv1 {
        repaired.push("texture coordinates");
    }
    if replace_non_finite(&mut mesh.colors, 1.0) {
        repaired.push("colours");
    }
    Ok(repaired)
}

pub(super) fn check_morphs(deformation: &Deformation, vertices: usize) -> Result<()> {
    ensure!(
        deformation.fits(vertices),
        "a morph names a vertex that does not exist"
    );
    for morph in &deformation.morphs {
        let finite = morph.shapes.iter().all(|shape| {
            shape.at.is_finite()
                && shape
                    .offsets
                    .iter()
                    .all(|offset| offset.position.is_finite() && offset.normal.is_finite())
        });
        ensure!(
            finite,
            "morph {:?} has a position that is not finite",
            morph.name
        );
    }
    Ok(())
}

/// Clamps each factor to its range, and replaces non-finite factors with neutral values.
pub(super) fn sanitize_material(material: &mut Material) {
    saturate(&mut material.base_color, 1.0);
    saturate([&mut material.metallic, &mut material.roughness], 1.0);
    saturate(
        [&mut material.specular, &mut material.occlusion_strength],
        1.0,
    );
    saturate([&mut material.min_roughness], 0.0);
    make_non_negative(&mut material.emissive);
    make_non_negative(&mut material.specular_color);
    material.normal_scale = finite_or(material.normal_scale, 1.0);
    // An index of refraction of 0 is kept, as it marks a specular-glossiness material.
    material.ior = if material.ior == 0.0 {
        0.0
    } else {
        finite_or(material.ior, 1.5).max(1.0)
    };
    if let AlphaMode::Mask(cutoff) = &mut material.alpha {
        *cutoff = finite_or(*cutoff, 0.5).max(0.0);
    }
    for texture in material.textures.values_mut() {
        if !texture.transform.is_finite() {
            texture.transform = Affine2::IDENTITY;
        }
    }
    sanitize_layers(material);
}

fn sanitize_layers(material: &mut Material) {
    saturate([&mut material.transmission, &mut material.scattering], 0.0);
    if let Some(color) = &mut material.scattering_color {
        saturate(color, 1.0);
    }

    let volume = &mut material.volume;
    saturate(&mut volume.attenuation_color, 1.0);
    make_non_negative([&mut volume.thickness]);
    volume.attenuation_distance = volume
        .attenuation_distance
        .filter(|&metres| metres > 0.0 && metres.is_finite());

    let clearcoat = &mut material.clearcoat;
    saturate([&mut clearcoat.strength, &mut clearcoat.roughness], 0.0);
    clearcoat.normal_scale = finite_or(clearcoat.normal_scale, 1.0);

    saturate(&mut material.sheen.color, 0.0);
    saturate([&mut material.sheen.roughness], 0.0);

    saturate([&mut material.anisotropy.strength], 0.0);
    material.anisotropy.rotation = finite_or(material.anisotropy.rotation, 0.0);

    let iridescence = &mut material.iridescence;
    saturate([&mut iridescence.strength], 0.0);
    make_non_negative(&mut iridescence.thickness);
    iridescence.ior = finite_or(iridescence.ior, 1.3).max(1.0);
}

/// Clamps each value between 0 and 1. A non-finite value becomes `fallback`.
fn saturate<'a>(values: impl IntoIterator<Item = &'a mut f32>, fallback: f32) {
    for value in values {
        *value = finite_or(*value, fallback).clamp(0.0, 1.0);
    }
}

fn make_non_negative<'a>(values: impl IntoIterator<Item = &'a mut f32>) {
    for value in values {
        *value = finite_or(*value, 0.0).max(0.0);
    }
}

fn finite_or(value: f32, fallback: f32) -> f32 {
    if value.is_finite() { value } else { fallback }
}

/// Whether every value is finite. This has no early exit, so that the compiler can vectorise it.
fn all_finite(values: &[f32]) -> bool {
    values
        .iter()
        .fold(true, |finite, value| finite & value.is_finite())
}

/// Replaces each element that has a non-finite component, and says whether there was one.
fn replace_non_finite<const N: usize>(elements: &mut [[f32; N]], fill: f32) -> bool {
    let has_non_finite = !all_finite(elements.as_flattened());
    if has_non_finite {
        for element in elements.iter_mut().filter(|element| !all_finite(*element)) {
            *element = [fill; N];
        }
    }
    has_non_finite
}

/// Returns the reason why a light cannot be used, if there is one.
pub(super) fn check_light(light: &Light) -> std::result::Result<(), &'static str> {
    let is_valid = |value: &f32| (0.0..f32::INFINITY).contains(value);
    if !(is_valid(&light.intensity) && light.color.iter().all(is_valid)) {
        return Err("its colour and intensity must be finite and not negative");
    }
    if let LightKind::Spot { inner, outer } = light.kind
        && !(is_valid(&inner) && inner <= outer && outer > 0.0)
    {
        return Err("its cone must be wider than 0 degrees");
    }
    if let LightKind::Rect { size } = light.kind
        && !size.iter().all(|side| side.is_normal())
    {
        return Err("its rectangle must have an area");
    }
    Ok(())
}

/// A spot light whose angles, in radians from the axis, are ordered and within a hemisphere.
pub(crate) fn spot_light(inner: f32, outer: f32) -> LightKind {
    let outer = outer.clamp(0.0, std::f32::consts::FRAC_PI_2);
    LightKind::Spot {
        inner: inner.max(0.0).min(outer),
        outer,
    }
}
