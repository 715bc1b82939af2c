//! Builds a skeleton from a model's nodes: the bind pose, and the bounds of each bone's skin.

use cookhouse_formats::animation::{
    Bone, BoneMorph, BoneTransform, Deformation, Morph, Skeleton, Skin,
};
use cookhouse_formats::mesh::max_scale;
use cookhouse_formats::scene::{box_corners, world_transforms};
use cookhouse_importers::{Mesh, Model};
use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};

/// The minimum and maximum corners of a box, or `None` if it is empty.
type Bounds = Option<[Vec3; 2]>;

fn grow(bounds: &mut Bounds, point: Vec3) {
    *bounds = match *bounds {
        Some([min, max]) => Some([min.min(point), max.max(point)]),
        None => Some([point; 2]),
    };
}

fn mesh_bounds(mesh: &Mesh) -> Bounds {
    let mut bounds = None;
    for &point in mesh.positions.iter() {
        grow(&mut bounds, point.into());
    }
    bounds
}

/// Returns the skeleton, if the model has a skin or a clip. Its bones have no humanoid roles until
/// [`find_roles`](super::find_roles) assigns them.
pub fn skeleton(model: &Model) -> Option<Skeleton> {
    if model.skins.is_empty() && model.clips.is_empty() {
        return None;
    }
    let rest = world_transforms(&model.nodes);
    let mut skeleton = Skeleton::default();
    skeleton.parameters.clone_from(&model.parameters);
    for (node, bind) in model.nodes.iter().zip(bind_pose(model, &rest)) {
        let mut bone = Bone::default();
        bone.name = node.name.clone();
        bone.parent = node.parent;
        bone.rest = node.transform.into();
        bone.bind = bind;
        skeleton.bones.push(bone);
    }
    let bounds: Vec<Bounds> = model.meshes.iter().map(mesh_bounds).collect();
    let lowest_skin = add_meshes(&mut skeleton.bones, model, &rest, &bounds);
    let [min, max] = model_bounds(model, &rest, &bounds).unwrap_or_default();
    skeleton.size = min.as_dvec3().distance(max.as_dvec3());
    skeleton.floor = if lowest_skin.is_finite() {
        lowest_skin
    } else if model.meshes.is_empty() {
        // Bones alone do not tell where the soles are, so the floor is assumed to be at the origin.
        0.0
    } else {
        f64::from(min.y)
    };
    Some(skeleton)
}

/// Returns the bounds of the meshes in the rest pose, or of the nodes if there are no meshes.
fn model_bounds(model: &Model, rest: &[DAffine3], mesh_bounds: &[Bounds]) -> Bounds {
    let mut bounds = None;
    for (node, to_model) in model.nodes.iter().zip(rest) {
        if let Some(instance) = &node.mesh
            && let Some(local_bounds) = mesh_bounds[instance.mesh as usize]
        {
            for corner in box_corners(local_bounds) {
                grow(&mut bounds, to_model.transform_point3(corner).as_vec3());
            }
        }
    }
    if bounds.is_none() {
        for to_model in rest {
            grow(&mut bounds, to_model.translation.as_vec3());
        }
    }
    bounds
}

/// Gives the bones their bounds and morph targets. Returns the height of the lowest skinned
/// vertex, which is infinite if there is none.
fn add_meshes(bones: &mut [Bone], model: &Model, rest: &[DAffine3], mesh_bounds: &[Bounds]) -> f64 {
    let mut lowest_skin = f64::INFINITY;
    let mut seen = std::collections::HashSet::new();
    for (index, node) in model.nodes.iter().enumerate() {
        let Some(instance) = &node.mesh else { continue };
        let Some(deform) = &instance.deform else {
            bones[index].influence_bounds = mesh_bounds[instance.mesh as usize];
            bones[index].dominant_bounds = mesh_bounds[instance.mesh as usize];
            continue;
        };
        let (mesh, deformation) = &model.deformables[deform.mesh as usize];
        // A mesh that only morphs is treated as skinned to its node.
        let mut rigid_skin = Skin::default();
        rigid_skin.joints.push((index as u32, DAffine3::IDENTITY));
        let skin = deform
            .skin
            .map_or(&rigid_skin, |skin| &model.skins[skin as usize]);
        let scale = skin
            .matrices(rest)
            .iter()
            .map(|joint| max_scale(&joint.matrix3))
            .fold(0.0, f64::max);
        let morphs = deformation.morphs.iter().zip(&deform.weights);
        bones[index].morphs = morphs
            .map(|(morph, &weight)| BoneMorph {
                name: morph.name.clone(),
                weight,
                max_displacement: max_displacement(morph) * scale as f32,
            })
            .collect();
        if deform.skin.is_none() {
            add_skin(bones, mesh, deformation, skin);
        } else if seen.insert((deform.mesh, deform.skin)) {
            lowest_skin = lowest_skin.min(add_skin(bones, mesh, deformation, skin));
        }
    }
    lowest_skin
}

