//! The level of detail of an export, and the limit on its triangles.

use anyhow::{Result, bail};
use cookhouse_formats::mesh::Tolerance;
use cookhouse_formats::pack::Pack;

/// The most triangles in an export, which keeps a GLB under its format's 4 GiB.
const MAX_TRIANGLES: u64 = 100_000_000;

/// The level of detail to export. A cut is one consistent selection of clusters from a mesh's hierarchy.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Detail {
    /// The coarsest cut within a tolerance.
    Within(Tolerance),
    /// The finest cut that has at most this many triangles and allows the same error everywhere, or
    /// else the coarsest cut there is.
    Triangles(u64),
}

impl Detail {
    /// The tolerance that selects this detail. `count_triangles` gives the size of a tolerance's cut.
    pub(super) fn tolerance(self, count_triangles: impl Fn(Tolerance) -> u64) -> Tolerance {
        let max_triangles = match self {
            Self::Within(tolerance) => return tolerance,
            Self::Triangles(max_triangles) => max_triangles,
        };
        if count_triangles(Tolerance::FULL) <= max_triangles {
            return Tolerance::FULL;
        }
        // Positive floats sort as their bits do, so this bisection is exact.
        let mut low = 0;
        let mut high = f64::MAX.to_bits();
        while low < high {
            let middle = low.midpoint(high);
            if count_triangles(Tolerance::uniform(f64::from_bits(middle))) <= max_triangles {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        Tolerance::uniform(f64::from_bits(high))
    }

    /// The warning for an export of `triangles` that exceeds this detail's budget.
    pub(super) fn budget_warning(self, triangles: u64) -> Option<String> {
        matches!(self, Self::Triangles(max) if triangles > max)
            .then(|| format!("the coarsest cut has {triangles} triangles"))
    }
}

pub(super) fn check_triangle_limit(pack: &Pack, triangles: u64) -> Result<()> {
    if triangles > MAX_TRIANGLES {
        let pack = pack.path().display();
        bail!(
            "{pack}: the cut has {triangles} triangles and the limit is {MAX_TRIANGLES}; pass --triangles or --error"
        );
    }
    Ok(())
}
