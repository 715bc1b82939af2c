//! Gives a prim its mesh and materials, and shares both with the prims that have equal ones.

use std::collections::HashMap;
use std::rc::Rc;

use cookhouse_formats::scene::{Material, MeshUse};
use glam::DVec3;

use super::inherited::Inherited;
use super::mesh::{self, ConvertedMesh, PartLayout};
use super::part::Part;
use super::primvar::uv_set_names;
use crate::builder::ModelBuilder;
use crate::error::{ImportError, Result};
use crate::usd::compose::{OpinionId, Prim, Stage};
use crate::usd::path::PrimPath;
use crate::usd::shading::Surface;

/// A mesh with its materials.
pub(super) struct Geometry {
    pub(super) mesh_use: MeshUse,
    /// Where the mesh's origin lies in its prim's space.
    pub(super) origin: DVec3,
}

/// Everything that the vertices and triangles of a prim depend on.
#[derive(PartialEq, Eq, Hash)]
struct MeshKey {
    type_name: String,
    /// The specs that shape the prim, and then those of each subset.
    opinions: Vec<Vec<OpinionId>>,
    layouts: Vec<PartLayout>,
}

#[derive(Default)]
pub(super) struct GeometryCache {
    /// `None` records a mesh without triangles.
    meshes: HashMap<MeshKey, Option<Rc<ConvertedMesh>>>,
    /// The surfaces by the path of their material, which is `None` for unbound geometry.
    surfaces: HashMap<Option<PrimPath>, Rc<Surface>>,
    /// The model's index for each material, by its serialised values. Each reference to an asset has
    /// its materials at other paths, and they are nearly always equal.
    materials: HashMap<String, u32>,
}

impl GeometryCache {
    /// Returns the geometry of a mesh or a shape, unless it has no triangles.
    pub(super) fn convert(
        &mut self,
        stage: &mut Stage,
        prim: &Rc<Prim>,
        state: &Inherited,
    ) -> Result<Option<Geometry>> {
        let uv_names = uv_set_names(prim);
        let mut subsets = Vec::new();
        let mut parts = Vec::new();
        for subset in face_subsets(stage, prim)? {
            let subset_state = state.with(&subset, stage.builder);
            if subset_state.material() != state.material() {
                let surface = self.surface(stage, &subset_state)?;
                parts.push(Part::new(surface, prim, &uv_names, stage.builder));
                subsets.push(subset);
            }
        }
        let surface = self.surface(stage, state)?;
        parts.push(Part::new(surface, prim, &uv_names, stage.builder));

        let mesh = self.mesh(prim, &subsets, &parts, stage.builder);
        let Some(mesh) = mesh.map_err(|error| prim.locate(error))? else {
            return Ok(None);
        };
        let double_sided = prim.value("doubleSided").and_then(|value| value.number());
        let is_double_sided = double_sided.map_or(prim.type_name() == "Plane", |flag| flag != 0.0);
        let scheme = prim.text("subdivisionScheme");
        if matches!(scheme.as_deref(), Some("catmullClark" | "loop")) {
            stage
                .builder
                .warn("subdivision surfaces are not subdivided; their control meshes stand in");
        }
        let is_faceted =
            !mesh.has_normals && matches!(scheme.as_deref(), Some("none" | "bilinear"));

        let mut mesh_use = mesh.mesh_use.clone();
        for converted in &mesh.parts {
            let mut material = parts[converted.index].material(state, converted);
            material.double_sided = is_double_sided;
            material.flat_shaded = is_faceted;
            mesh_use
                .materials
                .push(self.material_index(material, stage.builder)?);
        }
        Ok(Some(Geometry {
            mesh_use,
            origin: mesh.origin,
        }))
    }

    fn surface(&mut self, stage: &mut Stage, state: &Inherited) -> Result<Rc<Surface>> {
        let path = state.material().cloned();
        if let Some(surface) = self.surfaces.get(&path) {
            return Ok(surface.clone());
        }
        let surface = Rc::new(match &path {
            Some(path) => Surface::read(stage, path)?,
            None => Surface::unbound(),
        });
        self.surfaces.insert(path, surface.clone());
        Ok(surface)
    }

    fn mesh(
        &mut self,
        prim: &Prim,
        subsets: &[Rc<Prim>],
        parts: &[Part],
        builder: &mut ModelBuilder,
    ) -> Result<Option<Rc<ConvertedMesh>>> {
        let mut key = MeshKey {
            type_name: prim.type_name().to_owned(),
            opinions: vec![prim.opinion_ids(|name| shapes_mesh(prim, name))],
            layouts: parts.iter().map(|part| part.layout.clone()).collect(),
        };
        for subset in subsets {
            key.opinions
                .push(subset.opinion_ids(|name| name == "indices"));
        }
        if let Some(mesh) = self.meshes.get(&key) {
            return Ok(mesh.clone());
        }
        let mesh = mesh::convert(prim, subsets, &key.layouts, builder)?.map(Rc::new);
        self.meshes.insert(key, mesh.clone());
        Ok(mesh)
    }

    fn material_index(&mut self, material: Material, builder: &mut ModelBuilder) -> Result<u32> {
        let key = serde_json::to_string(&material).map_err(ImportError::new)?;
        Ok(*self
            .materials
            .entry(key)
            .or_insert_with(|| builder.add_material(material)))
    }
}

/// Whether a property of `prim` can affect its vertices or triangles.
fn shapes_mesh(prim: &Prim, name: &str) -> bool {
    if matches!(name, "primvars:displayColor" | "primvars:displayOpacity") {
        return prim
            .property_metadata(name, "interpolation")
            .is_some_and(|interpolation| interpolation != "constant");
    }
    let unrelated = [
        "xformOp",
        "material:",
        "visibility",
        "purpose",
        "doubleSided",
    ];
    !unrelated.iter().any(|prefix| name.starts_with(prefix))
}

/// The children that divide a mesh's faces among materials.
fn face_subsets(stage: &mut Stage, prim: &Rc<Prim>) -> Result<Vec<Rc<Prim>>> {
    let mut subsets = Vec::new();
    for name in prim.child_names() {
        if let Some(child) = stage.child(prim, &name)?
            && child.type_name() == "GeomSubset"
            && child.is_defined()
            && matches!(child.text("elementType").as_deref(), None | Some("face"))
        {
            subsets.push(child);
        }
    }
    Ok(subsets)
}
