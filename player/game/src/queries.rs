//! Physics queries: ray casts, sphere sweeps, overlaps, impacts and the colliders' debug lines.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use cookhouse_formats::scene::{Body, Motion};
use cookhouse_world::{Line, NodeId};
use glam::{DAffine3, DVec3};
use oxijolt::limits::MAX_POSITION;
use oxijolt::{
    BodyId, CollideShape, ContactEvent, DebugLineSettings, ObjectLayer, Quat, QueryFilter, RayCast,
    Shape, ShapeCast,
};

use crate::Physics;
use crate::error::{PhysicsError, physics_error};
use crate::jolt_space::{from_jolt, to_jolt};
use crate::layers::SOLID;

/// The most edges in a view of the colliders.
const MAX_LINES: usize = 2_000_000;

/// The sRGB colours of the colliders' edges.
const STATIC_COLOR: [u8; 4] = [40, 140, 255, 255];
const ACTIVE_COLOR: [u8; 4] = [255, 140, 20, 255];
const ASLEEP_COLOR: [u8; 4] = [40, 220, 90, 255];

/// Bodies that meet more slowly than this, in metres a second, count as resting contacts and raise
/// no event.
const MIN_IMPACT_SPEED: f64 = 0.3;

/// A cast that starts inside two ignored bodies at once makes no progress, so it is moved on by
/// this many metres. The distance is multiplied by `NUDGE_GROWTH` each time that this happens in a
/// row.
const FIRST_NUDGE: f64 = 0.001;
const NUDGE_GROWTH: f64 = 1.25;

/// Where a ray or a sphere first meets a body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The body's node. A hit on a scattered prop reports the terrain's node, and a hit on part of
    /// a model reports the placed model's root node.
    pub node: NodeId,
    /// Metres from the start.
    pub distance: f64,
    /// The outward normal.
    pub normal: DVec3,
}

impl Physics {
    /// The node that a Jolt body belongs to.
    pub(crate) fn node_of(&self, body: BodyId) -> Option<NodeId> {
        if let Some(link) = self.link(body) {
            return Some(link.owner);
        }
        if let Some(node) = self.ragdoll_owner(body) {
            return Some(node);
        }
        for (&node, controller) in &self.controllers {
            if controller.inner_body == Some(body) {
                return Some(node);
            }
        }
        self.terrain
    }

    /// The Jolt body of a node's rigid body or controller.
    fn body_of(&self, node: NodeId) -> Option<BodyId> {
        match self.links.get(&node) {
            Some(link) => link.id,
            None => self.controllers.get(&node)?.inner_body,
        }
    }

