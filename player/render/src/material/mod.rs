//! Each material's pipeline, parameters and textures. See `shading/material.wgsl`.

mod parameters;
mod textures;
mod variant;

pub(crate) use variant::{Look, Purpose, is_see_through};

use std::collections::HashSet;
use std::collections::hash_map::{Entry, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use cookhouse_formats::FormatError;
use cookhouse_formats::mesh::stretches;
use cookhouse_formats::pack::Pack;
use cookhouse_formats::scene::{self, Sampler};
use wgpu::BindingResource;

use crate::geometry::{Draws, Stage};
use crate::gpu::{Bindable, RenderPipeline};
use crate::graph::PassContext;
use crate::{Gpu, RenderError};
use parameters::{LAYER_SLOTS, Material, SLOTS};
use textures::Textures;

/// A pipeline, and the material's bind group if the pipeline reads it.
type Bound = (Arc<RenderPipeline>, Option<wgpu::BindGroup>);

struct Prepared {
    /// Its textures count among [`Textures::sources`].
    source: scene::Material,
    uniform: wgpu::Buffer,
    /// For each look, until one of its textures changes.
    bound: Mutex<HashMap<Look, Bound>>,
}

pub(crate) struct Materials {
    pub(crate) textures: Textures,
    materials: Vec<Prepared>,
    samplers: HashMap<Sampler, wgpu::Sampler>,
    white: wgpu::TextureView,
    compiled: Mutex<HashSet<Look>>,
}

impl Materials {
    pub(crate) fn load(gpu: &Gpu, pack: &Pack, budget_mb: f32) -> Result<Self, RenderError> {
        let (mut materials, mut sources, mut places) = (Vec::new(), Vec::new(), HashMap::new());
        let mut samplers = HashMap::from([(Sampler::default(), gpu.sampler(Sampler::default(), true))]);
        for mut source in pack.manifest().scene.materials.iter().cloned() {
            for used in source.textures.values_mut() {
                samplers.entry(used.sampler).or_insert_with(|| gpu.sampler(used.sampler, true));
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
                source,
                bound: Default::default(),
            });
        }
        Ok(Self {
            textures: Textures::new(gpu, sources.into(), budget_mb)?,
            materials,
            samplers,
            white: gpu.white(1),
            compiled: Mutex::default(),
        })
    }

    /// Follows a change of the budget.
    pub(crate) fn follow(&mut self, gpu: &Gpu, budget_mb: f32) -> Result<(), RenderError> {
        if self.textures.budget_mb != budget_mb {
            self.textures = Textures::new(gpu, self.textures.sources.clone(), budget_mb)?;
            self.materials.iter_mut().for_each(|material| material.bound = Default::default());
        }
        Ok(())
    }

    /// Asks for the mips that suit the pixels that a unit of each material's texture coordinates covers.
    pub(crate) fn want(&mut self, pixels_per_unit: &[[f32; 2]]) {
        let mut wishes = vec![0.0f32; self.textures.sources.len()];
        for (material, pixels) in self.materials.iter().zip(pixels_per_unit) {
            for used in material.source.textures.values() {
                let (wish, tiling) = (&mut wishes[used.texture as usize], stretches(used.transform.matrix2).0);
                *wish = wish.max(pixels[usize::from(used.uv_set == 1)] / tiling.max(1e-6));
            }
        }
        self.textures.stream.want(&wishes);
    }

    /// Uploads the stream's changes, and returns whether there were any.
    pub(crate) fn apply(&mut self, gpu: &Gpu) -> Result<bool, RenderError> {
        let changed = self.textures.apply(gpu)?;
        let is_new = |used: &scene::TextureUse| changed.binary_search(&(used.texture as usize)).is_ok();
        for material in self.materials.iter_mut().filter(|material| material.source.textures.values().any(is_new)) {
            material.bound = Default::default();
        }
        Ok(!changed.is_empty())
    }

    /// Whether a pass of this purpose would draw any of a selection.
    pub(crate) fn any(&self, draws: &Draws, purpose: Purpose) -> bool {
        draws.selection.submission.materials.iter().any(|&own| purpose.takes(&self.materials[own as usize].source))
    }

    pub(crate) fn any_transmits(&self) -> bool {
        self.materials.iter().any(|material| Purpose::Transmission.takes(&material.source))
    }

    /// Draws what some stages have selected: material by material, and each in those of `looks` that take it.
    pub(crate) fn draw(
        &self,
        (context, pass): (&PassContext, &mut wgpu::RenderPass),
        (draws, stages): (&Draws, &[Stage]),
        looks: &[Look],
        offered: &[Bindable],
    ) {
        let (gpu, lists) = (context.gpu, &draws.geometry.lists);
        let (batches, mut shared) = (&draws.selection.submission.materials, HashMap::new());
        looks.iter().for_each(|look| self.compile(gpu, look));
        lists.set_indices(pass);
        for (batch, &material) in batches.iter().enumerate() {
            let material = &self.materials[material as usize];
            for look in looks.iter().filter(|look| look.purpose.takes(&material.source)) {
                let mut bound = material.bound.lock().unwrap_or_else(PoisonError::into_inner);
                let (pipeline, own) = &*bound.entry(look.clone()).or_insert_with(|| self.bind(gpu, material, look));
                let shared = shared.entry(Arc::as_ptr(pipeline)).or_insert_with(|| pipeline.bind(gpu, 0, offered));
                pass.set_pipeline(&pipeline.pipeline);
                pass.set_bind_group(0, &*shared, &[]);
                pass.set_bind_group(1, own.as_ref(), &[]);
                stages.iter().for_each(|&stage| lists.draw_batch(context, pass, stage, (batch, batches.len())));
            }
        }
    }

    /// Compiles a new look for every material, rather than in the frame that first sees each.
    fn compile(&self, gpu: &Gpu, look: &Look) {
        if self.compiled.lock().unwrap_or_else(PoisonError::into_inner).insert(look.clone()) {
            let sources = self.materials.iter().map(|material| &material.source);
            sources.filter(|source| look.purpose.takes(source)).for_each(|source| drop(look.pipeline(gpu, source)));
        }
    }

    fn bind(&self, gpu: &Gpu, Prepared { source, uniform, .. }: &Prepared, look: &Look) -> Bound {
        let map = |slot| {
            let view = source.textures.get(&slot).and_then(|used| self.textures.view(used.texture as usize));
            BindingResource::TextureView(view.unwrap_or(&self.white))
        };
        let filter = |sampler: Sampler| BindingResource::Sampler(&self.samplers[&sampler]);
        let mut offered =
            vec![("material", uniform.as_entire_binding()), ("layer_sampler", filter(Sampler::default()))];
        for (slot, name, sampler) in SLOTS {
            let own = source.textures.get(&slot).map(|used| used.sampler).unwrap_or_default();
            offered.extend([(name, map(slot)), (sampler, filter(own))]);
        }
        offered.extend(LAYER_SLOTS.map(|(slot, name)| (name, map(slot))));
        let pipeline = look.pipeline(gpu, source);
        let bindings = pipeline.has_group(1).then(|| pipeline.bind(gpu, 1, &offered));
        (pipeline, bindings)
    }
}
