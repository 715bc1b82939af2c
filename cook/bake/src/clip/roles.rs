//! Assigns humanoid roles to bones: the limbs by their names, and the trunk by where limbs meet.

use std::collections::BTreeMap;

use cookhouse_formats::animation::{Limb, Role, Side, Skeleton};
use cookhouse_formats::scene::Node;

use super::bone_names::{BodyPart, FINGERS, classify};

/// The bone that has each role.
type Roles = BTreeMap<Role, usize>;

/// Gives bones their roles, such as the hips or the left hand. `overrides` is the setting
/// `animation.bones`, which takes precedence. Returns a warning for each of its entries that is
/// ignored.
pub fn find_roles(skeleton: &mut Skeleton, nodes: &[Node], overrides: &str) -> Vec<String> {
    let mut roles = Roles::new();
    let mut warnings = Vec::new();
    for pair in overrides
        .split(',')
        .map(str::trim)
        .filter(|pair| !pair.is_empty())
    {
        match parse_override(skeleton, pair) {
            Ok((role, bone)) => {
                roles.insert(role, bone);
            }
            Err(why) => warnings.push(format!("`{pair}` in `animation.bones` is ignored: {why}")),
        }
    }
    let candidates = Candidates::find(skeleton, nodes, &roles);
    for side in Side::BOTH {
        assign_limbs(side, &candidates, &mut roles);
        assign_fingers(side, &candidates, &mut roles);
        remove_detached_limbs(skeleton, side, &mut roles);
    }
    assign_trunk(skeleton, &candidates, &mut roles);
    skeleton.roles = roles
        .into_iter()
        .map(|(role, bone)| (role, bone as u32))
        .collect();
    warnings
}

fn parse_override(skeleton: &Skeleton, pair: &str) -> Result<(Role, usize), String> {
    let (role, name) = pair.split_once('=').ok_or("it is not `role=bone`")?;
    let role = Role::try_from(role.trim().to_owned())?;
    let bone = skeleton
        .bones
        .iter()
        .position(|bone| bone.name == name.trim())
        .ok_or("no bone has that name")?;
    Ok((role, bone))
}

fn has_role(roles: &Roles, bone: usize) -> bool {
    roles.values().any(|&assigned| assigned == bone)
}

/// The bones whose names suggest each side and body part, with parents before children.
struct Candidates(BTreeMap<(Option<Side>, BodyPart), Vec<usize>>);

impl Candidates {
    /// Classifies the bones that have no role yet.
    fn find(skeleton: &Skeleton, nodes: &[Node], roles: &Roles) -> Self {
        let skin_of = |node: &Node| node.mesh.as_ref()?.deform.as_ref()?.skin;
        let is_skinned = nodes.iter().any(|node| skin_of(node).is_some());
        let mut candidates: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (bone, node) in nodes.iter().enumerate() {
            // The meshes of a skinned model are often named after the limbs that they cover.
            if (is_skinned && node.mesh.is_some()) || has_role(roles, bone) {
                continue;
            }
            if let Some(key) = classify(&node.name) {
                candidates.entry(key).or_default().push(bone);
            }
        }
        // Of several bones for one limb, those that move skin and their descendants are preferred.
        let skinned_bones =
            (0..nodes.len()).filter(|&bone| skeleton.bones[bone].influence_bounds.is_some());
        let is_preferred = skeleton.subtree_mask(skinned_bones);
        for bones in candidates.values_mut() {
            if bones.iter().any(|&bone| is_preferred[bone]) {
                bones.retain(|&bone| is_preferred[bone]);
            }
        }
        Self(candidates)
    }

    fn get(&self, side: Option<Side>, part: BodyPart) -> &[usize] {
        self.0.get(&(side, part)).map_or(&[], Vec::as_slice)
    }
}

