//! Each material's pipeline, parameters and textures. See `shading/material.wgsl`.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::{Arc, OnceLock};

use cookhouse_formats::FormatError;
use cookhouse_formats::mesh::stretches;
use cookhouse_formats::pack::Pack;
use cookhouse_formats::scene::{self, AlphaMode, Sampler, Slot};
use cookhouse_shaders::GBUFFER;
use glam::{Vec2, Vec3, Vec4};
use wgpu::BindingResource;

use super::textures::Textures;
use super::{DEPTH_FORMAT, OVERDRAW_FORMAT, TARGETS};
use crate::gpu::{RasterState, RenderPipeline};
use crate::{Gpu, RenderError};

/// The slots in the shader's order, with the names of their textures and samplers.
const SLOTS: [(Slot, &str, &str); 7] = [
    (Slot::BaseColor, "base_color_map", "base_color_sampler"),
    (Slot::Normal, "normal_map", "normal_sampler"),
    (Slot::Roughness, "roughness_map", "roughness_sampler"),
    (Slot::Metallic, "metallic_map", "metallic_sampler"),
    (Slot::Occlusion, "occlusion_map", "occlusion_sampler"),
    (Slot::Emissive, "emissive_map", "emissive_sampler"),
    (Slot::Opacity, "opacity_map", "opacity_sampler"),
];

/// A G-buffer holds one surface a pixel, so a blended material is drawn where it is mostly opaque.
const BLEND_CUTOFF: f32 = 0.5;

shared_struct! {
    struct TextureSlot in GBUFFER as texture_slot_matches_its_shader {
        columns: [f32; 4],
        offset: Vec2,
        uv_set: u32,
        present: u32,
    }
}

shared_struct! {
    struct Material in GBUFFER as material_matches_its_shader {
        base_color: Vec4,
        emissive: Vec3,
        metallic: f32,
        roughness: f32,
        specular: f32,
        normal_scale: f32,
        occlusion_strength: f32,
        slots: [TextureSlot; SLOTS.len()],
        alpha_cutoff: f32,
        min_roughness: f32,
        unlit: u32,
        _end: u32,
    }
}

impl Material {
    fn of(source: &scene::Material) -> Self {
        let slot = |used: &scene::TextureUse| TextureSlot {
            columns: used.transform.matrix2.to_cols_array(),
            offset: used.transform.translation,
            uv_set: used.uv_set.into(),
            present: 1,
        };
        Self {
            base_color: source.base_color.into(),
            emissive: source.emissive.into(),
            metallic: source.metallic,
            roughness: source.roughness,
            specular: source.specular,
            normal_scale: source.normal_scale,
            occlusion_strength: source.occlusion_strength,
            slots: SLOTS.map(|(name, ..)| source.textures.get(&name).map(slot).unwrap_or_default()),
            alpha_cutoff: if let AlphaMode::Mask(cutoff) = source.alpha { cutoff } else { BLEND_CUTOFF },
            min_roughness: source.min_roughness,
            unlit: source.unlit.into(),
            _end: 0,
        }
    }
}

/// What a pass draws a material for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Surface,
    Depth,
    /// Onto depth that is there already.
    SurfaceOverDepth,
    Count,
    CountOverDepth,
}

/// A pipeline, and the material's bind group if the pipeline reads it.
type Bound = (Arc<RenderPipeline>, Option<wgpu::BindGroup>);

struct Prepared {
    /// Its textures count among [`Textures::sources`].
    source: scene::Material,
    uniform: wgpu::Buffer,
    /// For each purpose, until one of its textures changes.
    bound: [OnceLock<Bound>; 5],
}

pub(crate) struct Materials {
    pub(crate) textures: Textures,
    materials: Vec<Prepared>,
    samplers: HashMap<Sampler, wgpu::Sampler>,
    white: wgpu::TextureView,
}

impl Materials {
    pub(crate) fn load(gpu: &Gpu, pack: &Pack, budget_mb: f32) -> Result<Self, RenderError> {
        let (mut materials, mut sources, mut places) = (Vec::new(), Vec::new(), HashMap::new());
        let mut samplers = HashMap::from([(Sampler::default(), gpu.sampler(Sampler::default(), true))]);
        for mut source in pack.manifest().scene.materials.iter().cloned() {
            source.textures.retain(|slot, _| SLOTS.iter().any(|(sampled, ..)| sampled == slot));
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
            // Compiled now, rather than in the frame that first sees the material.
            pipeline(gpu, &source, Purpose::Surface);
            materials.push(Prepared {
                uniform: gpu.uniform("material", &Material::of(&source)),
                source,
                bound: Default::default(),
            });
        }
        Ok(Self { textures: Textures::new(gpu, sources.into(), budget_mb)?, materials, samplers, white: gpu.white(1) })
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

    pub(super) fn get(&self, gpu: &Gpu, material: u32, purpose: Purpose) -> &Bound {
        let Prepared { source, uniform, bound } = &self.materials[material as usize];
        bound[purpose as usize].get_or_init(|| {
            let mut offered = vec![("material", uniform.as_entire_binding())];
            for (slot, map, sampler) in SLOTS {
                let used = source.textures.get(&slot);
                let view = used.and_then(|used| self.textures.view(used.texture as usize)).unwrap_or(&self.white);
                let filter = &self.samplers[&used.map(|used| used.sampler).unwrap_or_default()];
                offered
                    .extend([(map, BindingResource::TextureView(view)), (sampler, BindingResource::Sampler(filter))]);
            }
            let pipeline = pipeline(gpu, source, purpose);
            let bindings = pipeline.has_group(1).then(|| pipeline.bind(gpu, 1, &offered));
            (pipeline, bindings)
        })
    }
}

fn pipeline(gpu: &Gpu, material: &scene::Material, purpose: Purpose) -> Arc<RenderPipeline> {
    let add = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
    let (targets, blend) = match purpose {
        Purpose::Surface | Purpose::SurfaceOverDepth => (TARGETS.map(|(_, format)| format).into(), None),
        Purpose::Depth => (Vec::new(), None),
        _ => (vec![OVERDRAW_FORMAT], Some(wgpu::BlendState { color: add, alpha: add })),
    };
    let (shades, cutout) = (targets.len() == TARGETS.len(), material.alpha != AlphaMode::Opaque);
    let textured = !material.textures.is_empty() && (shades || cutout);
    let features = [("TEXTURED", textured), ("CUTOUT", cutout), ("COVERAGE", !shades)];
    let switches: Vec<_> = features.into_iter().filter_map(|(switch, on)| on.then_some(switch)).collect();
    let state = RasterState {
        targets,
        blend,
        primitive: wgpu::PrimitiveState {
            cull_mode: (!material.double_sided).then_some(wgpu::Face::Back),
            ..Default::default()
        },
        depth: Some((DEPTH_FORMAT, !matches!(purpose, Purpose::SurfaceOverDepth | Purpose::CountOverDepth))),
    };
    gpu.render_pipeline(GBUFFER, &switches, &state)
}
