//! One sound as it plays: any signal, resampled, under a gain that the game sets.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use kira::info::Info;
use kira::sound::{Sound, SoundData};
use kira::{Frame, interpolate_frame};

/// Gives frame after frame, until it has ended.
pub(super) type Signal = Box<dyn FnMut() -> Option<Frame> + Send>;

/// A number that the game sets and the mixer's thread reads.
#[derive(Default)]
pub(super) struct Dial(AtomicU32);

impl Dial {
    pub(super) fn set(&self, value: f32) {
        self.0.store(value.to_bits(), Relaxed);
    }

    pub(super) fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Relaxed))
    }
}

#[derive(Default)]
pub(super) struct Knobs {
    pub(super) gain: Dial,
    /// The seconds in which the gain changes by 1.
    pub(super) fade: Dial,
    /// It ends once it has faded out.
    pub(super) stops: AtomicBool,
    pub(super) has_ended: AtomicBool,
}

pub(super) struct Voice {
    signal: Signal,
    /// The signal's frames a second.
    rate: f64,
    /// Four frames, and how far it is from the second to the third.
    window: [Frame; 4],
    share: f64,
    /// The frames that have come since the signal ended.
    past_end: u8,
    gain: f32,
    pub(super) knobs: Arc<Knobs>,
    /// While this is set, it falls silent and keeps its place.
    pause: Option<Arc<AtomicBool>>,
}

impl Voice {
    pub(super) fn new(
        signal: Signal,
        rate: f64,
        gain: f32,
        pause: Option<Arc<AtomicBool>>,
    ) -> Self {
        let knobs = Arc::new(Knobs::default());
        knobs.gain.set(gain);
        let is_paused = pause.as_ref().is_some_and(|pause| pause.load(Relaxed));
        Self {
            signal,
            rate,
            window: [Frame::ZERO; 4],
            share: 3.0,
            past_end: 0,
            gain: if is_paused { 0.0 } else { gain },
            knobs,
            pause,
        }
    }
}

impl Sound for Voice {
    fn process(&mut self, out: &mut [Frame], dt: f64, _: &Info) {
        let stops = self.knobs.stops.load(Relaxed);
        let is_paused = self.pause.as_ref().is_some_and(|pause| pause.load(Relaxed));
        let goal = if stops || is_paused {
            0.0
        } else {
            self.knobs.gain.get()
        };
        let most = dt as f32 / self.knobs.fade.get().max(0.03);
        for frame in out {
            if is_paused && self.gain == 0.0 {
                *frame = Frame::ZERO;
                continue;
            }
            while self.share >= 1.0 {
                let next = if self.past_end == 0 {
                    (self.signal)()
                } else {
                    None
                };
                self.window.rotate_left(1);
                (self.window[3], self.past_end) = (
                    next.unwrap_or(Frame::ZERO),
                    self.past_end.saturating_add(next.is_none().into()),
                );
                self.share -= 1.0;
            }
            let [a, b, c, d] = self.window;
            self.gain += (goal - self.gain).clamp(-most, most);
            *frame = interpolate_frame(a, b, c, d, self.share as f32) * self.gain;
            self.share += self.rate * dt;
        }
        self.knobs
            .has_ended
            .store(self.past_end > 3 || stops && self.gain == 0.0, Relaxed);
    }

    fn finished(&self) -> bool {
        self.knobs.has_ended.load(Relaxed)
    }
}

impl SoundData for Voice {
    type Error = Infallible;
    type Handle = ();

    fn into_sound(self) -> Result<(Box<dyn Sound>, ()), Infallible> {
        Ok((Box::new(self), ()))
    }
}
