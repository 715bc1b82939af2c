//! The world's lines, over the picture. See `debug/lines.wgsl`.

use cookhouse_shaders::LINES;
use cookhouse_world::Line;
use glam::{DVec3, Vec3};

use crate::gbuffer::GBuffer;
use crate::gpu::begin_render;
use crate::graph::{FrameGraph, Handle};
use crate::{Gpu, RenderError};

shared_struct! {
    struct LineEnd in LINES as line_end_matches_its_shader {
        position: Vec3,
        color: [u8; 4],
    }
}

/// One frame's lines, on the GPU.
pub(crate) struct Lines(Option<(wgpu::Buffer, [u32; 2])>);

impl Lines {
    pub(crate) fn upload(
        gpu: &Gpu,
        [lines, bones]: [&[Line]; 2],
        eye: DVec3,
    ) -> Result<Self, RenderError> {
        let both = |&Line { ends, color }: &Line| {
            ends.map(|end| LineEnd {
                position: (end - eye).as_vec3(),
                color,
            })
        };
        let ends: Vec<LineEnd> = lines.iter().chain(bones).flat_map(both).collect();
        let buffer = (!ends.is_empty())
            .then(|| gpu.table("ends of lines", &ends))
            .transpose()?;
        Ok(Self(buffer.map(|buffer| {
            (buffer, [2 * lines.len() as u32, ends.len() as u32])
        })))
    }

    pub(crate) fn draw<'a>(
        self,
        graph: &mut FrameGraph<'a>,
        view: &'a wgpu::Buffer,
        gbuffer: GBuffer,
        target: Handle,
    ) {
        let Some((ends, [plain, all])) = self.0 else {
            return;
        };
        graph.pass(
            "lines",
            &[gbuffer.depth, target],
            &[target],
            move |context, encoder| {
                let depth = context.bindable(("gbuffer_depth", gbuffer.depth));
                let resources = [
                    ("view", view.as_entire_binding()),
                    ("ends", ends.as_entire_binding()),
                    depth,
                ];
                let mut pass = begin_render(encoder, &[context.view(target)], None, false);
                let pipeline = context.gpu.render_pipeline(
                    LINES,
                    &[],
                    &super::line_state(context.view(target)),
                );
                pipeline.set(context.gpu, &mut pass, &resources);
                pass.draw(0..plain, 0..1);
                pass.draw(plain..all, 1..2);
                context.count_draw();
            },
        );
    }
}
