//! Playing in a window.

mod clips;
mod controls;
#[cfg(feature = "game")]
mod devices;
mod overlay;
mod panel;
mod screen;

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use cookhouse_formats::settings::{PlayerSettings, WindowSettings};
use cookhouse_formats::text::printable;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::KeyCode;
use winit::window::{Window, WindowId};

use crate::headless::FrameTimes;
use crate::{Backend, CameraChoice, Gpu, Player, RunStats, Screenshot};
use overlay::Overlay;

/// How to open the window.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WindowOptions {
    /// The title.
    pub title: String,
    /// The size that it opens at, in pixels.
    pub size: [u32; 2],
    /// Closes the window after this many frames.
    pub frames: Option<u32>,
    /// Takes a picture of the last view as the window closes.
    pub screenshot: bool,
    /// The graphics API.
    pub backend: Backend,
}

impl WindowOptions {
    /// A window that stays until the user closes it.
    pub fn new(title: String, size: [u32; 2]) -> Self {
        Self {
            title,
            size,
            frames: None,
            screenshot: false,
            backend: Backend::Auto,
        }
    }
}

/// Opens a window, calls `open` with a device that can draw to it, and plays until it is closed.
pub fn run_window(
    options: &WindowOptions,
    open: impl FnOnce(&Gpu) -> Result<Player>,
) -> Result<(Option<Screenshot>, RunStats)> {
    run_window_then(options, open, |_| Ok(()))
}

/// The same, and calls `close` as the window closes, even if that is for an error.
pub fn run_window_then(
    options: &WindowOptions,
    open: impl FnOnce(&Gpu) -> Result<Player>,
    close: impl FnOnce(&mut Player) -> Result<()>,
) -> Result<(Option<Screenshot>, RunStats)> {
    let events = EventLoop::new()
        .ok()
        .context("cannot open a window: there is no display. Pass --headless to draw to a file")?;
    let mut app = App {
        options,
        open: Some(open),
        playing: None,
        failure: None,
    };
    events.run_app(&mut app)?;
    let closed = app
        .playing
        .as_mut()
        .map_or(Ok(()), |playing| close(&mut playing.player));
    app.failure.map_or(closed, Err)?;
    let Playing {
        mut player,
        times,
        config,
        ..
    } = app.playing.context("the window never opened")?;
    times.finish(
        &mut player,
        options.screenshot.then_some([config.width, config.height]),
    )
}

struct App<'a, F> {
    options: &'a WindowOptions,
    open: Option<F>,
    playing: Option<Playing>,
    failure: Option<anyhow::Error>,
}

impl<F: FnOnce(&Gpu) -> Result<Player>> ApplicationHandler for App<'_, F> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match self
            .open
            .take()
            .map(|open| Playing::start(events, self.options, open))
        {
            Some(Ok(playing)) => self.playing = Some(playing),
            Some(Err(failure)) => {
                self.failure = Some(failure);
                events.exit();
            }
            None => {}
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(playing) = self.playing.as_mut().filter(|_| !events.exiting()) else {
            return;
        };
        playing.handle(&event);
        if event == WindowEvent::RedrawRequested {
            self.failure = playing.redraw().err();
        }
        let played = self
            .options
            .frames
            .is_some_and(|frames| playing.times.count() >= frames as usize);
        if event == WindowEvent::CloseRequested || playing.quit || played || self.failure.is_some()
        {
            events.exit();
        }
    }

    #[cfg(feature = "game")]
    fn device_event(
        &mut self,
        _: &ActiveEventLoop,
        _: winit::event::DeviceId,
        event: winit::event::DeviceEvent,
    ) {
        if let (Some(playing), winit::event::DeviceEvent::MouseMotion { delta }) =
            (&mut self.playing, event)
        {
            playing.devices.look(&mut playing.player, delta);
        }
    }
}

struct Playing {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    player: Player,
    overlay: Overlay,
    times: FrameTimes,
    last_frame: Option<Instant>,
    quit: bool,
    /// Whether F1 has brought up the panel over a game.
    shows_tools: bool,
    /// As they were last applied.
    screen: WindowSettings,
    #[cfg(feature = "game")]
    devices: devices::Devices,
}

