//! The textures and buffers of one frame, and the handles that passes know them by.

use std::collections::HashMap;

use cookhouse_shaders::{BindingName, TextureName};
use wgpu::BindingResource;

use crate::device::gpu::{Bindable, TargetShape};

/// Identifies a texture of one frame's graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TextureHandle(pub(super) usize);

/// Identifies a buffer of one frame's graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BufferHandle(pub(super) usize);

/// A texture of the graph under its name in WGSL.
pub(crate) type NamedTexture = (BindingName, TextureHandle);

pub(crate) fn named_texture(name: impl TextureName, texture: TextureHandle) -> NamedTexture {
    (name.into(), texture)
}

/// A resource that a feature owns. Two are equal if they are the same wgpu object.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Import {
    Texture(wgpu::TextureView),
    Buffer(wgpu::Buffer),
}

pub(super) enum Resource {
    /// A texture that the graph allocates.
    Transient {
        name: &'static str,
        shape: TargetShape,
        /// Whether its content must outlast its last pass, so that it cannot share its memory.
        is_retained: bool,
    },
    Imported {
        import: Import,
        /// Whether a later frame or the CPU may read it, so that no write to it is ever dropped.
        is_persistent: bool,
    },
}

#[derive(Default)]
pub(super) struct ResourceTable {
    pub(super) resources: Vec<Resource>,
    import_indices: HashMap<Import, usize>,
}

impl ResourceTable {
    pub(super) fn add(&mut self, resource: Resource) -> usize {
        self.resources.push(resource);
        self.resources.len() - 1
    }

    /// Returns an import's index. Its first mention in a frame decides whether it is persistent.
    pub(super) fn import(&mut self, import: Import, is_persistent: bool) -> usize {
        if let Some(&index) = self.import_indices.get(&import) {
            return index;
        }
        self.import_indices
            .insert(import.clone(), self.resources.len());
        self.add(Resource::Imported {
            import,
            is_persistent,
        })
    }
}

/// The reads or the writes of a pass, while it declares them.
pub(crate) struct ResourceList<'a> {
    pub(super) table: &'a mut ResourceTable,
    pub(super) indices: &'a mut Vec<usize>,
}

/// Anything that a pass can declare: a handle, a binding, or a collection of those.
pub(crate) trait PassResources {
    fn add_to(&self, list: &mut ResourceList);
}

impl PassResources for TextureHandle {
    fn add_to(&self, list: &mut ResourceList) {
        list.indices.push(self.0);
    }
}

impl PassResources for BufferHandle {
    fn add_to(&self, list: &mut ResourceList) {
        list.indices.push(self.0);
    }
}

impl PassResources for NamedTexture {
    fn add_to(&self, list: &mut ResourceList) {
        self.1.add_to(list);
    }
}

/// Declaring a binding imports its buffer or its texture.
impl PassResources for Bindable<'_> {
    fn add_to(&self, list: &mut ResourceList) {
        let import = match &self.1 {
            BindingResource::Buffer(binding) => Import::Buffer(binding.buffer.clone()),
            &BindingResource::TextureView(view) => Import::Texture(view.clone()),
            _ => return,
        };
        list.indices.push(list.table.import(import, true));
    }
}

impl<T: PassResources> PassResources for [T] {
    fn add_to(&self, list: &mut ResourceList) {
        for resource in self {
            resource.add_to(list);
        }
    }
}

impl<T: PassResources, const N: usize> PassResources for [T; N] {
    fn add_to(&self, list: &mut ResourceList) {
        self.as_slice().add_to(list);
    }
}

impl<T: PassResources> PassResources for Vec<T> {
    fn add_to(&self, list: &mut ResourceList) {
        self.as_slice().add_to(list);
    }
}

impl<T: PassResources> PassResources for Option<T> {
    fn add_to(&self, list: &mut ResourceList) {
        self.as_slice().add_to(list);
    }
}

impl<T: PassResources + ?Sized> PassResources for &T {
    fn add_to(&self, list: &mut ResourceList) {
        T::add_to(self, list);
    }
}
