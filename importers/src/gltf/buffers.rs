//! Buffers, their views and URIs. A buffer is read when something first needs it.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::item;
use super::schema::Document;
use crate::error::{ImportError, Result, bail, ensure};
use crate::{Files, limits};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// What a URI stands for.
pub(super) enum Uri {
    Data(Vec<u8>),
    /// An unescaped path.
    File(String),
}

impl Uri {
    pub(super) fn parse(uri: &str) -> Result<Self> {
        if !uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) {
            let path = uri.strip_prefix("file://").unwrap_or(uri);
            return Ok(Self::File(percent_decode_str(path).decode_utf8().unwrap_or(path.into()).into_owned()));
        }
        let Some((media, data)) = uri.split_once(',') else { bail!("the data URI has no data") };
        let data: Cow<[u8]> = percent_decode_str(data).into();
        if !media.ends_with(";base64") {
            return Ok(Self::Data(data.into_owned()));
        }
        BASE64.decode(data).map(Self::Data).map_err(|error| ImportError::new(error).within("the data URI is damaged"))
    }
}

/// A document's binary data.
pub(super) struct Buffers<'a> {
    pub(super) document: &'a Document,
    binary: Option<&'a [u8]>,
    files: RefCell<&'a mut dyn Files>,
    loaded: Vec<OnceCell<Cow<'a, [u8]>>>,
    loaded_bytes: Cell<u64>,
    unbacked_elements: Cell<u64>,
}

impl<'a> Buffers<'a> {
    pub(super) fn new(document: &'a Document, binary: Option<&'a [u8]>, files: &'a mut dyn Files) -> Self {
        Self {
            document,
            binary,
            files: RefCell::new(files),
            loaded: vec![OnceCell::new(); document.buffers.len()],
            loaded_bytes: Cell::new(0),
            unbacked_elements: Cell::new(0),
        }
    }

    /// A view's bytes, and its stride if it has one.
    pub(super) fn view(&self, index: usize) -> Result<(&[u8], Option<usize>)> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let buffer = self.buffer(view.buffer)?;
        let Some(bytes) = buffer.get(view.byte_offset..).and_then(|rest| rest.get(..view.byte_length)) else {
            bail!("buffer view {index} reaches past the {} bytes of buffer {}", buffer.len(), view.buffer);
        };
        Ok((bytes, view.byte_stride.filter(|&stride| stride != 0)))
    }

    /// Counts the elements of an accessor that has no view against their limit.
    pub(super) fn claim_unbacked(&self, count: usize) -> Result<()> {
        self.unbacked_elements.update(|total| total.saturating_add(count as u64));
        limits::UNBACKED_ELEMENTS.check(self.unbacked_elements.get())
    }

    fn buffer(&self, index: usize) -> Result<&[u8]> {
        let cell = item(&self.loaded, index, "buffer")?;
        if let Some(bytes) = cell.get() {
            return Ok(bytes);
        }
        let bytes = self.load(index).map_err(|error| error.within(format_args!("buffer {index}")))?;
        Ok(cell.get_or_init(|| bytes))
    }

    fn load(&self, index: usize) -> Result<Cow<'a, [u8]>> {
        let buffer = &self.document.buffers[index];
        let claimed = buffer.byte_length;
        limits::FILE_BYTES.check(self.loaded_bytes.get().saturating_add(claimed as u64))?;
        let (bytes, place) = match (buffer.uri.as_deref().map(Uri::parse).transpose()?, self.binary) {
            (Some(Uri::Data(bytes)), _) => (Cow::Owned(bytes), "the data URI".to_owned()),
            (Some(Uri::File(path)), _) => match self.files.borrow_mut().read(&path) {
                Ok(Some(bytes)) => (Cow::Owned(bytes), path),
                Ok(None) => bail!("{path} is missing"),
                Err(error) => bail!("{path} cannot be read: {error}"),
            },
            (None, Some(binary)) if index == 0 => (Cow::Borrowed(binary), "the binary chunk".to_owned()),
            (None, _) => bail!("it has no data"),
        };
        ensure!(bytes.len() >= claimed, "{place} is cut off: it has {} of {claimed} bytes", bytes.len());
        self.loaded_bytes.update(|total| total + bytes.len() as u64);
        Ok(bytes)
    }
}
