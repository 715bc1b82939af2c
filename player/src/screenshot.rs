//! A finished frame in memory, and its files.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, bail};
use cookhouse_outputs::{OUTPUT_MARK, marked_png};
use exr::prelude::{Image, SpecificChannels, Vec2, WritableImage};
use image::ImageEncoder;
use image::codecs::png::PngEncoder;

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
        let write = || -> Result<()> {
            let file = match path
                .extension()
                .unwrap_or_default()
                .to_ascii_lowercase()
                .to_str()
            {
                Some("png") => self.png()?,
                Some("exr") => self.exr()?,
                _ => bail!("a screenshot's name ends in .png or .exr"),
            };
            Ok(cookhouse_outputs::write(path, |out| out.write_all(&file))?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    fn png(&self) -> Result<Vec<u8>> {
        let [width, height] = self.size;
        let rgb: Vec<u8> = self
            .picture
            .iter()
            .flat_map(|&[r, g, b, _]| [r, g, b])
            .collect();
        let mut file = Vec::new();
        PngEncoder::new(&mut file).write_image(
            &rgb,
            width,
            height,
            image::ExtendedColorType::Rgb8,
        )?;
        Ok(marked_png(&file, OUTPUT_MARK))
    }

    fn exr(&self) -> Result<Vec<u8>> {
        let [width, height] = self.size.map(|side| side as usize);
        let pixel =
            |at: Vec2<usize>| <(f32, f32, f32, f32)>::from(self.radiance[at.y() * width + at.x()]);
        let mut image = Image::from_channels((width, height), SpecificChannels::rgba(pixel));
        image.layer_data.attributes.software_name = Some(OUTPUT_MARK.into());
        let mut file = Cursor::new(Vec::new());
        image.write().to_buffered(&mut file)?;
        Ok(file.into_inner())
    }
}
