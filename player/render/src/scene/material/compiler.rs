//! Compiles shader variants on a background thread, while an uber-shader draws in their place.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use cookhouse_formats::scene::Material;
use cookhouse_settings::ShaderVariants;

use super::variant::{MaterialPass, Variant};
use crate::device::gpu::{Gpu, GraphText};

pub(super) struct Compiler {
    pub(super) mode: ShaderVariants,
    /// The distinct variants of each pass that has been drawn.
    variants_by_pass: Mutex<HashMap<MaterialPass, Arc<[Variant]>>>,
    /// The newest compiling thread. Each joins the one before, so joining this one joins them all.
    thread: Mutex<Option<JoinHandle<()>>>,
    stopped: Arc<AtomicBool>,
}

impl Compiler {
    pub(super) fn new() -> Self {
        Self {
            mode: ShaderVariants::Wait,
            variants_by_pass: Mutex::default(),
            thread: Mutex::default(),
            stopped: Arc::default(),
        }
    }

    /// Returns the distinct variants that `materials` have in a pass. The first call for a pass
    /// starts compiling all of them, so that none has to wait until its material comes into view.
    pub(super) fn variants<'m>(
        &self,
        gpu: &Gpu,
        pass: &MaterialPass,
        materials: impl Iterator<Item = (&'m Material, &'m GraphText)>,
    ) -> Arc<[Variant]> {
        let mut known = self
            .variants_by_pass
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some(variants) = known.get(pass) {
            return variants.clone();
        }
        let mut seen = HashSet::new();
        let mut variants = Vec::new();
        for (material, graph) in materials {
            if pass.kind.draws(material) {
                let variant = pass.variant(gpu, material, graph);
                if seen.insert(variant.clone()) {
                    variants.push(variant);
                }
            }
        }
        let variants: Arc<[Variant]> = variants.into();
        match self.mode {
            ShaderVariants::Background if variants.len() > 1 => {
                self.compile_in_background(gpu.clone(), variants.clone())
            }
            ShaderVariants::Wait => {
                for variant in variants.iter() {
                    // Asking for a pipeline compiles it into the cache.
                    variant.pipeline(gpu);
                }
            }
            _ => {}
        }
        known.insert(pass.clone(), variants.clone());
        variants
    }

    fn compile_in_background(&self, gpu: Gpu, variants: Arc<[Variant]>) {
        let mut thread = self.thread.lock().unwrap_or_else(PoisonError::into_inner);
        let previous_thread = thread.take();
        let stopped = self.stopped.clone();
        *thread = Some(std::thread::spawn(move || {
            if let Some(previous_thread) = previous_thread {
                // Only the wait matters. If that thread panicked, these variants can still be
                // compiled.
                let _ = previous_thread.join();
            }
            for variant in variants.iter() {
                if stopped.load(Ordering::Relaxed) {
                    break;
                }
                variant.pipeline(&gpu);
            }
        }));
    }

    /// Whether a material's specialised variant is used now, instead of the uber-shader.
    pub(super) fn can_draw_with(&self, gpu: &Gpu, variant: &Variant) -> bool {
        self.mode == ShaderVariants::Wait
            || (self.mode == ShaderVariants::Background && variant.is_ready(gpu))
    }

    /// Sets the mode, and returns whether it has changed.
    pub(super) fn set_mode(&mut self, mode: ShaderVariants) -> bool {
        let changed = std::mem::replace(&mut self.mode, mode) != mode;
        if changed {
            self.forget_variants();
        }
        changed
    }

    /// Call this when the materials have changed. The pipelines stay in the device's cache.
    pub(super) fn forget_variants(&mut self) {
        self.variants_by_pass = Mutex::default();
    }
}

impl Drop for Compiler {
    /// Stops the compiling thread, as a driver that is still compiling when the process ends may
    /// crash.
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::Relaxed);
        let thread = self
            .thread
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some(thread) = thread.take() {
            // A panic of that thread is not passed on, as `drop` must not panic.
            let _ = thread.join();
        }
    }
}
