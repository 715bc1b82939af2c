//! The depth pyramid. See `occlusion/build.wgsl`.

use cookhouse_shaders::PYRAMID;

use crate::graph::{FrameGraph, Handle, Workgroups};
use crate::{Gpu, RenderError};

/// The length of `DepthPyramid::starts` in WGSL.
const MAX_LEVELS: usize = 20;

/// The side of a workgroup.
const WORKGROUP: u32 = 8;

shared_struct! {
    struct Storey in PYRAMID as storey_matches_its_shader {
        pixels: [u32; 2],
        shift: u32,
        _end: u32,
    }
}

pub(crate) struct DepthPyramid {
    pub(crate) pixels: [u32; 2],
    pub(crate) buffer: wgpu::Buffer,
    /// Each dispatch's parameters, and the size of the upper of its two levels.
    storeys: Vec<(wgpu::Buffer, [u32; 2])>,
}

impl DepthPyramid {
    pub(crate) fn new(gpu: &Gpu, pixels: [u32; 2]) -> Result<Self, RenderError> {
        let size = |shift: u32| pixels.map(|side| side.div_ceil(1 << shift));
        // The level that `geometry/cull.wgsl` picks for a box that fills the picture.
        let top = (pixels[0].max(pixels[1]) / 3).max(1).ilog2() + 1;
        let mut starts = [0; MAX_LEVELS];
        let mut texels = 0;
        for shift in 1..=top.next_multiple_of(2) {
            starts[shift as usize] = texels;
            texels += size(shift).iter().product::<u32>();
        }
        let buffer = gpu.array::<f32>(
            "depths",
            MAX_LEVELS + texels as usize,
            wgpu::BufferUsages::empty(),
        )?;
        gpu.write(&buffer, 0, &starts);
        let storey = |shift| {
            (
                gpu.uniform(
                    "storey",
                    &Storey {
                        pixels,
                        shift,
                        _end: 0,
                    },
                ),
                size(shift + 2),
            )
        };
        Ok(Self {
            pixels,
            buffer,
            storeys: (0..top).step_by(2).map(storey).collect(),
        })
    }

    /// Adds the pass that builds it from `depth`, for whatever reads `shared_buffers` next.
    pub(crate) fn build<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        name: &'static str,
        depth: Handle,
        shared_buffers: Handle,
    ) {
        graph.pass(
            name,
            &[depth, shared_buffers],
            &[shared_buffers],
            move |context, encoder| {
                let mut pass = encoder.begin_compute_pass(&Default::default());
                for (storey, [width, height]) in &self.storeys {
                    let resources = [
                        ("storey", storey.as_entire_binding()),
                        ("pyramid", self.buffer.as_entire_binding()),
                        context.bindable(("depth", depth)),
                    ];
                    let workgroups =
                        Workgroups::Grid(width.div_ceil(WORKGROUP), height.div_ceil(WORKGROUP));
                    context.dispatch(&mut pass, (PYRAMID, "build"), &resources, workgroups);
                }
            },
        );
    }
}
