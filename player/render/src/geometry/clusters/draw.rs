//! Draws what a view has selected, material by material.

use std::collections::HashMap;
use std::sync::Arc;

use cookhouse_shaders::shared;

use super::lists::CullPhase;
use super::selection::Selection;
use super::state::Geometry;
use crate::device::gpu::{Bindable, bind_buffer};
use crate::device::graph::PassContext;
use crate::scene::material::{MaterialPass, Materials, PassKind};

/// One view's selected geometry, with everything that a pass needs to draw it.
#[derive(Clone)]
pub(crate) struct DrawContext<'a> {
    /// The view's uniform, the scene's tables and the selection's lists.
    pub(crate) bindings: Vec<Bindable<'a>>,
    pub(crate) geometry: &'a Geometry,
    pub(crate) materials: &'a Materials,
    pub(crate) selection: &'a Selection,
}

impl<'a> DrawContext<'a> {
    /// `view` is the uniform to draw with. It differs from the selection's while culling is frozen.
    pub(crate) fn new(
        geometry: &'a Geometry,
        materials: &'a Materials,
        selection: &'a Selection,
        view: &'a wgpu::Buffer,
    ) -> Self {
        Self {
            bindings: geometry.bindings(&[bind_buffer(shared::Buffer::View, view)]),
            geometry,
            materials,
            selection,
        }
    }

    /// Whether a pass of this kind would draw any of the submitted materials.
    pub(crate) fn has_materials_for(&self, kind: PassKind) -> bool {
        let submitted = &self.selection.submission.materials;
        submitted
            .iter()
            .any(|&material| self.materials.is_drawn_by(material, kind))
    }

    /// Draws the clusters that were selected in `phases`, the phases of two-phase occlusion
    /// culling. Each material is drawn in each of `material_passes` that applies to it, before the
    /// next material.
    pub(crate) fn draw(
        &self,
        context: &PassContext,
        pass: &mut wgpu::RenderPass,
        phases: &[CullPhase],
        material_passes: &[MaterialPass],
        resources: &[Bindable],
    ) {
        let gpu = context.gpu;
        if phases != [CullPhase::Late]
            && let Some(terrain) = &self.geometry.terrain
        {
            for material_pass in material_passes {
                terrain.draw(context, pass, material_pass, resources);
            }
        }

        let variants_by_pass: Vec<_> = material_passes
            .iter()
            .map(|material_pass| self.materials.variants(gpu, material_pass))
            .collect();
        let lists = &self.geometry.lists;
        let batches = &self.selection.submission.materials;
        // Materials that share a pipeline also share the bind group with the pass's resources.
        let mut pass_bind_groups = HashMap::new();
        lists.set_indices(pass);
        for (batch, &material) in batches.iter().enumerate() {
            for (material_pass, variants) in material_passes.iter().zip(&variants_by_pass) {
                if !self.materials.is_drawn_by(material, material_pass.kind) {
                    continue;
                }
                let binding = self
                    .materials
                    .binding(gpu, material, material_pass, variants);
                let pass_bind_group = pass_bind_groups
                    .entry(Arc::as_ptr(&binding.pipeline))
                    .or_insert_with(|| context.bind_group(&binding.pipeline.pass_group, resources));
                pass.set_pipeline(&binding.pipeline.pipeline);
                pass.set_bind_group(0, pass_bind_group.as_ref(), &[]);
                match binding.bind_group {
                    Ok(bind_group) => pass.set_bind_group(1, bind_group.as_ref(), &[]),
                    Err(missing) => context.report_missing(missing),
                }
                for &phase in phases {
                    lists.draw_batch(context, pass, phase, batch, batches.len());
                }
            }
        }
    }
}
