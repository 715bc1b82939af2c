//! The stages of a step that advance the game: the clock, player input, controllers, bodies and
//! triggers.

use std::collections::BTreeSet;

use cookhouse_settings::PlayerSettings;
use cookhouse_world::{NodeId, WeatherEvent, World};
use glam::{DQuat, DVec2, DVec3};

use super::GameState;
use crate::Event;
use crate::audio::Cue;
use crate::error::PhysicsError;

impl GameState {
    /// Advances the clock and the weather, and collects the weather's events.
    pub(crate) fn advance_clock(
        &mut self,
        seconds: f64,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) {
        world.advance(seconds);
        world.update_environment(settings);
        for event in world.climate.events() {
            match *event {
                WeatherEvent::Lightning(strike) => self.session.events.push(Event::Lightning {
                    distance: strike.offset.length().into(),
                }),
                WeatherEvent::Thunder(strike) => {
                    self.session.events.push(Event::Thunder {
                        distance: strike.offset.length().into(),
                    });
                    self.cues.push(Cue::Thunder(strike));
                }
                _ => {}
            }
        }
    }

    /// Turns the camera by the input, and moves the player's controllers relative to its heading.
    pub(crate) fn apply_player_input(&mut self, world: &World, seconds: f64) {
        let look_right = self.action("look_x").into();
        let look_up = self.action("look_y").into();
        let zoom = self.action("zoom").into();
        let camera_forward = self.cameras.active.map_or(DVec3::NEG_Z, |node| {
            world.to_world(node).transform_vector3(DVec3::NEG_Z)
        });
        let mut rig_heading = None;
        if let Some(rig) = self.cameras.rig() {
            rig.apply_look_input(look_right, look_up, zoom, seconds);
            rig_heading = rig.heading();
        }
        let forward =
            rig_heading.unwrap_or_else(|| camera_forward.with_y(0.0).normalize_or(DVec3::NEG_Z));
        let right = DQuat::from_rotation_y(-std::f64::consts::FRAC_PI_2) * forward;
        let movement = DVec2::new(self.action("move_x").into(), self.action("move_y").into())
            .clamp_length_max(1.0);
        let run = self.action("run").clamp(0.0, 1.0);
        let jumps = self.pressed("jump");
        for controller in self
            .physics
            .controllers
            .values_mut()
            .filter(|controller| controller.config.player)
        {
            let speed =
                controller.config.walk + (controller.config.run - controller.config.walk) * run;
            controller.state.desired_velocity =
                (forward * movement.y + right * movement.x) * f64::from(speed);
            if jumps {
                controller.state.jump();
            }
        }
    }

    /// Streams in the cells and the collision around the player, or else around the camera, before
    /// anything moves. The cells around the camera are loaded in either case.
    pub(crate) fn stream_surroundings(
        &mut self,
        world: &mut World,
        settings: &PlayerSettings,
    ) -> Result<(), PhysicsError> {
        let position_of = |node: NodeId| world.to_world(node).translation;
        let focus = self
            .player()
            .map(position_of)
            .or(self.observer)
            .or(self.cameras.active.map(position_of))
            .unwrap_or_default();
        // With an observer the picture is not taken from the game's camera, so that loads no cells.
        let camera = match self.cameras.director.pose {
            Some(pose) if self.observer.is_none() => pose.position,
            _ => focus,
        };
        let cell_distance = settings.stream.cell_distance.into();
        self.stream_cells(&[focus, camera], cell_distance, world)?;
        self.physics.set_loaded_scenery(focus, cell_distance)?;
        for node in Vec::from_iter(self.physics.controllers.keys().copied()) {
            let position = world.to_world(node).translation;
            let walks = !self.is_out_of_game(node)
                && !world.is_ragdoll(node)
                && self.physics.has_scenery_around(position);
            if let Some(controller) = self.physics.controllers.get_mut(&node) {
                controller.position = walks.then_some(position);
            }
        }
        self.physics
            .stream_collision(focus, settings.terrain.collision_distance.into())
    }

    /// Moves controllers, bodies and animated characters, in that order, and collects their events.
    pub(crate) fn simulate(
        &mut self,
        seconds: f64,
        world: &mut World,
        settings: &PlayerSettings,
    ) -> Result<(), PhysicsError> {
        if !settings.physics.paused {
            self.move_controllers(seconds, world, settings)?;
            self.move_bodies(seconds, world, settings)?;
        }
        world.animate(seconds, settings, Some(&self.physics));
        self.update_triggers(world)?;
        for event in world.animation_events() {
            self.session.events.push(Event::Animation {
                entity: self.names.of(event.node).to_owned(),
                name: event.name.clone(),
            });
        }
        Ok(())
    }

    fn push_contact(&mut self, node: NodeId, other: NodeId, speed: f64) {
        self.session.events.push(Event::Contact {
            entity: self.names.of(node).to_owned(),
            other: self.names.of(other).to_owned(),
            speed,
        });
    }

    fn move_controllers(
        &mut self,
        seconds: f64,
        world: &mut World,
        settings: &PlayerSettings,
    ) -> Result<(), PhysicsError> {
        let gravity = settings.physics.gravity.into();
        for node in self.physics.controllers.keys().copied().collect::<Vec<_>>() {
            for (other, speed) in self
                .physics
                .move_controller(node, world, gravity, seconds)?
            {
                self.push_contact(node, other, speed);
            }
        }
        Ok(())
    }

    fn move_bodies(
        &mut self,
        seconds: f64,
        world: &mut World,
        settings: &PlayerSettings,
    ) -> Result<(), PhysicsError> {
        self.physics.enable_contact_events();
        let before = self.physics.velocities()?;
        self.physics.advance(seconds, &settings.physics, world)?;
        for ([node, other], speed) in self.physics.take_impacts(&before) {
            // Controllers have reported their contacts already.
            let is_controller = |node: &NodeId| {
                self.physics
                    .controllers
                    .get(node)
                    .is_some_and(|controller| controller.position.is_some())
            };
            if !is_controller(&node) && !is_controller(&other) {
                self.push_contact(node, other, speed);
            }
        }
        Ok(())
    }

    /// Raises an event for everything that has left or entered a trigger.
    fn update_triggers(&mut self, world: &World) -> Result<(), PhysicsError> {
        let name = |node: NodeId| self.names.of(node).to_owned();
        for (&node, entity) in &mut self.entities {
            let Some(trigger) = &mut entity.trigger else {
                continue;
            };
            let mut occupants = if self.out_of_game[node.index() as usize] {
                BTreeSet::new()
            } else {
                self.physics
                    .overlap_box(trigger.size, &world.to_world(node))?
            };
            occupants.remove(&node);
            for &other in trigger.occupants.difference(&occupants) {
                self.session.events.push(Event::Exit {
                    trigger: name(node),
                    entity: name(other),
                });
            }
            for &other in occupants.difference(&trigger.occupants) {
                self.session.events.push(Event::Enter {
                    trigger: name(node),
                    entity: name(other),
                });
            }
            trigger.occupants = occupants;
        }
        Ok(())
    }
}
