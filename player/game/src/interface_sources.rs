//! Merges the interface and the input actions of the main scene with those of the prefabs that have an instance.

use std::collections::BTreeMap;

use cookhouse_formats::game::{Element, Entity, Game};
use cookhouse_world::{ScenePart, Spawned, World};

use crate::interface::Interface;

/// What one prefab adds to the interface, once however many instances it has.
struct PrefabInterface {
    instance_count: usize,
    elements: Vec<Element>,
    actions: Vec<String>,
    takes_input: bool,
}

pub(crate) struct InterfaceSources {
    /// The main scene's name, theme and elements.
    main: Game,
    main_takes_input: bool,
    /// The key is the prefab's name.
    prefabs: BTreeMap<String, PrefabInterface>,
}

/// Whether the user can control anything in a part of the world, so that the game needs a menu.
fn takes_input(game: &Game) -> bool {
    let is_controlled = |entity: &Entity| {
        entity.rig.is_some()
            || entity
                .controller
                .is_some_and(|controller| controller.player)
    };
    game.entities.iter().any(is_controlled)
}

impl InterfaceSources {
    pub(crate) fn new(main: &ScenePart) -> Self {
        let mut sources = Self {
            main: Game::default(),
            main_takes_input: main.game().is_some_and(takes_input),
            prefabs: BTreeMap::new(),
        };
        if let Some(game) = main.game() {
            sources.main.name.clone_from(&game.name);
            sources.main.theme = game.theme.clone();
            sources.main.elements.clone_from(&game.elements);
        }
        sources
    }

    /// Counts an instance, and returns whether that changes the interface.
    pub(crate) fn add(&mut self, spawned: &Spawned) -> bool {
        if let Some(prefab) = self.prefabs.get_mut(spawned.prefab_name()) {
            prefab.instance_count += 1;
            return false;
        }
        let Some(game) = spawned.part().game() else {
            return false;
        };
        if game.elements.is_empty() && game.actions.is_empty() && !takes_input(game) {
            return false;
        }
        let mut theme = game.theme.clone();
        let mut elements = game.elements.clone();
        let themes = elements.iter_mut().map(|element| &mut element.theme);
        for font in themes.chain([&mut theme]).flat_map(|theme| &mut theme.font) {
            font.insert_str(0, spawned.asset_prefix());
        }
        // As in a placed scene, the main scene's theme comes before the prefab's.
        let theme = self.main.theme.inheriting(&theme);
        for element in elements
            .iter_mut()
            .filter(|element| element.parent.is_none())
        {
            element.theme = element.theme.inheriting(&theme);
        }
        let prefab = PrefabInterface {
            instance_count: 1,
            elements,
            actions: game.actions.keys().cloned().collect(),
            takes_input: takes_input(game),
        };
        self.prefabs.insert(spawned.prefab_name().into(), prefab);
        true
    }

    /// Undoes [`Self::add`], and returns whether that changes the interface.
    pub(crate) fn remove(&mut self, spawned: &Spawned) -> bool {
        let Some(prefab) = self.prefabs.get_mut(spawned.prefab_name()) else {
            return false;
        };
        prefab.instance_count -= 1;
        prefab.instance_count == 0 && self.prefabs.remove(spawned.prefab_name()).is_some()
    }

    /// The actions of the prefabs that have an instance.
    pub(crate) fn prefab_actions(&self) -> impl Iterator<Item = &String> + Clone {
        self.prefabs.values().flat_map(|prefab| &prefab.actions)
    }

    /// A prefab's element is left out if an earlier element has its name.
    pub(crate) fn build(&self, world: &World) -> Interface {
        let mut game = self.main.clone();
        let mut takes_input = self.main_takes_input;
        for prefab in self.prefabs.values() {
            takes_input |= prefab.takes_input;
            for element in &prefab.elements {
                let is_taken = |known: &Element| known.name == element.name;
                if element.name.is_empty() || !game.elements.iter().any(is_taken) {
                    game.elements.push(element.clone());
                }
            }
        }
        Interface::new(&game, world.assets().fonts.clone(), takes_input)
    }
}
