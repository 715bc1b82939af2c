//! Asks the simulation: rays, sweeps, overlaps, impacts and the colliders' edges.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use cookhouse_formats::scene::{Body, Motion};
use cookhouse_world::{Line, NodeId};
use glam::{DAffine3, DVec3};
use oxijolt::limits::MAX_POSITION;
use oxijolt::{
    BodyId, CollideShape, ContactEvent, DebugLineSettings, ObjectLayer, Quat, QueryFilter, RayCast,
    Shape, ShapeCast,
};

use crate::frame::{from_jolt, to_jolt};
use crate::layers::SOLID;
use crate::{Physics, PhysicsError, refused};

/// The most edges in a view of the colliders.
const MAX_LINES: usize = 2_000_000;

/// sRGB.
const STATIC: [u8; 4] = [40, 140, 255, 255];
const MOVING: [u8; 4] = [255, 140, 20, 255];
const ASLEEP: [u8; 4] = [40, 220, 90, 255];

/// Bodies that meet more slowly than this, in metres a second, only settle.
const GENTLE: f64 = 0.3;

/// The metres that a cast moves on by where it is within two bodies that it passes through, and how that grows each time.
const FIRST_NUDGE: f64 = 0.001;
const NUDGE_GROWTH: f64 = 1.25;

/// Where a ray or a ball first meets a body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The body's node. A scattered prop's is the terrain's, and that of a model's part is the placement's.
    pub node: NodeId,
    /// Metres from the start.
    pub distance: f64,
    /// The outward normal.
    pub normal: DVec3,
}

impl Physics {
    pub(crate) fn node_of(&self, body: BodyId) -> Option<NodeId> {
        let walker = || {
            self.walkers
                .iter()
                .find(|(_, walker)| walker.inner == Some(body))
                .map(|(&node, _)| node)
        };
        let own = self
            .link(body)
            .map(|link| link.owner)
            .or_else(|| self.fallen_owner(body))
            .or_else(walker);
        own.or(self.terrain)
    }

