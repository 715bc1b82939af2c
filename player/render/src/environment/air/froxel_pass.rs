//! The pass that integrates a medium along the view into a table of froxels.
//!
//! A froxel is a cell of a grid that is aligned with the view frustum. The "table" is an array
//! texture with a layer for each depth slice. `air/table.wgsl` describes `Slicing`.

use cookhouse_shaders::{EntryPoint, Switch, fog, shared};

use crate::device::gpu::{Bindable, RADIANCE_FORMAT, TargetShape, array_layers, bind_buffer};
use crate::device::graph::{FrameGraph, TextureHandle, Workgroups, named_texture};
use crate::scene::shading::ShadingInputs;

/// The width and height of a workgroup, in threads.
const WORKGROUP_SIDE: u32 = 8;

shared_struct! {
    /// The depth slices of a table. The first `slices` of them grow exponentially from a scale of
    /// `near` metres, and end at `far`. Another `tail` slices go on from there.
    pub(crate) struct Slicing in fog as slicing_matches_its_shader {
        pub(crate) near: f32,
        pub(crate) far: f32,
        pub(crate) slices: f32,
        pub(crate) tail: f32,
    }
}

/// A compute pass that fills a table of froxels, with a thread for each column.
pub(crate) struct FroxelPass<'a> {
    pub(crate) name: &'static str,
    pub(crate) kernel: EntryPoint,
    pub(crate) size: [u32; 2],
    pub(crate) slicing: Slicing,
    /// Whether the kernel also writes a layer for each slice that says where in it the medium lies.
    pub(crate) has_profiles: bool,
    /// Holds `slicing`, for the shaders that read the table.
    pub(crate) slicing_uniform: &'a wgpu::Buffer,
    pub(crate) bindings: Vec<Bindable<'a>>,
}

impl<'a> FroxelPass<'a> {
    /// Adds the pass and returns its table. The pass can read the table that `shading` had before,
    /// and `shading` then uses the new one instead.
    pub(crate) fn add(
        self,
        graph: &mut FrameGraph<'a>,
        shading: &mut ShadingInputs<'a>,
        parameters: impl bytemuck::Pod,
    ) -> TextureHandle {
        let Self {
            name,
            kernel,
            size,
            slicing,
            has_profiles,
            slicing_uniform,
            bindings,
        } = self;
        let slices = (slicing.slices + slicing.tail) as u32;
        let profiles = if has_profiles { slices } else { 0 };
        let shape = TargetShape {
            // Two more layers hold the fog in front of the background. See `air/table.wgsl`.
            layers: array_layers(slices + 2 + profiles),
            storage: true,
            ..TargetShape::new(RADIANCE_FORMAT, size)
        };
        let table = graph.texture_with_shape(name, shape);
        let inputs = shading.clone();
        graph
            .pass(name)
            .reads(&inputs)
            .reads(&bindings)
            .writes(table)
            .record(move |context, encoder| {
                let parameters = context.parameters(bytemuck::bytes_of(&parameters));
                let mut resources = [bindings, inputs.resources(context)].concat();
                resources.push(bind_buffer(fog::Buffer::Parameters, &parameters));
                // Every kernel that fills a table uses the same binding name for it as the fog
                // kernel.
                resources.push(context.bind_texture(fog::Texture::OutputTable, table));
                let kernel = kernel.with_supported(inputs.switches);
                let workgroups = Workgroups::Grid(
                    size[0].div_ceil(WORKGROUP_SIDE),
                    size[1].div_ceil(WORKGROUP_SIDE),
                );
                let mut pass = encoder.begin_compute_pass(&Default::default());
                context.dispatch(&mut pass, kernel, &resources, workgroups);
            });

        shading
            .textures
            .retain(|&(name, _)| name != shared::Texture::AirTable.into());
        shading
            .textures
            .push(named_texture(shared::Texture::AirTable, table));
        // Of two bindings with the same name, the first is used.
        shading
            .bindings
            .insert(0, bind_buffer(shared::Buffer::AirSlicing, slicing_uniform));
        shading.switches.insert(Switch::Air);
        table
    }
}
