//! Typed reads of accessors: packed, interleaved, quantised, sparse and from Draco.

use std::ops::RangeInclusive;

use bytemuck::Pod;

use super::buffers::Buffers;
use super::compression::DracoAttribute;
use super::{item, schema};
use crate::error::{Result, bail, ensure};
use crate::limits;

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: u32) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => bail!("component type {code} is unknown"),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32)
    }

    /// The bits of the component at the start of `bytes`.
    fn bits(self, bytes: &[u8]) -> u32 {
        match self.size() {
            1 => bytes[0].into(),
            2 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            _ => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    /// What stands for 1 in a normalised accessor; `None` for a float.
    fn unit(self) -> Option<f32> {
        match self {
            Self::I8 => Some(127.0),
            Self::I16 => Some(32767.0),
            Self::U8 => Some(255.0),
            Self::U16 => Some(65535.0),
            Self::U32 => Some(u32::MAX as f32),
            Self::F32 => None,
        }
    }

    fn float(self, bytes: &[u8]) -> f32 {
        let bits = self.bits(bytes);
        match self {
            Self::F32 => f32::from_bits(bits),
            Self::I8 => f32::from(bits as i8),
            Self::I16 => f32::from(bits as i16),
            Self::U8 | Self::U16 | Self::U32 => bits as f32,
        }
    }
}

/// Elements that are known to lie within their view: `bytes` ends where the last one does.
#[derive(Clone, Copy)]
struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
}

impl<'a> Elements<'a> {
    fn new(
        buffers: &'a Buffers,
        view: usize,
        offset: usize,
        count: usize,
        size: usize,
    ) -> Result<Self> {
        let (bytes, stride) = buffers.view(view)?;
        let stride = stride.unwrap_or(size);
        ensure!(
            stride >= size,
            "elements of {size} bytes overlap at a stride of {stride}"
        );
        let length = count
            .checked_sub(1)
            .map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let Some(bytes) = bytes.get(offset..).and_then(|rest| rest.get(..length)) else {
            bail!(
                "{count} elements do not fit the {} bytes of buffer view {view}",
                bytes.len()
            );
        };
        Ok(Self { bytes, stride })
    }

    fn iter(self) -> impl Iterator<Item = &'a [u8]> {
        self.bytes.chunks(self.stride)
    }
}

/// Replacements for some of an accessor's elements, at places that are known to exist.
struct Sparse<'a> {
    component: Component,
    places: Elements<'a>,
    values: Elements<'a>,
}

impl<'a> Sparse<'a> {
    fn new(
        buffers: &'a Buffers,
        sparse: &schema::Sparse,
        count: usize,
        size: usize,
    ) -> Result<Self> {
        let component = Component::from_code(sparse.indices.component_type)?;
        ensure!(
            component.is_unsigned(),
            "sparse indices must be unsigned integers"
        );
        let elements = |data: &schema::SparseData, size| {
            Elements::new(
                buffers,
                data.buffer_view,
                data.byte_offset,
                sparse.count,
                size,
            )
        };
        let places = elements(&sparse.indices, component.size())?;
        let values = elements(&sparse.values, size)?;
        if let Some(place) = places
            .iter()
            .map(|bytes| component.bits(bytes))
            .find(|&place| place as usize >= count)
        {
            bail!("sparse index {place} is out of range: there are {count} elements");
        }
        Ok(Self {
            component,
            places,
            values,
        })
    }
}

/// An accessor whose every byte is known to exist, so that reading it cannot fail.
pub(super) struct Accessor<'a> {
    pub(super) count: usize,
    component: Component,
    width: usize,
    /// What stands for 1, if the values are normalised.
    unit: Option<f32>,
    /// All zeros if absent.
    dense: Option<Elements<'a>>,
    sparse: Option<Sparse<'a>>,
}

impl<'a> Accessor<'a> {
    /// Opens an accessor whose elements must have one of `widths` components.
    pub(super) fn open(
        buffers: &'a Buffers,
        index: usize,
        widths: RangeInclusive<usize>,
    ) -> Result<Self> {
        let accessor = Self::open_for_entries(buffers, index, widths)?;
        if accessor.dense.is_none() {
            buffers
                .claim_unbacked(accessor.count)
                .map_err(|error| error.within(format_args!("accessor {index}")))?;
        }
        Ok(accessor)
    }

    /// Opens an accessor for [`Self::entries`], to which elements without data cost nothing.
    pub(super) fn open_for_entries(
        buffers: &'a Buffers,
        index: usize,
        widths: RangeInclusive<usize>,
    ) -> Result<Self> {
        let accessor = item(&buffers.document.accessors, index, "accessor")?;
        Self::check(buffers, accessor, widths)
            .map_err(|error| error.within(format_args!("accessor {index}")))
    }

    /// An attribute from Draco, which takes the place of accessor `index`'s data and count.
    pub(super) fn of_draco(
        buffers: &Buffers,
        index: usize,
        source: &'a DracoAttribute,
        widths: RangeInclusive<usize>,
    ) -> Result<Self> {
        let accessor = item(&buffers.document.accessors, index, "accessor")?;
        let width = source.width;
        ensure!(
            widths.contains(&width),
            "Draco gives {width} components, but their use needs {}",
            widths.start()
        );
        let unit = Component::from_code(accessor.component_type)?.unit();
        Ok(Self {
            unit: unit.filter(|_| accessor.normalized && source.whole),
            ..Self::of(&source.values, Component::F32, width)
        })
    }

