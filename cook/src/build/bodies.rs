//! Which collision shape each rigid body needs. Shapes are cut from cooked meshes, so they come last.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use cookhouse_bake::shape::{self, Part, ShapeParams};
use cookhouse_cache::{Digest, Key};
use cookhouse_formats::ContentHash;
use cookhouse_formats::animation::{Clip, Property};
use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::ArtefactRef;
use cookhouse_formats::scene::{Body, Motion, world_transforms};
use cookhouse_formats::settings::CollisionShape;
use cookhouse_formats::shape::ShapeKind;
use glam::{DAffine3, DMat3};

use super::BuildReport;
use super::cache::TieredCache;
use super::graph::{Cooked, CookedModel, Request};
use super::hiding::hidden_nodes;
use super::parts::{ScriptStrings, carriers, named_nodes};
use super::plan::Plan;
use crate::records::Derivation;

/// How far from the origin Jolt keeps bodies, in metres along each axis.
const REACH: f64 = 5000.0;

/// A part that is smaller than so many metres gets no `mesh` shape, as Jolt may drop all of its triangles.
const SMALLEST_PART: f64 = 0.01;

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

/// The key of a shape, with the model's node that carries it. The shape of all that stays put has no such node.
pub(super) type CarriedShape = (Option<usize>, Key);

/// Each body, with its shapes.
pub(super) type Bodies = HashMap<Owner, (Body, Arc<[CarriedShape]>)>;

/// All that decides a body's shape. Floats are held as their bits.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Variant {
    model: usize,
    is_dynamic: bool,
    /// Whether parts that can move get shapes of their own.
    has_parts: bool,
    stretch: [u64; 9],
    enlargement: u32,
    /// The placement's `hide`.
    hidden: Arc<[String]>,
}

struct Planner<'a> {
    plan: &'a Plan,
    cooked: &'a Cooked,
    report: &'a mut BuildReport,
    cache: &'a TieredCache<'a>,
    script_names: ScriptStrings<'a>,
    known: HashMap<Variant, Arc<[CarriedShape]>>,
    bodies: Bodies,
    jobs: Vec<ShapeJob>,
    unknown: BTreeSet<usize>,
}

