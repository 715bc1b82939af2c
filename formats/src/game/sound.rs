//! Sounds: 16-bit samples, compressed without loss in chunks that load on their own.

use serde::{Deserialize, Serialize};

use crate::FormatError;
use crate::bits::{BitReader, BitWriter};
use crate::container::{Body, Chunk, Kind, Source, pod_table};
use crate::error::require;

const KIND: Kind = Kind {
    name: "sound",
    magic: *b"CKSD",
    version: 1,
};

/// The samples that share a Rice parameter.
const BLOCK: usize = 256;

/// A sound's header.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sound {
    /// Frames a second.
    pub rate: u32,
    /// 1 or 2.
    pub channels: u8,
    /// At least 1.
    pub frames: u64,
    #[serde(with = "pod_table")]
    chunks: Vec<Chunk>,
    #[serde(skip)]
    body: Body,
}

/// Each sample is predicted on the line through the two before it.
fn predict([last, before]: [i32; 2]) -> i32 {
    2 * last - before
}

impl Sound {
    /// The frames in each chunk but the last.
    pub const CHUNK: usize = 16_384;

    /// The artefact for interleaved samples.
    pub fn write(rate: u32, channels: u8, samples: &[i16]) -> Vec<u8> {
        let encode = |own: &[i16]| {
            let mut bits = BitWriter::default();
            for channel in 0..usize::from(channels) {
                let residual = |past: &mut [i32; 2], &sample: &i16| {
                    let residual = i32::from(sample)
                        - predict(std::mem::replace(past, [sample.into(), past[0]]));
                    Some((residual << 1 ^ residual >> 31) as u32)
                };
                let codes: Vec<u32> = own
                    .iter()
                    .skip(channel)
                    .step_by(channels.into())
                    .scan([0; 2], residual)
                    .collect();
                for block in codes.chunks(BLOCK) {
                    let parameter = (block.iter().sum::<u32>() / block.len() as u32)
                        .max(1)
                        .ilog2();
                    bits.put(parameter, 5);
                    for &code in block.iter() {
                        bits.put_rice(code, parameter);
                    }
                }
            }
            bits.finish()
        };
        let chunks: Vec<_> = samples
            .chunks(Self::CHUNK * usize::from(channels))
            .map(encode)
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
        let (sound, body): (Self, _) = KIND.open(source)?;
        let is_whole = sound.frames > 0
            && sound.frames.div_ceil(Self::CHUNK as u64) == sound.chunks.len() as u64;
        require(
            is_whole && sound.rate > 0 && (1..=2).contains(&sound.channels),
            "a sound's size is impossible",
        )?;
        Ok(Self { body, ..sound })
    }

    /// Its length.
    pub fn seconds(&self) -> f64 {
        self.frames as f64 / f64::from(self.rate)
    }

    /// How many it has.
    pub fn chunks(&self) -> usize {
        self.chunks.len()
    }

    /// Reads and verifies one chunk, as left and right samples.
    ///
    /// # Panics
    /// If there is no such chunk.
    pub fn read(&self, source: &dyn Source, index: usize) -> Result<Vec<[i16; 2]>, FormatError> {
        let bytes = self.body.chunk(source, &self.chunks[index])?;
        let mut frames = vec![[0; 2]; Self::CHUNK.min(self.frames as usize - index * Self::CHUNK)];
        let mut bits = BitReader::new(&bytes);
        for channel in 0..usize::from(self.channels) {
            let mut past = [0; 2];
            for block in frames.chunks_mut(BLOCK) {
                let parameter = bits.get(5);
                for frame in block {
                    let code = bits.get_rice(parameter);
                    let sample = predict(past)
                        .wrapping_add((code >> 1) as i32 ^ -((code & 1) as i32))
                        as i16;
                    past = [sample.into(), past[0]];
                    frame[channel..].fill(sample);
                }
            }
        }
        require(bits.is_at_end(), "a sound does not decode")?;
        Ok(frames)
    }
}
