//! Which collision shape each rigid body needs. Shapes are cut from cooked meshes, so they come last.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use cookhouse_bake::shape::{self, Part, ShapeParams};
use cookhouse_cache::{Digest, Key};
use cookhouse_formats::pack::ArtefactRef;
use cookhouse_formats::scene::{Body, Motion, world_transforms};
use cookhouse_formats::settings::CollisionShape;
use cookhouse_formats::shape::ShapeKind;
use glam::{DAffine3, DMat3};

use super::BuildReport;
use super::graph::{Cooked, Request};
use super::hiding::hidden_nodes;
use super::plan::Plan;
use crate::records::Derivation;

/// How far from the origin Jolt keeps bodies, in metres along each axis.
const REACH: f64 = 5000.0;

/// What a body belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    /// One of a scene's models.
    Placement { scene: usize, placement: usize },
    /// One of the plan's models, outside any scene file.
    Bare(usize),
}

/// The step that makes a shape.
pub(super) struct ShapeJob {
    pub(super) derivation: Derivation,
    pub(super) model: usize,
    pub(super) meshes: Vec<ArtefactRef>,
    pub(super) parts: Vec<Part>,
    pub(super) params: ShapeParams,
}

/// Each body, with the key of its shape.
pub(super) type Bodies = HashMap<Owner, (Body, Key)>;

/// All that decides a body's shape. Floats are held as their bits.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Variant {
    model: usize,
    is_dynamic: bool,
    stretch: [u64; 9],
    enlargement: u32,
    /// The placement's `hide`.
    hidden: Arc<[String]>,
}

struct Planner<'a> {
    plan: &'a Plan,
    cooked: &'a Cooked,
    report: &'a mut BuildReport,
    /// `None` if there is no shape.
    known: HashMap<Variant, Option<Key>>,
    bodies: Bodies,
    jobs: Vec<ShapeJob>,
    unknown: BTreeSet<usize>,
}

/// Returns the bodies, their shapes, and the models whose meshes are not there to cut a shape from.
pub(super) fn plan(
    plan: &Plan,
    cooked: &Cooked,
    report: &mut BuildReport,
) -> (Bodies, Vec<ShapeJob>, BTreeSet<usize>) {
    let (known, bodies, jobs, unknown) = Default::default();
    let mut planner = Planner {
        plan,
        cooked,
        report,
        known,
        bodies,
        jobs,
        unknown,
    };
    for (scene, job) in plan.scenes.iter().enumerate() {
        let to_world = world_transforms(&job.file.nodes);
        for (placement, (entry, &model)) in job.file.models.iter().zip(&job.models).enumerate() {
            let Some(body) = entry.body else { continue };
            let owner = Owner::Placement { scene, placement };
            let added = planner.add(
                owner,
                model,
                body,
                &to_world[entry.node as usize],
                entry.hidden.clone(),
            );
            planner
                .report
                .note(added.with_context(|| {
                    format!("{}: line {}", job.path.display(), entry.source.line)
                }));
        }
    }
    // A bare model has no body to ask for a shape, so naming one gives it a static body.
    for &model in plan
        .bare_models
        .iter()
        .filter(|&&at| plan.models[at].settings.collision.shape != CollisionShape::Auto)
    {
        let added = planner.add(
            Owner::Bare(model),
            model,
            Body::default(),
            &DAffine3::IDENTITY,
            Arc::default(),
        );
        planner.report.note(added);
    }
    (planner.bodies, planner.jobs, planner.unknown)
}

