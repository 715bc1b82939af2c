//! A model's nodes as a skeleton: the pose that its skins were bound in, and the skin around each bone.

use cookhouse_formats::animation::{Bone, BoneMorph, Deformation, Local, Morph, Skeleton, Skin};
use cookhouse_formats::mesh::max_scale;
use cookhouse_formats::scene::{corners, world_transforms};
use cookhouse_importers::{Mesh, Model};
use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};

type Box3 = Option<[Vec3; 2]>;

fn grow(all: &mut Box3, point: Vec3) {
    *all = Some(all.map_or([point; 2], |[least, most]| {
        [least.min(point), most.max(point)]
    }));
}

fn box_of(mesh: &Mesh) -> Box3 {
    let mut all = None;
    for &point in mesh.positions.iter() {
        grow(&mut all, point.into());
    }
    all
}

/// The skeleton, without roles, if the model has a skin or a clip.
pub fn skeleton(model: &Model) -> Option<Skeleton> {
    if model.skins.is_empty() && model.clips.is_empty() {
        return None;
    }
    let rest = world_transforms(&model.nodes);
    let mut skeleton = Skeleton::default();
    for (node, bind) in model.nodes.iter().zip(binds(model, &rest)) {
        let mut bone = Bone::default();
        bone.name = node.name.clone();
        bone.parent = node.parent;
        bone.rest = node.transform.into();
        bone.bind = bind;
        skeleton.bones.push(bone);
    }
    let boxes: Vec<Box3> = model.meshes.iter().map(box_of).collect();
    let mut whole = None;
    let mut lowest_skin = f64::INFINITY;
    let mut seen = std::collections::HashSet::new();
    for (index, used) in model
        .nodes
        .iter()
        .enumerate()
        .filter_map(|(index, node)| Some((index, node.mesh.as_ref()?)))
    {
        let own = boxes[used.mesh as usize].into_iter().flat_map(corners);
        own.for_each(|corner| grow(&mut whole, rest[index].transform_point3(corner).as_vec3()));
        let Some(deform) = &used.deform else {
            (skeleton.bones[index].reach, skeleton.bones[index].flesh) =
                boxes[used.mesh as usize].map(|own| (own, own)).unzip();
            continue;
        };
        let (mesh, moves) = &model.deformables[deform.mesh as usize];
        let mut own = Skin::default();
        own.joints.push((index as u32, DAffine3::IDENTITY));
        let skin = deform.skin.map_or(&own, |skin| &model.skins[skin as usize]);
        let scale = skin
            .matrices(&rest)
            .iter()
            .map(|joint| max_scale(&joint.matrix3))
            .fold(0.0, f64::max);
        let morph = |(morph, &weight): (&Morph, _)| BoneMorph {
            name: morph.name.clone(),
            weight,
            reach: reach_of(morph) * scale as f32,
        };
        skeleton.bones[index].morphs = moves
            .morphs
            .iter()
            .zip(&deform.weights)
            .map(morph)
            .collect();
        if deform.skin.is_none() || seen.insert((deform.mesh, deform.skin)) {
            let lowest = add_skin(&mut skeleton.bones, mesh, moves, skin);
            lowest_skin = lowest_skin.min(deform.skin.map_or(f64::INFINITY, |_| lowest));
        }
    }
    if whole.is_none() {
        for bone in rest.iter() {
            grow(&mut whole, bone.translation.as_vec3());
        }
    }
    let [least, most] = whole.unwrap_or_default();
    skeleton.size = least.as_dvec3().distance(most.as_dvec3());
    // Bones alone do not tell where the soles are, and such files stand on their origin.
    let lowest = if model.meshes.is_empty() {
        0.0
    } else {
        f64::from(least.y)
    };
    skeleton.floor = if lowest_skin.is_finite() {
        lowest_skin
    } else {
        lowest
    };
    Some(skeleton)
}

/// The farthest that a unit of weight moves a vertex, on any of the morph's lines.
fn reach_of(morph: &Morph) -> f32 {
    let length = |offsets: &[cookhouse_formats::animation::Offset]| {
        offsets
            .iter()
            .map(|offset| offset.position.length())
            .fold(0.0, f32::max)
    };
    let mut stops: Vec<_> = morph
        .shapes
        .iter()
        .map(|shape| (shape.at, length(&shape.offsets)))
        .chain([(0.0, 0.0)])
        .collect();
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    stops
        .array_windows()
        .filter(|[a, b]| a.0 < b.0)
        .map(|[a, b]| (a.1 + b.1) / (b.0 - a.0))
        .fold(0.0, f32::max)
}

