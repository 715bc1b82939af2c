//! Walks the stage, and converts its prims to the model's nodes.

mod camera_light;
mod geometry;
mod inherited;
mod mesh;
mod part;
mod point_instancer;
mod primvar;
mod shapes;
mod topology;
mod tree;
mod xform;

use std::collections::HashMap;
use std::rc::Rc;

use glam::{DAffine3, DVec3};

use super::compose::{OpinionId, Prim, Stage};
use super::path::PrimPath;
use crate::axes::Z_UP_TO_Y_UP;
use crate::error::{Result, bail, ensure};
use crate::limits;
use crate::model::ColliderKind;
use geometry::GeometryCache;
use inherited::Inherited;
use tree::{Children, Object, Placement};
use xform::Xform;

/// A stage that does not give its unit is in centimetres.
const DEFAULT_METRES_PER_UNIT: f64 = 0.01;

/// Prims of these types are only read through the meshes that use them.
const SHADING_TYPES: [&str; 4] = ["Material", "NodeGraph", "Shader", "GeomSubset"];

pub(super) fn import(stage: Stage) -> Result<()> {
    let metadata = &stage.root_layer.root;
    let metres_per_unit = metadata
        .metadata_number("metersPerUnit")
        .unwrap_or(DEFAULT_METRES_PER_UNIT);
    ensure!(
        metres_per_unit > 0.0 && metres_per_unit.is_finite(),
        "`metersPerUnit` must be above 0, but is {metres_per_unit}"
    );
    let rotation = match metadata.metadata_text("upAxis") {
        None | Some("Y") => DAffine3::IDENTITY,
        Some("Z") => Z_UP_TO_Y_UP,
        Some(other) => bail!("`upAxis` must be Y or Z, but is `{other:.40}`"),
    };
    let stage_to_model = rotation * DAffine3::from_scale(DVec3::splat(metres_per_unit));

    let root = stage.root.clone();
    let mut converter = Converter {
        stage,
        metres_per_unit,
        geometry: GeometryCache::default(),
        instances: HashMap::new(),
        prototypes: HashMap::new(),
        open_prototypes: Vec::new(),
        depth: 0,
    };
    let roots = converter.convert_children(&root, &Inherited::default())?;
    roots.add_nodes(stage_to_model, converter.stage.builder)
}

struct Converter<'a> {
    stage: Stage<'a>,
    metres_per_unit: f64,
    geometry: GeometryCache,
    /// The descendants of `instanceable` prims, by what they are composed from and what they inherit.
    instances: HashMap<(Vec<OpinionId>, Inherited), Rc<Children>>,
    /// The prototypes of point instancers, by their path and what they inherit.
    prototypes: HashMap<(PrimPath, Inherited), Option<Placement>>,
    /// The prototypes that are being converted.
    open_prototypes: Vec<PrimPath>,
    /// The number of prims that are being converted.
    depth: u64,
}

