//! Bakes the collision shapes of rigid bodies. A model's shapes are built from its cooked meshes.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use cookhouse_formats::scene::{Body, Motion};
use cookhouse_settings::CollisionShape;
use glam::DAffine3;

use super::artefacts::{PlanOrder, Requester};
use super::bake::{self, Bake, LoadedTask};
use super::context::Context;
use super::cooked::{BodyOwner, BodyShape, CookedBody, CookedShapes};
use super::shape_parts::{ShapeSource, ShapeSplitter, ShapeVariant};
use super::state::{BuildGraph, BuildState};
use crate::build::asset_names::shape_names;
use crate::build::model::ScriptStrings;
use crate::build::planning::{AssetName, Placed, Plan, split_scale};
use crate::build::scheduler::{Action, Input, Step, StepId};
use crate::build::storage::PendingCause;
use crate::build::tasks::ShapeTask;
use crate::records::Derivation;

/// A shape's peak memory for each byte of its meshes, roughly.
const MEMORY_PER_BYTE: u64 = 40;

/// A rigid body that needs a shape.
struct BodyRequest {
    owner: BodyOwner,
    body: Body,
    /// The body's position among all the bodies of the plan.
    order: usize,
}

/// Adds a step for each model that has bodies.
pub(super) fn add_steps<'a>(plan: &'a Plan, imports: &[StepId], graph: &mut BuildGraph<'a>) {
    let mut bodies_by_model: BTreeMap<usize, Vec<BodyRequest>> = BTreeMap::new();
    let mut order = 0;
    let mut add_body = |model, owner, body| {
        let request = BodyRequest { owner, body, order };
        bodies_by_model.entry(model).or_default().push(request);
        order += 1;
    };
    let needed_scenes = plan.needed_scenes();
    for (scene_index, scene) in plan.scenes.iter().enumerate() {
        for (index, placement) in scene.file.models.iter().enumerate() {
            if let Some(body) = placement.body
                && let Placed::Model(model) = scene.placed[index]
                && needed_scenes[scene_index]
            {
                let owner = BodyOwner::Placement {
                    scene: scene_index,
                    placement: index,
                };
                add_body(model, owner, body);
            }
        }
    }
    // A standalone model cannot ask for a body, so naming a shape in its settings gives it a static one.
    for &model in &plan.standalone_models {
        if plan.models[model].settings.collision.shape != CollisionShape::Auto {
            add_body(model, BodyOwner::Standalone(model), Body::default());
        }
    }

    // A node that an override moves or hides needs a shape of its own, as one that a script names does.
    let scripts = plan.games().flat_map(|game| &game.scripts);
    let placements = plan.scenes.iter().flat_map(|scene| &scene.file.models);
    let overrides = placements.flat_map(|placement| placement.overrides.iter());
    let moved = overrides.filter(|change| {
        change.position.is_some() || change.rotation.is_some() || change.hide.is_some()
    });
    let script_strings = Rc::new(ScriptStrings::new(
        scripts.flat_map(|script| &script.strings),
        moved.map(|change| &change.path),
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
    shapes_by_variant: HashMap<ShapeVariant, Arc<CookedShapes>>,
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
            // Which shapes there are is not known yet, so they are reported together.
            let name = state.plan.models[self.model].name.part("shape");
            let label = self.requester(state.plan, name, 0).label();
            state.add_pending(label, PendingCause::InputNotCooked);
        }
        Action::Done
    }
}

