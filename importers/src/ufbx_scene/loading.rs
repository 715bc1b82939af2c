//! Parses a file with ufbx, within the importers' limits.

use std::ffi::c_void;

use rayon::prelude::*;
use ufbx::{AllocatorOpts, ErrorType, LoadOpts, SceneRoot, ThreadPoolContext};

use crate::error::{ImportError, Result};
use crate::limits;

pub(super) fn allocator(file_bytes: usize) -> AllocatorOpts {
    AllocatorOpts {
        memory_limit: limits::parser_memory(file_bytes),
        ..Default::default()
    }
}

/// The options that both formats share. External files stay off, so ufbx opens nothing itself.
pub(crate) fn options<'a>(file_bytes: usize) -> LoadOpts<'a> {
    LoadOpts {
        temp_allocator: allocator(file_bytes),
        result_allocator: allocator(file_bytes),
        load_external_files: false,
        node_depth_limit: limits::NESTING.max as u32,
        // The default clamps a bad index, which would misread silently.
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        // The default depends on the operating system.
        path_separator: b'/',
        ..Default::default()
    }
}

/// Lets ufbx run its tasks on rayon's threads. Each task inflates one array of a binary file.
pub(crate) fn thread_pool() -> ufbx::ThreadPool {
    extern "C" fn run(_: *mut c_void, context: ThreadPoolContext, _: u32, start: u32, count: u32) {
        (start..start + count).into_par_iter().for_each(|task| {
            // SAFETY: ufbx asks for each of these tasks to run once, on any thread. Its context
            // outlives this call, which returns only when all of them have finished.
            unsafe { ufbx::thread_pool_run_task(context, task) }
        });
    }
    // `run` has waited already.
    extern "C" fn wait(_: *mut c_void, _: ThreadPoolContext, _: u32, _: u32) {}

    let pool = ufbx::RawThreadPool {
        run_fn: Some(run),
        wait_fn: Some(wait),
        ..Default::default()
    };
    // SAFETY: the pool has both functions that ufbx requires, and neither reads the user pointer.
    ufbx::ThreadPool::Raw(unsafe { ufbx::Unsafe::new(pool) })
}

/// Parses a file, and rewords ufbx's errors for users.
pub(crate) fn load(bytes: &[u8], options: LoadOpts) -> Result<SceneRoot> {
    ufbx::load_memory(bytes, options).map_err(|error| {
        ImportError::new(match error.type_ {
            ErrorType::TruncatedFile | ErrorType::EmptyFile | ErrorType::Io => {
                "the file is cut off".to_owned()
            }
            ErrorType::MemoryLimit => "the file claims more data than its size can hold".to_owned(),
            ErrorType::OutOfMemory => {
                "there is not enough memory for what the file claims to hold".to_owned()
            }
            ErrorType::NodeDepthLimit => {
                format!(
                    "the nodes form a cycle or nest deeper than the limit of {}",
                    limits::NESTING.max
                )
            }
            _ if error.description.starts_with("Cyclic") => "the nodes form a cycle".to_owned(),
            // For most faults, ufbx says no more than that it failed.
            _ => format!(
                "a record is damaged or an index is out of range (ufbx: {})",
                error.description
            ),
        })
    })
}
