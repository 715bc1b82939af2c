//! Converts the tables of a scene file to a [`SceneFile`], and checks each value on the way.

use std::collections::BTreeMap;
use std::mem::take;

use cookhouse_formats::text::unknown_name;
use cookhouse_settings::toml_file::{self, Lines, TextError};
use cookhouse_settings::{CookSettings, PlayerSettings};

use super::animators::Animators;
use super::checked::{EnvironmentEntry, SceneFile};
use super::entry::Entry;
use super::file::{File, VERSION};
use super::game::GameTables;
use super::graphs::GraphTable;
use super::link::link;
use super::tables::{EnvironmentTable, ModelTable};
use super::values::{color_or_white, non_negative, number_or};
use super::{boxes, effects, game, graphs, lights, models, nodes, terrain};
use crate::reference::Reference;
use crate::spanned::Spanned;
use cookhouse_formats::graph::Graph;

impl SceneFile {
    /// Parses and checks a scene file's text.
    pub fn parse(text: &str) -> Result<Self, TextError> {
        let lines = Lines::of(text);
        let file = toml_file::parse(text, &lines, "scene", VERSION)?;
        build(file, &lines)
    }
}

fn build(mut file: File, lines: &Lines) -> Result<SceneFile, TextError> {
    let mut builder = Builder::new(lines);
    builder.add_entries(&mut file)?;
    let cook_settings = toml_file::settings::<CookSettings>(file.cook, lines)?;
    let player_settings = toml_file::settings::<PlayerSettings>(file.player, lines)?;
    let linked = link(builder.entries, lines)?;
    let mut scene = SceneFile {
        nodes: linked.nodes,
        models: linked.models,
        copies: linked.copies,
        attachments: linked.attachments,
        spawnable: linked.spawnable,
        profiles: linked.profiles,
        boxes: linked.boxes,
        animators: builder.animators.entries,
        graphs: builder.graphs,
        grade: file.grade.map(|table| Reference::new(&table.lut, lines)),
        cook_settings,
        player_settings,
        ..SceneFile::default()
    };

    let game_tables = GameTables {
        game: file.game,
        sounds: file.sound,
        fonts: file.font,
        scripts: file.script,
        constraints: file.constraint,
        elements: file.ui,
        input: file.input,
        entities: linked.entities,
    };
    scene.game = game::game(game_tables, &scene.nodes, &scene.models, lines)?;
    if let Some(table) = file.terrain {
        let entry = terrain::terrain(table, &mut scene.nodes, &mut scene.models, lines)?;
        scene.terrain = Some(entry);
    }
    if let Some(table) = file.ocean {
        scene.ocean = Some(table.check(lines, |table| table.entry())?);
    }
    if let Some(table) = file.environment {
        scene.environment = Some(table.check(lines, |table| environment(table, lines))?);
    }
    Ok(scene)
}

fn environment(table: &EnvironmentTable, lines: &Lines) -> Result<EnvironmentEntry, &'static str> {
    let intensity = non_negative(number_or(table.intensity, 1.0))?;
    let color = color_or_white(table.color)?;
    Ok(EnvironmentEntry {
        map: Reference::optional(&table.map, lines),
        scale: color.map(|channel| channel * intensity),
    })
}

/// Gathers the entries that become nodes, with the animators and graphs that models reference.
struct Builder<'a> {
    lines: &'a Lines,
    entries: Vec<Entry>,
    animators: Animators,
    graphs: Vec<(String, Graph<Reference>)>,
    graph_indices: BTreeMap<String, u32>,
    /// How many copies the models' `scatter` tables have placed so far, counting each level of
    /// detail.
    scattered_count: u64,
}

impl<'a> Builder<'a> {
    fn new(lines: &'a Lines) -> Self {
        Self {
            lines,
            entries: Vec::new(),
            animators: Animators::default(),
            graphs: Vec::new(),
            graph_indices: BTreeMap::new(),
            scattered_count: 0,
        }
    }

    /// Takes the node, animator and graph tables out of `file`, and sorts the resulting entries in
    /// file order.
    fn add_entries(&mut self, file: &mut File) -> Result<(), TextError> {
        let lines = self.lines;
        self.add_all(&mut file.node, nodes::node)?;
        for table in take(&mut file.animator) {
            self.animators.declare(table, lines)?;
        }
        for table in &file.graph {
            self.add_graph(table)?;
        }
        for table in take(&mut file.model) {
            self.add_model(table)?;
        }
        self.add_all(&mut file.occluder, |table| models::occluder(table, lines))?;
        self.add_all(&mut file.light, |table| lights::light(table, lines))?;
        self.add_all(&mut file.interior, lights::interior)?;
        self.add_all(&mut file.probe_volume, boxes::probe_volume)?;
        self.add_all(&mut file.reflection_probe, boxes::reflection_probe)?;
        self.add_all(&mut file.decal, |table| boxes::decal(table, lines))?;
        self.add_all(&mut file.fog, effects::fog)?;
        self.add_all(&mut file.emitter, effects::emitter)?;
        self.add_all(&mut file.camera, nodes::camera)?;
        self.entries.sort_by_key(|entry| entry.span.start);
        Ok(())
    }

    fn add_all<T>(
        &mut self,
        tables: &mut Vec<Spanned<T>>,
        convert: impl Fn(T) -> Result<Entry, &'static str>,
    ) -> Result<(), TextError> {
        for table in tables.drain(..) {
            let span = table.span();
            let entry = convert(table.into_inner()).map_err(|why| self.lines.error(&span, why))?;
            self.entries.push(Entry { span, ..entry });
        }
        Ok(())
    }

    fn add_graph(&mut self, table: &Spanned<GraphTable>) -> Result<(), TextError> {
        let graph = graphs::graph(table, self.lines)?;
        let name = table.get_ref().name.clone();
        let index = self.graphs.len() as u32;
        if self.graph_indices.insert(name.clone(), index).is_some() {
            return Err(self
                .lines
                .error(&table.span(), "an earlier graph has this name"));
        }
        self.graphs.push((name, graph));
        Ok(())
    }

    fn graph_index(&self, name: &str) -> Result<u32, String> {
        let known = self.graph_indices.keys().map(String::as_str);
        self.graph_indices
            .get(name)
            .copied()
            .ok_or_else(|| unknown_name("graph", name, known))
    }

    fn add_model(&mut self, table: Spanned<ModelTable>) -> Result<(), TextError> {
        let lines = self.lines;
        let span = table.span();
        let mut table = table.into_inner();
        for material in table.materials.iter_mut().flatten() {
            if let Some(name) = &material.graph {
                material.graph_index = Some(name.check(lines, |name| self.graph_index(name))?);
            }
        }
        models::check_scene_keys(&table).map_err(|why| lines.error(&span, why))?;
        let cook_table = table.cook.take().unwrap_or_default();
        let cook_settings = toml_file::settings::<CookSettings>(cook_table, lines)?;
        let character = self
            .animators
            .character(&mut table)
            .map_err(|why| lines.error(&span, why))?;
        let mut entry = models::model(table, cook_settings, &mut self.scattered_count, lines)
            .map_err(|why| lines.error(&span, why))?;
        if let Some(character) = character {
            entry.is_moved_by_animator = self.animators.moves_node(character.animator);
            entry.models[0].character = Some(character.into());
        }
        self.entries.push(Entry { span, ..entry });
        Ok(())
    }
}
