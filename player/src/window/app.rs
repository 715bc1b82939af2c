//! The event loop.

use anyhow::{Context, Result};
use cookhouse_render::Gpu;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::WindowId;

use super::options::WindowOptions;
use super::viewer::Viewer;
use crate::player::Player;
use crate::screenshot::Screenshot;
use crate::stats::RunStats;

/// Opens a window, calls `open` with a device that can draw to it, and plays until it is closed.
pub fn run_window(
    options: &WindowOptions,
    open: impl FnOnce(&Gpu) -> Result<Player>,
) -> Result<(Option<Screenshot>, RunStats)> {
    run_window_then(options, open, |_| Ok(()))
}

/// Works like [`run_window`], and calls `close` when the window closes, even if an error closed it.
pub fn run_window_then(
    options: &WindowOptions,
    open: impl FnOnce(&Gpu) -> Result<Player>,
    close: impl FnOnce(&mut Player) -> Result<()>,
) -> Result<(Option<Screenshot>, RunStats)> {
    let event_loop = EventLoop::new()
        .ok()
        .context("cannot open a window: there is no display. Pass --headless to draw to a file")?;
    let mut app = App {
        options,
        open: Some(open),
        viewer: None,
        failure: None,
    };
    event_loop.run_app(&mut app)?;

    let close_result = match &mut app.viewer {
        Some(viewer) => close(&mut viewer.player),
        None => Ok(()),
    };
    // The error that closed the window matters more than one from closing it.
    if let Some(failure) = app.failure {
        return Err(failure);
    }
    close_result?;
    let mut viewer = app.viewer.context("the window never opened")?;
    let screenshot_size = options.screenshot.then_some(viewer.surface_size());
    viewer.times.finish(&mut viewer.player, screenshot_size)
}

/// Receives winit's events. A window can be created only once the event loop is running.
struct App<'a, F> {
    options: &'a WindowOptions,
    /// Opens the player. It is taken when the window is created.
    open: Option<F>,
    viewer: Option<Viewer>,
    failure: Option<anyhow::Error>,
}

impl<F: FnOnce(&Gpu) -> Result<Player>> ApplicationHandler for App<'_, F> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(open) = self.open.take() else { return };
        match Viewer::new(event_loop, self.options, open) {
            Ok(viewer) => self.viewer = Some(viewer),
            Err(failure) => {
                self.failure = Some(failure);
                event_loop.exit();
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if event_loop.exiting() {
            return;
        }
        let Some(viewer) = &mut self.viewer else {
            return;
        };
        viewer.handle_event(&event);
        if event == WindowEvent::RedrawRequested {
            self.failure = viewer.redraw().err();
        }
        let reached_frame_limit = self
            .options
            .frames
            .is_some_and(|limit| viewer.times.count() >= limit as usize);
        if event == WindowEvent::CloseRequested
            || viewer.wants_to_quit
            || reached_frame_limit
            || self.failure.is_some()
        {
            event_loop.exit();
        }
    }

    #[cfg(feature = "game")]
    fn device_event(
        &mut self,
        _: &ActiveEventLoop,
        _: winit::event::DeviceId,
        event: winit::event::DeviceEvent,
    ) {
        if let Some(viewer) = &mut self.viewer
            && let winit::event::DeviceEvent::MouseMotion {
                delta: (right, down),
            } = event
        {
            viewer
                .game_input
                .handle_mouse_motion(&mut viewer.player, right, down);
        }
    }
}
