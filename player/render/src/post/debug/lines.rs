//! Draws debug lines, such as colliders and bones, over the picture. See `debug/lines.wgsl`.

use cookhouse_shaders::{lines, shared};
use cookhouse_world::Line;
use glam::{DVec3, Vec3};

use crate::device::gpu::{Gpu, RasterState, begin_render, bind_buffer};
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::error::RenderError;

shared_struct! {
    struct LineEnd in lines as line_end_matches_its_shader {
        position: Vec3,
        color: [u8; 4],
    }
}

/// Adds the pass that draws `lines` over `target`.
pub(crate) fn add_line_pass<'a>(
    graph: &mut FrameGraph<'a>,
    view: &'a wgpu::Buffer,
    lines: LineBuffer,
    depth: TextureHandle,
    target: TextureHandle,
) {
    let buffers = [graph.import_buffer(view), graph.import_buffer(&lines.ends)];
    graph
        .pass("lines")
        .reads(buffers)
        .reads(depth)
        .modifies(target)
        .record(move |context, encoder| {
            let target = context.view(target);
            let mut resources = vec![
                bind_buffer(shared::Buffer::View, view),
                bind_buffer(lines::Buffer::Ends, &lines.ends),
            ];
            resources.push(context.bind_texture(shared::Texture::GbufferDepth, depth));
            let mut pass = begin_render(encoder, &[target], None, false);
            context.set_pipeline(&mut pass, lines::key(), &line_state(target), &resources);
            // The shader tells bones from other lines by the instance's index.
            pass.draw(0..lines.first_bone_end, 0..1);
            context.count_draw();
            pass.draw(lines.first_bone_end..lines.end_count, 1..2);
            context.count_draw();
        });
}

/// The ends of one frame's lines on the GPU. The bones come last.
pub(crate) struct LineBuffer {
    ends: wgpu::Buffer,
    first_bone_end: u32,
    end_count: u32,
}

impl LineBuffer {
    /// Returns `None` if there is nothing to draw.
    pub(crate) fn upload(
        gpu: &Gpu,
        lines: &[Line],
        bones: &[Line],
        eye: DVec3,
    ) -> Result<Option<Self>, RenderError> {
        let mut ends = Vec::new();
        for line in lines.iter().chain(bones) {
            for end in line.ends {
                ends.push(LineEnd {
                    position: (end - eye).as_vec3(),
                    color: line.color,
                });
            }
        }
        if ends.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self {
            ends: gpu.table("ends of lines", &ends)?,
            first_bone_end: 2 * lines.len() as u32,
            end_count: ends.len() as u32,
        }))
    }
}

/// Returns the state for lines that blend over `target`.
pub(super) fn line_state(target: &wgpu::TextureView) -> RasterState {
    RasterState {
        targets: vec![target.texture().format()],
        blend: Some(wgpu::BlendState::ALPHA_BLENDING),
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::LineList,
            ..Default::default()
        },
        ..Default::default()
    }
}
