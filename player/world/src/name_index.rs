//! Finds nodes by name and by path without scanning the scene. The results are those of
//! [`find_node`](cookhouse_formats::scene::find_node).

use std::ops::Range;

use cookhouse_formats::scene::Node;

/// The named nodes of one scene, in two orders. Every method takes that scene's nodes.
pub(crate) struct NameIndex {
    /// Sorted by name, and then by index.
    by_name: Vec<u32>,
    /// Sorted by the part of the name after its last slash, and then depth first, so that the nodes
    /// of one subtree whose names end alike are adjacent.
    by_segment: Vec<u32>,
    /// For each node, the positions that it and its descendants have in a depth-first walk.
    spans: Vec<Range<u32>>,
}

fn last_segment(name: &str) -> &str {
    name.rsplit_once('/').map_or(name, |(_, segment)| segment)
}

fn depth_first_spans(nodes: &[Node]) -> Vec<Range<u32>> {
    let mut sizes = vec![1; nodes.len()];
    // Parents come before their children, so one backward pass sums the size of every subtree.
    for (index, node) in nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            sizes[parent as usize] += sizes[index];
        }
    }
    // A span starts with only its node, and grows as the node's children are reached.
    let mut spans: Vec<Range<u32>> = Vec::with_capacity(nodes.len());
    let mut roots_end = 0;
    for (node, size) in nodes.iter().zip(sizes) {
        let end = match node.parent {
            Some(parent) => &mut spans[parent as usize].end,
            None => &mut roots_end,
        };
        let start = *end;
        *end += size;
        spans.push(start..start + 1);
    }
    spans
}

impl NameIndex {
    pub(crate) fn new(nodes: &[Node]) -> Self {
        let name = |index: u32| nodes[index as usize].name.as_str();
        let spans = depth_first_spans(nodes);
        let mut by_name: Vec<u32> = (0..nodes.len() as u32).collect();
        by_name.retain(|&index| !name(index).is_empty());
        let mut by_segment = by_name.clone();
        by_name.sort_by_key(|&index| name(index));
        by_segment
            .sort_by_cached_key(|&index| (last_segment(name(index)), spans[index as usize].start));
        Self {
            by_name,
            by_segment,
            spans,
        }
    }

    /// The first node whose name is exactly `path`, or else the node that `path` leads to.
    pub(crate) fn find(&self, nodes: &[Node], path: &str) -> Option<u32> {
        self.named(nodes, path).or_else(|| {
            path.rmatch_indices('/').find_map(|(slash, _)| {
                let ancestor = self.named(nodes, &path[..slash])?;
                self.below(nodes, ancestor, &path[slash + 1..])
            })
        })
    }

    /// The first node with exactly this name.
    fn named(&self, nodes: &[Node], name: &str) -> Option<u32> {
        let name_of = |index: u32| nodes[index as usize].name.as_str();
        let first = self.by_name.partition_point(|&index| name_of(index) < name);
        let index = *self.by_name.get(first)?;
        (name_of(index) == name).then_some(index)
    }

    /// Follows a path down from `ancestor`. Each of its names may match any descendant of the node
    /// before it, and not only a child.
    pub(crate) fn below(&self, nodes: &[Node], ancestor: u32, path: &str) -> Option<u32> {
        let followed = path.split('/').try_fold(ancestor, |parent, segment| {
            let namesakes = self.descendants_ending_in(nodes, parent, segment);
            namesakes.iter().copied().min()
        });
        if followed.is_some() {
            return followed;
        }
        // An artist's name for a node may itself contain a slash.
        let namesakes = self.descendants_ending_in(nodes, ancestor, last_segment(path));
        let has_name = |&index: &u32| {
            let scope = nodes[index as usize].name.strip_suffix(path);
            scope.is_some_and(|scope| scope.is_empty() || scope.ends_with('/'))
        };
        namesakes.iter().copied().filter(has_name).min()
    }

    fn descendants_ending_in(&self, nodes: &[Node], ancestor: u32, segment: &str) -> &[u32] {
        let first_from = |position: u32| {
            self.by_segment.partition_point(|&index| {
                let index = index as usize;
                (last_segment(&nodes[index].name), self.spans[index].start) < (segment, position)
            })
        };
        let span = &self.spans[ancestor as usize];
        &self.by_segment[first_from(span.start + 1)..first_from(span.end)]
    }
}
