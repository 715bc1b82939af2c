//! Runs effects on a made-up HDR image, so that an effect's test needs no scene.

use cookhouse_formats::scene::Projection;
use cookhouse_settings::PlayerSettings;
use glam::{UVec2, Vec3};
use half::f16;
use wgpu::util::DeviceExt;

use super::effect::Effect;
use super::glare::{Glare, sum_glare};
use super::image_chain::{add_filters, add_glare};
use super::image_inputs::{ImageInputs, scaled_texture};
use crate::device::gpu::{Gpu, RADIANCE_FORMAT};
use crate::device::graph::{FrameGraph, TransientPool};
use crate::device::profile::Profiler;
use crate::scene::gbuffer_layout::GBuffer;
use crate::scene::view::View;

const SIDE: u32 = 128;

/// The side of the square spot in the middle of the image, in pixels.
pub(super) const SPOT_SIDE: u32 = 8;

/// Returns the green light, summed over all pixels, that `effect` adds to a black image with a spot
/// of this brightness. White is 1.
pub(super) fn light_added_to_spot(
    effect: impl Effect + 'static,
    settings: &PlayerSettings,
    brightness: f32,
) -> f32 {
    let spot = (SIDE - SPOT_SIDE) / 2..(SIDE + SPOT_SIDE) / 2;
    let pixels = render(&[Box::new(effect)], settings, |pixel| {
        let is_in_spot = spot.contains(&pixel.x) && spot.contains(&pixel.y);
        if is_in_spot { brightness } else { 0.0 }
    });
    pixels.iter().sum::<Vec3>().y - brightness * SPOT_SIDE.pow(2) as f32
}

/// Returns a grey image as the effects filter it, with their glare added, row after row. The
/// G-buffer is empty.
pub(super) fn render(
    effects: &[Box<dyn Effect>],
    settings: &PlayerSettings,
    brightness: impl Fn(UVec2) -> f32,
) -> Vec<Vec3> {
    let gpu = Gpu::headless().unwrap();
    let image = upload(&gpu, brightness).create_view(&Default::default());
    let view = gpu.uniform("view", &View::default());
    let size = [SIDE; 2];

    let mut graph = FrameGraph::new(size);
    let inputs = ImageInputs {
        settings,
        view: &view,
        projection: Projection::Perspective { fov_y: 1.0 },
        gbuffer: GBuffer::declare(&mut graph, false),
        half_emission: scaled_texture(&mut graph, "emission", size, 2),
        size,
    };
    let radiance = graph.import_texture(&image);
    let filtered = add_filters(&mut graph, effects, inputs, radiance);
    let mut terms = vec![Glare {
        texture: filtered,
        intensity: 1.0,
    }];
    let glare = add_glare(&mut graph, effects, inputs, filtered);
    terms.extend(glare.into_iter().flatten());
    let result = sum_glare(&mut graph, "result", &terms, size).texture;

    let mut profiler = Profiler::new(&gpu);
    let mut pool = TransientPool::default();
    let encoder = graph.record(&gpu, &mut profiler, &mut pool, &[result]);
    profiler.submit(&gpu, encoder.unwrap());
    let texels: Vec<[f16; 4]> = gpu.read_texture(pool.get("result").unwrap()).unwrap();
    gpu.check().unwrap();
    let to_color = |texel: [f16; 4]| Vec3::from_slice(&texel.map(f16::to_f32));
    texels.into_iter().map(to_color).collect()
}

fn upload(gpu: &Gpu, brightness: impl Fn(UVec2) -> f32) -> wgpu::Texture {
    let mut texels = Vec::new();
    for y in 0..SIDE {
        for x in 0..SIDE {
            let grey = brightness(UVec2::new(x, y));
            texels.push([grey, grey, grey, 1.0].map(f16::from_f32));
        }
    }
    let descriptor = wgpu::TextureDescriptor {
        label: Some("test image"),
        size: wgpu::Extent3d {
            width: SIDE,
            height: SIDE,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: RADIANCE_FORMAT,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let bytes = bytemuck::cast_slice(&texels);
    gpu.device()
        .create_texture_with_data(gpu.queue(), &descriptor, Default::default(), bytes)
}
