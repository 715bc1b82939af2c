//! Encodes ASTC with Arm's `astcenc`.

use std::sync::Mutex;

use cookhouse_formats::texture::{AstcBlock, AstcRole};
use cookhouse_settings::Preset;
use ctt_astcenc::bindings::{
    astcenc_image, astcenc_type_ASTCENC_TYPE_F16, astcenc_type_ASTCENC_TYPE_U8,
};
use ctt_astcenc::{Context, Flags, Profile, Swizzle, config_init};
use intel_tex_2::RgbaSurface;

/// Encodes the bands of one texture, from any thread.
pub(super) struct AstcEncoder {
    role: AstcRole,
    side: u32,
    preset: ctt_astcenc::Preset,
    /// The library's contexts that are not in use. Each takes milliseconds to make.
    idle: Mutex<Vec<Context>>,
}

impl AstcEncoder {
    pub(super) fn new(role: AstcRole, block: AstcBlock, preset: Preset) -> Self {
        Self {
            role,
            side: block as u32,
            preset: match preset {
                Preset::Fast => ctt_astcenc::Preset::Fast,
                Preset::Best => ctt_astcenc::Preset::Thorough,
                _ => ctt_astcenc::Preset::Medium,
            },
            idle: Mutex::default(),
        }
    }

    fn new_context(&self) -> Context {
        let profile = match self.role {
            AstcRole::Srgb => Profile::LdrSrgb,
            AstcRole::Hdr => Profile::HdrRgbLdrA,
            _ => Profile::Ldr,
        };
        let config = config_init(
            profile,
            self.side,
            self.side,
            1,
            self.preset,
            Flags::empty(),
        );
        let context = config.and_then(|config| Context::new(&config));
        context.expect("the library supports every profile and block size")
    }

    /// Encodes whole blocks of texels, which are half floats for [`AstcRole::Hdr`] and otherwise bytes.
    pub(super) fn encode(&self, band: &RgbaSurface) -> Vec<u8> {
        let is_hdr = self.role == AstcRole::Hdr;
        // A copy in words has the alignment that half floats need.
        let mut texels: Vec<u32> = bytemuck::pod_collect_to_vec(band.data);
        assert_eq!(
            texels.len(),
            (band.width * band.height * if is_hdr { 2 } else { 1 }) as usize
        );
        let mut slices = [texels.as_mut_ptr().cast()];
        let mut image = astcenc_image {
            dim_x: band.width,
            dim_y: band.height,
            dim_z: 1,
            data_type: if is_hdr {
                astcenc_type_ASTCENC_TYPE_F16
            } else {
                astcenc_type_ASTCENC_TYPE_U8
            },
            data: slices.as_mut_ptr(),
        };
        let swizzle = if self.role == AstcRole::Mask {
            Swizzle::RRR1
        } else {
            Swizzle::IDENTITY
        };
        let mut blocks =
            vec![0; (band.width / self.side * (band.height / self.side) * 16) as usize];

        let idle = || self.idle.lock().expect("no thread panics with the lock");
        let reused = idle().pop();
        let mut context = reused.unwrap_or_else(|| self.new_context());
        let result = context.compress(&mut image, swizzle, &mut blocks);
        result
            .and_then(|()| context.compress_reset())
            .expect("the sizes agree");
        idle().push(context);
        blocks
    }
}
