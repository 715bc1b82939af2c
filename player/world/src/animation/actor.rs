//! One character: its inputs, its place on the ground, and the stages of its pose in their order.

use std::sync::Arc;

use cookhouse_formats::animation::{Character, Feet as FeetMode, Local, Posture, Role, SPEED};
use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::cast::Cast;
use super::feet::{Feet, Stance};
use super::footing::Floor;
use super::machine::{Inputs, Machine};
use super::route::Route;
use super::springs::{Air, Springs};

/// The machine and the route go on in steps of at most so many seconds, unless that takes more than so many.
const LONGEST_STEP: f64 = 0.05;
const MOST_STEPS: f64 = 2000.0;

/// The metres below a character within which it finds ground to fall to.
const DEEPEST: f64 = 1000.0;

/// The seconds in which it takes a step in the ground, by a factor of e.
const STEPPING: f64 = 0.08;

/// The events that are sent as each foot comes down.
const FOOTSTEPS: [&str; 2] = ["step.left", "step.right"];

/// Where a character is, and what is around it.
pub(super) struct Scene<'a> {
    pub(super) part: &'a Part,
    /// From the space that its node is in to the world's.
    pub(super) above: DAffine3,
    /// Its node's transform, which it changes as it moves.
    pub(super) place: Local,
    pub(super) floor: Floor<'a>,
    pub(super) air: Air,
}

impl Scene<'_> {
    pub(super) fn to_world(&self) -> DAffine3 {
        self.above * self.place.affine()
    }

    fn shift(&mut self, in_world: DVec3) {
        let shift = self.above.inverse().transform_vector3(in_world);
        self.place.translation += if shift.is_finite() {
            shift
        } else {
            DVec3::ZERO
        };
    }
}

/// What a ragdoll starts from.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct History {
    /// From each bone to the world, in the last frame and the one before.
    pub(super) bones: [Vec<DAffine3>; 2],
    /// The seconds between them.
    pub(super) seconds: f64,
}

/// All that a character carries from one frame to the next.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Actor {
    pub(super) inputs: Inputs,
    pub(super) machine: Machine,
    route: Route,
    pub(super) feet: Feet,
    springs: Springs,
    pub(super) history: History,
    /// Where the ragdoll has put bones in the world, parents first.
    pub(super) fallen: Vec<(usize, DAffine3)>,
    /// How fast root motion would move it, in the world, while a controller does.
    pub(super) drive: Option<DVec3>,
    time: f64,
    next_cue: usize,
    /// Where it was in the last frame, and which feet were down.
    pub(super) last: Option<(DVec3, [bool; 2])>,
    /// Where its node's parent was then.
    above: Option<DAffine3>,
    /// The last ground found under it, and how fast it falls to that.
    ground: Option<DVec3>,
    falling: f64,
}

/// What a character is given, and never changes.
pub(super) struct Part {
    pub(super) cast: Arc<Cast>,
    pub(super) character: Character,
}

impl Actor {
    pub(super) fn new(Part { cast, character }: &Part, state: usize, to_world: &DAffine3) -> Self {
        let mut parameters = cast.animator.parameters.clone();
        parameters.extend(character.parameters.clone());
        let mut eased = parameters.clone();
        eased.entry(SPEED.into()).or_default();
        let inputs = Inputs {
            parameters,
            eased,
            scale: to_world.y_axis.length().max(1e-9),
            ..Inputs::default()
        };
        Self {
            machine: Machine::new(cast, &inputs, (state, character.phase)),
            route: Route {
                speed: inputs.value(SPEED),
                ..Route::default()
            },
            inputs,
            feet: Feet::default(),
            springs: Springs::default(),
            history: History::default(),
            fallen: Vec::new(),
            drive: None,
            time: 0.0,
            next_cue: 0,
            last: None,
            above: None,
            ground: None,
            falling: 0.0,
        }
    }

    /// Whether all that it indexes is there, as it may not be in one that was saved.
    pub(super) fn fits(&self, Part { cast, character }: &Part) -> bool {
        let bones = cast.repertoire.skeleton.bones.len();
        self.machine.fits(cast)
            && self.springs.fit(cast.strands.len())
            && self.route.next < character.route.len().max(1)
            && self.next_cue <= character.cues.len()
            && self.fallen.iter().all(|&(bone, _)| bone < bones)
            && self
                .history
                .bones
                .iter()
                .all(|own| [0, bones].contains(&own.len()))
    }

