//! An open window, and the frame that it draws.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use cookhouse_formats::text::printable;
use cookhouse_render::{Gpu, RenderError};
use cookhouse_settings::{PlayerSettings, WindowSettings};
use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::KeyCode;
use winit::window::Window;

use super::controls::{Outcome, handle_input};
use super::fullscreen::apply_window_mode;
#[cfg(feature = "game")]
use super::game_input::GameInput;
use super::options::WindowOptions;
use super::overlay::Overlay;
use super::panel::show_panel;
use crate::camera::CameraChoice;
use crate::player::Player;
use crate::stats::FrameTimes;

/// A window with a player that draws into it.
pub(super) struct Viewer {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    pub(super) player: Player,
    overlay: Overlay,
    pub(super) times: FrameTimes,
    last_frame_start: Option<Instant>,
    pub(super) wants_to_quit: bool,
    /// Whether F1 has brought up the debug panel over a game.
    panel_over_game: bool,
    /// The window's settings as they were last applied.
    applied_settings: WindowSettings,
    #[cfg(feature = "game")]
    pub(super) game_input: GameInput,
}

fn configure_surface(
    surface: &wgpu::Surface,
    gpu: &Gpu,
    [width, height]: [u32; 2],
) -> Result<wgpu::SurfaceConfiguration> {
    let mut config = surface
        .get_default_config(gpu.adapter(), width, height)
        .context("the adapter cannot draw to the window")?;
    // The renderer and egui both write sRGB-encoded values, so the format must not encode them
    // again.
    let offered_formats = surface.get_capabilities(gpu.adapter()).formats;
    config.format = offered_formats
        .into_iter()
        .find(|format| {
            matches!(
                format,
                TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm
            )
        })
        .context("the window offers no 8-bit format")?;
    config.present_mode = wgpu::PresentMode::AutoVsync;
    surface.configure(gpu.device(), &config);
    Ok(config)
}

fn is_f1_press(event: &WindowEvent) -> bool {
    let WindowEvent::KeyboardInput { event: key, .. } = event else {
        return false;
    };
    key.physical_key == KeyCode::F1 && key.state.is_pressed() && !key.repeat
}

impl Viewer {
    pub(super) fn new(
        event_loop: &ActiveEventLoop,
        options: &WindowOptions,
        open: impl FnOnce(&Gpu) -> Result<Player>,
    ) -> Result<Self> {
        let [width, height] = options.size;
        let attributes = Window::default_attributes()
            .with_title(&options.title)
            .with_inner_size(PhysicalSize { width, height });
        let window = Arc::new(event_loop.create_window(attributes)?);

        let display = Box::new(event_loop.owned_display_handle());
        let descriptor = wgpu::InstanceDescriptor::new_with_display_handle_from_env(display);
        let instance = options.backend.instance(descriptor);
        let surface = instance
            .create_surface(window.clone())
            .map_err(|_| RenderError::NoAdapter("none can draw to a window".into()))?;
        let gpu = Gpu::new(&instance, Some(&surface))?;
        let config = configure_surface(&surface, &gpu, options.size)?;

        let player = open(&gpu)?;
        let overlay = Overlay::new(&gpu, &window, config.format);
        window.request_redraw();
        Ok(Self {
            window,
            surface,
            config,
            player,
            overlay,
            times: FrameTimes::default(),
            last_frame_start: None,
            wants_to_quit: false,
            panel_over_game: false,
            applied_settings: PlayerSettings::default().window,
            #[cfg(feature = "game")]
            game_input: GameInput::default(),
        })
    }

    pub(super) fn surface_size(&self) -> [u32; 2] {
        [self.config.width, self.config.height]
    }

    /// Whether the keys and the mouse belong to a game, rather than to the viewer's camera.
    fn game_takes_input(&self) -> bool {
        #[cfg(feature = "game")]
        if let Some(game) = self.player.game() {
            return game.takes_input();
        }
        false
    }

