//! Pack files: their table, how they are written and opened, and the library that they form.

mod contents;
mod file;
mod layout;
mod library;
mod mount_order;
mod released;
mod table;

pub use contents::{AssetRecord, PackContents};
pub use file::{ObjectPath, PackFile};
pub use library::Library;
pub use table::Base;
