//! The cache of shader modules and pipelines. Each is built once, by the first thread that asks.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use cookhouse_shaders::{Binding, Composed, EntryPoint, ShaderVariant};

use super::raster::RasterState;

/// Building one value blocks only the threads that want the same key.
pub(super) struct OnceCache<K, V>(Mutex<HashMap<K, Arc<OnceLock<Arc<V>>>>>);
impl<K, V> Default for OnceCache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V> OnceCache<K, V> {
    fn cell(&self, key: K) -> Arc<OnceLock<Arc<V>>> {
        let mut cells = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        cells.entry(key).or_default().clone()
    }

    pub(super) fn contains(&self, key: K) -> bool {
        self.cell(key).get().is_some()
    }

    pub(super) fn get_or_create(&self, key: K, create: impl FnOnce() -> V) -> Arc<V> {
        self.cell(key).get_or_init(|| Arc::new(create())).clone()
    }
}

/// The WGSL statements of a material's node graph, if it has one.
pub(crate) type GraphText = Option<Arc<str>>;
/// Identifies one variant of a shader.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ModuleKey {
    variant: ShaderVariant,
    graph: GraphText,
}

impl ModuleKey {
    pub(super) fn new(variant: ShaderVariant, graph: &GraphText) -> Self {
        Self {
            variant,
            graph: graph.clone(),
        }
    }
}

/// A shader variant, as naga's reflection and as the device's module.
pub(super) struct CompiledModule {
    pub(super) composed: Composed,
    pub(super) module: wgpu::ShaderModule,
}

/// The layout of one bind group of one pipeline, with the bindings that the pipeline uses in it.
/// Layouts are derived from the shader, so a bind group fits no other pipeline.
pub(crate) struct GroupLayout {
    pub(crate) layout: wgpu::BindGroupLayout,
    pub(crate) bindings: Vec<Binding>,
}

/// A pipeline, with the layouts of its bind groups.
pub(crate) struct Pipeline<P> {
    pub(crate) pipeline: P,
    /// Group 0 holds the pass's resources.
    pub(crate) pass_group: GroupLayout,
    /// Group 1 holds a material's resources, if the pipeline reads any.
    pub(crate) material_group: Option<GroupLayout>,
}

pub(crate) type ComputePipeline = Pipeline<wgpu::ComputePipeline>;
pub(crate) type RenderPipeline = Pipeline<wgpu::RenderPipeline>;

#[derive(Default)]
pub(super) struct PipelineCache {
    pub(super) modules: OnceCache<ModuleKey, CompiledModule>,
    pub(super) compute: OnceCache<EntryPoint, ComputePipeline>,
    pub(super) render: OnceCache<(ModuleKey, RasterState), RenderPipeline>,
}
