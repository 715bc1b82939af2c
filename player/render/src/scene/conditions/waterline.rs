//! Finds where the camera is relative to the sea's surface.

use cookhouse_math::color::luminance;
use cookhouse_settings::OceanSettings;
use cookhouse_world::{Sea, World};
use glam::{DVec3, Vec3, Vec3Swizzles};

use crate::scene::view::RenderView;

/// Where the sea's surface lies relative to the camera's lens, which is its near plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Waterline {
    /// The surface is below the lens, which is dry.
    Below,
    /// The surface may cross the lens.
    Across { is_eye_submerged: bool },
    /// The surface is above the lens, which is under water.
    Above,
    /// The lens is dry in an interior, but the water may stand against the windows.
    Outside,
}

impl Waterline {
    pub(crate) fn new(world: &World, sea: Option<&Sea>, render_view: &RenderView) -> Self {
        let eye = render_view.viewpoint.position;
        let Some(sea) = sea else {
            return Self::Below;
        };
        if world.is_indoors(eye, None) {
            let is_above_crests = eye.y > sea.level + f64::from(sea.max_displacement());
            return if is_above_crests {
                Self::Below
            } else {
                Self::Outside
            };
        }
        // The "lens" is the near plane, which lies at depth 1 as depth is reversed.
        let near_corner = render_view
            .clip_from_relative
            .inverse()
            .project_point3(DVec3::ONE);
        let lens_radius = near_corner.length();
        let max_wave_displacement = f64::from(sea.max_displacement());
        let is_among_waves = (eye.y - sea.level).abs() < max_wave_displacement + lens_radius;
        let surface_height = if is_among_waves {
            sea.height(eye.xz())
        } else {
            sea.level
        };
        let eye_depth = surface_height - eye.y;
        // The GPU's grid and the CPU's query may differ by a fifth of the waves' reach.
        let uncertainty = lens_radius + 0.2 * max_wave_displacement;
        if eye_depth > uncertainty {
            Self::Above
        } else if eye_depth < -uncertainty {
            Self::Below
        } else {
            Self::Across {
                is_eye_submerged: eye_depth > 0.0,
            }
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

/// Returns the fraction of the light above the water that a meter reads at the eye.
pub(crate) fn underwater_dimming(sea: &Sea, eye: DVec3, settings: &OceanSettings) -> f32 {
    let depth = ((sea.level - eye.y) as f32).max(0.0);
    let transmittance = luminance((-Vec3::from(settings.absorption) * depth).exp());
    // The surface takes 30% of the light. That loss sets in over the first metre, so that the
    // exposure does not jump.
    let through_surface = 1.0 - 0.3 * depth.min(1.0);
    (transmittance * through_surface).max(1e-3)
}
