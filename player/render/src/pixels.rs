//! What the pixels of a drawn frame show, read back from its G-buffer.

use glam::{DVec2, DVec3, UVec2, Vec2};
use half::f16;

use crate::graph::TransientPool;
use crate::view::RenderView;
use crate::{Gpu, RenderError};

/// The opaque surface, or the sea, that a pixel shows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PixelSurface {
    /// In the world.
    pub position: DVec3,
    /// The pixels, right and down, to where it was in the frame before. It is 0 without TAA.
    pub motion: Vec2,
}

pub(crate) fn read(
    gpu: &Gpu,
    transients: &TransientPool,
    render_view: &RenderView,
) -> Result<Vec<Option<PixelSurface>>, RenderError> {
    let Some((depths, tags)) = transients
        .get("gbuffer_depth")
        .zip(transients.get("gbuffer_tags"))
    else {
        return Ok(Vec::new());
    };
    let from_clip = render_view.clip_from_relative.inverse();
    let size = UVec2::from(render_view.size);
    let surface = |(index, (depth, tags)): (u32, (f32, [f16; 4]))| {
        let pixel = UVec2::new(index % size.x, index / size.x).as_dvec2() + 0.5;
        let clip =
            ((pixel / size.as_dvec2() * 2.0 - 1.0) * DVec2::new(1.0, -1.0)).extend(depth.into());
        let motion = Vec2::new(tags[0].into(), tags[1].into());
        (depth > 0.0).then(|| PixelSurface {
            position: render_view.viewpoint.position + from_clip.project_point3(clip),
            motion,
        })
    };
    Ok((0..)
        .zip(
            gpu.read_texture(depths)?
                .into_iter()
                .zip(gpu.read_texture(tags)?),
        )
        .map(surface)
        .collect())
}
