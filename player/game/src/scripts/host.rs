//! How scripts' functions reach the game, and how values cross over.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cookhouse_formats::settings::PlayerSettings;
use cookhouse_world::World;
use glam::DVec3;
use rhai::{Dynamic, EvalAltResult};

use crate::stage::Stage;

pub(super) type Answer<T> = Result<T, Box<EvalAltResult>>;

/// What scripts work on. Rhai's functions can borrow nothing, so it is moved in while they run.
pub(crate) struct Lent {
    pub(crate) stage: Box<Stage>,
    pub(crate) world: Box<World>,
    pub(crate) settings: PlayerSettings,
}

#[derive(Clone, Default)]
pub(crate) struct Host(Arc<Mutex<Option<Lent>>>);

impl Host {
    pub(crate) fn slot(&self) -> MutexGuard<'_, Option<Lent>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn with<T>(&self, act: impl FnOnce(&mut Lent) -> Result<T, Failure>) -> Answer<T> {
        let mut slot = self.slot();
        act(slot.as_mut().ok_or("the game can be reached only from `start`, `step` and `event`")?)
            .map_err(|why| why.0.into())
    }
}

/// Any error, as its message.
pub(super) struct Failure(String);

impl<T: std::fmt::Display> From<T> for Failure {
    fn from(cause: T) -> Self {
        Self(cause.to_string())
    }
}

/// A whole number will do.
pub(super) fn number(value: &Dynamic) -> Result<f64, Failure> {
    let number = value.as_float().or_else(|_| value.as_int().map(|whole| whole as f64));
    Ok(number
        .ok()
        .filter(|number| number.abs() < 1e30)
        .ok_or_else(|| format!("expected a finite number, found `{value}`"))?)
}

pub(super) fn vector(value: &Dynamic) -> Result<DVec3, Failure> {
    match value.as_array_ref().as_deref().map(Vec::as_slice) {
        Ok([x, y, z]) => Ok(DVec3::new(number(x)?, number(y)?, number(z)?)),
        _ => Err(format!("expected a list of 3 numbers, found `{value}`").into()),
    }
}

pub(super) fn list(vector: DVec3) -> Dynamic {
    Vec::from(vector.to_array().map(Dynamic::from)).into()
}
