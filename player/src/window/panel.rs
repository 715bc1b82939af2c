//! The viewer's debug panel. It shows statistics, the choice of camera, and a widget for every
//! setting.

use cookhouse_settings::{Field, PRESET_KEY, PRESET_NAMES, Settings, Value};
use cookhouse_world::{FreeCamera, Viewpoint};
use egui::{ComboBox, DragValue, Grid, Slider, SliderClamping, Ui};

use super::clips::show_clips;
use super::controls::HELP;
use crate::camera::CameraChoice;
use crate::player::Player;
use crate::stats::FrameTimes;

/// The times that the panel shows are medians over this many frames.
const RECENT_FRAMES: usize = 30;

/// The gap between the panel and the window's edges, in points.
const MARGIN: f32 = 10.0;

pub(super) fn show_panel(
    context: &egui::Context,
    player: &mut Player,
    viewpoint: Viewpoint,
    times: &FrameTimes,
) {
    let window_height = context.content_rect().height();
    let panel = egui::Window::new("Cookhouse")
        .default_pos([MARGIN, MARGIN])
        .default_height(window_height - 2.0 * MARGIN)
        .resizable(false);
    panel.show(context, |ui| {
        show_statistics(ui, player, times);
        ui.separator();
        let scroll_area = egui::ScrollArea::vertical().max_height(window_height);
        scroll_area.show(ui, |ui| show_sections(ui, player, viewpoint));
    });
}

fn show_sections(ui: &mut Ui, player: &mut Player, viewpoint: Viewpoint) {
    ui.collapsing("Profiler", |ui| show_profiler(ui, player));
    ui.collapsing("Controls", |ui| show_table(ui, "controls", HELP));
    let (world, settings) = player.world_and_settings();
    if world.clip_lists().next().is_some() {
        ui.collapsing("Clips", |ui| show_clips(ui, world, settings));
    }
    Grid::new("settings").show(ui, |ui| {
        camera_row(ui, player, viewpoint);
        preset_row(ui, player);
    });
    for (section, fields) in group_by_section(player.settings.fields()) {
        ui.collapsing(section, |ui| {
            Grid::new(section).show(ui, |ui| {
                for field in fields {
                    setting_row(ui, field);
                }
            })
        });
    }
}

/// Groups neighbouring settings by the part of their keys before the first dot.
fn group_by_section(fields: Vec<Field<'_>>) -> Vec<(&'static str, Vec<Field<'_>>)> {
    let mut sections: Vec<(&str, Vec<Field>)> = Vec::new();
    for field in fields {
        let section = field
            .key
            .split_once('.')
            .map_or(field.key, |(section, _)| section);
        match sections.last_mut() {
            Some((name, members)) if *name == section => members.push(field),
            _ => sections.push((section, vec![field])),
        }
    }
    sections
}

fn show_profiler(ui: &mut Ui, player: &Player) {
    Grid::new("profiler").striped(true).show(ui, |ui| {
        for row in player.profile().median(RECENT_FRAMES).table() {
            for cell in row {
                ui.monospace(cell);
            }
            ui.end_row();
        }
    });
}

