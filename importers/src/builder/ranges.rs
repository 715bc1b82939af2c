//! Brings a file's numbers into the ranges that the model promises, or says why they cannot be.

use cookhouse_formats::animation::Deformation;
use cookhouse_formats::scene::{AlphaMode, Light, LightKind, Material};
use glam::Affine2;

use crate::Mesh;
use crate::error::{Result, ensure};

/// Positions must be finite. Other attributes are mended, and their names returned.
pub(super) fn mend_mesh(mesh: &mut Mesh) -> Result<Vec<&'static str>> {
    ensure!(
        all_finite(mesh.positions.as_flattened()),
        "a vertex position is not finite"
    );
    let [first, second] = &mut mesh.uvs;
    let mended = [
        ("normals", mend(&mut mesh.normals, 0.0)),
        ("tangents", mend(&mut mesh.tangents, 0.0)),
        ("texture coordinates", mend(first, 0.0) | mend(second, 0.0)),
        ("colours", mend(&mut mesh.colors, 1.0)),
    ];
    Ok(mended
        .into_iter()
        .filter_map(|(attribute, mended)| mended.then_some(attribute))
        .collect())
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
                    .all(|by| by.position.is_finite() && by.normal.is_finite())
        });
        ensure!(
            finite,
            "morph {:?} has a position that is not finite",
            morph.name
        );
    }
    Ok(())
}

pub(super) fn mend_material(m: &mut Material) {
    let base = [
        &mut m.metallic,
        &mut m.roughness,
        &mut m.specular,
        &mut m.occlusion_strength,
    ];
    for value in base
        .into_iter()
        .chain(&mut m.base_color)
        .chain(&mut m.volume.attenuation_color)
    {
        *value = finite_or(*value, 1.0).clamp(0.0, 1.0);
    }
    for value in m.scattering_color.iter_mut().flatten() {
        *value = finite_or(*value, 1.0).clamp(0.0, 1.0);
    }
    let coat = &mut m.clearcoat;
    let film = &mut m.iridescence;
    let strengths = [
        &mut m.transmission,
        &mut m.scattering,
        &mut coat.strength,
        &mut m.anisotropy.strength,
        &mut film.strength,
    ];
    let roughnesses = [
        &mut m.min_roughness,
        &mut coat.roughness,
        &mut m.sheen.roughness,
    ];
    for value in strengths
        .into_iter()
        .chain(roughnesses)
        .chain(&mut m.sheen.color)
    {
        *value = finite_or(*value, 0.0).clamp(0.0, 1.0);
    }
    let amounts = m
        .emissive
        .iter_mut()
        .chain(&mut m.specular_color)
        .chain(&mut film.thickness);
    for value in amounts.chain([&mut m.volume.thickness]) {
        *value = finite_or(*value, 0.0).max(0.0);
    }
    for scale in [&mut m.normal_scale, &mut coat.normal_scale] {
        *scale = finite_or(*scale, 1.0);
    }
    film.ior = finite_or(film.ior, 1.3).max(1.0);
    m.ior = if m.ior == 0.0 {
        0.0
    } else {
        finite_or(m.ior, 1.5).max(1.0)
    };
    m.anisotropy.rotation = finite_or(m.anisotropy.rotation, 0.0);
    m.volume
        .attenuation_distance
        .take_if(|metres| !(*metres > 0.0 && metres.is_finite()));
    if let AlphaMode::Mask(cutoff) = &mut m.alpha {
        *cutoff = finite_or(*cutoff, 0.5).max(0.0);
    }
    for texture in m
        .textures
        .values_mut()
        .filter(|texture| !texture.transform.is_finite())
    {
        texture.transform = Affine2::IDENTITY;
    }
}

fn finite_or(value: f32, fallback: f32) -> f32 {
    if value.is_finite() { value } else { fallback }
}

/// Has no early exit, so that it vectorises.
fn all_finite(values: &[f32]) -> bool {
    values
        .iter()
        .fold(true, |finite, value| finite & value.is_finite())
}

/// Replaces each element that has a non-finite component, and says whether there was one.
fn mend<const N: usize>(elements: &mut [[f32; N]], fill: f32) -> bool {
    let broken = !all_finite(elements.as_flattened());
    if broken {
        for element in elements.iter_mut().filter(|element| !all_finite(*element)) {
            *element = [fill; N];
        }
    }
    broken
}

pub(super) fn check_light(light: &Light) -> std::result::Result<(), &'static str> {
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
    LightKind::Spot {
        inner: inner.max(0.0).min(outer),
        outer,
    }
}
