//! Finds the smallest LOD error, in pixels, at which a view fits the lists of nodes, clusters and
//! triangles that selection fills (see `lists.rs`). The "load" is how full the fullest list is,
//! where 1 is full, and it is reported a few frames late.

/// After an overflow, the error rises until the lists should be this full.
const TARGET_LOAD: f32 = 0.8;

/// Below this load, a raised error is lowered again.
const RELAXED_LOAD: f32 = 0.6;

/// A load that moves by this factor means that the view has changed.
const VIEW_CHANGE_FACTOR: f32 = 1.15;

/// The range in which a raised error moves, in pixels. At its upper end, every mesh is at its
/// coarsest LOD.
const RAISED_ERROR: std::ops::RangeInclusive<f32> = 0.01..=1e8;

#[derive(Default)]
pub(super) struct Budget {
    /// The minimum LOD error, in pixels, that frames are drawn with. It is 0 while the view fits at
    /// the configured error.
    pub(super) floor: f32,
    /// The floor and its load before the last step down.
    stepped_from: Option<(f32, f32)>,
    /// A load from which a step down has overflowed. Many identical instances change LOD at once,
    /// so the same step would overflow again.
    stuck_at: Option<f32>,
}

impl Budget {
    /// Adjusts the floor to the `load` of a frame that was drawn at `error_px`. The report is
    /// ignored if the floor has changed since that frame.
    pub(super) fn report(&mut self, load: f32, error_px: f32, reported_floor: f32) {
        if reported_floor != self.floor {
            return;
        }
        let stepped_from = self.stepped_from.take();
        self.stuck_at.take_if(|stuck| {
            !(*stuck / VIEW_CHANGE_FACTOR..=*stuck * VIEW_CHANGE_FACTOR).contains(&load)
        });
        if load > 1.0
            && let Some((floor, previous_load)) = stepped_from
        {
            // The last step down has overflowed, so it is undone.
            self.floor = floor;
            self.stuck_at = Some(previous_load);
        } else if load > 1.0 {
            // The number of triangles is about inversely proportional to the error.
            self.floor =
                (error_px.max(*RAISED_ERROR.start()) * load / TARGET_LOAD).min(*RAISED_ERROR.end());
        } else if error_px > self.floor {
            // The setting is above the floor, so the floor is not needed.
            self.floor = 0.0;
        } else if load < RELAXED_LOAD && self.floor > 0.0 && self.stuck_at.is_none() {
            self.stepped_from = Some((self.floor, load));
            // The square root and the limit of 30% make the step down cautious.
            let lowered = self.floor * (load / TARGET_LOAD).sqrt().max(0.7);
            self.floor = if RAISED_ERROR.contains(&lowered) {
                lowered
            } else {
                0.0
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The loads of a still view, whose triangles change only by factors of `step`, under reports
    /// that lag.
    fn loads(budget: &mut Budget, at_one_pixel: f32, step: f32) -> Vec<f32> {
        let mut frames = Vec::new();
        for frame in 0..120usize {
            let error_px = budget.floor.max(1.0);
            frames.push((
                at_one_pixel / step.powf(error_px.log(step).floor()),
                error_px,
                budget.floor,
            ));
            if let Some(&(load, error_px, floor)) = frames.get(frame.wrapping_sub(2)) {
                budget.report(load, error_px, floor);
            }
        }
        frames.into_iter().map(|frame| frame.0).collect()
    }

    #[test]
    fn lod_error_converges_to_the_budget_and_resets_when_load_drops() {
        for (at_one_pixel, step) in
            (0..40).flat_map(|at| [2.0, 4.0].map(|step| (1.05 * 1.2f32.powi(at), step)))
        {
            let mut budget = Budget::default();
            let rest = &loads(&mut budget, at_one_pixel, step)[80..];
            assert!(
                rest.iter()
                    .all(|&load| load == rest[0] && load <= 1.0 && load * step > 1.0),
                "{at_one_pixel}: {rest:?}"
            );
            assert_eq!(
                (loads(&mut budget, 0.1, 1.01)[119], budget.floor),
                (0.1, 0.0)
            );
        }
    }
}
