//! Draws a pack with the program's own wgpu device, into its own texture: `embed FILE.pack`.

use std::error::Error;
use std::path::Path;

use cookhouse_player::{Gpu, Player, wgpu};

const WIDTH: u32 = 320;
const HEIGHT: u32 = 180;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: embed FILE.pack")?;

    // The program makes the device, with the features and limits that the player asks for.
    let instance = wgpu::Instance::default();
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let descriptor = Gpu::device_descriptor(&adapter)?;
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
    let texture = create_target(&device);
    let target = texture.create_view(&Default::default());

    let gpu = Gpu::from_device(adapter, device, queue)?;
    let mut player = Player::open(&gpu, Path::new(&path), &[])?;
    for _ in 0..10 {
        player.advance(1.0 / 60.0)?;
        // This submits a frame and does not wait. The program's passes can follow on the same queue.
        player.render(&target)?;
    }

    let pixels: Vec<[u8; 4]> = gpu.read_texture(&texture)?;
    let middle = pixels[(HEIGHT / 2 * WIDTH + WIDTH / 2) as usize];
    let triangles = player.stats().triangles_drawn;
    println!("{triangles} triangles; the middle is {middle:?}");
    Ok(())
}

fn create_target(device: &wgpu::Device) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some("picture"),
        size: wgpu::Extent3d {
            width: WIDTH,
            height: HEIGHT,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        // The player writes sRGB codes, so the format must not encode them again.
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    })
}
