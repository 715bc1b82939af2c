//! The memory of results, which one function frees whatever their type.

use std::any::Any;
use std::ffi::{c_char, c_void};
use std::ptr::null;

use crate::error::{Fallible, c_string, guard};

/// Owns the arrays and strings that one result points to. They stay in place when this moves.
#[derive(Default)]
pub(crate) struct Arena(Vec<Box<dyn Any>>);

impl Arena {
    /// Keeps an array, and returns its address. An empty one is null.
    pub(crate) fn array<T: 'static>(&mut self, items: impl Into<Vec<T>>) -> *const T {
        let items = items.into();
        if items.is_empty() {
            return null();
        }
        let address = items.as_ptr();
        self.0.push(Box::new(items));
        address
    }

    /// Keeps a value, and returns its address. An absent one is null.
    pub(crate) fn optional<T: 'static>(&mut self, value: Option<T>) -> *const T {
        self.array(Vec::from_iter(value))
    }

    /// Keeps a copy of a string that ends in a zero, and returns its address.
    pub(crate) fn text(&mut self, text: &str) -> *const c_char {
        if text.is_empty() {
            return c"".as_ptr();
        }
        self.array(c_string(text).into_bytes_with_nul()).cast()
    }
}

/// Lies directly before each result, so that `cookhouse_free` finds it without knowing the type.
#[repr(C, align(16))]
struct Prefix {
    free: unsafe fn(*mut Prefix),
    arena: Arena,
}

#[repr(C)]
struct Allocation<T> {
    prefix: Prefix,
    value: T,
}

/// # Safety
/// `prefix` starts a boxed `Allocation<T>` that nothing else uses.
unsafe fn free_allocation<T>(prefix: *mut Prefix) {
    // SAFETY: the caller promises it.
    drop(unsafe { Box::from_raw(prefix.cast::<Allocation<T>>()) });
}

/// Hands what `build` makes to the caller as a result. If it fails, returns null and keeps the error.
pub(crate) fn new_result<T>(build: impl FnOnce(&mut Arena) -> Fallible<T>) -> *const T {
    const { assert!(std::mem::offset_of!(Allocation<T>, value) == size_of::<Prefix>()) };
    let mut arena = Arena::default();
    let Some(value) = guard(|| build(&mut arena)) else {
        return null();
    };
    let prefix = Prefix {
        free: free_allocation::<T>,
        arena,
    };
    let allocation = Box::into_raw(Box::new(Allocation { prefix, value }));
    allocation.cast::<Prefix>().wrapping_add(1).cast()
}

/// Frees a result and everything that it points to. Any thread may free it, and null is ignored.
///
/// # Safety
/// `result` is a `const` pointer to a struct, exactly as a function has returned it, and nothing uses
/// it any more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cookhouse_free(result: *const c_void) {
    if result.is_null() {
        return;
    }
    let prefix = result.cast::<Prefix>().cast_mut().wrapping_sub(1);
    // SAFETY: `new_result` has put the prefix there, with the function for the result's type.
    unsafe { ((*prefix).free)(prefix) }
}
