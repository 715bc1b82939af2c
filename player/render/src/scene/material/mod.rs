//! Each material's pipelines, parameters and textures. See `shading/material.wgsl`.

mod animated;
mod compiler;
mod images;
mod parameters;
mod slots;
mod textures;
mod variant;

pub(crate) use animated::has_animated_shadows;
pub(crate) use variant::{MaterialPass, PassKind, is_transparent};

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use cookhouse_formats::mesh::singular_values;
use cookhouse_formats::scene::{self, AlphaMode, Sampler};
use cookhouse_settings::{PlayerSettings, ShaderVariants};
use cookhouse_shaders::{Switch, SwitchSet, gbuffer, shared};
use cookhouse_world::World;

use crate::device::gpu::{
    Bindable, Gpu, GraphText, MissingBinding, RenderPipeline, bind_buffer, bind_sampler, bind_view,
};
use crate::error::RenderError;
use crate::scene::history::texture_sharpness;
use compiler::Compiler;
use images::ImageArray;
use parameters::Material;
use slots::{LAYER_SLOTS, SLOTS};
use textures::{ResidentTextures, Textures};
use variant::{Variant, has_same_variants};

/// The pipeline and bind group for drawing one material in one pass.
#[derive(Clone)]
pub(crate) struct MaterialBinding {
    pub(crate) pipeline: Arc<RenderPipeline>,
    /// The material's bind group, if the pipeline reads it.
    pub(crate) bind_group: Result<Option<wgpu::BindGroup>, MissingBinding>,
}

struct CachedBinding {
    binding: MaterialBinding,
    /// The material's specialised variant, for as long as an uber-shader is drawn in its place.
    pending_variant: Option<Variant>,
}

struct GpuMaterial {
    /// Its texture indices are remapped to point into [`Textures::stored`].
    source: scene::Material,
    graph: GraphText,
    uniform: wgpu::Buffer,
    /// The cache is cleared when one of the material's textures is replaced.
    bindings: Mutex<HashMap<MaterialPass, CachedBinding>>,
}

/// All of the scene's materials.
pub(crate) struct Materials {
    pub(crate) textures: Textures,
    materials: Vec<GpuMaterial>,
    samplers: HashMap<Sampler, wgpu::Sampler>,
    /// The placeholder that is bound to slots without a texture.
    white: wgpu::TextureView,
    pub(crate) images: ImageArray,
    /// The node graphs, each of which is known to compile.
    graphs: HashSet<Arc<str>>,
    /// The placeholder that is bound if the scene has no image array.
    empty_image_array: wgpu::TextureView,
    compiler: Compiler,
    /// How often this frame has drawn a material with an uber-shader.
    uber_draws: AtomicU32,
    /// See [`texture_sharpness`].
    sharpness: f32,
}

/// What [`Materials`] have uploaded or checked, and others need not do again.
#[derive(Default)]
pub(crate) struct ResidentMaterials {
    textures: ResidentTextures,
    images: ImageArray,
    graphs: HashSet<Arc<str>>,
}

/// Returns the world's node graphs, after checking that each compiles unless it is in `checked`.
fn load_graphs(world: &World, checked: &HashSet<Arc<str>>) -> Result<Vec<Arc<str>>, RenderError> {
    let switches = SwitchSet::of(&[Switch::Textured, Switch::Graph]);
    let mut graphs = Vec::new();
    for text in &world.scene().graphs {
        if !checked.contains(text.as_str())
            && let Err(why) = gbuffer::SHADER.compose_with(switches, text)
        {
            let why = format!("a material's graph does not compile: {why}");
            return Err(RenderError::damaged(world, why));
        }
        graphs.push(Arc::from(text.as_str()));
    }
    Ok(graphs)
}

