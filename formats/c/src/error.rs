//! Turns errors, panics and null arguments into a message that the caller can ask for.

use std::any::Any;
use std::cell::RefCell;
use std::error::Error;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) type Fallible<T> = Result<T, Box<dyn Error>>;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Why this thread's last call has failed. It stays valid until its next failure.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_error() -> *const c_char {
    let message = LAST_ERROR.try_with(|why| why.borrow().as_ptr());
    message.unwrap_or(c"the thread is ending".as_ptr())
}

/// Runs `work`, and keeps its error or its panic for `cookhouse_error`.
pub(crate) fn guard<T>(work: impl FnOnce() -> Fallible<T>) -> Option<T> {
    let why = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(value)) => return Some(value),
        Ok(Err(why)) => why.to_string(),
        Err(panic) => format!("internal error: {}", panic_message(panic.as_ref())),
    };
    // A call from the destructor of a thread-local variable may find this one gone.
    _ = LAST_ERROR.try_with(|last| last.replace(c_string(&why)));
    None
}

/// Converts text for C, in which a zero would end it.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

fn panic_message(panic: &(dyn Any + Send)) -> &str {
    match panic.downcast_ref::<String>() {
        Some(message) => message,
        None => panic.downcast_ref::<&str>().unwrap_or(&"a panic"),
    }
}

/// Fails if the argument called `name` is null.
pub(crate) fn required<T>(argument: Option<T>, name: &str) -> Fallible<T> {
    argument.ok_or_else(|| format!("the {name} is null").into())
}

/// Borrows the string argument called `name`.
///
/// # Safety
/// `text` is null, or ends in a zero and outlives the borrow.
pub(crate) unsafe fn required_text<'a>(text: *const c_char, name: &str) -> Fallible<&'a str> {
    // SAFETY: the caller promises a string, which has at least one byte.
    required(unsafe { text.as_ref() }, name)?;
    // SAFETY: as above, and it is not null.
    let text = unsafe { CStr::from_ptr(text) };
    text.to_str()
        .map_err(|_| format!("the {name} is not UTF-8").into())
}
