//! The hashes that name files in the cache.

use std::fmt;

/// The BLAKE3 hash of some bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(pub [u8; 32]);

impl Digest {
    /// Hashes `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&blake3::Hash::from(self.0).to_hex())
    }
}

/// The hash of everything that determines a step's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub Digest);

/// Hashes a step's inputs into a [`Key`]. Each input is prefixed with its length, so different
/// sequences of inputs never run together into the same bytes.
#[derive(Clone)]
pub struct KeyBuilder(blake3::Hasher);

impl KeyBuilder {
    /// Starts the key of one version of a recipe, which is a kind of step such as `mesh` or
    /// `texture`.
    pub fn new(recipe: &str, version: u32) -> Self {
        Self(blake3::Hasher::new())
            .bytes(recipe.as_bytes())
            .bytes(&version.to_le_bytes())
    }

    /// Adds an input.
    #[must_use]
    pub fn bytes(mut self, bytes: &[u8]) -> Self {
        self.0
            .update(&(bytes.len() as u64).to_le_bytes())
            .update(bytes);
        self
    }

    /// Adds a file's content, or its absence.
    #[must_use]
    pub fn content(self, digest: Option<Digest>) -> Self {
        self.bytes(digest.as_ref().map_or(&[], |digest| &digest.0))
    }

    /// Returns the key of the inputs added so far.
    pub fn finish(&self) -> Key {
        Key(Digest(self.0.finalize().into()))
    }
}
