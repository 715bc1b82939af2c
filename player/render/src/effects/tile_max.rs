//! Finds how far a blur can reach from each tile of the image.

use cookhouse_shaders::{Key, lens_tiles};

use super::image_inputs::scaled_texture;
use crate::device::fullscreen::FullscreenPass;
use crate::device::graph::{FrameGraph, TextureHandle};

/// A pass that finds the longest vector in each tile of a texture and in the tile's neighbours.
pub(super) struct TileMaxPass {
    pub(super) name: &'static str,
    /// The name of the intermediate texture, which has each tile's maximum without its neighbours'.
    pub(super) scratch_name: &'static str,
    pub(super) key: Key<lens_tiles::Id>,
    pub(super) tile_side: u32,
}

impl TileMaxPass {
    pub(super) fn add(
        self,
        graph: &mut FrameGraph,
        source: TextureHandle,
        source_size: [u32; 2],
    ) -> TextureHandle {
        let neighbour_max = scaled_texture(graph, self.name, source_size, self.tile_side);
        let tile_max = scaled_texture(graph, self.scratch_name, source_size, self.tile_side);
        graph
            .pass(self.name)
            .reads(source)
            .writes([tile_max, neighbour_max])
            .record(move |context, encoder| {
                // The parameters are the side of a tile and a margin around it, in source texels.
                // The first draw reduces each tile to a texel. The second takes the maximum over
                // each 3x3 block of those texels.
                FullscreenPass::new(self.key)
                    .parameters([self.tile_side, 0])
                    .texture(lens_tiles::Texture::Source, source)
                    .draw(context, encoder, &[context.view(tile_max)]);
                FullscreenPass::new(lens_tiles::key())
                    .parameters([1u32, 1])
                    .texture(lens_tiles::Texture::Source, tile_max)
                    .draw(context, encoder, &[context.view(neighbour_max)]);
            });
        neighbour_max
    }
}
