//! Where the eye is against the sea's surface.

use cookhouse_formats::color::luminance;
use cookhouse_formats::settings::OceanSettings;
use cookhouse_world::{Sea, World};
use glam::{DVec3, Vec3, Vec3Swizzles};

use crate::view::RenderView;

/// Where the surface lies in the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Waterline {
    /// The lens is dry.
    Below,
    /// It may cross the lens.
    Across { is_eye_submerged: bool },
    /// The lens is under water.
    Above,
}

impl Waterline {
    pub(crate) fn new(world: &World, sea: Option<&Sea>, render_view: &RenderView) -> Self {
        let eye = render_view.viewpoint.position;
        let Some(sea) = sea.filter(|_| !world.is_indoors(eye, None)) else {
            return Self::Below;
        };
        let lens = render_view
            .clip_from_relative
            .inverse()
            .project_point3(DVec3::ONE)
            .length();
        let is_near = (eye.y - sea.level).abs() < f64::from(sea.reach()) + lens;
        let sunk = if is_near {
            sea.height(eye.xz())
        } else {
            sea.level
        } - eye.y;
        // The grid and the query may differ by so much.
        match lens + 0.2 * f64::from(sea.reach()) {
            doubt if sunk > doubt => Self::Above,
            doubt if sunk < -doubt => Self::Below,
            _ => Self::Across {
                is_eye_submerged: sunk > 0.0,
            },
        }
    }

    pub(crate) fn is_eye_submerged(self) -> bool {
        matches!(
            self,
            Self::Above
                | Self::Across {
                    is_eye_submerged: true
                }
        )
    }
}

/// The share of the light above that a meter reads at the eye. It sets in over the first metre.
pub(crate) fn dimming(sea: &Sea, eye: DVec3, settings: &OceanSettings) -> f32 {
    let sunk = ((sea.level - eye.y) as f32).max(0.0);
    (luminance((-Vec3::from(settings.absorption) * sunk).exp()) * (1.0 - 0.3 * sunk.min(1.0)))
        .max(1e-3)
}
