//! A reference path tracer for the atmosphere, with Rayleigh scattering, Mie scattering and ozone.
//!
//! Lengths are in kilometres, and positions are measured from the planet's centre.

use std::f32::consts::PI;

use cookhouse_fixtures::noise::Random;
use glam::{DVec3, Vec3};

const PLANET_RADIUS: f64 = 6360.0;
const ATMOSPHERE_HEIGHT: f64 = 100.0;
const RAYLEIGH_SCALE_HEIGHT: f64 = 8.0;
const MIE_SCALE_HEIGHT: f64 = 1.2;

/// The observer stands 2 m above the ground.
const OBSERVER: DVec3 = DVec3::new(0.0, PLANET_RADIUS + 0.002, 0.0);

/// The sun's illuminance above the atmosphere.
pub(crate) const SUN_LUX: f32 = 128_000.0;

/// The atmosphere in one colour channel.
struct Air {
    /// The Rayleigh scattering coefficient at the ground.
    rayleigh: f64,
    /// The absorption coefficient at the peak of the ozone layer.
    ozone: f64,
    /// The vertical optical depth of aerosols.
    haze: f64,
    ground_albedo: f64,
}

/// The coefficients at one point, per kilometre.
struct Coefficients {
    rayleigh_scattering: f64,
    mie_scattering: f64,
    extinction: f64,
}

/// Evaluates a quantity per lux of sunlight in red, green and blue, and scales it by the sun.
fn in_sunlight(haze: f64, per_lux: impl Fn(Air) -> f64) -> Vec3 {
    let channels = [
        Air {
            rayleigh: 6.74e-3,
            ozone: 2.15e-3,
            haze,
            ground_albedo: 0.15,
        },
        Air {
            rayleigh: 13.08e-3,
            ozone: 1.8e-3,
            haze,
            ground_albedo: 0.15,
        },
        Air {
            rayleigh: 30.26e-3,
            ozone: 0.11e-3,
            haze,
            ground_albedo: 0.13,
        },
    ];
    channels.map(|air| per_lux(air) as f32 * SUN_LUX).into()
}

fn uniform_direction(random: &mut Random) -> DVec3 {
    let height = random.between(-1.0, 1.0);
    let azimuth = random.between(0.0, 2.0 * PI);
    let horizontal = Vec3::new(azimuth.cos(), 0.0, azimuth.sin()) * (1.0 - height * height).sqrt();
    horizontal.with_y(height).as_dvec3()
}

/// Returns the distance at which a ray leaves the air, and whether it ends on the ground.
fn exit_distance(origin: DVec3, direction: DVec3) -> (f64, bool) {
    let along = origin.dot(direction);
    let half_chord =
        |radius: f64| (along * along - origin.length_squared() + radius * radius).sqrt();
    // This is NaN for a ray that misses the planet, and the comparison is then false.
    let to_ground = -along - half_chord(PLANET_RADIUS);
    if to_ground > 0.0 {
        (to_ground, true)
    } else {
        (half_chord(PLANET_RADIUS + ATMOSPHERE_HEIGHT) - along, false)
    }
}

impl Coefficients {
    /// Returns the scattering albedo times the phase function, times 4π. Aerosols follow the
    /// Cornette-Shanks phase function with g = 0.8.
    fn scattering_weight(&self, cosine: f64) -> f64 {
        let rayleigh = self.rayleigh_scattering * 0.75;
        // The constants are 1 - g² = 0.36, 2 + g² = 2.64, 1 + g² = 1.64 and 2 g = 1.6.
        let mie = self.mie_scattering * 1.5 * 0.36 / 2.64 / (1.64 - 1.6 * cosine).powf(1.5);
        (1.0 + cosine.powi(2)) * (rayleigh + mie) / self.extinction
    }
}

impl Air {
    fn coefficients(&self, point: DVec3) -> Coefficients {
        let height = point.length() - PLANET_RADIUS;
        let rayleigh = self.rayleigh * (-height / RAYLEIGH_SCALE_HEIGHT).exp();
        let mie = self.haze / MIE_SCALE_HEIGHT * (-height / MIE_SCALE_HEIGHT).exp();
        // The ozone layer is a tent that peaks at 25 km.
        let ozone = self.ozone * (1.0 - (height - 25.0).abs() / 15.0).max(0.0);
        Coefficients {
            rayleigh_scattering: rayleigh,
            // Aerosols have a single-scattering albedo of 0.9.
            mie_scattering: 0.9 * mie,
            extinction: rayleigh + mie + ozone,
        }
    }

