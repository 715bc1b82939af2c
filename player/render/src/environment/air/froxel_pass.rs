//! The pass that integrates a medium along the view into a table of froxels.

use cookhouse_shaders::Shader;

use crate::device::gpu::{Bindable, RADIANCE_FORMAT, TargetShape, array_layers};
use crate::device::graph::{FrameGraph, Handle, Workgroups};
use crate::scene::shading::ShadingInputs;

shared_struct! {
    pub(crate) struct Slicing in FOG as slicing_matches_its_shader {
        pub(crate) near: f32,
        pub(crate) far: f32,
        pub(crate) slices: f32,
        pub(crate) tail: f32,
    }
}

/// A compute pass that fills a table of froxels, with a thread for each column.
pub(crate) struct FroxelPass<'a> {
    pub(crate) name: &'static str,
    pub(crate) shader: Shader,
    pub(crate) size: [u32; 2],
    pub(crate) slicing: Slicing,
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
    ) -> Handle {
        let Self {
            name,
            shader,
            size,
            slicing,
            slicing_uniform,
            bindings,
        } = self;
        let shape = TargetShape {
            layers: array_layers((slicing.slices + slicing.tail) as u32 + 2),
            storage: true,
            ..TargetShape::new(RADIANCE_FORMAT, size)
        };
        let table = graph.texture_with_shape(name, shape);
        let inputs = shading.clone();
        graph.pass(name, &shading.reads(), &[table], move |context, encoder| {
            let parameters = context.parameters(bytemuck::bytes_of(&parameters));
            let mut resources = [bindings, inputs.resources(context)].concat();
            resources.push(("parameters", parameters.as_entire_binding()));
            resources.push(context.bind_texture("output_table", table));
            let switches = shader.supported_switches(&inputs.switches);
            let workgroups = Workgroups::Grid(size[0].div_ceil(8), size[1].div_ceil(8));
            let mut pass = encoder.begin_compute_pass(&Default::default());
            context.dispatch_variant(&mut pass, shader, &switches, "fill", &resources, workgroups);
        });

        shading.textures.retain(|&(name, _)| name != "air_table");
        shading.textures.push(("air_table", table));
        // Of two bindings with the same name, the first is used.
        shading
            .bindings
            .insert(0, ("air_slicing", slicing_uniform.as_entire_binding()));
        shading.ensure_switch("AIR");
        table
    }
}
