//! Measures a value. The figures depend on its content alone, so a loaded game measures as the
//! saved one did.

use std::collections::HashSet;

use rhai::{Array, Blob, Dynamic, FnPtr, ImmutableString, Map};

use crate::limits::{
    BURST_OPERATIONS, LOCKED_CELL_OPERATIONS, Limit, MAX_DEPTH, MAX_TEXT_BYTES,
    MAX_TEXT_BYTES_IN_VALUE, MAX_VALUE_BYTES,
};

/// Estimates of what Rhai allocates for an item of a list, for any boxed value, for a map's first
/// node, and for each of a map's entries.
pub(crate) const ITEM_BYTES: u64 = 16;
const BOX_BYTES: u64 = 48;
const MAP_BYTES: u64 = 448;
const ENTRY_BYTES: u64 = 64;

/// The memory that a value uses. Anything that it references twice counts twice, as changing it
/// would make a copy.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Size {
    pub(crate) bytes: u64,
    /// The part of `bytes` that is in strings, keys and blobs.
    pub(crate) text_bytes: u64,
    pub(crate) longest_text: u64,
    /// The most bytes that `curry` has bound to a named function. Each call of that function copies
    /// them.
    pub(crate) curried_bytes: u64,
    /// The number of captured variables that could not be read, because a method is running on
    /// them.
    pub(crate) locked_cells: u64,
}

/// Tells apart the cells in which Rhai keeps the variables that closures have captured.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct CellId(usize);

impl CellId {
    /// The id is the address of `content`, which must be borrowed from the cell. A cell never moves
    /// its content.
    pub(crate) fn of(content: &Dynamic) -> Self {
        Self(std::ptr::from_ref(content).addr())
    }
}

/// Adds up the sizes of values. It stops at the first limit that is exceeded, so it terminates on a
/// cyclic value.
#[derive(Default)]
pub(crate) struct SizeCounter {
    pub(crate) size: Size,
    /// The cells that it has visited.
    pub(crate) cells: HashSet<CellId>,
}

impl SizeCounter {
    pub(crate) fn add(&mut self, value: &Dynamic) -> Result<(), Limit> {
        self.visit(value, 0)
    }

    fn visit(&mut self, value: &Dynamic, depth: usize) -> Result<(), Limit> {
        if value.is_shared() {
            return self.visit_cell(value, depth);
        }
        if is_scalar(value) {
            return Ok(());
        }
        if depth > MAX_DEPTH {
            return Err(Limit::Depth);
        }
        self.grow(BOX_BYTES)?;
        if let Some(text) = value.read_lock::<ImmutableString>() {
            self.visit_text(text.len())?;
        } else if let Some(list) = value.read_lock::<Array>() {
            self.visit_items(&list, depth)?;
        } else if let Some(map) = value.read_lock::<Map>() {
            self.grow(MAP_BYTES + ENTRY_BYTES * map.len() as u64)?;
            for (key, item) in map.iter() {
                self.visit_text(key.len())?;
                self.visit(item, depth + 1)?;
            }
        } else if let Some(blob) = value.read_lock::<Blob>() {
            self.visit_text(blob.len())?;
        } else if let Some(function) = value.read_lock::<FnPtr>() {
            self.visit_text(function.fn_name().len())?;
            let before = self.size.bytes;
            self.visit_items(function.curry(), depth)?;
            if !function.is_anonymous() {
                self.size.curried_bytes = self.size.curried_bytes.max(self.size.bytes - before);
            }
        }
        Ok(())
    }

    fn visit_cell(&mut self, cell: &Dynamic, depth: usize) -> Result<(), Limit> {
        let Some(content) = cell.read_lock::<Dynamic>() else {
            self.size.locked_cells += 1;
            return if self.size.locked_cells * LOCKED_CELL_OPERATIONS > BURST_OPERATIONS {
                Err(Limit::Work)
            } else {
                Ok(())
            };
        };
        self.cells.insert(CellId::of(&content));
        self.grow(BOX_BYTES)?;
        self.visit(&content, depth + 1)
    }

    fn visit_items(&mut self, items: &[Dynamic], depth: usize) -> Result<(), Limit> {
        self.grow(ITEM_BYTES * items.len() as u64)?;
        for item in items {
            if !is_scalar(item) {
                self.visit(item, depth + 1)?;
            }
        }
        Ok(())
    }

    fn visit_text(&mut self, length: usize) -> Result<(), Limit> {
        let length = length as u64;
        self.size.text_bytes += length;
        self.size.longest_text = self.size.longest_text.max(length);
        if length > MAX_TEXT_BYTES || self.size.text_bytes > MAX_TEXT_BYTES_IN_VALUE {
            return Err(Limit::Text);
        }
        self.grow(length)
    }

    fn grow(&mut self, bytes: u64) -> Result<(), Limit> {
        self.size.bytes += bytes;
        if self.size.bytes > MAX_VALUE_BYTES {
            Err(Limit::Value)
        } else {
            Ok(())
        }
    }
}

/// Whether a value has no heap allocation.
pub(crate) fn is_scalar(value: &Dynamic) -> bool {
    !value.is_shared()
        && (value.is_int()
            || value.is_float()
            || value.is_bool()
            || value.is_unit()
            || value.is_char())
}