    /// A filter that accepts `layers`, except for the body of the node `ignored`.
    fn filter<'a>(&self, layers: &'a [ObjectLayer], ignored: Option<NodeId>) -> QueryFilter<'a> {
        let filter = QueryFilter::new().object_layers(layers);
        match ignored.and_then(|node| self.body_of(node)) {
            Some(body) => filter.exclude_body(body),
            None => filter,
        }
    }

    /// The first body on the way from `from` to `to`. A convex shape is solid, and a mesh is hit
    /// from either side.
    pub fn cast_ray(&self, from: DVec3, to: DVec3) -> Result<Option<RayHit>, PhysicsError> {
        self.sweep(from, to, 0.0, None)
    }

    /// The first body that a sphere meets, or a ray if the radius is 0. It passes through the node
    /// `ignored`.
    pub fn sweep(
        &self,
        from: DVec3,
        to: DVec3,
        radius: f64,
        ignored: Option<NodeId>,
    ) -> Result<Option<RayHit>, PhysicsError> {
        self.cast(from, to, radius, &self.layers.collidable, ignored)
    }

    /// Sweeps a sphere that passes through characters, as a camera's does.
    pub(crate) fn sweep_ignoring_characters(
        &self,
        from: DVec3,
        to: DVec3,
        radius: f64,
        ignored: Option<NodeId>,
    ) -> Result<Option<RayHit>, PhysicsError> {
        self.cast(from, to, radius, &SOLID, ignored)
    }

    /// A filter can exclude only one body, and a placed model with moving parts has several. So the
    /// cast starts again from each body of `ignored` that it meets.
    fn cast(
        &self,
        from: DVec3,
        to: DVec3,
        radius: f64,
        layers: &[ObjectLayer],
        ignored: Option<NodeId>,
    ) -> Result<Option<RayHit>, PhysicsError> {
        let mut filter = self.filter(layers, ignored);
        let mut start = from;
        let mut travelled = 0.0;
        let mut nudge = FIRST_NUDGE;
        while let Some((body, mut hit)) = self.first_hit(start, to, radius, &filter)? {
            if Some(hit.node) != ignored || self.link(body).is_none() {
                hit.distance += travelled;
                return Ok(Some(hit));
            }
            travelled += hit.distance.max(nudge);
            nudge = if hit.distance < nudge {
                nudge * NUDGE_GROWTH
            } else {
                FIRST_NUDGE
            };
            if travelled + FIRST_NUDGE >= from.distance(to) {
                break;
            }
            start = from.move_towards(to, travelled);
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
        let start = to_jolt(from - self.jolt_origin);
        let direction = to_jolt(to - from);
        let body_hit = |body, distance: f32, normal| {
            let node = self.node_of(body)?;
            Some((
                body,
                RayHit {
                    node,
                    distance: distance.into(),
                    normal,
                },
            ))
        };
        if radius == 0.0 {
            let ray = RayCast::new(start, direction);
            let hit = self.jolt.cast_ray(&ray, filter).map_err(physics_error)?;
            Ok(hit.and_then(|hit| body_hit(hit.body, hit.distance, from_jolt(hit.normal))))
        } else {
            let sphere = Shape::new_sphere(radius as f32).map_err(physics_error)?;
            let sweep = ShapeCast::new(&sphere, start, Quat::IDENTITY, direction);
            let hit = self
                .jolt
                .cast_shape(&sweep, filter)
                .map_err(physics_error)?;
            Ok(hit.and_then(|hit| body_hit(hit.body, hit.distance, from_jolt(hit.normal))))
        }
    }

    /// The dynamic bodies and the characters that overlap a box of this size, which is placed by
    /// `to_world`.
    pub(crate) fn overlap_box(
        &self,
        sides: DVec3,
        to_world: &DAffine3,
    ) -> Result<BTreeSet<NodeId>, PhysicsError> {
        let (rotation, scale_shear) = Body::split_rotation(to_world);
        let half =
            (scale_shear.abs() * sides / 2.0).clamp(DVec3::splat(1e-3), DVec3::splat(1000.0));
        if !self.is_in_range(to_world.translation) {
            return Ok(BTreeSet::new());
        }
        let shape = Shape::new_box_with_convex_radius(to_jolt(half), 0.0).map_err(physics_error)?;
        let layers = [ObjectLayer::MOVING, self.layers.characters];
        let query = CollideShape::new(
            &shape,
            to_jolt(to_world.translation - self.jolt_origin),
            rotation.as_quat().normalize().to_array().into(),
        );
        let hits = self
            .jolt
            .collide_shape(&query, &QueryFilter::new().object_layers(&layers))
            .map_err(physics_error)?;
        Ok(hits
            .into_iter()
            .filter_map(|hit| self.node_of(hit.body))
            .collect())
    }

    /// The linear velocity of each body that is awake.
    pub(crate) fn velocities(&self) -> Result<HashMap<BodyId, DVec3>, PhysicsError> {
        let mut velocities = HashMap::new();
        for pose in self.jolt.active_body_poses() {
            let body = self.jolt.body(pose.id).map_err(physics_error)?;
            velocities.insert(pose.id, from_jolt(body.linear_velocity()));
        }
        Ok(velocities)
    }

    /// The nodes that have struck each other since the last call, with the speed at which they
    /// closed, given the [`Self::velocities`] from `before`.
    pub(crate) fn take_impacts(
        &mut self,
        before: &HashMap<BodyId, DVec3>,
    ) -> BTreeMap<[NodeId; 2], f64> {
        let mut impacts = BTreeMap::new();
        for event in self.jolt.take_events().contacts {
            let ContactEvent::Added { manifold, .. } = event else {
                continue;
            };
            let bodies = [manifold.pair.body1, manifold.pair.body2];
            let [first, second] = bodies.map(|body| before.get(&body).copied().unwrap_or_default());
            let speed = (first - second).dot(from_jolt(manifold.normal));
            if speed > MIN_IMPACT_SPEED
                && let [Some(a), Some(b)] = bodies.map(|body| self.node_of(body))
            {
                let max_speed = impacts.entry([a.min(b), a.max(b)]).or_insert(speed);
                *max_speed = speed.max(*max_speed);
            }
        }
        impacts
    }

    /// The edges of the shapes, as Jolt has them, coloured by whether each body is static, awake or
    /// asleep.
    pub fn collider_lines(&self) -> Result<Vec<Line>, PhysicsError> {
        let everywhere =
            DebugLineSettings::new([0.0; 3].into(), 2.0 * MAX_POSITION).max_lines(MAX_LINES);
        let drawn = self
            .jolt
            .debug_lines(&everywhere, &self.filter(&self.layers.collidable, None))
            .map_err(physics_error)?;
        let mut lines = Vec::with_capacity(drawn.lines().len());
        for body_lines in drawn.lines().chunk_by(|a, b| a.body == b.body) {
            let color = self.collider_color(body_lines[0].body)?;
            lines.extend(body_lines.iter().map(|line| Line {
                ends: [line.from, line.to].map(|end| self.jolt_origin + from_jolt(end)),
                color,
            }));
        }
        Ok(lines)
    }

    fn collider_color(&self, body: BodyId) -> Result<[u8; 4], PhysicsError> {
        let is_dynamic = match self.link(body) {
            Some(link) => link.motion == Motion::Dynamic,
            None => self.jolt.ragdoll_of_body(body).is_some(),
        };
        if !is_dynamic {
            return Ok(STATIC_COLOR);
        }
        let is_active = self.jolt.body(body).map_err(physics_error)?.is_active();
        Ok(if is_active {
            ACTIVE_COLOR
        } else {
            ASLEEP_COLOR
        })
    }
}
