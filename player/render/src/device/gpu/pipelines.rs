//! Compiles pipelines on first use, and fills bind groups by the names that a shader declares.

use std::borrow::Cow;
use std::sync::Arc;

use cookhouse_shaders::{
    BindingName, BufferName, EntryPoint, SamplerName, ShaderVariant, TextureName, screen,
};
use wgpu::BindingResource;

use super::context::Gpu;
use super::pipeline_cache::{
    CompiledModule, ComputePipeline, GraphText, GroupLayout, ModuleKey, RenderPipeline,
};
use super::raster::RasterState;

/// A resource under its name in WGSL. A pass lists all the resources that it has, and each
/// pipeline picks those that it uses. If two have the same name, the first is used.
pub(crate) type Bindable<'a> = (BindingName, BindingResource<'a>);

/// The name in WGSL of a binding that a pipeline uses, and that was not offered to it.
#[derive(Clone)]
pub(crate) struct MissingBinding(pub(crate) String);

/// Offers a whole buffer under a name.
pub(crate) fn bind_buffer(name: impl BufferName, buffer: &wgpu::Buffer) -> Bindable<'_> {
    (name.into(), buffer.as_entire_binding())
}

/// Offers a texture under a name.
pub(crate) fn bind_view(name: impl TextureName, view: &wgpu::TextureView) -> Bindable<'_> {
    (name.into(), BindingResource::TextureView(view))
}

/// Offers a sampler under a name.
pub(crate) fn bind_sampler(name: impl SamplerName, sampler: &wgpu::Sampler) -> Bindable<'_> {
    (name.into(), BindingResource::Sampler(sampler))
}

impl Gpu {
    fn shader_module(&self, variant: ShaderVariant, graph: &GraphText) -> Arc<CompiledModule> {
        let key = ModuleKey::new(variant, graph);
        self.pipelines.modules.get_or_create(key, || {
            // The shaders crate's tests compose every variant, and `load_graphs` in
            // `scene/material` checks each material's node graph when the pack is loaded.
            let composed = variant
                .shader()
                .compose_with(variant.switches(), graph.as_deref().unwrap_or_default())
                .expect("every shader variant composes");
            let descriptor = wgpu::ShaderModuleDescriptor {
                label: Some(variant.shader().path),
                source: wgpu::ShaderSource::Naga(Cow::Owned(composed.module.clone())),
            };
            let module = self.device.create_shader_module(descriptor);
            CompiledModule { composed, module }
        })
    }

    pub(crate) fn compute_pipeline(&self, entry_point: EntryPoint) -> Arc<ComputePipeline> {
        self.pipelines.compute.get_or_create(entry_point, || {
            let compiled = self.shader_module(entry_point.variant(), &None);
            let name = entry_point.wgsl_name();
            let descriptor = wgpu::ComputePipelineDescriptor {
                label: Some(&name),
                layout: None,
                module: &compiled.module,
                entry_point: Some(&name),
                // Kernels write workgroup memory before they read it.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    constants: &[],
                },
                cache: None,
            };
            let pipeline = self.device.create_compute_pipeline(&descriptor);
            let pass_group = GroupLayout {
                layout: pipeline.get_bind_group_layout(0),
                bindings: compiled.composed.bindings(&[&name]),
            };
            ComputePipeline {
                pipeline,
                pass_group,
                material_group: None,
            }
        })
    }

    /// Whether [`Self::material_pipeline`] would return without compiling anything.
    pub(crate) fn has_pipeline(
        &self,
        variant: ShaderVariant,
        graph: &GraphText,
        state: &RasterState,
    ) -> bool {
        let key = (ModuleKey::new(variant, graph), state.clone());
        self.pipelines.render.contains(key)
    }

    /// Returns the pipeline for a shader whose entry points are `vertex` and `fragment`. It has no
    /// vertex buffers. A shader without `vertex` is drawn as a full-screen triangle.
    pub(crate) fn render_pipeline(
        &self,
        variant: ShaderVariant,
        state: &RasterState,
    ) -> Arc<RenderPipeline> {
        self.material_pipeline(variant, &None, state)
    }

    /// Like [`Self::render_pipeline`], for a material that may have a node graph.
    pub(crate) fn material_pipeline(
        &self,
        variant: ShaderVariant,
        graph: &GraphText,
        state: &RasterState,
    ) -> Arc<RenderPipeline> {
        let key = (ModuleKey::new(variant, graph), state.clone());
        self.pipelines.render.get_or_create(key, || {
            let compiled = self.shader_module(variant, graph);
            self.create_render_pipeline(variant.shader().path, &compiled, state)
        })
    }

    fn create_render_pipeline(
        &self,
        label: &str,
        compiled: &CompiledModule,
        state: &RasterState,
    ) -> RenderPipeline {
        let entry_points = &compiled.composed.module.entry_points;
        let vertex_module = if entry_points.iter().any(|entry| entry.name == "vertex") {
            compiled.module.clone()
        } else {
            self.shader_module(screen::key().into(), &None)
                .module
                .clone()
        };
        let descriptor = wgpu::RenderPipelineDescriptor {
            label: Some(label),
            layout: None,
            vertex: wgpu::VertexState {
                module: &vertex_module,
                entry_point: Some("vertex"),
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: state.primitive,
            depth_stencil: state.depth.depth_stencil_state(),
            multisample: state.multisample,
            fragment: Some(wgpu::FragmentState {
                module: &compiled.module,
                entry_point: Some("fragment"),
                compilation_options: Default::default(),
                targets: &state.color_targets(),
            }),
            multiview_mask: None,
            cache: None,
        };
        let pipeline = self.device.create_render_pipeline(&descriptor);
        let bindings = compiled.composed.bindings(&["vertex", "fragment"]);
        let group_layout = |group| GroupLayout {
            layout: pipeline.get_bind_group_layout(group),
            bindings: bindings
                .iter()
                .filter(|binding| binding.group == group)
                .cloned()
                .collect(),
        };
        let has_material_group = bindings.iter().any(|binding| binding.group == 1);
        RenderPipeline {
            pass_group: group_layout(0),
            material_group: has_material_group.then(|| group_layout(1)),
            pipeline,
        }
    }
}

impl GroupLayout {
    /// Picks a resource for each binding.
    pub(crate) fn entries<'a>(
        &self,
        resources: &[Bindable<'a>],
    ) -> Result<Vec<wgpu::BindGroupEntry<'a>>, MissingBinding> {
        let mut entries = Vec::new();
        for binding in &self.bindings {
            let Some((_, resource)) = resources.iter().find(|(name, _)| binding.is_named(*name))
            else {
                return Err(MissingBinding(binding.name.to_string()));
            };
            entries.push(wgpu::BindGroupEntry {
                binding: binding.binding,
                resource: resource.clone(),
            });
        }
        Ok(entries)
    }

    pub(crate) fn create_bind_group(
        &self,
        gpu: &Gpu,
        entries: &[wgpu::BindGroupEntry],
    ) -> wgpu::BindGroup {
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries,
        })
    }
}
