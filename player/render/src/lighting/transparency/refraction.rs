//! The picture that glass refracts. See `shading/transmission.wgsl`.

use cookhouse_shaders::shared;

use crate::device::gpu::{RADIANCE_FORMAT, TargetShape};
use crate::device::graph::{FrameGraph, NamedTexture, TextureHandle, named_texture};
use crate::device::mips::copy_with_mips;
use crate::geometry::clusters::DrawContext;
use crate::scene::material::PassKind;

/// Returns the texture that glass reads, and adds the pass that blurs `behind` into it if any glass
/// is in view.
pub(super) fn refraction_source(
    graph: &mut FrameGraph,
    draws: &DrawContext,
    behind: TextureHandle,
) -> NamedTexture {
    let source = if draws.has_materials_for(PassKind::Transmission) {
        copy_with_mips(graph, "refraction pyramid", "opaque_scene", behind)
    } else {
        // An uber-shader binds the texture even for materials that do not refract.
        graph.texture_with_shape("no refraction", TargetShape::new(RADIANCE_FORMAT, [1; 2]))
    };
    named_texture(shared::Texture::OpaqueScene, source)
}
