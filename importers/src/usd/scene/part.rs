//! Fits a material to one part of a mesh, whose primvars supply texture coordinates and colours.

use std::rc::Rc;

use cookhouse_formats::scene::{AlphaMode, Material};

use super::inherited::Inherited;
use super::mesh::{ConvertedPart, PartLayout};
use super::primvar::varies;
use crate::builder::ModelBuilder;
use crate::usd::compose::Prim;
use crate::usd::path::Token;
use crate::usd::shading::Surface;
use crate::uv_sets::UvSets;

/// A part whose primvars have been chosen.
pub(super) struct Part {
    pub(super) layout: PartLayout,
    surface: Rc<Surface>,
    /// The surface's material, with the numbers of the coordinate sets that the part stores.
    material: Material,
}

impl Part {
    /// `uv_names` lists the coordinate sets of `prim`.
    pub(super) fn new(
        surface: Rc<Surface>,
        prim: &Prim,
        uv_names: &[Token],
        builder: &mut ModelBuilder,
    ) -> Self {
        let mut material = surface.material.clone();
        for (slot, texture) in &mut material.textures {
            let Some(wanted) = surface.uv_primvars.get(slot) else {
                continue;
            };
            match (0..=u8::MAX).zip(uv_names).find(|&(_, name)| name == wanted) {
                Some((number, _)) => texture.uv_set = number,
                // Blender renames a mesh's set to `st`, but not always in the materials that read it.
                None if uv_names.len() == 1 => {}
                None => builder.warn(format!(
                    "material {:?} reads the texture coordinates `{wanted}`, which a mesh lacks; its first set, if any, stands in",
                    material.name
                )),
            }
        }
        let uv_sets = UvSets::used_by(std::slice::from_ref(&material));
        uv_sets.renumber(&mut material, builder);

        // A primvar with one value goes into the material, so that the mesh can be shared.
        let if_varying =
            |primvar: &Option<Token>| primvar.clone().filter(|name| varies(prim, name));
        let layout = PartLayout {
            uvs: uv_sets
                .0
                .map(|number| uv_names.get(usize::from(number)).cloned()),
            color: if_varying(&surface.color_primvar),
            opacity: if_varying(&surface.opacity_primvar),
        };
        Self {
            layout,
            surface,
            material,
        }
    }

    /// The part's material, given the prim's constant primvars and what its vertices hold.
    pub(super) fn material(&self, state: &Inherited, converted: &ConvertedPart) -> Material {
        let mut material = self.material.clone();
        let constant = |primvar: &Option<Token>| state.constant(primvar.as_ref()?);
        if converted.has_colors {
            material.base_color[..3].fill(1.0);
        } else if let Some(&[red, green, blue, ..]) =
            constant(&self.surface.color_primvar).as_deref()
        {
            material.base_color[..3].copy_from_slice(&[red, green, blue]);
        }
        if self.layout.opacity.is_some() {
            material.base_color[3] = 1.0;
        } else if let Some(&[opacity]) = constant(&self.surface.opacity_primvar).as_deref() {
            material.base_color[3] = opacity;
        }
        let is_translucent = converted.is_translucent || material.base_color[3] < 1.0;
        if is_translucent && material.alpha == AlphaMode::Opaque {
            material.alpha = AlphaMode::Blend;
        }
        material
    }
}
