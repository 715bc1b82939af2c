//! The pack's sounds as signals. Short ones are kept whole, and long ones stream.

use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel, sync_channel};
use std::sync::{Arc, Mutex};

use cookhouse_formats::FileError;
use cookhouse_formats::game::Sound;
use cookhouse_formats::pack::Artefact;
use kira::Frame;

use super::voice::Signal;

/// A sound of more seconds than this streams, so many chunks ahead.
const LONG: f64 = 10.0;
const AHEAD: usize = 4;

type Frames = Vec<[i16; 2]>;

pub(super) struct Library {
    sounds: Vec<(Sound, Artefact)>,
    whole: Vec<Option<Arc<Frames>>>,
    /// Whether a signal waits for the disk, as it may when no device waits for it.
    waits: bool,
    faults: (Sender<FileError>, Mutex<Receiver<FileError>>),
}

fn frame([left, right]: [i16; 2]) -> Frame {
    Frame::new(left.into(), right.into()) / 32_768.0
}

impl Library {
    pub(super) fn new(sounds: Vec<(Sound, Artefact)>, waits: bool) -> Self {
        let (sender, receiver) = channel();
        Self {
            whole: vec![None; sounds.len()],
            sounds,
            waits,
            faults: (sender, receiver.into()),
        }
    }

    pub(super) fn take_faults(&mut self) -> Vec<FileError> {
        self.faults
            .1
            .get_mut()
            .map_or(Vec::new(), |faults| faults.try_iter().collect())
    }

    /// With its frames a second. It ends where it is damaged.
    pub(super) fn signal(&mut self, index: usize, repeats: bool) -> (Signal, f64) {
        let (sound, bytes) = self.sounds[index].clone();
        let faults = self.faults.0.clone();
        let rate = f64::from(sound.rate);
        let count = sound.chunks();
        let is_long = sound.seconds() > LONG;
        let read = move |chunk| {
            sound
                .read(&bytes, chunk)
                .map_err(|cause| faults.send(cause.in_file(bytes.path())))
                .ok()
        };
        if !is_long {
            let whole = self.whole[index]
                .get_or_insert_with(|| Arc::new((0..count).map_while(read).flatten().collect()))
                .clone();
            let mut places =
                (0..whole.len())
                    .cycle()
                    .take(if repeats { usize::MAX } else { whole.len() });
            return (
                Box::new(move || places.next().map(|at| frame(whole[at]))),
                rate,
            );
        }
        let (sender, chunks) = sync_channel::<Frames>(AHEAD);
        let waits = self.waits;
        let order = (0..count)
            .cycle()
            .take(if repeats { usize::MAX } else { count });
        // Without a thread the sender is dropped, and the signal ends.
        _ = std::thread::Builder::new()
            .name("sound".into())
            .spawn(move || order.map_while(read).try_for_each(|own| sender.send(own)));
        let mut left = Frames::new().into_iter();
        let next = move || {
            if left.len() == 0 {
                left = match if waits {
                    chunks.recv().map_err(Into::into)
                } else {
                    chunks.try_recv()
                } {
                    Ok(chunk) => chunk.into_iter(),
                    Err(TryRecvError::Empty) => return Some(Frame::ZERO),
                    Err(TryRecvError::Disconnected) => return None,
                };
            }
            left.next().map(frame)
        };
        (Box::new(next), rate)
    }
}
