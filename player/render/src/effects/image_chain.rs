//! Runs every effect on the HDR image.

use super::effect::Effect;
use super::glare::{Glare, sum_glare};
use super::image_inputs::ImageInputs;
use crate::device::graph::{FrameGraph, TextureHandle};

/// Passes `radiance` through each effect's filter, and returns the result.
pub(crate) fn add_filters<'a>(
    graph: &mut FrameGraph<'a>,
    effects: &'a [Box<dyn Effect>],
    inputs: ImageInputs<'a>,
    mut radiance: TextureHandle,
) -> TextureHandle {
    for effect in effects {
        radiance = effect.filter_image(graph, inputs, radiance);
    }
    radiance
}

/// Returns the effects' glare in the two slots that tone mapping has for it. If more than two
/// effects have glare, the second slot holds the sum of all but the first.
pub(crate) fn add_glare<'a>(
    graph: &mut FrameGraph<'a>,
    effects: &'a [Box<dyn Effect>],
    inputs: ImageInputs<'a>,
    radiance: TextureHandle,
) -> [Option<Glare>; 2] {
    let mut terms = Vec::new();
    for effect in effects {
        terms.extend(effect.add_glare(graph, inputs, radiance));
    }
    match terms.as_slice() {
        [] => [None, None],
        [first] => [Some(*first), None],
        [first, second] => [Some(*first), Some(*second)],
        [first, others @ ..] => {
            let sum = sum_glare(graph, "glare sum", others, inputs.size);
            [Some(*first), Some(sum)]
        }
    }
}

#[cfg(test)]
mod tests {
    use cookhouse_settings::PlayerSettings;

    use super::*;
    use crate::device::gpu::Gpu;
    use crate::effects::test_image;
    use crate::error::RenderError;

    /// Its glare is the image itself, times a factor.
    struct Echo(f32);

    impl Effect for Echo {
        fn new(_: &Gpu) -> Result<Self, RenderError> {
            Ok(Self(1.0))
        }

        fn add_glare(
            &self,
            _: &mut FrameGraph,
            _: ImageInputs,
            radiance: TextureHandle,
        ) -> Option<Glare> {
            Some(Glare {
                texture: radiance,
                intensity: self.0,
            })
        }
    }

    #[test]
    fn the_glare_of_more_effects_than_slots_adds_up() {
        let effects = [0.5, 1.0, 2.0, 4.0].map(|factor| Box::new(Echo(factor)) as Box<dyn Effect>);
        let pixels = test_image::render(&effects, &PlayerSettings::default(), |_| 1.0);
        assert!(pixels.iter().all(|&pixel| pixel == glam::Vec3::splat(8.5)));
    }
}
