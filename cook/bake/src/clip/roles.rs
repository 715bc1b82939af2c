//! What each bone means: limbs from the words in their names, and the trunk from where the limbs meet.

use std::collections::BTreeMap;

use cookhouse_formats::animation::{Finger, Limb, Role, Side, Skeleton};
use cookhouse_formats::scene::Node;

/// Words of bones that steer or correct others.
const HELPERS: [&str; 17] = [
    "ik",
    "ctrl",
    "control",
    "pole",
    "target",
    "twist",
    "roll",
    "end",
    "nub",
    "tip",
    "top",
    "mch",
    "heel",
    "palm",
    "metacarpal",
    "share",
    "handslot",
];

/// What a name says, before the hierarchy is looked at.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Meaning {
    Is(Limb),
    Digit(Finger),
    Wrist,
    /// Some part of an arm.
    Arm,
    Leg,
    Hip,
    Head,
    Neck,
}

/// The first whose text is in a name decides.
const MEANINGS: &[(&[&str], Meaning)] = &[
    (&["toe", "ball"], Meaning::Is(Limb::Toe)),
    (&["thumb"], Meaning::Digit(Finger::Thumb)),
    (&["index"], Meaning::Digit(Finger::Index)),
    (&["middle"], Meaning::Digit(Finger::Middle)),
    (&["ring"], Meaning::Digit(Finger::Ring)),
    (
        &["pinky", "pinkie", "little"],
        Meaning::Digit(Finger::Little),
    ),
    (&["foot", "ankle"], Meaning::Is(Limb::Foot)),
    (
        &["thigh", "upleg", "upperleg", "legupper", "femur"],
        Meaning::Is(Limb::UpperLeg),
    ),
    (
        &[
            "calf", "shin", "knee", "lowleg", "lowerleg", "leglower", "tibia",
        ],
        Meaning::Is(Limb::LowerLeg),
    ),
    (
        &["clavicle", "collar", "shoulder"],
        Meaning::Is(Limb::Shoulder),
    ),
    (
        &["uparm", "upperarm", "armupper", "humerus"],
        Meaning::Is(Limb::UpperArm),
    ),
    (
        &["forearm", "lowarm", "lowerarm", "armlower", "elbow"],
        Meaning::Is(Limb::LowerArm),
    ),
    (&["hand"], Meaning::Is(Limb::Hand)),
    (&["wrist"], Meaning::Wrist),
    (&["arm"], Meaning::Arm),
    (&["leg"], Meaning::Leg),
    (&["hip"], Meaning::Hip),
    (&["head"], Meaning::Head),
    (&["neck"], Meaning::Neck),
];

