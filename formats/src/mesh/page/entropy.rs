//! Huffman coding of a page's symbols, with one set of codes for each kind of symbol.
//!
//! A residual is a symbol for its bit length, followed by its bits below the highest.

use crate::bits::{BitReader, BitWriter, unzigzag, zigzag};
use crate::{FormatError, error::require};

/// The kinds of symbol.
#[derive(Clone, Copy)]
pub(super) enum Context {
    Gate,
    Seed,
    WedgeRank,
    SharedAttributes,
    Position,
    PositionJump,
    Normal,
    Uv,
    UvJump,
    Tangent,
    TangentSign,
    Color,
}

const CONTEXTS: usize = Context::Color as usize + 1;

/// No context has more symbols than this.
const SYMBOLS: usize = 136;

const MAX_CODE_BITS: u32 = 10;
const LENGTH_BITS: u32 = 4;

/// Codes values in either direction, so that the predictions are written once. An encoder reads each
/// value, and a decoder sets it.
pub(super) trait Coder {
    fn symbol(&mut self, context: Context, symbol: &mut u8);

    /// Codes the difference between `value` and `predicted`. The bit length is coded as its
    /// difference from `scale`, which follows the size of the triangles nearby.
    fn residual(&mut self, context: Context, scale: u32, predicted: i32, value: &mut i32);
}

pub(super) fn bit_length(value: u32) -> u32 {
    u32::BITS - value.leading_zeros()
}

/// A symbol, and the plain bits that follow it.
struct Token {
    context: Context,
    symbol: u8,
    bit_count: u8,
    bits: u32,
}

/// Collects the symbols, as their codes depend on all of them.
pub(super) struct Encoder {
    tokens: Vec<Token>,
}

impl Encoder {
    pub(super) fn with_capacity(symbols: usize) -> Self {
        Self {
            tokens: Vec::with_capacity(symbols),
        }
    }

    #[inline]
    pub(super) fn put(&mut self, context: Context, symbol: u8, bits: u32, bit_count: u32) {
        self.tokens.push(Token {
            context,
            symbol,
            bit_count: bit_count as u8,
            bits,
        });
    }

    /// Writes each context's code lengths, and then the symbols.
    pub(super) fn finish(self, out: &mut BitWriter) {
        let mut counts = [[0; SYMBOLS]; CONTEXTS];
        for token in &self.tokens {
            counts[token.context as usize][usize::from(token.symbol)] += 1;
        }
        let mut codes = [[(0, 0); SYMBOLS]; CONTEXTS];
        for (counts, codes) in counts.iter().zip(&mut codes) {
            let lengths = code_lengths(counts);
            out.put_rice(lengths.len() as u32, 2);
            let mut next = 0;
            for &(symbol, length) in &lengths {
                out.put_rice(u32::from(symbol - next), 0);
                out.put(length, LENGTH_BITS);
                next = symbol + 1;
            }
            assign_codes(lengths, |symbol, code, length| {
                codes[usize::from(symbol)] = (code, length)
            });
        }
        for token in &self.tokens {
            let (code, length) = codes[token.context as usize][usize::from(token.symbol)];
            out.put(code, length);
            out.put(token.bits, token.bit_count.into());
        }
    }
}

impl Coder for Encoder {
    fn symbol(&mut self, context: Context, symbol: &mut u8) {
        self.put(context, *symbol, 0, 0);
    }

    #[inline(always)]
    fn residual(&mut self, context: Context, scale: u32, predicted: i32, value: &mut i32) {
        let code = zigzag(value.wrapping_sub(predicted));
        let low_bits = (code | 1).ilog2();
        let symbol = if code == 0 {
            0
        } else {
            1 + (low_bits + 48 - scale) % 32
        };
        self.put(
            context,
            symbol as u8,
            code & ((1 << low_bits) - 1),
            low_bits,
        );
    }
}

/// Huffman's code length for each symbol that occurs. A symbol that is alone takes no bits.
fn code_lengths(counts: &[u32; SYMBOLS]) -> Vec<(u8, u32)> {
    let mut leaves: Vec<(u32, u8)> = counts.iter().copied().zip(0..).collect();
    leaves.retain(|&(count, _)| count > 0);
    leaves.sort_unstable();
    loop {
        let depths = leaf_depths(leaves.iter().map(|&(count, _)| count).collect());
        if depths.iter().all(|&depth| depth <= MAX_CODE_BITS) {
            let mut lengths: Vec<_> = leaves
                .iter()
                .map(|&(_, symbol)| symbol)
                .zip(depths)
                .collect();
            lengths.sort_unstable();
            return lengths;
        }
        // Evening out the counts makes the tree shallower.
        for (count, _) in &mut leaves {
            *count = *count / 2 + 1;
        }
    }
}

