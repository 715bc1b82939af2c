//! Counts the transparent surfaces in each pixel, so that later frames peel no more layers than the
//! view has. The greatest count is read back a frame or two late, without a stall.

use cookhouse_shaders::{Switch, layer_peak, peel};

use super::draw_pass::DrawPass;
use crate::device::gpu::{ADDITIVE_BLEND, DepthMode, Gpu, ReadbackQueue, bind_buffer};
use crate::device::graph::{FrameGraph, TextureHandle, Workgroups, named_texture};
use crate::error::RenderError;
use crate::geometry::clusters::Submission;
use crate::lighting::forward::ForwardRenderer;
use crate::scene::material::PassKind;

/// Each workgroup of `transparency/peak.wgsl` covers a square with this many pixels on a side.
const WORKGROUP_SIDE: u32 = 64;

/// A count falls only after this many lower readings in a row, which take about half a second. A
/// flickering count would otherwise free and allocate the layers' textures in every frame.
const READINGS_BEFORE_FALLING: u32 = 30;

/// The transparent surfaces are drawn in two groups, on either side of the sea.
#[derive(Clone, Copy)]
pub(crate) enum LayerGroup {
    InFront,
    /// The surfaces behind the sea's surface, whose depth is in this texture.
    BeyondSea(TextureHandle),
}

struct GroupCount {
    /// Receives the greatest count of this frame.
    peak: wgpu::Buffer,
    layers: u32,
    lower_readings: u32,
}

impl GroupCount {
    fn new(gpu: &Gpu) -> Result<Self, RenderError> {
        Ok(Self {
            peak: gpu.array::<u32>("layer counts", 1)?,
            layers: 0,
            lower_readings: 0,
        })
    }

    fn follow(&mut self, reading: u32, readings_before_falling: u32) {
        self.lower_readings += 1;
        if reading >= self.layers || self.lower_readings > readings_before_falling {
            self.layers = reading;
            self.lower_readings = 0;
        }
    }
}

/// The number of transparent layers that the camera has recently seen.
pub(crate) struct LayerCounter {
    in_front: GroupCount,
    beyond_sea: GroupCount,
    pub(crate) readbacks: ReadbackQueue<()>,
}

impl LayerCounter {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self, RenderError> {
        Ok(Self {
            in_front: GroupCount::new(gpu)?,
            beyond_sea: GroupCount::new(gpu)?,
            readbacks: ReadbackQueue::new(gpu, size_of::<[u32; 2]>() as u64),
        })
    }

    /// Records the copy of this frame's counts, if it has drawn anything transparent.
    pub(crate) fn send(&mut self, encoder: &mut wgpu::CommandEncoder, submission: &Submission) {
        if submission.transparent_bounds.is_some() {
            let peaks = [&self.in_front.peak, &self.beyond_sea.peak];
            self.readbacks.send(encoder, &peaks, ());
            for peak in peaks {
                encoder.clear_buffer(peak, 0, None);
            }
        }
    }

    /// Follows the readings that have arrived.
    pub(crate) fn receive(&mut self) {
        self.follow_readings(READINGS_BEFORE_FALLING);
    }

    /// Takes the newest reading as it is, for a still picture. Returns whether a count has changed.
    pub(crate) fn settle(&mut self) -> bool {
        let before = [self.in_front.layers, self.beyond_sea.layers];
        self.follow_readings(0);
        before != [self.in_front.layers, self.beyond_sea.layers]
    }

    fn follow_readings(&mut self, readings_before_falling: u32) {
        while let Some((readings, ())) = self.readbacks.try_receive::<u32>() {
            self.in_front.follow(readings[0], readings_before_falling);
            self.beyond_sea.follow(readings[1], readings_before_falling);
        }
    }
}

/// Adds the passes that count a group's layers, and returns what recent frames have counted. A view
/// without a counter, which is a reflection probe's face, may have any number, and gets `u32::MAX`.
pub(crate) fn count_layers<'a>(
    graph: &mut FrameGraph<'a>,
    renderer: &ForwardRenderer<'a>,
    counter: Option<&'a LayerCounter>,
    group: LayerGroup,
) -> u32 {
    let Some(counter) = counter else {
        return u32::MAX;
    };
    let counts = graph.texture("layer counts", wgpu::TextureFormat::R8Unorm);
    let mut pass = DrawPass {
        kinds: vec![(PassKind::Peel { is_first: false }, Some(ADDITIVE_BLEND))],
        color: Some(counts),
        clear_color: true,
        ..DrawPass::new("layer count", renderer.single_sample_depth, DepthMode::Test)
    };
    let count = match group {
        LayerGroup::InFront => &counter.in_front,
        LayerGroup::BeyondSea(surface) => {
            pass.switches.insert(Switch::BehindLayer);
            pass.textures
                .push(named_texture(peel::Texture::NearerDepth, surface));
            &counter.beyond_sea
        }
    };
    pass.add(graph, renderer);
    add_peak_pass(graph, counts, &count.peak);
    count.layers
}

fn add_peak_pass(graph: &mut FrameGraph, counts: TextureHandle, peak: &wgpu::Buffer) {
    let peak = graph.import_buffer(peak);
    let [columns, rows] = graph.size.map(|side| side.div_ceil(WORKGROUP_SIDE));
    graph
        .pass("layer peak")
        .reads(counts)
        .modifies(peak)
        .record(move |context, encoder| {
            let resources = [
                bind_buffer(layer_peak::Buffer::Peak, context.buffer(peak)),
                context.bind_texture(layer_peak::Texture::LayerCounts, counts),
            ];
            let mut pass = encoder.begin_compute_pass(&Default::default());
            let workgroups = Workgroups::Grid(columns, rows);
            context.dispatch(
                &mut pass,
                layer_peak::Kernel::FindPeak,
                &resources,
                workgroups,
            );
        });
}
