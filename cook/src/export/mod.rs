//! `cook export`: the default scene, a texture or one named asset, from the cooked bytes, as a file that other tools open.

mod asset;
mod containers;
mod cut;
mod decode;
mod detail;
mod field;
mod flattened;
mod glb;
mod glb_file;
mod gltf;
mod instances;
mod not_found;
mod obj;
mod pose;
mod raw;
mod report;
mod surface;
mod texture;

pub use asset::{AssetExport, export_asset};
pub(crate) use decode::{encode_png, linear_texels};
pub use detail::Detail;
pub use field::{FIELDS, FieldReport, export_field};
pub use flattened::{ExportReport, export_mesh, export_posed_mesh};
pub use pose::PoseTime;
pub use report::AssetReport;
pub use texture::export_texture;
