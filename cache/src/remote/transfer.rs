//! Transfers blobs to and from an executor's content-addressed storage, over the ByteStream API.

use std::sync::Arc;
use std::time::Duration;

use api::content_addressable_storage_client::ContentAddressableStorageClient;
use bazel_remote_apis::build::bazel::remote::execution::v2 as api;
use bazel_remote_apis::google::bytestream::byte_stream_client::ByteStreamClient;
use bazel_remote_apis::google::bytestream::{ReadRequest, WriteRequest};
use ring::rand::SecureRandom;
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::Channel;

use super::network::{NetworkError, with_timeout};

/// The size of an upload's messages, which is well below gRPC's usual limit.
const CHUNK_BYTES: usize = 1 << 20;

const MAX_RECEIVED_MESSAGE_BYTES: usize = 64 << 20;

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn digest(bytes: &[u8]) -> api::Digest {
    api::Digest {
        hash: hex(ring::digest::digest(&ring::digest::SHA256, bytes).as_ref()),
        size_bytes: bytes.len() as i64,
    }
}

fn random_uuid() -> Result<String, NetworkError> {
    let mut random = [0; 16];
    ring::rand::SystemRandom::new()
        .fill(&mut random)
        .map_err(|_| "the system has no random numbers")?;
    // A UUID is written as groups of 8, 4, 4, 4 and 12 hexadecimal digits.
    let groups = [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex(&random[group]));
    Ok(groups.join("-"))
}

/// Bytes, and their SHA-256, the one hash that every server supports.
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

/// A gRPC channel to one instance of an executor.
pub(super) struct Connection {
    pub(super) channel: Channel,
    pub(super) instance: String,
    pub(super) authorization: Option<AsciiMetadataValue>,
    pub(super) idle_timeout: Duration,
}

impl Connection {
    /// Wraps a message in a request that carries the credentials.
    pub(super) fn request<T>(&self, message: T) -> tonic::Request<T> {
        let mut request = tonic::Request::new(message);
        if let Some(value) = &self.authorization {
            request
                .metadata_mut()
                .insert("authorization", value.clone());
        }
        request
    }

    fn resource_name(&self, collection: &str, digest: &api::Digest) -> String {
        let name = format!(
            "{}/{collection}/{}/{}",
            self.instance, digest.hash, digest.size_bytes
        );
        // The instance's name may be empty.
        name.trim_start_matches('/').to_owned()
    }

    /// Uploads the blobs that the server lacks.
    pub(super) async fn upload_missing(&self, blobs: &[Blob]) -> Result<(), NetworkError> {
        let request = self.request(api::FindMissingBlobsRequest {
            instance_name: self.instance.clone(),
            blob_digests: blobs.iter().map(|blob| blob.digest.clone()).collect(),
            ..Default::default()
        });
        let mut storage = ContentAddressableStorageClient::new(self.channel.clone());
        let response =
            with_timeout(self.idle_timeout, 0, storage.find_missing_blobs(request)).await?;
        let missing = response.into_inner().missing_blob_digests;
        for blob in blobs {
            if missing.contains(&blob.digest) {
                self.upload(blob).await?;
            }
        }
        Ok(())
    }

    async fn upload(&self, blob: &Blob) -> Result<(), NetworkError> {
        let collection = format!("uploads/{}/blobs", random_uuid()?);
        let name = self.resource_name(&collection, &blob.digest);
        let bytes = blob.bytes.clone();
        let size = bytes.len();
        // An empty blob still needs one message.
        let offsets = (0..size.max(1)).step_by(CHUNK_BYTES);
        let chunks = offsets.map(move |start| WriteRequest {
            resource_name: name.clone(),
            write_offset: start as i64,
            finish_write: start + CHUNK_BYTES >= size,
            data: bytes[start..size.min(start + CHUNK_BYTES)].to_vec(),
        });
        let mut client = ByteStreamClient::new(self.channel.clone());
        let request = self.request(futures_util::stream::iter(chunks));
        with_timeout(self.idle_timeout, size as u64, client.write(request)).await?;
        Ok(())
    }

    /// Downloads a blob and verifies it. `inlined` is its content if the server already sent it, or
    /// else empty.
    pub(super) async fn download(
        &self,
        expected: &api::Digest,
        inlined: Vec<u8>,
    ) -> Result<Vec<u8>, NetworkError> {
        let mut bytes = inlined;
        if bytes.is_empty() && expected.size_bytes > 0 {
            let request = self.request(ReadRequest {
                resource_name: self.resource_name("blobs", expected),
                ..Default::default()
            });
            let mut client = ByteStreamClient::new(self.channel.clone())
                .max_decoding_message_size(MAX_RECEIVED_MESSAGE_BYTES);
            let response = with_timeout(self.idle_timeout, 0, client.read(request)).await?;
            let mut chunks = response.into_inner();
            // Reading stops once there is too much data, which then fails the hash check.
            while bytes.len() as i64 <= expected.size_bytes
                && let Some(chunk) =
                    with_timeout(self.idle_timeout, CHUNK_BYTES as u64, chunks.message()).await?
            {
                bytes.extend(chunk.data);
            }
        }
        if digest(&bytes) != *expected {
            return Err("a download does not match its hash".into());
        }
        Ok(bytes)
    }
}
