//! Real servers, each on loopback ports and in a folder of its own. `scripts/setup --tests` installs them.

use std::net::{TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU16, Ordering};

use cookhouse_fixtures::{ChildGuard, Folder, Run};

use crate::support::wait_until;

/// The only credentials that the servers take.
pub(crate) const KEY_ID: &str = "cookhouse-test-key";
pub(crate) const SECRET: &str = "cookhouse-test-secret";

pub(crate) struct Server {
    running: ChildGuard,
    pub(crate) folder: Folder,
    pub(crate) port: u16,
}

/// Ports that were free a moment ago. They lie below those that the system hands to outgoing connections.
pub(crate) fn free_ports<const N: usize>() -> [u16; N] {
    const FIRST_PORT: u16 = 12_000;
    const PORTS_PER_PROCESS: u16 = 100;
    static NEXT: AtomicU16 = AtomicU16::new(0);
    // Test programs that run at the same time mostly get different ranges.
    let range_start = FIRST_PORT + (std::process::id() % 100) as u16 * PORTS_PER_PROCESS;
    let next = || range_start + NEXT.fetch_add(1, Ordering::Relaxed);
    std::array::from_fn(|_| {
        std::iter::repeat_with(next)
            .find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok())
            .unwrap()
    })
}

fn installed_program(program: &str) -> PathBuf {
    let cache = std::env::var_os("XDG_CACHE_HOME").map_or_else(
        || std::env::home_dir().unwrap().join(".cache"),
        PathBuf::from,
    );
    cache.join("cookhouse/bin").join(program)
}

impl Server {
    fn start(folder: Folder, mut command: Command, port: u16) -> Self {
        let log = std::fs::File::create(folder.path("log")).unwrap();
        let child = command
            .process_group(0)
            .stdout(Stdio::null())
            .stderr(log)
            .spawn();
        let mut server = Self {
            running: ChildGuard(child.expect("`scripts/setup --tests` installs the servers")),
            folder,
            port,
        };
        wait_until("the server listens", || {
            let exit_status = server.running.0.try_wait().unwrap();
            assert!(
                exit_status.is_none(),
                "{}",
                String::from_utf8_lossy(&server.folder.read("log"))
            );
            TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        server
    }

    /// Sends a signal to the server and its helpers.
    pub(crate) fn signal(&self, name: &str) {
        Run::of(Command::new("sh").args(["-c", &format!("kill -{name} -{}", self.running.0.id())]));
    }

    /// WebDAV over `files/`. It wants a bearer token, and echoes a wrong one. `/frozen` refuses uploads.
    pub(crate) fn nginx() -> Self {
        let folder = Folder::default();
        let [port] = free_ports();
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {kind};"))
            .concat();
        let configuration = format!(
            "daemon off; master_process off; pid pid; error_log stderr; events {{}}
            http {{ {temporary} access_log off; client_max_body_size 0;
                server {{ listen 127.0.0.1:{port}; root files;
                    if ($http_authorization != 'Bearer {SECRET}') {{ return 401 'who is $http_authorization'; }}
                    location / {{ dav_methods PUT; create_full_put_path on; }}
                    location /frozen {{ }} }} }}"
        );
        folder
            .write("nginx.conf", configuration)
            .write("files/.keep", "");
        let mut command = folder.command(
            if PathBuf::from("/usr/sbin/nginx").exists() {
                "/usr/sbin/nginx"
            } else {
                "nginx"
            },
            "-e stderr -c nginx.conf -p",
        );
        command.arg(folder.path(""));
        Self::start(folder, command, port)
    }

    /// An executor that runs its actions in sandboxes on this machine.
    pub(crate) fn buildbox() -> Self {
        let folder = Folder::default();
        let [port] = free_ports();
        let arguments =
            format!("--bind=127.0.0.1:{port} --jobs=2 --reserved=1M --log-level=warning");
        let mut command = folder.command(
            installed_program("buildbox-casd").to_str().unwrap(),
            &arguments,
        );
        command
            .arg(format!(
                "--buildbox-run={}",
                installed_program("buildbox-run").display()
            ))
            .arg(folder.path("storage"));
        command.env("BUILDBOX_STAGER", "copy-or-link");
        Self::start(folder, command, port)
    }

    /// An S3 server, whose buckets appear on the first upload. Installing it needs micromamba.
    pub(crate) fn seaweedfs() -> Self {
        let weed = installed_program("weed");
        let folder = Folder::default();
        let ports = free_ports::<8>();
        let names = ["s3", "master", "volume", "filer"]
            .iter()
            .flat_map(|part| [format!("-{part}.port"), format!("-{part}.port.grpc")]);
        let listen: String = names
            .zip(ports)
            .map(|(name, port)| format!(" {name}={port}"))
            .collect();
        let identity = serde_json::json!({ "name": "cook", "credentials": [{ "accessKey": KEY_ID, "secretKey": SECRET }], "actions": ["Admin", "Read", "Write", "List"] });
        folder.write(
            "s3.json",
            serde_json::json!({ "identities": [identity] }).to_string(),
        );
        let arguments = "server -dir=. -ip=127.0.0.1 -master.peers=none -master.telemetry=false -master.volumeSizeLimitMB=16 \
            -volume.max=32 -volume.minFreeSpace=1MiB -filer.localSocket=filer.sock -s3 -s3.config=s3.json -s3.port.iceberg=0 -s3.localSocket=s3.sock";
        let command = folder.command(weed.to_str().unwrap(), &format!("{arguments}{listen}"));
        Self::start(folder, command, ports[0])
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.signal("KILL");
    }
}
