//! The panel's section for picking, scrubbing and blending clips. It only edits settings.

use std::collections::BTreeSet;

use cookhouse_formats::animation::find_clip;
use cookhouse_settings::{AnimationSettings, PlayerSettings};
use cookhouse_world::World;
use egui::{ComboBox, Grid, Slider, Ui};

pub(super) fn show_clips(ui: &mut Ui, world: &World, settings: &mut PlayerSettings) {
    Grid::new("clips").show(ui, |ui| clip_rows(ui, world, &mut settings.animation));
    ui.checkbox(&mut settings.debug.skeleton, "Show the skeleton");
}

fn clip_rows(ui: &mut Ui, world: &World, settings: &mut AnimationSettings) {
    let mut models: BTreeSet<&str> = world.clip_lists().map(|list| list.model).collect();
    models.remove("");
    name_picker_row(
        ui,
        "model",
        &mut settings.model,
        "all",
        &Vec::from_iter(models),
    );

    let mut clips = Vec::new();
    for list in world.clip_lists() {
        if settings.model.is_empty() || list.model == settings.model {
            clips.extend(list.clips);
        }
    }
    clips.sort_by_key(|&(name, _)| name);
    clips.dedup_by_key(|&mut (name, _)| name);
    let names: Vec<&str> = clips.iter().map(|&(name, _)| name).collect();
    name_picker_row(ui, "clip", &mut settings.clip, "the scene's", &names);
    if settings.clip.is_empty() {
        return;
    }
    let Some(picked) = find_clip(&names, &settings.clip) else {
        return;
    };

    let (_, time_range) = clips[picked];
    time_row(ui, &mut settings.time, time_range);
    name_picker_row(ui, "blend with", &mut settings.blend_clip, "none", &names);
    ui.label("share");
    let is_blending = !settings.blend_clip.is_empty();
    ui.add_enabled(is_blending, Slider::new(&mut settings.blend, 0.0..=1.0));
    ui.end_row();
}

/// A row that picks one of `names`, or the empty string, which is shown as `empty_label`.
fn name_picker_row(
    ui: &mut Ui,
    label: &str,
    picked: &mut String,
    empty_label: &str,
    names: &[&str],
) {
    ui.label(label);
    let shown = if picked.is_empty() {
        empty_label
    } else {
        picked.as_str()
    };
    ComboBox::from_id_salt(label)
        .selected_text(shown.to_owned())
        .show_ui(ui, |ui| {
            ui.selectable_value(picked, String::new(), empty_label);
            for &name in names {
                ui.selectable_value(picked, name.to_owned(), name);
            }
        });
    ui.end_row();
}

/// A row that plays the clip, or pauses it at `paused_at` and scrubs it.
fn time_row(ui: &mut Ui, paused_at: &mut Option<f32>, [start, end]: [f32; 2]) {
    ui.label("time");
    ui.horizontal(|ui| {
        let mut is_playing = paused_at.is_none();
        let mut time = paused_at.unwrap_or(start);
        let was_toggled = ui.checkbox(&mut is_playing, "play").changed();
        let was_scrubbed = ui
            .add(Slider::new(&mut time, start..=end).suffix(" s"))
            .changed();
        if was_scrubbed {
            *paused_at = Some(time);
        } else if was_toggled {
            *paused_at = if is_playing { None } else { Some(time) };
        }
    });
    ui.end_row();
}