/// A name's words in lower case, without its namespace and its numbers.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name
        .rsplit([':', '|'])
        .next()
        .unwrap_or_default()
        .chars()
        .collect();
    let mut spaced = String::new();
    for (at, letter) in letters.iter().enumerate() {
        let is_lower = |at: usize| letters.get(at).is_some_and(|own| own.is_lowercase());
        if !letter.is_alphabetic()
            || (letter.is_uppercase() && (is_lower(at.wrapping_sub(1)) || is_lower(at + 1)))
        {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase().filter(|own| own.is_alphabetic()));
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

fn meaning(name: &str) -> Option<(Option<Side>, Meaning)> {
    let words = words(name);
    if words.iter().any(|word| HELPERS.contains(&word.as_str())) {
        return None;
    }
    let is = |letter: &str, whole: &str| {
        words
            .iter()
            .any(|word| word == letter || word.starts_with(whole))
    };
    let side = is("l", "left")
        .then_some(Side::Left)
        .or(is("r", "right").then_some(Side::Right));
    // A text counts from the start of a word, so that `spring` has no `ring` and `armour` is no `arm`.
    let words: Vec<&str> = words
        .iter()
        .map(|word| word.trim_start_matches("left").trim_start_matches("right"))
        .collect();
    let has = |text: &&str| {
        let runs = (0..words.len())
            .flat_map(|first| (first..words.len().min(first + 2)).map(move |last| first..=last));
        runs.map(|run| words[run].concat()).any(|run| {
            ["", "s", "base"]
                .iter()
                .any(|end| run.strip_suffix(end) == Some(text))
        })
    };
    // 3ds Max numbers its fingers from 0 at the thumb.
    let number = name
        .to_lowercase()
        .split_once("finger")
        .and_then(|(_, rest)| rest.chars().next()?.to_digit(5));
    let fingers = [
        Finger::Thumb,
        Finger::Index,
        Finger::Middle,
        Finger::Ring,
        Finger::Little,
    ];
    let named = MEANINGS
        .iter()
        .find(|(texts, _)| texts.iter().any(has))
        .map(|row| row.1);
    Some((
        side,
        named.or(number.map(|number| Meaning::Digit(fingers[number as usize])))?,
    ))
}

/// Gives bones their roles. `given` is the setting `animation.bones`, and wins. Returns what is wrong in it.
pub fn find_roles(skeleton: &mut Skeleton, nodes: &[Node], given: &str) -> Vec<String> {
    let mut roles = BTreeMap::new();
    let mut faults = Vec::new();
    for pair in given
        .split(',')
        .map(str::trim)
        .filter(|pair| !pair.is_empty())
    {
        let read = || {
            let (role, name) = pair.split_once('=').ok_or("it is not `role=bone`")?;
            let bone = skeleton
                .bones
                .iter()
                .position(|bone| bone.name == name.trim());
            Ok::<_, String>((
                Role::try_from(role.trim().to_owned())?,
                bone.ok_or("no bone has that name")?,
            ))
        };
        match read() {
            Ok((role, bone)) => _ = roles.insert(role, bone),
            Err(why) => faults.push(format!("`{pair}` in `animation.bones` is ignored: {why}")),
        }
    }
    // The meshes of a skinned model are often named after the limbs that they cover.
    let is_skinned = nodes
        .iter()
        .filter_map(|node| node.mesh.as_ref()?.deform.as_ref()?.skin)
        .next()
        .is_some();
    let mut named: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (bone, node) in nodes
        .iter()
        .enumerate()
        .filter(|(_, node)| !is_skinned || node.mesh.is_none())
    {
        if let Some(key) = meaning(&node.name).filter(|_| !roles.values().any(|&own| own == bone)) {
            named.entry(key).or_default().push(bone);
        }
    }
    // Where a rig has several bones for one limb, those that move skin count, with what hangs from them.
    let fleshed =
        skeleton.below((0..nodes.len()).filter(|&bone| skeleton.bones[bone].reach.is_some()));
    for bones in named
        .values_mut()
        .filter(|bones| bones.iter().any(|&bone| fleshed[bone]))
    {
        bones.retain(|&bone| fleshed[bone]);
    }
    for side in Side::BOTH {
        add_side(
            skeleton,
            side,
            &|meaning| named.get(&(Some(side), meaning)).map_or(&[], Vec::as_slice),
            &mut roles,
        );
    }
    let meeting = |limb| {
        let [left, right] = Side::BOTH.map(|side| roles.get(&Role::Limb(side, limb)).copied());
        let above_right: Vec<usize> = skeleton.upwards(right?).collect();
        skeleton
            .upwards(left?)
            .find(|bone| above_right.binary_search_by(|own| bone.cmp(own)).is_ok())
    };
    let middle = |meaning| named.get(&(None, meaning)).map_or(&[][..], Vec::as_slice);
    let trunk = [
        (
            Role::Hips,
            meeting(Limb::UpperLeg).or(middle(Meaning::Hip).first().copied()),
        ),
        (Role::Chest, meeting(Limb::UpperArm)),
        (
            Role::Head,
            middle(Meaning::Head)
                .first()
                .or(middle(Meaning::Neck).last())
                .copied(),
        ),
    ];
    for (role, bone) in trunk {
        if let Some(bone) = bone {
            _ = roles.entry(role).or_insert(bone);
        }
    }
    skeleton.roles = roles
        .into_iter()
        .map(|(role, bone)| (role, bone as u32))
        .collect();
    faults
}

fn add_side<'a>(
    skeleton: &Skeleton,
    side: Side,
    named: &dyn Fn(Meaning) -> &'a [usize],
    roles: &mut BTreeMap<Role, usize>,
) {
    use Limb::*;
    let mut fill = |limbs: &[Limb], bones: &[usize]| {
        let open: Vec<Role> = limbs
            .iter()
            .map(|&limb| Role::Limb(side, limb))
            .filter(|role| !roles.contains_key(role))
            .collect();
        let free: Vec<usize> = bones
            .iter()
            .copied()
            .filter(|bone| !roles.values().any(|own| own == bone))
            .take(4)
            .collect();
        roles.extend(open.into_iter().zip(free));
    };
    for limb in [UpperArm, LowerArm, Hand, UpperLeg, LowerLeg, Foot, Toe] {
        fill(&[limb], named(Meaning::Is(limb)));
    }
    let shoulders = named(Meaning::Is(Shoulder));
    fill(&[Hand], named(Meaning::Wrist));
    fill(&[UpperArm, LowerArm, Hand], named(Meaning::Arm));
    fill(&[UpperArm], &shoulders[shoulders.len().saturating_sub(1)..]);
    fill(&[Shoulder], shoulders);
    fill(&[UpperLeg, LowerLeg, Foot, Toe], named(Meaning::Leg));
    fill(&[UpperLeg], named(Meaning::Hip));
    fill(&[Toe], named(Meaning::Is(Foot)));
    for finger in [
        Finger::Thumb,
        Finger::Index,
        Finger::Middle,
        Finger::Ring,
        Finger::Little,
    ] {
        for (segment, &bone) in (0..3).zip(named(Meaning::Digit(finger))) {
            roles
                .entry(Role::Finger(side, finger, segment))
                .or_insert(bone);
        }
    }
    for pair in [[UpperArm, LowerArm], [UpperLeg, LowerLeg], [Foot, Toe]] {
        let [upper, lower] = pair.map(|limb| Role::Limb(side, limb));
        if roles
            .get(&upper)
            .zip(roles.get(&lower))
            .is_some_and(|(&top, &end)| skeleton.path(top, end).is_empty())
        {
            roles.remove(&lower);
        }
    }
}
