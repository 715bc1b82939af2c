//! Meshes whose rigs have left their saved pose: what the renderer skins, and the bounds that hold it.

use cookhouse_formats::animation::Rig;
use glam::{DAffine3, DVec3};

use crate::{Bounds, NodeId, World};

/// A skinned or morphed mesh at one moment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Posed {
    /// Index into the pack's deformable meshes.
    pub mesh: u32,
    /// From the space that it is skinned in to the world's. That has the world's axes and an origin nearby, so that
    /// single precision is enough, and it is mirrored if the mesh is.
    pub frame: DAffine3,
    /// From the mesh to that space, for each joint. A mesh without a skin has one.
    pub joints: Vec<DAffine3>,
    /// How much of each of its morphs' shapes is added.
    pub shares: Vec<f32>,
    /// In the world, around every vertex.
    pub bounds: Bounds,
}

impl World {
    /// The pose of one of [`Self::instances`], if it deforms and its rig has moved. Until then its mesh is drawn.
    pub fn posed(&self, instance: u32) -> Option<&Posed> {
        self.animation.posed.get(&instance)
    }

    /// Every instance that has one, in order.
    pub fn all_posed(&self) -> impl Iterator<Item = (u32, &Posed)> {
        self.animation
            .posed
            .iter()
            .map(|(&instance, posed)| (instance, posed))
    }

    /// Brings an instance's pose up to date with its nodes. `moves` starts one that has none.
    pub(crate) fn repose(&mut self, instance: usize, moves: bool) {
        if (moves || self.posed(instance as u32).is_some())
            && let Some(posed) = self.pose_of(self.instances[instance])
        {
            self.animation.posed.insert(instance as u32, posed);
            self.note_move(instance);
            self.bounds.take();
        }
    }

    fn pose_of(&self, node: NodeId) -> Option<Posed> {
        let deform = self.node(node).mesh.as_ref()?.deform.as_ref()?;
        let mesh = self.animation.meshes.get(deform.mesh as usize)?;
        let boxes = &self.animation.boxes[deform.mesh as usize];
        let skin = deform
            .skin
            .zip(Rig::holding(&self.scene.rigs, node.0))
            .filter(|_| !mesh.deformation.influences.is_empty());
        let mut joints = skin.map_or(vec![self.to_world(node)], |(skin, rig)| {
            self.scene.skins[skin as usize].matrices(&self.to_world[rig.nodes.start as usize..])
        });
        let shares = mesh.deformation.shares(&deform.weights);
        let [min, max] = boxes.posed(&joints, &shares);
        let handedness: f64 = joints
            .iter()
            .map(|joint| joint.matrix3.determinant().signum())
            .sum();
        let mirror = DVec3::new(if handedness < 0.0 { -1.0 } else { 1.0 }, 1.0, 1.0);
        let frame = DAffine3::from_translation(min.midpoint(max)) * DAffine3::from_scale(mirror);
        let back = frame.inverse();
        for joint in joints.iter_mut() {
            *joint = back * *joint;
        }
        frame.is_finite().then_some(Posed {
            mesh: deform.mesh,
            frame,
            joints,
            shares,
            bounds: Bounds { min, max },
        })
    }
}
