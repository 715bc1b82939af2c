//! A pack, its world and its renderer, together.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cookhouse_formats::FileError;
use cookhouse_formats::pack::Pack;
use cookhouse_formats::settings::PlayerSettings;
use cookhouse_formats::text::printable;
use cookhouse_render::{Frame, FrameStats, Gpu, PixelSurface, Profile, SelectedCluster};
use cookhouse_world::{Outdoors, Sea, Viewpoint, WeatherEvent, World};

use crate::guide::Guide;
use crate::loaded::{Loaded, settings_of};
use crate::reload::{Follower, Showing, carried_over};
#[cfg(feature = "game")]
use crate::simulation::Simulation;
use crate::{CameraChoice, Screenshot};

/// The format of a picture drawn without a window.
pub(crate) const PICTURE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// A scene being played.
pub struct Player {
    /// The settings, which may change between frames.
    pub settings: PlayerSettings,
    /// The camera.
    pub camera: CameraChoice,
    /// A vertical field of view, in radians, that replaces the camera's own.
    pub fov_y: Option<f32>,
    gpu: Gpu,
    pub(crate) loaded: Loaded,
    follower: Follower,
    guide: Guide,
    #[cfg(feature = "game")]
    pub(crate) simulation: Simulation,
    opened: Instant,
}

impl Player {
    /// Opens a `.pack` or `.cooked` file. Each of `settings` is a `KEY=VALUE` that overrides the scene's.
    pub fn open(gpu: &Gpu, path: &Path, settings: &[String]) -> Result<Self> {
        let opened = Instant::now();
        let mut follower = Follower::new(path, settings);
        let pack = cookhouse_stream::open_pack(path)?;
        follower.stored = settings_of(&pack, settings)?;
        #[cfg_attr(not(feature = "game"), expect(unused_mut))]
        let mut loaded = Loaded::new(gpu, pack, &follower.stored)?;
        let mut player = Self {
            settings: follower.stored.clone(),
            camera: CameraChoice::Scene,
            fov_y: None,
            gpu: gpu.clone(),
            guide: Guide::default(),
            #[cfg(feature = "game")]
            simulation: Simulation::new(&mut loaded)?,
            loaded,
            follower,
            opened,
        };
        player.animate(0.0);
        Ok(player)
    }

    /// Call it once a frame to follow the pack's file, as `cook watch` rewrites it. It never waits, and returns
    /// whether a new pack has just been swapped in. The camera, the time, the weather and the user's settings carry
    /// over, and bodies and characters start again. After an error the old pack plays on, until the file changes once more.
    pub fn follow_pack(&mut self, size: [u32; 2]) -> Result<bool> {
        let fov_y = self.fov_y;
        let time = self.loaded.world.time();
        let showing = || Showing {
            gpu: self.gpu.clone(),
            settings: self.settings.clone(),
            camera: self.camera.clone(),
            fov_y,
            time,
            size,
        };
        let Some((mut loaded, stored)) = self.follower.poll(showing)? else {
            return Ok(false);
        };
        let mut settings = carried_over(&self.settings, &self.follower.stored, &stored)?;
        loaded.world.advance(time - loaded.world.time());
        loaded.world.climate = self.loaded.world.climate.clone();
        loaded.world.catch_up(&mut settings);
        #[cfg(feature = "game")]
        self.simulation.follow(&self.loaded.world, &mut loaded)?;
        self.camera = std::mem::take(&mut self.camera).within(&loaded.world);
        self.settings = settings;
        self.follower.stored = stored;
        self.loaded = loaded;
        self.animate(0.0);
        Ok(true)
    }

    /// The device that it draws with.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The pack.
    pub fn pack(&self) -> &Pack {
        &self.loaded.pack
    }

    /// The scene graph.
    pub fn world(&self) -> &World {
        &self.loaded.world
    }

