//! Sound: kira's mixer, on a device or offline (into a buffer of samples), with a track for each
//! bus and each source that has a position.
//!
//! A voice is one playing sound, and a bus is a group of sounds with a common volume. A persistent
//! sound belongs to an entity or is the music, while a cue starts a sound that plays once.

mod backend;
mod library;
mod soundscape;
mod voice;
mod weather;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use cookhouse_formats::FileError;
use cookhouse_formats::game::Bus;
use cookhouse_settings::AudioSettings;
use cookhouse_world::{Strike, Viewpoint, World};
use glam::DVec3;
use kira::listener::ListenerHandle;
use kira::track::{SpatialTrackBuilder, SpatialTrackHandle, TrackHandle};
use kira::{Decibels, Tween};

use self::backend::{BUSES, MixerBackend};
pub use self::backend::{OFFLINE_RATE, Output};
use self::library::SoundLibrary;
pub(crate) use self::soundscape::{Cue, PlacedSource, Soundscape, VoiceOwner, Wind};
use self::voice::{AtomicF32, Signal, Voice, VoiceControls};
use crate::GameError;

/// The most voices that play at once. Further sounds are not heard.
const MAX_VOICES: usize = 96;

/// The most voices that looping sounds can take. The rest are left for sounds that play once.
const MAX_REPEATING: usize = 80;

/// A playing sound loses its voice only to a sound that is louder by this factor, so that two
/// similar sounds do not keep swapping.
const HYSTERESIS: f32 = 1.25;

/// The metres above the listener from which thunder seems to come.
const THUNDER_HEIGHT: f64 = 800.0;

/// The seconds in which the wind's gain changes by 1.
const WIND_FADE_SECONDS: f32 = 0.7;

/// The game's handle on a voice that is playing.
struct Playing {
    controls: Arc<VoiceControls>,
    track: Option<SpatialTrackHandle>,
}

impl Playing {
    /// Updates the gain and the direction after the source or the listener has moved.
    fn update(&mut self, placed: &PlacedSource, listener_view: &Viewpoint) {
        self.controls.gain.set(placed.gain(listener_view));
        if let Some(track) = &mut self.track {
            track.set_position(
                listener_relative_position(placed.position, listener_view),
                Tween::default(),
            );
        }
    }
}

pub(crate) struct Mixer {
    backend: MixerBackend,
    /// The listener stays at the origin and sources are placed around it, so that single precision
    /// is enough.
    listener: ListenerHandle,
    buses: Vec<TrackHandle>,
    volumes: Option<AudioSettings>,
    library: SoundLibrary,
    /// The world's revision of prefabs that the library has the sounds of.
    prefabs_revision: Option<u64>,
    persistent: BTreeMap<VoiceOwner, Playing>,
    one_shots: Vec<(Playing, PlacedSource)>,
    /// The wind's voice, and the speed that its synthesiser reads.
    wind: Option<(Playing, Arc<AtomicF32>)>,
    /// Set while the game is paused. The voices of the game's world share it.
    pause: Arc<AtomicBool>,
    /// The samples that have been mixed offline, with left and right interleaved.
    pub(crate) samples: Vec<f32>,
    /// The fraction of a frame that offline mixing carries over to the next call.
    pending_frames: f64,
}

/// A position in the listener's space, at a fixed distance. Only its direction counts, as the gain
/// is set separately.
fn listener_relative_position(position: DVec3, listener_view: &Viewpoint) -> [f32; 3] {
    let offset = listener_view.rotation.inverse() * (position - listener_view.position);
    (offset.normalize_or(DVec3::NEG_Z) * 10.0).as_vec3().into()
}

impl Mixer {
    pub(crate) fn open(output: Output) -> Result<Self, GameError> {
        let (backend, tracks) = MixerBackend::open(output)?;
        Ok(Self {
            backend,
            listener: tracks.listener,
            buses: tracks.buses,
            volumes: None,
            prefabs_revision: None,
            library: SoundLibrary::new(output != Output::Device),
            persistent: BTreeMap::new(),
            one_shots: Vec::new(),
            wind: None,
            pause: Arc::default(),
            samples: Vec::new(),
            pending_frames: 0.0,
        })
    }

