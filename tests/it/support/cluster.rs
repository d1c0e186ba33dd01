//! An empty Postgres cluster that is made once and copied for each server, since `initdb` is slow.

use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use super::{output, tftriage};

static TEMPLATE: LazyLock<PathBuf> = LazyLock::new(make_template);

/// Makes a data folder that holds a migrated cluster and nothing else.
pub fn copy_into(data: &Path) {
    DirBuilder::new().mode(0o700).create(data).unwrap();
    // Unlike the standard library, `cp` keeps the owner, which is not root.
    output(Command::new("cp").arg("-a").arg(TEMPLATE.join("postgres")).arg(data), b"");
}

/// Returns a data folder whose cluster this build of the binary has migrated.
fn make_template() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    // Several test processes may start at once.
    let lock = File::create(folder.join("cluster.lock")).unwrap();
    lock.lock().unwrap();

    let template = folder.join("cluster");
    let stamp = template.join("made-by");
    let build = format!("{:?}", fs::metadata(env!("CARGO_BIN_EXE_tftriage")).unwrap().modified().unwrap());
    if fs::read_to_string(&stamp).ok().as_ref() != Some(&build) {
        fs::remove_dir_all(&template).ok();
        fs::create_dir_all(template.join("keys")).unwrap();
        output(tftriage().args(["tokens", "list"]).env("TFTRIAGE_DATA_DIR", &template), b"");
        fs::write(stamp, build).unwrap();
    }
    template
}
