//! A material's parameters and texture slots, in the layout of `shading/material.wgsl`.

use cookhouse_formats::scene::{self, AlphaMode, Wrap};
use glam::{Vec2, Vec3, Vec4};

use super::slots::{LAYER_SLOTS, SLOTS};
use super::variant::layer_switches;

/// From this opacity on, a blended material is drawn as opaque, so that it hides its own far parts.
const BLEND_CUTOFF: f32 = 0.99;

/// The value that replaces an infinite index of refraction, which a material stores as 0.
const MIRROR_IOR: f32 = 1e4;

shared_struct! {
    struct TextureSlot in gbuffer as texture_slot_matches_its_shader {
        uv_transform: [f32; 4],
        offset: Vec2,
        uv_set: u32,
        flags: u32,
    }
}

shared_struct! {
    struct Overlay in gbuffer as overlay_matches_its_shader {
        color: Vec4,
        corner: Vec2,
        scale: Vec2,
        roughness_metallic: Vec2,
        images: [i32; 2],
        repeat: u32,
        uv_set: u32,
        _end: [u32; 2],
    }
}

/// Tells the shader that an overlay leaves the roughness or the metalness as it is.
const UNCHANGED: f32 = -1.0;

/// Encodes an optional layer of the scene's image array, with -1 for none.
fn image_index(image: Option<u32>) -> i32 {
    image.map_or(-1, |index| index as i32)
}

impl TextureSlot {
    fn of(used: &scene::TextureUse) -> Self {
        let wrap_bits = |wrap| match wrap {
            Wrap::Repeat => 0,
            Wrap::Clamp => 1,
            Wrap::Mirror => 2,
        };
        let [wrap_u, wrap_v] = used.sampler.wrap;
        Self {
            uv_transform: used.transform.matrix2.to_cols_array(),
            offset: used.transform.translation,
            uv_set: used.uv_set.into(),
            // Bit 0 marks the slot as present, and two bits follow for each axis's wrap mode.
            // Bit 5 asks for the nearest texel.
            flags: 1
                | wrap_bits(wrap_u) << 1
                | wrap_bits(wrap_v) << 3
                | u32::from(used.sampler.nearest) << 5,
        }
    }
}

fn texture_slots(source: &scene::Material) -> [TextureSlot; SLOTS.len() + LAYER_SLOTS.len()] {
    let mut slots = Vec::from(SLOTS.map(|(slot, _, _)| slot));
    slots.extend(LAYER_SLOTS.map(|(slot, _)| slot));
    std::array::from_fn(|index| {
        let used = source.textures.get(&slots[index]);
        used.map(TextureSlot::of).unwrap_or_default()
    })
}

impl Overlay {
    fn of(source: &scene::Overlay) -> Self {
        Self {
            color: source.color,
            corner: source.corner,
            scale: source.size.recip(),
            roughness_metallic: Vec2::new(
                source.roughness.unwrap_or(UNCHANGED),
                source.metallic.unwrap_or(UNCHANGED),
            ),
            images: [image_index(source.map), image_index(source.mask)],
            repeat: source.repeat.into(),
            uv_set: source.uv_set.into(),
            _end: [0; 2],
        }
    }
}

shared_struct! {
    pub(super) struct Material in gbuffer as material_matches_its_shader {
        base_color: Vec4,
        emissive: Vec3,
        metallic: f32,
        roughness: f32,
        specular: f32,
        normal_scale: f32,
        occlusion_strength: f32,
        slots: [TextureSlot; SLOTS.len() + LAYER_SLOTS.len()],
        alpha_cutoff: f32,
        min_roughness: f32,
        unlit: u32,
        is_forward_shaded: u32,
        specular_color: Vec3,
        ior: f32,
        sheen: Vec3,
        sheen_roughness: f32,
        absorption: Vec3,
        transmission: f32,
        thickness: f32,
        clearcoat: f32,
        clearcoat_roughness: f32,
        clearcoat_normal_scale: f32,
        anisotropy: f32,
        anisotropy_rotation: f32,
        iridescence: f32,
        iridescence_ior: f32,
        iridescence_thickness: Vec2,
        diffuse_transmission: f32,
        overlay_count: u32,
        overlays: [Overlay; scene::Overlay::MAX_PER_MATERIAL],
        subsurface: Vec3,
        emits_through_lights: u32,
        hair_direction: f32,
        hair_tilt: f32,
        hair_variation: f32,
        hair_strands: f32,
        hair_id_map: i32,
        relief_map: u32,
        relief_depth: f32,
        is_blended: u32,
        diffuse_transmission_color: Vec4,
        flat_shaded: u32,
        ignores_vertex_colors: u32,
        marking_level: f32,
        _end: u32,
    }
}

