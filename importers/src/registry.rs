//! Collects the formats that have registered themselves, and looks them up.

use std::path::Path;
use std::sync::LazyLock;

use crate::importer::{Format, Importer};

/// What an importer passes to `inventory::submit!`, so that the cook finds it.
pub struct Registration {
    format: Format,
    order: u32,
}

inventory::collect!(Registration);

impl Registration {
    /// Messages list the formats in rising `order`, and then by name.
    pub const fn new(importer: &'static dyn Importer, order: u32) -> Self {
        Self {
            format: Format::new(importer),
            order,
        }
    }
}

static REGISTRY: LazyLock<Vec<Format>> = LazyLock::new(|| {
    let mut registrations: Vec<_> = inventory::iter::<Registration>().collect();
    registrations.sort_by_key(|registration| (registration.order, registration.format.name()));
    let formats = registrations.iter().map(|registration| registration.format);
    formats.collect()
});

impl Format {
    /// Every registered format.
    pub fn all() -> &'static [Self] {
        &REGISTRY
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
