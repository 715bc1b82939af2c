//! The frame from top to bottom.

use cookhouse_formats::settings::RenderPath;

use super::{FrameJob, Renderer};
use crate::forward::ForwardRenderer;
use crate::graph::FrameGraph;
use crate::lens::{self, Image};
use crate::lighting::RADIANCE_FORMAT;
use crate::traced::ScreenSpaceTracer;
use crate::{Frame, RenderError, antialias, ao, bloom, debug, gbuffer, tone};

impl Renderer {
    pub(super) fn take(&mut self, frame: &Frame, take: FrameJob) -> Result<(), RenderError> {
        let Frame {
            world,
            viewpoint,
            target,
            keep_radiance,
            ..
        } = *frame;
        let settings = &frame.effective_settings(&self.gpu);
        let size = [target.texture().width(), target.texture().height()];
        let (began, drawn_size) = self.prepare(frame, settings, size, take)?;
        let gpu = &self.gpu;
        let view = &self.view;
        let geometry = &self.geometry;
        let materials = &self.materials;
        let lighting = &self.lighting;

        let mut graph = FrameGraph::new(drawn_size);
        let picture = graph.import(target);
        let lists = graph.external();
        for terrain in geometry.terrain.iter() {
            terrain.blend_pages(&mut graph, lists);
        }
        geometry.skin(&mut graph, lists);
        lighting
            .shadows
            .draw(&mut graph, geometry, materials, lists);
        let mut shading = lighting.prepare(&mut graph, (gpu, view), lists, settings);
        self.elements.prepare(&mut graph, &mut shading, settings);
        for volumes in self.volumes.iter().filter(|_| settings.probes.enabled) {
            volumes.light(&mut graph, &mut shading);
        }
        for probes in self.reflections.iter() {
            probes.light(&mut shading);
        }
        for decals in self.decals.iter() {
            decals.paint(&mut shading, materials);
        }
        let draws = geometry.draws(lists, &geometry.selection, view);
        let gbuffer = gbuffer::draw(&mut graph, &draws, materials, &shading, settings);
        for terrain in geometry.terrain.iter() {
            terrain.find_pages(&mut graph, &draws, gbuffer);
        }
        let half = ao::halve(&mut graph, gbuffer);
        let visibility = ao::visibility(&mut graph, view, (gbuffer, half), world, &settings.ao);
        for own in visibility.into_iter().filter(|_| !settings.gi.screen) {
            shading.add("AO", ("ambient_visibility", own));
        }
        let traced = ScreenSpaceTracer {
            view,
            gbuffer,
            history: self.history,
            still: take.still,
        };
        let last_light = traced.trace(&mut graph, &mut shading, world, settings);
        self.elements
            .draw_sky(&mut graph, (view, gbuffer.depth), &mut shading, settings);
        let radiance = graph.texture("radiance", RADIANCE_FORMAT);
        if settings.render.path == RenderPath::Deferred {
            shading.shade(&mut graph, gbuffer, radiance);
        }
        let depth = gbuffer.depth;
        let mut forward = ForwardRenderer {
            draws: draws.clone(),
            materials,
            shading,
            radiance,
            depth,
            samples: None,
            single_sample_depth: depth,
        };
        forward.draw_opaque(&mut graph, &settings.render);
        if let Some(last) = last_light {
            traced.keep(&mut graph, radiance, last);
        }
        for ocean in self.elements.ocean.iter() {
            ocean.draw(&mut graph, &mut forward, gbuffer, settings);
        }
        let shading = forward.shading.clone();
        let radiance = forward.radiance;
        forward.draw_transparent(&mut graph, &settings.render);
        self.elements.veil(&mut graph, &shading, [depth, radiance]);
        if let Some((probes, face)) = self.reflections.as_ref().zip(take.face) {
            probes.keep(&mut graph, (view, lists), face, (radiance, self.exposure));
            let encoder = graph.record(gpu, &mut self.profiler, &mut self.transients, &[lists])?;
            self.profiler.submit(gpu, encoder);
            return gpu.check();
        }

        let (radiance, notes) = self
            .history
            .resolve(&mut graph, view, (radiance, gbuffer), size);
        let radiance = self.elements.draw_particles(
            &mut graph,
            &shading,
            [depth, radiance],
            notes.map(|_| size),
        );
        let image = Image {
            view,
            gbuffer,
            size,
        };
        let radiance = lens::focus(
            &mut graph,
            (image, radiance),
            viewpoint.camera.projection,
            &settings.lens,
        );
        let radiance = self.shutter.blur(&mut graph, (image, radiance));
        self.eye.meter(&mut graph, (radiance, gbuffer), lists);
        let bloom = bloom::spread(&mut graph, (radiance, size), half.glow, &settings.bloom);
        let flare = lens::flare(&mut graph, (radiance, size), settings.lens.flare);
        antialias::smoothed(
            &mut graph,
            (picture, size),
            &settings.render,
            |graph, target| {
                self.tone_mapper
                    .map(graph, (radiance, [bloom, flare]), target, &settings.tone);
                if geometry.has_outlines() {
                    tone::outline(graph, gbuffer, notes, (target, size));
                }
            },
        );
        debug::draw(&mut graph, draws, materials, gbuffer, picture, settings);
        let bones = if settings.debug.skeleton {
            world.skeleton_lines()
        } else {
            Vec::new()
        };
        debug::Lines::upload(gpu, [&world.lines, &bones], viewpoint.position)?
            .draw(&mut graph, view, gbuffer, picture);
        self.interface.draw(&mut graph, view, gbuffer, picture);

        // The next frame reads what selection leaves: its requests and its depth pyramid. A caller may read the depth.
        let outputs: Vec<_> = [picture, lists, depth]
            .into_iter()
            .chain(keep_radiance.then_some(radiance))
            .chain(last_light)
            .collect();
        self.radiance = graph.name(radiance);
        let mut encoder = graph.record(
            &self.gpu,
            &mut self.profiler,
            &mut self.transients,
            &outputs,
        )?;
        self.geometry
            .feedback
            .send(&mut encoder, &self.geometry.lists, self.geometry.error_px);
        for terrain in self.geometry.terrain.iter_mut() {
            terrain.send(&mut encoder);
        }
        self.eye.send(&mut encoder, self.exposure);
        self.profiler.scope("record", began);
        self.profiler.submit(&self.gpu, encoder);
        self.gpu.check()
    }
}