/// Assigns one side's arm and leg, from exact names first and then from vaguer ones.
fn assign_limbs(side: Side, candidates: &Candidates, roles: &mut Roles) {
    use Limb::*;
    let named = |part| candidates.get(Some(side), part);
    // Pairs the limbs that have no bone yet with the bones that have no role yet, in the order of
    // both lists.
    let mut assign = |limbs: &[Limb], bones: &[usize]| {
        let open: Vec<Role> = limbs
            .iter()
            .map(|&limb| Role::Limb(side, limb))
            .filter(|role| !roles.contains_key(role))
            .collect();
        let free: Vec<usize> = bones
            .iter()
            .copied()
            .filter(|&bone| !has_role(roles, bone))
            .take(open.len())
            .collect();
        roles.extend(open.into_iter().zip(free));
    };
    for limb in [UpperArm, LowerArm, Hand, UpperLeg, LowerLeg, Foot, Toe] {
        assign(&[limb], named(BodyPart::Limb(limb)));
    }
    assign(&[Hand], named(BodyPart::Wrist));
    assign(&[UpperArm, LowerArm, Hand], named(BodyPart::Arm));
    // Some rigs name a bone after the joint at which it starts, so their last "shoulder" is the
    // upper arm.
    let shoulders = named(BodyPart::Limb(Shoulder));
    assign(&[UpperArm], &shoulders[shoulders.len().saturating_sub(1)..]);
    assign(&[Shoulder], shoulders);
    assign(&[UpperLeg, LowerLeg, Foot, Toe], named(BodyPart::Leg));
    assign(&[UpperLeg], named(BodyPart::Hip));
    // A second bone that is named as a foot is taken to be the toe.
    assign(&[Toe], named(BodyPart::Limb(Foot)));
}

fn assign_fingers(side: Side, candidates: &Candidates, roles: &mut Roles) {
    for finger in FINGERS {
        let bones = candidates.get(Some(side), BodyPart::Finger(finger));
        for (segment, &bone) in (0..3).zip(bones) {
            roles
                .entry(Role::Finger(side, finger, segment))
                .or_insert(bone);
        }
    }
}

/// Removes the role of a lower limb that is not a descendant of its upper limb.
fn remove_detached_limbs(skeleton: &Skeleton, side: Side, roles: &mut Roles) {
    use Limb::*;
    for (upper, lower) in [(UpperArm, LowerArm), (UpperLeg, LowerLeg), (Foot, Toe)] {
        let lower = Role::Limb(side, lower);
        if let Some(&upper_bone) = roles.get(&Role::Limb(side, upper))
            && let Some(&lower_bone) = roles.get(&lower)
            && skeleton.path(upper_bone, lower_bone).is_empty()
        {
            roles.remove(&lower);
        }
    }
}

fn assign_trunk(skeleton: &Skeleton, candidates: &Candidates, roles: &mut Roles) {
    let named = |part| candidates.get(None, part);
    let hips =
        common_ancestor(skeleton, roles, Limb::UpperLeg).or(named(BodyPart::Hip).first().copied());
    let chest = common_ancestor(skeleton, roles, Limb::UpperArm);
    let head = named(BodyPart::Head)
        .first()
        .or(named(BodyPart::Neck).last())
        .copied();
    for (role, bone) in [(Role::Hips, hips), (Role::Chest, chest), (Role::Head, head)] {
        if let Some(bone) = bone {
            roles.entry(role).or_insert(bone);
        }
    }
}

/// Returns the lowest common ancestor of the left and the right `limb`.
fn common_ancestor(skeleton: &Skeleton, roles: &Roles, limb: Limb) -> Option<usize> {
    let left = *roles.get(&Role::Limb(Side::Left, limb))?;
    let right = *roles.get(&Role::Limb(Side::Right, limb))?;
    // Parents precede their children, so this list is in descending order.
    let right_ancestors: Vec<usize> = skeleton.self_and_ancestors(right).collect();
    skeleton.self_and_ancestors(left).find(|bone| {
        right_ancestors
            .binary_search_by(|ancestor| bone.cmp(ancestor))
            .is_ok()
    })
}