impl Materials {
    pub(crate) fn load(
        gpu: &Gpu,
        world: &World,
        budget_mb: f32,
        resident: &ResidentMaterials,
    ) -> Result<Self, RenderError> {
        let graphs = load_graphs(world, &resident.graphs)?;
        let mut materials = Vec::new();
        let mut stored_textures = Vec::new();
        let mut stored_indices = HashMap::new();
        let mut samplers =
            HashMap::from([(Sampler::default(), gpu.sampler(Sampler::default(), true))]);
        for mut source in world.scene().materials.iter().cloned() {
            for texture_use in source.textures.values_mut() {
                samplers
                    .entry(texture_use.sampler)
                    .or_insert_with(|| gpu.sampler(texture_use.sampler, true));
                let texture = texture_use.texture;
                texture_use.texture = *stored_indices.entry(texture).or_insert_with(|| {
                    stored_textures.push(world.assets().textures[texture as usize].clone());
                    stored_textures.len() as u32 - 1
                });
            }
            materials.push(GpuMaterial {
                uniform: gpu.uniform("material", &Material::of(&source)),
                graph: source
                    .finish
                    .graph
                    .map(|index| graphs[index as usize].clone()),
                source,
                bindings: Default::default(),
            });
        }
        Ok(Self {
            textures: Textures::new(gpu, stored_textures, budget_mb, &resident.textures)?,
            materials,
            samplers,
            white: gpu.white(1),
            images: ImageArray::load(gpu, world, &resident.images)?,
            graphs: graphs.into_iter().collect(),
            empty_image_array: gpu.texture_array(
                "no images",
                wgpu::TextureFormat::Rgba8Unorm,
                1,
                1,
            ),
            compiler: Compiler::new(),
            uber_draws: 0.into(),
            sharpness: 1.0,
        })
    }

    pub(crate) fn resident(&self) -> ResidentMaterials {
        ResidentMaterials {
            textures: self.textures.resident(),
            images: self.images.clone(),
            graphs: self.graphs.clone(),
        }
    }

    /// Follows a change of the world's assets. The resident mips of the textures that remain are kept.
    pub(crate) fn sync_assets(&mut self, gpu: &Gpu, world: &World) -> Result<(), RenderError> {
        let mut synced = Self::load(gpu, world, self.textures.budget_mb, &self.resident())?;
        // Dropping the compiler would wait for its thread.
        std::mem::swap(&mut synced.compiler, &mut self.compiler);
        synced.compiler.forget_variants();
        *self = synced;
        Ok(())
    }

    /// Uploads the values that clips have changed. Returns whether that can change a shadow.
    pub(crate) fn sync_animated(&mut self, gpu: &Gpu, world: &World) -> bool {
        let mut changes_shadows = false;
        for index in world.animated_materials() {
            let material = &mut self.materials[index as usize];
            let mut source = world.scene().materials[index as usize].clone();
            for (slot, texture_use) in &mut source.textures {
                texture_use.texture = material.source.textures[slot].texture;
            }
            if source == material.source {
                continue;
            }
            if !has_same_variants(&source, &material.source) {
                material.bindings = Default::default();
                self.compiler.forget_variants();
            }
            changes_shadows |= source.alpha != AlphaMode::Opaque || source.transmission > 0.0;
            gpu.write(&material.uniform, 0, &[Material::of(&source)]);
            material.source = source;
        }
        changes_shadows
    }

    /// Applies changes to the settings, and resets the frame's statistics.
    pub(crate) fn begin_frame(
        &mut self,
        gpu: &Gpu,
        settings: &PlayerSettings,
    ) -> Result<(), RenderError> {
        let budget_mb = settings.stream.texture_mb;
        let budget_changed = self.textures.budget_mb != budget_mb;
        if budget_changed {
            let stored = self.textures.stored.clone();
            self.textures = Textures::new(gpu, stored, budget_mb, &ResidentTextures::new())?;
        }
        let mut mode = settings.render.variants;
        // OpenGL's single context cannot compile on another thread while this one draws.
        if gpu.is_gl() && mode == ShaderVariants::Background {
            mode = ShaderVariants::Wait;
        }
        let mode_changed = self.compiler.set_mode(mode);
        if mode_changed || budget_changed {
            for material in &mut self.materials {
                material.bindings = Default::default();
            }
        }
        self.uber_draws = 0.into();
        self.sharpness = texture_sharpness(&settings.render);
        Ok(())
    }

    pub(crate) fn uber_draws(&self) -> u32 {
        self.uber_draws.load(Ordering::Relaxed)
    }

    /// Asks the stream for mips. For each material and each of its two UV sets, `pixels_per_unit`
    /// has the most pixels that one unit of the coordinates covers on screen.
    pub(crate) fn request_mips(&mut self, pixels_per_unit: &[[f32; 2]]) {
        let mut wanted_texels = vec![0.0f32; self.textures.stored.len()];
        for (material, pixels) in self.materials.iter().zip(pixels_per_unit) {
            for texture_use in material.source.textures.values() {
                let (tiling, _) = singular_values(texture_use.transform.matrix2);
                let uv_set = usize::from(texture_use.uv_set == 1);
                let texels = pixels[uv_set] * self.sharpness / tiling.max(1e-6);
                let wanted = &mut wanted_texels[texture_use.texture as usize];
                *wanted = wanted.max(texels);
            }
        }
        self.textures.stream.set_screen_sizes(&wanted_texels);
    }

