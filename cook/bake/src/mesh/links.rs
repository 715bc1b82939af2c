//! Finds the strands that are made of short, separate components, such as chains and fences of
//! links.
//!
//! Links that lie within a few radii of each other form a *run*. A run is a strand if it is long or
//! hangs on a strand, and can be seen through. Bricks in a wall and stones in a heap touch too, but
//! hide each other.
//!
//! `mesh/mod.rs` defines *strand*.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use cookhouse_formats::proxy::BvhNode;
use glam::Vec3;

use super::bounds::join_boxes;
use super::sets::DisjointSets;

/// Each link reaches this many of its radii beyond its box.
const REACH: f32 = 2.0;

/// A run that is longer than this many of its links' radii is a strand by itself.
const MIN_RUN: f32 = 32.0;

/// A link that is longer than this many of its radii belongs to any strand that it touches. A ball
/// or a bolt's head is shorter.
const MIN_ATTACHED: f32 = 6.0;

/// The area around a link is summed in a cube that goes this many radii beyond its ends.
const NEIGHBOURHOOD: f32 = 8.0;

/// A run can be seen through if that area is less than this many faces of the cube. A closed wall
/// has a front and a back.
const MAX_DENSITY: f32 = 2.0;

/// A search ends after this many links, which bounds the cost in a heap.
const MAX_SEARCH_HITS: u32 = 256;

/// A thin, round region that is too short to be a strand alone.
pub(super) struct Link {
    pub(super) region: u32,
    pub(super) bounds: [Vec3; 2],
    pub(super) radius: f32,
    pub(super) area: f32,
}

impl Link {
    fn center(&self) -> Vec3 {
        self.bounds[0].midpoint(self.bounds[1])
    }

    fn length(&self) -> f32 {
        (self.bounds[1] - self.bounds[0]).max_element()
    }

    fn reach(&self) -> [Vec3; 2] {
        let margin = self.radius * REACH;
        [self.bounds[0] - margin, self.bounds[1] + margin]
    }
}

pub(super) struct Links {
    links: Vec<Link>,
    /// A tree over the links' boxes, each widened by its reach.
    tree: Vec<BvhNode>,
    /// For each link, the size of the largest strand that it touches, or zero.
    attached: Vec<f32>,
}

impl Links {
    pub(super) fn new(mut links: Vec<Link>) -> Self {
        links.sort_by_key(|link| link.region);
        let reaches: Vec<_> = links.iter().map(Link::reach).collect();
        Self {
            tree: BvhNode::build(&reaches),
            attached: vec![0.0; links.len()],
            links,
        }
    }

    /// Attaches the links that touch `bounds`, the box of a triangle, to a strand of this `size`.
    pub(super) fn attach(&mut self, bounds: [Vec3; 2], size: f32) {
        for_each_near(&self.tree, bounds, |index| {
            let link = &self.links[index];
            if link.length() > link.radius * MIN_ATTACHED {
                self.attached[index] = self.attached[index].max(size);
            }
        });
    }

    /// The region of each link that is part of a strand, with the size of that strand.
    pub(super) fn into_strands(self) -> Vec<(u32, f32)> {
        let mut strands = Vec::new();
        for run in self.runs() {
            if let Some(size) = self.strand_size(&run) {
                strands.extend(run.iter().map(|&index| (self.links[index].region, size)));
            }
        }
        strands
    }

    fn runs(&self) -> impl Iterator<Item = Vec<usize>> {
        let mut sets = DisjointSets::new(self.links.len());
        for (index, link) in (0..).zip(&self.links) {
            for_each_near(&self.tree, link.reach(), |other| {
                sets.join(index, other as u32)
            });
        }
        let mut runs: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
        for index in 0..self.links.len() {
            runs.entry(sets.find(index as u32)).or_default().push(index);
        }
        runs.into_values()
    }

    /// Returns the strand's size (the square root of its area), or `None` if `run` is not a strand.
    fn strand_size(&self, run: &[usize]) -> Option<f32> {
        let links = run.iter().map(|&index| &self.links[index]);
        let area: f32 = links.clone().map(|link| link.area).sum();
        let radius = links
            .clone()
            .map(|link| link.radius * link.area)
            .sum::<f32>()
            / area;
        let [min, max] = join_boxes(links.clone().map(|link| link.bounds));
        let is_long = (max - min).max_element() > radius * MIN_RUN;
        let attached = run
            .iter()
            .map(|&index| self.attached[index])
            .fold(0.0, f32::max);
        if !is_long && attached == 0.0 {
            return None;
        }
        let density = links
            .map(|link| self.density_at(link) * link.area)
            .sum::<f32>()
            / area;
        (density < MAX_DENSITY).then(|| area.sqrt().max(attached))
    }

    /// The area of the links in a cube around `link`, over that of one of the cube's sides.
    fn density_at(&self, link: &Link) -> f32 {
        let half_side = link.length() / 2.0 + link.radius * NEIGHBOURHOOD;
        let center = link.center();
        let mut area = 0.0;
        for_each_near(
            &self.tree,
            [center - half_side, center + half_side],
            |index| {
                let other = &self.links[index];
                if (other.center() - center).abs().max_element() <= half_side {
                    area += other.area;
                }
            },
        );
        area / (4.0 * half_side * half_side)
    }
}

/// Calls `visit` with each link whose reach touches a box, up to `MAX_SEARCH_HITS` of them.
fn for_each_near(tree: &[BvhNode], bounds: [Vec3; 2], mut visit: impl FnMut(usize)) {
    let mut tries = 0;
    BvhNode::search(tree, bounds, |index| {
        visit(index);
        tries += 1;
        if tries < MAX_SEARCH_HITS {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    });
}