    /// Lets time pass, adds the events that are sent in it, and returns the pose.
    pub(super) fn act(
        &mut self,
        scene: &mut Scene,
        seconds: f64,
        events: &mut Vec<String>,
    ) -> Posture {
        self.inputs.scale = scene.to_world().y_axis.length().max(1e-9);
        let start = scene.to_world().translation;
        let before = self
            .above
            .replace(scene.above)
            .filter(|before| *before != scene.above);
        if let Some(moved) = before
            .map(|before| scene.above * before.inverse())
            .filter(DAffine3::is_finite)
        {
            self.feet.ride(&moved);
            self.last = self
                .last
                .map(|(place, feet)| (moved.transform_point3(place), feet));
        }
        if self.last.is_none() && !self.inputs.is_carried {
            self.keep_to_ground(scene, 0.0);
        }
        let steps = (seconds / LONGEST_STEP).ceil().min(MOST_STEPS);
        for _ in 0..steps as u32 {
            self.step(scene, seconds / steps, events);
        }

        let here = scene.to_world().translation;
        let is_down = self
            .machine
            .contacts(&scene.part.cast)
            .map(|share| share > 0.5);
        let (there, was_down) = self
            .last
            .replace((here, is_down))
            .unwrap_or((start, is_down));
        if seconds > 0.0 {
            self.inputs.measured_speed = here.xz().distance(there.xz()) / seconds;
        }
        for foot in [0, 1]
            .into_iter()
            .filter(|&foot| is_down[foot] && !was_down[foot])
        {
            events.push(FOOTSTEPS[foot].into());
            self.inputs.triggers.insert(FOOTSTEPS[foot].into());
        }
        self.pose(scene, seconds)
    }

    fn step(&mut self, scene: &mut Scene, seconds: f64, events: &mut Vec<String>) {
        for cue in scene.part.character.cues[self.next_cue..]
            .iter()
            .take_while(|cue| cue.at < self.time + seconds - 1e-9)
        {
            self.inputs.parameters.extend(cue.set.clone());
            self.inputs.triggers.extend(cue.fire.iter().cloned());
            self.next_cue += 1;
        }
        self.time += seconds;
        if !scene.part.character.route.is_empty() {
            let heading = self.machine.heading(&scene.part.cast);
            let heading = (scene.place.rotation * (scene.place.scale * heading))
                .xz()
                .normalize_or_zero()
                * heading.length();
            let place = (scene.place.translation.xz(), heading);
            let moving_at = self.inputs.measured_speed;
            let (yaw, reached) = self.route.steer(
                &scene.part.character.route,
                place,
                moving_at.max(self.route.speed),
                seconds,
            );
            if self.machine.is_limp(&scene.part.cast) {
                self.route.speed = 0.0;
            }
            scene.place.rotation = (DQuat::from_rotation_y(yaw) * scene.place.rotation).normalize();
            self.inputs.triggers.extend(
                reached
                    .into_iter()
                    .flat_map(|waypoint| waypoint.fire.clone()),
            );
            self.inputs
                .parameters
                .insert(SPEED.into(), self.route.speed);
            self.inputs.eased.insert(SPEED.into(), self.route.speed);
        }

        self.inputs.ease(seconds);
        self.machine.decide(&scene.part.cast, &self.inputs);
        let first = events.len();
        let gone = self
            .machine
            .advance(&scene.part.cast, &self.inputs, seconds, events);
        self.inputs.triggers = events[first..].iter().cloned().collect();
        if self.inputs.is_carried {
            self.drive = (gone.shift != DVec3::ZERO)
                .then(|| scene.to_world().transform_vector3(gone.shift) / seconds);
            return;
        }
        scene.place.translation += scene.place.rotation * (scene.place.scale * gone.shift);
        scene.place.rotation *=
            DQuat::from_rotation_y(gone.yaw * (scene.place.scale.x * scene.place.scale.z).signum());
        self.keep_to_ground(scene, seconds);
    }

