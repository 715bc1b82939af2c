//! Each material's pipeline, parameters and textures. See `shading/material.wgsl`.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use cookhouse_formats::pack::Pack;
use cookhouse_formats::scene::{self, AlphaMode, Sampler, Slot};
use cookhouse_formats::{FileError, FormatError};
use cookhouse_shaders::GBUFFER;
use glam::{Vec2, Vec3, Vec4};
use wgpu::BindingResource;

use super::{DEPTH_FORMAT, TARGETS};
use crate::Gpu;
use crate::gpu::{RasterState, RenderPipeline};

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

pub(crate) struct Materials(Vec<(Arc<RenderPipeline>, wgpu::BindGroup)>);

impl Materials {
    pub(crate) fn load(gpu: &Gpu, pack: &Pack) -> Result<Self, FileError> {
        let materials = &pack.manifest().scene.materials;
        let mut textures = HashMap::new();
        let mut samplers = HashMap::from([(Sampler::default(), gpu.sampler(Sampler::default(), true))]);
        for used in materials.iter().flat_map(sampled) {
            samplers.entry(used.sampler).or_insert_with(|| gpu.sampler(used.sampler, true));
            if let Entry::Vacant(entry) = textures.entry(used.texture) {
                let (texture, bytes) = pack.texture(used.texture)?;
                let flat = (texture.shape.faces == 1).then(|| gpu.upload(&texture, &bytes));
                let view = flat.unwrap_or_else(|| Err(FormatError::Damaged("a material names a cube map".into())));
                entry.insert(view.map_err(|cause| cause.in_file(bytes.path()))?);
            }
        }
        let white = gpu.white(1);
        let prepare = |material: &scene::Material| {
            let uniform = gpu.uniform("material", &Material::of(material));
            let mut offered = vec![("material", uniform.as_entire_binding())];
            for (slot, map, sampler) in SLOTS {
                let used = material.textures.get(&slot);
                offered.push((map, BindingResource::TextureView(used.map_or(&white, |used| &textures[&used.texture]))));
                offered.push((
                    sampler,
                    BindingResource::Sampler(&samplers[&used.map(|used| used.sampler).unwrap_or_default()]),
                ));
            }
            let pipeline = pipeline(gpu, material);
            let bindings = pipeline.bind(gpu, 1, &offered);
            (pipeline, bindings)
        };
        Ok(Self(materials.iter().map(prepare).collect()))
    }

    pub(super) fn get(&self, material: u32) -> &(Arc<RenderPipeline>, wgpu::BindGroup) {
        &self.0[material as usize]
    }
}

/// The textures that the shader reads.
fn sampled(material: &scene::Material) -> impl Iterator<Item = &scene::TextureUse> {
    SLOTS.iter().filter_map(|(slot, ..)| material.textures.get(slot))
}

fn pipeline(gpu: &Gpu, material: &scene::Material) -> Arc<RenderPipeline> {
    let features = [("TEXTURED", sampled(material).next().is_some()), ("CUTOUT", material.alpha != AlphaMode::Opaque)];
    let switches: Vec<_> = features.into_iter().filter_map(|(switch, on)| on.then_some(switch)).collect();
    let state = RasterState {
        targets: TARGETS.map(|(_, format)| format).into(),
        primitive: wgpu::PrimitiveState {
            cull_mode: (!material.double_sided).then_some(wgpu::Face::Back),
            ..Default::default()
        },
        depth: Some((DEPTH_FORMAT, true)),
        blend: None,
    };
    gpu.render_pipeline(GBUFFER, &switches, &state)
}
