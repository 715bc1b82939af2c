//! Each material's pipeline, parameters and textures. See `shading/material.wgsl`.

mod compiler;
mod images;
mod parameters;
mod textures;
mod variant;

pub(crate) use variant::{MaterialPass, PassKind, is_transparent};

use std::collections::hash_map::{Entry, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use cookhouse_formats::FormatError;
use cookhouse_formats::mesh::stretches;
use cookhouse_formats::pack::Pack;
use cookhouse_formats::scene::{self, Sampler};
use cookhouse_formats::settings::{PlayerSettings, ShaderVariants};
use cookhouse_shaders::GBUFFER;
use std::sync::atomic::{AtomicU32, Ordering};
use wgpu::BindingResource;

use crate::antialias::sharpness;
use crate::geometry::{CullPhase, DrawContext};
use crate::gpu::{Bindable, GraphText, RenderPipeline};
use crate::graph::PassContext;
use crate::{Gpu, RenderError};
use compiler::Compiler;
use parameters::{LAYER_SLOTS, Material, SLOTS};
use textures::Textures;
use variant::Variant;

struct Bound {
    pipeline: Arc<RenderPipeline>,
    /// The material's, if the pipeline reads it.
    group: Option<wgpu::BindGroup>,
    /// The material's own variant, while the pipeline is an uber-shader.
    awaited: Option<Variant>,
}

struct Prepared {
    /// Its textures count among [`Textures::sources`].
    source: scene::Material,
    graph: GraphText,
    uniform: wgpu::Buffer,
    /// For each look, until one of its textures changes.
    bound: Mutex<HashMap<MaterialPass, Bound>>,
}

pub(crate) struct Materials {
    pub(crate) textures: Textures,
    materials: Vec<Prepared>,
    samplers: HashMap<Sampler, wgpu::Sampler>,
    white: wgpu::TextureView,
    no_images: wgpu::TextureView,
    pub(crate) images: Option<wgpu::TextureView>,
    compiler: Compiler,
    /// How often this frame has drawn a material with an uber-shader.
    uber_draws: AtomicU32,
    /// The picture's pixels along each drawn one, where TAA can resolve them.
    sharpness: f32,
}

impl Materials {
    pub(crate) fn load(gpu: &Gpu, pack: &Pack, budget_mb: f32) -> Result<Self, RenderError> {
        let mut materials = Vec::new();
        let mut sources = Vec::new();
        let mut places = HashMap::new();
        let mut samplers =
            HashMap::from([(Sampler::default(), gpu.sampler(Sampler::default(), true))]);
        let graphs = Vec::from_iter(
            pack.manifest()
                .scene
                .graphs
                .iter()
                .map(|text| Arc::<str>::from(text.as_str())),
        );
        if let Some(why) = graphs
            .iter()
            .find_map(|graph| GBUFFER.compose_with(&["TEXTURED", "GRAPH"], graph).err())
        {
            return Err(FormatError::Damaged(format!(
                "a material's graph does not compile: {why}"
            ))
            .in_file(pack.path())
            .into());
        }
        for mut source in pack.manifest().scene.materials.iter().cloned() {
            for used in source.textures.values_mut() {
                samplers
                    .entry(used.sampler)
                    .or_insert_with(|| gpu.sampler(used.sampler, true));
                if let Entry::Vacant(place) = places.entry(used.texture) {
                    let (texture, bytes) = pack.texture(used.texture)?;
                    if texture.shape.faces != 1 {
                        return Err(FormatError::Damaged("a material names a cube map".into())
                            .in_file(bytes.path())
                            .into());
                    }
                    place.insert(sources.len() as u32);
                    sources.push((texture, bytes));
                }
                used.texture = places[&used.texture];
            }
            materials.push(Prepared {
                uniform: gpu.uniform("material", &Material::of(&source)),
                graph: source
                    .finish
                    .graph
                    .map(|index| graphs[index as usize].clone()),
                source,
                bound: Default::default(),
            });
        }
        Ok(Self {
            textures: Textures::new(gpu, sources.into(), budget_mb)?,
            materials,
            samplers,
            white: gpu.white(1),
            no_images: gpu.texture_array("no images", wgpu::TextureFormat::Rgba8Unorm, 1, 1),
            images: images::load(gpu, pack)?,
            compiler: Compiler::new(),
            uber_draws: 0.into(),
            sharpness: 1.0,
        })
    }

    /// Starts a frame, and follows changes to the settings.
    pub(crate) fn follow(
        &mut self,
        gpu: &Gpu,
        settings: &PlayerSettings,
    ) -> Result<(), RenderError> {
        let budget_mb = settings.stream.texture_mb;
        let mode = settings.render.variants;
        let rebudgeted = self.textures.budget_mb != budget_mb;
        if rebudgeted {
            self.textures = Textures::new(gpu, self.textures.sources.clone(), budget_mb)?;
        }
        let mode = if gpu.is_gl() && mode == ShaderVariants::Background {
            ShaderVariants::Wait
        } else {
            mode
        };
        if self.compiler.follow(mode) || rebudgeted {
            for material in self.materials.iter_mut() {
                material.bound = Default::default();
            }
        }
        self.uber_draws = 0.into();
        self.sharpness = sharpness(&settings.render);
        Ok(())
    }

    pub(crate) fn uber_draws(&self) -> u32 {
        self.uber_draws.load(Ordering::Relaxed)
    }

    /// Asks for the mips that suit the pixels that a unit of each material's texture coordinates covers.
    pub(crate) fn want(&mut self, pixels_per_unit: &[[f32; 2]]) {
        let mut wishes = vec![0.0f32; self.textures.sources.len()];
        for (material, pixels) in self.materials.iter().zip(pixels_per_unit) {
            for used in material.source.textures.values() {
                let wish = &mut wishes[used.texture as usize];
                let tiling = stretches(used.transform.matrix2).0;
                *wish = wish
                    .max(pixels[usize::from(used.uv_set == 1)] * self.sharpness / tiling.max(1e-6));
            }
        }
        self.textures.stream.want(&wishes);
    }

    /// Uploads the stream's changes, and returns whether there were any.
    pub(crate) fn apply(&mut self, gpu: &Gpu) -> Result<bool, RenderError> {
        let changed = self.textures.apply(gpu)?;
        let is_new =
            |used: &scene::TextureUse| changed.binary_search(&(used.texture as usize)).is_ok();
        for material in self
            .materials
            .iter_mut()
            .filter(|material| material.source.textures.values().any(is_new))
        {
            material.bound = Default::default();
        }
        Ok(!changed.is_empty())
    }

    /// Whether a pass of this purpose would draw any of a selection.
    pub(crate) fn any(&self, draws: &DrawContext, kind: PassKind) -> bool {
        draws
            .selection
            .submission
            .materials
            .iter()
            .any(|&own| kind.takes(&self.materials[own as usize].source))
    }

    pub(crate) fn any_transmits(&self) -> bool {
        self.materials
            .iter()
            .any(|material| PassKind::Transmission.takes(&material.source))
    }

    /// Draws what some stages have selected: material by material, and each in those of `material_passes` that take it.
    pub(crate) fn draw(
        &self,
        (context, pass): (&PassContext, &mut wgpu::RenderPass),
        (draws, stages): (&DrawContext, &[CullPhase]),
        material_passes: &[MaterialPass],
        resources: &[Bindable],
    ) {
        let gpu = context.gpu;
        let lists = &draws.geometry.lists;
        let batches = &draws.selection.submission.materials;
        let mut shared = HashMap::new();
        if let Some(terrain) = draws
            .geometry
            .terrain
            .as_ref()
            .filter(|_| stages != [CullPhase::Late])
        {
            for material_pass in material_passes.iter() {
                terrain.draw((context, pass), material_pass, resources);
            }
        }
        let sources = || {
            self.materials
                .iter()
                .map(|material| (&material.source, &material.graph))
        };
        let material_passes: Vec<_> = material_passes
            .iter()
            .map(|material_pass| {
                (
                    material_pass,
                    self.compiler.variants(gpu, material_pass, sources()),
                )
            })
            .collect();
        lists.set_indices(pass);
        for (batch, &material) in batches.iter().enumerate() {
            let material = &self.materials[material as usize];
            for (material_pass, variants) in material_passes
                .iter()
                .filter(|(material_pass, _)| material_pass.kind.takes(&material.source))
            {
                let mut bound = material
                    .bound
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner);
                let bind = || self.bind(gpu, material, material_pass, variants);
                let bound = bound.entry((*material_pass).clone()).or_insert_with(bind);
                if bound
                    .awaited
                    .as_ref()
                    .is_some_and(|own| self.compiler.draws_with(gpu, own))
                {
                    *bound = bind();
                }
                let Bound {
                    pipeline,
                    group,
                    awaited,
                } = &*bound;
                self.uber_draws
                    .fetch_add(awaited.is_some().into(), Ordering::Relaxed);
                let shared = shared
                    .entry(Arc::as_ptr(pipeline))
                    .or_insert_with(|| pipeline.bind(gpu, 0, resources));
                pass.set_pipeline(&pipeline.pipeline);
                pass.set_bind_group(0, &*shared, &[]);
                pass.set_bind_group(1, group.as_ref(), &[]);
                for &stage in stages.iter() {
                    lists.draw_batch(context, pass, stage, (batch, batches.len()))
                }
            }
        }
    }

    fn bind(
        &self,
        gpu: &Gpu,
        Prepared {
            source,
            graph,
            uniform,
            ..
        }: &Prepared,
        material_pass: &MaterialPass,
        variants: &[Variant],
    ) -> Bound {
        let map = |slot| {
            let view = source
                .textures
                .get(&slot)
                .and_then(|used| self.textures.view(used.texture as usize));
            BindingResource::TextureView(view.unwrap_or(&self.white))
        };
        let filter = |sampler: Sampler| BindingResource::Sampler(&self.samplers[&sampler]);
        let mut resources = vec![
            ("material", uniform.as_entire_binding()),
            ("layer_sampler", filter(Sampler::default())),
        ];
        for (slot, name, sampler) in SLOTS {
            let own = source
                .textures
                .get(&slot)
                .map(|used| used.sampler)
                .unwrap_or_default();
            resources.extend([(name, map(slot)), (sampler, filter(own))]);
        }
        resources.extend(LAYER_SLOTS.map(|(slot, name)| (name, map(slot))));
        resources.push((
            "scene_images",
            BindingResource::TextureView(self.images.as_ref().unwrap_or(&self.no_images)),
        ));
        let own = material_pass.variant(gpu, (source, graph));
        let drawn = if self.compiler.draws_with(gpu, &own) {
            own.clone()
        } else {
            own.clone().widened(variants)
        };
        let pipeline = drawn.pipeline(gpu);
        Bound {
            group: pipeline
                .has_group(1)
                .then(|| pipeline.bind(gpu, 1, &resources)),
            pipeline,
            awaited: (drawn != own).then_some(own),
        }
    }
}
