//! Draws the transparent surfaces beyond the sea's surface into the picture that the sea refracts.
//! See `ocean/between_layers.wgsl`. `lighting/transparency/peeling.rs` defines a "layer" and the
//! "tail".

use cookhouse_settings::PlayerSettings;
use cookhouse_shaders::{sea_between_layers, sea_surface_depth, shared};

use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{DEPTH_FORMAT, RADIANCE_FORMAT};
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::lighting::forward::ForwardRenderer;
use crate::lighting::transparency::{
    LayerCounter, LayerGroup, OPAQUE_ONLY_SWITCHES, add_layer_pass, add_peeling_passes,
    add_tail_pass, count_layers,
};

/// The picture beyond the sea's surface, as it is built up from far to near. `hits` has the point
/// of the sea's surface that each pixel sees.
struct Picture<'a> {
    /// Its radiance is the picture.
    renderer: ForwardRenderer<'a>,
    /// The depth of the nearest surface that each pixel has so far.
    depth: TextureHandle,
    hits: TextureHandle,
}

impl<'a> Picture<'a> {
    /// Adds the pass that applies the water behind a layer. Returns the picture for that layer's
    /// glass to refract.
    fn add_water_pass(
        &mut self,
        graph: &mut FrameGraph<'a>,
        layer_depth: TextureHandle,
    ) -> TextureHandle {
        let radiance = graph.texture("behind layer", RADIANCE_FORMAT);
        let refracted = graph.texture("behind glass", RADIANCE_FORMAT);
        let depth = graph.texture("depth beyond sea", DEPTH_FORMAT);
        let shading = &self.renderer.shading;
        FullscreenPass::new(sea_between_layers::key().with_supported(shading.switches))
            .bindings(shading.bindings.clone())
            .textures(shading.textures.clone())
            .texture(shared::Texture::SeaHits, self.hits)
            .texture(sea_between_layers::Texture::Picture, self.renderer.radiance)
            .texture(sea_between_layers::Texture::PictureDepth, self.depth)
            .texture(sea_between_layers::Texture::LayerDepth, layer_depth)
            .add(graph, "water between", &[radiance, refracted, depth]);
        self.renderer.radiance = radiance;
        self.depth = depth;
        refracted
    }
}

/// Adds the passes that draw the transparent surfaces behind the water in `hits`, and replaces the
/// radiance of `forward` with the result. Returns the depth of each pixel's nearest surface, opaque
/// or transparent, up to which the sea must still apply its water.
pub(super) fn add_passes_beyond_surface<'a>(
    graph: &mut FrameGraph<'a>,
    forward: &mut ForwardRenderer<'a>,
    counter: Option<&'a LayerCounter>,
    hits: TextureHandle,
    settings: &PlayerSettings,
) -> TextureHandle {
    let surface = graph.texture("sea surface depth", DEPTH_FORMAT);
    FullscreenPass::new(sea_surface_depth::key().with_supported(forward.shading.switches))
        .bindings(forward.shading.bindings.clone())
        .texture(shared::Texture::SeaHits, hits)
        .add(graph, "sea surface depth", &[surface]);
    let layers = count_layers(graph, forward, counter, LayerGroup::BeyondSea(surface));
    let peeled = layers.min(settings.render.peeled_layers);

    let mut picture = Picture {
        renderer: forward.clone(),
        depth: forward.single_sample_depth,
        hits,
    };
    picture.renderer.shading.switches -= OPAQUE_ONLY_SWITCHES;
    let depths = add_peeling_passes(graph, &picture.renderer, peeled, Some(surface));
    if layers > peeled
        && let Some(&last_depth) = depths.last()
    {
        // The tail has no depth of its own, so it takes that of the last layer.
        picture.add_water_pass(graph, last_depth);
        add_tail_pass(graph, &picture.renderer, &depths);
    }
    for &depth in depths.iter().rev() {
        let refracted = picture.add_water_pass(graph, depth);
        add_layer_pass(graph, &picture.renderer, depth, refracted);
    }
    forward.radiance = picture.renderer.radiance;
    picture.depth
}
