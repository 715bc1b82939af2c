//! Decides which probes each frame updates. A "round" updates every probe once.

use std::f32::consts::TAU;

use cookhouse_settings::ProbeSettings;
use glam::{DVec3, Vec2, Vec3, Vec4};

use crate::effects::Refresh;
use crate::lighting::lights::WorldLight;

pub(super) const MAX_RAYS_PER_DISPATCH: u32 = 1 << 16;

shared_struct! {
    /// One batch of consecutive probes of one volume.
    pub(super) struct ProbeUpdate in super::shaders::volume_trace as probe_update_matches_its_shader {
        pub(super) rotation: Vec4,
        pub(super) volume: u32,
        pub(super) first: u32,
        pub(super) probes: u32,
        pub(super) rays: u32,
        pub(super) hysteresis: f32,
        pub(super) bounce: f32,
        pub(super) lights: u32,
        pub(super) rooms: u32,
        pub(super) seed: u32,
        pub(super) top_node_count: u32,
        pub(super) _end: [u32; 2],
    }
}

/// Returns the quaternion that turns a round's rays. Successive rounds are spread evenly over all
/// rotations, by a low-discrepancy sequence and the method of Shoemake (1992).
fn ray_rotation(round: u32) -> Vec4 {
    const R3_SEQUENCE: DVec3 = DVec3::new(0.819_172_513, 0.671_043_607, 0.549_700_478);
    let sample = (R3_SEQUENCE * f64::from(round + 1)).fract().as_vec3();
    let xy = Vec2::from_angle(sample.y * TAU) * (1.0 - sample.x).sqrt();
    let zw = Vec2::from_angle(sample.z * TAU) * sample.x.sqrt();
    (xy, zw).into()
}

/// Whether a light has changed enough that the probes should adapt faster: by 5% in power, about a
/// degree in direction, or 5 cm in position.
fn has_changed(light: &WorldLight, before: &WorldLight) -> bool {
    let power = Vec3::from(light.light.color) * light.light.intensity;
    let power_before = Vec3::from(before.light.color) * before.light.intensity;
    power.distance(power_before) > 0.05 * power_before.length()
        || light.direction.distance(before.direction) > 0.02
        || light.position.distance(before.position) > 0.05
}

#[derive(Default)]
pub(super) struct Schedule {
    /// The batches that this frame updates.
    pub(super) batches: Vec<ProbeUpdate>,
    /// Whether this frame resets all probes to black.
    pub(super) clears_probes: bool,
    next_volume: usize,
    next_probe: u32,
    round: u32,
    /// The lights as they were when they last changed.
    steady_lights: Vec<WorldLight>,
    rounds_since_change: u32,
}

impl Schedule {
    pub(super) fn begin_frame(&mut self) {
        self.batches.clear();
        self.clears_probes = false;
    }

    pub(super) fn observe_lights(&mut self, lights: Vec<WorldLight>) {
        let mut pairs = lights.iter().zip(&self.steady_lights);
        if lights.len() != self.steady_lights.len()
            || pairs.any(|(light, before)| has_changed(light, before))
        {
            self.steady_lights = lights;
            self.rounds_since_change = 0;
        }
    }

    fn is_at_start_of_round(&self) -> bool {
        self.next_volume == 0 && self.next_probe == 0
    }

    /// Plans this frame's batches. `probe_counts` has the number of probes in each volume.
    pub(super) fn plan(
        &mut self,
        probe_counts: &[u32],
        template: ProbeUpdate,
        refresh: Refresh,
        settings: &ProbeSettings,
    ) {
        // To "settle" is to clear the probes and run many rounds in one frame. A still picture runs
        // `settings.settle` rounds, and the first real-time frame runs a quarter as many.
        let settling_rounds = if refresh == Refresh::Full {
            Some(settings.settle)
        } else if self.round == 0 && self.is_at_start_of_round() {
            Some(settings.settle.div_ceil(4))
        } else {
            None
        };
        // Hiding a volume can leave the next probe past the end.
        let is_past_end = probe_counts
            .get(self.next_volume)
            .is_none_or(|&count| self.next_probe >= count);
        if settling_rounds.is_some() || is_past_end {
            self.next_volume = 0;
            self.next_probe = 0;
        }
        if settling_rounds.is_some() {
            self.round = 0;
            self.clears_probes = true;
        }

        let total: u32 = probe_counts.iter().sum();
        let mut remaining = match settling_rounds {
            Some(rounds) => rounds * total,
            None => settings.per_frame.min(total),
        };
        while remaining > 0 {
            let volume = self.next_volume as u32;
            let first = self.next_probe;
            let probes = remaining
                .min(probe_counts[self.next_volume] - first)
                .min(MAX_RAYS_PER_DISPATCH / settings.rays);
            self.batches.push(ProbeUpdate {
                rotation: ray_rotation(self.round),
                volume,
                first,
                probes,
                hysteresis: self.hysteresis(settling_rounds, settings),
                seed: self.round.wrapping_mul(65_537) ^ (volume << 28) ^ first,
                ..template
            });
            remaining -= probes;
            self.advance(probes, probe_counts);
        }
    }

    /// Returns the weight that a probe's old value keeps.
    fn hysteresis(&self, settling_rounds: Option<u32>, settings: &ProbeSettings) -> f32 {
        match settling_rounds {
            // While the probes converge from black, the first half of the rounds propagate light,
            // and the remaining rounds are averaged.
            Some(rounds) => {
                let averaged = self.round.saturating_sub(rounds / 2) as f32;
                averaged / (averaged + 1.0)
            }
            // After the lights change, the weight starts at a third and rises to the setting.
            None => settings
                .hysteresis
                .min(1.0 - 8.0 / (self.rounds_since_change as f32 + 12.0)),
        }
    }

    fn advance(&mut self, probes: u32, probe_counts: &[u32]) {
        self.next_probe += probes;
        if self.next_probe >= probe_counts[self.next_volume] {
            self.next_volume = (self.next_volume + 1) % probe_counts.len();
            self.next_probe = 0;
        }
        if self.is_at_start_of_round() {
            // The count wraps to 1, as round 0 means that the probes have never been filled.
            self.round = self.round % (1 << 30) + 1;
            self.rounds_since_change = self.rounds_since_change.saturating_add(1);
        }
    }
}