/// Grows the boxes of the joints that pull a mesh, and returns the height of its lowest vertex as it was bound.
fn add_skin(bones: &mut [Bone], mesh: &Mesh, moves: &Deformation, skin: &Skin) -> f64 {
    let mut swell = vec![Vec3::ZERO; mesh.positions.len()];
    let offsets = moves
        .morphs
        .iter()
        .flat_map(|morph| &morph.shapes)
        .flat_map(|shape| &shape.offsets);
    offsets.for_each(|offset| swell[offset.vertex as usize] += offset.position.abs());
    let mut lowest = f64::INFINITY;
    for (vertex, &point) in mesh.positions.iter().enumerate() {
        let pulls = moves.influences_of(vertex);
        let hardest = pulls
            .iter()
            .max_by(|a, b| a.weight.total_cmp(&b.weight))
            .map_or(0, |pull| pull.joint);
        for joint in pulls
            .iter()
            .map(|pull| pull.joint)
            .chain(pulls.is_empty().then_some(0))
        {
            let (node, to_bone) = &skin.joints[joint as usize];
            let bone = &mut bones[*node as usize];
            let point = to_bone.transform_point3(Vec3::from(point).as_dvec3());
            let swell = to_bone.matrix3.abs() * swell[vertex].as_dvec3();
            for end in [point - swell, point + swell].iter() {
                grow(&mut bone.reach, end.as_vec3());
            }
            if joint == hardest {
                grow(&mut bone.flesh, point.as_vec3());
                lowest = lowest.min(bone.bind.transform_point3(point).y);
            }
        }
    }
    lowest
}

/// Each node's map to the model in the bind pose. A skin says where its joints were against its mesh, but not
/// where that mesh was, so that is inferred. Other nodes hang from their parents as they were saved.
fn binds(model: &Model, rest: &[DAffine3]) -> Vec<DAffine3> {
    let mut known: Vec<Option<DAffine3>> = vec![None; rest.len()];
    let mut skins: Vec<&Skin> = model.skins.iter().collect();
    skins.sort_by_key(|skin| std::cmp::Reverse(skin.joints.len()));
    let is_real = |&&(_, to_bone): &&(u32, DAffine3)| to_bone.inverse().is_finite();
    for skin in skins.into_iter().filter(|skin| {
        skin.joints
            .iter()
            .any(|joint| joint.1 != DAffine3::IDENTITY)
    }) {
        // The importers end a skin with a joint for the vertices that have none.
        let listed = skin.joints.len()
            - usize::from(
                skin.joints
                    .last()
                    .is_some_and(|last| last.1 == DAffine3::IDENTITY),
            );
        let joints = || {
            skin.joints[..listed]
                .iter()
                .filter(is_real)
                .map(|&(node, to_bone)| (node as usize, to_bone))
        };
        // The top one carries the most others. A foot's control, which may be listed first, can be turned any way.
        let mut carried = vec![0; rest.len()];
        for (node, _) in joints() {
            carried[node] = 1;
        }
        for (node, own) in model.nodes.iter().enumerate().rev() {
            if let Some(parent) = own.parent {
                carried[parent as usize] += carried[node];
            }
        }
        let top = joints().min_by_key(|&(node, _)| (std::cmp::Reverse(carried[node]), node));
        let Some(top) = top.map(|(node, to_bone)| rest[node] * to_bone) else {
            continue;
        };
        let near = 1e-3
            * top
                .to_cols_array()
                .iter()
                .fold(0.0, |most, own| own.abs().max(most));
        let is_at_rest =
            joints().all(|(node, to_bone)| (rest[node] * to_bone).abs_diff_eq(top, near));
        let anchored = joints().find_map(|(node, to_bone)| Some(known[node]? * to_bone));
        let mesh = anchored.unwrap_or_else(|| if is_at_rest { top } else { upright(&top) });
        for (node, to_bone) in joints() {
            known[node].get_or_insert(if is_at_rest && mesh == top {
                rest[node]
            } else {
                mesh * to_bone.inverse()
            });
        }
    }
    let mut binds: Vec<DAffine3> = Vec::with_capacity(rest.len());
    for (node, known) in model.nodes.iter().zip(known) {
        let above = node
            .parent
            .map_or(DAffine3::IDENTITY, |parent| binds[parent as usize]);
        binds.push(known.unwrap_or(above * node.transform.affine()));
    }
    binds
}

/// Where a mesh was bound, from where its top joint now carries it: along the nearest axes, and at the origin if
/// that joint has been posed.
fn upright(carried: &DAffine3) -> DAffine3 {
    let Local {
        translation,
        rotation,
        scale,
    } = Local::of(carried);
    let nearest = |axis: DVec3| {
        let lane = axis.abs().max_position();
        DVec3::AXES[lane] * axis[lane].signum()
    };
    let y = nearest(rotation * DVec3::Y);
    let z = nearest((rotation * DVec3::Z).reject_from_normalized(y));
    let square = DQuat::from_mat3(&DMat3::from_cols(y.cross(z), y, z));
    let is_posed = square.angle_between(rotation) > 1f64.to_radians();
    DAffine3::from_scale_rotation_translation(
        scale,
        square,
        if is_posed { DVec3::ZERO } else { translation },
    )
}
