//! Collects what the features of one frame contribute to the shaders that light surfaces.

use crate::device::gpu::{Bindable, Gpu};
use crate::device::graph::{Handle, PassContext, handles_of};

/// The switches and resources of the shaders that light surfaces. Each feature adds to them as it
/// adds its passes, and the deferred and forward passes then use the total.
#[derive(Clone)]
pub(crate) struct ShadingInputs<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) switches: Vec<&'static str>,
    pub(crate) bindings: Vec<Bindable<'a>>,
    /// Textures of the frame graph, under their names in WGSL.
    pub(crate) textures: Vec<(&'static str, Handle)>,
    /// The graph's token for resources that outlive a frame, such as the light grid, the shadow
    /// maps and the sky's tables.
    pub(crate) shared_buffers: Handle,
}

impl<'a> ShadingInputs<'a> {
    /// Turns on the switch of an effect, and binds the texture that the effect reads.
    pub(crate) fn enable(&mut self, switch: &'static str, name: &'static str, texture: Handle) {
        self.switches.push(switch);
        self.textures.push((name, texture));
    }

    pub(crate) fn ensure_switch(&mut self, switch: &'static str) {
        if !self.switches.contains(&switch) {
            self.switches.push(switch);
        }
    }

    pub(crate) fn bind_buffer(&mut self, name: &'static str, buffer: &'a wgpu::Buffer) {
        self.bindings.push((name, buffer.as_entire_binding()));
    }

    pub(crate) fn bind_view(&mut self, name: &'static str, view: &'a wgpu::TextureView) {
        self.bindings
            .push((name, wgpu::BindingResource::TextureView(view)));
    }

    /// Returns what a pass that uses these inputs must declare that it reads.
    pub(crate) fn reads(&self) -> Vec<Handle> {
        let mut reads = handles_of(&self.textures);
        reads.push(self.shared_buffers);
        reads
    }

    /// Returns everything that such a pass can bind.
    pub(crate) fn resources<'p>(&'p self, context: &'p PassContext) -> Vec<Bindable<'p>> {
        let mut resources = self.bindings.clone();
        resources.extend(context.bind_textures(&self.textures));
        resources
    }
}
