//! The world's quads, over the finished picture. See `interface/quads.wgsl`.
//!
//! A quad is a glyph or a rounded box of the user interface, placed on the screen or in the world.

use cookhouse_shaders::{quads, shared};
use cookhouse_world::{Fill, World};
use glam::{DVec3, UVec2, Vec2, Vec3, Vec4};

use crate::device::gpu::{Gpu, RasterState, begin_render, bind_buffer};
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::error::RenderError;
use crate::scene::gbuffer_layout::GBuffer;

shared_struct! {
    /// For a glyph, `first` is the offset of its distance field among the bytes of all fonts.
    struct Quad in quads as quad_matches_its_shader {
        corner: Vec3,
        radius: f32,
        right: Vec3,
        in_world: u32,
        down: Vec3,
        first: u32,
        color: Vec4,
        size: Vec2,
        _end: [u32; 2],
    }
}

pub(crate) struct Interface {
    /// Every font's distance fields, end to end, and where each starts.
    fields: wgpu::Buffer,
    font_offsets: Vec<u32>,
    /// This frame's quads and their number, if there are any.
    quads: Option<(wgpu::Buffer, u32)>,
}

impl Interface {
    pub(crate) fn load(gpu: &Gpu, world: &World) -> Result<Self, RenderError> {
        let mut bytes = Vec::<u8>::new();
        let mut font_offsets = Vec::new();
        for font in &world.assets().fonts.list {
            font_offsets.push(bytes.len() as u32);
            bytes.extend(&font.fields);
        }
        Ok(Self {
            fields: gpu.table(
                "words of fonts",
                &bytemuck::pod_collect_to_vec::<u8, u32>(&bytes),
            )?,
            font_offsets,
            quads: None,
        })
    }

    /// Uploads this frame's quads for a picture of `size`.
    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        quads: &[cookhouse_world::Quad],
        eye: DVec3,
        size: [u32; 2],
    ) -> Result<(), RenderError> {
        let rows: Vec<Quad> = quads
            .iter()
            .filter_map(|quad| self.to_gpu(quad, eye, size))
            .collect();
        self.quads = if rows.is_empty() {
            None
        } else {
            Some((gpu.table("quads", &rows)?, rows.len() as u32))
        };
        Ok(())
    }

    /// Returns `None` for a quad whose font or kind of fill is unknown.
    fn to_gpu(
        &self,
        quad: &cookhouse_world::Quad,
        eye: DVec3,
        picture_size: [u32; 2],
    ) -> Option<Quad> {
        let corner = if quad.in_world {
            quad.corner - eye
        } else {
            quad.corner
        };
        let [right, down] = quad.sides;
        let mut row = Quad {
            corner: corner.as_vec3(),
            right,
            down,
            in_world: quad.in_world.into(),
            color: quad.color.into(),
            ..Quad::default()
        };
        match quad.fill {
            Fill::Glyph {
                font,
                field_offset: first,
                size,
            } => {
                row.first = self.font_offsets.get(font as usize)? + first;
                row.size = Vec2::from(size.map(f32::from));
            }
            Fill::Rounded(radius) => {
                // The quad grows by a pixel for its soft edge. In the world, that is taken to be a
                // millimetre.
                let pixel = if quad.in_world { 1e-3 } else { 1.0 };
                let right_margin = right.normalize_or_zero() * pixel;
                let down_margin = down.normalize_or_zero() * pixel;
                row.corner = row.corner - right_margin - down_margin;
                row.right += 2.0 * right_margin;
                row.down += 2.0 * down_margin;
                row.radius = radius / pixel;
                // This offset tells the shader that the quad is a rounded box, and has no glyph.
                row.first = u32::MAX;
                row.size = Vec2::new(row.right.length(), row.down.length()) / pixel;
            }
            _ => return None,
        }
        if !quad.in_world {
            let pixels_to_clip =
                (Vec2::new(2.0, -2.0) / UVec2::from(picture_size).as_vec2()).extend(0.0);
            row.corner = row.corner * pixels_to_clip + Vec3::new(-1.0, 1.0, 0.5);
            row.right *= pixels_to_clip;
            row.down *= pixels_to_clip;
        }
        Some(row)
    }

    pub(crate) fn add_pass<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        view: &'a wgpu::Buffer,
        gbuffer: GBuffer,
        target: TextureHandle,
    ) {
        let Some((quads, count)) = &self.quads else {
            return;
        };
        let buffers = [view, quads, &self.fields].map(|buffer| graph.import_buffer(buffer));
        graph
            .pass("interface")
            .reads(buffers)
            .reads(gbuffer.depth)
            .modifies(target)
            .record(move |context, encoder| {
                let mut resources = vec![
                    bind_buffer(shared::Buffer::View, view),
                    bind_buffer(quads::Buffer::Quads, quads),
                    bind_buffer(quads::Buffer::DistanceFields, &self.fields),
                ];
                resources.push(context.bind_texture(shared::Texture::GbufferDepth, gbuffer.depth));
                let targets = vec![context.view(target).texture().format()];
                let state = RasterState {
                    targets,
                    blend: Some(wgpu::BlendState::ALPHA_BLENDING),
                    ..Default::default()
                };
                let mut pass = begin_render(encoder, &[context.view(target)], None, false);
                context.set_pipeline(&mut pass, quads::key(), &state, &resources);
                pass.draw(0..6 * count, 0..1);
                context.count_draw();
            });
    }
}