/// Bounds how far a unit of weight moves a vertex, between any two of the morph's shapes.
fn max_displacement(morph: &Morph) -> f32 {
    let longest_offset = |offsets: &[cookhouse_formats::animation::MorphDelta]| {
        offsets
            .iter()
            .map(|offset| offset.position.length())
            .fold(0.0, f32::max)
    };
    let mut stops: Vec<_> = morph
        .shapes
        .iter()
        .map(|shape| (shape.at, longest_offset(&shape.offsets)))
        .chain([(0.0, 0.0)])
        .collect();
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    stops
        .array_windows()
        .filter(|[(from, _), (to, _)]| from < to)
        .map(|[(from, from_offset), (to, to_offset)]| (from_offset + to_offset) / (to - from))
        .fold(0.0, f32::max)
}

/// Grows the bounds of the joints that influence a mesh. Returns the height of its lowest vertex
/// in the bind pose.
fn add_skin(bones: &mut [Bone], mesh: &Mesh, deformation: &Deformation, skin: &Skin) -> f64 {
    let mut morph_extents = vec![Vec3::ZERO; mesh.positions.len()];
    for shape in deformation.morphs.iter().flat_map(|morph| &morph.shapes) {
        for offset in &shape.offsets {
            morph_extents[offset.vertex as usize] += offset.position.abs();
        }
    }
    let mut lowest = f64::INFINITY;
    for (vertex, &position) in mesh.positions.iter().enumerate() {
        let influences = deformation.influences_of(vertex);
        let strongest = influences
            .iter()
            .max_by(|a, b| a.weight.total_cmp(&b.weight));
        let dominant_joint = strongest.map_or(0, |influence| influence.joint);
        let mut add_to_joint = |joint| {
            let (node, to_bone) = &skin.joints[joint as usize];
            let bone = &mut bones[*node as usize];
            let point = to_bone.transform_point3(Vec3::from(position).as_dvec3());
            let extent = to_bone.matrix3.abs() * morph_extents[vertex].as_dvec3();
            grow(&mut bone.influence_bounds, (point - extent).as_vec3());
            grow(&mut bone.influence_bounds, (point + extent).as_vec3());
            if joint == dominant_joint {
                grow(&mut bone.dominant_bounds, point.as_vec3());
                lowest = lowest.min(bone.bind.transform_point3(point).y);
            }
        };
        for influence in influences {
            add_to_joint(influence.joint);
        }
        if influences.is_empty() {
            add_to_joint(0);
        }
    }
    lowest
}

/// Returns each node's transform to model space in the bind pose. Nodes that are in no skin keep
/// their saved transforms relative to their parents.
fn bind_pose(model: &Model, rest: &[DAffine3]) -> Vec<DAffine3> {
    let mut known: Vec<Option<DAffine3>> = vec![None; rest.len()];
    let mut skins: Vec<&Skin> = model.skins.iter().collect();
    // The first skin to place a joint wins, so the skins with the most joints go first.
    skins.sort_by_key(|skin| std::cmp::Reverse(skin.joints.len()));
    for skin in skins {
        // A skin whose inverse bind matrices are all the identity is not used for the bind pose.
        if skin
            .joints
            .iter()
            .any(|(_, to_bone)| *to_bone != DAffine3::IDENTITY)
        {
            bind_joints(model, rest, &authored_joints(skin), &mut known);
        }
    }
    let mut pose: Vec<DAffine3> = Vec::with_capacity(rest.len());
    for (node, known) in model.nodes.iter().zip(known) {
        let parent = node
            .parent
            .map_or(DAffine3::IDENTITY, |parent| pose[parent as usize]);
        pose.push(known.unwrap_or(parent * node.transform.affine()));
    }
    pose
}

