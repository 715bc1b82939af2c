//! WAV, Ogg Vorbis and FLAC files, to sounds.

use std::io::Cursor;

use cookhouse_formats::game::Sound;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;

use crate::{BakeError, Recipe};

/// The recipe of [`bake`].
pub const RECIPE: Recipe = Recipe {
    name: "sound",
    version: 1,
    tools: "symphonia 0.6.1",
};

/// The most samples, in all channels: 46 minutes of stereo at 48 kHz.
const MOST_SAMPLES: usize = 1 << 28;

fn fault(cause: impl ToString) -> BakeError {
    BakeError::Sound(cause.to_string())
}

/// Builds the artefact, at the file's own rate.
pub fn bake(file: Vec<u8>) -> Result<Vec<u8>, BakeError> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(file)), Default::default());
    let format = symphonia::default::get_probe().probe(
        &Default::default(),
        stream,
        Default::default(),
        Default::default(),
    );
    let mut format = format.map_err(|cause| {
        fault(format!(
            "it is not a whole WAV, Ogg Vorbis or FLAC file ({cause})"
        ))
    })?;
    let track = format
        .default_track(TrackType::Audio)
        .ok_or_else(|| fault("it has no audio"))?;
    let parameters = track
        .codec_params
        .as_ref()
        .and_then(|own| own.audio())
        .ok_or_else(|| fault("its codec is not known"))?;
    let mut decoder = symphonia::default::get_codecs()
        .make_audio_decoder(parameters, &Default::default())
        .map_err(fault)?;

    let id = track.id;
    let promised = track.num_frames;
    let mut samples = Vec::<i16>::new();
    let mut packet_samples = Vec::<f32>::new();
    let mut shape = None;
    while let Some(packet) = format
        .next_packet()
        .map_err(|cause| fault(format!("it is cut off or damaged ({cause})")))?
    {
        if packet.track_id != id {
            continue;
        }
        let decoded = decoder.decode(&packet).map_err(fault)?;
        let own = (decoded.spec().rate(), decoded.spec().channels().count());
        if *shape.get_or_insert(own) != own
            || !(1..=2).contains(&own.1)
            || !(1000..=384_000).contains(&own.0)
        {
            return Err(fault(format!(
                "it has {} channels at {} Hz; a sound is mono or stereo throughout, at 1 to 384 kHz",
                own.1, own.0
            )));
        }
        decoded.copy_to_vec_interleaved(&mut packet_samples);
        samples.extend(
            packet_samples
                .iter()
                .map(|sample| (sample * 32_768.0).round() as i16),
        );
        if samples.len() > MOST_SAMPLES {
            return Err(fault("it has over 268 million samples"));
        }
    }
    let (rate, channels) = shape
        .filter(|_| !samples.is_empty())
        .ok_or_else(|| fault("it has no samples"))?;
    match promised
        .filter(|&frames| (samples.len() / channels) as u64 + u64::from(rate / 10) < frames)
    {
        Some(frames) => Err(fault(format!(
            "it is cut off after {} of its {frames} frames",
            samples.len() / channels
        ))),
        None => Ok(Sound::write(rate, channels as u8, &samples)),
    }
}
