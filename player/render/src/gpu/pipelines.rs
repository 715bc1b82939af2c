//! Pipelines, compiled on first use, and bind groups, filled by the names that the shader declares.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use cookhouse_shaders::{Binding, Composed, SCREEN, Shader};
use wgpu::{BindingResource, CompareFunction};

use super::Gpu;

/// A resource under its name in WGSL. A pass offers what it has, and each pipeline takes what it uses.
pub(crate) type Bindable<'a> = (&'a str, BindingResource<'a>);

/// Making one entry holds up only those who want the same.
struct Cache<K, V>(Mutex<HashMap<K, Arc<OnceLock<Arc<V>>>>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V> Cache<K, V> {
    fn entry(&self, key: K) -> Arc<OnceLock<Arc<V>>> {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key)
            .or_default()
            .clone()
    }

    fn get(&self, key: K, create: impl FnOnce() -> V) -> Arc<V> {
        self.entry(key).get_or_init(|| Arc::new(create())).clone()
    }
}

/// The statements of a material's graph.
pub(crate) type GraphText = Option<Arc<str>>;

/// A shader's path, the switches that are on, and a graph.
type Variant = (&'static str, Vec<&'static str>, GraphText);

#[derive(Default)]
pub(super) struct PipelineCache {
    modules: Cache<Variant, (Composed, wgpu::ShaderModule)>,
    compute: Cache<(Variant, &'static str), ComputePipeline>,
    render: Cache<(Variant, RasterState), RenderPipeline>,
}

/// Everything in a render pipeline but its shader. The default draws triangles without depth.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct RasterState {
    pub(crate) targets: Vec<wgpu::TextureFormat>,
    pub(crate) blend: Option<wgpu::BlendState>,
    pub(crate) primitive: wgpu::PrimitiveState,
    /// The depth target's format, and whether the pipeline writes to it. If it does not, equal depths pass.
    pub(crate) depth: Option<(wgpu::TextureFormat, bool)>,
    pub(crate) multisample: wgpu::MultisampleState,
}

pub(crate) struct ComputePipeline {
    pub(crate) pipeline: wgpu::ComputePipeline,
    bindings: Vec<Binding>,
}

pub(crate) struct RenderPipeline {
    pub(crate) pipeline: wgpu::RenderPipeline,
    bindings: Vec<Binding>,
}