/// A joint's node and its inverse bind matrix.
type Joint = (usize, DAffine3);

/// Returns the joints that come from the source file and whose matrices can be inverted.
fn authored_joints(skin: &Skin) -> Vec<Joint> {
    // The importers end a skin with a joint for the vertices that have none.
    let authored = match &skin.joints[..] {
        [authored @ .., (_, last)] if *last == DAffine3::IDENTITY => authored,
        all => all,
    };
    authored
        .iter()
        .filter(|(_, to_bone)| to_bone.inverse().is_finite())
        .map(|&(node, to_bone)| (node as usize, to_bone))
        .collect()
}

/// Returns the joint that has the most others below it. The skin's first joint is not a reliable
/// root, since it may be a foot's control, which can have any orientation.
fn root_joint(model: &Model, joints: &[Joint]) -> Option<Joint> {
    let mut joints_below = vec![0; model.nodes.len()];
    for &(node, _) in joints {
        joints_below[node] = 1;
    }
    for (index, node) in model.nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            joints_below[parent as usize] += joints_below[index];
        }
    }
    joints
        .iter()
        .copied()
        .min_by_key(|&(node, _)| (std::cmp::Reverse(joints_below[node]), node))
}

/// Fills in the bind transforms of one skin's joints, unless they are `known` already. A skin says
/// where its joints were relative to its mesh but not where the mesh was, so that is inferred.
fn bind_joints(model: &Model, rest: &[DAffine3], joints: &[Joint], known: &mut [Option<DAffine3>]) {
    let Some((root, to_root)) = root_joint(model, joints) else {
        return;
    };
    let mesh_at_rest = rest[root] * to_root;
    let magnitude = mesh_at_rest
        .to_cols_array()
        .iter()
        .fold(0.0, |max, element| element.abs().max(max));
    let tolerance = 1e-3 * magnitude;
    let is_bound_at_rest = joints
        .iter()
        .all(|&(node, to_bone)| (rest[node] * to_bone).abs_diff_eq(mesh_at_rest, tolerance));
    let from_earlier_skin = joints
        .iter()
        .find_map(|&(node, to_bone)| Some(known[node]? * to_bone));
    let mesh_to_model = match from_earlier_skin {
        Some(transform) => transform,
        None if is_bound_at_rest => mesh_at_rest,
        None => snap_to_axes(&mesh_at_rest),
    };
    let keeps_rest_pose = is_bound_at_rest && mesh_to_model == mesh_at_rest;
    for &(node, to_bone) in joints {
        let bind = if keeps_rest_pose {
            rest[node]
        } else {
            mesh_to_model * to_bone.inverse()
        };
        known[node].get_or_insert(bind);
    }
}

/// Guesses where a mesh was bound from where its root joint now puts it. The guess is rotated onto
/// the nearest coordinate axes. If that turns it by over a degree, the joint is taken to be posed,
/// and the guess is also moved to the origin.
fn snap_to_axes(mesh_to_model: &DAffine3) -> DAffine3 {
    let BoneTransform {
        translation,
        rotation,
        scale,
    } = BoneTransform::from_affine(mesh_to_model);
    let nearest_axis = |axis: DVec3| {
        let index = axis.abs().max_position();
        DVec3::AXES[index] * axis[index].signum()
    };
    let y = nearest_axis(rotation * DVec3::Y);
    let z = nearest_axis((rotation * DVec3::Z).reject_from_normalized(y));
    let aligned = DQuat::from_mat3(&DMat3::from_cols(y.cross(z), y, z));
    let is_posed = aligned.angle_between(rotation) > 1f64.to_radians();
    DAffine3::from_scale_rotation_translation(
        scale,
        aligned,
        if is_posed { DVec3::ZERO } else { translation },
    )
}
