//! Buffers, their views and URIs. A buffer is read when something first needs it.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::compression::{self, DracoMesh};
use super::lookup::item;
use super::schema::Document;
use crate::error::{ImportError, Result, bail, ensure};
use crate::{Files, limits};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// The target of a URI.
pub(super) enum Uri {
    Data(Vec<u8>),
    /// An unescaped path.
    File(String),
}

impl Uri {
    pub(super) fn parse(uri: &str) -> Result<Self> {
        let is_data = uri
            .get(..5)
            .is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"));
        if !is_data {
            let path = uri.strip_prefix("file://").unwrap_or(uri);
            let unescaped = percent_decode_str(path)
                .decode_utf8()
                .unwrap_or(path.into());
            return Ok(Self::File(unescaped.into_owned()));
        }
        let Some((media, data)) = uri.split_once(',') else {
            bail!("the data URI has no data")
        };
        let data: Cow<[u8]> = percent_decode_str(data).into();
        if !media.ends_with(";base64") {
            return Ok(Self::Data(data.into_owned()));
        }
        BASE64
            .decode(data)
            .map(Self::Data)
            .map_err(|error| ImportError::new(error).context("the data URI is damaged"))
    }
}

/// A document's binary data.
pub(super) struct Buffers<'a> {
    pub(super) document: &'a Document,
    binary: Option<&'a [u8]>,
    files: RefCell<&'a mut dyn Files>,
    loaded: Vec<OnceCell<Cow<'a, [u8]>>>,
    /// `decompressed` and `draco` cache decoded data, and have an entry for each view.
    decompressed: Vec<OnceCell<Vec<u32>>>,
    draco: Vec<OnceCell<DracoMesh>>,
    loaded_bytes: Cell<u64>,
    unbacked_elements: Cell<u64>,
}

impl<'a> Buffers<'a> {
    pub(super) fn new(
        document: &'a Document,
        binary: Option<&'a [u8]>,
        files: &'a mut dyn Files,
    ) -> Self {
        Self {
            document,
            binary,
            files: RefCell::new(files),
            loaded: vec![OnceCell::new(); document.buffers.len()],
            decompressed: vec![OnceCell::new(); document.buffer_views.len()],
            draco: document
                .buffer_views
                .iter()
                .map(|_| OnceCell::new())
                .collect(),
            loaded_bytes: Cell::new(0),
            unbacked_elements: Cell::new(0),
        }
    }

    /// A view's bytes, and its stride if it has one.
    pub(super) fn view(&self, index: usize) -> Result<(&[u8], Option<usize>)> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let bytes = match &view.extensions.meshopt {
            None => self.buffer_range(index, view.buffer, view.byte_offset, view.byte_length)?,
            Some(compressed) => {
                let data = self.buffer_range(
                    index,
                    compressed.buffer,
                    compressed.byte_offset,
                    compressed.byte_length,
                )?;
                let words = get_or_try_init(
                    &self.decompressed[index],
                    format_args!("buffer view {index}"),
                    || {
                        self.count_bytes(compressed.count.saturating_mul(compressed.byte_stride))?;
                        compression::decode_meshopt(compressed, data)
                    },
                )?;
                &bytemuck::cast_slice(words)[..compressed.count * compressed.byte_stride]
            }
        };
        Ok((bytes, view.byte_stride.filter(|&stride| stride != 0)))
    }

    /// The Draco mesh in a view.
    pub(super) fn draco(&self, index: usize) -> Result<&DracoMesh> {
        let data = self.view(index)?.0;
        get_or_try_init(
            &self.draco[index],
            format_args!("buffer view {index}"),
            || {
                let mesh = compression::decode_draco(data)?;
                let value_count = mesh
                    .attributes
                    .values()
                    .map(|attribute| attribute.values.len())
                    .sum::<usize>();
                self.count_bytes((value_count + mesh.indices.len()) * size_of::<f32>())?;
                Ok(mesh)
            },
        )
    }

    fn buffer_range(
        &self,
        view: usize,
        buffer: usize,
        offset: usize,
        length: usize,
    ) -> Result<&[u8]> {
        let buffer_bytes = get_or_try_init(
            item(&self.loaded, buffer, "buffer")?,
            format_args!("buffer {buffer}"),
            || self.load(buffer),
        )?;
        let Some(bytes) = buffer_bytes
            .get(offset..)
            .and_then(|rest| rest.get(..length))
        else {
            bail!(
                "buffer view {view} reaches past the {} bytes of buffer {buffer}",
                buffer_bytes.len()
            );
        };
        Ok(bytes)
    }

    fn count_bytes(&self, additional: usize) -> Result<()> {
        self.loaded_bytes
            .update(|total| total.saturating_add(additional as u64));
        limits::FILE_BYTES.check(self.loaded_bytes.get())
    }

    /// Counts the elements of an accessor that has no view against their limit.
    pub(super) fn count_unbacked(&self, count: usize) -> Result<()> {
        self.unbacked_elements
            .update(|total| total.saturating_add(count as u64));
        limits::UNBACKED_ELEMENTS.check(self.unbacked_elements.get())
    }

    fn load(&self, index: usize) -> Result<Cow<'a, [u8]>> {
        let buffer = &self.document.buffers[index];
        let declared_length = buffer.byte_length;
        self.count_bytes(declared_length)?;
        let uri = buffer.uri.as_deref().map(Uri::parse).transpose()?;
        let (bytes, location) = match (uri, self.binary) {
            (Some(Uri::Data(bytes)), _) => (Cow::Owned(bytes), "the data URI".to_owned()),
            (Some(Uri::File(path)), _) => match self.files.borrow_mut().read(&path) {
                Ok(Some(bytes)) => (Cow::Owned(bytes), path),
                Ok(None) => bail!("{path} is missing"),
                Err(error) => bail!("{path} cannot be read: {error}"),
            },
            (None, Some(binary)) if index == 0 => {
                (Cow::Borrowed(binary), "the binary chunk".to_owned())
            }
            (None, _) => bail!("it has no data"),
        };
        ensure!(
            bytes.len() >= declared_length,
            "{location} is cut off: it has {} of {declared_length} bytes",
            bytes.len()
        );
        self.count_bytes(bytes.len() - declared_length)?;
        Ok(bytes)
    }
}

/// Returns the cell's value, which `make` computes on first use. An error is prefixed with `location`.
fn get_or_try_init<T>(
    cell: &OnceCell<T>,
    location: impl std::fmt::Display,
    make: impl FnOnce() -> Result<T>,
) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make()
            .map(|value| cell.get_or_init(|| value))
            .map_err(|error| error.context(location)),
    }
}