    /// Uploads the stream's changes, and returns whether there were any.
    pub(crate) fn upload_changes(&mut self, gpu: &Gpu) -> Result<bool, RenderError> {
        let replaced = self.textures.upload_changes(gpu)?;
        let is_replaced = |texture_use: &scene::TextureUse| {
            replaced
                .binary_search(&(texture_use.texture as usize))
                .is_ok()
        };
        for material in &mut self.materials {
            if material.source.textures.values().any(is_replaced) {
                material.bindings = Default::default();
            }
        }
        Ok(!replaced.is_empty())
    }

    pub(crate) fn is_drawn_by(&self, material: u32, kind: PassKind) -> bool {
        kind.draws(&self.materials[material as usize].source)
    }

    /// Returns the distinct variants of all materials in a pass, and starts compiling them.
    pub(crate) fn variants(&self, gpu: &Gpu, pass: &MaterialPass) -> Arc<[Variant]> {
        let sources = self
            .materials
            .iter()
            .map(|material| (&material.source, &material.graph));
        self.compiler.variants(gpu, pass, sources)
    }

    /// Returns what one draw of a material needs. `variants` is the result of [`Self::variants`].
    pub(crate) fn binding(
        &self,
        gpu: &Gpu,
        material: u32,
        pass: &MaterialPass,
        variants: &[Variant],
    ) -> MaterialBinding {
        let material = &self.materials[material as usize];
        let mut cache = material
            .bindings
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let create = || self.create_binding(gpu, material, pass, variants);
        let cached = cache.entry(pass.clone()).or_insert_with(create);
        if let Some(variant) = &cached.pending_variant
            && self.compiler.can_draw_with(gpu, variant)
        {
            *cached = create();
        }
        if cached.pending_variant.is_some() {
            self.uber_draws.fetch_add(1, Ordering::Relaxed);
        }
        cached.binding.clone()
    }

    fn create_binding(
        &self,
        gpu: &Gpu,
        material: &GpuMaterial,
        pass: &MaterialPass,
        variants: &[Variant],
    ) -> CachedBinding {
        let specialised = pass.variant(gpu, &material.source, &material.graph);
        let drawn = if self.compiler.can_draw_with(gpu, &specialised) {
            specialised.clone()
        } else {
            specialised.clone().into_uber_variant(variants)
        };
        let pipeline = drawn.pipeline(gpu);
        let bind_group = pipeline
            .material_group
            .as_ref()
            .map(|group| {
                let entries = group.entries(&self.resources(material))?;
                Ok(group.create_bind_group(gpu, &entries))
            })
            .transpose();
        CachedBinding {
            binding: MaterialBinding {
                pipeline,
                bind_group,
            },
            pending_variant: (drawn != specialised).then_some(specialised),
        }
    }

    /// Returns everything that a material's bind group can contain.
    fn resources<'a>(&'a self, material: &'a GpuMaterial) -> Vec<Bindable<'a>> {
        let textures = &material.source.textures;
        let texture_in = |slot| {
            let view = textures
                .get(&slot)
                .and_then(|texture_use| self.textures.view(texture_use.texture as usize));
            view.unwrap_or(&self.white)
        };
        let sampler_for = |sampler: Sampler| &self.samplers[&sampler];
        let image_array = self.images.view.as_ref().unwrap_or(&self.empty_image_array);
        let mut resources = vec![
            bind_buffer(shared::Buffer::Material, &material.uniform),
            bind_sampler(
                shared::Sampler::LayerSampler,
                sampler_for(Sampler::default()),
            ),
            bind_view(shared::Texture::SceneImages, image_array),
        ];
        for (slot, texture_name, sampler_name) in SLOTS {
            let sampler = textures
                .get(&slot)
                .map(|texture_use| texture_use.sampler)
                .unwrap_or_default();
            resources.push(bind_view(texture_name, texture_in(slot)));
            resources.push(bind_sampler(sampler_name, sampler_for(sampler)));
        }
        for (slot, texture_name) in LAYER_SLOTS {
            resources.push(bind_view(texture_name, texture_in(slot)));
        }
        resources
    }
}
