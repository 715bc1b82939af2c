//! What a newcomer and a program of their own meet first.

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::{Folder, Run, shapes};
use cookhouse_player::{Gpu, Player, wgpu};

use crate::command_line::PLAYER;
use crate::stage::{
    FRONT_CAMERA, MODEL, SIZE, count_differing, coverage, folder_with_model, next_frame, play,
    play_file,
};

#[test]
fn the_starter_project_shows_lit_ground_and_models_under_a_sky() {
    let folder = Folder::default();
    cookhouse_cook::new_project(&folder.path("new")).unwrap();
    let mut player = play_file(&folder, "new/main.scene.toml");
    let shot = player.screenshot([48, 27]).unwrap();
    let sky = shot.picture[47];
    let ground = shot.picture[48 * 26 + 4];
    assert!(
        (0.3..0.8).contains(&coverage(&shot)) && sky[2] > 120 && ground[1] > ground[2].max(30),
        "{sky:?} {ground:?}"
    );
    assert!(player.take_warnings().is_empty() && player.stats().triangles_drawn > 1000);
}

#[test]
fn the_caller_s_own_device_and_texture_get_the_same_picture_and_a_weak_device_is_refused() {
    let folder = folder_with_model(&shapes::sphere(8), &[matte([0.8, 0.2, 0.1])], &[]);
    let mut ours = play(
        &folder,
        &[FRONT_CAMERA, MODEL, "environment.intensity = 500"],
    );
    let adapter =
        pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let refusal = Gpu::from_device(adapter.clone(), device, queue)
        .err()
        .unwrap()
        .to_string();
    assert!(
        refusal.contains("BC textures") && refusal.contains("16 storage buffers"),
        "{refusal}"
    );

    let (device, queue) =
        pollster::block_on(adapter.request_device(&Gpu::device_descriptor(&adapter).unwrap()))
            .unwrap();
    let gpu = Gpu::from_device(adapter, device.clone(), queue).unwrap();
    let target = device.create_texture(&wgpu::TextureDescriptor {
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
    });
    let mut theirs = Player::open(&gpu, &folder.path("a.pack"), &[]).unwrap();
    theirs.settings = ours.settings.clone();
    for player in [&mut ours, &mut theirs] {
        _ = player.screenshot(SIZE).unwrap();
    }
    theirs
        .render(&target.create_view(&Default::default()))
        .unwrap();
    let drawn = Vec::from_iter(
        gpu.read_texture(&target)
            .unwrap()
            .into_iter()
            .map(|[b, g, r, a]: [u8; 4]| [r, g, b, a]),
    );
    assert_eq!(count_differing(&drawn, &next_frame(&mut ours), 1), 0);
    assert!(count_differing(&drawn, &vec![drawn[0]; drawn.len()], 20) > 10_000);
}

#[test]
fn the_program_lists_its_adapters_and_describes_every_option() {
    let said = |options| Run::of(&mut Folder::default().command(PLAYER, options)).success();
    let adapters = Gpu::adapters().unwrap();
    let used = Gpu::headless().unwrap().adapter().get_info();
    assert!(
        adapters
            .iter()
            .any(|own| own.info == used && own.lacks.is_empty())
    );
    assert!(
        adapters
            .iter()
            .all(|own| own.info.backend != wgpu::Backend::Gl || !own.leaves_out.is_empty())
    );
    assert!(said("--adapters").contains(&used.name));

    let help = said("--help");
    let completions = said("--completions bash");
    let page = said("--man").replace("\\-", "-");
    let options = Vec::from_iter(
        help.split_whitespace()
            .filter(|word| word.starts_with("--")),
    );
    let options = options.iter().map(|own| own.trim_end_matches(','));
    assert!(
        options.len() > 15
            && options
                .into_iter()
                .all(|own| completions.contains(own) && page.contains(own))
    );
}
