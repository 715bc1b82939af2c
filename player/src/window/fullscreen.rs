//! Puts the window on a monitor, in the mode that the settings ask for.

use cookhouse_settings::{WindowMode, WindowSettings};
use winit::monitor::{MonitorHandle, VideoModeHandle};
use winit::window::{Fullscreen, Window};

/// The video mode with the most pixels, and among those the highest refresh rate.
fn best_video_mode(monitor: &MonitorHandle) -> Option<VideoModeHandle> {
    monitor.video_modes().max_by_key(|mode| {
        let pixels = u64::from(mode.size().width) * u64::from(mode.size().height);
        (pixels, mode.refresh_rate_millihertz())
    })
}

/// Applies the settings, and returns the name of the monitor that the window covers, if it does.
pub(super) fn apply_window_mode(window: &Window, settings: &WindowSettings) -> Option<String> {
    let named_monitor = window
        .available_monitors()
        .find(|monitor| monitor.name().as_ref() == Some(&settings.monitor));
    if settings.mode == WindowMode::Windowed {
        window.set_fullscreen(None);
        if let Some(monitor) = named_monitor
            && window.current_monitor().as_ref() != Some(&monitor)
        {
            window.set_outer_position(monitor.position());
        }
        return None;
    }
    let monitor = named_monitor.or_else(|| window.current_monitor());
    // Wayland has no video modes to switch to, so there an exclusive window is borderless.
    let fullscreen = if settings.mode == WindowMode::Exclusive
        && let Some(mode) = monitor.as_ref().and_then(best_video_mode)
    {
        Fullscreen::Exclusive(mode)
    } else {
        Fullscreen::Borderless(monitor.clone())
    };
    window.set_fullscreen(Some(fullscreen));
    monitor?.name()
}
