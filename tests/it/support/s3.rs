//! A real S3 server, SeaweedFS, on loopback.

use std::process::{Child, Command, Stdio};

use futures_util::TryStreamExt;
use object_store::aws::AmazonS3Builder;
use object_store::{ObjectStore, ObjectStoreExt};
use serde_json::json;
use tempfile::TempDir;

use super::{eventually, free_port, output, peer};

const KEY: &str = "key-for-tests";

pub struct S3 {
    endpoint: String,
    ports: Vec<String>,
    process: Option<Child>,
    folder: TempDir,
}

impl S3 {
    pub fn start() -> Self {
        let names = ["s3", "master", "filer", "volume"]
            .map(|name| [format!("{name}.port"), format!("{name}.port.grpc")]);
        let ports: Vec<_> = names.concat().iter().map(|name| format!("-{name}={}", free_port())).collect();
        let endpoint = format!("http://127.0.0.1:{}", ports[0].split_once('=').unwrap().1);
        let mut s3 = Self { endpoint, ports, process: None, folder: TempDir::new().unwrap() };
        let identity = json!({ "name": "tests", "credentials": [{ "accessKey": KEY, "secretKey": KEY }], "actions": ["Admin"] });
        std::fs::write(s3.folder.path().join("s3.json"), json!({ "identities": [identity] }).to_string())
            .unwrap();
        s3.resume();
        s3
    }

    pub fn settings(&self) -> [(&str, &str); 5] {
        [
            ("TFTRIAGE_BLOB_URL", "s3://reports/prefix"),
            ("AWS_ENDPOINT", &self.endpoint),
            ("AWS_ALLOW_HTTP", "true"),
            ("AWS_ACCESS_KEY_ID", KEY),
            ("AWS_SECRET_ACCESS_KEY", KEY),
        ]
    }

    pub fn halt(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }

    pub fn resume(&mut self) {
        let mut command = Command::new(peer("seaweedfs/bin/weed"));
        command.current_dir(self.folder.path()).args(
            "server -s3 -s3.config=s3.json -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3.port.iceberg=0 -master.telemetry=false \
             -master.electionTimeout=1s -master.volumeSizeLimitMB=100 -volume.max=20 -filer.localSocket=filer.sock -s3.localSocket=s3.sock"
                .split_whitespace(),
        );
        self.process =
            Some(command.args(&self.ports).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        eventually("SeaweedFS", || {
            std::net::TcpStream::connect(self.endpoint.trim_start_matches("http://")).ok()
        });
        let mut curl = Command::new("curl");
        curl.args([
            "-s",
            "--noproxy",
            "*",
            "-XPUT",
            "--aws-sigv4",
            "aws:amz:us-east-1:s3",
            "--user",
            &format!("{KEY}:{KEY}"),
        ]);
        output(curl.arg(format!("{}/reports", self.endpoint)), b"");
        eventually("the bucket", || {
            self.with_bucket(async |bucket| bucket.put(&"probe".into(), "a".into()).await).ok()
        });
    }

    pub fn blob_count(&self) -> usize {
        self.with_bucket(async |bucket| bucket.list(Some(&"prefix".into())).try_collect::<Vec<_>>().await)
            .unwrap()
            .len()
    }

    fn with_bucket<T>(&self, work: impl AsyncFnOnce(&dyn ObjectStore) -> T) -> T {
        let bucket = AmazonS3Builder::new()
            .with_endpoint(&self.endpoint)
            .with_allow_http(true)
            .with_bucket_name("reports");
        let bucket = bucket.with_access_key_id(KEY).with_secret_access_key(KEY).build().unwrap();
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(work(&bucket))
    }
}

impl Drop for S3 {
    fn drop(&mut self) {
        self.halt();
    }
}
