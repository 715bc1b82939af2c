//! The panel: statistics, the choice of camera, and a widget for every declared setting.

use cookhouse_formats::settings::{Field, PRESET_KEY, PRESET_NAMES, Settings, Value};
use cookhouse_world::{FreeCamera, Viewpoint};
use egui::{ComboBox, DragValue, Grid, Slider, SliderClamping, Ui};

use super::controls::HELP;
use crate::headless::FrameTimes;
use crate::{CameraChoice, Player};

/// The frames that the displayed time is the median of.
const RECENT_FRAMES: usize = 30;

pub(super) fn show(
    context: &egui::Context,
    player: &mut Player,
    viewpoint: Viewpoint,
    times: &FrameTimes,
) {
    egui::Window::new("Cookhouse")
        .default_pos([10.0, 10.0])
        .default_height(context.content_rect().height() - 20.0)
        .resizable(false)
        .show(context, |ui| {
            statistics(ui, player, times);
            ui.separator();
            egui::ScrollArea::vertical()
                .max_height(context.content_rect().height())
                .show(ui, |ui| {
                    ui.collapsing("Profiler", |ui| profiler(ui, player));
                    ui.collapsing("Controls", |ui| table(ui, "controls", HELP));
                    let (world, settings) = player.world_and_settings();
                    if world.clip_lists().next().is_some() {
                        ui.collapsing("Clips", |ui| super::clips::show(ui, world, settings));
                    }
                    Grid::new("settings").show(ui, |ui| {
                        camera(ui, player, viewpoint);
                        presets(ui, player);
                    });
                    let mut fields = player.settings.fields().into_iter().peekable();
                    while let Some(section) = fields.peek().map(section_of) {
                        let own: Vec<_> =
                            std::iter::from_fn(|| fields.next_if(|own| section_of(own) == section))
                                .collect();
                        ui.collapsing(section, |ui| {
                            Grid::new(section).show(ui, |ui| {
                                for field in own {
                                    setting(ui, field);
                                }
                            })
                        });
                    }
                });
        });
}

fn section_of(field: &Field) -> &'static str {
    field
        .key
        .split_once('.')
        .map_or(field.key, |(section, _)| section)
}

fn profiler(ui: &mut Ui, player: &Player) {
    Grid::new("profiler").striped(true).show(ui, |ui| {
        for row in player.profile().median(RECENT_FRAMES).table() {
            for cell in row {
                drop(ui.monospace(cell));
            }
            ui.end_row();
        }
    });
}

