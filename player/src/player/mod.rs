//! The library's facade: a pack, its world and its renderer, together.

#[cfg(feature = "game")]
mod game;
mod packs;
mod snapshot;
mod spawning;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cookhouse_formats::FileError;
use cookhouse_formats::pack::{OpenOptions, Pack};
use cookhouse_formats::text::printable;
use cookhouse_render::{
    Frame, FrameStats, Gpu, PixelSurface, Profile, ResidentAssets, SelectedCluster,
};
use cookhouse_settings::PlayerSettings;
use cookhouse_world::{GroundQuery, Outdoors, Sea, Viewpoint, WeatherEvent, World};
use glam::DVec2;

use crate::camera::CameraChoice;
use crate::guided_camera::LookOffset;
use crate::loaded_scene::LoadedScene;
use crate::reload::PackWatcher;
use crate::screenshot::{PICTURE_FORMAT, Screenshot};
#[cfg(feature = "game")]
use crate::simulation::Simulation;

/// A scene being played.
pub struct Player {
    /// The settings, which may be changed between frames.
    pub settings: PlayerSettings,
    /// The camera that takes the picture.
    pub camera: CameraChoice,
    /// A vertical field of view, in radians, that replaces the camera's own.
    pub fov_y: Option<f32>,
    gpu: Gpu,
    scene: LoadedScene,
    /// The settings that the pack was opened with, before the user changed any.
    pack_settings: PlayerSettings,
    watcher: PackWatcher,
    look_offset: LookOffset,
    #[cfg(feature = "game")]
    simulation: Simulation,
    opened_at: Instant,
    /// What a reload could not carry over, for [`Self::take_warnings`].
    warnings: Vec<String>,
}

impl Player {
    /// Opens a `.pack` or `.cooked` file. Each of `overrides` is a `KEY=VALUE` that replaces one of
    /// the scene's settings.
    pub fn open(gpu: &Gpu, path: &Path, overrides: &[String]) -> Result<Self> {
        Self::open_with(gpu, path, &OpenOptions::default(), overrides)
    }

    /// Like [`Self::open`], with further packs mounted or with one scene to play.
    pub fn open_with(
        gpu: &Gpu,
        path: &Path,
        options: &OpenOptions,
        overrides: &[String],
    ) -> Result<Self> {
        let opened_at = Instant::now();
        let (watcher, linked) = PackWatcher::open(path, options, overrides)?;
        let pack_settings = linked.settings.clone();
        let nothing_resident = ResidentAssets::default();
        #[cfg_attr(not(feature = "game"), expect(unused_mut))]
        let mut scene = LoadedScene::new(gpu, linked, &pack_settings, &nothing_resident, |_| {})?;
        let mut player = Self {
            settings: pack_settings.clone(),
            camera: CameraChoice::Scene,
            fov_y: None,
            gpu: gpu.clone(),
            #[cfg(feature = "game")]
            simulation: Simulation::new(&mut scene)?,
            scene,
            pack_settings,
            watcher,
            look_offset: LookOffset::default(),
            opened_at,
            warnings: Vec::new(),
        };
        #[cfg(feature = "game")]
        player.stream_game_cells()?;
        player.animate(0.0);
        Ok(player)
    }

    /// The device that the player draws with.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The pack that is playing.
    pub fn pack(&self) -> &Pack {
        &self.scene.pack
    }

    /// The scene graph.
    pub fn world(&self) -> &World {
        &self.scene.world
    }

