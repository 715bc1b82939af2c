//! First steps for a new user: the starter project, embedding the player, and the program's help.

use std::path::Path;

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::{Gpu, Player, run_headless, wgpu};

use crate::assets::folder_with_model;
use crate::picture::{Pixel, count_differing, coverage};
use crate::program::run_player;
use crate::stage::{FRONT_CAMERA, MODEL, SIZE, cook_scene, next_frame, play, play_file};

#[test]
fn the_starter_project_shows_lit_ground_and_models_under_a_sky() {
    let folder = Folder::default();
    cookhouse_cook::new_project(&folder.path("new")).unwrap();
    let mut player = play_file(&folder, "new/main.scene.toml");
    let shot = player.screenshot([48, 27]).unwrap();
    assert!((0.3..0.8).contains(&coverage(&shot)));

    // The top right corner is blue sky, and the bottom left is green ground.
    let sky = shot.picture[47];
    let ground = shot.picture[48 * 26 + 4];
    assert!(sky[2] > 120, "{sky:?}");
    assert!(ground[1] > ground[2].max(30), "{ground:?}");
    assert!(player.take_warnings().is_empty());
    assert!(player.stats().triangles_drawn > 1000);
}

/// The embedding guide quotes this function's body.
fn save_screenshot(pack: &Path, picture: &Path) -> anyhow::Result<()> {
    let mut player = Player::open(&Gpu::headless()?, pack, &[])?;
    let (screenshot, _stats) = run_headless(&mut player, [64, 36], 2)?;
    screenshot.save(picture)?;
    Ok(())
}

#[test]
fn the_guides_headless_code_saves_a_picture() {
    let folder = folder_with_model(&shapes::square(), &[matte([1.0; 3])], &[]);
    cook_scene(&folder, &[FRONT_CAMERA, MODEL]);
    save_screenshot(&folder.path("a.pack"), &folder.path("a.png")).unwrap();
    let size = image::image_dimensions(folder.path("a.png")).unwrap();
    assert_eq!(size, (64, 36));
}

/// Creates a render target as a host program would, in the BGRA order that swap chains often have.
fn bgra_target(device: &wgpu::Device) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width: SIZE[0],
            height: SIZE[1],
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Bgra8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    })
}

#[test]
fn a_host_device_renders_identically_and_a_weak_device_is_rejected() {
    let folder = folder_with_model(&shapes::sphere(8), &[matte([0.8, 0.2, 0.1])], &[]);
    let mut reference = play(
        &folder,
        &[FRONT_CAMERA, MODEL, "environment.intensity = 500"],
    );
    let adapter =
        pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();

    // A device with wgpu's default features and limits is too weak, and the error says what it
    // lacks.
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let error = Gpu::from_device(adapter.clone(), device, queue)
        .err()
        .unwrap()
        .to_string();
    assert!(error.contains("indirect first instances"), "{error}");
    assert!(error.contains("16 storage buffers"), "{error}");

    let descriptor = Gpu::device_descriptor(&adapter).unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    let gpu = Gpu::from_device(adapter, device.clone(), queue).unwrap();
    let target = bgra_target(&device);
    let mut embedded = Player::open(&gpu, &folder.path("a.pack"), &[]).unwrap();
    embedded.settings = reference.settings.clone();
    // A screenshot waits for streaming to finish.
    reference.screenshot(SIZE).unwrap();
    embedded.screenshot(SIZE).unwrap();

    embedded
        .render(&target.create_view(&Default::default()))
        .unwrap();
    let bgra: Vec<Pixel> = gpu.read_texture(&target).unwrap();
    let drawn: Vec<Pixel> = bgra.into_iter().map(|[b, g, r, a]| [r, g, b, a]).collect();
    assert_eq!(count_differing(&drawn, &next_frame(&mut reference), 1), 0);
    let only_background = vec![drawn[0]; drawn.len()];
    assert!(count_differing(&drawn, &only_background, 20) > 10_000);
}

#[test]
fn the_program_lists_its_adapters_and_describes_every_option() {
    let output_of = |options| run_player(&Folder::default(), options).success();
    let adapters = Gpu::adapters().unwrap();
    let used = Gpu::headless().unwrap().adapter().get_info();
    assert!(
        adapters
            .iter()
            .any(|adapter| adapter.info == used && adapter.lacks.is_empty())
    );
    // Only on Linux is the player tested on GL.
    if cfg!(target_os = "linux") {
        let gl = adapters
            .iter()
            .find(|adapter| adapter.info.backend == wgpu::Backend::Gl)
            .expect("this test needs a GL adapter");
        assert!(!gl.leaves_out.is_empty());
    }
    assert!(output_of("--adapters").contains(&used.name));

    let help = output_of("--help");
    let completions = output_of("--completions bash");
    let man_page = output_of("--man").replace("\\-", "-");
    let options: Vec<&str> = help
        .split_whitespace()
        .filter(|word| word.starts_with("--"))
        .map(|word| word.trim_end_matches(','))
        .collect();
    assert!(options.len() > 15);
    for option in options {
        assert!(completions.contains(option), "{option}");
        assert!(man_page.contains(option), "{option}");
    }
}
