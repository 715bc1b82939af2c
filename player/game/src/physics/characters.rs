//! The simulation's support for characters: ground queries and ragdolls.

use cookhouse_world::{GroundHit, GroundQuery, NodeId, World};
use glam::DVec3;
use oxijolt::{BodyId, QueryFilter, RayCast};

use super::Physics;
use crate::error::{PhysicsError, physics_error};
use crate::jolt_space::{from_jolt, to_jolt};
use crate::layers::SOLID;
use crate::ragdoll::Ragdoll;

/// A ragdoll is simulated only while its character is at least this many metres inside the edge of
/// the simulation's range.
const RAGDOLL_MARGIN: f64 = 100.0;

impl Physics {
    /// The number of bodies in the ragdolls that are being simulated.
    pub fn ragdoll_bodies(&self) -> usize {
        self.ragdolls
            .values()
            .map(|ragdoll| ragdoll.bodies.len())
            .sum()
    }

    /// The character whose ragdoll a body is a part of.
    pub(crate) fn ragdoll_owner(&self, body: BodyId) -> Option<NodeId> {
        let id = self.jolt.ragdoll_of_body(body)?;
        self.ragdolls
            .iter()
            .find(|(_, ragdoll)| ragdoll.id == id)
            .map(|(&node, _)| node)
    }

    /// Gives each character that has gone limp a ragdoll, and removes the ragdoll of each that has
    /// got up.
    pub(crate) fn sync_ragdolls(&mut self, world: &World) -> Result<(), PhysicsError> {
        let is_near = |node: NodeId| {
            let position = world.to_world(node).translation;
            self.is_in_range(position - RAGDOLL_MARGIN)
                && self.is_in_range(position + RAGDOLL_MARGIN)
                && self.has_scenery_around(position)
        };
        let requests: Vec<_> = world
            .ragdoll_requests()
            .filter(|request| is_near(request.node))
            .collect();
        let is_current = |node: NodeId, ragdoll: &Ragdoll| {
            requests
                .binary_search_by_key(&node, |request| request.node)
                .is_ok_and(|index| requests[index].serial == ragdoll.serial)
        };
        for (_, ragdoll) in self
            .ragdolls
            .extract_if(.., |&node, ragdoll| !is_current(node, ragdoll))
        {
            self.jolt
                .remove_ragdoll(ragdoll.id)
                .map_err(physics_error)?;
        }
        for request in &requests {
            if self.ragdolls.contains_key(&request.node) {
                continue;
            }
            let name = &world.node(request.node).name;
            let ragdoll = Ragdoll::new(
                &mut self.jolt,
                self.layers.characters,
                self.jolt_origin,
                request,
            )
            .map_err(|error| physics_error(format!("the ragdoll of `{name}`: {error}")))?;
            if let Some(ragdoll) = ragdoll {
                self.ragdolls.insert(request.node, ragdoll);
            }
        }
        Ok(())
    }

    /// Copies each ragdoll's bone transforms to its character.
    pub(crate) fn write_ragdoll_poses(&self, world: &mut World) -> Result<(), PhysicsError> {
        for (&node, ragdoll) in &self.ragdolls {
            let is_at_rest = !self
                .jolt
                .ragdoll(ragdoll.id)
                .map_err(physics_error)?
                .is_active();
            world.set_ragdoll_pose(
                node,
                ragdoll.bones(&self.jolt, self.jolt_origin)?,
                is_at_rest,
            );
        }
        Ok(())
    }
}

impl GroundQuery for Physics {
    /// Casts a ray down, ignoring the character's body and any solid that the ray starts in. There
    /// are no hits outside the simulation's range.
    fn below(&self, from: DVec3, depth: f64, character: NodeId) -> Option<GroundHit> {
        let ray = RayCast::new(
            to_jolt(from - self.jolt_origin),
            to_jolt(DVec3::NEG_Y * depth),
        );
        let solid = || QueryFilter::new().object_layers(&SOLID);
        let mut hit = self.jolt.cast_ray(&ray, &solid()).ok()??;
        if hit.distance <= 0.0
            || self
                .link(hit.body)
                .is_some_and(|link| link.owner == character)
        {
            hit = self
                .jolt
                .cast_ray(&ray, &solid().exclude_body(hit.body))
                .ok()??;
        }
        let normal = from_jolt(hit.normal);
        (hit.distance > 0.0).then(|| GroundHit {
            height: from.y - f64::from(hit.distance),
            normal: normal * normal.y.signum(),
        })
    }
}