    /// The scene graph, for moving its nodes.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.scene.world
    }

    #[cfg(feature = "window")]
    pub(crate) fn world_and_settings(&mut self) -> (&World, &mut PlayerSettings) {
        (&self.scene.world, &mut self.settings)
    }

    /// The sky and the weather now.
    pub fn outdoors(&self) -> Outdoors {
        self.scene.world.climate.outdoors(&self.settings)
    }

    /// The sea now, if there is one.
    pub fn sea(&self) -> Option<Sea> {
        self.scene.world.current_sea(&self.settings)
    }

    /// The lightning and thunder of the last [`Self::advance`].
    pub fn weather_events(&self) -> &[WeatherEvent] {
        #[cfg(feature = "game")]
        if let Some(game) = self.game() {
            return &game.report().weather;
        }
        self.scene.world.climate.events()
    }

    /// Lets time pass. Nodes move along their paths, bodies and characters move, and the clock, the
    /// weather and the particles run. A game does all of that in its fixed steps.
    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        self.scene.world.poll_loads();
        #[cfg(feature = "game")]
        if self.game().is_some() {
            return self.advance_game(seconds);
        }
        let start = Instant::now();
        self.scene.world.advance(seconds);
        self.scene.world.update_environment(&mut self.settings);
        self.scene.renderer.note_scope("world", start);
        #[cfg(feature = "game")]
        self.advance_bodies(seconds)?;
        if self.scene.world.has_rigs() {
            let start = Instant::now();
            self.animate(seconds);
            self.scene.renderer.note_scope("animation", start);
        }
        Ok(())
    }

    /// Advances the characters. With zero seconds, it only applies changed animation settings.
    fn animate(&mut self, seconds: f64) {
        #[cfg(feature = "game")]
        let ground = self
            .simulation
            .physics()
            .map(|physics| physics as &dyn GroundQuery);
        #[cfg(not(feature = "game"))]
        let ground: Option<&dyn GroundQuery> = None;
        self.scene.world.animate(seconds, &self.settings, ground);
    }

    pub(crate) fn time_since_open(&self) -> Duration {
        self.opened_at.elapsed()
    }

    /// The viewpoint from which a picture of this size is taken.
    pub fn viewpoint(&self, size: [u32; 2]) -> Result<Viewpoint> {
        let world = &self.scene.world;
        #[cfg(feature = "game")]
        if self.camera == CameraChoice::Scene
            && let Some(game) = self.game()
            && let Some(game_view) = game.view(world)
        {
            return CameraChoice::Fixed(game_view).viewpoint(world, size, self.fov_y);
        }
        let viewpoint = self
            .camera
            .viewpoint(world, size, self.fov_y)
            .with_context(|| self.scene.path_text())?;
        if self.is_guided(&viewpoint) {
            return Ok(self.look_offset.apply(world, viewpoint));
        }
        Ok(viewpoint)
    }

    pub(crate) fn is_guided(&self, viewpoint: &Viewpoint) -> bool {
        viewpoint.camera.guided
            && matches!(self.camera, CameraChoice::Scene | CameraChoice::Named(_))
    }

    /// Turns a guided camera by radians to the right and down, and moves it `seconds` along its
    /// path.
    pub fn steer_guided_camera(&mut self, turn: DVec2, seconds: f64) {
        self.look_offset.turn(turn);
        self.scene.world.scrub_paths(seconds);
    }

    /// Submits one frame with the detail that has streamed in so far. The player writes
    /// sRGB-encoded values, so the format of `target` must not encode them again.
    pub fn render(&mut self, target: &wgpu::TextureView) -> Result<()> {
        self.render_frame(target, false)
    }

    pub(crate) fn render_frame(
        &mut self,
        target: &wgpu::TextureView,
        waits_for_shaders: bool,
    ) -> Result<()> {
        let size = [target.texture().width(), target.texture().height()];
        let viewpoint = self.prepare_frame(size, false)?;
        let mut frame = Frame::new(&self.scene.world, viewpoint, &self.settings, target);
        frame.waits_for_shaders = waits_for_shaders;
        Ok(self.scene.renderer.render(&frame)?)
    }

    /// Brings the world up to date for a picture, and returns the picture's viewpoint. With `waits`,
    /// it waits for the cells and the props around that.
    fn prepare_frame(&mut self, size: [u32; 2], waits: bool) -> Result<Viewpoint> {
        self.animate(0.0);
        let viewpoint = self.viewpoint(size)?;
        self.stream_cells(viewpoint.position, waits)?;
        let start = Instant::now();
        self.scene.stream_around(viewpoint.position, waits);
        if self.scene.props.is_some() {
            self.scene.renderer.note_scope("props", start);
        }
        #[cfg(feature = "game")]
        if let Some((game, world, settings)) = self.game_mut() {
            game.draw(size, &viewpoint, world, settings);
        }
        Ok(viewpoint)
    }

    /// Waits until streaming has loaded all the detail that the view needs, and takes a picture.
    pub fn screenshot(&mut self, size: [u32; 2]) -> Result<Screenshot> {
        let texture = self.gpu.target("screenshot", PICTURE_FORMAT, size)?;
        let target = texture.create_view(&Default::default());
        let viewpoint = self.prepare_frame(size, true)?;
        let mut frame = Frame::new(&self.scene.world, viewpoint, &self.settings, &target);
        frame.keep_radiance = true;
        let renderer = &mut self.scene.renderer;
        renderer.render_settled(&frame)?;
        let radiance = renderer.read_radiance()?.context("the frame was not lit")?;
        Ok(Screenshot {
            size,
            picture: self.gpu.read_texture(&texture)?,
            radiance,
        })
    }

    /// Counts of what recent frames drew.
    pub fn stats(&self) -> FrameStats {
        self.scene.renderer.stats()
    }

    /// Where recent frames spent their time. The last frame or two may lack the GPU's times.
    pub fn profile(&self) -> &Profile {
        self.scene.renderer.profile()
    }

    /// Waits for the GPU's times, and then returns the [`Self::profile`].
    pub fn finished_profile(&mut self) -> Result<&Profile> {
        Ok(self.scene.renderer.finished_profile()?)
    }

    /// Returns the errors for pages, mips and tiles found corrupt since the last call, in whose place
    /// coarser LODs are drawn. It also has those of the prefabs and cells that could not be loaded.
    pub fn take_faults(&mut self) -> Vec<FileError> {
        let mut faults = self.scene.world.take_faults();
        if let Some(props) = &mut self.scene.props {
            faults.extend(props.take_faults());
        }
        #[cfg(feature = "game")]
        if let Simulation::Bodies(physics) = &mut self.simulation {
            faults.extend(physics.take_faults());
        }
        faults.extend(self.scene.renderer.take_faults());
        faults
    }

    /// Returns the errors of [`Self::take_faults`] as text, and a game's errors that did not end
    /// it.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let mut warnings = std::mem::take(&mut self.warnings);
        for fault in self.take_faults() {
            warnings.push(fault.to_string());
        }
        #[cfg(feature = "game")]
        if let Some((game, ..)) = self.game_mut() {
            warnings.extend(game.take_faults());
        }
        warnings
    }

    /// Writes warnings to standard error, and what scripts printed in the last [`Self::advance`] to
    /// standard output.
    pub(crate) fn print_messages(&mut self) {
        for warning in self.take_warnings() {
            eprintln!("warning: {}", printable(&warning));
        }
        #[cfg(feature = "game")]
        if let Some(game) = self.game() {
            use std::io::Write;
            for line in &game.report().lines {
                // Unlike `println!`, this does not panic when the output is a closed pipe.
                let text = printable(line) + "\n";
                std::io::stdout().write_all(text.as_bytes()).ok();
            }
        }
    }

    /// Whether a game has asked to end.
    pub fn has_quit(&self) -> bool {
        #[cfg(feature = "game")]
        if let Some(game) = self.game() {
            return game.has_quit();
        }
        false
    }

    /// The seconds that are left of the recording that a game is replaying, if it is replaying one.
    pub(crate) fn replay_seconds_left(&self) -> Option<f64> {
        #[cfg(feature = "game")]
        if let Some(game) = self.game() {
            return game.seconds_to_replay(&self.settings);
        }
        None
    }

    /// The surface that each pixel of the last frame shows, row by row. This waits for the GPU.
    pub fn read_surfaces(&self) -> Result<Vec<Option<PixelSurface>>> {
        Ok(self.scene.renderer.read_surfaces()?)
    }

    /// The clusters that the last frame drew, in drawing order. This waits for the GPU.
    pub fn selected_clusters(&self) -> Result<Vec<SelectedCluster>> {
        Ok(self.scene.renderer.selected_clusters()?)
    }
}
