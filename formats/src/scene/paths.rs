//! Finds nodes by their names, and by paths such as `hall/table/Top`.
//!
//! When one scene places another, each entry of the placed scene's file, such as a `[[model]]`,
//! becomes a node that has its whole path as its name. A model's nodes keep the names that the
//! artist gave them, so a path is followed down to them name by name.

use super::Node;

/// Drops an ending such as `_LOD1`, if there is one.
pub fn without_lod_suffix(name: &str) -> &str {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    match stem.rsplit_once('_') {
        Some((base, suffix)) if stem != name && suffix.eq_ignore_ascii_case("lod") => base,
        _ => name,
    }
}

/// Whether a name in a scene file matches a node. `Door` also matches `Door_LOD0` and the other
/// LODs.
pub fn name_matches_node(name: &str, node_name: &str) -> bool {
    name == node_name || name == without_lod_suffix(node_name)
}

/// Returns the first node whose name is all of `path`. If there is none, this finds a node named
/// like the start of `path`, trying the longest start first, and follows the rest down from it.
pub fn find_node(nodes: &[Node], path: &str) -> Option<usize> {
    if path.is_empty() {
        return None;
    }
    let named = |name: &str| nodes.iter().position(|node| node.name == name);
    if let Some(index) = named(path) {
        return Some(index);
    }
    path.rmatch_indices('/').find_map(|(slash, _)| {
        let ancestor = named(&path[..slash])?;
        find_below(
            nodes,
            Some(ancestor as u32),
            ancestor + 1,
            &path[slash + 1..],
        )
    })
}

/// Follows a path down from `ancestor`, or from the roots. Each name in the path may match any
/// descendant of the node before it, not only a child. Only the nodes from the index `first` on are
/// looked at.
pub fn find_below(
    nodes: &[Node],
    ancestor: Option<u32>,
    first: usize,
    path: &str,
) -> Option<usize> {
    let descendant_named = |ancestor: Option<u32>, first: usize, name: &str| {
        (first..nodes.len()).find(|&index| {
            let scope = nodes[index].name.strip_suffix(name);
            let has_name = scope.is_some_and(|scope| scope.is_empty() || scope.ends_with('/'));
            has_name && ancestor.is_none_or(|ancestor| is_below(nodes, index, ancestor))
        })
    };
    let mut found = None;
    for name in path.split('/') {
        let index = match found {
            _ if name.is_empty() => None,
            Some(parent) => descendant_named(Some(parent as u32), parent + 1, name),
            None => descendant_named(ancestor, first, name),
        };
        // An artist's name for a node may itself contain a slash.
        let Some(index) = index else {
            return path
                .contains('/')
                .then(|| descendant_named(ancestor, first, path))?;
        };
        found = Some(index);
    }
    found
}

fn is_below(nodes: &[Node], node: usize, ancestor: u32) -> bool {
    // A parent comes before its children, so the search ends once it has passed `ancestor`.
    std::iter::successors(nodes[node].parent, |&parent| nodes[parent as usize].parent)
        .find(|&parent| parent <= ancestor)
        == Some(ancestor)
}