    /// Takes over the world's sounds, if prefabs have been loaded or freed.
    pub(crate) fn sync_sounds(&mut self, world: &World) {
        let revision = Some(world.prefabs_revision());
        if std::mem::replace(&mut self.prefabs_revision, revision) != revision {
            self.library.set_sounds(&world.assets().sounds);
        }
    }

    pub(crate) fn output(&self) -> Output {
        match self.backend {
            MixerBackend::Offline(_) => Output::Offline,
            MixerBackend::Device { .. } => Output::Device,
        }
    }

    pub(crate) fn take_faults(&mut self) -> Vec<FileError> {
        self.library.take_faults()
    }

    /// Makes a voice for `bus`. Only effects and ambience fall silent in a pause.
    fn voice(&self, signal: Signal, rate: f64, gain: f32, bus: Bus, can_pause: bool) -> Voice {
        let pauses = can_pause && matches!(bus, Bus::Effects | Bus::Ambience);
        Voice::new(signal, rate, gain, pauses.then(|| self.pause.clone()))
    }

    /// Starts a voice, which is spatial if it has a `position` relative to the listener. Returns
    /// `None` if kira has no room.
    fn start(&mut self, voice: Voice, bus: Bus, position: Option<[f32; 3]>) -> Option<Playing> {
        let bus = &mut self.buses[BUSES.iter().position(|&known| known == bus)?];
        let controls = voice.controls.clone();
        let Some(position) = position else {
            bus.play(voice).ok()?;
            return Some(Playing {
                controls,
                track: None,
            });
        };
        let builder = SpatialTrackBuilder::new()
            // `PlacedSource::gain` already attenuates by distance, so kira only pans the sound.
            .attenuation_function(None)
            .spatialization_strength(0.9)
            .sound_capacity(1)
            .sub_track_capacity(1)
            .persist_until_sounds_finish(true);
        let mut track = bus
            .add_spatial_sub_track(&self.listener, position, builder)
            .ok()?;
        track.play(voice).ok()?;
        Some(Playing {
            controls,
            track: Some(track),
        })
    }

    /// Starts one of the pack's sounds, if a voice is free.
    fn play(
        &mut self,
        placed: &PlacedSource,
        gain: f32,
        listener_view: &Viewpoint,
        can_pause: bool,
    ) -> Option<Playing> {
        if self.persistent.len() + self.one_shots.len() >= MAX_VOICES {
            return None;
        }
        let source = &placed.source;
        let (signal, rate) = self.library.signal(&source.sound, source.repeat)?;
        let voice = self.voice(signal, rate, gain, source.bus, can_pause);
        let position = source
            .spatial
            .then(|| listener_relative_position(placed.position, listener_view));
        self.start(voice, source.bus, position)
    }

    /// Chooses the looping sounds that get a voice: the music first, and then the loudest sounds in
    /// range.
    fn loudest_repeating(
        &self,
        soundscape: &Soundscape,
        listener_view: &Viewpoint,
    ) -> BTreeSet<VoiceOwner> {
        let mut ranked = Vec::new();
        for (&owner, placed) in &soundscape.persistent {
            let mut rank = if matches!(owner, VoiceOwner::Music(_)) {
                f32::INFINITY
            } else {
                placed.gain(listener_view)
            };
            if self.persistent.contains_key(&owner) {
                rank *= HYSTERESIS;
            }
            if placed.source.repeat && rank > 0.0 {
                ranked.push((rank, owner));
            }
        }
        ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        ranked
            .into_iter()
            .take(MAX_REPEATING)
            .map(|(_, owner)| owner)
            .collect()
    }

    /// Plays a soundscape as it is heard from `listener_view`. Offline, it then mixes `seconds` of
    /// sound.
    pub(crate) fn hear(
        &mut self,
        soundscape: Soundscape,
        listener_view: &Viewpoint,
        volumes: &AudioSettings,
        seconds: f64,
    ) {
        self.pause.store(soundscape.is_paused, Relaxed);
        self.set_bus_volumes(volumes);
        self.start_and_stop_persistent(&soundscape, listener_view);
        self.one_shots
            .retain(|(playing, _)| !playing.controls.has_ended.load(Relaxed));
        for cue in soundscape.cues {
            match cue {
                Cue::Play(placed) => {
                    // A sound that a script starts during a pause, such as a button's click, must
                    // be audible during that pause.
                    let can_pause = !soundscape.is_paused;
                    if let Some(playing) = self.play(
                        &placed,
                        placed.gain(listener_view),
                        listener_view,
                        can_pause,
                    ) {
                        self.one_shots.push((playing, placed));
                    }
                }
                Cue::Thunder(strike) => self.play_thunder(strike, listener_view),
            }
        }
        for (owner, playing) in &mut self.persistent {
            playing.update(&soundscape.persistent[owner], listener_view);
        }
        for (playing, placed) in &mut self.one_shots {
            playing.update(placed, listener_view);
        }
        if let Some(wind) = soundscape.wind {
            self.update_wind(wind);
        }
        self.mix_offline(seconds);
    }

