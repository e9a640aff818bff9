//! A small software renderer, so that the demo can show its battle with no GPU.
//!
//! A [`View`] is the empty field as one camera sees it. Each frame is drawn on a [`Canvas`] of its own, so frames can
//! be drawn in parallel. The world is right-handed with +Y up, and the ground is at y = 0 unless the view has hills.
//!
//! ```
//! use throng_sandbox::picture::{Camera, View, Vertex, animated_gif};
//!
//! let camera = Camera { eye: [0.0, 4.0, 9.0], target: [0.0, 1.0, 0.0], field_of_view: 30.0 };
//! let view = View::new(&camera, [80, 40], 2, 1.8);
//! let flag = [[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]]
//!     .map(|position| Vertex { position, colour: [255, 255, 255, 0], ..Vertex::default() });
//! let frames = [0.0, 0.5].map(|x| {
//!     let world = [1.0, 0.0, 0.0, x, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0];
//!     let mut canvas = view.canvas();
//!     canvas.draw(flag, &[[0, 1, 2]], None, &world, [200, 40, 40]);
//!     canvas.finish()
//! });
//! assert!(animated_gif(&frames, 20)?.starts_with(b"GIF89a"));
//! # Ok::<(), std::io::Error>(())
//! ```

mod animation;
mod canvas;
mod caption;
mod image;
mod landscape;
mod terrain;
#[cfg(test)]
mod tests;
mod view;

pub use animation::animated_gif;
pub use canvas::{Canvas, Vertex};
pub use image::Image;
pub use view::{Camera, View};
