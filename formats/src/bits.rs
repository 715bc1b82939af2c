//! Bit streams, least significant bit first, with Golomb-Rice codes.

/// A value whose Rice quotient is at least this large is stored as this many zeros and then a plain
/// 32-bit number, which bounds an outlier's cost.
const ESCAPE: u32 = 20;

#[derive(Default)]
pub(crate) struct BitWriter {
    bytes: Vec<u8>,
    pending: u64,
    pending_bits: u32,
}

impl BitWriter {
    /// Appends `value`, which fits `bits` (32 at most).
    #[inline]
    pub(crate) fn put(&mut self, value: u32, bits: u32) {
        self.pending |= u64::from(value) << self.pending_bits;
        self.pending_bits += bits;
        if self.pending_bits >= 32 {
            self.bytes
                .extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.pending_bits -= 32;
        }
    }

    /// Appends `value >> k` in unary and then the low `k` bits.
    #[inline]
    pub(crate) fn put_rice(&mut self, value: u32, k: u32) {
        let quotient = value >> k;
        if quotient < ESCAPE {
            self.put(1 << quotient, quotient + 1);
            self.put(value & ((1 << k) - 1), k);
        } else {
            self.put(0, ESCAPE);
            self.put(value, 32);
        }
    }

    /// Appends the Rice parameter that suits the mean of `codes`, and then each code.
    pub(crate) fn put_rice_block(&mut self, codes: &[u32]) {
        let sum: u64 = codes.iter().map(|&code| u64::from(code)).sum();
        let parameter = (sum / codes.len() as u64).max(1).ilog2();
        self.put(parameter, RICE_PARAMETER_BITS);
        for &code in codes {
            self.put_rice(code, parameter);
        }
    }

    pub(crate) fn finish(mut self) -> Vec<u8> {
        self.bytes.extend_from_slice(
            &self.pending.to_le_bytes()[..self.pending_bits.div_ceil(8) as usize],
        );
        self.bytes.shrink_to_fit();
        self.bytes
    }
}

/// Reads zeros past the end, so that the hot loops have no error path. The caller checks
/// [`BitReader::is_at_end`] once it has finished.
pub(crate) struct BitReader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> BitReader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// Returns at least the next 57 bits, without consuming them.
    #[inline(always)]
    pub(crate) fn peek(&self) -> u64 {
        let start = self.position / 8;
        let word = match self.bytes.get(start..start + 8) {
            Some(word) => word.try_into().expect("the range has eight bytes"),
            None => self.last_word(),
        };
        u64::from_le_bytes(word) >> (self.position % 8)
    }

    #[cold]
    fn last_word(&self) -> [u8; 8] {
        std::array::from_fn(|index| *self.bytes.get(self.position / 8 + index).unwrap_or(&0))
    }

    #[inline(always)]
    pub(crate) fn skip(&mut self, bits: u32) {
        self.position += bits as usize;
    }

    #[inline]
    pub(crate) fn get(&mut self, bits: u32) -> u32 {
        let value = self.peek() & ((1 << bits) - 1);
        self.position += bits as usize;
        value as u32
    }

    #[inline]
    pub(crate) fn get_rice(&mut self, k: u32) -> u32 {
        let quotient = self.peek().trailing_zeros();
        if quotient < ESCAPE {
            self.position += quotient as usize + 1;
            quotient << k | self.get(k)
        } else {
            self.position += ESCAPE as usize;
            self.get(32)
        }
    }

    /// Whether exactly the stream's bytes were consumed.
    pub(crate) fn is_at_end(&self) -> bool {
        self.position.div_ceil(8) == self.bytes.len()
    }
}

/// Maps 0, -1, 1, -2, … to 0, 1, 2, 3, …, so that small magnitudes get short codes.
#[inline]
pub(crate) fn zigzag(value: i32) -> u32 {
    (value << 1 ^ value >> 31) as u32
}

/// The inverse of [`zigzag`].
#[inline]
pub(crate) fn unzigzag(code: u32) -> i32 {
    (code >> 1) as i32 ^ -((code & 1) as i32)
}

/// The width of a stored Rice parameter.
pub(crate) const RICE_PARAMETER_BITS: u32 = 5;