impl Material {
    pub(super) fn of(source: &scene::Material) -> Self {
        let scene::Material {
            volume,
            clearcoat,
            sheen,
            anisotropy,
            iridescence,
            ..
        } = *source;
        let scene::Finish {
            subsurface,
            hair,
            relief,
            ..
        } = source.finish;
        let absorption_over = |metres: f32| {
            volume
                .attenuation_color
                .map(|transmittance| -transmittance.max(1e-6).ln() / metres.max(1e-9))
        };
        Self {
            base_color: source.base_color.into(),
            emissive: source.emissive.into(),
            metallic: source.metallic,
            roughness: source.roughness,
            specular: source.specular,
            normal_scale: source.normal_scale,
            occlusion_strength: source.occlusion_strength,
            slots: texture_slots(source),
            alpha_cutoff: match source.alpha {
                AlphaMode::Opaque => f32::MIN,
                AlphaMode::Mask(cutoff) => cutoff,
                AlphaMode::Blend => BLEND_CUTOFF,
            },
            min_roughness: source.min_roughness,
            unlit: source.unlit.into(),
            is_forward_shaded: (!layer_switches(source).is_empty()).into(),
            specular_color: source.specular_color.into(),
            ior: if source.ior == 0.0 {
                MIRROR_IOR
            } else {
                source.ior
            },
            sheen: sheen.color.into(),
            sheen_roughness: sheen.roughness,
            absorption: volume
                .attenuation_distance
                .map_or([0.0; 3], absorption_over)
                .into(),
            transmission: source.transmission,
            thickness: volume.thickness,
            clearcoat: clearcoat.strength,
            clearcoat_roughness: clearcoat.roughness,
            clearcoat_normal_scale: clearcoat.normal_scale,
            anisotropy: anisotropy.strength,
            anisotropy_rotation: anisotropy.rotation,
            iridescence: iridescence.strength,
            iridescence_ior: iridescence.ior,
            iridescence_thickness: iridescence.thickness.into(),
            diffuse_transmission: source.scattering,
            subsurface,
            emits_through_lights: source.has_lights.into(),
            hair_direction: hair.map_or(0.0, |hair| hair.direction),
            hair_tilt: hair.map_or(0.0, |hair| hair.tilt),
            hair_variation: hair.map_or(0.0, |hair| hair.variation),
            hair_strands: hair.map_or(0.0, |hair| hair.strands),
            hair_id_map: image_index(hair.and_then(|hair| hair.identity)),
            relief_map: relief.map_or(0, |relief| relief.map),
            relief_depth: relief.map_or(0.0, |relief| relief.depth),
            is_blended: (source.alpha == AlphaMode::Blend).into(),
            diffuse_transmission_color: source
                .scattering_color
                .map_or(Vec4::ZERO, |color| Vec3::from(color).extend(1.0)),
            flat_shaded: source.flat_shaded.into(),
            ignores_vertex_colors: source.ignores_vertex_colors.into(),
            marking_level: source.marking_level.into(),
            _end: 0,
            overlay_count: source.overlays.len() as u32,
            overlays: std::array::from_fn(|index| {
                source
                    .overlays
                    .get(index)
                    .map(Overlay::of)
                    .unwrap_or_default()
            }),
        }
    }
}