/// The depth of each leaf in a Huffman tree. `weights` is sorted, so the joined nodes are made in
/// order too, and the lightest node is at the front of one of the two lists.
fn leaf_depths(mut weights: Vec<u32>) -> Vec<u32> {
    let leaves = weights.len();
    let mut parents = vec![0; (2 * leaves).saturating_sub(1)];
    let mut next_leaf = 0;
    let mut next_joined = leaves;
    while weights.len() < parents.len() {
        let mut sum = 0;
        for _ in 0..2 {
            let takes_leaf = next_leaf < leaves
                && weights
                    .get(next_joined)
                    .is_none_or(|&joined| weights[next_leaf] <= joined);
            let next = if takes_leaf {
                &mut next_leaf
            } else {
                &mut next_joined
            };
            sum += weights[*next];
            parents[*next] = weights.len();
            *next += 1;
        }
        weights.push(sum);
    }
    let mut depths = vec![0; parents.len()];
    for node in (0..parents.len().saturating_sub(1)).rev() {
        depths[node] = depths[parents[node]] + 1;
    }
    depths.truncate(leaves);
    depths
}

/// Calls `assign` with each symbol, its canonical code in the order of the stream's bits, and the
/// code's length.
fn assign_codes(mut lengths: Vec<(u8, u32)>, mut assign: impl FnMut(u8, u32, u32)) {
    lengths.sort_unstable_by_key(|&(symbol, length)| (length, symbol));
    let mut next = 0u32;
    for (symbol, length) in lengths {
        assign(
            symbol,
            next.reverse_bits() >> (u32::BITS - MAX_CODE_BITS),
            length,
        );
        next += 1 << (MAX_CODE_BITS - length);
    }
}

pub(super) struct Decoder<'a> {
    pub(super) input: BitReader<'a>,
    /// For each context and each value of the next bits, the symbol and its code's length.
    tables: [Vec<[u8; 2]>; CONTEXTS],
}

impl<'a> Decoder<'a> {
    pub(super) fn new(mut input: BitReader<'a>) -> Result<Self, FormatError> {
        let mut tables: [Vec<[u8; 2]>; CONTEXTS] = Default::default();
        for table in &mut tables {
            let mut lengths = Vec::new();
            let mut next = 0u32;
            for _ in 0..input.get_rice(2) {
                let symbol = next.saturating_add(input.get_rice(0));
                let length = input.get(LENGTH_BITS);
                require(
                    symbol < SYMBOLS as u32 && length <= MAX_CODE_BITS,
                    "a page's codes are impossible",
                )?;
                lengths.push((symbol as u8, length));
                next = symbol + 1;
            }
            let longest = lengths.iter().map(|&(_, length)| length).max();
            *table = vec![[0; 2]; 1 << longest.unwrap_or(0)];
            assign_codes(lengths, |symbol, code, length| {
                for entry in table.iter_mut().skip(code as usize).step_by(1 << length) {
                    *entry = [symbol, length as u8];
                }
            });
        }
        Ok(Self { input, tables })
    }

    #[inline(always)]
    fn look_up(&self, context: Context, bits: u64) -> [u8; 2] {
        let table = &self.tables[context as usize];
        table[bits as usize & (table.len() - 1)]
    }

    #[inline(always)]
    pub(super) fn get(&mut self, context: Context) -> u8 {
        let [symbol, length] = self.look_up(context, self.input.peek());
        self.input.skip(length.into());
        symbol
    }
}

impl Coder for Decoder<'_> {
    #[inline(always)]
    fn symbol(&mut self, context: Context, symbol: &mut u8) {
        *symbol = self.get(context);
    }

    #[inline(always)]
    fn residual(&mut self, context: Context, scale: u32, predicted: i32, value: &mut i32) {
        let bits = self.input.peek();
        let [symbol, length] = self.look_up(context, bits);
        // A mask takes the place of a branch on whether the residual is zero, which is unpredictable.
        let is_nonzero = u32::from(symbol != 0);
        let low_bits = ((u32::from(symbol) + 15 + scale) % 32) * is_nonzero;
        let code = is_nonzero << low_bits | (bits >> length) as u32 & ((1 << low_bits) - 1);
        self.input.skip(u32::from(length) + low_bits);
        *value = predicted.wrapping_add(unzigzag(code));
    }
}