/// Returns the bodies, their shapes, and the models whose meshes are not there to cut a shape from.
pub(super) fn plan(
    plan: &Plan,
    cooked: &Cooked,
    cache: &TieredCache,
    report: &mut BuildReport,
) -> (Bodies, Vec<ShapeJob>, BTreeSet<usize>) {
    let (known, bodies, jobs, unknown) = Default::default();
    let mut planner = Planner {
        plan,
        cooked,
        report,
        cache,
        script_names: ScriptStrings::of(plan),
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
                .ok_or_fail(added.with_context(|| {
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
        planner.report.ok_or_fail(added);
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
        // A terrain's props have no nodes.
        let is_prop = match owner {
            Owner::Placement { scene, placement } => self.plan.scenes[scene].file.models[placement]
                .scatter
                .is_some(),
            Owner::Bare(_) => false,
        };
        let variant = Variant {
            model,
            has_parts: !dynamic && !is_prop,
            is_dynamic: dynamic,
            stretch: stretch.to_cols_array().map(f64::to_bits),
            enlargement: enlargement.to_bits(),
            hidden,
        };
        if !self.known.contains_key(&variant) {
            let mut shapes = Vec::new();
            for (carrier, job) in self.shape_jobs(&variant, stretch, enlargement)? {
                shapes.push((carrier, job.derivation.key()));
                self.jobs.push(job);
            }
            self.known.insert(variant.clone(), shapes.into());
        }
        body.shape_scale = scale;
        self.bodies
            .insert(owner, (body, self.known[&variant].clone()));
        Ok(())
    }

    /// The nodes that a model's clips move. `None` if a clip is yet to be cooked.
    fn animated_nodes(&self, model: &CookedModel) -> Result<Option<BTreeSet<usize>>> {
        let mut nodes = BTreeSet::new();
        for &key in &model.keys.clips {
            let Some(artefact) = self.cooked.artefacts.get(&Request::Keyed(key)) else {
                return Ok(None);
            };
            for track in Clip::open(&self.cache.bytes(artefact)?.as_slice())?.tracks {
                if !matches!(track.property, Property::Weights { .. }) {
                    nodes.insert(track.node as usize);
                }
            }
        }
        Ok(Some(nodes))
    }

    fn is_tiny(&self, job: &ShapeJob) -> Result<bool> {
        for part in &job.parts {
            let artefact = &job.meshes[part.mesh];
            let mesh = match Mesh::open(&self.cache.local_file(artefact)) {
                Ok(mesh) => mesh,
                Err(_) => Mesh::open(&self.cache.bytes(artefact)?)?,
            };
            let [low, high] = mesh.bounds;
            let size = part.to_body.matrix3.abs() * (high - low).as_dvec3();
            if size.max_element() >= SMALLEST_PART {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Each with the node that carries its shape. There are none if the model has no triangles or has failed, each of
    /// which is reported already, or if all of it is hidden.
    fn shape_jobs(
        &mut self,
        variant: &Variant,
        stretch: DMat3,
        enlargement: f32,
    ) -> Result<Vec<(Option<usize>, ShapeJob)>> {
        let model = variant.model;
        let Some(cooked) = self.cooked.models.get(&model) else {
            return Ok(Vec::new());
        };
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
        let to_placement: Vec<DAffine3> = world_transforms(&record.nodes)
            .into_iter()
            .map(|to_model| DAffine3::from_mat3(stretch) * to_model)
            .collect();

        let mut movable = BTreeSet::new();
        if variant.has_parts {
            let Some(animated) = self.animated_nodes(cooked)? else {
                self.unknown.insert(model);
                return Ok(Vec::new());
            };
            // A mere guess must not change what is solid, as it would for a hull around the whole model.
            let is_authored = kind == ShapeKind::Compound && !record.colliders.is_empty();
            movable = named_nodes(
                record,
                &self.script_names,
                kind == ShapeKind::Mesh || is_authored,
            );
            movable.extend(animated);
            movable.retain(|&node| {
                to_placement
                    .get(node)
                    .is_some_and(|place| place.matrix3.determinant().is_normal())
            });
        }
        let carriers = carriers(record, &movable);

        let mut groups: BTreeMap<Option<usize>, Group> = BTreeMap::new();
        for (node, mesh, authored) in placed {
            let request = Request::Keyed(cooked.keys.meshes[mesh as usize]);
            let Some(&artefact) = self.cooked.artefacts.get(&request) else {
                self.unknown.insert(model);
                return Ok(Vec::new());
            };
            let carrier = carriers[node as usize];
            let mut to_body = to_placement[node as usize];
            if let Some(carrier) = carrier {
                to_body = rigid(&to_placement[carrier]).inverse() * to_body;
            }
            let group = groups.entry(carrier).or_default();
            let mesh = group.index_of(artefact);
            group.parts.push(Part {
                mesh,
                to_body,
                authored,
            });
        }

        let params = ShapeParams {
            kind,
            tolerance: settings.tolerance,
            enlargement,
            max_pieces: settings.max_pieces,
        };
        let may_drop_tiny = kind == ShapeKind::Mesh && groups.len() > 1;
        let mut jobs = Vec::new();
        for (carrier, group) in groups {
            let job = group.into_job(model, params);
            if !(may_drop_tiny && self.is_tiny(&job)?) {
                jobs.push((carrier, job));
            }
        }
        Ok(jobs)
    }
}

/// The placed meshes that make up one shape.
#[derive(Default)]
struct Group {
    meshes: Vec<ArtefactRef>,
    indices: HashMap<ContentHash, usize>,
    parts: Vec<Part>,
}

impl Group {
    /// A mesh's place among the meshes, to which it is added if it is new.
    fn index_of(&mut self, mesh: ArtefactRef) -> usize {
        *self.indices.entry(mesh.hash).or_insert_with(|| {
            self.meshes.push(mesh);
            self.meshes.len() - 1
        })
    }

    fn into_job(self, model: usize, params: ShapeParams) -> ShapeJob {
        let mut derivation = Derivation::new(shape::RECIPE, &(params, &self.parts));
        for mesh in &self.meshes {
            derivation = derivation.with("mesh", Some(Digest(mesh.hash.0)));
        }
        ShapeJob {
            derivation,
            model,
            meshes: self.meshes,
            parts: self.parts,
            params,
        }
    }
}

/// Where the player puts the body of a node that is at `place`.
fn rigid(place: &DAffine3) -> DAffine3 {
    DAffine3::from_rotation_translation(Body::split(place).0, place.translation)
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