    /// One that travels follows a slope exactly, eases over steps, and falls from ledges. With nothing at all
    /// below, it keeps its height.
    fn keep_to_ground(&mut self, scene: &mut Scene, seconds: f64) {
        let leg = scene.part.cast.leg() * self.inputs.scale;
        let sole = scene
            .to_world()
            .transform_point3(DVec3::Y * scene.part.cast.repertoire.skeleton.floor);
        let ground = scene
            .floor
            .below(sole + DVec3::Y * leg, leg + DEEPEST)
            .map(|found| sole.with_y(found.height));
        self.inputs.is_grounded = ground.is_some_and(|ground| sole.y - ground.y <= leg / 2.0);
        let last = std::mem::replace(&mut self.ground, ground);
        let Some(ground) =
            ground.filter(|_| scene.part.cast.travels || self.machine.is_limp(&scene.part.cast))
        else {
            return;
        };
        let gap = ground.y - sole.y;
        let rise = if self.falling > 0.0 || !self.inputs.is_grounded {
            self.falling += scene.air.gravity * seconds;
            let rise = gap.max(-self.falling * seconds);
            self.falling = if rise == gap { 0.0 } else { self.falling };
            rise
        } else if let Some(last) = last {
            let run = ground.xz().distance(last.xz());
            let slope = (ground.y - last.y).clamp(-run, run);
            slope + (gap - slope) * (1.0 - (-seconds / STEPPING).exp())
        } else {
            gap
        };
        scene.shift(DVec3::Y * rise);
    }

    /// The node follows a fallen pelvis, so that the character gets up where it lies.
    fn lie(&mut self, scene: &mut Scene) {
        let skeleton = &scene.part.cast.repertoire.skeleton;
        let Some(posture) = self.machine.held() else {
            self.fallen.clear();
            self.inputs.ragdoll_rests = false;
            return;
        };
        if let Some((_, hips)) = self
            .fallen
            .iter()
            .find(|(bone, _)| skeleton.bone(Role::Hips) == Some(*bone))
        {
            let shift = (hips.translation - scene.to_world().translation).with_y(0.0);
            scene.shift(if shift.length() > 1e-6 {
                shift
            } else {
                DVec3::ZERO
            });
        }
        for &(bone, to_world) in &self.fallen {
            let local = Local::of(
                &((scene.to_world() * posture.above(skeleton, bone)).inverse() * to_world),
            );
            if local.is_finite() {
                posture.locals[bone] = local;
            }
        }
    }

    fn pose(&mut self, scene: &mut Scene, seconds: f64) -> Posture {
        self.lie(scene);
        let cast = &*scene.part.cast;
        let to_world = scene.to_world();
        let floor = scene.floor;
        let skeleton = &cast.repertoire.skeleton;
        let upright = self.machine.upright(cast);
        let mut posture = self.machine.posture(cast);
        match cast
            .legs
            .filter(|_| cast.animator.feet != FeetMode::None && upright > 0.0)
        {
            Some(legs) => {
                let locks = cast.animator.feet == FeetMode::Lock
                    && !self.machine.treads(cast)
                    && upright > 1.0 - 1e-9;
                let contacts = self.machine.contacts(cast);
                let mut planted = posture.clone();
                self.feet.plant(
                    &mut planted,
                    &Stance {
                        skeleton,
                        legs,
                        to_world,
                        floor,
                        contacts,
                        locks,
                        seconds,
                    },
                );
                posture.blend(&planted, |_| upright);
            }
            None if cast.legs.is_none()
                && cast.travels
                && cast.animator.feet != FeetMode::None
                && upright > 0.0 =>
            {
                self.feet
                    .lean(&mut posture, skeleton, &to_world, floor, seconds);
            }
            None => self.feet = Feet::default(),
        }
        if self.machine.is_limp(cast) && self.machine.held().is_none() {
            self.machine.hold(posture.clone());
        }
        if cast.animator.states.iter().any(|state| state.ragdoll) {
            let mut bones = posture.all_to_model(skeleton);
            for bone in bones.iter_mut() {
                *bone = to_world * *bone;
            }
            if seconds > 0.0 {
                self.history.bones.swap(0, 1);
                self.history.seconds = seconds;
            }
            self.history.bones[0] = bones;
        }
        self.springs.swing(
            (&cast.strands, skeleton),
            &mut posture,
            &to_world,
            scene.air,
            seconds,
        );
        posture
    }
}
