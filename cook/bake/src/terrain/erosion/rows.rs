//! The simulation's state. A row holds its fields one after another, each with a wall cell at
//! either end.

use cookhouse_lanes::MAX_LANES;

/// The height of the cells around the map, in metres. Nothing flows up to them, and nothing flows
/// out of them.
pub(super) const WALL_HEIGHT: f32 = 1e12;

/// The fields that never change.
pub(super) mod fixed {
    /// The source's height, in metres.
    pub(crate) const HEIGHT: usize = 0;
    pub(crate) const SOFTNESS: usize = 1;
    pub(crate) const FIELDS: usize = 2;
}

/// The fields that evolve from one iteration to the next.
pub(super) mod state {
    /// How far the ground has risen. It is kept apart from the height, whose rounding would swallow
    /// small steps.
    pub(crate) const RISE: usize = 0;
    pub(crate) const WATER: usize = 1;
    pub(crate) const SEDIMENT: usize = 2;
    /// The minimum of `RISE` over the iterations so far.
    pub(crate) const MIN_RISE: usize = 3;
    /// The water that has left the cell so far, in units of `RAIN`.
    pub(crate) const FLOW: usize = 4;
    pub(crate) const FIELDS: usize = 5;
}

/// The fields that say what leaves a cell in this iteration.
pub(super) mod outflow {
    /// The first of eight fluxes, one for each pipe out of the cell.
    pub(crate) const FLUX: usize = 0;
    /// The sediment in a unit of flux.
    pub(crate) const CONCENTRATION: usize = 8;
    /// The soil that slides and creeps down a unit of drop.
    pub(crate) const SLIP: usize = 9;
    /// The state's `RISE` when the iteration began.
    pub(crate) const RISE: usize = 10;
    pub(crate) const FIELDS: usize = 11;
}

/// `FIELDS` values for each cell of a row. Column 0 is a wall, and so is every column after the
/// map's last.
pub(super) struct Row<const FIELDS: usize> {
    values: Vec<f32>,
    length: usize,
}

pub(super) type Fixed = Row<{ fixed::FIELDS }>;
pub(super) type State = Row<{ state::FIELDS }>;
pub(super) type Outflow = Row<{ outflow::FIELDS }>;

impl<const FIELDS: usize> Row<FIELDS> {
    /// Creates a row of zeros.
    pub(super) fn new(columns: usize) -> Self {
        let length = columns.next_multiple_of(MAX_LANES) + 2;
        Self {
            values: vec![0.0; Self::pitch(length) * FIELDS],
            length,
        }
    }

    /// The distance between fields: an odd number of cache lines, so that a cell's fields fall in
    /// different cache sets.
    #[inline(always)]
    fn pitch(length: usize) -> usize {
        (length.div_ceil(16) | 1) * 16
    }

    /// Returns the number of values in each field.
    pub(super) fn length(&self) -> usize {
        self.length
    }

    /// Returns the fields. Slicing all rows with one `length` shows the compiler that they are
    /// equally long, which removes bounds checks.
    #[inline(always)]
    pub(super) fn fields(&self, length: usize) -> [&[f32]; FIELDS] {
        let mut fields = [&[][..]; FIELDS];
        for (index, field) in fields.iter_mut().enumerate() {
            *field = &self.values[index * Self::pitch(length)..][..length];
        }
        fields
    }

    #[inline(always)]
    pub(super) fn fields_mut(&mut self, length: usize) -> [&mut [f32]; FIELDS] {
        let mut rest = &mut self.values[..];
        std::array::from_fn(|_| {
            let field;
            (field, rest) = std::mem::take(&mut rest).split_at_mut(Self::pitch(length));
            &mut field[..length]
        })
    }
}
