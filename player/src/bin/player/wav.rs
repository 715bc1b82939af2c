//! Encodes a game's sound as a WAV file.

use anyhow::Result;
use cookhouse_player::game::OFFLINE_RATE;

const PCM_FORMAT: u16 = 1;
const CHANNELS: u16 = 2;
const BYTES_PER_SAMPLE: u16 = 2;
const BYTES_PER_FRAME: u16 = CHANNELS * BYTES_PER_SAMPLE;
const FORMAT_CHUNK_BYTES: u32 = 16;

/// The bytes between the RIFF chunk's size and the samples.
const HEADER_BYTES: u32 = 36;

/// Encodes interleaved stereo samples as 16-bit PCM. It fails if they exceed the format's 4 GiB.
pub(crate) fn encode_wav(samples: &[f32]) -> Result<Vec<u8>> {
    let riff_bytes =
        u32::try_from(HEADER_BYTES as usize + usize::from(BYTES_PER_SAMPLE) * samples.len())?;
    let mut file = Vec::new();
    file.extend(b"RIFF");
    file.extend(riff_bytes.to_le_bytes());
    file.extend(b"WAVE");

    file.extend(b"fmt ");
    file.extend(FORMAT_CHUNK_BYTES.to_le_bytes());
    file.extend(PCM_FORMAT.to_le_bytes());
    file.extend(CHANNELS.to_le_bytes());
    file.extend(OFFLINE_RATE.to_le_bytes());
    file.extend((OFFLINE_RATE * u32::from(BYTES_PER_FRAME)).to_le_bytes());
    file.extend(BYTES_PER_FRAME.to_le_bytes());
    file.extend((8 * BYTES_PER_SAMPLE).to_le_bytes());

    file.extend(b"data");
    file.extend((riff_bytes - HEADER_BYTES).to_le_bytes());
    for sample in samples {
        let quantized = (sample * 32_768.0).round() as i16;
        file.extend(quantized.to_le_bytes());
    }
    Ok(file)
}