    /// Indices from Draco.
    pub(super) fn of_indices(indices: &'a [u32]) -> Self {
        Self::of(indices, Component::U32, 1)
    }

    fn of<T: Pod>(values: &'a [T], component: Component, width: usize) -> Self {
        let dense = Some(Elements {
            bytes: bytemuck::cast_slice(values),
            stride: width * size_of::<T>(),
        });
        Self {
            count: values.len() / width,
            component,
            width,
            unit: None,
            dense,
            sparse: None,
        }
    }

    /// Opens an accessor for [`Self::append_indices`].
    pub(super) fn open_indices(buffers: &'a Buffers, index: usize) -> Result<Self> {
        let accessor = Self::open(buffers, index, 1..=1)?;
        ensure!(
            accessor.component.is_unsigned(),
            "accessor {index}: indices must be unsigned integers"
        );
        Ok(accessor)
    }

    fn check(
        buffers: &'a Buffers,
        accessor: &schema::Accessor,
        widths: RangeInclusive<usize>,
    ) -> Result<Self> {
        let schema::Accessor {
            count,
            normalized,
            ref shape,
            ..
        } = *accessor;
        let known = [
            ("SCALAR", 1),
            ("VEC2", 2),
            ("VEC3", 3),
            ("VEC4", 4),
            ("MAT4", 16),
        ];
        let width = known
            .iter()
            .find(|known| known.0 == shape)
            .map_or(0, |known| known.1);
        ensure!(
            widths.contains(&width),
            "its type is {shape}, but its use needs {} components",
            widths.start()
        );
        let component = Component::from_code(accessor.component_type)?;
        let size = width * component.size();
        let elements = |view| Elements::new(buffers, view, accessor.byte_offset, count, size);
        let dense = accessor.buffer_view.map(elements).transpose()?;
        let sparse = accessor
            .sparse
            .as_ref()
            .map(|sparse| Sparse::new(buffers, sparse, count, size))
            .transpose()?;
        Ok(Self {
            count,
            component,
            width,
            unit: component.unit().filter(|_| normalized),
            dense,
            sparse,
        })
    }

    /// The element in `bytes`. Components that it lacks, such as a colour's alpha, are 1.
    fn element<const N: usize>(&self, bytes: &[u8]) -> [f32; N] {
        std::array::from_fn(|at| {
            if at >= self.width {
                return 1.0;
            }
            let value = self.component.float(&bytes[at * self.component.size()..]);
            self.unit.map_or(value, |unit| (value / unit).max(-1.0))
        })
    }

    pub(super) fn append_floats<const N: usize>(&self, out: &mut Vec<[f32; N]>) {
        let same_type = self.component == Component::F32 && self.width == N && self.unit.is_none();
        self.append(out, same_type, |bytes| self.element(bytes));
    }

    pub(super) fn floats<const N: usize>(&self) -> Result<Vec<[f32; N]>> {
        let mut values = Vec::new();
        limits::reserve(&mut values, self.count)?;
        self.append_floats(&mut values);
        Ok(values)
    }

    /// The number of elements that the file holds.
    pub(super) fn stored(&self) -> usize {
        self.dense.map_or(0, |_| self.count)
            + self
                .sparse
                .as_ref()
                .map_or(0, |sparse| sparse.places.iter().count())
    }

    /// The elements that are not zero, with their places.
    pub(super) fn entries<const N: usize>(&self) -> Result<Vec<(u32, [f32; N])>> {
        let mut entries: Vec<_> = match &self.sparse {
            Some(Sparse {
                component,
                places,
                values,
            }) if self.dense.is_none() => places
                .iter()
                .zip(values.iter())
                .map(|(at, value)| (component.bits(at), self.element(value)))
                .collect(),
            None if self.dense.is_none() => Vec::new(),
            _ => (0..).zip(self.floats()?).collect(),
        };
        entries.retain(|entry| entry.1 != [0.0; N]);
        Ok(entries)
    }

    pub(super) fn append_indices(&self, out: &mut Vec<u32>) {
        let component = self.component;
        self.append(out, component == Component::U32, |bytes| {
            component.bits(bytes)
        });
    }

    /// `same_type` says that an element is already a `T`; packed ones are then copied as one block.
    fn append<T: Pod>(&self, out: &mut Vec<T>, same_type: bool, decode: impl Fn(&[u8]) -> T) {
        let start = out.len();
        match self.dense {
            Some(dense) => match bytemuck::try_cast_slice(dense.bytes) {
                Ok(block)
                    if same_type
                        && dense.stride == size_of::<T>()
                        && cfg!(target_endian = "little") =>
                {
                    out.extend_from_slice(block);
                }
                _ => out.extend(dense.iter().map(&decode)),
            },
            None => out.resize(start + self.count, decode(&[0; 64])),
        }
        if let Some(sparse) = &self.sparse {
            for (place, value) in sparse.places.iter().zip(sparse.values.iter()) {
                out[start + sparse.component.bits(place) as usize] = decode(value);
            }
        }
    }
}
