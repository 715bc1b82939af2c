//! Blobs to and from an executor's content-addressed storage, over the ByteStream API.

use std::sync::Arc;
use std::time::Duration;

use bazel_remote_apis::build::bazel::remote::execution::v2 as api;
use bazel_remote_apis::google::bytestream::byte_stream_client::ByteStreamClient;
use bazel_remote_apis::google::bytestream::{ReadRequest, WriteRequest};
use ring::rand::SecureRandom;
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::Channel;

use super::{Fault, within};

/// Well below gRPC's usual limit on a message.
const CHUNK_BYTES: usize = 1 << 20;

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn digest(bytes: &[u8]) -> api::Digest {
    api::Digest {
        hash: hex(ring::digest::digest(&ring::digest::SHA256, bytes).as_ref()),
        size_bytes: bytes.len() as i64,
    }
}

/// Bytes, and their SHA-256, which every server speaks.
#[derive(Clone)]
pub(super) struct Blob {
    pub(super) digest: api::Digest,
    bytes: Arc<Vec<u8>>,
}

impl Blob {
    pub(super) fn new(bytes: Vec<u8>) -> Self {
        Self {
            digest: digest(&bytes),
            bytes: Arc::new(bytes),
        }
    }
}

pub(super) struct Connection {
    pub(super) channel: Channel,
    pub(super) instance: String,
    pub(super) authorization: Option<AsciiMetadataValue>,
    pub(super) patience: Duration,
}

impl Connection {
    pub(super) fn request<T>(&self, message: T) -> tonic::Request<T> {
        let mut request = tonic::Request::new(message);
        self.authorization
            .clone()
            .map(|value| request.metadata_mut().insert("authorization", value));
        request
    }

    fn resource(&self, middle: &str, api::Digest { hash, size_bytes }: &api::Digest) -> String {
        format!("{}/{middle}/{hash}/{size_bytes}", self.instance)
            .trim_start_matches('/')
            .to_owned()
    }

    /// Uploads those of `blobs` that the server lacks.
    pub(super) async fn provide(&self, blobs: &[Blob]) -> Result<(), Fault> {
        let blob_digests = blobs.iter().map(|blob| blob.digest.clone()).collect();
        let question = api::FindMissingBlobsRequest {
            instance_name: self.instance.clone(),
            blob_digests,
            ..Default::default()
        };
        let mut storage =
            api::content_addressable_storage_client::ContentAddressableStorageClient::new(
                self.channel.clone(),
            );
        let missing = within(
            self.patience,
            0,
            storage.find_missing_blobs(self.request(question)),
        )
        .await?
        .into_inner();
        for Blob { digest, bytes } in blobs
            .iter()
            .filter(|blob| missing.missing_blob_digests.contains(&blob.digest))
            .cloned()
        {
            let mut random = [0; 16];
            ring::rand::SystemRandom::new()
                .fill(&mut random)
                .map_err(|_| "the system has no random numbers")?;
            let uuid = [0..4, 4..6, 6..8, 8..10, 10..16]
                .map(|part| hex(&random[part]))
                .join("-");
            let name = self.resource(&format!("uploads/{uuid}/blobs"), &digest);
            let size = bytes.len();
            let chunks = (0..size.max(1))
                .step_by(CHUNK_BYTES)
                .map(move |start| WriteRequest {
                    resource_name: name.clone(),
                    write_offset: start as i64,
                    finish_write: start + CHUNK_BYTES >= size,
                    data: bytes[start..size.min(start + CHUNK_BYTES)].to_vec(),
                });
            let mut streams = ByteStreamClient::new(self.channel.clone());
            within(
                self.patience,
                size as u64,
                streams.write(self.request(futures_util::stream::iter(chunks))),
            )
            .await?;
        }
        Ok(())
    }

    /// Downloads a blob and verifies it. `inlined` is what the server sent of it unasked.
    pub(super) async fn fetch(
        &self,
        wanted: &api::Digest,
        mut inlined: Vec<u8>,
    ) -> Result<Vec<u8>, Fault> {
        if inlined.is_empty() && wanted.size_bytes > 0 {
            let question = ReadRequest {
                resource_name: self.resource("blobs", wanted),
                ..Default::default()
            };
            let mut streams =
                ByteStreamClient::new(self.channel.clone()).max_decoding_message_size(64 << 20);
            let mut chunks = within(self.patience, 0, streams.read(self.request(question)))
                .await?
                .into_inner();
            while inlined.len() as i64 <= wanted.size_bytes
                && let Some(chunk) =
                    within(self.patience, CHUNK_BYTES as u64, chunks.message()).await?
            {
                inlined.extend(chunk.data);
            }
        }
        if digest(&inlined) == *wanted {
            Ok(inlined)
        } else {
            Err("a download does not match its hash".into())
        }
    }
}
