//! One sound as it plays: any signal, resampled, under a gain that the game sets.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use kira::info::Info;
use kira::sound::{Sound, SoundData};
use kira::{Frame, interpolate_frame};

/// A source of audio frames, which returns `None` once it has ended.
pub(super) type Signal = Box<dyn FnMut() -> Option<Frame> + Send>;

/// The shortest time in which a gain changes by 1. A faster change would click.
const MIN_FADE_SECONDS: f32 = 0.03;

/// A number that the game sets and the mixer's thread reads.
#[derive(Default)]
pub(super) struct AtomicF32(AtomicU32);

impl AtomicF32 {
    pub(super) fn set(&self, value: f32) {
        self.0.store(value.to_bits(), Relaxed);
    }

    pub(super) fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Relaxed))
    }
}

/// The state of one voice that the game and the mixer's thread share.
#[derive(Default)]
pub(super) struct VoiceControls {
    pub(super) gain: AtomicF32,
    /// The seconds in which the gain changes by 1.
    pub(super) fade: AtomicF32,
    /// Asks the voice to fade out and end.
    pub(super) is_stopping: AtomicBool,
    pub(super) has_ended: AtomicBool,
}

pub(super) struct Voice {
    signal: Signal,
    /// The signal's sample rate, in hertz.
    rate: f64,
    /// The last four frames of the signal, and the playback position between the second and the
    /// third.
    window: [Frame; 4],
    fraction: f64,
    /// The frames that have come since the signal ended.
    past_end: u8,
    gain: f32,
    pub(super) controls: Arc<VoiceControls>,
    /// While this is set, the voice falls silent and keeps its playback position.
    pause: Option<Arc<AtomicBool>>,
}

impl Voice {
    pub(super) fn new(
        signal: Signal,
        rate: f64,
        gain: f32,
        pause: Option<Arc<AtomicBool>>,
    ) -> Self {
        let controls = Arc::new(VoiceControls::default());
        controls.gain.set(gain);
        let is_paused = pause.as_ref().is_some_and(|pause| pause.load(Relaxed));
        Self {
            signal,
            rate,
            window: [Frame::ZERO; 4],
            // Starting at 3 reads three frames before the first output, which puts the signal's
            // first frame second in the window, where playback is.
            fraction: 3.0,
            past_end: 0,
            gain: if is_paused { 0.0 } else { gain },
            controls,
            pause,
        }
    }
}

impl Sound for Voice {
    fn process(&mut self, out: &mut [Frame], dt: f64, _: &Info) {
        let is_stopping = self.controls.is_stopping.load(Relaxed);
        let is_paused = self.pause.as_ref().is_some_and(|pause| pause.load(Relaxed));
        let target_gain = if is_stopping || is_paused {
            0.0
        } else {
            self.controls.gain.get()
        };
        let max_gain_step = dt as f32 / self.controls.fade.get().max(MIN_FADE_SECONDS);
        for frame in out {
            if is_paused && self.gain == 0.0 {
                *frame = Frame::ZERO;
                continue;
            }
            while self.fraction >= 1.0 {
                let next = if self.past_end == 0 {
                    (self.signal)()
                } else {
                    None
                };
                self.window.rotate_left(1);
                self.window[3] = next.unwrap_or(Frame::ZERO);
                if next.is_none() {
                    self.past_end = self.past_end.saturating_add(1);
                }
                self.fraction -= 1.0;
            }
            let [a, b, c, d] = self.window;
            self.gain += (target_gain - self.gain).clamp(-max_gain_step, max_gain_step);
            *frame = interpolate_frame(a, b, c, d, self.fraction as f32) * self.gain;
            self.fraction += self.rate * dt;
        }
        // The signal's last frame has left the window once four frames of silence have followed it.
        let is_drained = self.past_end > 3;
        let has_faded_out = is_stopping && self.gain == 0.0;
        self.controls
            .has_ended
            .store(is_drained || has_faded_out, Relaxed);
    }

    fn finished(&self) -> bool {
        self.controls.has_ended.load(Relaxed)
    }
}

impl SoundData for Voice {
    type Error = Infallible;
    type Handle = ();

    fn into_sound(self) -> Result<(Box<dyn Sound>, ()), Infallible> {
        Ok((Box::new(self), ()))
    }
}
