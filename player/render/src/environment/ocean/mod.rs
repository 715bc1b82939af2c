//! The sea: its waves, its surface over the opaque picture, and its water around the eye. See the
//! shaders in `ocean/`.

mod cascades;
mod draw;
mod fft;
mod foam;
mod projection;
mod state;
mod transparent;
mod uniform;

pub(crate) use state::Ocean;
