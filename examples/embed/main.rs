//! Draws a pack with a wgpu device and into a texture that the program owns: `embed FILE.pack`.

use std::error::Error;
use std::path::PathBuf;

use cookhouse_player::{Gpu, Player, wgpu};

fn main() -> Result<(), Box<dyn Error>> {
    let path = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: embed FILE.pack")?);
    let adapter =
        pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) =
        pollster::block_on(adapter.request_device(&Gpu::device_descriptor(&adapter)?))?;
    let picture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("picture"),
        size: wgpu::Extent3d {
            width: 320,
            height: 180,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        // The player writes sRGB codes, so the format must not encode them again.
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });

    let gpu = Gpu::from_device(adapter, device, queue)?;
    let mut player = Player::open(&gpu, &path, &[])?;
    let view = picture.create_view(&Default::default());
    for _ in 0..10 {
        player.advance(1.0 / 60.0)?;
        // This submits a frame and does not wait. The program's own passes can follow on the same queue.
        player.render(&view)?;
    }
    let pixels: Vec<[u8; 4]> = gpu.read_texture(&picture)?;
    println!(
        "{} triangles; the middle is {:?}",
        player.stats().triangles_drawn,
        pixels[320 * 90 + 160]
    );
    Ok(())
}
