//! The options for opening a window.

use cookhouse_render::Backend;

/// How to open the window.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WindowOptions {
    /// The window's title.
    pub title: String,
    /// The size that the window opens at, in pixels.
    pub size: [u32; 2],
    /// If set, the window closes after this many frames.
    pub frames: Option<u32>,
    /// Whether to take a picture of the last view as the window closes.
    pub screenshot: bool,
    /// The graphics API to draw with.
    pub backend: Backend,
}

impl WindowOptions {
    /// The options for a window that stays open until the user closes it.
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