    /// Integrates the transmittance from the observer by the midpoint rule.
    fn transmittance(&self, direction: DVec3, distance: f64) -> f64 {
        const STEPS: u32 = 4000;
        let mut sum = 0.0;
        for step in 0..STEPS {
            let point =
                OBSERVER + direction * distance * (f64::from(step) + 0.5) / f64::from(STEPS);
            sum += self.coefficients(point).extinction;
        }
        (-sum * distance / f64::from(STEPS)).exp()
    }

    /// Samples a ray's first collision with the air within `remaining` kilometres, by delta
    /// tracking.
    fn sample_collision(
        &self,
        mut point: DVec3,
        direction: DVec3,
        mut remaining: f64,
        random: &mut Random,
    ) -> Option<DVec3> {
        loop {
            // Along a rising ray the air only gets thinner, except for the ozone.
            let is_rising = point.dot(direction) > 0.0;
            let densest = if is_rising {
                point
            } else {
                DVec3::Y * PLANET_RADIUS
            };
            let majorant = self.coefficients(densest).extinction + self.ozone;
            let free_path = -f64::from(random.between(1e-9, 1.0)).ln() / majorant;
            point += direction * free_path;
            remaining -= free_path;
            if remaining <= 0.0 {
                return None;
            }
            if f64::from(random.between(0.0, 1.0)) * majorant < self.coefficients(point).extinction
            {
                return Some(point);
            }
        }
    }

    /// Returns one path's estimate of the radiance per lux of sunlight. The path's first segment
    /// ends on a black surface after `max_distance`.
    fn trace_path(
        &self,
        mut direction: DVec3,
        mut max_distance: f64,
        to_sun: DVec3,
        random: &mut Random,
    ) -> f64 {
        let mut point = OBSERVER;
        let mut throughput = 1.0;
        let mut radiance = 0.0;
        while throughput > 1e-4 {
            let (distance, ends_on_ground) = exit_distance(point, direction);
            let next_direction = uniform_direction(random);
            let collision =
                self.sample_collision(point, direction, distance.min(max_distance), random);
            let outgoing = [to_sun, next_direction];
            let [sun_weight, next_weight] = if let Some(collision) = collision {
                point = collision;
                let coefficients = self.coefficients(point);
                outgoing.map(|towards| coefficients.scattering_weight(direction.dot(towards)))
            } else if ends_on_ground && distance < max_distance {
                point += direction * (distance - 1e-6);
                let normal = point.normalize();
                // This is the Lambertian albedo / π times the cosine, times 4π like the weight
                // above.
                outgoing.map(|towards| 4.0 * self.ground_albedo * normal.dot(towards).max(0.0))
            } else {
                break;
            };

            let (sun_distance, is_night) = exit_distance(point, to_sun);
            if !is_night
                && self
                    .sample_collision(point, to_sun, sun_distance, random)
                    .is_none()
            {
                radiance += throughput * sun_weight / f64::from(4.0 * PI);
            }
            direction = next_direction;
            throughput *= next_weight;
            max_distance = f64::MAX;
        }
        radiance
    }
}

/// Returns [`SUN_LUX`] attenuated by `distance` kilometres of air along `direction`.
pub(crate) fn attenuated_sunlight(haze: f64, direction: Vec3, distance: f64) -> Vec3 {
    in_sunlight(haze, |air| {
        air.transmittance(direction.as_dvec3(), distance)
    })
}

/// Returns the lux of direct sunlight at the observer.
pub(crate) fn direct_sunlight(haze: f64, to_sun: Vec3) -> Vec3 {
    let (distance, _) = exit_distance(OBSERVER, to_sun.as_dvec3());
    attenuated_sunlight(haze, to_sun, distance)
}

/// Estimates the nits that the air within `max_distance` scatters to the observer, over all orders.
pub(crate) fn inscattered_radiance(
    haze: f64,
    direction: Vec3,
    max_distance: f64,
    to_sun: Vec3,
) -> Vec3 {
    const PATHS: u32 = 120_000;
    in_sunlight(haze, |air| {
        let mut random = Random(3);
        let mut sum = 0.0;
        for _ in 0..PATHS {
            sum += air.trace_path(
                direction.as_dvec3(),
                max_distance,
                to_sun.as_dvec3(),
                &mut random,
            );
        }
        sum / f64::from(PATHS)
    })
}
