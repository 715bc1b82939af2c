//! Puts the window on its monitor as the settings say.

use cookhouse_formats::settings::{WindowMode, WindowSettings};
use winit::window::{Fullscreen, Window};

/// Returns the name of the monitor that it covers, if it covers one.
pub(super) fn apply(window: &Window, settings: &WindowSettings) -> Option<String> {
    let named = window
        .available_monitors()
        .find(|monitor| monitor.name().as_ref() == Some(&settings.monitor));
    if settings.mode == WindowMode::Windowed {
        window.set_fullscreen(None);
        if let Some(own) = named.filter(|own| window.current_monitor().as_ref() != Some(own)) {
            window.set_outer_position(own.position());
        }
        return None;
    }
    let monitor = named.or_else(|| window.current_monitor());
    let modes = monitor
        .iter()
        .filter(|_| settings.mode == WindowMode::Exclusive)
        .flat_map(|monitor| monitor.video_modes());
    let best = modes.max_by_key(|mode| {
        (
            u64::from(mode.size().width) * u64::from(mode.size().height),
            mode.refresh_rate_millihertz(),
        )
    });
    // Wayland has no video modes to switch to.
    window.set_fullscreen(Some(best.map_or_else(
        || Fullscreen::Borderless(monitor.clone()),
        Fullscreen::Exclusive,
    )));
    monitor?.name()
}
