//! The functions that a game offers to its scripts. `docs/guides/scripts.md` says what each does.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rhai::{Dynamic, Engine, Map};

use crate::fault::RhaiResult;
use crate::library::Signatures;
use crate::meter::SharedMeter;

/// The operations that a successful call of one of these functions costs at least.
const CALL_OPERATIONS: u64 = 10;

/// The operations that a failed call costs. It costs more because building the error message may
/// search for the name that is spelt most like an unknown one.
const FAILURE_OPERATIONS: u64 = 1000;

/// Reading this many bytes of an argument counts as one operation.
const ARGUMENT_BYTES_PER_OPERATION: u64 = 8;

/// Saving this many bytes of a script's state counts as one operation.
const SAVED_BYTES_PER_OPERATION: u64 = 16;

/// The error message for a call of Rhai's `sleep`, in the cook and in the game.
pub(crate) const CANNOT_SLEEP: &str = "a script cannot sleep; count the seconds in `step`";

/// The result of a host function.
pub type HostResult<T> = Result<T, HostError>;

/// The message of an error in a function of the game. Any displayable error converts to it.
pub struct HostError(String);

impl<T: std::fmt::Display> From<T> for HostError {
    fn from(cause: T) -> Self {
        Self(cause.to_string())
    }
}

/// Holds the game while scripts run. Rhai's functions cannot borrow, so the game is moved in and
/// out.
#[derive(Clone, Default)]
pub(crate) struct HostSlot(Arc<Mutex<Option<Box<dyn Host>>>>);

impl HostSlot {
    pub(crate) fn lock(&self) -> MutexGuard<'_, Option<Box<dyn Host>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn call<T>(
        &self,
        meter: &SharedMeter,
        function: impl FnOnce(&mut dyn Host) -> HostResult<T>,
    ) -> RhaiResult<T> {
        let mut slot = self.lock();
        let host = slot
            .as_deref_mut()
            .ok_or("the game can be reached only from `start`, `step` and `event`")?;
        let result = function(host);
        let base = if result.is_ok() {
            CALL_OPERATIONS
        } else {
            FAILURE_OPERATIONS
        };
        meter.lock().spend(base + host.take_operations())?;
        result.map_err(|failure| failure.0.into())
    }
}

/// A type that the game's functions take.
trait Argument {
    /// Charges the cost of the host reading this argument.
    fn charge(&self, meter: &SharedMeter) -> RhaiResult<()>;
}

impl Argument for bool {
    fn charge(&self, _: &SharedMeter) -> RhaiResult<()> {
        Ok(())
    }
}

impl Argument for &str {
    fn charge(&self, meter: &SharedMeter) -> RhaiResult<()> {
        meter
            .lock()
            .spend(self.len() as u64 / ARGUMENT_BYTES_PER_OPERATION)
    }
}

impl Argument for Dynamic {
    /// The host may convert the value to a string, so its whole size is charged.
    fn charge(&self, meter: &SharedMeter) -> RhaiResult<()> {
        let mut meter = meter.lock();
        let size = meter.scan(self)?;
        meter.spend(size.bytes / ARGUMENT_BYTES_PER_OPERATION)
    }
}

impl Argument for Map {
    fn charge(&self, meter: &SharedMeter) -> RhaiResult<()> {
        for (key, value) in self {
            meter
                .lock()
                .spend(1 + key.len() as u64 / ARGUMENT_BYTES_PER_OPERATION)?;
            value.charge(meter)?;
        }
        Ok(())
    }
}

/// Declares the [`Host`] trait and registers its methods from one list. The string before each
/// method is its name in scripts.
macro_rules! host_functions {
    ($($name:literal => fn $method:ident($($argument:ident: $type:ty),*) -> $result:ty;)+) => {
        /// A game, as its scripts see it.
        pub trait Host: Any + Send {
/// Takes a line of a script's output.
            fn print(&mut self, line: &str);

/// Returns the operations that the game's functions have cost since this method was last called,
/// beyond the base cost of each.
            fn take_operations(&mut self) -> u64;

            $(
                #[doc = concat!("`", $name, "(", stringify!($($argument),*), ")` in a script.")]
                fn $method(&mut self, $($argument: $type),*) -> HostResult<$result>;
            )+
        }

        fn register_functions(engine: &mut Engine, slot: &HostSlot, meter: &SharedMeter) -> Signatures {
            let mut signatures = Signatures::default();
            $({
                let slot = slot.clone();
                let meter = meter.clone();
                engine.register_fn($name, move |$($argument: $type),*| -> RhaiResult<$result> {
                    $($argument.charge(&meter)?;)*
                    charge_state($name, &meter)?;
                    slot.call(&meter, |host| host.$method($($argument),*))
                });
                let parameters: &[&str] = &[$(stringify!($argument)),*];
                signatures.add($name, parameters.len());
            })+
            signatures
        }
    };
}