    /// The scene graph, to move its nodes.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.loaded.world
    }

    pub(crate) fn world_and_settings(&mut self) -> (&World, &mut PlayerSettings) {
        (&self.loaded.world, &mut self.settings)
    }

    /// The sky and the weather now.
    pub fn outdoors(&self) -> Outdoors {
        self.loaded.world.climate.outdoors(&self.settings)
    }

    /// The sea now, if there is one.
    pub fn sea(&self) -> Option<Sea> {
        self.loaded.world.sea_under(&self.settings)
    }

    /// The lightning and thunder of the last [`Self::advance`].
    pub fn weather_events(&self) -> &[WeatherEvent] {
        #[cfg(feature = "game")]
        if let Some(game) = self.game() {
            return &game.report().weather;
        }
        self.loaded.world.climate.events()
    }

    /// Lets time pass: nodes fly along their paths, bodies and characters move, and the clock, the weather and
    /// particles go on. A game does all that in its fixed steps.
    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        #[cfg(feature = "game")]
        if self.advance_game(seconds)? {
            return Ok(());
        }
        let began = Instant::now();
        self.loaded.world.advance(seconds);
        self.loaded.world.catch_up(&mut self.settings);
        self.loaded.renderer.note_scope("world", began);
        #[cfg(feature = "game")]
        self.advance_bodies(seconds)?;
        if !self.loaded.world.scene().rigs.is_empty() {
            let began = Instant::now();
            self.animate(seconds);
            self.loaded.renderer.note_scope("animation", began);
        }
        Ok(())
    }

    /// With no seconds, this shows the clip that the settings have come to pick.
    fn animate(&mut self, seconds: f64) {
        #[cfg(feature = "game")]
        let footing: Option<&dyn cookhouse_world::Footing> = match &self.simulation {
            Simulation::None => None,
            Simulation::Bodies(physics) => Some(&**physics),
            Simulation::Game(game) => Some(game.physics()),
        };
        #[cfg(not(feature = "game"))]
        let footing = None;
        self.loaded.world.animate(seconds, &self.settings, footing);
    }

    /// The time since the pack was opened.
    pub(crate) fn age(&self) -> Duration {
        self.opened.elapsed()
    }

    /// Where a picture of this size is taken from.
    pub fn viewpoint(&self, [width, height]: [u32; 2]) -> Result<Viewpoint> {
        #[cfg(feature = "game")]
        if let Some(view) = self
            .game()
            .filter(|_| self.camera == CameraChoice::Scene)
            .and_then(|game| game.view(&self.loaded.world))
        {
            return CameraChoice::Fixed(view).viewpoint(
                &self.loaded.world,
                f64::from(width) / f64::from(height),
                self.fov_y,
            );
        }
        let viewpoint = self.camera.viewpoint(
            &self.loaded.world,
            f64::from(width) / f64::from(height),
            self.fov_y,
        );
        let viewpoint = viewpoint.with_context(|| self.loaded.pack.path().display().to_string())?;
        Ok(if self.is_guided(&viewpoint) {
            self.guide.apply(&self.loaded.world, viewpoint)
        } else {
            viewpoint
        })
    }

    pub(crate) fn is_guided(&self, viewpoint: &Viewpoint) -> bool {
        viewpoint.camera.guided
            && matches!(self.camera, CameraChoice::Scene | CameraChoice::Named(_))
    }

    /// Turns a guided camera by radians to the right and down, and moves it along its flight by some seconds.
    pub fn steer(&mut self, turn: glam::DVec2, seconds: f64) {
        self.guide.turn(turn);
        self.loaded.world.travel(seconds);
    }

    /// Submits one frame with whatever detail has arrived. `target` receives sRGB codes, so its
    /// format must not encode them again.
    pub fn render(&mut self, target: &wgpu::TextureView) -> Result<()> {
        self.draw(target, false)
    }

    /// Brings the world up to date for a picture, and returns where that is taken from.
    fn prepare(&mut self, size: [u32; 2], waits: bool) -> Result<Viewpoint> {
        self.animate(0.0);
        let viewpoint = self.viewpoint(size)?;
        let began = Instant::now();
        self.loaded.follow(viewpoint.position, waits);
        if self.loaded.props.is_some() {
            self.loaded.renderer.note_scope("props", began);
        }
        if let Some((game, world, settings)) = self.game_mut() {
            game.draw(size, &viewpoint, world, settings);
        }
        Ok(viewpoint)
    }

    pub(crate) fn draw(
        &mut self,
        target: &wgpu::TextureView,
        waits_for_shaders: bool,
    ) -> Result<()> {
        let viewpoint =
            self.prepare([target.texture().width(), target.texture().height()], false)?;
        let mut frame = Frame::new(&self.loaded.world, viewpoint, &self.settings, target);
        frame.waits_for_shaders = waits_for_shaders;
        Ok(self.loaded.renderer.render(&frame)?)
    }

    /// Lets streaming settle, and takes a picture.
    pub fn screenshot(&mut self, size: [u32; 2]) -> Result<Screenshot> {
        let target = self.gpu.target("screenshot", PICTURE_FORMAT, size)?;
        let view = target.create_view(&Default::default());
        let viewpoint = self.prepare(size, true)?;
        let mut frame = Frame::new(&self.loaded.world, viewpoint, &self.settings, &view);
        frame.keep_radiance = true;
        self.loaded.renderer.render_settled(&frame)?;
        let radiance = self
            .loaded
            .renderer
            .read_radiance()?
            .context("the frame was not lit")?;
        Ok(Screenshot {
            size,
            picture: self.gpu.read_texture(&target)?,
            radiance,
        })
    }

    /// What recent frames drew.
    pub fn stats(&self) -> FrameStats {
        self.loaded.renderer.stats()
    }

    /// Where recent frames spent their time. The GPU's times of the last frame or two may be missing.
    pub fn profile(&self) -> &Profile {
        self.loaded.renderer.profile()
    }

    /// The same, after waiting for the GPU's times.
    pub fn finished_profile(&mut self) -> Result<&Profile> {
        Ok(self.loaded.renderer.finished_profile()?)
    }

    /// The pages, mips and tiles found damaged since the last call. Coarser levels are drawn in their place.
    pub fn take_faults(&mut self) -> Vec<FileError> {
        let props = self
            .loaded
            .props
            .iter_mut()
            .flat_map(|props| props.windows.take_faults());
        #[cfg(feature = "game")]
        let props = props.chain(if let Simulation::Bodies(own) = &mut self.simulation {
            own.take_faults()
        } else {
            Vec::new()
        });
        props.chain(self.loaded.renderer.take_faults()).collect()
    }

    /// Those, and what has gone wrong in a game without ending it, as text.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let all = self
            .take_faults()
            .into_iter()
            .map(|fault| fault.to_string());
        #[cfg(feature = "game")]
        let all = all.chain(
            self.game_mut()
                .into_iter()
                .flat_map(|(game, ..)| game.take_faults()),
        );
        all.collect()
    }

    /// Writes those to the standard error, and what scripts have printed in the last [`Self::advance`] to the output.
    pub(crate) fn speak(&mut self) {
        for warning in self.take_warnings().iter() {
            eprintln!("warning: {}", printable(warning));
        }
        #[cfg(feature = "game")]
        for line in self
            .game()
            .into_iter()
            .flat_map(|game| &game.report().lines)
        {
            _ = std::io::Write::write_all(
                &mut std::io::stdout(),
                (printable(line) + "\n").as_bytes(),
            );
        }
    }

    /// Whether a game has asked to end.
    pub fn has_quit(&self) -> bool {
        #[cfg(feature = "game")]
        return self.game().is_some_and(|game| game.has_quit());
        #[cfg(not(feature = "game"))]
        false
    }

    /// What each pixel that the last frame drew shows, row after row. This waits for the GPU.
    pub fn read_surfaces(&self) -> Result<Vec<Option<PixelSurface>>> {
        Ok(self.loaded.renderer.read_surfaces()?)
    }

    /// The clusters that the last frame drew, in drawing order. This waits for the GPU.
    pub fn selected_clusters(&self) -> Result<Vec<SelectedCluster>> {
        Ok(self.loaded.renderer.selected_clusters()?)
    }
}
