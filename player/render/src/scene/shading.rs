//! Collects what the features of one frame contribute to the shaders that light surfaces.

use cookhouse_shaders::{BufferName, Switch, SwitchSet, TextureName};

use crate::device::gpu::{Bindable, Gpu, bind_buffer, bind_view};
use crate::device::graph::{
    NamedTexture, PassContext, PassResources, ResourceList, TextureHandle, named_texture,
};

/// The switches and resources of the shaders that light surfaces. Each feature adds to them as it
/// adds its passes, and the deferred and forward passes then use the total.
#[derive(Clone)]
pub(crate) struct ShadingInputs<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) switches: SwitchSet,
    /// The subset of `switches` whose effects each need an additional texture slot.
    /// [`Self::enable_with_extra_texture`] adds to it.
    pub(crate) extra_texture_switches: SwitchSet,
    pub(crate) bindings: Vec<Bindable<'a>>,
    /// Textures of the frame graph, under their names in WGSL.
    pub(crate) textures: Vec<NamedTexture>,
}

impl<'a> ShadingInputs<'a> {
    /// Turns on the switch of an effect, and binds the texture that the effect reads.
    pub(crate) fn enable(
        &mut self,
        switch: Switch,
        name: impl TextureName,
        texture: TextureHandle,
    ) {
        self.switches.insert(switch);
        self.textures.push(named_texture(name, texture));
    }

    /// Turns on the switch of an effect whose texture competes with a material's textures for
    /// slots. On the forward path, an adapter that is short of slots then drops the textures of
    /// materials' layers. A downlevel adapter (see `Gpu::is_downlevel`) drops the effect itself.
    pub(crate) fn enable_with_extra_texture(&mut self, switch: Switch) {
        self.switches.insert(switch);
        self.extra_texture_switches.insert(switch);
    }

    pub(crate) fn bind_buffer(&mut self, name: impl BufferName, buffer: &'a wgpu::Buffer) {
        self.bindings.push(bind_buffer(name, buffer));
    }

    pub(crate) fn bind_view(&mut self, name: impl TextureName, view: &'a wgpu::TextureView) {
        self.bindings.push(bind_view(name, view));
    }

    /// Returns everything that a pass can bind, once it has declared that it reads these inputs.
    pub(crate) fn resources<'p>(&'p self, context: &'p PassContext) -> Vec<Bindable<'p>> {
        let mut resources = self.bindings.clone();
        resources.extend(context.bind_textures(&self.textures));
        resources
    }
}

impl PassResources for ShadingInputs<'_> {
    fn add_to(&self, list: &mut ResourceList) {
        self.textures.add_to(list);
        self.bindings.add_to(list);
    }
}
