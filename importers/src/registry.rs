//! The list of the formats that the cook imports, and the look-ups in it.

use std::path::Path;

use crate::importer::Format;

/// Every format that the cook imports, in the order in which messages list them.
const REGISTRY: &[Format] = &[
    Format::new(&crate::gltf::GltfImporter),
    Format::new(&crate::fbx::FbxImporter),
    Format::new(&crate::obj::ObjImporter),
];

impl Format {
    /// Every registered format.
    pub fn all() -> &'static [Self] {
        REGISTRY
    }

    /// Returns the registered format for a path's extension, in any letter case.
    pub fn from_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?.to_ascii_lowercase();
        REGISTRY
            .iter()
            .copied()
            .find(|format| format.extensions().contains(&extension.as_str()))
    }

    /// The names of the registered formats as a phrase for messages, such as `glTF, FBX or OBJ`.
    pub fn list_names() -> String {
        let names: Vec<&str> = REGISTRY.iter().map(|format| format.name()).collect();
        match names.as_slice() {
            [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
            _ => names.concat(),
        }
    }
}
