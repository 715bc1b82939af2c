//! Reads a USDZ package, which is a zip archive whose first member is the root layer.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Read;

use flate2::read::DeflateDecoder;
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipSliceArchive};

use super::location::normalize;
use crate::error::{ImportError, Result, bail, ensure};

pub(super) const SIGNATURE: &[u8] = b"PK";

/// One file of a package.
pub(super) struct Member {
    /// The unpacked size that the archive declares. No more than this is ever unpacked.
    pub(super) size: usize,
    position: ZipArchiveEntryWayfinder,
    compression: CompressionMethod,
    checksum: u32,
}

pub(super) struct Package<'a> {
    archive: ZipSliceArchive<Cow<'a, [u8]>>,
    pub(super) members: BTreeMap<String, Member>,
    /// The path of the first layer. Ordinary zip programs may put other files before it.
    pub(super) root_layer: Option<String>,
}

impl<'a> Package<'a> {
    pub(super) fn open(bytes: Cow<'a, [u8]>) -> Result<Self> {
        let archive = ZipArchive::from_slice(bytes).map_err(damaged)?;
        let mut members = BTreeMap::new();
        let mut root_layer = None;
        for entry in archive.entries() {
            let entry = entry.map_err(damaged)?;
            let path = normalize(&String::from_utf8_lossy(entry.file_path().as_bytes()));
            if root_layer.is_none() && is_layer(&path) {
                root_layer = Some(path.clone());
            }
            let member = Member {
                size: usize::try_from(entry.uncompressed_size_hint()).unwrap_or(usize::MAX),
                position: entry.wayfinder(),
                compression: entry.compression_method(),
                checksum: entry.crc32(),
            };
            members.insert(path, member);
        }
        Ok(Self {
            archive,
            members,
            root_layer,
        })
    }

    pub(super) fn unpack(&self, member: &Member) -> Result<Vec<u8>> {
        let entry = self.archive.get_entry(member.position).map_err(damaged)?;
        let mut bytes = Vec::new();
        let limit = member.size as u64;
        let result = match member.compression {
            CompressionMethod::STORE => entry.data().take(limit).read_to_end(&mut bytes),
            // The specification forbids compression, but packages are also made with zip programs.
            CompressionMethod::DEFLATE => {
                let decoder = DeflateDecoder::new(entry.data());
                decoder.take(limit).read_to_end(&mut bytes)
            }
            other => bail!("the package uses the unsupported compression {other}"),
        };
        result.map_err(damaged)?;
        ensure!(
            bytes.len() == member.size && crc32fast::hash(&bytes) == member.checksum,
            "the package is damaged: a size or a checksum is wrong"
        );
        Ok(bytes)
    }
}

fn is_layer(path: &str) -> bool {
    let (_, extension) = path.rsplit_once('.').unwrap_or_default();
    super::EXTENSIONS.contains(&extension.to_ascii_lowercase().as_str())
}

fn damaged(cause: impl std::fmt::Display) -> ImportError {
    ImportError::new(cause).context("the package is damaged")
}
