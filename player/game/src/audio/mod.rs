//! Sound: kira's mixer, on a device or offline, with a track for each bus and each source that has a place.

mod library;
mod voice;
mod weather;

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use cookhouse_formats::FileError;
use cookhouse_formats::game::{Bus, Sound, Source};
use cookhouse_formats::pack::Artefact;
use cookhouse_formats::settings::AudioSettings;
use cookhouse_world::{NodeId, Strike, Viewpoint};
use glam::DVec3;
use kira::backend::{Backend, Renderer};
use kira::listener::ListenerHandle;
use kira::track::{SpatialTrackBuilder, SpatialTrackHandle, TrackBuilder, TrackHandle};
use kira::{AudioManager, AudioManagerSettings, Decibels, DefaultBackend, Tween};

use self::library::Library;
use self::voice::{Dial, Knobs, Signal, Voice};
use crate::GameError;

/// The frames a second of sound that no device plays.
pub const OFFLINE_RATE: u32 = 48_000;

/// The most voices at once. Any more are not heard.
const MOST_VOICES: usize = 96;

/// Those that sounds which repeat can take. The rest are left for sounds that play once.
const MAX_REPEATING: usize = 80;

/// A sound gives its voice up only to one that is this much louder, so that two do not take turns.
const HYSTERESIS: f32 = 1.25;

/// In the order of [`AudioSettings`]' volumes below.
const BUSES: [Bus; 4] = [Bus::Effects, Bus::Music, Bus::Ambience, Bus::Interface];

/// Where a game's sound goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// To the system's default device.
    Device,
    /// To [`Game::take_samples`](crate::Game::take_samples). No device is opened.
    Offline,
}

/// A sound that plays once, and is no part of a saved game.
pub(crate) enum Cue {
    /// With its place, if the source is spatial.
    Play(Source, DVec3),
    Thunder(Strike),
}

/// What a sound that lasts belongs to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Owner {
    /// With the times that it has been started.
    Node(NodeId, u32),
    /// With the times that it has changed.
    Music(u32),
}

/// What there is to hear at one moment.
pub(crate) struct Soundscape {
    pub(crate) lasting: BTreeMap<Owner, (Source, DVec3)>,
    /// The seconds over which music comes and goes.
    pub(crate) fade: f32,
    pub(crate) cues: Vec<Cue>,
    /// The wind's volume and its metres a second, once it has begun.
    pub(crate) wind: Option<(f32, f32)>,
    pub(crate) is_paused: bool,
}

struct Offline(Option<Renderer>);

impl Backend for Offline {
    type Settings = ();
    type Error = Infallible;

    fn setup((): (), _: usize) -> Result<(Self, u32), Infallible> {
        Ok((Self(None), OFFLINE_RATE))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        self.0 = Some(renderer);
        Ok(())
    }
}

enum Manager {
    Device { _plays: Box<AudioManager> },
    Offline(Box<AudioManager<Offline>>),
}

struct Playing {
    knobs: Arc<Knobs>,
    track: Option<SpatialTrackHandle>,
}

pub(crate) struct Mixer {
    manager: Manager,
    /// It stays at the origin, and sources are placed around it, so that single precision is enough.
    listener: ListenerHandle,
    buses: Vec<TrackHandle>,
    volumes: Option<AudioSettings>,
    names: Vec<String>,
    library: Library,
    lasting: BTreeMap<Owner, Playing>,
    passing: Vec<(Playing, Source, DVec3)>,
    wind: Option<(Playing, Arc<Dial>)>,
    /// Set while the game is paused. The voices of the game's world share it.
    pause: Arc<AtomicBool>,
    /// Left and right in turn, and the part of a frame that is owed.
    pub(crate) samples: Vec<f32>,
    owed: f64,
}

/// It falls as one over the distance, and fades to nothing at its range as lights do.
fn loudness(source: &Source, place: DVec3, ear: &Viewpoint) -> f32 {
    let distance = if source.spatial {
        place.distance(ear.position) as f32
    } else {
        0.0
    };
    source.volume * source.near / distance.max(source.near)
        * (1.0 - (distance / source.range).powi(4)).max(0.0)
}

/// A place as the listener has it. Only its direction counts.
fn bearing(place: DVec3, ear: &Viewpoint) -> [f32; 3] {
    ((ear.rotation.inverse() * (place - ear.position)).normalize_or(DVec3::NEG_Z) * 10.0)
        .as_vec3()
        .into()
}

fn broken(cause: impl std::fmt::Display) -> GameError {
    GameError::Device(format!("there is no sound: {cause}"))
}

