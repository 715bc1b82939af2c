//! Fetches layers and images from the model's bytes, from packages and through [`Files`]. Each is read once.

use std::borrow::Cow;
use std::collections::HashMap;
use std::rc::Rc;

use super::layer::PrimSpec;
use super::location::Location;
use super::package::{self, Package};
use super::{binary, text};
use crate::builder::ModelBuilder;
use crate::error::{ImportError, Result, bail};
use crate::model::Files;
use crate::words::without_byte_order_mark;
use crate::{limits, paths};

/// A file of specs.
pub(super) struct Layer {
    /// This differs for each layer of an import.
    pub(super) id: usize,
    pub(super) location: Location,
    pub(super) root: Rc<PrimSpec>,
}

pub(super) struct Assets<'a> {
    model: &'a [u8],
    files: &'a mut dyn Files,
    /// `None` records a file that is missing, here and in `packages`.
    layers: HashMap<Location, Option<Rc<Layer>>>,
    packages: HashMap<Location, Option<Rc<Package<'a>>>>,
    /// The model's index for each image from a package.
    embedded_images: HashMap<Location, u32>,
    /// The number of prim specs in all the layers so far.
    pub(super) spec_count: u64,
    referenced_bytes: u64,
    unpacked_bytes: u64,
}

impl<'a> Assets<'a> {
    pub(super) fn new(model: &'a [u8], files: &'a mut dyn Files) -> Self {
        Self {
            model,
            files,
            layers: HashMap::new(),
            packages: HashMap::new(),
            embedded_images: HashMap::new(),
            spec_count: 0,
            referenced_bytes: 0,
            unpacked_bytes: 0,
        }
    }

    /// The layer in the model's file, or the root layer of its package.
    pub(super) fn root_layer(&mut self, builder: &mut ModelBuilder) -> Result<Rc<Layer>> {
        self.read_layer(&Location::default(), self.model.into(), builder)
    }

    /// The layer that `referrer` calls `authored`. It warns if there is none.
    pub(super) fn find_layer(
        &mut self,
        referrer: &Location,
        authored: &str,
        builder: &mut ModelBuilder,
    ) -> Result<Option<Rc<Layer>>> {
        if authored.ends_with(".mtlx") {
            builder.warn(format!("the MaterialX file {authored:?} is left out"));
            return Ok(None);
        }
        for location in referrer.resolve(authored) {
            if let Some(layer) = self.layer_at(&location, builder)? {
                return Ok(Some(layer));
            }
        }
        builder.warn(format!(
            "the layer {authored:?} is missing, so its contents are left out"
        ));
        Ok(None)
    }

    /// Returns the model's index for the image that `referrer` calls `authored`.
    pub(super) fn add_image(
        &mut self,
        referrer: &Location,
        authored: &str,
        builder: &mut ModelBuilder,
    ) -> Result<u32> {
        let mut reference = authored.to_owned();
        for location in referrer.resolve(authored) {
            let Some(member) = location.members.last() else {
                reference = location.file;
                break;
            };
            if let Some(&index) = self.embedded_images.get(&location) {
                return Ok(index);
            }
            if let Some(bytes) = self.read(&location)? {
                let (_, name) = paths::split(member);
                let index = builder.add_embedded_image(name.to_owned(), &bytes)?;
                self.embedded_images.insert(location, index);
                return Ok(index);
            }
        }
        if !referrer.members.is_empty() && authored.contains("<UDIM>") {
            builder.warn(
                "UDIM tiles are not read from a USDZ package; unpack it and cook its root layer",
            );
        }
        // The cook looks for the file, and reports it if it is missing.
        Ok(builder.add_image_file(reference))
    }

    fn layer_at(
        &mut self,
        location: &Location,
        builder: &mut ModelBuilder,
    ) -> Result<Option<Rc<Layer>>> {
        if let Some(layer) = self.layers.get(location) {
            return Ok(layer.clone());
        }
        let layer = match self.read(location)? {
            Some(bytes) => Some(self.read_layer(location, bytes, builder)?),
            None => None,
        };
        self.layers.insert(location.clone(), layer.clone());
        Ok(layer)
    }

