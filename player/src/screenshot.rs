//! A finished frame in memory, and the PNG and EXR files that it is saved as.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, bail};
use cookhouse_outputs::{OUTPUT_MARK, marked_png};
use exr::prelude::{Image, SpecificChannels, Vec2, WritableImage};
use image::ImageEncoder;
use image::codecs::png::PngEncoder;

/// The format of a picture that is drawn without a window.
pub(crate) const PICTURE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// One frame. Its pixels are stored row by row, from the top.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Screenshot {
    /// The width and height, in pixels.
    pub size: [u32; 2],
    /// The final picture, as sRGB-encoded values.
    pub picture: Vec<[u8; 4]>,
    /// The linear radiance in nits, before exposure and tone mapping, with coverage in alpha.
    pub radiance: Vec<[f32; 4]>,
}

impl Screenshot {
    /// Writes the picture to a `.png` file, or the radiance to an `.exr` file.
    pub fn save(&self, path: &Path) -> Result<()> {
        self.write_file(path)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    fn write_file(&self, path: &Path) -> Result<()> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let bytes = match extension.to_str() {
            Some("png") => self.encode_png()?,
            Some("exr") => self.encode_exr()?,
            _ => bail!("a screenshot's name ends in .png or .exr"),
        };
        cookhouse_outputs::write(path, |out| out.write_all(&bytes))?;
        Ok(())
    }

    fn encode_png(&self) -> Result<Vec<u8>> {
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
        // The mark, in the file's software field, identifies the file as an output of Cookhouse.
        Ok(marked_png(&file, OUTPUT_MARK))
    }

    fn encode_exr(&self) -> Result<Vec<u8>> {
        let [width, height] = self.size.map(|side| side as usize);
        let pixel = |position: Vec2<usize>| {
            let [r, g, b, a] = self.radiance[position.y() * width + position.x()];
            (r, g, b, a)
        };
        let mut image = Image::from_channels((width, height), SpecificChannels::rgba(pixel));
        image.layer_data.attributes.software_name = Some(OUTPUT_MARK.into());
        let mut file = Cursor::new(Vec::new());
        image.write().to_buffered(&mut file)?;
        Ok(file.into_inner())
    }
}
