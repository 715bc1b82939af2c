//! Rectangular lights for the meshes that glow.

use std::collections::hash_map::{Entry, HashMap};

use anyhow::Result;
use cookhouse_bake::lighting::{Panel, fit_panels};
use cookhouse_bake::proxy::coarse_triangles;
use cookhouse_formats::mesh::Vertex;
use cookhouse_formats::pack::Manifest;
use cookhouse_formats::scene::{Light, LightKind, Material, MeshUse, Node, Slot, Transform};
use cookhouse_formats::settings::EmissionSettings;
use glam::{DQuat, DVec3, Quat, Vec3};

use super::cache::TieredCache;
use super::texels::SmallMips;

/// Of one mesh.
const MAX_LIGHTS_PER_MESH: usize = 32;

/// Lights are fitted to a cut of no more triangles.
const MAX_TRIANGLES: u64 = 65_536;

/// A textured triangle is split into four until its sides span no more of the texture than this, or this many times.
const FINEST: (f32, u32) = (1.0 / 32.0, 6);

/// A texel that is darker does not glow.
const DARK: f32 = 0.01;

fn glows(material: &Material) -> bool {
    material.emissive != [0.0; 3] && !material.unlit
}

/// Adds lights under each of these nodes. Returns warnings.
pub(super) fn add_lights(
    manifest: &mut Manifest,
    nodes: &[(u32, &EmissionSettings)],
    (mips, cache): (&mut SmallMips, &TieredCache),
) -> Result<Vec<String>> {
    let mut fitted = HashMap::new();
    let mut warnings = Vec::new();
    for &(node, settings) in nodes {
        let Some(used) = manifest.scene.nodes[node as usize].mesh.clone() else {
            continue;
        };
        let name = &manifest.meshes[used.mesh as usize].name;
        if !used
            .materials
            .iter()
            .any(|&own| glows(&manifest.scene.materials[own as usize]))
        {
            continue;
        } else if used.deform.is_some() {
            warnings.push(format!(
                "the mesh `{name}` deforms, so `emission.lights` gives it none"
            ));
            continue;
        }
        let panels = match fitted.entry((used.mesh, used.materials.clone())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(fit_panels(
                &glowing(manifest, &used, mips, cache)?,
                MAX_LIGHTS_PER_MESH,
            )),
        };
        let lights = panels.iter().filter(|_| used.is_finest());
        manifest
            .scene
            .nodes
            .extend(lights.map(|panel| light(panel, node, settings)));
        for &own in &used.materials {
            let material = &mut manifest.scene.materials[own as usize];
            material.has_lights = glows(material);
        }
    }
    Ok(warnings)
}

fn light(
    &Panel {
        center,
        axes,
        size,
        nits,
        ..
    }: &Panel,
    parent: u32,
    settings: &EmissionSettings,
) -> Node {
    // A light shines along its -Z.
    let rotation =
        Quat::from_mat3(&axes).as_dquat().normalize() * DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0);
    let mut node = Node::new(
        "",
        Some(parent),
        Transform::Trs {
            translation: center.into(),
            rotation,
            scale: DVec3::ONE,
        },
    );
    let light = node.light.insert(Light::new(
        LightKind::Rect { size: size.into() },
        nits.max_element(),
    ));
    light.color = (nits / nits.max_element()).into();
    light.range = settings.range;
    light.shadows = settings.shadows.then_some(true);
    node
}

/// The faces of a mesh that glow, with their nits.
fn glowing(
    manifest: &Manifest,
    used: &MeshUse,
    mips: &mut SmallMips,
    cache: &TieredCache,
) -> Result<Vec<([Vec3; 3], Vec3)>> {
    let mesh = cache.bytes(&manifest.meshes[used.mesh as usize].artefact)?;
    let mut faces = Vec::new();
    for (part, corners) in coarse_triangles(&mesh, 1e-4, MAX_TRIANGLES)? {
        let material = &manifest.scene.materials[used.materials[part as usize] as usize];
        let mut add = |[a, b, c]: [Vertex; 3], share: Vec3| {
            let sides = [[a, b, c], [a, c, b]]
                .into_iter()
                .take(1 + usize::from(material.double_sided));
            faces.extend(sides.map(|side| {
                (
                    side.map(|own| own.position),
                    Vec3::from(material.emissive) * share,
                )
            }));
        };
        match material.textures.get(&Slot::Emissive) {
            _ if !glows(material) => {}
            None => add(corners, Vec3::ONE),
            Some(map) => {
                let mip = mips.get(map, &manifest.textures, cache)?;
                let [a, b, c] = corners.map(|own| {
                    map.transform
                        .transform_point2(own.uvs[usize::from(map.uv_set == 1)])
                });
                let span = a.distance(b).max(b.distance(c)).max(c.distance(a));
                let splits =
                    (0..FINEST.1).take_while(|&splits| span > FINEST.0 * (1 << splits) as f32);
                for own @ [a, b, c] in splits.fold(vec![corners], |all, _| {
                    all.into_iter().flat_map(quarters).collect()
                }) {
                    let share = mip
                        .at(
                            map,
                            [0, 1].map(|set| (a.uvs[set] + b.uvs[set] + c.uvs[set]) / 3.0),
                        )
                        .truncate();
                    if share.max_element() > DARK {
                        add(own, share);
                    }
                }
            }
        }
    }
    Ok(faces)
}

fn quarters([a, b, c]: [Vertex; 3]) -> [[Vertex; 3]; 4] {
    let [ab, bc, ca] = [(a, b), (b, c), (c, a)].map(|(from, to)| Vertex {
        position: from.position.midpoint(to.position),
        uvs: [0, 1].map(|set| from.uvs[set].midpoint(to.uvs[set])),
        ..from
    });
    [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
}