    fn set_bus_volumes(&mut self, volumes: &AudioSettings) {
        let before = self.volumes.replace(volumes.clone());
        if before.as_ref() == Some(volumes) {
            return;
        }
        let mut tween = Tween::default();
        if before.is_none() {
            tween.duration = std::time::Duration::ZERO;
        }
        // These are in the order of `BUSES`.
        let bus_volumes = [
            volumes.effects,
            volumes.music,
            volumes.ambience,
            volumes.interface,
        ];
        for (bus, volume) in self.buses.iter_mut().zip(bus_volumes) {
            let decibels = 20.0 * (volume * volumes.master).log10();
            bus.set_volume(Decibels(decibels.max(Decibels::SILENCE.0)), tween);
        }
    }

    /// Fades out the persistent sounds that have gone or have lost their voice, and starts those
    /// that have gained one.
    fn start_and_stop_persistent(&mut self, soundscape: &Soundscape, listener_view: &Viewpoint) {
        let repeating = self.loudest_repeating(soundscape, listener_view);
        let is_heard = |owner: &VoiceOwner| {
            soundscape
                .persistent
                .get(owner)
                .is_some_and(|placed| !placed.source.repeat || repeating.contains(owner))
        };
        for (owner, Playing { controls, .. }) in
            self.persistent.extract_if(.., |owner, _| !is_heard(owner))
        {
            controls.fade.set(soundscape.fade_of(owner));
            controls.is_stopping.store(true, Relaxed);
        }
        for (&owner, placed) in &soundscape.persistent {
            if !is_heard(&owner) || self.persistent.contains_key(&owner) {
                continue;
            }
            let fade = soundscape.fade_of(owner);
            let gain = if fade > 0.0 {
                0.0
            } else {
                placed.gain(listener_view)
            };
            if let Some(playing) = self.play(placed, gain, listener_view, true) {
                playing.controls.fade.set(fade);
                self.persistent.insert(owner, playing);
            }
        }
    }

    fn play_thunder(&mut self, strike: Strike, listener_view: &Viewpoint) {
        let position = listener_view.position
            + DVec3::new(
                strike.offset.x.into(),
                THUNDER_HEIGHT,
                strike.offset.y.into(),
            );
        let signal = weather::thunder(strike.seed, strike.offset.length());
        let voice = self.voice(signal, weather::RATE.into(), 1.0, Bus::Ambience, true);
        self.start(
            voice,
            Bus::Ambience,
            Some(listener_relative_position(position, listener_view)),
        );
    }

    fn update_wind(&mut self, wind: Wind) {
        if self.wind.is_none() {
            let speed = Arc::new(AtomicF32::default());
            let voice = self.voice(
                weather::wind(speed.clone()),
                weather::RATE.into(),
                0.0,
                Bus::Ambience,
                true,
            );
            self.wind = self
                .start(voice, Bus::Ambience, None)
                .map(|playing| (playing, speed));
        }
        if let Some((playing, speed)) = &self.wind {
            playing.controls.gain.set(wind.volume);
            playing.controls.fade.set(WIND_FADE_SECONDS);
            speed.set(wind.speed);
        }
    }

    /// Appends `seconds` of sound to `samples`, unless a device plays it.
    fn mix_offline(&mut self, seconds: f64) {
        let Some(renderer) = self.backend.offline_renderer() else {
            return;
        };
        self.pending_frames += seconds * f64::from(OFFLINE_RATE);
        let start = self.samples.len();
        let frames = self.pending_frames.round().max(0.0);
        self.pending_frames -= frames;
        self.samples.resize(start + 2 * frames as usize, 0.0);
        renderer.on_start_processing();
        renderer.process(&mut self.samples[start..], 2);
    }
}
