//! Raw files and scripts.

use cookhouse_formats::pack::{AssetKind, RawFile};

use crate::asset::asset_of_kind;
use crate::error::required;
use crate::library::CookhouseLibrary;
use crate::result::new_result;

/// A file that was stored as it is.
#[repr(C)]
pub struct CookhouseFile {
    /// The bytes. A zero follows them, so text can be used as a string.
    pub bytes: *const u8,
    /// The number of bytes before that zero.
    pub byte_count: usize,
}

/// Reads and verifies a raw file or a script. Returns a result, or null.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_read_file(
    library: Option<&CookhouseLibrary>,
    id: u64,
) -> *const CookhouseFile {
    new_result(|arena| {
        let CookhouseLibrary(library) = required(library, "library")?;
        let asset = asset_of_kind(library, id, &[AssetKind::Raw, AssetKind::Script])?;
        let (mut bytes, _) = library.read(&asset, RawFile::read)?;
        let byte_count = bytes.len();
        bytes.reserve_exact(1);
        bytes.push(0);
        Ok(CookhouseFile {
            bytes: arena.array(bytes),
            byte_count,
        })
    })
}
