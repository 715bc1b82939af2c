//! What the simulation does for characters: it finds the ground under them, and runs their ragdolls.

use cookhouse_world::{Foothold, Footing, NodeId, World};
use glam::DVec3;
use oxijolt::{BodyId, QueryFilter, RayCast};

use crate::frame::{from_jolt, to_jolt};
use crate::layers::SOLID;
use crate::ragdoll::Ragdoll;
use crate::{Physics, PhysicsError, refused};

/// The capsules of one ragdoll.
pub(crate) const RAGDOLL_BODIES: u32 = 12;

impl Physics {
    /// The bodies of the ragdolls that are being simulated.
    pub fn ragdoll_bodies(&self) -> usize {
        self.ragdolls
            .values()
            .map(|ragdoll| ragdoll.bodies.len())
            .sum()
    }

    /// The character whose ragdoll a body is a part of.
    pub(crate) fn fallen_owner(&self, body: BodyId) -> Option<NodeId> {
        let id = self.jolt.ragdoll_of_body(body)?;
        self.ragdolls
            .iter()
            .find(|(_, ragdoll)| ragdoll.id == id)
            .map(|(&node, _)| node)
    }

    fn remove_ragdolls(
        &mut self,
        goes: impl Fn(NodeId, &Ragdoll) -> bool,
    ) -> Result<(), PhysicsError> {
        let mut gone = self
            .ragdolls
            .extract_if(.., |&node, ragdoll| goes(node, ragdoll));
        gone.try_for_each(|(_, ragdoll)| self.jolt.remove_ragdoll(ragdoll.id).map_err(refused))
    }

    /// Gives each character that has gone limp a ragdoll, and takes it from each that has got up.
    pub(crate) fn match_ragdolls(&mut self, world: &World) -> Result<(), PhysicsError> {
        let is_near = |node: NodeId| {
            [-100.0, 100.0]
                .iter()
                .all(|&margin| self.reaches(world.to_world(node).translation + margin))
        };
        let falls: Vec<_> = world.falls().filter(|fall| is_near(fall.node)).collect();
        self.remove_ragdolls(|node, ragdoll| {
            let own = falls.binary_search_by_key(&node, |fall| fall.node);
            !own.is_ok_and(|own| falls[own].serial == ragdoll.serial)
        })?;
        for fall in &falls {
            if !self.ragdolls.contains_key(&fall.node) {
                let made = Ragdoll::new(&mut self.jolt, self.layers.people, self.frame, fall);
                let made = made.map_err(|why| {
                    refused(format!(
                        "the ragdoll of `{}`: {why}",
                        world.node(fall.node).name
                    ))
                })?;
                self.ragdolls
                    .extend(made.map(|ragdoll| (fall.node, ragdoll)));
            }
        }
        Ok(())
    }

    pub(crate) fn report_ragdolls(&self, world: &mut World) -> Result<(), PhysicsError> {
        self.ragdolls.iter().try_for_each(|(&node, ragdoll)| {
            let rests = !self.jolt.ragdoll(ragdoll.id).map_err(refused)?.is_active();
            ragdoll
                .bones(&self.jolt, self.frame)
                .map(|bones| world.set_fallen(node, bones, rests))
        })
    }
}

impl Footing for Physics {
    /// Beyond the simulation's reach it finds nothing. It passes through a solid that it starts in.
    fn below(&self, from: DVec3, depth: f64, own: NodeId) -> Option<Foothold> {
        let ray = RayCast::new(to_jolt(from - self.frame), to_jolt(DVec3::NEG_Y * depth));
        let solid = || QueryFilter::new().object_layers(&SOLID);
        let mut hit = self.jolt.cast_ray(&ray, &solid()).ok()??;
        if hit.distance <= 0.0 || self.link(hit.body).is_some_and(|link| link.owner == own) {
            hit = self
                .jolt
                .cast_ray(&ray, &solid().exclude_body(hit.body))
                .ok()??;
        }
        let normal = from_jolt(hit.normal);
        (hit.distance > 0.0).then(|| Foothold {
            height: from.y - f64::from(hit.distance),
            normal: normal * normal.y.signum(),
        })
    }
}
