//! A material as an asset. Its textures, images and graph are use indices: positions in the asset's
//! [`uses`](super::AssetEntry::uses).

use crate::FormatError;
use crate::container::{Kind, Source};
use crate::scene::Material;

const KIND: Kind = Kind {
    name: "material",
    magic: *b"CKMT",
    version: 1,
};

/// Encodes a material as an artefact.
pub fn write_material(material: &Material) -> Vec<u8> {
    KIND.head(material, 0)
}

/// Reads and verifies a material.
pub fn read_material(source: &dyn Source) -> Result<Material, FormatError> {
    let (material, _) = KIND.open(source)?;
    Ok(material)
}
