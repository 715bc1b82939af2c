//! Connects egui to the window and the GPU.

use winit::event::WindowEvent;
use winit::window::Window;

use cookhouse_render::Gpu;

/// Draws an egui interface over the picture.
pub(super) struct Overlay {
    input: egui_winit::State,
    painter: egui_wgpu::Renderer,
}

impl Overlay {
    pub(super) fn new(gpu: &Gpu, window: &Window, format: wgpu::TextureFormat) -> Self {
        let scale = Some(window.scale_factor() as f32);
        let theme = Some(winit::window::Theme::Dark);
        Self {
            input: egui_winit::State::new(
                egui::Context::default(),
                egui::ViewportId::ROOT,
                window,
                scale,
                theme,
                None,
            ),
            painter: egui_wgpu::Renderer::new(gpu.device(), format, Default::default()),
        }
    }

    pub(super) fn handle_event(&mut self, window: &Window, event: &WindowEvent) {
        // egui's response is not needed, because every frame is redrawn anyway, and the camera
        // reads its input through egui too.
        let _ = self.input.on_window_event(window, event);
    }

    /// Lays out one frame of the interface.
    pub(super) fn run(
        &mut self,
        window: &Window,
        interface: impl FnMut(&mut egui::Ui),
    ) -> egui::FullOutput {
        let input = self.input.take_egui_input(window);
        let mut output = self.input.egui_ctx().run_ui(input, interface);
        self.input
            .handle_platform_output(window, std::mem::take(&mut output.platform_output));
        output
    }

    /// Draws the output of [`Self::run`] over `target`.
    pub(super) fn draw(
        &mut self,
        gpu: &Gpu,
        target: &wgpu::TextureView,
        mut output: egui::FullOutput,
    ) {
        let device = gpu.device();
        let queue = gpu.queue();
        for (id, deltas) in output.textures_delta.set.drain() {
            for delta in deltas.iter() {
                self.painter.update_texture(device, queue, id, delta);
            }
        }
        let size_in_pixels = [target.texture().width(), target.texture().height()];
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels,
            pixels_per_point: output.pixels_per_point,
        };
        let shapes = self
            .input
            .egui_ctx()
            .tessellate(output.shapes, output.pixels_per_point);
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut commands =
            self.painter
                .update_buffers(device, queue, &mut encoder, &shapes, &screen);
        let mut pass =
            cookhouse_render::begin_render(&mut encoder, &[target], None, false).forget_lifetime();
        self.painter.render(&mut pass, &shapes, &screen);
        drop(pass);
        commands.push(encoder.finish());
        queue.submit(commands);
        for id in output.textures_delta.free.drain() {
            self.painter.free_texture(&id);
        }
    }
}
