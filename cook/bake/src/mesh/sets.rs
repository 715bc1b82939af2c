//! Disjoint sets of numbers: union-find with path halving.

pub(super) struct DisjointSets {
    parents: Vec<u32>,
}

impl DisjointSets {
    /// A set for each number below `count`.
    pub(super) fn new(count: usize) -> Self {
        Self {
            parents: (0..count as u32).collect(),
        }
    }

    /// Returns the smallest number in the set of `member`.
    pub(super) fn find(&mut self, mut member: u32) -> u32 {
        while self.parents[member as usize] != member {
            let grandparent = self.parents[self.parents[member as usize] as usize];
            self.parents[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    pub(super) fn join(&mut self, a: u32, b: u32) {
        let [a, b] = [a, b].map(|member| self.find(member));
        self.parents[a.max(b) as usize] = a.min(b);
    }
}
