//! Humanoid bone roles, which are independent of a rig's bone names.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The character's own left or right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    /// Left first, as in every pair.
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];
}

/// A bone of an arm or a leg.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Limb {
    Shoulder,
    UpperArm,
    LowerArm,
    Hand,
    UpperLeg,
    LowerLeg,
    Foot,
    Toe,
}

/// A finger, which has up to three segments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Finger {
    Thumb,
    Index,
    Middle,
    Ring,
    Little,
}

/// A bone's role in a humanoid body. Files give it by name, such as `left_upper_arm` or
/// `right_index_2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum Role {
    /// The bone that the legs and the spine hang from.
    Hips,
    /// The bone that the arms hang from.
    Chest,
    /// The head.
    Head,
    /// Part of an arm or a leg.
    Limb(Side, Limb),
    /// A segment of a finger, from 0 at the hand.
    Finger(Side, Finger, u8),
}

impl Role {
    /// Returns every role, with parents before their children.
    pub fn all() -> impl Iterator<Item = Self> {
        use {Finger::*, Limb::*};
        let mut roles = vec![Self::Hips, Self::Chest, Self::Head];
        for side in Side::BOTH {
            for limb in [
                Shoulder, UpperArm, LowerArm, Hand, UpperLeg, LowerLeg, Foot, Toe,
            ] {
                roles.push(Self::Limb(side, limb));
            }
            for finger in [Thumb, Index, Middle, Ring, Little] {
                roles.extend((0..3).map(|segment| Self::Finger(side, finger, segment)));
            }
        }
        roles.into_iter()
    }

    /// The role of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|role| role.to_string() == name)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let words = match self {
            // The replacements split `UpperArm`, `LowerArm`, `UpperLeg` and `LowerLeg` into two
            // words.
            Self::Limb(side, limb) => format!("{side:?}_{limb:?}")
                .replace("rArm", "r_arm")
                .replace("rLeg", "r_leg"),
            Self::Finger(side, finger, segment) => format!("{side:?}_{finger:?}_{}", segment + 1),
            other => format!("{other:?}"),
        };
        f.write_str(&words.to_lowercase())
    }
}

impl From<Role> for String {
    fn from(role: Role) -> Self {
        role.to_string()
    }
}

impl TryFrom<String> for Role {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Self::named(&name).ok_or_else(|| {
            let names: Vec<String> = Self::all().map(String::from).collect();
            let nearest =
                crate::text::nearest(&name, names.iter().map(String::as_str)).unwrap_or_default();
            format!("no role is named `{name}`; the nearest is `{nearest}`")
        })
    }
}