fn tracks<B: Backend>(
    manager: &mut AudioManager<B>,
) -> Result<(ListenerHandle, Vec<TrackHandle>), GameError> {
    let listener = manager
        .add_listener([0.0f32; 3], [0.0f32, 0.0, 0.0, 1.0])
        .map_err(broken)?;
    // Even an instant change of volume takes one block, so a muted bus must start silent.
    let bus = |_| {
        manager
            .add_sub_track(TrackBuilder::new().volume(Decibels::SILENCE))
            .map_err(broken)
    };
    Ok((listener, BUSES.iter().map(bus).collect::<Result<_, _>>()?))
}

impl Mixer {
    pub(crate) fn open(
        output: Output,
        names: Vec<String>,
        sounds: Vec<(Sound, Artefact)>,
    ) -> Result<Self, GameError> {
        let ((listener, buses), manager) = if output == Output::Device {
            let mut manager = AudioManager::<DefaultBackend>::new(AudioManagerSettings::default())
                .map_err(broken)?;
            (
                tracks(&mut manager)?,
                Manager::Device {
                    _plays: manager.into(),
                },
            )
        } else {
            let Ok(mut manager) = AudioManager::<Offline>::new(AudioManagerSettings::default());
            (tracks(&mut manager)?, Manager::Offline(manager.into()))
        };
        let library = Library::new(sounds, output != Output::Device);
        let (volumes, lasting, passing, wind, samples, owed) = Default::default();
        Ok(Self {
            manager,
            listener,
            buses,
            volumes,
            names,
            library,
            lasting,
            passing,
            wind,
            pause: Arc::default(),
            samples,
            owed,
        })
    }

    pub(crate) fn output(&self) -> Output {
        if matches!(self.manager, Manager::Offline(_)) {
            Output::Offline
        } else {
            Output::Device
        }
    }

    pub(crate) fn take_faults(&mut self) -> Vec<FileError> {
        self.library.take_faults()
    }

    /// Absent if the mixer has no room for it.
    fn start(
        &mut self,
        (signal, rate): (Signal, f64),
        gain: f32,
        bus: Bus,
        bearing: Option<[f32; 3]>,
        can_pause: bool,
    ) -> Option<Playing> {
        let waits = can_pause && matches!(bus, Bus::Effects | Bus::Ambience);
        let voice = Voice::new(signal, rate, gain, waits.then(|| self.pause.clone()));
        let bus = &mut self.buses[BUSES.iter().position(|&own| own == bus)?];
        let knobs = voice.knobs.clone();
        let Some(bearing) = bearing else {
            return bus
                .play(voice)
                .ok()
                .map(|()| Playing { knobs, track: None });
        };
        let builder = SpatialTrackBuilder::new()
            .attenuation_function(None)
            .spatialization_strength(0.9)
            .sound_capacity(1);
        let mut track = bus
            .add_spatial_sub_track(
                &self.listener,
                bearing,
                builder
                    .sub_track_capacity(1)
                    .persist_until_sounds_finish(true),
            )
            .ok()?;
        track.play(voice).ok().map(|()| Playing {
            knobs,
            track: Some(track),
        })
    }

    fn play(
        &mut self,
        source: &Source,
        place: DVec3,
        gain: f32,
        ear: &Viewpoint,
        can_pause: bool,
    ) -> Option<Playing> {
        let index = self
            .names
            .iter()
            .position(|name| *name == source.sound)
            .filter(|_| self.lasting.len() + self.passing.len() < MOST_VOICES)?;
        let signal = self.library.signal(index, source.repeat);
        self.start(
            signal,
            gain,
            source.bus,
            source.spatial.then(|| bearing(place, ear)),
            can_pause,
        )
    }

