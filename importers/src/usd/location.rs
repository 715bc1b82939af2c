//! Says where an asset is, and resolves the paths by which one asset names another.

use std::fmt;

use crate::paths;

/// A file, or a member of a package. The default is the model's file.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Location {
    /// The path from the model's folder. It is empty for the model, whose name importers never learn.
    pub(super) file: String,
    /// The path within the file, if that is a package, and then within each nested package.
    pub(super) members: Vec<String>,
}

impl Location {
    /// The places that `authored` may mean when this asset names it, in the order in which to try them.
    pub(super) fn resolve(&self, authored: &str) -> Vec<Self> {
        // `kit.usdz[maps/wall.png]` names a member of a package.
        let (path, inner_members) = match authored.split_once('[') {
            Some((package, members)) if authored.ends_with(']') => {
                let members = members.trim_end_matches(']').split('[');
                (package, members.map(normalize).collect())
            }
            _ => (authored, Vec::new()),
        };

        let mut candidates = Vec::new();
        if let Some((package, member)) = self.split_last_member() {
            candidates.push(package.member(beside(member, path)));
            candidates.push(package.member(normalize(path)));
        }
        candidates.push(Self {
            file: beside(&self.file, path),
            members: Vec::new(),
        });
        for candidate in &mut candidates {
            candidate.members.extend_from_slice(&inner_members);
        }
        candidates
    }

    /// The location of a member of the package that is here.
    pub(super) fn member(&self, path: String) -> Self {
        let mut location = self.clone();
        location.members.push(path);
        location
    }

    /// The package that this is a member of, and the path within it.
    pub(super) fn split_last_member(&self) -> Option<(Self, &str)> {
        let (member, outer_members) = self.members.split_last()?;
        let package = Self {
            file: self.file.clone(),
            members: outer_members.to_vec(),
        };
        Some((package, member))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut parts = vec![self.file.as_str()];
        parts.extend(self.members.iter().map(String::as_str));
        parts.retain(|part| !part.is_empty());
        formatter.write_str(&parts.join(": "))
    }
}

/// The path of what `neighbour` calls `path`.
fn beside(neighbour: &str, path: &str) -> String {
    let (folder, _) = paths::split(neighbour);
    normalize(&paths::join(folder, path))
}

/// Removes `.` and `folder/..`, so that each file has one spelling and is read once.
pub(super) fn normalize(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        let can_go_up = parts.last().is_some_and(|&last| !matches!(last, ".." | ""));
        if part == ".." && can_go_up {
            parts.pop();
        } else if part != "." {
            parts.push(part);
        }
    }
    parts.join("/")
}
