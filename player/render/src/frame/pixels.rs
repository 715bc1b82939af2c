//! Reads back from the G-buffer the surface that each pixel of a drawn frame shows.

use glam::{DVec2, DVec3, UVec2, Vec2};
use half::f16;

use crate::device::gpu::Gpu;
use crate::device::graph::TransientPool;
use crate::error::RenderError;
use crate::scene::view::RenderView;

/// The opaque surface, or the sea, that a pixel shows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PixelSurface {
    /// Its position in world space.
    pub position: DVec3,
    /// The offset in pixels, right and down, to the surface's position in the previous frame. It is
    /// 0 without TAA.
    pub motion: Vec2,
}

/// Returns what each pixel shows, row after row, or nothing if the frame had no G-buffer.
pub(super) fn read_pixel_surfaces(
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
    let depths: Vec<f32> = gpu.read_texture(depths)?;
    // The first two half floats of the "tags" target are the motion vector.
    let tags: Vec<[f16; 4]> = gpu.read_texture(tags)?;
    let from_clip = render_view.clip_from_relative.inverse();
    let size = UVec2::from(render_view.size);
    let mut surfaces = Vec::new();
    for (index, (depth, tag)) in (0..).zip(depths.into_iter().zip(tags)) {
        let pixel = UVec2::new(index % size.x, index / size.x).as_dvec2() + 0.5;
        let clip = (pixel / size.as_dvec2() * 2.0 - 1.0) * DVec2::new(1.0, -1.0);
        // Depth is reversed, so 0 is the background.
        surfaces.push((depth > 0.0).then(|| PixelSurface {
            position: render_view.viewpoint.position
                + from_clip.project_point3(clip.extend(depth.into())),
            motion: Vec2::new(tag[0].into(), tag[1].into()),
        }));
    }
    Ok(surfaces)
}
