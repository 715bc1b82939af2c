//! A clip's tracks as a stream of bits, without loss. The coarser the grid that a track's values
//! lie on, the fewer bits they take. `docs/reference/formats.md` gives the layout.
//!
//! A lane is one component of a track's keys, such as the X of a translation. A track's grid is a
//! power of two that divides all its values, so that they can be stored as integers.

use super::{Interpolation, Property, Track};
use crate::bits::{BitReader, BitWriter, RICE_PARAMETER_BITS, unzigzag, zigzag};

/// The grid exponent that marks a track whose values are stored as raw floats.
const RAW_FLOATS: u32 = 0;

/// The Rice parameter for a track's node index, its first morph, and its numbers of keys and
/// morphs.
const INDEX_RICE_K: u32 = 5;

/// The interpolations, in the order of their codes.
const INTERPOLATIONS: [Interpolation; 3] = [
    Interpolation::Step,
    Interpolation::Linear,
    Interpolation::Cubic,
];

/// Returns the sorted table of all distinct key times, and the stream, which indexes that table.
pub(super) fn pack(tracks: &[Track]) -> (Vec<f32>, Vec<u8>) {
    // Adding zero turns -0 into +0.
    let mut times: Vec<f32> = tracks
        .iter()
        .flat_map(|track| &track.times)
        .map(|time| time + 0.0)
        .collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    let mut bits = BitWriter::default();
    bits.put(tracks.len() as u32, 32);
    for track in tracks {
        put_track(&mut bits, track, &times);
    }
    (times, bits.finish())
}

fn put_track(bits: &mut BitWriter, track: &Track, times: &[f32]) {
    let property_code = match track.property {
        Property::Translation => 0,
        Property::Rotation => 1,
        Property::Scale => 2,
        Property::Weights { .. } => 3,
    };
    bits.put(property_code, 2);
    bits.put(track.interpolation as u32, 2);
    bits.put_rice(track.node, INDEX_RICE_K);
    bits.put_rice(track.times.len() as u32, INDEX_RICE_K);
    if let Property::Weights { first, count } = track.property {
        bits.put_rice(first, INDEX_RICE_K);
        bits.put_rice(count, INDEX_RICE_K);
    }
    let time_index = |time| times.partition_point(|known| known < time) as i32;
    put_deltas(bits, track.times.iter().map(time_index));

    let grid = grid_exponent(&track.values);
    bits.put(grid, 8);
    let lanes = track.values.len() / track.times.len();
    for lane in 0..lanes {
        let values = track.values.iter().skip(lane).step_by(lanes);
        if grid == RAW_FLOATS {
            for value in values {
                bits.put(value.to_bits(), 32);
            }
        } else {
            put_deltas(
                bits,
                values.map(|value| (value / grid_spacing(grid)) as i32),
            );
        }
    }
}

/// Decodes the tracks, or returns `None` if the stream is not one that [`pack`] wrote.
pub(super) fn unpack(times: &[f32], stream: &[u8]) -> Option<Vec<Track>> {
    let mut bits = BitReader::new(stream);
    let mut tracks = Vec::new();
    // Every number takes at least one bit. This budget stops a damaged stream from asking for more
    // memory than its size justifies.
    let mut numbers_left = stream.len() * 8;
    for _ in 0..bits.get(32) {
        tracks.push(get_track(&mut bits, times, &mut numbers_left)?);
    }
    bits.is_at_end().then_some(tracks)
}

fn get_track(bits: &mut BitReader, times: &[f32], numbers_left: &mut usize) -> Option<Track> {
    let property_code = bits.get(2);
    let interpolation = *INTERPOLATIONS.get(bits.get(2) as usize)?;
    let node = bits.get_rice(INDEX_RICE_K);
    let keys = bits.get_rice(INDEX_RICE_K) as usize;
    let property = match property_code {
        0 => Property::Translation,
        1 => Property::Rotation,
        2 => Property::Scale,
        _ => Property::Weights {
            first: bits.get_rice(INDEX_RICE_K),
            count: bits.get_rice(INDEX_RICE_K),
        },
    };
    if keys == 0 {
        return None;
    }
    let lanes = property.width() * interpolation.values_in_key();
    *numbers_left = numbers_left.checked_sub(keys.checked_mul(lanes + 1)?)?;
    let key_times = get_deltas(bits, keys)
        .map(|index| times.get(index as usize).copied())
        .collect::<Option<_>>()?;

    let grid = bits.get(8);
    let mut values = vec![0.0; keys * lanes];
    for lane in 0..lanes {
        let lane_values = values.iter_mut().skip(lane).step_by(lanes);
        if grid == RAW_FLOATS {
            for value in lane_values {
                *value = f32::from_bits(bits.get(32));
            }
        } else {
            for (value, steps) in lane_values.zip(get_deltas(bits, keys)) {
                *value = steps as f32 * grid_spacing(grid);
            }
        }
    }
    Track::new(node, property, interpolation, key_times, values).ok()
}

/// Returns the power of two that has the biased exponent `grid`.
fn grid_spacing(grid: u32) -> f32 {
    f32::from_bits(grid << 23)
}

/// The biased exponent of the greatest power of two that divides every value, if their quotients
/// fit 30 bits. Otherwise it is [`RAW_FLOATS`].
fn grid_exponent(values: &[f32]) -> u32 {
    // This is the biased exponent of a float's lowest set bit. The float has 23 mantissa bits below
    // an implicit leading 1.
    let lowest_bit =
        |bits: u32| (bits >> 23 & 255) as i32 - 23 + (bits | 1 << 23).trailing_zeros() as i32;
    let grid = values
        .iter()
        .filter(|&&value| value != 0.0)
        .map(|value| lowest_bit(value.to_bits()))
        .min();
    // If all values are zero, any grid will do. The biased exponent 127 gives a spacing of 1.
    let grid = grid.unwrap_or(127).max(0) as u32;
    if grid > 0
        && values
            .iter()
            .all(|value| (value / grid_spacing(grid)).abs() < 1e9)
    {
        grid
    } else {
        RAW_FLOATS
    }
}

/// Writes the first number as one Rice block, and each later number's difference from the one
/// before as a second block. A block is a run of codes that share a Rice parameter.
fn put_deltas(bits: &mut BitWriter, numbers: impl Iterator<Item = i32>) {
    let mut previous = 0;
    let mut codes = Vec::new();
    for number in numbers {
        codes.push(zigzag(number.wrapping_sub(previous)));
        previous = number;
    }
    bits.put_rice_block(&codes[..1]);
    if codes.len() > 1 {
        bits.put_rice_block(&codes[1..]);
    }
}

/// Reads `count` numbers that [`put_deltas`] wrote.
fn get_deltas(bits: &mut BitReader, count: usize) -> impl Iterator<Item = i32> {
    let mut parameter = 0;
    let mut number = 0i32;
    (0..count).map(move |index| {
        let starts_block = index < 2;
        if starts_block {
            parameter = bits.get(RICE_PARAMETER_BITS);
        }
        number = number.wrapping_add(unzigzag(bits.get_rice(parameter)));
        number
    })
}