    pub(super) fn handle_event(&mut self, event: &WindowEvent) {
        if self.game_takes_input() && is_f1_press(event) {
            self.panel_over_game = !self.panel_over_game;
            self.player.camera = CameraChoice::Scene;
            #[cfg(feature = "game")]
            if let Some((game, ..)) = self.player.game_mut() {
                game.release_controls();
            }
        }
        self.overlay.handle_event(&self.window, event);
        #[cfg(feature = "game")]
        if !self.panel_over_game {
            self.game_input.handle_event(&mut self.player, event);
        }
    }

    /// Applies any change in the `window` settings.
    fn apply_window_settings(&mut self) {
        let settings = &mut self.player.settings.window;
        if self.applied_settings == *settings {
            return;
        }
        let covered_monitor = apply_window_mode(&self.window, settings);
        // If `window.monitor` is empty, it is set to the monitor that the window covers. A game
        // stores that as a preference for its next run.
        if settings.monitor.is_empty()
            && let Some(name) = covered_monitor
        {
            settings.monitor.clone_from(&name);
            #[cfg(feature = "game")]
            if let Some((game, ..)) = self.player.game_mut() {
                game.prefer(vec![("window.monitor".into(), name)]);
            }
        }
        self.applied_settings = self.player.settings.window.clone();
    }

    /// Returns the swap chain's next texture, or `None` if this frame must be skipped.
    fn acquire_texture(&mut self, size: [u32; 2]) -> Result<Option<wgpu::SurfaceTexture>> {
        let gpu = self.player.gpu();
        if size != self.surface_size() {
            [self.config.width, self.config.height] = size;
            self.surface.configure(gpu.device(), &self.config);
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture)
            | CurrentSurfaceTexture::Suboptimal(texture) => Ok(Some(texture)),
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => Ok(None),
            CurrentSurfaceTexture::Outdated => {
                self.surface.configure(gpu.device(), &self.config);
                Ok(None)
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                gpu.check()?;
                bail!("the window's surface was lost");
            }
        }
    }

    /// Reloads the pack if it has changed, polls the input, and advances the player to `now`.
    fn update(&mut self, size: [u32; 2], now: Instant) -> Result<()> {
        if let Err(error) = self.player.poll_reload(size) {
            let message = format!("{error:#}; the last good scene stays");
            eprintln!("warning: {}", printable(&message));
        }
        self.apply_window_settings();
        #[cfg(feature = "game")]
        self.game_input
            .poll(&mut self.player, &self.window, self.panel_over_game);

        let elapsed = now - self.last_frame_start.unwrap_or(now);
        self.last_frame_start = Some(now);
        self.player.advance(elapsed.as_secs_f64())?;
        self.wants_to_quit |= self.player.has_quit();
        Ok(())
    }

    pub(super) fn redraw(&mut self) -> Result<()> {
        let start = Instant::now();
        let size: [u32; 2] = self.window.inner_size().into();
        // A minimised window is sent another redraw when it is restored.
        if size.contains(&0) {
            return Ok(());
        }
        self.window.request_redraw();
        let Some(surface_texture) = self.acquire_texture(size)? else {
            return Ok(());
        };
        self.update(size, start)?;

        let viewpoint = self.player.viewpoint(size)?;
        let shows_panel = self.panel_over_game || !self.game_takes_input();
        let interface = self.overlay.run(&self.window, |ui| {
            if shows_panel {
                show_panel(ui.ctx(), &mut self.player, viewpoint, &self.times);
                let outcome = handle_input(ui, &mut self.player, viewpoint);
                self.wants_to_quit |= outcome == Outcome::Quit;
            }
        });

        let target = surface_texture.texture.create_view(&Default::default());
        let render_result = self.player.render(&target);
        // The overlay is drawn even after an error, because egui's texture updates must be
        // consumed.
        self.overlay.draw(self.player.gpu(), &target, interface);
        render_result?;
        self.player.gpu().queue().present(surface_texture);
        self.player.print_messages();
        self.times.record(&self.player, start);
        Ok(())
    }
}
