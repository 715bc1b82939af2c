//! The panel's section for picking, scrubbing and blending clips. It only edits settings.

use std::collections::BTreeSet;

use cookhouse_formats::animation::find_clip;
use cookhouse_formats::settings::PlayerSettings;
use cookhouse_world::World;
use egui::{ComboBox, Grid, Slider, Ui};

/// A row that picks one of `names`, or none, which `unset` stands for.
fn pick(
    ui: &mut Ui,
    label: &str,
    chosen: &mut String,
    unset: &str,
    names: impl Iterator<Item = impl AsRef<str>>,
) {
    ui.label(label);
    let shown = if chosen.is_empty() {
        unset.to_owned()
    } else {
        chosen.clone()
    };
    ComboBox::from_id_salt(label)
        .selected_text(shown)
        .show_ui(ui, |ui| {
            ui.selectable_value(chosen, String::new(), unset);
            names.for_each(|name| {
                drop(ui.selectable_value(chosen, name.as_ref().to_owned(), name.as_ref()))
            });
        });
    ui.end_row();
}

pub(super) fn show(ui: &mut Ui, world: &World, settings: &mut PlayerSettings) {
    let own = &mut settings.animation;
    Grid::new("clips").show(ui, |ui| {
        let models: BTreeSet<&str> = world
            .clip_lists()
            .map(|list| list.model)
            .filter(|name| !name.is_empty())
            .collect();
        pick(ui, "model", &mut own.model, "all", models.into_iter());
        let lists = world
            .clip_lists()
            .filter(|list| own.model.is_empty() || list.model == own.model);
        let mut clips: Vec<_> = lists.flat_map(|list| list.clips).collect();
        clips.sort_by_key(|&(name, _)| name);
        clips.dedup_by_key(|&mut (name, _)| name);
        let names: Vec<&str> = clips.iter().map(|&(name, _)| name).collect();
        pick(ui, "clip", &mut own.clip, "the scene's", names.iter());
        let Some((_, [start, end])) = find_clip(&names, &own.clip)
            .filter(|_| !own.clip.is_empty())
            .map(|at| clips[at])
        else {
            return;
        };

        ui.label("time");
        ui.horizontal(|ui| {
            let mut plays = own.time.is_none();
            let mut time = own.time.unwrap_or(start);
            let is_toggled = ui.checkbox(&mut plays, "play").changed();
            if ui
                .add(Slider::new(&mut time, start..=end).suffix(" s"))
                .changed()
            {
                own.time = Some(time);
            } else if is_toggled {
                own.time = (!plays).then_some(time);
            }
        });
        ui.end_row();
        pick(ui, "blend with", &mut own.blend_clip, "none", names.iter());
        ui.label("share");
        ui.add_enabled(
            !own.blend_clip.is_empty(),
            Slider::new(&mut own.blend, 0.0..=1.0),
        );
        ui.end_row();
    });
    ui.checkbox(&mut settings.debug.skeleton, "Show the skeleton");
}
