//! Warns of the characters that a game shows and its fonts lack.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use cookhouse_authoring::WarningKind;
use cookhouse_formats::game::{Font, Theme};
use cookhouse_formats::pack::Manifest;

use crate::build::planning::Plan;
use crate::build::storage::TieredCache;
use crate::build::warnings::Warning;

/// The most characters that one warning lists.
const MAX_LISTED: usize = 10;

/// Returns a warning for each scene and font, and for each line of a script, with missing
/// characters.
pub(super) fn check(plan: &Plan, manifest: &Manifest, cache: &TieredCache) -> Result<Vec<Warning>> {
    let Some(pack_game) = manifest
        .scene
        .game
        .as_ref()
        .filter(|game| game.shows_text())
    else {
        return Ok(Vec::new());
    };
    let mut fonts = BTreeMap::new();
    // The order is reversed so that, of several fonts with one name, the first is kept.
    for asset in manifest.fonts.iter().rev() {
        fonts.insert(
            asset.name.as_str(),
            Font::open(&cache.bytes(&asset.artefact)?.as_slice())?,
        );
    }
    let Some(default) = manifest.fonts.first() else {
        return Ok(Vec::new());
    };
    let font_of = |name: Option<&String>| {
        name.filter(|name| fonts.contains_key(name.as_str()))
            .unwrap_or(&default.name)
            .clone()
    };

    let mut warnings = Vec::new();
    let mut used_fonts = BTreeSet::new();
    for scene in &plan.scenes {
        let Some(planned) = &scene.game else { continue };
        let mut texts = vec![(font_of(pack_game.theme.font.as_ref()), &planned.game.name)];
        let mut themes: HashMap<&String, Theme> = HashMap::new();
        for element in &planned.game.elements {
            let parent = element.parent.as_ref().and_then(|name| themes.get(name));
            let theme = element.theme.inheriting(parent.unwrap_or(&pack_game.theme));
            if let Some(text) = &element.text {
                texts.push((font_of(theme.font.as_ref()), text));
            }
            themes.insert(&element.name, theme);
        }
        for label in planned
            .game
            .entities
            .iter()
            .flat_map(|entity| &entity.label)
        {
            texts.push((
                font_of(label.font.as_ref().or(pack_game.theme.font.as_ref())),
                &label.text,
            ));
        }
        let mut missing: BTreeMap<String, BTreeSet<char>> = BTreeMap::new();
        for (font, text) in texts {
            let lacking = text
                .chars()
                .filter(|&character| lacks(&fonts[font.as_str()], character));
            missing.entry(font.clone()).or_default().extend(lacking);
        }
        for (font, characters) in missing {
            if !characters.is_empty() {
                let message = format!("the font `{font}` lacks {}", list_characters(&characters));
                warnings.push(Warning::about(
                    &scene.path,
                    WarningKind::MissingGlyphs,
                    message,
                ));
            }
            used_fonts.insert(font);
        }
    }

    warnings.extend(script_warnings(plan, &fonts, &used_fonts));
    Ok(warnings)
}

/// A script's text may be shown in any interface element, and so in any font. A character is
/// therefore certainly missing only if every font in use lacks it.
fn script_warnings(
    plan: &Plan,
    fonts: &BTreeMap<&str, Font>,
    used_fonts: &BTreeSet<String>,
) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let names = Vec::from_iter(used_fonts.iter().map(|name| format!("`{name}`"))).join(" and ");
    let subject = if used_fonts.len() == 1 {
        format!("the font {names} lacks")
    } else {
        format!("the fonts {names} lack")
    };
    for script in plan
        .scenes
        .iter()
        .flat_map(|scene| &scene.game)
        .flat_map(|planned| &planned.scripts)
    {
        let mut by_line: BTreeMap<usize, BTreeSet<char>> = BTreeMap::new();
        for (&character, &line) in &script.characters {
            if used_fonts
                .iter()
                .all(|name| lacks(&fonts[name.as_str()], character))
            {
                by_line.entry(line).or_default().insert(character);
            }
        }
        for (line, characters) in by_line {
            let message = format!("line {line}: {subject} {}", list_characters(&characters));
            warnings.push(Warning::about(
                &script.path,
                WarningKind::MissingGlyphs,
                message,
            ));
        }
    }
    warnings
}

/// Whether the font would draw its fallback glyph for a character. Control characters are never
/// drawn, so they are never missing.
fn lacks(font: &Font, character: char) -> bool {
    !character.is_control() && font.glyph(character).character != character
}

fn list_characters(characters: &BTreeSet<char>) -> String {
    let name = |&character: &char| format!("`{character}` (U+{:04X})", u32::from(character));
    let names: Vec<String> = characters.iter().take(MAX_LISTED).map(name).collect();
    match characters.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}
