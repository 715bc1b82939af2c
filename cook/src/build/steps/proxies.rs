//! Bakes a proxy of each mesh, for probe volumes to trace rays against.
//!
//! A *proxy* is a coarse copy of a mesh.

use anyhow::Result;
use cookhouse_bake::proxy;
use cookhouse_cache::{Digest, Key};
use cookhouse_formats::pack::{ArtefactRef, proxy_name};

use super::artefacts::{PlanOrder, Requester};
use super::bake::{self, Bake, LoadedTask};
use super::context::Context;
use super::state::{BuildGraph, BuildState};
use crate::build::asset_names::ModelNames;
use crate::build::planning::Plan;
use crate::build::scheduler::{Action, Input, Step, StepId};
use crate::build::storage::PendingCause;
use crate::build::tasks::ProxyTask;
use crate::records::Derivation;

pub(super) fn add_steps(plan: &Plan, imports: &[StepId], graph: &mut BuildGraph) {
    if plan.has_probe_volumes() {
        for (model, &import) in imports.iter().enumerate() {
            graph.add(ModelProxiesStep { model, import });
        }
    }
}

/// Reveals a [`ProxyStep`] for each mesh of a model.
struct ModelProxiesStep {
    model: usize,
    import: StepId,
}

impl<'a> Step<'a, BuildState<'a>> for ModelProxiesStep {
    type Output = ();

    fn inputs(&self) -> Vec<Input> {
        vec![Input::Needs(self.import)]
    }

    fn start(&mut self, state: &mut BuildState<'a>, graph: &mut BuildGraph<'a>) -> Action<'a, ()> {
        let planned = &state.plan.models[self.model];
        let model = &state.cooked.models[&self.model];
        let names = ModelNames::new(planned, &model.record);
        for (index, &mesh) in model.keys.meshes.iter().enumerate() {
            graph.add(ProxyStep {
                mesh,
                mesh_step: state.cooked.artefacts.step(mesh),
                requester: Requester::part(
                    &planned.path,
                    format!("proxy {index}"),
                    proxy_name(&names.meshes[index].to_string()),
                    PlanOrder(self.model, index),
                ),
            });
        }
        Action::Done
    }
}

/// Requests a mesh's proxy once the mesh is cooked. Meshes that cook to the same bytes share one proxy.
struct ProxyStep {
    mesh: Key,
    mesh_step: StepId,
    requester: Requester,
}

impl<'a> Step<'a, BuildState<'a>> for ProxyStep {
    type Output = ();

    fn inputs(&self) -> Vec<Input> {
        vec![Input::Needs(self.mesh_step)]
    }

    fn start(&mut self, state: &mut BuildState<'a>, graph: &mut BuildGraph<'a>) -> Action<'a, ()> {
        let mesh = state.cooked.artefacts.cooked(self.mesh);
        let derivation =
            Derivation::new(proxy::RECIPE, &()).with_input("mesh", Some(Digest(mesh.hash.0)));
        let key = derivation.key();
        state.cooked.proxies.insert(mesh.hash, key);
        bake::request(
            state,
            graph,
            key,
            self.requester.clone(),
            ProxyBake { derivation, mesh },
        );
        Action::Done
    }

    fn skip(&mut self, state: &mut BuildState<'a>) {
        state.add_pending(self.requester.label(), PendingCause::InputNotCooked);
    }
}

struct ProxyBake {
    derivation: Derivation,
    mesh: ArtefactRef,
}

impl Bake for ProxyBake {
    fn derivation(&self, _: &Context) -> Result<Derivation> {
        Ok(self.derivation.clone())
    }

    fn memory(&self, _: &Context) -> Result<u64> {
        Ok(self.mesh.bytes)
    }

    fn load(self, context: &Context) -> Result<LoadedTask> {
        let task = ProxyTask {
            mesh: context.cache.bytes(&self.mesh)?.into(),
        };
        Ok(LoadedTask {
            derivation: self.derivation,
            task: Box::new(task),
        })
    }
}
