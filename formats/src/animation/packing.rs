//! A clip's tracks as a stream of bits, without loss. The coarser the grid that a track's values lie on, the fewer
//! bits they take. `docs/formats.md` gives the layout.

use super::{Interpolation, Property, Track};
use crate::bits::{BitReader, BitWriter};

/// In place of a grid's exponent, for values that are stored as floats.
const FLOATS: u32 = 0;

/// Every distinct time of a key, rising, and the stream.
pub(super) fn pack(tracks: &[Track]) -> (Vec<f32>, Vec<u8>) {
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
        let (kind, run) = match track.property {
            Property::Translation => (0, None),
            Property::Rotation => (1, None),
            Property::Scale => (2, None),
            Property::Weights { first, count } => (3, Some([first, count])),
        };
        bits.put(kind, 2);
        bits.put(track.interpolation as u32, 2);
        for &n in [track.node, track.times.len() as u32]
            .iter()
            .chain(run.iter().flatten())
        {
            bits.put_rice(n, 5);
        }
        put_changes(
            &mut bits,
            track
                .times
                .iter()
                .map(|time| times.partition_point(|own| own < time) as i32),
        );
        let grid = grid_of(&track.values);
        let row = track.values.len() / track.times.len();
        bits.put(grid, 8);
        for lane in (0..row).map(|lane| track.values.iter().skip(lane).step_by(row)) {
            match grid {
                FLOATS => lane.for_each(|value| bits.put(value.to_bits(), 32)),
                _ => put_changes(&mut bits, lane.map(|value| (value / step_of(grid)) as i32)),
            }
        }
    }
    (times, bits.finish())
}

/// `None` if the stream is not one that [`pack`] wrote.
pub(super) fn unpack(times: &[f32], stream: &[u8]) -> Option<Vec<Track>> {
    let mut bits = BitReader::new(stream);
    let mut tracks = Vec::new();
    // Every number takes a bit, so no stream can ask for more memory than its size allows.
    let mut room = stream.len() * 8;
    for _ in 0..bits.get(32) {
        let kind = bits.get(2);
        let interpolation = bits.get(2) as usize;
        let interpolation = *[
            Interpolation::Step,
            Interpolation::Linear,
            Interpolation::Cubic,
        ]
        .get(interpolation)?;
        let node = bits.get_rice(5);
        let keys = bits.get_rice(5) as usize;
        let property = match kind {
            0 => Property::Translation,
            1 => Property::Rotation,
            2 => Property::Scale,
            _ => Property::Weights {
                first: bits.get_rice(5),
                count: bits.get_rice(5),
            },
        };
        let row = property.width() * interpolation.values_in_key();
        room = room.checked_sub(keys.checked_mul(row + 1).filter(|&numbers| numbers > 0)?)?;
        let own = changes(&mut bits, keys)
            .map(|at| times.get(at as usize).copied())
            .collect::<Option<_>>()?;
        let grid = bits.get(8);
        let mut values = vec![0.0; keys * row];
        for lane in 0..row {
            let lane = values.iter_mut().skip(lane).step_by(row);
            match grid {
                FLOATS => lane.for_each(|value| *value = f32::from_bits(bits.get(32))),
                _ => lane
                    .zip(changes(&mut bits, keys))
                    .for_each(|(value, n)| *value = n as f32 * step_of(grid)),
            }
        }
        tracks.push(Track::new(node, property, interpolation, own, values).ok()?);
    }
    bits.is_at_end().then_some(tracks)
}

fn step_of(grid: u32) -> f32 {
    f32::from_bits(grid << 23)
}

/// The biased exponent of the greatest power of two that divides every value, if their quotients fit 30 bits.
fn grid_of(values: &[f32]) -> u32 {
    let lowest_bit =
        |bits: u32| (bits >> 23 & 255) as i32 - 23 + (bits | 1 << 23).trailing_zeros() as i32;
    let grid = values
        .iter()
        .filter(|&&value| value != 0.0)
        .map(|value| lowest_bit(value.to_bits()))
        .min();
    let grid = grid.unwrap_or(127).max(0) as u32;
    if grid > 0
        && values
            .iter()
            .all(|value| (value / step_of(grid)).abs() < 1e9)
    {
        grid
    } else {
        FLOATS
    }
}

/// The first number, and then how each differs from the one before, in the Rice code that suits their mean.
fn put_changes(bits: &mut BitWriter, numbers: impl Iterator<Item = i32>) {
    let zigzag = |last: &mut i32, number: i32| {
        let change = number.wrapping_sub(std::mem::replace(last, number));
        Some((change << 1 ^ change >> 31) as u32)
    };
    let codes: Vec<u32> = numbers.scan(0, zigzag).collect();
    for run in [&codes[..1], &codes[1..]]
        .into_iter()
        .filter(|run| !run.is_empty())
    {
        let parameter = (run.iter().map(|&code| u64::from(code)).sum::<u64>() / run.len() as u64)
            .max(1)
            .ilog2();
        bits.put(parameter, 5);
        for &code in run.iter() {
            bits.put_rice(code, parameter);
        }
    }
}

fn changes(bits: &mut BitReader, count: usize) -> impl Iterator<Item = i32> {
    let mut parameter = 0;
    let mut number = 0i32;
    (0..count).map(move |index| {
        parameter = if index < 2 { bits.get(5) } else { parameter };
        let code = bits.get_rice(parameter);
        number = number.wrapping_add((code >> 1) as i32 ^ -((code & 1) as i32));
        number
    })
}
