//! Bakes the collision shapes of rigid bodies. A model's shapes are built from its cooked meshes.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use cookhouse_formats::pack::ArtefactRef;
use cookhouse_formats::scene::{Body, Motion, world_transforms};
use cookhouse_formats::shape::Shape;
use cookhouse_settings::CollisionShape;
use glam::{DAffine3, DMat3};

use super::artefacts::{PlanOrder, Requester};
use super::bake::{self, Bake, LoadedTask};
use super::context::Context;
use super::cooked::{BodyOwner, BodyShape, CookedBody};
use super::shape_parts::{ShapeSource, ShapeSplitter, ShapeVariant};
use super::state::{BuildGraph, BuildState};
use crate::build::model::ScriptStrings;
use crate::build::planning::Plan;
use crate::build::scheduler::{Action, Input, Step, StepId};
use crate::build::storage::PendingCause;
use crate::build::tasks::ShapeTask;
use crate::records::Derivation;

/// How far from the origin Jolt keeps bodies, in metres along each axis.
const MAX_BODY_DISTANCE: f64 = 5000.0;

/// A shape's peak memory for each byte of its meshes, roughly.
const MEMORY_PER_BYTE: u64 = 20;

/// A mesh collider that loses more than this fraction of its area gets a warning.
const MAX_DROPPED_AREA: f32 = 0.01;

/// A rigid body that needs a shape.
struct BodyRequest {
    owner: BodyOwner,
    body: Body,
    to_world: DAffine3,
    /// The body's position among all the bodies of the plan.
    order: usize,
}

/// Adds a step for each model that has bodies.
pub(super) fn add_steps<'a>(plan: &'a Plan, imports: &[StepId], graph: &mut BuildGraph<'a>) {
    let mut bodies_by_model: BTreeMap<usize, Vec<BodyRequest>> = BTreeMap::new();
    let mut order = 0;
    let mut add_body = |model, owner, body, to_world| {
        bodies_by_model.entry(model).or_default().push(BodyRequest {
            owner,
            body,
            to_world,
            order,
        });
        order += 1;
    };
    for (scene_index, scene) in plan.scenes.iter().enumerate() {
        let to_world = world_transforms(&scene.file.nodes);
        for (index, (placement, model)) in scene.placements().enumerate() {
            if let Some(body) = placement.body {
                let owner = BodyOwner::Placement {
                    scene: scene_index,
                    placement: index,
                };
                add_body(model, owner, body, to_world[placement.node as usize]);
            }
        }
    }
    // A standalone model cannot ask for a body, so naming a shape in its settings gives it a static one.
    for &model in &plan.standalone_models {
        if plan.models[model].settings.collision.shape != CollisionShape::Auto {
            add_body(
                model,
                BodyOwner::Standalone(model),
                Body::default(),
                DAffine3::IDENTITY,
            );
        }
    }

    let scripts = plan.games().flat_map(|game| &game.scripts);
    let script_strings = Rc::new(ScriptStrings::new(
        scripts.flat_map(|script| &script.strings),
    ));
    for (model, bodies) in bodies_by_model {
        graph.add(ModelShapesStep {
            model,
            import: imports[model],
            bodies,
            script_strings: script_strings.clone(),
            has_waited_for_geometry: false,
            shapes_by_variant: HashMap::new(),
            is_blocked: false,
        });
    }
}

/// Requests the shapes of all the bodies of one model, once the steps of its meshes and clips have
/// ended.
struct ModelShapesStep<'a> {
    model: usize,
    import: StepId,
    bodies: Vec<BodyRequest>,
    script_strings: Rc<ScriptStrings<'a>>,
    has_waited_for_geometry: bool,
    shapes_by_variant: HashMap<ShapeVariant, Arc<[BodyShape]>>,
    /// Whether some shape could not be requested because a mesh or a clip was not cooked.
    is_blocked: bool,
}

impl<'a> Step<'a, BuildState<'a>> for ModelShapesStep<'a> {
    type Output = ();

    /// The bodies are checked even if the import fails, so that one build reports every error.
    fn inputs(&self) -> Vec<Input> {
        vec![Input::After(self.import)]
    }

    fn start(&mut self, state: &mut BuildState<'a>, graph: &mut BuildGraph<'a>) -> Action<'a, ()> {
        if !self.has_waited_for_geometry
            && let Some(model) = state.cooked.models.get(&self.model)
        {
            self.has_waited_for_geometry = true;
            let keys = model.keys.meshes.iter().chain(&model.keys.clips);
            return Action::WaitFor(
                keys.map(|&key| Input::After(state.cooked.artefacts.step(key)))
                    .collect(),
            );
        }
        for request in std::mem::take(&mut self.bodies) {
            let mut result = self.add_body(state, graph, &request);
            if let BodyOwner::Placement { scene, placement } = request.owner {
                let scene = &state.plan.scenes[scene];
                result = result.with_context(|| scene.location_of(&scene.file.models[placement]));
            }
            state.report.ok_or_fail(result);
        }
        if self.is_blocked {
            let label = self.requester(state.plan, 0).label();
            state.add_pending(label, PendingCause::InputNotCooked);
        }
        Action::Done
    }
}

impl<'a> ModelShapesStep<'a> {
    fn requester(&self, plan: &Plan, order: usize) -> Requester {
        Requester::part(
            &plan.models[self.model].path,
            "shape".into(),
            PlanOrder(order, 0),
        )
    }

