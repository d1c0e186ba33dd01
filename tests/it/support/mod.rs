mod cluster;
#[allow(dead_code, reason = "the engine's tests use the rest")]
pub mod fakes;
#[allow(dead_code, reason = "the engine's tests use the rest")]
pub mod fixtures;
pub mod github;
pub mod load;
pub mod packing;
pub mod provider;
pub mod s3;
mod server;
pub mod stub;
pub mod terraform;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
pub use server::{ADMIN, Answer, Server};

pub fn tftriage() -> Command {
    without_settings(env!("CARGO_BIN_EXE_tftriage"))
}

/// A command with none of the developer's own settings.
pub fn without_settings(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in
        std::env::vars().filter(|(name, _)| name.starts_with("TFTRIAGE_") || name.starts_with("AWS_"))
    {
        command.env_remove(name);
    }
    command.env_remove("DATABASE_URL");
    command
}

pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// Where `.ci/peers` installs a program.
pub fn peer(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("target/peers").join(name)
}

pub fn run(command: &mut Command, input: &[u8]) -> Output {
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    })
}

/// The standard output of a command that must succeed.
#[track_caller]
pub fn output(command: &mut Command, input: &[u8]) -> Vec<u8> {
    let output = run(command, input);
    assert!(output.status.success(), "{command:?}: {}{}", text(&output.stdout), text(&output.stderr));
    output.stdout
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[track_caller]
pub fn analyze(file: impl AsRef<[u8]>) -> Value {
    tftriage::analyze(file.as_ref()).unwrap()
}

#[track_caller]
pub fn redact(file: impl AsRef<[u8]>) -> String {
    tftriage::redact(file.as_ref()).unwrap()
}

/// The only finding of a text.
#[track_caller]
pub fn finding(file: impl AsRef<[u8]>) -> Value {
    let analysis = analyze(file);
    assert_eq!(items(&analysis["findings"]).len(), 1, "{analysis:#}");
    analysis["findings"][0].clone()
}

#[track_caller]
pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("not a list: {list:#}"))
}

#[track_caller]
pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value:#}"))
}

/// The deadline only ends a test that hangs.
#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(started.elapsed() < Duration::from_secs(300), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}
