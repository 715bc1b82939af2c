//! Helpers for the `check` methods, which validate a value and return an error message for the
//! user.

use std::ops::RangeInclusive;

/// Fails with `message` unless `condition` holds.
pub(crate) fn ensure(condition: bool, message: &'static str) -> Result<(), &'static str> {
    if condition { Ok(()) } else { Err(message) }
}

/// Fails with `message` unless `value` lies in `range`. NaN lies in no range.
pub(crate) fn ensure_within<T: PartialOrd>(
    value: T,
    range: RangeInclusive<T>,
    message: &'static str,
) -> Result<(), &'static str> {
    ensure(range.contains(&value), message)
}

/// Fails with `message` unless all `values` lie in `range`.
pub(crate) fn ensure_all_within<T: PartialOrd>(
    values: &[T],
    range: RangeInclusive<T>,
    message: &'static str,
) -> Result<(), &'static str> {
    ensure(values.iter().all(|value| range.contains(value)), message)
}
