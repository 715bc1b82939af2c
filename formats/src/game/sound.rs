//! Sounds: 16-bit samples, compressed without loss in chunks that load on their own.

use serde::{Deserialize, Serialize};

use crate::FormatError;
use crate::bits::{BitReader, BitWriter, RICE_PARAMETER_BITS, unzigzag, zigzag};
use crate::compression::Codec;
use crate::container::{Body, Chunk, Kind, Source, pod_table};
use crate::error::require;

const KIND: Kind = Kind {
    name: "sound",
    magic: *b"CKSD",
    version: 1,
};

/// The number of consecutive samples that share a Rice parameter.
const BLOCK_SAMPLES: usize = 256;

/// A sound's header.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sound {
    /// The sample rate, in frames per second.
    pub rate: u32,
    /// The number of channels, 1 or 2.
    pub channels: u8,
    /// The number of frames, which is at least 1.
    pub frames: u64,
    #[serde(with = "pod_table")]
    chunks: Vec<Chunk>,
    #[serde(skip)]
    body: Body,
}

/// Predicts a sample by linear extrapolation from the two before it.
fn predict([last, before]: [i32; 2]) -> i32 {
    2 * last - before
}

/// Encodes a chunk of interleaved samples. The output has all of one channel, and then all of the
/// next.
fn encode_chunk(samples: &[i16], channels: usize) -> Vec<u8> {
    let mut bits = BitWriter::default();
    for channel in 0..channels {
        let mut history = [0; 2];
        let mut residuals = Vec::new();
        for &sample in samples.iter().skip(channel).step_by(channels) {
            residuals.push(zigzag(i32::from(sample) - predict(history)));
            history = [sample.into(), history[0]];
        }
        for block in residuals.chunks(BLOCK_SAMPLES) {
            bits.put_rice_block(block);
        }
    }
    bits.finish()
}

impl Sound {
    /// The number of frames in each chunk except the last.
    pub const CHUNK_FRAMES: usize = 16_384;

    /// Encodes interleaved samples as an artefact.
    pub fn write(rate: u32, channels: u8, samples: &[i16]) -> Vec<u8> {
        let chunks: Vec<_> = samples
            .chunks(Self::CHUNK_FRAMES * usize::from(channels))
            .map(|chunk| Codec::STORED.compress(&encode_chunk(chunk, channels.into())))
            .collect();
        let frames = (samples.len() / usize::from(channels)) as u64;
        KIND.write(
            &Self {
                rate,
                channels,
                frames,
                chunks: Chunk::table(&chunks),
                body: Body::default(),
            },
            chunks,
        )
    }

    /// Reads and checks the header.
    pub fn open(source: &dyn Source) -> Result<Self, FormatError> {
        let (sound, body) = KIND.open::<Self>(source)?;
        let is_valid = sound.frames > 0
            && sound.frames.div_ceil(Self::CHUNK_FRAMES as u64) == sound.chunks.len() as u64;
        require(
            is_valid && sound.rate > 0 && (1..=2).contains(&sound.channels),
            "a sound's size is impossible",
        )?;
        Ok(Self { body, ..sound })
    }

    /// Returns the sound's duration.
    pub fn seconds(&self) -> f64 {
        self.frames as f64 / f64::from(self.rate)
    }

    /// Returns the number of chunks.
    pub fn chunk_count(&self) -> usize {
        self.chunks.len()
    }

    /// Reads and verifies one chunk, as left and right samples.
    ///
    /// # Panics
    /// If there is no such chunk.
    pub fn read(&self, source: &dyn Source, index: usize) -> Result<Vec<[i16; 2]>, FormatError> {
        let bytes = self.body.chunk(source, &self.chunks[index])?;
        let mut frames =
            vec![[0; 2]; Self::CHUNK_FRAMES.min(self.frames as usize - index * Self::CHUNK_FRAMES)];
        let mut bits = BitReader::new(&bytes);
        for channel in 0..usize::from(self.channels) {
            let mut history = [0; 2];
            for block in frames.chunks_mut(BLOCK_SAMPLES) {
                let parameter = bits.get(RICE_PARAMETER_BITS);
                for frame in block {
                    let residual = bits.get_rice(parameter);
                    let sample = predict(history).wrapping_add(unzigzag(residual)) as i16;
                    history = [sample.into(), history[0]];
                    // The first channel fills both sides, so that a mono sound plays on both.
                    frame[channel..].fill(sample);
                }
            }
        }
        require(bits.is_at_end(), "a sound does not decode")?;
        Ok(frames)
    }
}