    fn read_layer(
        &mut self,
        location: &Location,
        bytes: Cow<'a, [u8]>,
        builder: &mut ModelBuilder,
    ) -> Result<Rc<Layer>> {
        if bytes.starts_with(package::SIGNATURE) {
            let package = self.open_package(location, bytes)?;
            if let Some(path) = &package.root_layer
                && let Some(layer) = self.layer_at(&location.member(path.clone()), builder)?
            {
                return Ok(layer);
            }
            return Err(within(
                location,
                ImportError::new("the package holds no USD layer"),
            ));
        }
        let root = parse(&bytes).map_err(|error| within(location, error))?;
        root.for_each_spec(&mut |spec| {
            self.spec_count += 1;
            warn_of_unread_features(spec, builder);
        });
        Ok(Rc::new(Layer {
            // Every layer adds at least its root to the count.
            id: self.spec_count as usize,
            location: location.clone(),
            root: Rc::new(root),
        }))
    }

    fn open_package(
        &mut self,
        location: &Location,
        bytes: Cow<'a, [u8]>,
    ) -> Result<Rc<Package<'a>>> {
        let package = Rc::new(Package::open(bytes).map_err(|error| within(location, error))?);
        self.packages
            .insert(location.clone(), Some(package.clone()));
        Ok(package)
    }

    fn package_at(&mut self, location: &Location) -> Result<Option<Rc<Package<'a>>>> {
        if let Some(package) = self.packages.get(location) {
            return Ok(package.clone());
        }
        let Some(bytes) = self.read(location)? else {
            self.packages.insert(location.clone(), None);
            return Ok(None);
        };
        self.open_package(location, bytes).map(Some)
    }

    /// The bytes at a location, or `None` if there is nothing there.
    fn read(&mut self, location: &Location) -> Result<Option<Cow<'a, [u8]>>> {
        limits::USDZ_NESTING.check(location.members.len() as u64)?;
        let Some((package_location, path)) = location.split_last_member() else {
            return self
                .read_file(&location.file)
                .map_err(|error| within(location, error));
        };
        let Some(package) = self.package_at(&package_location)? else {
            return Ok(None);
        };
        let Some(member) = package.members.get(path) else {
            return Ok(None);
        };
        let limit = limits::usdz_contents(self.model.len() as u64 + self.referenced_bytes);
        limit.add(&mut self.unpacked_bytes, member.size)?;
        let bytes = package
            .unpack(member)
            .map_err(|error| within(location, error))?;
        Ok(Some(bytes.into()))
    }

    fn read_file(&mut self, reference: &str) -> Result<Option<Cow<'a, [u8]>>> {
        if reference.is_empty() {
            return Ok(None);
        }
        let Some(bytes) = self.files.read(reference).map_err(ImportError::new)? else {
            return Ok(None);
        };
        limits::FILE_BYTES.add(&mut self.referenced_bytes, bytes.len())?;
        Ok(Some(bytes.into()))
    }
}

/// Prefixes an error with the asset in which it lies, unless that is the model's file.
fn within(location: &Location, error: ImportError) -> ImportError {
    if *location == Location::default() {
        error
    } else {
        error.context(location)
    }
}

fn parse(bytes: &[u8]) -> Result<PrimSpec> {
    if bytes.starts_with(binary::SIGNATURE) {
        return binary::read(bytes);
    }
    let source = without_byte_order_mark(bytes);
    if source.trim_ascii_start().starts_with(text::SIGNATURE) {
        return text::read(source);
    }
    bail!(
        "the file is not USD: it starts with neither `#usda` nor `PXR-USDC`, and is not a zip archive"
    )
}

fn warn_of_unread_features(spec: &PrimSpec, builder: &mut ModelBuilder) {
    if spec.metadata.contains_key("clips") {
        builder.warn("value clips are left out");
    }
    if spec.metadata.contains_key("relocates") || spec.metadata.contains_key("layerRelocates") {
        builder.warn("relocates are left out, so their prims keep their old paths");
    }
    for property in spec.properties.values() {
        if property.samples.len() > 1 {
            builder.warn("animation is left out; the stage is read at its start time");
        }
        if property.metadata.contains_key("spline") {
            builder
                .warn("animation splines are left out; their attributes keep their default values");
        }
    }
}
