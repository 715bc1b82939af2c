//! The cascades' Fourier transform. See `ocean/fft.wgsl`.

use cookhouse_shaders::sea_fft;

use crate::device::gpu::bind_buffer;
use crate::device::graph::{PassContext, Workgroups};

/// Transforms the three cascades in the first buffer in place. The second is scratch space.
pub(super) fn fourier_transform(
    context: &PassContext,
    pass: &mut wgpu::ComputePass,
    buffers: &[wgpu::Buffer; 2],
) {
    let [field, scratch] = buffers;
    let kernels = [
        sea_fft::Kernel::RowsFirstPass,
        sea_fft::Kernel::RowsSecondPass,
        sea_fft::Kernel::ColumnsFirstPass,
        sea_fft::Kernel::ColumnsSecondPass,
    ];
    for (index, kernel) in kernels.into_iter().enumerate() {
        // The buffers swap roles in each pass, so four passes end in the first buffer.
        let (source, result) = if index % 2 == 0 {
            (field, scratch)
        } else {
            (scratch, field)
        };
        let resources = [
            bind_buffer(sea_fft::Buffer::Source, source),
            bind_buffer(sea_fft::Buffer::Result, result),
        ];
        // Each of the 3 cascades takes 4,096 threads, in 64 workgroups of 64.
        context.dispatch(pass, kernel, &resources, Workgroups::Grid(64, 3));
    }
}

#[test]
fn fft_matches_the_direct_fourier_transform() {
    use glam::{DVec2, Vec4};

    use crate::device::gpu::Gpu;
    use crate::device::graph::FrameGraph;
    use crate::device::profile::Profiler;

    let gpu = Gpu::headless().unwrap();
    let mut random = cookhouse_fixtures::noise::Random(9);
    // The input is three cascades of 256x256 texels, each of which holds two complex numbers.
    let input: Vec<Vec4> = (0..3 << 16)
        .map(|_| random.point().extend(random.between(-1.0, 1.0)))
        .collect();
    let buffers = [(); 2].map(|()| gpu.table("field", &input).unwrap());
    let mut graph = FrameGraph::default();
    let handles = buffers.each_ref().map(|buffer| graph.import_buffer(buffer));
    graph.pass("").modifies(handles).record(|context, encoder| {
        fourier_transform(
            context,
            &mut encoder.begin_compute_pass(&Default::default()),
            &buffers,
        );
    });
    let encoder = graph.record(&gpu, &mut Profiler::new(&gpu), &mut Default::default(), &[]);
    gpu.queue().submit([encoder.unwrap().finish()]);
    let output: Vec<Vec4> = gpu.read_buffer(&buffers[0]).unwrap();
    let twiddles: Vec<_> = (0..256)
        .map(|step| DVec2::from_angle(std::f64::consts::TAU * f64::from(step) / 256.0))
        .collect();
    for at in (0..output.len()).step_by(761) {
        let term = |(from, value): (usize, &Vec4)| {
            let twiddle = twiddles[(from % 256 * (at % 256) + from / 256 * (at / 256)) % 256];
            let [a, b, c, d] = value.as_dvec4().into();
            let [first, second] =
                [DVec2::new(a, b), DVec2::new(c, d)].map(|value| twiddle.rotate(value));
            first.extend(second.x).extend(second.y)
        };
        // The shifts round the index down to the start of its cascade.
        let wanted: glam::DVec4 = input[at >> 16 << 16..][..1 << 16]
            .iter()
            .enumerate()
            .map(term)
            .sum();
        // The sums have a magnitude of about 150.
        assert!(
            output[at].as_dvec4().abs_diff_eq(wanted, 0.2),
            "{} for {wanted} at {at}",
            output[at]
        );
    }
}
