//! The renderer's error type.

use std::path::Path;

use cookhouse_formats::FormatError;
use cookhouse_world::World;

/// Why drawing cannot start, or cannot go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// No usable graphics adapter.
    #[error(
        "no usable graphics adapter ({0}). Install your GPU's Vulkan, Metal or DirectX 12 driver. Without a GPU, \
         install Mesa's software driver: `scripts/setup` does, or `apt install libvulkan1 mesa-vulkan-drivers` \
         (Debian, Ubuntu), or `dnf install vulkan-loader mesa-vulkan-drivers` (Fedora)"
    )]
    NoAdapter(String),
    /// The pack is corrupt.
    #[error(transparent)]
    Pack(#[from] cookhouse_formats::FileError),
    /// Streaming cannot start.
    #[error(transparent)]
    Stream(#[from] cookhouse_stream::StreamError),
    /// The scene or the picture needs more than the adapter offers.
    #[error("{0}")]
    Limit(String),
    /// The driver failed, or ran out of memory.
    #[error("the GPU failed: {0}")]
    Device(String),
    /// A shader uses a binding that its pass does not offer. This is a bug in the renderer.
    #[error("the pass `{pass}` does not offer the binding `{binding}`, which its shader uses")]
    MissingBinding {
        /// The pass's name in the frame graph.
        pass: &'static str,
        /// The binding's name in WGSL.
        binding: String,
    },
}

impl RenderError {
    /// An error in the cooked data of the pack that a world was made from.
    pub(crate) fn damaged(world: &World, why: String) -> Self {
        let path = world.library().map(|library| library.main().path());
        FormatError::Damaged(why)
            .in_file(path.unwrap_or(Path::new("")))
            .into()
    }
}
