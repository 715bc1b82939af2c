//! Typed reads of accessors: packed, interleaved, quantised, sparse and from Draco.
//!
//! As in glTF, an element is one scalar, vector or matrix of an accessor, and a component is one of
//! its numbers. An element's width is its number of components.

use std::ops::RangeInclusive;

use bytemuck::Pod;

use super::buffers::Buffers;
use super::component::ComponentType;
use super::compression::DracoAttribute;
use super::lookup::item;
use super::schema;
use crate::error::{Result, bail, ensure};
use crate::limits;

/// The size of the largest element, which is a 4×4 matrix of floats.
const MAX_ELEMENT_BYTES: usize = 64;

/// Strided elements that are known to lie within their view. `bytes` ends where the last element does.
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

/// Values that replace some of an accessor's elements. The indices are known to be in range.
struct Sparse<'a> {
    component: ComponentType,
    indices: Elements<'a>,
    values: Elements<'a>,
}

impl<'a> Sparse<'a> {
    fn new(
        buffers: &'a Buffers,
        sparse: &schema::Sparse,
        count: usize,
        size: usize,
    ) -> Result<Self> {
        let component = ComponentType::from_code(sparse.indices.component_type)?;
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
        let indices = elements(&sparse.indices, component.size())?;
        let values = elements(&sparse.values, size)?;
        if let Some(index) = indices
            .iter()
            .map(|bytes| component.read_bits(bytes))
            .find(|&index| index as usize >= count)
        {
            bail!("sparse index {index} is out of range: there are {count} elements");
        }
        Ok(Self {
            component,
            indices,
            values,
        })
    }
}

/// An accessor whose every byte is known to exist, so that reading it cannot fail.
pub(super) struct Accessor<'a> {
    pub(super) count: usize,
    component: ComponentType,
    width: usize,
    /// The stored value that represents 1, if the values are normalised.
    normalization_scale: Option<f32>,
    /// An accessor without a buffer view has no dense data, and its elements are zero.
    dense: Option<Elements<'a>>,
    sparse: Option<Sparse<'a>>,
}

impl<'a> Accessor<'a> {
    /// Opens an accessor whose elements must have one of `allowed_widths` components.
    pub(super) fn open(
        buffers: &'a Buffers,
        index: usize,
        allowed_widths: RangeInclusive<usize>,
    ) -> Result<Self> {
        let accessor = Self::open_sparse(buffers, index, allowed_widths)?;
        if accessor.dense.is_none() {
            buffers
                .count_unbacked(accessor.count)
                .map_err(|error| error.context(format_args!("accessor {index}")))?;
        }
        Ok(accessor)
    }

    /// Opens an accessor for [`Self::nonzero_entries`]. Elements without data are never allocated
    /// there, so they do not count against [`limits::UNBACKED_ELEMENTS`].
    pub(super) fn open_sparse(
        buffers: &'a Buffers,
        index: usize,
        allowed_widths: RangeInclusive<usize>,
    ) -> Result<Self> {
        let accessor = item(&buffers.document.accessors, index, "accessor")?;
        Self::validate(buffers, accessor, allowed_widths)
            .map_err(|error| error.context(format_args!("accessor {index}")))
    }

    /// Wraps an attribute that Draco has decoded. It replaces the data and the count of accessor `index`.
    pub(super) fn from_draco(
        buffers: &Buffers,
        index: usize,
        source: &'a DracoAttribute,
        allowed_widths: RangeInclusive<usize>,
    ) -> Result<Self> {
        let accessor = item(&buffers.document.accessors, index, "accessor")?;
        let width = source.width;
        ensure!(
            allowed_widths.contains(&width),
            "Draco gives {width} components, but their use needs {}",
            allowed_widths.start()
        );
        let component = ComponentType::from_code(accessor.component_type)?;
        let is_normalized = accessor.normalized && source.is_integer;
        Ok(Self {
            normalization_scale: if is_normalized {
                component.normalization_scale()
            } else {
                None
            },
            ..Self::from_slice(&source.values, ComponentType::F32, width)
        })
    }