    /// Sees `layers`, but for the body or the controller of the node `but`.
    fn filter<'a>(&self, layers: &'a [ObjectLayer], but: Option<NodeId>) -> QueryFilter<'a> {
        let body = |node| {
            self.index_of(node).map_or_else(
                || self.walkers.get(&node)?.inner,
                |index| self.links[index].id,
            )
        };
        but.and_then(body).into_iter().fold(
            QueryFilter::new().object_layers(layers),
            QueryFilter::exclude_body,
        )
    }

    /// The first body on the way from `from` to `to`. A convex shape is solid, and a mesh is hit from either side.
    pub fn cast_ray(&self, from: DVec3, to: DVec3) -> Result<Option<RayHit>, PhysicsError> {
        self.sweep(from, to, 0.0, None)
    }

    /// The same for a ball, or for a ray at a radius of 0. It passes through the node `but`.
    pub fn sweep(
        &self,
        from: DVec3,
        to: DVec3,
        radius: f64,
        but: Option<NodeId>,
    ) -> Result<Option<RayHit>, PhysicsError> {
        self.cast([from, to], radius, &self.layers.tangible, but)
    }

    /// The same, through characters too.
    pub(crate) fn probe(
        &self,
        way: [DVec3; 2],
        radius: f64,
        but: Option<NodeId>,
    ) -> Result<Option<RayHit>, PhysicsError> {
        self.cast(way, radius, &SOLID, but)
    }

    /// A filter leaves out one body, and a placement with moving parts has several. So the cast goes on from each of
    /// those that it meets.
    fn cast(
        &self,
        way: [DVec3; 2],
        radius: f64,
        layers: &[ObjectLayer],
        but: Option<NodeId>,
    ) -> Result<Option<RayHit>, PhysicsError> {
        let [from, to] = way;
        let mut filter = self.filter(layers, but);
        let mut start = from;
        let mut passed = 0.0;
        let mut nudge = FIRST_NUDGE;
        while let Some((body, mut hit)) = self.first_hit(start, to, radius, &filter)? {
            if Some(hit.node) != but || self.link(body).is_none() {
                hit.distance += passed;
                return Ok(Some(hit));
            }
            passed += hit.distance.max(nudge);
            nudge = if hit.distance < nudge {
                nudge * NUDGE_GROWTH
            } else {
                FIRST_NUDGE
            };
            if passed + FIRST_NUDGE >= from.distance(to) {
                break;
            }
            start = from.move_towards(to, passed);
            filter = QueryFilter::new().object_layers(layers).exclude_body(body);
        }
        Ok(None)
    }

    fn first_hit(
        &self,
        from: DVec3,
        to: DVec3,
        radius: f64,
        filter: &QueryFilter,
    ) -> Result<Option<(BodyId, RayHit)>, PhysicsError> {
        let start = to_jolt(from - self.frame);
        let way = to_jolt(to - from);
        let hit = if radius == 0.0 {
            self.jolt
                .cast_ray(&RayCast::new(start, way), filter)
                .map_err(refused)?
                .map(|hit| (hit.body, hit.distance, hit.normal))
        } else {
            let ball = Shape::new_sphere(radius as f32).map_err(refused)?;
            let hit = self
                .jolt
                .cast_shape(&ShapeCast::new(&ball, start, Quat::IDENTITY, way), filter)
                .map_err(refused)?;
            hit.map(|hit| (hit.body, hit.distance, hit.normal))
        };
        Ok(hit.and_then(|(body, distance, normal)| {
            let hit = RayHit {
                node: self.node_of(body)?,
                distance: distance.into(),
                normal: from_jolt(normal),
            };
            Some((body, hit))
        }))
    }

    /// The dynamic bodies and the characters that reach into a box with these sides, in the space of `to_world`.
    pub(crate) fn within(
        &self,
        sides: DVec3,
        to_world: &DAffine3,
    ) -> Result<BTreeSet<NodeId>, PhysicsError> {
        let (turn, stretch) = Body::split(to_world);
        let half = (stretch.abs() * sides / 2.0).clamp(DVec3::splat(1e-3), DVec3::splat(1000.0));
        if !self.reaches(to_world.translation) {
            return Ok(BTreeSet::new());
        }
        let shape = Shape::new_box_with_convex_radius(to_jolt(half), 0.0).map_err(refused)?;
        let layers = [ObjectLayer::MOVING, self.layers.people];
        let query = CollideShape::new(
            &shape,
            to_jolt(to_world.translation - self.frame),
            turn.as_quat().normalize().to_array().into(),
        );
        let hits = self
            .jolt
            .collide_shape(&query, &QueryFilter::new().object_layers(&layers))
            .map_err(refused)?;
        Ok(hits
            .into_iter()
            .filter_map(|hit| self.node_of(hit.body))
            .collect())
    }

    /// How fast each body that is awake moves.
    pub(crate) fn velocities(&self) -> Result<HashMap<BodyId, DVec3>, PhysicsError> {
        let velocity = |id| {
            Ok((
                id,
                from_jolt(self.jolt.body(id).map_err(refused)?.linear_velocity()),
            ))
        };
        self.jolt
            .active_body_poses()
            .into_iter()
            .map(|pose| velocity(pose.id))
            .collect()
    }

    /// The nodes that have struck each other since the last call, with the speed at which they closed, given the
    /// [`Self::velocities`] from `before`.
    pub(crate) fn take_impacts(
        &mut self,
        before: &HashMap<BodyId, DVec3>,
    ) -> BTreeMap<[NodeId; 2], f64> {
        let mut all = BTreeMap::new();
        for event in self.jolt.take_events().contacts {
            let ContactEvent::Added { manifold, .. } = event else {
                continue;
            };
            let bodies = [manifold.pair.body1, manifold.pair.body2];
            let [first, second] = bodies.map(|body| before.get(&body).copied().unwrap_or_default());
            let speed = (first - second).dot(from_jolt(manifold.normal));
            if let ([Some(a), Some(b)], true) =
                (bodies.map(|body| self.node_of(body)), speed > GENTLE)
            {
                let most = all.entry([a.min(b), a.max(b)]).or_insert(speed);
                *most = speed.max(*most);
            }
        }
        all
    }

    /// The edges of the shapes, as Jolt has them, coloured by what each body is doing.
    pub fn collider_lines(&self) -> Result<Vec<Line>, PhysicsError> {
        let everywhere =
            DebugLineSettings::new([0.0; 3].into(), 2.0 * MAX_POSITION).max_lines(MAX_LINES);
        let drawn = self
            .jolt
            .debug_lines(&everywhere, &self.filter(&self.layers.tangible, None))
            .map_err(refused)?;
        let mut lines = Vec::with_capacity(drawn.lines().len());
        for own in drawn.lines().chunk_by(|a, b| a.body == b.body) {
            let unlinked = if self.jolt.ragdoll_of_body(own[0].body).is_some() {
                Motion::Dynamic
            } else {
                Motion::Static
            };
            let color = match self.link(own[0].body).map_or(unlinked, |link| link.motion) {
                Motion::Dynamic if self.jolt.body(own[0].body).map_err(refused)?.is_active() => {
                    MOVING
                }
                Motion::Dynamic => ASLEEP,
                _ => STATIC,
            };
            lines.extend(own.iter().map(|line| Line {
                ends: [line.from, line.to].map(|end| self.frame + from_jolt(end)),
                color,
            }));
        }
        Ok(lines)
    }
}