impl Gpu {
    fn module(
        &self,
        shader: Shader,
        switches: &[&'static str],
        graph: &GraphText,
    ) -> Arc<(Composed, wgpu::ShaderModule)> {
        self.pipelines.modules.get((shader.path, switches.to_vec(), graph.clone()), || {
            let composed = shader.compose_with(switches, graph.as_deref().unwrap_or_default());
            let composed = composed
                .expect("the shaders crate's tests compose every variant, and a graph is tried as it is loaded");
            let source = wgpu::ShaderSource::Naga(Cow::Owned(composed.module.clone()));
            (
                composed,
                self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(shader.path), source }),
            )
        })
    }

    pub(crate) fn compute_pipeline(
        &self,
        shader: Shader,
        switches: &[&'static str],
        entry_point: &'static str,
    ) -> Arc<ComputePipeline> {
        self.pipelines.compute.get(
            ((shader.path, switches.to_vec(), None), entry_point),
            || {
                let (composed, module) = &*self.module(shader, switches, &None);
                let pipeline =
                    self.device
                        .create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                            label: Some(entry_point),
                            layout: None,
                            module,
                            entry_point: Some(entry_point),
                            // Kernels write workgroup memory before they read it.
                            compilation_options: wgpu::PipelineCompilationOptions {
                                zero_initialize_workgroup_memory: false,
                                constants: &[],
                            },
                            cache: None,
                        });
                ComputePipeline {
                    pipeline,
                    bindings: composed.bindings(&[entry_point]),
                }
            },
        )
    }

    /// Whether [`Self::graph_pipeline`] would return at once.
    pub(crate) fn has_pipeline(
        &self,
        shader: Shader,
        (switches, graph): (&[&'static str], &GraphText),
        state: &RasterState,
    ) -> bool {
        self.pipelines
            .render
            .entry((
                (shader.path, switches.to_vec(), graph.clone()),
                state.clone(),
            ))
            .get()
            .is_some()
    }

    /// The shader's entry points are `vertex` and `fragment`, and it has no vertex buffers. Without the first,
    /// it covers the screen.
    pub(crate) fn render_pipeline(
        &self,
        shader: Shader,
        switches: &[&'static str],
        state: &RasterState,
    ) -> Arc<RenderPipeline> {
        self.graph_pipeline(shader, (switches, &None), state)
    }

    /// The same, for a material that may have a graph.
    pub(crate) fn graph_pipeline(
        &self,
        shader: Shader,
        (switches, graph): (&[&'static str], &GraphText),
        state: &RasterState,
    ) -> Arc<RenderPipeline> {
        self.pipelines.render.get(
            (
                (shader.path, switches.to_vec(), graph.clone()),
                state.clone(),
            ),
            || {
                let (composed, module) = &*self.module(shader, switches, graph);
                let has_vertex = composed
                    .module
                    .entry_points
                    .iter()
                    .any(|entry| entry.name == "vertex");
                let screen = (!has_vertex).then(|| self.module(SCREEN, &[], &None));
                let target = |&format| {
                    Some(wgpu::ColorTargetState {
                        format,
                        blend: state.blend,
                        write_mask: wgpu::ColorWrites::ALL,
                    })
                };
                let targets: Vec<_> = state.targets.iter().map(target).collect();
                let pipeline =
                    self.device
                        .create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                            label: Some(shader.path),
                            layout: None,
                            vertex: wgpu::VertexState {
                                module: screen.as_ref().map_or(module, |screen| &screen.1),
                                entry_point: Some("vertex"),
                                compilation_options: Default::default(),
                                buffers: &[],
                            },
                            primitive: state.primitive,
                            depth_stencil: state.depth.map(|(format, write)| {
                                wgpu::DepthStencilState {
                                    format,
                                    depth_write_enabled: Some(write),
                                    depth_compare: Some(if write {
                                        CompareFunction::Greater
                                    } else {
                                        CompareFunction::GreaterEqual
                                    }),
                                    stencil: Default::default(),
                                    bias: Default::default(),
                                }
                            }),
                            multisample: state.multisample,
                            fragment: Some(wgpu::FragmentState {
                                module,
                                entry_point: Some("fragment"),
                                compilation_options: Default::default(),
                                targets: &targets,
                            }),
                            multiview_mask: None,
                            cache: None,
                        });
                RenderPipeline {
                    pipeline,
                    bindings: composed.bindings(&["vertex", "fragment"]),
                }
            },
        )
    }

    fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        bindings: &[Binding],
        group: u32,
        resources: &[Bindable],
    ) -> wgpu::BindGroup {
        let entry = |wanted: &Binding| {
            let found = resources.iter().find(|(name, _)| *name == wanted.name);
            let (_, resource) =
                found.unwrap_or_else(|| panic!("the pass does not offer `{}`", wanted.name));
            wgpu::BindGroupEntry {
                binding: wanted.binding,
                resource: resource.clone(),
            }
        };
        let entries: Vec<_> = bindings
            .iter()
            .filter(|wanted| wanted.group == group)
            .map(entry)
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }
}

impl ComputePipeline {
    /// Sets the pipeline and its one bind group.
    pub(crate) fn set(&self, gpu: &Gpu, pass: &mut wgpu::ComputePass, resources: &[Bindable]) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(
            0,
            &gpu.bind(
                &self.pipeline.get_bind_group_layout(0),
                &self.bindings,
                0,
                resources,
            ),
            &[],
        );
    }
}

impl RenderPipeline {
    pub(crate) fn has_group(&self, group: u32) -> bool {
        self.bindings.iter().any(|binding| binding.group == group)
    }

    /// A bind group, which serves this pipeline alone.
    pub(crate) fn bind(&self, gpu: &Gpu, group: u32, resources: &[Bindable]) -> wgpu::BindGroup {
        gpu.bind(
            &self.pipeline.get_bind_group_layout(group),
            &self.bindings,
            group,
            resources,
        )
    }

    /// Sets the pipeline and its first bind group.
    pub(crate) fn set(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass, resources: &[Bindable]) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind(gpu, 0, resources), &[]);
    }
}

/// Starts a render pass. With `clear` its targets start at zero, which is the far plane for depth.
pub fn begin_render<'e>(
    encoder: &'e mut wgpu::CommandEncoder,
    colors: &[&wgpu::TextureView],
    depth: Option<&wgpu::TextureView>,
    clear: bool,
) -> wgpu::RenderPass<'e> {
    begin_render_clearing(encoder, (colors, clear), (depth, clear), None)
}

/// As [`begin_render`], with a choice for the colours and one for the depth, and a target to resolve into.
pub(crate) fn begin_render_clearing<'e>(
    encoder: &'e mut wgpu::CommandEncoder,
    (colors, clear): (&[&wgpu::TextureView], bool),
    (depth, clear_depth): (Option<&wgpu::TextureView>, bool),
    resolve_target: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'e> {
    fn operations<V: Default>(clear: bool) -> wgpu::Operations<V> {
        wgpu::Operations {
            load: if clear {
                wgpu::LoadOp::Clear(V::default())
            } else {
                wgpu::LoadOp::Load
            },
            store: wgpu::StoreOp::Store,
        }
    }
    let color = |&view| {
        Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target,
            ops: operations(clear),
        })
    };
    let depth = depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops: Some(operations(clear_depth)),
        stencil_ops: None,
    });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &colors.iter().map(color).collect::<Vec<_>>(),
        depth_stencil_attachment: depth,
        ..Default::default()
    })
}