    /// Wraps indices that Draco has decoded.
    pub(super) fn from_indices(indices: &'a [u32]) -> Self {
        Self::from_slice(indices, ComponentType::U32, 1)
    }

    fn from_slice<T: Pod>(values: &'a [T], component: ComponentType, width: usize) -> Self {
        let dense = Some(Elements {
            bytes: bytemuck::cast_slice(values),
            stride: width * size_of::<T>(),
        });
        Self {
            count: values.len() / width,
            component,
            width,
            normalization_scale: None,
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

    fn validate(
        buffers: &'a Buffers,
        accessor: &schema::Accessor,
        allowed_widths: RangeInclusive<usize>,
    ) -> Result<Self> {
        let schema::Accessor {
            count,
            normalized,
            ref element_type,
            ..
        } = *accessor;
        let width = match element_type.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            // No caller allows a width of 0, so any other type fails the check below.
            _ => 0,
        };
        ensure!(
            allowed_widths.contains(&width),
            "its type is {element_type}, but its use needs {} components",
            allowed_widths.start()
        );
        let component = ComponentType::from_code(accessor.component_type)?;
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
            normalization_scale: if normalized {
                component.normalization_scale()
            } else {
                None
            },
            dense,
            sparse,
        })
    }

    /// The element in `bytes`. Components that it lacks, such as a colour's alpha, are 1.
    fn decode_element<const N: usize>(&self, bytes: &[u8]) -> [f32; N] {
        std::array::from_fn(|index| {
            if index >= self.width {
                return 1.0;
            }
            let value = self
                .component
                .read_float(&bytes[index * self.component.size()..]);
            match self.normalization_scale {
                // The most negative integer, such as -128, would fall below -1, so glTF clamps it.
                Some(scale) => (value / scale).max(-1.0),
                None => value,
            }
        })
    }

    pub(super) fn append_floats<const N: usize>(&self, out: &mut Vec<[f32; N]>) {
        let same_type = self.component == ComponentType::F32
            && self.width == N
            && self.normalization_scale.is_none();
        self.append(out, same_type, |bytes| self.decode_element(bytes));
    }

    pub(super) fn to_floats<const N: usize>(&self) -> Result<Vec<[f32; N]>> {
        let mut values = Vec::new();
        limits::reserve(&mut values, self.count)?;
        self.append_floats(&mut values);
        Ok(values)
    }

    /// The number of elements that the file stores data for, dense and sparse together.
    pub(super) fn stored_count(&self) -> usize {
        let dense_count = if self.dense.is_some() { self.count } else { 0 };
        let sparse_count = self
            .sparse
            .as_ref()
            .map_or(0, |sparse| sparse.indices.iter().count());
        dense_count + sparse_count
    }

    /// The elements that are not zero, with their indices.
    pub(super) fn nonzero_entries<const N: usize>(&self) -> Result<Vec<(u32, [f32; N])>> {
        let mut entries = Vec::new();
        if self.dense.is_some() {
            entries.extend((0..).zip(self.to_floats()?));
        } else if let Some(sparse) = &self.sparse {
            for (index, value) in sparse.indices.iter().zip(sparse.values.iter()) {
                entries.push((
                    sparse.component.read_bits(index),
                    self.decode_element(value),
                ));
            }
        }
        entries.retain(|(_, value)| *value != [0.0; N]);
        Ok(entries)
    }

    pub(super) fn append_indices(&self, out: &mut Vec<u32>) {
        let component = self.component;
        self.append(out, component == ComponentType::U32, |bytes| {
            component.read_bits(bytes)
        });
    }

    /// Appends every element to `out`. `same_type` says that the stored bytes of an element already
    /// form a `T`. Tightly packed elements are then copied as one block, without `decode`.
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
            None => out.resize(start + self.count, decode(&[0; MAX_ELEMENT_BYTES])),
        }
        if let Some(sparse) = &self.sparse {
            for (index, value) in sparse.indices.iter().zip(sparse.values.iter()) {
                out[start + sparse.component.read_bits(index) as usize] = decode(value);
            }
        }
    }
}
