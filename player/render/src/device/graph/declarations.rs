//! Checks that a pass uses only the graph's resources that it has declared. Otherwise the graph
//! could drop the pass that writes such a resource, or give its memory to another texture.
//!
//! The checks are debug assertions, so every test makes them and a release build does not.

use wgpu::BindingResource;

use super::resources::{Import, Resource};
use super::schedule::Accesses;

/// What one pass has declared, among all the resources of its frame.
pub(super) struct Declarations<'a> {
    pub(super) pass_name: &'static str,
    pub(super) accesses: &'a Accesses,
    pub(super) resources: &'a [Resource],
    /// The wgpu object behind each of the frame's resources, or `None` for an unused texture.
    pub(super) objects: &'a [Option<Import>],
}

impl<'a> Declarations<'a> {
    /// Returns the object behind a handle.
    pub(super) fn resolve(&self, index: usize) -> &'a Import {
        let is_allowed = !cfg!(debug_assertions) || self.indices().any(|other| other == index);
        match &self.objects[index] {
            Some(object) if is_allowed => object,
            _ => panic!(
                "the pass `{}` uses {}, which it has not declared",
                self.pass_name,
                self.describe(index)
            ),
        }
    }

    /// Checks a resource that the pass binds directly, without a handle. A resource that the graph
    /// does not know, such as a feature's private table, needs no declaration.
    pub(super) fn check_binding(&self, name: &str, bound: &BindingResource) {
        let is_bound = |index: usize| {
            let object = self.objects[index].as_ref();
            object.is_some_and(|object| has_same_memory(object, bound))
        };
        debug_assert!(
            self.indices().any(is_bound) || !(0..self.objects.len()).any(is_bound),
            "the pass `{}` binds `{name}`, which it has not declared",
            self.pass_name
        );
    }

    fn indices(&self) -> impl Iterator<Item = usize> {
        let Accesses { reads, writes } = self.accesses;
        reads.iter().chain(writes).copied()
    }

    fn describe(&self, index: usize) -> String {
        match &self.resources[index] {
            Resource::Transient { name, .. } => format!("the texture `{name}`"),
            Resource::Imported {
                import: Import::Texture(view),
                ..
            } => format!("an imported {:?} texture", view.texture().format()),
            Resource::Imported {
                import: Import::Buffer(buffer),
                ..
            } => format!("an imported buffer of {} bytes", buffer.size()),
        }
    }
}

/// Any view of a texture, such as a view of one mip, counts as that texture.
fn has_same_memory(object: &Import, bound: &BindingResource) -> bool {
    match (object, bound) {
        (Import::Buffer(buffer), BindingResource::Buffer(binding)) => buffer == binding.buffer,
        (Import::Texture(view), BindingResource::TextureView(bound_view)) => {
            view.texture() == bound_view.texture()
        }
        _ => false,
    }
}
