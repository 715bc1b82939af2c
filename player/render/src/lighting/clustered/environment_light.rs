//! The environment's cube map and the BRDF table. See `shading/environment.wgsl`.

use cookhouse_formats::container::Source;
use cookhouse_formats::pack::Pack;
use cookhouse_formats::texture::{Texture, TextureFormat};
use cookhouse_formats::{FileError, FormatError, scene};
use cookhouse_math::color::{luminance, unpack_rgb9e5};
use cookhouse_shaders::shared;
use glam::Vec3;

use crate::device::gpu::{Bindable, Gpu, bind_buffer, bind_sampler, bind_view};

// The bake crate generates these textures, and that crate's tests fail if the files are out of
// date.
const BRDF_TABLE: &[u8] = include_bytes!("../../../tables/brdf.texture");
const STUDIO: &[u8] = include_bytes!("../../../tables/studio.texture");

/// The built-in studio environment shows its diffuse light, dimmed by this factor, as its
/// background, so that no softbox distracts from the model.
const STUDIO_BACKGROUND_SCALE: f32 = 0.16;

shared_struct! {
    pub(crate) struct Environment in lighting as environment_matches_its_shader {
        scale: Vec3,
        last_mip: f32,
        background_mip: f32,
        background_scale: f32,
        _end: [u32; 2],
    }
}

impl Environment {
    /// Returns the uniform for a cube map whose sharpest mip is also the background.
    pub(crate) fn new(scale: Vec3, mips: u32) -> Self {
        Self {
            scale,
            last_mip: (mips - 1) as f32,
            background_mip: 0.0,
            background_scale: 1.0,
            _end: [0; 2],
        }
    }
}

/// The cube maps of an environment, prefiltered for the GGX lobe and for the sheen lobe.
struct PrefilteredMaps {
    ggx: wgpu::TextureView,
    sheen: wgpu::TextureView,
    /// The mean colour over all directions.
    mean: Vec3,
}

pub(super) struct EnvironmentLight {
    /// The mean luminance over all directions.
    pub(super) mean_nits: f32,
    uniform: wgpu::Buffer,
    maps: PrefilteredMaps,
    brdf_table: wgpu::TextureView,
    sampler: wgpu::Sampler,
}

fn load_map(gpu: &Gpu, source: &dyn Source) -> Result<PrefilteredMaps, FormatError> {
    let texture = Texture::open(source)?;
    if texture.shape.faces != 6 || texture.shape.format != TextureFormat::Rgb9e5 {
        return Err(FormatError::Damaged(
            "the environment is not a prefiltered cube map".into(),
        ));
    }
    // The last mip holds the diffuse light, and the companion texture is the sheen map.
    let diffuse = texture.read_mip(source, texture.mips.len() as u32 - 1)?;
    let texels = diffuse.as_chunks().0;
    let sum: Vec3 = texels
        .iter()
        .map(|&texel| unpack_rgb9e5(u32::from_le_bytes(texel)))
        .sum();
    let Some(sheen_bytes) = texture.read_companion(source)? else {
        return Err(FormatError::Damaged(
            "the environment lacks its sheen map".into(),
        ));
    };
    let sheen_bytes = &sheen_bytes[..];
    Ok(PrefilteredMaps {
        ggx: gpu.upload(&texture, source)?,
        sheen: gpu.upload(&Texture::open(&sheen_bytes)?, &sheen_bytes)?,
        mean: sum / texels.len() as f32,
    })
}

impl EnvironmentLight {
    pub(super) fn load(gpu: &Gpu, pack: &Pack) -> Result<Self, FileError> {
        let environment = &pack.manifest().scene.environment;
        let white = || PrefilteredMaps {
            ggx: gpu.white(6),
            sheen: gpu.white(6),
            mean: Vec3::ONE,
        };
        let (maps, scale) = match *environment {
            scene::Environment::Map { texture, scale } => {
                let (_, bytes) = pack.texture(texture)?;
                (
                    load_map(gpu, &bytes).map_err(|cause| cause.in_file(bytes.path()))?,
                    scale.into(),
                )
            }
            scene::Environment::Studio => (
                load_map(gpu, &STUDIO).expect("built-in textures are valid"),
                Vec3::ONE,
            ),
            scene::Environment::Uniform(color) => (white(), color.into()),
            _ => (white(), Vec3::ZERO),
        };
        let mut uniform = Environment::new(scale, maps.ggx.texture().mip_level_count());
        if *environment == scene::Environment::Studio {
            uniform.background_mip = uniform.last_mip;
            uniform.background_scale = STUDIO_BACKGROUND_SCALE;
        }
        Ok(Self {
            mean_nits: luminance(maps.mean * scale),
            uniform: gpu.uniform("environment", &uniform),
            maps,
            brdf_table: gpu.upload_built_in(BRDF_TABLE),
            sampler: gpu.clamped_sampler.clone(),
        })
    }

    pub(super) fn bindings(&self) -> [Bindable<'_>; 5] {
        [
            bind_buffer(shared::Buffer::Environment, &self.uniform),
            bind_view(shared::Texture::EnvironmentMap, &self.maps.ggx),
            bind_view(shared::Texture::SheenCube, &self.maps.sheen),
            bind_view(shared::Texture::BrdfTable, &self.brdf_table),
            bind_sampler(shared::Sampler::ClampedSampler, &self.sampler),
        ]
    }
}
