//! Attaches characters to rigs, with the clips that were retargeted for them.
//!
//! A *rig* is one placed copy of a model's skeleton, with the clips that it can play.

use std::ops::Range;

use cookhouse_formats::animation::Character;

use super::assembler::Assembler;
use crate::build::asset_kinds::AssetKind;
use crate::build::steps::CharacterId;

/// Gives the character to the rig of the model that was placed last.
pub(super) fn attach_to_last_rig(assembler: &mut Assembler, character: Character, id: CharacterId) {
    let Some(mut rig) = assembler.manifest.scene.rigs.pop() else {
        return;
    };
    rig.character = Some(character.into());
    rig.clips = character_clips(assembler, id, rig.clips);
    assembler.manifest.scene.rigs.push(rig);
}

/// A rig's clips are one range in the pack's list of clips. A character with retargeted clips gets
/// a new range, which lists the retargeted clips and then repeats its model's clips.
fn character_clips(
    assembler: &mut Assembler,
    id: CharacterId,
    model_clips: Range<u32>,
) -> Range<u32> {
    let Some(retargeted) = assembler.cooked.retargeted_clips.get(&id) else {
        return model_clips;
    };
    if let Some(range) = assembler.character_clips.get(&id) {
        return range.clone();
    }
    let first = assembler.assets.next_index(AssetKind::Clip);
    for (name, key) in retargeted.values() {
        assembler.push(AssetKind::Clip, name.clone(), *key);
    }
    for index in model_clips {
        let clip = assembler.assets.list(AssetKind::Clip)[index as usize].clone();
        assembler
            .assets
            .push(AssetKind::Clip, clip.name, clip.artefact);
    }
    let range = first..assembler.assets.next_index(AssetKind::Clip);
    assembler.character_clips.insert(id, range.clone());
    range
}
