//! One iteration over the whole map, in place and in one pass through memory.
//!
//! Each worker goes down a band of rows, making offers one row ahead of its trades. The offers of each band's
//! first and last rows are made beforehand, since they read other bands' stock and other bands read them. Every
//! cell thus sees the same numbers however the map is divided.

use rayon::prelude::*;

use super::kernels::{MakeOffer, Trade};
use super::lanes::run_widest;
use super::rates::Rates;
use super::rows::{Fixed, Offer, Stock};

/// In rows. Enough that few are fetched twice, and few enough to share a small map out.
const BAND: usize = 32;

fn around<T>(rows: &[T], row: usize) -> [&T; 3] {
    [&rows[row - 1], &rows[row], &rows[row + 1]]
}

/// A band's offers: the edges, which other bands read too, and the rows between them.
fn split(band: &mut [Offer]) -> ([&Offer; 2], &mut [Offer]) {
    match band {
        [first, inner @ .., last] => ([first, last], inner),
        only => ([&only[0]; 2], &mut []),
    }
}

/// The first and last row of each slice are walls.
pub(super) fn iterate(fixed: &[Fixed], stock: &mut [Stock], offers: &mut [Offer], rates: &Rates) {
    let [top, offers @ .., bottom] = offers else {
        return;
    };
    offers
        .par_chunks_mut(BAND)
        .enumerate()
        .for_each(|(band, offers)| {
            for row in (0..offers.len()).step_by((offers.len() - 1).max(1)) {
                let y = 1 + band * BAND + row;
                run_widest(MakeOffer(
                    around(fixed, y),
                    around(stock, y),
                    &mut offers[row],
                    rates,
                ));
            }
        });

    let stock = &mut stock[1..=offers.len()];
    let (edges, inner): (Vec<_>, Vec<_>) = offers.chunks_mut(BAND).map(split).unzip();
    stock
        .par_chunks_mut(BAND)
        .zip(inner)
        .enumerate()
        .for_each(|(band, (stock, inner))| {
            let [first, last] = edges[band];
            let before = band.checked_sub(1).map_or(&*top, |band| edges[band][1]);
            let after = edges.get(band + 1).map_or(&*bottom, |edges| edges[0]);
            let mut inner = inner.iter_mut();
            let rows = stock.len();
            let mut window = [before, before, first];
            for row in 0..rows {
                let y = 1 + band * BAND + row;
                let next = match inner.next() {
                    Some(offer) => {
                        run_widest(MakeOffer(
                            around(fixed, y + 1),
                            around(stock, row + 1),
                            offer,
                            rates,
                        ));
                        &*offer
                    }
                    None if row + 1 < rows => last,
                    None => after,
                };
                window = [window[1], window[2], next];
                run_widest(Trade(around(fixed, y), window, &mut stock[row], rates));
            }
        });
}
