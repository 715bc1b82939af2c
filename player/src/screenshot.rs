//! A finished frame in memory, and its files.

use std::path::Path;

use anyhow::{Context, Result, bail};

/// One frame, row after row from the top.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Screenshot {
    /// Width and height.
    pub size: [u32; 2],
    /// The final picture, as sRGB codes.
    pub picture: Vec<[u8; 4]>,
    /// Linear radiance in nits, before exposure and tone mapping, with coverage in alpha.
    pub radiance: Vec<[f32; 4]>,
}

impl Screenshot {
    /// Writes the picture to a `.png` file, or the radiance to an `.exr` file.
    pub fn save(&self, path: &Path) -> Result<()> {
        let [width, height] = self.size;
        let write = || -> Result<()> {
            match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
                Some("png") => {
                    let rgb: Vec<u8> = self.picture.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect();
                    Ok(image::save_buffer(path, &rgb, width, height, image::ColorType::Rgb8)?)
                }
                Some("exr") => {
                    let pixel =
                        |x: usize, y: usize| <(f32, f32, f32, f32)>::from(self.radiance[y * width as usize + x]);
                    Ok(exr::prelude::write_rgba_file(path, width as usize, height as usize, pixel)?)
                }
                _ => bail!("a screenshot's name ends in .png or .exr"),
            }
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}