impl<'a> ModelShapesStep<'a> {
    fn requester(&self, plan: &Plan, name: AssetName, order: usize) -> Requester {
        Requester::part(
            &plan.models[self.model].path,
            "shape".into(),
            name,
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
        let model = &plan.models[self.model];
        if !model.collides() {
            return Ok(());
        }
        let is_dynamic = request.body.motion == Motion::Dynamic;
        ensure!(
            !is_dynamic || model.settings.collision.shape != CollisionShape::Mesh,
            "a dynamic body cannot have a `mesh` shape; try `compound`"
        );
        let mut variant = ShapeVariant {
            is_dynamic,
            has_moving_parts: !is_dynamic,
            ..ShapeVariant::default()
        };
        let transforms: Box<dyn Iterator<Item = DAffine3>> = match request.owner {
            BodyOwner::Placement { scene, placement } => {
                let scene = &plan.scenes[scene];
                let placement = &scene.file.models[placement];
                // The models that a terrain scatters over itself (its props) have no nodes for
                // parts to move with.
                variant.has_moving_parts &= placement.scatter.is_none();
                if let Some(scatter) = placement.scatter
                    && let Some(terrain) = &plan.terrain
                {
                    let [smallest, _] = terrain.entry.terrain.scatters[scatter].scale;
                    variant.smallest_scale_bits = (smallest < 1.0).then_some(smallest.to_bits());
                }
                variant.hidden = placement.hidden.clone();
                Box::new(scene.transforms_of(placement))
            }
            BodyOwner::Standalone(_) => Box::new([DAffine3::IDENTITY].into_iter()),
        };

        let mut body = CookedBody {
            body: request.body,
            sets: Vec::new(),
            set_of_copy: Vec::new(),
        };
        let mut set_indices = HashMap::new();
        for to_world in transforms {
            ensure!(
                to_world.matrix3.determinant().is_normal(),
                "a body cannot have a scale of 0"
            );
            let (baked_scale, runtime_scale) = split_scale(&to_world);
            variant.baked_scale_bits = baked_scale.to_cols_array().map(f64::to_bits);
            variant.is_scaled_at_runtime = runtime_scale != 1.0;
            if !set_indices.contains_key(&variant) {
                set_indices.insert(variant.clone(), body.sets.len() as u32);
                body.sets
                    .push(self.shapes(state, graph, &variant, request.order)?);
            }
            body.set_of_copy.push(set_indices[&variant]);
        }
        // An empty list means that every copy takes the first set.
        if body.sets.len() == 1 {
            body.set_of_copy = Vec::new();
        }
        // A terrain's prop is recorded even if it has no shape, so that it keeps its place in its
        // scatter's list of shapes.
        let is_prop = !is_dynamic && !variant.has_moving_parts;
        if is_prop || body.sets.iter().any(|set| !set.shapes.is_empty()) {
            state.cooked.bodies.insert(request.owner, body);
        }
        Ok(())
    }

    /// Returns the shapes of a variant, and requests them if they are new.
    fn shapes(
        &mut self,
        state: &mut BuildState<'a>,
        graph: &mut BuildGraph<'a>,
        variant: &ShapeVariant,
        order: usize,
    ) -> Result<Arc<CookedShapes>> {
        if !self.shapes_by_variant.contains_key(variant) {
            let shapes = CookedShapes {
                baked_scale: variant.baked_scale(),
                qualifiers: variant.qualifiers(),
                shapes: self.request_shapes(state, graph, variant, order)?,
            };
            self.shapes_by_variant
                .insert(variant.clone(), shapes.into());
        }
        Ok(self.shapes_by_variant[variant].clone())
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
        let mut moving_nodes = Vec::new();
        for node in sources.keys() {
            moving_nodes.push(node.map(|node| model.record.nodes[node].name.as_str()));
        }
        let planned = &state.plan.models[self.model];
        let names = shape_names(planned, &variant.qualifiers(), &moving_nodes);
        let mut shapes = Vec::new();
        for ((moving_node, source), name) in sources.into_iter().zip(names) {
            let key = source.to_derivation().key();
            let requester = self.requester(state.plan, name, order);
            bake::request(state, graph, key, requester, source);
            shapes.push(BodyShape { moving_node, key });
        }
        Ok(shapes)
    }
}

impl Bake for ShapeSource {
    fn derivation(&self, _: &Context) -> Result<Derivation> {
        Ok(self.to_derivation())
    }

    fn memory(&self, _: &Context) -> Result<u64> {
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
}