impl Planner<'_> {
    fn add(
        &mut self,
        owner: Owner,
        model: usize,
        mut body: Body,
        to_world: &DAffine3,
        hidden: Arc<[String]>,
    ) -> Result<()> {
        let shape = self.plan.models[model].settings.collision.shape;
        let dynamic = body.motion == Motion::Dynamic;
        if shape == CollisionShape::None {
            return Ok(());
        }
        ensure!(
            !dynamic || shape != CollisionShape::Mesh,
            "a dynamic body cannot have a `mesh` shape; try `compound`"
        );
        // With a terrain, the simulation follows the viewer.
        let is_near =
            to_world.translation.abs().max_element() <= REACH || self.plan.terrain.is_some();
        ensure!(is_near, "a body must lie within {REACH} m of the origin");
        ensure!(
            to_world.matrix3.determinant().is_normal(),
            "a body cannot have a scale of 0"
        );
        let (stretch, scale) = share(Body::split(to_world).1);
        let enlargement = if scale == 1.0 { 1.0f32 } else { 2.0 };
        let variant = Variant {
            model,
            is_dynamic: dynamic,
            stretch: stretch.to_cols_array().map(f64::to_bits),
            enlargement: enlargement.to_bits(),
            hidden,
        };
        if !self.known.contains_key(&variant) {
            let job = self.job(&variant, stretch, enlargement);
            self.known.insert(
                variant.clone(),
                job.as_ref().map(|job| job.derivation.key()),
            );
            self.jobs.extend(job);
        }
        body.shape_scale = scale;
        self.bodies
            .extend(self.known[&variant].map(|key| (owner, (body, key))));
        Ok(())
    }

    /// `None` if the model has no triangles or has failed, each of which is reported already, or if all of it is hidden.
    fn job(&mut self, variant: &Variant, stretch: DMat3, enlargement: f32) -> Option<ShapeJob> {
        let model = variant.model;
        let cooked = self.cooked.models.get(&model)?;
        let settings = &self.plan.models[model].settings.collision;
        let record = &cooked.record;
        let kind = match settings.shape {
            CollisionShape::Auto if !record.colliders.is_empty() => ShapeKind::Compound,
            CollisionShape::Auto if variant.is_dynamic => ShapeKind::Convex,
            CollisionShape::Convex => ShapeKind::Convex,
            CollisionShape::Compound => ShapeKind::Compound,
            CollisionShape::Box => ShapeKind::Box,
            CollisionShape::Sphere => ShapeKind::Sphere,
            CollisionShape::Capsule => ShapeKind::Capsule,
            _ => ShapeKind::Mesh,
        };
        let drawn = (0..).zip(&record.nodes).filter_map(|(index, node)| {
            Some((
                index,
                node.mesh.as_ref().filter(|used| used.is_finest())?.mesh,
                None,
            ))
        });
        let mut placed: Vec<_> = drawn.collect();
        if placed.is_empty() || (kind == ShapeKind::Compound && !record.colliders.is_empty()) {
            placed = record
                .colliders
                .iter()
                .map(|piece| (piece.node, piece.mesh, Some(piece.kind)))
                .collect();
        }
        let hidden = hidden_nodes(record, &variant.hidden);
        placed.retain(|&(node, ..)| !hidden[node as usize]);
        let to_model = world_transforms(&record.nodes);
        let mut numbers = BTreeMap::new();
        let mut meshes = Vec::new();
        let mut parts = Vec::new();
        for (node, mesh, authored) in placed {
            let Some(&artefact) = self
                .cooked
                .artefacts
                .get(&Request::Keyed(cooked.keys.meshes[mesh as usize]))
            else {
                self.unknown.insert(model);
                return None;
            };
            let mesh = *numbers.entry(artefact.hash).or_insert(meshes.len());
            meshes.extend((mesh == meshes.len()).then_some(artefact));
            parts.push(Part {
                mesh,
                to_body: DAffine3::from_mat3(stretch) * to_model[node as usize],
                authored,
            });
        }
        let params = ShapeParams {
            kind,
            tolerance: settings.tolerance,
            enlargement,
            max_pieces: settings.max_pieces,
        };
        let with_mesh =
            |all: Derivation, mesh: &ArtefactRef| all.with("mesh", Some(Digest(mesh.hash.0)));
        let derivation = meshes
            .iter()
            .fold(Derivation::new(shape::RECIPE, &(params, &parts)), with_mesh);
        (!parts.is_empty()).then_some(ShapeJob {
            derivation,
            model,
            meshes,
            parts,
            params,
        })
    }
}

/// Splits a stretch into what is cooked and a factor from 1 to 2 that the player applies. A uniform scale is
/// cooked as a power of two, and any other is rounded, so that placements that differ in rotation share a shape.
fn share(stretch: DMat3) -> (DMat3, f32) {
    let rounded = |value: f64| f64::from(value as f32);
    let scale = rounded(stretch.x_axis.x);
    let power = f64::from_bits(scale.to_bits() & f64::INFINITY.to_bits());
    if stretch.abs_diff_eq(DMat3::IDENTITY * scale, scale * 1e-6) {
        return (DMat3::IDENTITY * power, (scale / power) as f32);
    }
    let cleaned = stretch.to_cols_array().map(|value| {
        if value.abs() < scale * 1e-9 {
            0.0
        } else {
            rounded(value)
        }
    });
    (DMat3::from_cols_array(&cleaned), 1.0)
}
