//! Identifies a bake step in cache keys.

/// The name, version and tools of a bake step. They are part of its cache key, together with its
/// source and its parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recipe {
    /// The name that distinguishes this kind of bake step from the others.
    pub name: &'static str,
    /// This must be increased whenever the output for the same input changes. A test pins each
    /// recipe's output.
    pub version: u32,
    /// The libraries, and any instruction set, that affect the output.
    pub tools: &'static str,
}
