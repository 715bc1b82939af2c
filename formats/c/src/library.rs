//! Opens, mounts and unmounts packs.

use std::ffi::c_char;
use std::path::{Path, PathBuf};

use cookhouse_formats::pack::{Base, Library, PackFile};

use crate::error::{Fallible, guard, required, required_text};
use crate::source::{CookhouseSource, object_path, open_source};

/// Mounted packs, seen as one set of assets. A later pack's asset replaces an earlier one's of the
/// same name.
///
/// Any number of threads may read through a `const` pointer at once. Mounting, unmounting and closing
/// need the handle to themselves, and do not affect the results that came from it.
pub struct CookhouseLibrary(pub(crate) Library);

/// Opens a `.pack` or a `.cooked` file, and mounts `mounts` after it in order. Each base is mounted
/// before the packs that need it, and is looked for beside them. Returns null on failure.
///
/// # Safety
/// `path` and the `mount_count` strings in `mounts` are UTF-8 that ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cookhouse_library_open(
    path: *const c_char,
    mounts: *const *const c_char,
    mount_count: usize,
) -> Option<Box<CookhouseLibrary>> {
    guard(|| {
        // SAFETY: the caller promises a string.
        let path = unsafe { required_text(path, "path") }?;
        if mounts.is_null() && mount_count > 0 {
            return Err("the list of mounts is null".into());
        }
        let mut mount_paths = Vec::new();
        for index in 0..mount_count {
            // SAFETY: the caller promises this many strings.
            let mount = unsafe { required_text(*mounts.add(index), "path of a mount") }?;
            mount_paths.push(PathBuf::from(mount));
        }
        let library = Library::open(Path::new(path), &mount_paths, object_path())?;
        Ok(Box::new(CookhouseLibrary(library)))
    })
}

/// Opens a pack through the caller's own I/O, or returns null. `name` stands for its path. The pack
/// must not need a base: open the base, and mount the rest on it.
///
/// # Safety
/// `name` is UTF-8 that ends in a zero. The callbacks do what `CookhouseSource` describes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cookhouse_library_open_source(
    name: *const c_char,
    source: Option<&CookhouseSource>,
) -> Option<Box<CookhouseLibrary>> {
    guard(|| {
        // SAFETY: the caller makes the same promises.
        let pack = unsafe { open_source(name, source) }?;
        if let Some(base) = pack.bases().first() {
            return Err(missing_base(&pack, base).into());
        }
        Ok(Box::new(CookhouseLibrary(Library::new(pack))))
    })
}

/// Returns another handle that shares the open packs, or null. Mounting on one does not change the
/// other, so a thread can go on reading from its copy.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_library_copy(
    library: Option<&CookhouseLibrary>,
) -> Option<Box<CookhouseLibrary>> {
    guard(|| {
        let library = required(library, "library")?;
        Ok(Box::new(CookhouseLibrary(library.0.clone())))
    })
}

/// Closes a library, which may be null. The results that came from it stay valid.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_library_close(library: Option<Box<CookhouseLibrary>>) {
    drop(library);
}

/// Mounts a pack after all the others, and returns whether it could. Its bases must be mounted
/// already.
///
/// # Safety
/// `path` is UTF-8 that ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cookhouse_mount(
    library: Option<&mut CookhouseLibrary>,
    path: *const c_char,
) -> bool {
    let outcome = guard(|| {
        let library = required(library, "library")?;
        // SAFETY: the caller promises a string.
        let path = unsafe { required_text(path, "path") }?;
        library.mount(PackFile::open(Path::new(path), object_path())?)
    });
    outcome.is_some()
}

/// Like `cookhouse_mount`, through the caller's own I/O. `name` stands for the pack's path.
///
/// # Safety
/// `name` is UTF-8 that ends in a zero. The callbacks do what `CookhouseSource` describes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cookhouse_mount_source(
    library: Option<&mut CookhouseLibrary>,
    name: *const c_char,
    source: Option<&CookhouseSource>,
) -> bool {
    let outcome = guard(|| {
        // The source is taken over first, so that every failure releases it.
        // SAFETY: the caller makes the same promises.
        let pack = unsafe { open_source(name, source) }?;
        required(library, "library")?.mount(pack)
    });
    outcome.is_some()
}

/// Unmounts the pack that was mounted by this path or name, and returns whether it could. The pack
/// that the library was opened with stays.
///
/// # Safety
/// `path` is UTF-8 that ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cookhouse_unmount(
    library: Option<&mut CookhouseLibrary>,
    path: *const c_char,
) -> bool {
    let outcome = guard(|| {
        let CookhouseLibrary(library) = required(library, "library")?;
        // SAFETY: the caller promises a string.
        let path = unsafe { required_text(path, "path") }?;
        if library.unmount(Path::new(path)) {
            Ok(())
        } else if library.main().path() == Path::new(path) {
            Err(format!("{path}: the library was opened with this pack, so it stays").into())
        } else {
            Err(format!("{path}: no pack is mounted by this name").into())
        }
    });
    outcome.is_some()
}

impl CookhouseLibrary {
    fn mount(&mut self, pack: PackFile) -> Fallible<()> {
        if let Some(base) = pack.bases().iter().find(|base| !self.has_base(base)) {
            return Err(missing_base(&pack, base).into());
        }
        self.0.mount(pack);
        Ok(())
    }

    /// A base is known by its file name, or else by its assets, as it may have been renamed.
    fn has_base(&self, base: &Base) -> bool {
        let has_name = |pack: &PackFile| pack.path().file_name() == Some(base.file_name.as_ref());
        self.0.packs().any(has_name) || base.assets.iter().all(|name| self.0.find(name).is_some())
    }
}

fn missing_base(pack: &PackFile, base: &Base) -> String {
    format!(
        "{}: it needs its base `{}`; open or mount that first",
        pack.path().display(),
        base.file_name
    )
}
