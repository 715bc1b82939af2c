//! The world's quads, over the finished picture. See `interface/quads.wgsl`.

use cookhouse_formats::pack::Pack;
use cookhouse_shaders::QUADS;
use cookhouse_world::{self as world, Fill};
use glam::{DVec3, UVec2, Vec2, Vec3, Vec4};

use crate::gbuffer::GBuffer;
use crate::gpu::{RasterState, begin_render};
use crate::graph::{FrameGraph, Handle};
use crate::{Gpu, RenderError};

shared_struct! {
    struct Quad in QUADS as quad_matches_its_shader {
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
    firsts: Vec<u32>,
    /// This frame's, and their number.
    quads: Option<(wgpu::Buffer, u32)>,
}

impl Interface {
    pub(crate) fn load(gpu: &Gpu, pack: &Pack) -> Result<Self, RenderError> {
        let mut bytes = Vec::new();
        let mut firsts = Vec::new();
        for font in pack.fonts()? {
            firsts.push(bytes.len() as u32);
            bytes.extend(font.fields);
        }
        Ok(Self {
            fields: gpu.table(
                "words of fonts",
                &bytemuck::pod_collect_to_vec::<u8, u32>(&bytes),
            )?,
            firsts,
            quads: None,
        })
    }

    /// `size` is the picture's.
    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        quads: &[world::Quad],
        eye: DVec3,
        size: [u32; 2],
    ) -> Result<(), RenderError> {
        let to_clip = (Vec2::new(2.0, -2.0) / UVec2::from(size).as_vec2()).extend(0.0);
        let row = |&world::Quad {
                       in_world,
                       corner,
                       mut sides,
                       color,
                       fill,
                   }: &world::Quad| {
            let mut corner = if in_world { corner - eye } else { corner }.as_vec3();
            let (radius, first, size) = match fill {
                Fill::Glyph { font, first, size } => (
                    0.0,
                    self.firsts.get(font as usize)? + first,
                    Vec2::from(size.map(f32::from)),
                ),
                Fill::Rounded(radius) => {
                    // In the world, a pixel is taken to be a millimetre.
                    let pixel = if in_world { 1e-3 } else { 1.0 };
                    let margins = sides.map(|side| side.normalize_or_zero() * pixel);
                    corner = corner - margins[0] - margins[1];
                    sides = [0, 1].map(|side| sides[side] + 2.0 * margins[side]);
                    (
                        radius / pixel,
                        u32::MAX,
                        Vec2::from(sides.map(Vec3::length)) / pixel,
                    )
                }
                _ => return None,
            };
            if !in_world {
                corner = corner * to_clip + Vec3::new(-1.0, 1.0, 0.5);
                sides = sides.map(|side| side * to_clip);
            }
            let [right, down] = sides;
            let in_world = in_world.into();
            Some(Quad {
                corner,
                radius,
                right,
                in_world,
                down,
                first,
                color: color.into(),
                size,
                _end: [0; 2],
            })
        };
        let rows: Vec<Quad> = quads.iter().filter_map(row).collect();
        self.quads = (!rows.is_empty())
            .then(|| Ok::<_, RenderError>((gpu.table("quads", &rows)?, rows.len() as u32)))
            .transpose()?;
        Ok(())
    }

    pub(crate) fn draw<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        view: &'a wgpu::Buffer,
        gbuffer: GBuffer,
        target: Handle,
    ) {
        let Some((quads, count)) = &self.quads else {
            return;
        };
        graph.pass(
            "interface",
            &[gbuffer.depth, target],
            &[target],
            move |context, encoder| {
                let buffers = [("view", view), ("quads", quads), ("fields", &self.fields)];
                let buffers = buffers
                    .into_iter()
                    .map(|(name, buffer)| (name, buffer.as_entire_binding()));
                let resources: Vec<_> = buffers
                    .chain([context.bindable(("gbuffer_depth", gbuffer.depth))])
                    .collect();
                let targets = vec![context.view(target).texture().format()];
                let state = RasterState {
                    targets,
                    blend: Some(wgpu::BlendState::ALPHA_BLENDING),
                    ..Default::default()
                };
                let mut pass = begin_render(encoder, &[context.view(target)], None, false);
                context.gpu.render_pipeline(QUADS, &[], &state).set(
                    context.gpu,
                    &mut pass,
                    &resources,
                );
                pass.draw(0..6 * count, 0..1);
                context.count_draw();
            },
        );
    }
}
