//! Compiles variants on a thread of their own, while an uber-shader draws in their place.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use cookhouse_formats::scene::Material;
use cookhouse_formats::settings::ShaderVariants;

use super::variant::{MaterialPass, Variant};
use crate::Gpu;
use crate::gpu::GraphText;

pub(super) struct Compiler {
    pub(super) mode: ShaderVariants,
    /// The distinct variants of each look that has been drawn.
    looks: Mutex<HashMap<MaterialPass, Arc<[Variant]>>>,
    /// Each thread waits for the one before, so the last stands for all.
    thread: Mutex<Option<JoinHandle<()>>>,
    stopped: Arc<AtomicBool>,
}

impl Compiler {
    pub(super) fn new() -> Self {
        Self {
            mode: ShaderVariants::Wait,
            looks: Mutex::default(),
            thread: Mutex::default(),
            stopped: Arc::default(),
        }
    }

    /// Every variant of a look. The first call starts on all of them, rather than on each when it is first seen.
    pub(super) fn variants<'m>(
        &self,
        gpu: &Gpu,
        look: &MaterialPass,
        materials: impl Iterator<Item = (&'m Material, &'m GraphText)>,
    ) -> Arc<[Variant]> {
        let start = || {
            let mut seen = HashSet::new();
            let each = materials
                .filter(|material| look.kind.takes(material.0))
                .map(|material| look.variant(gpu, material));
            let all: Arc<[Variant]> = each
                .filter(|variant| seen.insert(variant.clone()))
                .collect();
            match self.mode {
                ShaderVariants::Background if all.len() > 1 => self.queue(gpu.clone(), all.clone()),
                ShaderVariants::Wait => all.iter().for_each(|variant| drop(variant.pipeline(gpu))),
                _ => {}
            }
            all
        };
        self.looks
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(look.clone())
            .or_insert_with(start)
            .clone()
    }

    fn queue(&self, gpu: Gpu, variants: Arc<[Variant]>) {
        let mut thread = self.thread.lock().unwrap_or_else(PoisonError::into_inner);
        let before = thread.take();
        let stopped = self.stopped.clone();
        *thread = Some(std::thread::spawn(move || {
            before.map(JoinHandle::join);
            let wanted = variants
                .iter()
                .take_while(|_| !stopped.load(Ordering::Relaxed));
            wanted.for_each(|variant| drop(variant.pipeline(&gpu)));
        }));
    }

    /// Whether a material is drawn with its own variant now.
    pub(super) fn draws_with(&self, gpu: &Gpu, own: &Variant) -> bool {
        self.mode == ShaderVariants::Wait
            || (self.mode == ShaderVariants::Background && own.is_ready(gpu))
    }

    /// Takes a new mode, and returns whether it is another.
    pub(super) fn follow(&mut self, mode: ShaderVariants) -> bool {
        let changed = std::mem::replace(&mut self.mode, mode) != mode;
        if changed {
            self.looks = Mutex::default();
        }
        changed
    }
}

impl Drop for Compiler {
    /// A driver that is still compiling as the process ends may crash.
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::Relaxed);
        self.thread
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
            .take()
            .map(JoinHandle::join);
    }
}
