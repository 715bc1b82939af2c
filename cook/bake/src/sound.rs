//! Decodes WAV, Ogg Vorbis and FLAC files into cooked sounds.

use std::io::Cursor;

use cookhouse_formats::game::Sound;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;

use crate::{BakeError, Recipe};

/// The recipe of [`bake`].
pub const RECIPE: Recipe = Recipe {
    name: "sound",
    version: 2,
    tools: "symphonia 0.6.1",
};

/// The maximum number of samples, summed over all channels: 46 minutes of stereo at 48 kHz.
const MAX_SAMPLES: usize = 1 << 28;

fn sound_error(cause: impl ToString) -> BakeError {
    BakeError::Sound(cause.to_string())
}

/// Builds the sound artefact, and keeps the file's sample rate.
pub fn bake(file: Vec<u8>) -> Result<Vec<u8>, BakeError> {
    let mut format = open(file)?;
    let track = format
        .default_track(TrackType::Audio)
        .ok_or_else(|| sound_error("it has no audio"))?;
    let parameters = track
        .codec_params
        .as_ref()
        .and_then(|parameters| parameters.audio())
        .ok_or_else(|| sound_error("its codec is not known"))?;
    let mut decoder = symphonia::default::get_codecs()
        .make_audio_decoder(parameters, &Default::default())
        .map_err(sound_error)?;

    let id = track.id;
    let declared_frames = track.num_frames;
    let mut samples = Vec::<i16>::new();
    let mut packet_samples = Vec::<f32>::new();
    let mut layout = None;
    while let Some(packet) = format
        .next_packet()
        .map_err(|cause| sound_error(format!("it is cut off or damaged ({cause})")))?
    {
        if packet.track_id != id {
            continue;
        }
        let decoded = decoder.decode(&packet).map_err(sound_error)?;
        let rate = decoded.spec().rate();
        let channels = decoded.spec().channels().count();
        let is_unchanged = *layout.get_or_insert((rate, channels)) == (rate, channels);
        let is_supported = (1..=2).contains(&channels) && (1000..=384_000).contains(&rate);
        if !is_unchanged || !is_supported {
            return Err(sound_error(format!(
                "it has {channels} channels at {rate} Hz; a sound is mono or stereo throughout, at 1 to 384 kHz"
            )));
        }
        decoded.copy_to_vec_interleaved(&mut packet_samples);
        samples.extend(
            packet_samples
                .iter()
                .map(|sample| (sample * 32_768.0).round() as i16),
        );
        if samples.len() > MAX_SAMPLES {
            return Err(sound_error("it has over 268 million samples"));
        }
    }
    let (rate, channels) = match layout {
        Some(layout) if !samples.is_empty() => layout,
        _ => return Err(sound_error("it has no samples")),
    };
    let frames = (samples.len() / channels) as u64;
    // A file may be a tenth of a second shorter than its header says.
    if let Some(declared) = declared_frames
        && frames + u64::from(rate / 10) < declared
    {
        return Err(sound_error(format!(
            "it is cut off after {frames} of its {declared} frames"
        )));
    }
    Ok(Sound::write(rate, channels as u8, &samples))
}

/// Recognises the container from the file's contents.
fn open(file: Vec<u8>) -> Result<Box<dyn FormatReader>, BakeError> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(file)), Default::default());
    let format = symphonia::default::get_probe().probe(
        &Default::default(),
        stream,
        Default::default(),
        Default::default(),
    );
    format.map_err(|cause| {
        sound_error(format!(
            "it is not a whole WAV, Ogg Vorbis or FLAC file ({cause})"
        ))
    })
}
