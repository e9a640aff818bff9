//! The viewer with no window, for pictures, films and tests.

use crate::{Gpu, Outcome, Start, Viewer};
use eframe::egui::{self, Pos2, Rect, Shape, epaint::ClippedShape, vec2};
use eframe::egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};
use std::time::Duration;
use throng_sandbox::picture::Image;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// Stands in for a window: it gives the real interface input and time, and tells what that shows.
pub struct Offscreen {
    /// The interface.
    pub viewer: Viewer,
    /// The last text that was put on the clipboard.
    pub clipboard: String,
    gpu: Gpu,
    context: egui::Context,
    painter: Renderer,
    size: [u16; 2],
    clock: Duration,
    shapes: Vec<ClippedShape>,
}

impl Offscreen {
    /// A screen of so many pixels, once the source is open or has failed to open.
    ///
    /// # Errors
    /// If the GPU cannot draw that size.
    pub fn new(gpu: &Gpu, start: Start, size: [u16; 2]) -> Outcome<Self> {
        let most = gpu.device.limits().max_texture_dimension_2d.min(4096);
        if size.iter().any(|&side| !(16..=most).contains(&side.into())) {
            return Err(format!("the size is {}x{}; each side must be from 16 to {most}", size[0], size[1]).into());
        }
        let mut painter =
            Renderer::new(&gpu.device, FORMAT, RendererOptions { dithering: false, ..Default::default() });
        let (viewer, context) = (Viewer::new(gpu, &mut painter, start), egui::Context::default());
        context.all_styles_mut(|style| style.animation_time = 0.0);
        let (gpu, clipboard, shapes) = (gpu.clone(), String::new(), Vec::new());
        let mut screen = Self { viewer, clipboard, gpu, context, painter, size, clock: Duration::ZERO, shapes };
        screen.settle();
        Ok(screen)
    }

    /// Runs one frame of the interface, so long after the last. Nothing is drawn until a [`picture`](Self::picture).
    pub fn step(&mut self, elapsed: Duration, events: Vec<egui::Event>) {
        self.clock += elapsed;
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(self.size[0].into(), self.size[1].into())));
        let input = egui::RawInput { screen_rect, time: Some(self.clock.as_secs_f64()), events, ..Default::default() };
        // egui may lay a frame out twice, and the time passes only once.
        let mut elapsed = Some(elapsed);
        let output = self.context.run(input, |context| self.viewer.ui(context, elapsed.take().unwrap_or_default()));
        for (id, delta) in &output.textures_delta.set {
            self.painter.update_texture(&self.gpu.device, &self.gpu.queue, *id, delta);
        }
        for command in output.platform_output.commands {
            if let egui::OutputCommand::CopyText(text) = command {
                self.clipboard = text;
            }
        }
        self.shapes = output.shapes;
    }

    /// Runs frames in which no time passes, until no bake is under way and the panels have found their sizes.
    pub fn settle(&mut self) {
        while self.viewer.is_baking() {
            std::thread::sleep(Duration::from_millis(25));
            self.step(Duration::ZERO, Vec::new());
        }
        (0..3).for_each(|_| self.step(Duration::ZERO, Vec::new()));
    }

    /// Each piece of text that the last frame shows, and where.
    pub fn texts(&self) -> Vec<(String, Rect)> {
        let texts = self.shapes.iter().filter_map(|clipped| match &clipped.shape {
            Shape::Text(text) => {
                Some((text.galley.text().to_owned(), text.visual_bounding_rect().intersect(clipped.clip_rect)))
            }
            _ => None,
        });
        texts.filter(|(_, place)| place.is_positive()).collect()
    }

    /// Draws the last frame.
    ///
    /// # Errors
    /// If the GPU is lost.
    pub fn picture(&mut self) -> Outcome<Image> {
        self.viewer.paint(&mut self.painter);
        let (gpu, painter, size @ [width, height]) = (&self.gpu, &mut self.painter, self.size.map(u32::from));
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let (target, jobs) =
            (gpu.texture(size, FORMAT, [1, 1], usage), self.context.tessellate(self.shapes.clone(), 1.0));
        let screen = ScreenDescriptor { size_in_pixels: size, pixels_per_point: 1.0 };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        painter.update_buffers(&gpu.device, &gpu.queue, &mut encoder, &jobs, &screen);
        let (view, ops) = (&target.create_view(&Default::default()), Default::default());
        let color_attachments =
            &[Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })];
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
        painter.render(&mut pass.forget_lifetime(), &jobs, &screen);

        let row = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let bytes = gpu.read_back(encoder, (row * height).into(), |encoder, buffer| {
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
            encoder.copy_texture_to_buffer(
                target.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                target.size(),
            );
        })?;
        let pixels = bytes.chunks(row as usize).flat_map(|row| &row.as_chunks().0[..width as usize]);
        Ok(Image::new(self.size, pixels.map(|&[red, green, blue, _]| [red, green, blue]).collect())
            .ok_or("the picture is cut short")?)
    }
}