impl Converter<'_> {
    /// Converts a prim and its descendants. Returns `None` if they give no node.
    fn convert(&mut self, prim: &Rc<Prim>, parent_state: &Inherited) -> Result<Option<Placement>> {
        if SHADING_TYPES.contains(&prim.type_name()) {
            return Ok(None);
        }
        self.depth += 1;
        limits::USD_NESTING.check(self.depth)?;
        let state = parent_state.with(prim, self.stage.builder);
        let children = if prim.type_name() == "PointInstancer" {
            self.convert_point_instances(prim, &state)?
        } else {
            self.convert_children(prim, &state)?
        };
        self.depth -= 1;
        self.place(prim, &state, children)
    }

    fn convert_children(&mut self, prim: &Rc<Prim>, state: &Inherited) -> Result<Rc<Children>> {
        let key = prim.prototype_ids().map(|ids| (ids, state.clone()));
        if let Some(children) = key.as_ref().and_then(|key| self.instances.get(key)) {
            return Ok(children.clone());
        }
        let mut children = Children::default();
        for name in prim.child_names() {
            if let Some(child) = self.stage.child(prim, &name)?
                && child.is_defined()
                && let Some(placement) = self.convert(&child, state)?
            {
                children.push(placement)?;
            }
        }
        let children = Rc::new(children);
        if let Some(key) = key {
            self.instances.insert(key, children.clone());
        }
        Ok(children)
    }

    /// A point instancer's children are drawn only as its prototypes.
    fn convert_point_instances(&mut self, prim: &Prim, state: &Inherited) -> Result<Rc<Children>> {
        let mut prototypes = Vec::new();
        for target in prim.targets("prototypes", self.stage.builder) {
            prototypes.push(self.convert_prototype(target.prim, state)?);
        }
        let instances = point_instancer::instances(prim, &prototypes, self.stage.builder);
        Ok(Rc::new(instances.map_err(|error| prim.locate(error))?))
    }

    fn convert_prototype(
        &mut self,
        path: PrimPath,
        instancer_state: &Inherited,
    ) -> Result<Option<Placement>> {
        let Some(prim) = self.stage.prim_at(&path)? else {
            self.stage.builder.warn(format!(
                "the prototype {path} does not exist, so its instances are left out"
            ));
            return Ok(None);
        };
        ensure!(
            !self.open_prototypes.contains(&path),
            "the point instancers form a cycle through the prototype {path}"
        );
        let key = (
            path,
            instancer_state.for_prototype(&prim, self.stage.builder),
        );
        if let Some(placement) = self.prototypes.get(&key) {
            return Ok(placement.clone());
        }
        let (path, state) = &key;
        self.open_prototypes.push(path.clone());
        let placement = self.convert(&prim, state)?;
        self.open_prototypes.pop();
        self.prototypes.insert(key, placement.clone());
        Ok(placement)
    }

    /// Converts the prim itself, once its descendants are done.
    fn place(
        &mut self,
        prim: &Rc<Prim>,
        state: &Inherited,
        children: Rc<Children>,
    ) -> Result<Option<Placement>> {
        let mut object = Object {
            name: prim.path.name().to_owned(),
            children,
            ..Object::default()
        };
        let locate = |error| prim.locate(error);
        match prim.type_name() {
            // An empty transform stays, as it may mark a place for a game. An empty group does not.
            "" | "Scope" if object.children.is_empty() => return Ok(None),
            "" | "Scope" | "Xform" | "SkelRoot" | "PointInstancer" => {}
            "Camera" => {
                object.camera =
                    Some(camera_light::camera(prim, self.metres_per_unit).map_err(locate)?)
            }
            type_name if camera_light::is_light(type_name) => {
                if self.is_shown(state) {
                    let light = camera_light::light(prim, self.metres_per_unit, self.stage.builder);
                    object.light = Some(light.map_err(locate)?);
                }
            }
            type_name if type_name == "Mesh" || shapes::is_shape(type_name) => {
                // Artists hide collision meshes, which are never drawn anyway.
                if ColliderKind::from_node_name(&object.name).is_some() || self.is_shown(state) {
                    object.geometry = self.geometry.convert(&mut self.stage, prim, state)?;
                }
            }
            type_name => {
                self.stage.builder.warn(match type_name {
                    "Skeleton" | "SkelAnimation" | "BlendShape" => {
                        "skeletons and blend shapes are left out, so their meshes are rigid"
                            .to_owned()
                    }
                    _ => format!("prims of the type `{type_name:.60}` are left out"),
                });
                if object.children.is_empty() {
                    return Ok(None);
                }
            }
        }
        Ok(Some(Placement {
            xform: Xform::read(prim, self.stage.builder).map_err(locate)?,
            object: Rc::new(object),
        }))
    }

    /// Whether a mesh or a light with this state is imported. It warns if not.
    fn is_shown(&mut self, state: &Inherited) -> bool {
        if state.is_invisible {
            self.stage
                .builder
                .warn("invisible meshes and lights are left out");
        } else if state.is_stand_in {
            self.stage
                .builder
                .warn("meshes and lights whose purpose is `guide` or `proxy` are left out");
        }
        !state.is_invisible && !state.is_stand_in
    }
}
