//! Decodes the pack's sounds into signals. Short sounds are kept in memory, and long ones are
//! streamed.
//!
//! A signal is a function that returns a sound's frames one by one, and a frame is a left and a
//! right sample.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel, sync_channel};
use std::sync::{Arc, Mutex};

use cookhouse_formats::FileError;
use cookhouse_formats::game::Sound;
use cookhouse_formats::pack::Artefact;
use kira::Frame;

use super::voice::Signal;

/// A sound that is longer than this is streamed.
const MAX_PRELOADED_SECONDS: f64 = 10.0;

/// The number of chunks that a stream decodes in advance.
const READ_AHEAD_CHUNKS: usize = 4;

type Frames = Vec<[i16; 2]>;

pub(super) struct SoundLibrary {
    sounds: BTreeMap<String, (Sound, Artefact)>,
    /// The frames of each short sound that has been played.
    preloaded: BTreeMap<String, Arc<Frames>>,
    /// Whether a stream waits when its next chunk is not decoded yet. It does in offline mixing. On
    /// a device it plays silence until the chunk arrives.
    waits: bool,
    /// Streams report corrupt chunks from their threads.
    fault_sender: Sender<FileError>,
    fault_receiver: Mutex<Receiver<FileError>>,
}

fn frame([left, right]: [i16; 2]) -> Frame {
    Frame::new(left.into(), right.into()) / 32_768.0
}

impl SoundLibrary {
    pub(super) fn new(waits: bool) -> Self {
        let (sender, receiver) = channel();
        Self {
            preloaded: BTreeMap::new(),
            sounds: BTreeMap::new(),
            waits,
            fault_sender: sender,
            fault_receiver: receiver.into(),
        }
    }

    /// Replaces the sounds. A voice that is playing goes on with the sound that it started.
    pub(super) fn set_sounds(&mut self, sounds: &BTreeMap<String, (Sound, Artefact)>) {
        self.sounds.clone_from(sounds);
        self.preloaded.retain(|name, _| sounds.contains_key(name));
    }

    pub(super) fn take_faults(&mut self) -> Vec<FileError> {
        self.fault_receiver
            .get_mut()
            .map_or(Vec::new(), |faults| faults.try_iter().collect())
    }

    /// A sound's signal and its sample rate. The signal ends early at a corrupt chunk.
    pub(super) fn signal(&mut self, name: &str, repeats: bool) -> Option<(Signal, f64)> {
        let (sound, bytes) = self.sounds.get(name)?.clone();
        let faults = self.fault_sender.clone();
        let rate = f64::from(sound.rate);
        let count = sound.chunk_count();
        let is_streamed = sound.seconds() > MAX_PRELOADED_SECONDS;
        let read = move |chunk| {
            sound
                .read(&bytes, chunk)
                .map_err(|cause| faults.send(cause.in_file(bytes.path())))
                .ok()
        };
        if is_streamed {
            let chunks = play_order(count, repeats).map_while(read);
            return Some((stream(chunks, self.waits), rate));
        }
        let frames = self
            .preloaded
            .entry(name.into())
            .or_insert_with(|| Arc::new((0..count).map_while(read).flatten().collect()))
            .clone();
        let mut order = play_order(frames.len(), repeats);
        Some((
            Box::new(move || order.next().map(|index| frame(frames[index]))),
            rate,
        ))
    }
}

/// The indices below `count`, once or over and over.
fn play_order(count: usize, repeats: bool) -> impl Iterator<Item = usize> {
    (0..count)
        .cycle()
        .take(if repeats { usize::MAX } else { count })
}

/// A signal whose chunks are decoded on another thread.
fn stream(mut chunks: impl Iterator<Item = Frames> + Send + 'static, waits: bool) -> Signal {
    let (sender, receiver) = sync_channel(READ_AHEAD_CHUNKS);
    // If the thread cannot be spawned, the sender is dropped, and the signal ends.
    _ = std::thread::Builder::new()
        .name("sound".into())
        .spawn(move || chunks.try_for_each(|chunk| sender.send(chunk)));
    let mut remaining = Frames::new().into_iter();
    Box::new(move || {
        if remaining.len() == 0 {
            let received = if waits {
                receiver.recv().map_err(Into::into)
            } else {
                receiver.try_recv()
            };
            remaining = match received {
                Ok(chunk) => chunk.into_iter(),
                Err(TryRecvError::Empty) => return Some(Frame::ZERO),
                Err(TryRecvError::Disconnected) => return None,
            };
        }
        remaining.next().map(frame)
    })
}
