//! Opens kira's audio manager, on the system's device or offline.

use std::convert::Infallible;

use cookhouse_formats::game::Bus;
use kira::backend::{Backend, Renderer};
use kira::listener::ListenerHandle;
use kira::track::{TrackBuilder, TrackHandle};
use kira::{AudioManager, AudioManagerSettings, Decibels, DefaultBackend};

use crate::GameError;

/// The sample rate of offline mixing, in hertz.
pub const OFFLINE_RATE: u32 = 48_000;

/// The buses, in the order of their tracks.
pub(super) const BUSES: [Bus; 4] = [Bus::Effects, Bus::Music, Bus::Ambience, Bus::Interface];

/// Where a game's sound goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// Sound plays on the system's default device.
    Device,
    /// Sound is collected for [`Game::take_samples`](crate::Game::take_samples). No device is
    /// opened.
    Offline,
}

/// A kira backend that renders only when it is asked to.
pub(super) struct Offline(Option<Renderer>);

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

pub(super) enum MixerBackend {
    /// The device plays for as long as the manager is kept.
    Device {
        _manager: Box<AudioManager>,
    },
    Offline(Box<AudioManager<Offline>>),
}

/// The listener, and a track for each of [`BUSES`].
pub(super) struct Tracks {
    pub(super) listener: ListenerHandle,
    pub(super) buses: Vec<TrackHandle>,
}

impl MixerBackend {
    pub(super) fn open(output: Output) -> Result<(Self, Tracks), GameError> {
        if output == Output::Device {
            let mut manager = AudioManager::<DefaultBackend>::new(AudioManagerSettings::default())
                .map_err(device_error)?;
            let tracks = create_tracks(&mut manager)?;
            Ok((
                Self::Device {
                    _manager: manager.into(),
                },
                tracks,
            ))
        } else {
            let Ok(mut manager) = AudioManager::<Offline>::new(AudioManagerSettings::default());
            let tracks = create_tracks(&mut manager)?;
            Ok((Self::Offline(manager.into()), tracks))
        }
    }

    pub(super) fn offline_renderer(&mut self) -> Option<&mut Renderer> {
        match self {
            Self::Offline(manager) => manager.backend_mut().0.as_mut(),
            Self::Device { .. } => None,
        }
    }
}

fn device_error(cause: impl std::fmt::Display) -> GameError {
    GameError::Device(format!("there is no sound: {cause}"))
}

fn create_tracks<B: Backend>(manager: &mut AudioManager<B>) -> Result<Tracks, GameError> {
    let listener = manager
        .add_listener([0.0f32; 3], [0.0f32, 0.0, 0.0, 1.0])
        .map_err(device_error)?;
    let mut buses = Vec::new();
    for _ in BUSES {
        // Even an instant change of volume takes one block, so a muted bus must start silent.
        let builder = TrackBuilder::new().volume(Decibels::SILENCE);
        buses.push(manager.add_sub_track(builder).map_err(device_error)?);
    }
    Ok(Tracks { listener, buses })
}
