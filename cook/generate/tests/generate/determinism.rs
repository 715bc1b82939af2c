//! The bytes depend on the arguments alone.

use cookhouse_generate::{Ground, Model, ground, model};

/// The 64-bit FNV-1a hash, in hexadecimal.
fn hash(bytes: &[u8]) -> String {
    let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.iter().fold(0xcbf2_9ce4_8422_2325, step))
}

/// The name and the hash of every kind of model and ground.
fn hash_every_kind() -> Vec<String> {
    let mut lines = Vec::new();
    for kind in Model::ALL {
        lines.push(format!("{} {}", kind.name(), hash(&model(kind, 1))));
    }
    for kind in Ground::ALL {
        let images = ground(kind, 1, 256);
        let bytes = [images.color, images.normal].concat();
        lines.push(format!("ground-{} {}", kind.name(), hash(&bytes)));
    }
    lines
}

#[test]
fn every_kind_has_its_pinned_bytes_at_any_worker_count() {
    let pinned = [
        "rock 97322caf599b89ad",
        "pine eac14fdc8d707bca",
        "oak c0d71bcd8a2943b0",
        "bush 90b0552e393b9265",
        "fern 1ff674703b18690e",
        "grass 2c7a2f7ef90ffe83",
        "ground-sand 2150e4bd8c0fa3ec",
        "ground-rock 35b4e51e19ede47f",
        "ground-soil ec0b4f92c7b3f812",
        "ground-grass 10ed3d81c3310f06",
    ];
    for workers in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(workers)
            .build()
            .unwrap();
        let hashes = pool.install(hash_every_kind);
        assert_eq!(hashes, pinned, "with {workers} workers");
    }
}