    fn add_body(
        &mut self,
        state: &mut BuildState<'a>,
        graph: &mut BuildGraph<'a>,
        request: &BodyRequest,
    ) -> Result<()> {
        let plan = state.plan;
        let shape = plan.models[self.model].settings.collision.shape;
        if shape == CollisionShape::None {
            return Ok(());
        }
        check_body(plan, request, shape)?;

        let placement = match request.owner {
            BodyOwner::Placement { scene, placement } => {
                Some(&plan.scenes[scene].file.models[placement])
            }
            BodyOwner::Standalone(_) => None,
        };
        let is_dynamic = request.body.motion == Motion::Dynamic;
        // A terrain's props have no nodes for parts to move with.
        let is_prop = placement.is_some_and(|placement| placement.scatter.is_some());
        let (_, scale) = Body::split_rotation(&request.to_world);
        let (baked_scale, runtime_scale) = split_scale(scale);
        let variant = ShapeVariant {
            is_dynamic,
            has_moving_parts: !is_dynamic && !is_prop,
            baked_scale_bits: baked_scale.to_cols_array().map(f64::to_bits),
            is_scaled_at_runtime: runtime_scale != 1.0,
            hidden: placement
                .map(|placement| placement.hidden.clone())
                .unwrap_or_default(),
        };
        if !self.shapes_by_variant.contains_key(&variant) {
            let shapes = self.request_shapes(state, graph, &variant, request.order)?;
            self.shapes_by_variant
                .insert(variant.clone(), shapes.into());
        }
        let mut body = request.body;
        body.shape_scale = runtime_scale;
        let shapes = self.shapes_by_variant[&variant].clone();
        state
            .cooked
            .bodies
            .insert(request.owner, CookedBody { body, shapes });
        Ok(())
    }

    /// Returns no shapes if the model is entirely hidden, has no triangles or failed to import. The
    /// import has already reported the last two cases.
    fn request_shapes(
        &mut self,
        state: &mut BuildState<'a>,
        graph: &mut BuildGraph<'a>,
        variant: &ShapeVariant,
        order: usize,
    ) -> Result<Vec<BodyShape>> {
        let Some(model) = state.cooked.models.get(&self.model) else {
            return Ok(Vec::new());
        };
        let splitter = ShapeSplitter {
            planned: &state.plan.models[self.model],
            model,
            artefacts: &state.cooked.artefacts,
            cache: state.context.cache,
            script_strings: &self.script_strings,
        };
        let Some(sources) = splitter.split(variant)? else {
            self.is_blocked = true;
            return Ok(Vec::new());
        };
        let mut shapes = Vec::new();
        for (moving_node, source) in sources {
            let key = source.to_derivation().key();
            bake::request(state, graph, key, self.requester(state.plan, order), source);
            shapes.push(BodyShape { moving_node, key });
        }
        Ok(shapes)
    }
}

fn check_body(plan: &Plan, request: &BodyRequest, shape: CollisionShape) -> Result<()> {
    ensure!(
        request.body.motion != Motion::Dynamic || shape != CollisionShape::Mesh,
        "a dynamic body cannot have a `mesh` shape; try `compound`"
    );
    // With a terrain, the simulation's origin follows the viewer.
    let distance = request.to_world.translation.abs().max_element();
    ensure!(
        distance <= MAX_BODY_DISTANCE || plan.terrain.is_some(),
        "a body must lie within {MAX_BODY_DISTANCE} m of the origin"
    );
    ensure!(
        request.to_world.matrix3.determinant().is_normal(),
        "a body cannot have a scale of 0"
    );
    Ok(())
}

/// Splits a scale matrix into the part that is baked and a factor from 1 to 2 that the player applies.
///
/// A uniform scale is baked as a power of two, and any other is rounded, so that placements that differ
/// only in rotation share a shape.
fn split_scale(matrix: DMat3) -> (DMat3, f32) {
    const UNIFORM_TOLERANCE: f64 = 1e-6;
    const ZERO_TOLERANCE: f64 = 1e-9;
    let round_to_f32 = |value: f64| f64::from(value as f32);
    let scale = round_to_f32(matrix.x_axis.x);
    if matrix.abs_diff_eq(DMat3::IDENTITY * scale, scale * UNIFORM_TOLERANCE) {
        // Infinity has exactly the exponent's bits set. Masking with them clears the mantissa,
        // which rounds the scale down to a power of two.
        let power_of_two = f64::from_bits(scale.to_bits() & f64::INFINITY.to_bits());
        return (
            DMat3::IDENTITY * power_of_two,
            (scale / power_of_two) as f32,
        );
    }
    let rounded = matrix.to_cols_array().map(|value| {
        if value.abs() < scale * ZERO_TOLERANCE {
            0.0
        } else {
            round_to_f32(value)
        }
    });
    (DMat3::from_cols_array(&rounded), 1.0)
}

impl Bake for ShapeSource {
    fn derivation(&self, _: &Context) -> Result<Derivation> {
        Ok(self.to_derivation())
    }

    fn memory(&self) -> Result<u64> {
        Ok(self.meshes.iter().map(|mesh| mesh.bytes).sum::<u64>() * MEMORY_PER_BYTE)
    }

    fn load(self, context: &Context) -> Result<LoadedTask> {
        let derivation = self.to_derivation();
        let mut meshes = Vec::new();
        for mesh in &self.meshes {
            meshes.push(context.cache.bytes(mesh)?.into());
        }
        Ok(LoadedTask {
            derivation,
            task: Box::new(ShapeTask {
                meshes,
                parts: self.parts,
                params: self.params,
            }),
        })
    }

    fn warning(artefact: &ArtefactRef, context: &Context) -> Result<Option<String>> {
        let bytes = context.cache.bytes(artefact)?;
        let dropped_area = Shape::open(&bytes.as_slice())?.info.dropped_area;
        let advice = "of the collider is in triangles too small for Jolt; raise `collision.tolerance` or use `compound`";
        Ok((dropped_area > MAX_DROPPED_AREA)
            .then(|| format!("{:.0}% {advice}", dropped_area * 100.0)))
    }
}
