//! Gives each placed scene a scope of its own, which starts every name in it.
//!
//! `mod.rs` defines the linker's terms.

use std::collections::HashMap;

/// Hands out the scopes `room/`, `room#2/` and so on.
#[derive(Default)]
pub(super) struct Scopes(HashMap<String, Namesakes>);

/// The scopes that have been made from one name.
#[derive(Default)]
struct Namesakes {
    has_plain: bool,
    numbered_count: u32,
}

impl Scopes {
    /// Returns `name/` if it is free, or else the next of `name#2/`, `name#3/` and so on.
    pub(super) fn next(&mut self, name: &str) -> String {
        let namesakes = self.0.entry(name.into()).or_default();
        if namesakes.has_plain {
            return self.next_numbered(name);
        }
        namesakes.has_plain = true;
        format!("{name}/")
    }

    /// Returns the next of `name#2/`, `name#3/` and so on, even if `name/` is free.
    pub(super) fn next_numbered(&mut self, name: &str) -> String {
        let namesakes = self.0.entry(name.into()).or_default();
        namesakes.numbered_count += 1;
        format!("{name}#{}/", namesakes.numbered_count + 1)
    }
}

/// The scopes around `scope`, from the innermost. For `top/hall/` they are `top/` and the empty
/// scope, which always comes last.
pub(super) fn enclosing(scope: &str) -> impl Iterator<Item = &str> {
    let ends = scope.trim_end_matches('/').rmatch_indices('/');
    ends.map(|(slash, _)| &scope[..=slash]).chain([""])
}
