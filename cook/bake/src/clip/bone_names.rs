//! Reads the side and the body part from a bone's name, in the conventions of common rigs.

use cookhouse_formats::animation::{Finger, Limb, Side};

/// The fingers from the thumb outwards.
pub(super) const FINGERS: [Finger; 5] = [
    Finger::Thumb,
    Finger::Index,
    Finger::Middle,
    Finger::Ring,
    Finger::Little,
];

/// These words mark bones that only control or correct other bones.
const HELPER_WORDS: [&str; 17] = [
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

/// The body part that a name suggests, before the hierarchy is considered.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum BodyPart {
    Limb(Limb),
    Finger(Finger),
    Wrist,
    /// The name says that the bone is in an arm, but not where.
    Arm,
    /// The name says that the bone is in a leg, but not where.
    Leg,
    Hip,
    Head,
    Neck,
}

/// The first row with a keyword that occurs in a name decides its body part.
const KEYWORDS: &[(&[&str], BodyPart)] = &[
    (&["toe", "ball"], BodyPart::Limb(Limb::Toe)),
    (&["thumb"], BodyPart::Finger(Finger::Thumb)),
    (&["index"], BodyPart::Finger(Finger::Index)),
    (&["middle"], BodyPart::Finger(Finger::Middle)),
    (&["ring"], BodyPart::Finger(Finger::Ring)),
    (
        &["pinky", "pinkie", "little"],
        BodyPart::Finger(Finger::Little),
    ),
    (&["foot", "ankle"], BodyPart::Limb(Limb::Foot)),
    (
        &["thigh", "upleg", "upperleg", "legupper", "femur"],
        BodyPart::Limb(Limb::UpperLeg),
    ),
    (
        &[
            "calf", "shin", "knee", "lowleg", "lowerleg", "leglower", "tibia",
        ],
        BodyPart::Limb(Limb::LowerLeg),
    ),
    (
        &["clavicle", "collar", "shoulder"],
        BodyPart::Limb(Limb::Shoulder),
    ),
    (
        &["uparm", "upperarm", "armupper", "humerus"],
        BodyPart::Limb(Limb::UpperArm),
    ),
    (
        &["forearm", "lowarm", "lowerarm", "armlower", "elbow"],
        BodyPart::Limb(Limb::LowerArm),
    ),
    (&["hand"], BodyPart::Limb(Limb::Hand)),
    (&["wrist"], BodyPart::Wrist),
    (&["arm"], BodyPart::Arm),
    (&["leg"], BodyPart::Leg),
    (&["hip"], BodyPart::Hip),
    (&["head"], BodyPart::Head),
    (&["neck"], BodyPart::Neck),
];

/// Splits a name into lower-case words, without its namespace and its numbers.
fn split_words(name: &str) -> Vec<String> {
    let local_name = name.rsplit([':', '|']).next().unwrap_or_default();
    let letters: Vec<char> = local_name.chars().collect();
    let is_lowercase = |index: usize| {
        letters
            .get(index)
            .is_some_and(|letter| letter.is_lowercase())
    };
    let mut spaced = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let starts_word = letter.is_uppercase()
            && (is_lowercase(index.wrapping_sub(1)) || is_lowercase(index + 1));
        if !letter.is_alphabetic() || starts_word {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase().filter(|lower| lower.is_alphabetic()));
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Returns the side, if the name gives one, and the body part.
pub(super) fn classify(name: &str) -> Option<(Option<Side>, BodyPart)> {
    let words = split_words(name);
    if words
        .iter()
        .any(|word| HELPER_WORDS.contains(&word.as_str()))
    {
        return None;
    }
    let mentions_side = |initial: &str, side: &str| {
        words
            .iter()
            .any(|word| word == initial || word.starts_with(side))
    };
    let side = if mentions_side("l", "left") {
        Some(Side::Left)
    } else if mentions_side("r", "right") {
        Some(Side::Right)
    } else {
        None
    };
    let words: Vec<&str> = words
        .iter()
        .map(|word| word.trim_start_matches("left").trim_start_matches("right"))
        .collect();
    for (keywords, part) in KEYWORDS {
        if keywords.iter().any(|keyword| has_keyword(&words, keyword)) {
            return Some((side, *part));
        }
    }
    // No keyword matched, which leaves only names such as `Finger01`.
    Some((side, BodyPart::Finger(numbered_finger(name)?)))
}

/// Returns whether one word, or two in a row, spell the keyword. Only whole words count, so that
/// `spring` is not a `ring` and `armour` is not an `arm`.
fn has_keyword(words: &[&str], keyword: &str) -> bool {
    words
        .windows(1)
        .chain(words.windows(2))
        .any(|run| matches!(run.concat().strip_prefix(keyword), Some("" | "s" | "base")))
}

/// Reads names from 3ds Max, which numbers the fingers from 0 at the thumb.
fn numbered_finger(name: &str) -> Option<Finger> {
    let name = name.to_lowercase();
    let (_, rest) = name.split_once("finger")?;
    let number = rest.chars().next()?.to_digit(FINGERS.len() as u32)?;
    Some(FINGERS[number as usize])
}