fn table<T: Into<egui::WidgetText>>(
    ui: &mut Ui,
    name: &str,
    rows: impl IntoIterator<Item = (&'static str, T)>,
) {
    Grid::new(name).show(ui, |ui| {
        for (label, value) in rows {
            ui.label(label);
            ui.label(value);
            ui.end_row();
        }
    });
}

fn statistics(ui: &mut Ui, player: &Player, times: &FrameTimes) {
    let stats = player.stats();
    let mib = |bytes: u64| bytes as f64 / 1_048_576.0;
    let state = if stats.streaming { ", loading" } else { "" };
    let rows = [
        ("Frame", format!("{:.1} ms", times.median_ms(RECENT_FRAMES))),
        (
            "Drawn",
            format!(
                "{} triangles, {} clusters",
                stats.triangles_drawn, stats.clusters_drawn
            ),
        ),
        (
            "Geometry",
            format!("{:.1} MiB resident{state}", mib(stats.geometry_bytes)),
        ),
        (
            "Textures",
            format!("{:.1} MiB resident", mib(stats.texture_bytes)),
        ),
        (
            "Read",
            format!("{:.1} MiB", mib(player.pack().bytes_read())),
        ),
    ];
    let terrain = stats.terrain.into_iter().flat_map(|own| {
        [
            (
                "Terrain",
                format!(
                    "{} patches of {} nodes, {} triangles",
                    own.patches, own.nodes, own.triangles
                ),
            ),
            (
                "Tiles",
                format!(
                    "{} resident, {:.1} MiB in all",
                    own.tiles,
                    mib(own.resident_bytes)
                ),
            ),
            (
                "Pages",
                format!("{} resident, {} wanted", own.pages, own.pages_wanted),
            ),
        ]
    });
    let skinned = (!player.world().deformables().is_empty()).then(|| {
        (
            "Skinned",
            format!(
                "{} meshes, {} vertices",
                stats.meshes_skinned, stats.vertices_skinned
            ),
        )
    });
    table(
        ui,
        "statistics",
        rows.into_iter().chain(skinned).chain(terrain),
    );
    if stats.error_px > player.settings.lod.error_px {
        ui.colored_label(
            ui.visuals().warn_fg_color,
            format!(
                "Over the triangle budget: drawn at {:.2} px",
                stats.error_px
            ),
        );
    }
}

fn camera(ui: &mut Ui, player: &mut Player, viewpoint: Viewpoint) {
    let name = |choice: &CameraChoice| match choice {
        CameraChoice::Scene => "scene's".to_owned(),
        CameraChoice::Named(name) => name.clone(),
        CameraChoice::LookAt { .. } => "command line's".to_owned(),
        CameraChoice::Fixed(_) => "snapshot's".to_owned(),
        CameraChoice::Free(_) => "free".to_owned(),
    };
    ui.label("camera");
    ComboBox::from_id_salt("camera")
        .selected_text(name(&player.camera))
        .show_ui(ui, |ui| {
            let free = CameraChoice::Free(FreeCamera::taking_over(
                viewpoint,
                player.world().first_bounds(),
            ));
            let named = player
                .world()
                .cameras()
                .map(|(name, _)| CameraChoice::Named(name.to_owned()));
            for choice in [CameraChoice::Scene, free]
                .into_iter()
                .chain(named)
                .collect::<Vec<_>>()
            {
                if ui
                    .selectable_label(name(&player.camera) == name(&choice), name(&choice))
                    .clicked()
                {
                    player.camera = choice;
                }
            }
        });
    ui.end_row();
}

fn presets(ui: &mut Ui, player: &mut Player) {
    ui.label(PRESET_KEY);
    ui.horizontal(|ui| {
        for name in PRESET_NAMES
            .into_iter()
            .filter(|name| ui.button(*name).clicked())
        {
            player
                .settings
                .set(PRESET_KEY, name)
                .expect("each preset is valid");
        }
    });
    ui.end_row();
}

fn setting(ui: &mut Ui, Field { key, doc, value }: Field) {
    ui.label(key).on_hover_text(doc.trim());
    match value {
        Value::Flag(flag) => drop(ui.checkbox(flag, "")),
        Value::Number(number, range) => {
            let wide = *range.start() >= 0.0 && *range.end() > 100.0;
            ui.add(
                Slider::new(number, range)
                    .logarithmic(wide)
                    .smallest_positive(0.01)
                    .clamping(SliderClamping::Edits),
            );
        }
        Value::Count(count, range) => drop(
            ui.add(
                Slider::new(count, range)
                    .logarithmic(true)
                    .clamping(SliderClamping::Edits),
            ),
        ),
        Value::NumberOrAuto(number, range) => drop(ui.horizontal(|ui| {
            let mut auto = number.is_none();
            if ui.checkbox(&mut auto, "auto").changed() {
                *number = (!auto).then(|| range.start().midpoint(*range.end()));
            }
            if let Some(number) = number {
                ui.add(DragValue::new(number).range(range).speed(0.05));
            }
        })),
        Value::Color(color) => drop(ui.color_edit_button_rgb(color)),
        Value::Text(text) => drop(ui.text_edit_singleline(text)),
        Value::Choice(choice) => drop(
            ComboBox::from_id_salt(key)
                .selected_text(choice.name())
                .show_ui(ui, |ui| {
                    for name in choice.names() {
                        if ui.selectable_label(choice.name() == *name, *name).clicked() {
                            choice.choose(name);
                        }
                    }
                }),
        ),
    }
    ui.end_row();
}
