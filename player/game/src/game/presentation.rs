//! A game's output between its steps: the view, the interface's quads and the sound.

use cookhouse_settings::PlayerSettings;
use cookhouse_world::{Viewpoint, World};

use super::{Game, STATE_IS_PRESENT};
use crate::GameError;
use crate::audio::{Mixer, Output};
use crate::physics::MAX_ADVANCE_SECONDS;

impl Game {
    /// The game's view, unless the game leaves the choice of camera to the program.
    pub fn view(&self, world: &World) -> Option<Viewpoint> {
        self.state().cameras.view(world, self.interpolation_alpha())
    }

    /// Gives the world the quads of the labels and the interface, for a picture of `size` from
    /// `view`.
    pub fn draw(
        &mut self,
        size: [u32; 2],
        view: &Viewpoint,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) {
        let state = self.state_mut();
        state.sync_assets(world);
        let mut quads = Vec::new();
        let mut labels = Vec::new();
        for (&node, entity) in &state.entities {
            if let Some(label) = &entity.label
                && !world.is_hidden(node)
            {
                labels.push((label, world.to_world(node)));
            }
        }
        // Labels are blended, so they are drawn from back to front.
        labels.sort_by(|(_, a), (_, b)| {
            let distance_a = a.translation.distance(view.position);
            let distance_b = b.translation.distance(view.position);
            distance_b.total_cmp(&distance_a)
        });
        for (label, to_world) in &labels {
            state
                .interface
                .draw_label(label, to_world, view, &mut quads);
        }
        state.interface.refresh(Some(size), settings);
        state.interface.draw(&mut quads);
        world.quads = quads;
    }

    /// Starts the mixer. Until then the game is silent.
    pub fn listen(&mut self, output: Output) -> Result<(), GameError> {
        self.mixer = Some(Mixer::open(output)?);
        Ok(())
    }

    /// Mixes the sound for a listener at `listener_view`, after `seconds` have passed. Call it
    /// after each [`Self::advance`].
    pub fn hear(
        &mut self,
        seconds: f64,
        listener_view: &Viewpoint,
        world: &World,
        settings: &PlayerSettings,
    ) {
        let state = self.state.as_deref_mut().expect(STATE_IS_PRESENT);
        if let Some(mixer) = &mut self.mixer {
            mixer.sync_sounds(world);
        }
        match &mut self.mixer {
            Some(mixer) => mixer.hear(
                state.soundscape(world, settings, listener_view),
                listener_view,
                &settings.audio,
                seconds.clamp(0.0, MAX_ADVANCE_SECONDS),
            ),
            None => state.cues.clear(),
        }
    }

    /// Returns the samples mixed offline since the last call, with left and right interleaved, at
    /// [`OFFLINE_RATE`](crate::OFFLINE_RATE).
    pub fn take_samples(&mut self) -> Vec<f32> {
        self.mixer
            .as_mut()
            .map_or(Vec::new(), |mixer| std::mem::take(&mut mixer.samples))
    }
}
