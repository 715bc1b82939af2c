//! Reads a pack through the caller's callbacks.

use std::ffi::{c_char, c_void};
use std::io;
use std::path::Path;
use std::sync::Arc;

use cookhouse_formats::FormatError;
use cookhouse_formats::container::Source;
use cookhouse_formats::pack::{ObjectPath, PackFile};

use crate::error::{Fallible, required, required_text};

/// Finds the objects of a `.cooked` file in its cache.
pub(crate) fn object_path() -> ObjectPath {
    Arc::new(cookhouse_cache::object_path)
}

/// A pack's bytes, behind the caller's own I/O. The callbacks must not throw.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CookhouseSource {
    /// Is passed to both callbacks.
    pub context: *mut c_void,
    /// The pack's size in bytes.
    pub size: u64,
    /// Fills `buffer` with `count` bytes from `offset`, and returns whether it could. It runs on the
    /// threads that read from the pack, so several calls may overlap.
    pub read: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            offset: u64,
            buffer: *mut u8,
            count: usize,
        ) -> bool,
    >,
    /// Is called exactly once: when the last thing that can read from the pack is freed, or at once
    /// if opening or mounting fails. It may be null.
    pub release: Option<unsafe extern "C" fn(context: *mut c_void)>,
}

/// A source that the library has taken over, and so must release.
struct Callbacks(CookhouseSource);

// SAFETY: the caller of `open_source` promises callbacks that any thread may call.
unsafe impl Send for Callbacks {}
// SAFETY: the same promise covers calls that overlap.
unsafe impl Sync for Callbacks {}

impl Source for Callbacks {
    fn size(&self) -> u64 {
        self.0.size
    }

    fn fill(&self, offset: u64, buffer: &mut [u8]) -> Result<(), FormatError> {
        let Some(read) = self.0.read else {
            return Err(io::Error::other("the read callback is null").into());
        };
        let count = buffer.len();
        // SAFETY: the context has not been released, and the buffer has `count` bytes.
        if count == 0 || unsafe { read(self.0.context, offset, buffer.as_mut_ptr(), count) } {
            return Ok(());
        }
        let why = format!("the read callback has failed for {count} bytes at offset {offset}");
        Err(io::Error::other(why).into())
    }
}

impl Drop for Callbacks {
    fn drop(&mut self) {
        if let Some(release) = self.0.release {
            // SAFETY: nothing reads through the context after this.
            unsafe { release(self.0.context) }
        }
    }
}

/// Takes over a source, and reads its pack's table.
///
/// # Safety
/// `name` is null or ends in a zero. The callbacks do what [`CookhouseSource`] describes.
pub(crate) unsafe fn open_source(
    name: *const c_char,
    source: Option<&CookhouseSource>,
) -> Fallible<PackFile> {
    let callbacks = Arc::new(Callbacks(*required(source, "source")?));
    // SAFETY: the caller promises a string.
    let name = unsafe { required_text(name, "name") }?;
    let pack = PackFile::from_source(Path::new(name), callbacks, object_path())?;
    Ok(pack)
}
