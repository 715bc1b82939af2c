//! The environment's cube map and the BRDF table. See `shading/environment.wgsl`.

use cookhouse_formats::color::{luminance, unpack_rgb9e5};
use cookhouse_formats::container::Source;
use cookhouse_formats::pack::Pack;
use cookhouse_formats::scene;
use cookhouse_formats::texture::{Texture, TextureFormat};
use cookhouse_formats::{FileError, FormatError};
use glam::Vec3;
use wgpu::BindingResource;

use crate::Gpu;
use crate::gpu::Bindable;

// The bake crate makes these, and its tests fail when they are out of date.
const BRDF_TABLE: &[u8] = include_bytes!("../../tables/brdf.texture");
const STUDIO: &[u8] = include_bytes!("../../tables/studio.texture");

/// The studio's backdrop is its diffuse light, dimmed, so that no softbox competes with the model.
const STUDIO_BACKDROP: f32 = 0.16;

shared_struct! {
    struct Environment in LIGHTING as environment_matches_its_shader {
        scale: Vec3,
        last_mip: f32,
        backdrop_mip: f32,
        backdrop_scale: f32,
        _end: [u32; 2],
    }
}

pub(super) struct EnvironmentLight {
    /// The mean luminance over all directions.
    pub(super) mean_nits: f32,
    uniform: wgpu::Buffer,
    map: wgpu::TextureView,
    brdf_table: wgpu::TextureView,
    sampler: wgpu::Sampler,
}

/// A prefiltered cube map, and its mean colour.
fn load_map(gpu: &Gpu, source: &dyn Source) -> Result<(wgpu::TextureView, Vec3), FormatError> {
    let texture = Texture::open(source)?;
    if texture.shape.faces != 6 || texture.shape.format != TextureFormat::Rgb9e5 {
        return Err(FormatError::Damaged("the environment is not a prefiltered cube map".into()));
    }
    let diffuse = texture.read_mip(source, texture.mips.len() as u32 - 1)?;
    let texels = diffuse.as_chunks().0;
    let sum: Vec3 = texels.iter().map(|&texel| unpack_rgb9e5(u32::from_le_bytes(texel))).sum();
    Ok((gpu.upload(&texture, source)?, sum / texels.len() as f32))
}

impl EnvironmentLight {
    pub(super) fn load(gpu: &Gpu, pack: &Pack) -> Result<Self, FileError> {
        let environment = &pack.manifest().scene.environment;
        let ((map, mean), scale) = match *environment {
            scene::Environment::Map { texture, scale } => {
                let bytes = pack.texture(texture)?.1;
                (load_map(gpu, &bytes).map_err(|cause| cause.in_file(bytes.path()))?, scale.into())
            }
            scene::Environment::Studio => (load_map(gpu, &STUDIO).expect("built-in textures are valid"), Vec3::ONE),
            scene::Environment::Uniform(color) => ((gpu.white(6), Vec3::ONE), color.into()),
            _ => ((gpu.white(6), Vec3::ONE), Vec3::ZERO),
        };
        let last_mip = (map.texture().mip_level_count() - 1) as f32;
        let is_studio = *environment == scene::Environment::Studio;
        let (backdrop_mip, backdrop_scale) = if is_studio { (last_mip, STUDIO_BACKDROP) } else { (0.0, 1.0) };
        Ok(Self {
            mean_nits: luminance(mean * scale),
            uniform: gpu
                .uniform("environment", &Environment { scale, last_mip, backdrop_mip, backdrop_scale, _end: [0; 2] }),
            map,
            brdf_table: gpu.upload_built_in(BRDF_TABLE),
            sampler: gpu.clamped_sampler.clone(),
        })
    }

    pub(super) fn bindings(&self) -> [Bindable<'_>; 4] {
        [
            ("environment", self.uniform.as_entire_binding()),
            ("environment_map", BindingResource::TextureView(&self.map)),
            ("brdf_table", BindingResource::TextureView(&self.brdf_table)),
            ("clamped_sampler", BindingResource::Sampler(&self.sampler)),
        ]
    }
}
