//! The context through which a pass accesses its resources while it records its commands.

use std::cell::{Cell, OnceCell, RefCell};

use cookhouse_shaders::{EntryPoint, ShaderVariant, TextureName};
use wgpu::BindingResource;

use super::declarations::Declarations;
use super::pool::{BindGroupKey, BoundResource, RecordingCaches, SubresourceKey};
use super::resources::{BufferHandle, Import, NamedTexture, TextureHandle};
use crate::device::gpu::{
    Bindable, Gpu, GroupLayout, MissingBinding, RasterState, bind_view, subresource_view,
};

/// The size of a `parameters` uniform buffer. Every shader's parameters must fit in it.
const PARAMETER_BYTES: u64 = 64;

/// How many workgroups a kernel runs.
#[derive(Clone, Copy)]
pub(crate) enum Workgroups<'a> {
    Grid(u32, u32),
    /// The counts are read from a buffer, at this offset in bytes.
    Indirect(&'a wgpu::Buffer, u64),
}

/// Gives a pass the resources behind its handles, and sets its pipelines.
pub(crate) struct PassContext<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(super) declarations: Declarations<'a>,
    /// The first binding that a shader needed and the pass did not offer.
    pub(super) missing_binding: OnceCell<MissingBinding>,
    pub(super) caches: &'a RefCell<RecordingCaches>,
    pub(super) draws: Cell<u32>,
    pub(super) dispatches: Cell<u32>,
}

fn identify(resource: &BindingResource) -> BoundResource {
    match *resource {
        BindingResource::Buffer(ref binding) => {
            BoundResource::Import(Import::Buffer(binding.buffer.clone()))
        }
        BindingResource::TextureView(view) => BoundResource::Import(Import::Texture(view.clone())),
        BindingResource::Sampler(sampler) => BoundResource::Sampler(sampler.clone()),
        _ => unreachable!("passes bind only whole buffers, single textures and samplers"),
    }
}

impl PassContext<'_> {
    /// Tells the profiler of a draw call.
    pub(crate) fn count_draw(&self) {
        self.draws.update(|draws| draws + 1);
    }

    /// Fails the frame once this pass has been recorded. None of its commands are submitted.
    pub(crate) fn report_missing(&self, binding: MissingBinding) {
        self.missing_binding.get_or_init(|| binding);
    }

    /// Returns a uniform buffer that holds `bytes` for this frame.
    pub(crate) fn parameters(&self, bytes: &[u8]) -> wgpu::Buffer {
        let mut caches = self.caches.borrow_mut();
        let index = caches.parameter_buffers_used;
        caches.parameter_buffers_used += 1;
        if index == caches.parameter_buffers.len() {
            let buffer =
                self.gpu
                    .buffer("parameters", PARAMETER_BYTES, wgpu::BufferUsages::UNIFORM);
            caches.parameter_buffers.push(buffer);
        }
        let buffer = caches.parameter_buffers[index].clone();
        self.gpu.write(&buffer, 0, bytes);
        buffer
    }

    /// Returns a bind group with the resources that `layout` needs. A new group is created only if
    /// no recent frame has bound the same resources. If `resources` lacks one, this reports it and
    /// returns `None`.
    pub(crate) fn bind_group(
        &self,
        layout: &GroupLayout,
        resources: &[Bindable],
    ) -> Option<wgpu::BindGroup> {
        let entries = match layout.entries(resources) {
            Ok(entries) => entries,
            Err(missing) => {
                self.report_missing(missing);
                return None;
            }
        };
        for (binding, entry) in layout.bindings.iter().zip(&entries) {
            self.declarations
                .check_binding(&binding.name, &entry.resource);
        }
        let key = BindGroupKey {
            layout: layout.layout.clone(),
            resources: entries
                .iter()
                .map(|entry| identify(&entry.resource))
                .collect(),
        };
        let bind_groups = &mut self.caches.borrow_mut().bind_groups;
        Some(bind_groups.get_or_create(key, || layout.create_bind_group(self.gpu, &entries)))
    }

    /// Returns a view of one mip of one layer. Later frames get the same view.
    pub(crate) fn subresource_view(
        &self,
        view: &wgpu::TextureView,
        mip: u32,
        layer: u32,
    ) -> wgpu::TextureView {
        let key = SubresourceKey {
            view: view.clone(),
            mip,
            layer,
        };
        let views = &mut self.caches.borrow_mut().subresource_views;
        views.get_or_create(key, || subresource_view(view, mip, layer))
    }

    /// Sets a shader's render pipeline, and binds the `resources` that it uses.
    pub(crate) fn set_pipeline(
        &self,
        pass: &mut wgpu::RenderPass,
        variant: impl Into<ShaderVariant>,
        state: &RasterState,
        resources: &[Bindable],
    ) {
        let pipeline = self.gpu.render_pipeline(variant.into(), state);
        pass.set_pipeline(&pipeline.pipeline);
        let bind_group = self.bind_group(&pipeline.pass_group, resources);
        pass.set_bind_group(0, bind_group.as_ref(), &[]);
    }

    pub(crate) fn draw_fullscreen_triangle(&self, pass: &mut wgpu::RenderPass) {
        pass.draw(0..3, 0..1);
        self.count_draw();
    }

    /// Runs a kernel, and binds the `resources` that it uses.
    pub(crate) fn dispatch(
        &self,
        pass: &mut wgpu::ComputePass,
        kernel: impl Into<EntryPoint>,
        resources: &[Bindable],
        workgroups: Workgroups,
    ) {
        self.dispatches.update(|dispatches| dispatches + 1);
        let pipeline = self.gpu.compute_pipeline(kernel.into());
        pass.set_pipeline(&pipeline.pipeline);
        let bind_group = self.bind_group(&pipeline.pass_group, resources);
        pass.set_bind_group(0, bind_group.as_ref(), &[]);
        match workgroups {
            Workgroups::Grid(columns, rows) => pass.dispatch_workgroups(columns, rows, 1),
            Workgroups::Indirect(buffer, offset) => {
                pass.dispatch_workgroups_indirect(buffer, offset)
            }
        }
    }

    /// Returns the view of a texture that the pass declared.
    pub(crate) fn view(&self, texture: TextureHandle) -> &wgpu::TextureView {
        match self.declarations.resolve(texture.0) {
            Import::Texture(view) => view,
            Import::Buffer(_) => panic!("{texture:?} belongs to another frame"),
        }
    }

    pub(crate) fn views(&self, textures: &[TextureHandle]) -> Vec<&wgpu::TextureView> {
        textures.iter().map(|&texture| self.view(texture)).collect()
    }

    /// Returns a buffer that the pass declared.
    pub(crate) fn buffer(&self, buffer: BufferHandle) -> &wgpu::Buffer {
        match self.declarations.resolve(buffer.0) {
            Import::Buffer(buffer) => buffer,
            Import::Texture(_) => panic!("{buffer:?} belongs to another frame"),
        }
    }

    /// Binds a texture that the pass declared under its name in WGSL.
    pub(crate) fn bind_texture(
        &self,
        name: impl TextureName,
        texture: TextureHandle,
    ) -> Bindable<'_> {
        bind_view(name, self.view(texture))
    }

    pub(crate) fn bind_textures(&self, textures: &[NamedTexture]) -> Vec<Bindable<'_>> {
        textures
            .iter()
            .map(|&(name, texture)| (name, BindingResource::TextureView(self.view(texture))))
            .collect()
    }
}