impl Playing {
    fn start(
        events: &ActiveEventLoop,
        options: &WindowOptions,
        open: impl FnOnce(&Gpu) -> Result<Player>,
    ) -> Result<Self> {
        let [width, height] = options.size;
        let attributes = Window::default_attributes().with_title(&options.title);
        let window = Arc::new(events.create_window(
            attributes.with_inner_size(winit::dpi::PhysicalSize { width, height }),
        )?);
        let display = Box::new(events.owned_display_handle());
        let instance =
            options
                .backend
                .instance(wgpu::InstanceDescriptor::new_with_display_handle_from_env(
                    display,
                ));
        let surface = instance
            .create_surface(window.clone())
            .map_err(|_| crate::RenderError::NoAdapter("none can draw to a window".into()))?;
        let gpu = Gpu::new(&instance, Some(&surface))?;

        let mut config = surface
            .get_default_config(gpu.adapter(), width, height)
            .context("the adapter cannot draw to the window")?;
        // The renderer and egui both write sRGB codes themselves.
        let plain = [
            wgpu::TextureFormat::Bgra8Unorm,
            wgpu::TextureFormat::Rgba8Unorm,
        ];
        let offered = surface.get_capabilities(gpu.adapter()).formats;
        config.format = offered
            .into_iter()
            .find(|format| plain.contains(format))
            .context("the window offers no 8-bit format")?;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        surface.configure(gpu.device(), &config);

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
            last_frame: None,
            quit: false,
            shows_tools: false,
            screen: PlayerSettings::default().window,
            #[cfg(feature = "game")]
            devices: Default::default(),
        })
    }

    /// Whether the keys and the mouse are a game's own.
    fn is_game(&self) -> bool {
        #[cfg(feature = "game")]
        return self.player.game().is_some_and(|game| game.takes_input());
        #[cfg(not(feature = "game"))]
        false
    }

    fn handle(&mut self, event: &WindowEvent) {
        let is_toggle = |key: &winit::event::KeyEvent| {
            key.physical_key == KeyCode::F1 && key.state.is_pressed() && !key.repeat
        };
        if self.is_game()
            && matches!(event, WindowEvent::KeyboardInput { event, .. } if is_toggle(event))
        {
            self.shows_tools ^= true;
            self.player.camera = CameraChoice::Scene;
            if let Some((game, ..)) = self.player.game_mut() {
                game.release_controls();
            }
        }
        self.overlay.handle(&self.window, event);
        #[cfg(feature = "game")]
        if !self.shows_tools {
            self.devices.handle(&mut self.player, event);
        }
    }

    /// Follows the settings of the window. A game keeps the monitor's name for its next run.
    fn place(&mut self) {
        let own = &mut self.player.settings.window;
        if self.screen != *own {
            let monitor = screen::apply(&self.window, own).filter(|_| own.monitor.is_empty());
            for name in monitor.iter() {
                own.monitor.clone_from(name);
            }
            self.screen = own.clone();
            #[cfg(feature = "game")]
            if let Some(((game, ..), name)) = self.player.game_mut().zip(monitor) {
                game.prefer(vec![("window.monitor".into(), name)]);
            }
        }
    }

    fn redraw(&mut self) -> Result<()> {
        let start = Instant::now();
        let size: [u32; 2] = self.window.inner_size().into();
        // A minimised window is sent another redraw when it returns.
        if size.contains(&0) {
            return Ok(());
        }
        self.window.request_redraw();
        let gpu = self.player.gpu().clone();
        if size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.surface.configure(gpu.device(), &self.config);
        }
        use wgpu::CurrentSurfaceTexture as Acquired;
        let picture = match self.surface.get_current_texture() {
            Acquired::Success(picture) | Acquired::Suboptimal(picture) => picture,
            Acquired::Timeout | Acquired::Occluded => return Ok(()),
            Acquired::Outdated => {
                self.surface.configure(gpu.device(), &self.config);
                return Ok(());
            }
            Acquired::Lost | Acquired::Validation => {
                gpu.check()?;
                bail!("the window's surface was lost");
            }
        };
        if let Err(error) = self.player.follow_pack(size) {
            eprintln!(
                "warning: {}",
                printable(&format!("{error:#}; the last good scene stays"))
            );
        }
        self.place();
        #[cfg(feature = "game")]
        self.devices
            .poll(&mut self.player, &self.window, self.shows_tools);
        self.player.advance(
            self.last_frame
                .replace(start)
                .map_or(0.0, |last| (start - last).as_secs_f64()),
        )?;
        self.quit |= self.player.has_quit();
        let viewpoint = self.player.viewpoint(size)?;
        let has_panel = self.shows_tools || !self.is_game();
        let interface = self.overlay.run(&self.window, |ui| {
            if has_panel {
                panel::show(ui.ctx(), &mut self.player, viewpoint, &self.times);
                self.quit |=
                    controls::apply(ui, &mut self.player, viewpoint) == controls::Outcome::Quit;
            }
        });
        let target = picture.texture.create_view(&Default::default());
        let rendered = self.player.render(&target);
        self.overlay.draw(&gpu, &target, interface);
        rendered?;
        gpu.queue().present(picture);
        self.player.speak();
        self.times.note(&self.player, start);
        Ok(())
    }
}