host_functions! {
    "time" => fn time() -> f64;
    "random" => fn random() -> f64;
    "setting" => fn setting(key: &str) -> Dynamic;
    "set_setting" => fn set_setting(key: &str, value: Dynamic) -> ();
    "weather" => fn weather() -> Dynamic;
    "ground" => fn ground(x: Dynamic, z: Dynamic) -> Dynamic;
    "ray" => fn ray(from: Dynamic, to: Dynamic) -> Dynamic;
    "ray" => fn ray_past(from: Dynamic, to: Dynamic, entity: &str) -> Dynamic;
    "sweep" => fn sweep(from: Dynamic, to: Dynamic, radius: Dynamic) -> Dynamic;
    "sweep" => fn sweep_past(from: Dynamic, to: Dynamic, radius: Dynamic, entity: &str) -> Dynamic;
    "action" => fn action(name: &str) -> f64;
    "held" => fn held(name: &str) -> bool;
    "pressed" => fn pressed(name: &str) -> bool;
    "save" => fn save(slot: &str) -> ();
    "load" => fn load(slot: &str) -> ();
    "quit" => fn quit() -> ();

    "scope" => fn scope() -> String;
    "exists" => fn exists(name: &str) -> bool;
    "position" => fn position(name: &str) -> Dynamic;
    "facing" => fn facing(name: &str) -> Dynamic;
    "set_position" => fn set_position(name: &str, place: Dynamic) -> ();
    "set_rotation" => fn set_rotation(name: &str, degrees: Dynamic) -> ();
    "velocity" => fn velocity(name: &str) -> Dynamic;
    "set_velocity" => fn set_velocity(name: &str, velocity: Dynamic) -> ();
    "impulse" => fn impulse(name: &str, impulse: Dynamic) -> ();
    "set_visible" => fn set_visible(name: &str, shows: bool) -> ();
    "create" => fn create(recipe: &str, place: Dynamic) -> Dynamic;
    "preload" => fn preload(prefab: &str) -> ();
    "unload" => fn unload(prefab: &str) -> ();
    "destroy" => fn destroy(name: &str) -> ();
    "walk" => fn walk(name: &str, velocity: Dynamic) -> ();
    "jump" => fn jump(name: &str) -> ();
    "grounded" => fn grounded(name: &str) -> bool;
    "state" => fn state(name: &str) -> String;
    "fire" => fn fire(name: &str, trigger: &str) -> ();
    "set_parameter" => fn set_parameter(name: &str, parameter: &str, value: Dynamic) -> ();
    "set_motor" => fn set_motor(name: &str, speed: Dynamic) -> ();
    "set_motor_target" => fn set_motor_target(name: &str, target: Dynamic) -> ();
    "set_label" => fn set_label(name: &str, text: Dynamic) -> ();
    "set_playing" => fn set_playing(name: &str, plays: bool) -> ();
    "set_volume" => fn set_volume(name: &str, volume: Dynamic) -> ();

    "camera" => fn camera() -> Dynamic;
    "set_camera" => fn set_camera(changes: Map) -> ();
    "shake" => fn shake(strength: Dynamic) -> ();
    "play" => fn play(sound: &str) -> ();
    "play" => fn play_with(sound: &str, options: Map) -> ();
    "music" => fn music(sound: &str, fade: Dynamic) -> ();
    "show" => fn show(element: &str, shows: bool) -> ();
    "shows" => fn shows(element: &str) -> bool;
    "set_text" => fn set_text(element: &str, text: Dynamic) -> ();
}

/// Charges a call of `save` for writing the script's state, whose size only the meter knows.
fn charge_state(function: &str, meter: &SharedMeter) -> RhaiResult<()> {
    if function != "save" {
        return Ok(());
    }
    let mut meter = meter.lock();
    let operations = meter.state_bytes / SAVED_BYTES_PER_OPERATION;
    meter.spend(operations)
}

/// Registers the game's functions with the engine, and returns their signatures.
pub(crate) fn register(engine: &mut Engine, slot: &HostSlot, meter: &SharedMeter) -> Signatures {
    let printer = slot.clone();
    engine.on_print(move |line| {
        if let Some(host) = printer.lock().as_mut() {
            host.print(line);
        }
    });
    let refuse = || -> RhaiResult<()> { Err(CANNOT_SLEEP.into()) };
    engine.register_fn("sleep", move |_: i64| refuse());
    engine.register_fn("sleep", move |_: f64| refuse());
    register_functions(engine, slot, meter)
}