    /// The sounds that repeat and get a voice: the music, and then the loudest of those in range.
    fn loudest_repeating(&self, scape: &Soundscape, ear: &Viewpoint) -> BTreeSet<Owner> {
        let mut ranked = Vec::new();
        for (&owner, (source, place)) in &scape.lasting {
            let mut rank = if matches!(owner, Owner::Music(_)) {
                f32::INFINITY
            } else {
                loudness(source, *place, ear)
            };
            if self.lasting.contains_key(&owner) {
                rank *= HYSTERESIS;
            }
            if source.repeat && rank > 0.0 {
                ranked.push((rank, owner));
            }
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked
            .into_iter()
            .take(MAX_REPEATING)
            .map(|(_, owner)| owner)
            .collect()
    }

    /// Plays what there is to hear from `ear`. Offline, it then mixes `seconds` of that.
    pub(crate) fn hear(
        &mut self,
        scape: Soundscape,
        ear: &Viewpoint,
        volumes: &AudioSettings,
        seconds: f64,
    ) {
        self.pause.store(scape.is_paused, Relaxed);
        let before = self.volumes.replace(volumes.clone());
        if before.as_ref() != Some(volumes) {
            let tween = if before.is_some() {
                Tween::default()
            } else {
                Tween {
                    duration: Default::default(),
                    ..Tween::default()
                }
            };
            for (bus, volume) in self.buses.iter_mut().zip([
                volumes.effects,
                volumes.music,
                volumes.ambience,
                volumes.interface,
            ]) {
                bus.set_volume(
                    Decibels((20.0 * (volume * volumes.master).log10()).max(Decibels::SILENCE.0)),
                    tween,
                );
            }
        }
        let repeating = self.loudest_repeating(&scape, ear);
        let is_heard = |owner: &Owner| {
            scape
                .lasting
                .get(owner)
                .is_some_and(|(source, _)| !source.repeat || repeating.contains(owner))
        };
        for (owner, Playing { knobs, .. }) in
            self.lasting.extract_if(.., |owner, _| !is_heard(owner))
        {
            knobs.fade.set(if matches!(owner, Owner::Music(_)) {
                scape.fade
            } else {
                0.0
            });
            knobs.stops.store(true, Relaxed);
        }
        for (&owner, (source, place)) in scape.lasting.iter().filter(|(owner, _)| is_heard(owner)) {
            if !self.lasting.contains_key(&owner) {
                let fade = if matches!(owner, Owner::Music(_)) {
                    scape.fade
                } else {
                    0.0
                };
                let started = self.play(
                    source,
                    *place,
                    if fade > 0.0 {
                        0.0
                    } else {
                        loudness(source, *place, ear)
                    },
                    ear,
                    true,
                );
                self.lasting.extend(
                    started
                        .inspect(|own| own.knobs.fade.set(fade))
                        .map(|playing| (owner, playing)),
                );
            }
        }
        self.passing
            .retain(|(playing, ..)| !playing.knobs.has_ended.load(Relaxed));
        for cue in scape.cues {
            match cue {
                Cue::Play(source, place) => {
                    // What a script plays in a pause, such as a button's click, is meant to be heard then.
                    let started = self.play(
                        &source,
                        place,
                        loudness(&source, place, ear),
                        ear,
                        !scape.is_paused,
                    );
                    self.passing
                        .extend(started.map(|playing| (playing, source, place)));
                }
                Cue::Thunder(Strike { offset, seed, .. }) => {
                    let place = ear.position + DVec3::new(offset.x.into(), 800.0, offset.y.into());
                    self.start(
                        (
                            weather::thunder(seed, offset.length()),
                            weather::RATE.into(),
                        ),
                        1.0,
                        Bus::Ambience,
                        Some(bearing(place, ear)),
                        true,
                    );
                }
            }
        }
        let lasting = self
            .lasting
            .iter_mut()
            .map(|(owner, playing)| (playing, &scape.lasting[owner].0, scape.lasting[owner].1));
        for (playing, source, place) in lasting.chain(
            self.passing
                .iter_mut()
                .map(|(playing, source, place)| (playing, &*source, *place)),
        ) {
            playing.knobs.gain.set(loudness(source, place, ear));
            for track in playing.track.iter_mut() {
                track.set_position(bearing(place, ear), Tween::default());
            }
        }
        if let Some((volume, speed)) = scape.wind {
            if self.wind.is_none() {
                let dial = Arc::new(Dial::default());
                self.wind = self
                    .start(
                        (weather::wind(dial.clone()), weather::RATE.into()),
                        0.0,
                        Bus::Ambience,
                        None,
                        true,
                    )
                    .map(|own| (own, dial));
            }
            if let Some((Playing { knobs, .. }, dial)) = &self.wind {
                for (dial, value) in [(&knobs.gain, volume), (&knobs.fade, 0.7), (&**dial, speed)] {
                    dial.set(value);
                }
            }
        }
        if let Manager::Offline(manager) = &mut self.manager
            && let Offline(Some(renderer)) = manager.backend_mut()
        {
            self.owed += seconds * f64::from(OFFLINE_RATE);
            let start = self.samples.len();
            let frames = self.owed.round().max(0.0);
            self.owed -= frames;
            self.samples.resize(start + 2 * frames as usize, 0.0);
            renderer.on_start_processing();
            renderer.process(&mut self.samples[start..], 2);
        }
    }
}