/// Shows rows of a label and a value.
fn show_table<T: Into<egui::WidgetText>>(
    ui: &mut Ui,
    id: &str,
    rows: impl IntoIterator<Item = (&'static str, T)>,
) {
    Grid::new(id).show(ui, |ui| {
        for (label, value) in rows {
            ui.label(label);
            ui.label(value);
            ui.end_row();
        }
    });
}

fn format_mib(bytes: u64) -> String {
    format!("{:.1} MiB", bytes as f64 / (1024.0 * 1024.0))
}

fn show_statistics(ui: &mut Ui, player: &Player, times: &FrameTimes) {
    let stats = player.stats();
    let loading = if stats.streaming { ", loading" } else { "" };
    let mut rows = Vec::new();
    let mut add_row = |label: &'static str, value: String| rows.push((label, value));
    add_row("Frame", format!("{:.1} ms", times.median_ms(RECENT_FRAMES)));
    add_row(
        "Drawn",
        format!(
            "{} triangles, {} clusters",
            stats.triangles_drawn, stats.clusters_drawn
        ),
    );
    add_row(
        "Geometry",
        format!("{} resident{loading}", format_mib(stats.geometry_bytes)),
    );
    add_row(
        "Textures",
        format!("{} resident", format_mib(stats.texture_bytes)),
    );
    add_row("Read", format_mib(player.pack().bytes_read()));
    if !player.world().assets().deformables.is_empty() {
        add_row(
            "Skinned",
            format!(
                "{} meshes, {} vertices",
                stats.meshes_skinned, stats.vertices_skinned
            ),
        );
    }
    if let Some(terrain) = stats.terrain {
        add_row(
            "Terrain",
            format!(
                "{} patches of {} nodes, {} triangles",
                terrain.patches, terrain.nodes, terrain.triangles
            ),
        );
        add_row(
            "Tiles",
            format!(
                "{} resident, {} in all",
                terrain.tiles,
                format_mib(terrain.resident_bytes)
            ),
        );
        add_row(
            "Pages",
            format!(
                "{} resident, {} wanted",
                terrain.pages, terrain.pages_wanted
            ),
        );
    }
    show_table(ui, "statistics", rows);

    if stats.error_px > player.settings.lod.error_px {
        let warning = format!(
            "Over the triangle budget: drawn at {:.2} px",
            stats.error_px
        );
        ui.colored_label(ui.visuals().warn_fg_color, warning);
    }
}

fn camera_label(choice: &CameraChoice) -> &str {
    match choice {
        CameraChoice::Scene => "scene's",
        CameraChoice::Named(name) => name,
        CameraChoice::LookAt { .. } => "command line's",
        CameraChoice::Fixed(_) => "snapshot's",
        CameraChoice::Free(_) => "free",
    }
}

fn camera_row(ui: &mut Ui, player: &mut Player, viewpoint: Viewpoint) {
    ui.label("camera");
    let picker = ComboBox::from_id_salt("camera").selected_text(camera_label(&player.camera));
    picker.show_ui(ui, |ui| {
        let free_camera = FreeCamera::from_viewpoint(viewpoint, player.world().initial_bounds());
        let mut choices = vec![CameraChoice::Scene, CameraChoice::Free(free_camera)];
        for (name, _) in player.world().cameras() {
            choices.push(CameraChoice::Named(name.to_owned()));
        }
        for choice in choices {
            let label = camera_label(&choice);
            let is_current = label == camera_label(&player.camera);
            if ui.selectable_label(is_current, label).clicked() {
                player.camera = choice;
            }
        }
    });
    ui.end_row();
}

fn preset_row(ui: &mut Ui, player: &mut Player) {
    ui.label(PRESET_KEY);
    ui.horizontal(|ui| {
        for name in PRESET_NAMES {
            if ui.button(name).clicked() {
                player
                    .settings
                    .set(PRESET_KEY, name)
                    .expect("each preset is valid");
            }
        }
    });
    ui.end_row();
}

/// Shows a setting's name, and the widget that suits its type.
fn setting_row(ui: &mut Ui, field: Field) {
    ui.label(field.key).on_hover_text(field.doc.trim());
    match field.value {
        Value::Flag(flag) => {
            ui.checkbox(flag, "");
        }
        Value::Number(number, range) => {
            let is_wide = *range.start() >= 0.0 && *range.end() > 100.0;
            let slider = Slider::new(number, range)
                .logarithmic(is_wide)
                .smallest_positive(0.01)
                .clamping(SliderClamping::Edits);
            ui.add(slider);
        }
        Value::Count(count, range) => {
            let slider = Slider::new(count, range)
                .logarithmic(true)
                .clamping(SliderClamping::Edits);
            ui.add(slider);
        }
        Value::NumberOrAuto(number, range) => {
            ui.horizontal(|ui| {
                let mut is_auto = number.is_none();
                if ui.checkbox(&mut is_auto, "auto").changed() {
                    let middle = range.start().midpoint(*range.end());
                    *number = if is_auto { None } else { Some(middle) };
                }
                if let Some(number) = number {
                    ui.add(DragValue::new(number).range(range).speed(0.05));
                }
            });
        }
        Value::Color(color) => {
            ui.color_edit_button_rgb(color);
        }
        Value::Text(text) => {
            ui.text_edit_singleline(text);
        }
        Value::Choice(choice) => {
            let picker = ComboBox::from_id_salt(field.key).selected_text(choice.name());
            picker.show_ui(ui, |ui| {
                for name in choice.names() {
                    if ui.selectable_label(choice.name() == *name, *name).clicked() {
                        choice.choose(name);
                    }
                }
            });
        }
    }
    ui.end_row();
}
