//! The hierarchical depth buffer (Hi-Z) for occlusion culling. See `occlusion/build.wgsl`.

use cookhouse_shaders::pyramid;

use crate::device::gpu::{Gpu, bind_buffer};
use crate::device::graph::{FrameGraph, TextureHandle, Workgroups};
use crate::error::RenderError;

/// The length of `DepthPyramid::starts` in WGSL.
const MAX_LEVELS: usize = 20;

/// The side of a workgroup.
const WORKGROUP: u32 = 8;

shared_struct! {
    /// The parameters of one dispatch, which reads level `source_level` and writes the two above
    /// it.
    struct PyramidLevel in pyramid as pyramid_level_matches_its_shader {
        depth_size: [u32; 2],
        source_level: u32,
        _end: u32,
    }
}

pub(crate) struct DepthPyramid {
    pub(crate) pixels: [u32; 2],
    pub(crate) buffer: wgpu::Buffer,
    /// Each dispatch's parameters, and the size of the upper of its two levels.
    reductions: Vec<(wgpu::Buffer, [u32; 2])>,
}

impl DepthPyramid {
    pub(crate) fn new(gpu: &Gpu, pixels: [u32; 2]) -> Result<Self, RenderError> {
        let size = |shift: u32| pixels.map(|side| side.div_ceil(1 << shift));
        // The level that `geometry/cull.wgsl` picks for a box that fills the picture.
        let top = (pixels[0].max(pixels[1]) / 3).max(1).ilog2() + 1;
        // The buffer begins with the offset of each level, and the levels' texels follow. A
        // dispatch writes two levels, so their number is rounded up to an even one.
        let mut starts = [0; MAX_LEVELS];
        let mut texels = 0;
        for shift in 1..=top.next_multiple_of(2) {
            starts[shift as usize] = texels;
            texels += size(shift).iter().product::<u32>();
        }
        let buffer = gpu.array::<f32>("depths", MAX_LEVELS + texels as usize)?;
        gpu.write(&buffer, 0, &starts);
        let mut reductions = Vec::new();
        for shift in (0..top).step_by(2) {
            let parameters = PyramidLevel {
                depth_size: pixels,
                source_level: shift,
                _end: 0,
            };
            reductions.push((gpu.uniform("pyramid level", &parameters), size(shift + 2)));
        }
        Ok(Self {
            pixels,
            buffer,
            reductions,
        })
    }

    /// Adds the pass that builds the pyramid from `depth`.
    pub(crate) fn add_pass<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        name: &'static str,
        depth: TextureHandle,
    ) {
        let pyramid = graph.import_buffer(&self.buffer);
        graph
            .pass(name)
            .reads(depth)
            .writes(pyramid)
            .record(move |context, encoder| {
                let mut pass = encoder.begin_compute_pass(&Default::default());
                for (parameters, [width, height]) in &self.reductions {
                    let resources = [
                        bind_buffer(pyramid::Buffer::Parameters, parameters),
                        bind_buffer(pyramid::Buffer::Pyramid, context.buffer(pyramid)),
                        context.bind_texture(pyramid::Texture::Depth, depth),
                    ];
                    let workgroups =
                        Workgroups::Grid(width.div_ceil(WORKGROUP), height.div_ceil(WORKGROUP));
                    context.dispatch(&mut pass, pyramid::Kernel::Build, &resources, workgroups);
                }
            });
    }
}
