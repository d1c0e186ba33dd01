//! Writes to the folder of blobs that are killed or fail halfway, which no request can bring about at will.

#[path = "../../src/store/blobs/folder.rs"]
#[allow(dead_code, reason = "the service uses the rest")]
mod folder;

use std::io::{self, Read};
use std::path::Path;

use folder::Folder;

fn file_names(root: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(root.join("uploads")).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[tokio::test]
async fn deleting_a_blob_removes_what_a_killed_write_left() {
    let root = tempfile::tempdir().unwrap();
    let folder = Folder::create(root.path()).unwrap();
    folder.put("kept.age", &b"whole"[..]).await.unwrap();
    for leftover in ["a.age.partial", "b.age#1"] {
        std::fs::write(root.path().join("uploads").join(leftover), "half").unwrap();
    }
    for name in ["a.age", "b.age", "never-written.age"] {
        folder.delete(name).await.unwrap();
    }
    assert_eq!(file_names(root.path()), ["kept.age"]);
    assert_eq!(io::read_to_string(folder.open("kept.age").await.unwrap()).unwrap(), "whole");
}

#[tokio::test]
async fn a_write_that_fails_leaves_no_file() {
    let root = tempfile::tempdir().unwrap();
    let folder = Folder::create(root.path()).unwrap();
    // A folder can be opened, but not read.
    let breaks_off = io::repeat(0).take(1 << 20).chain(std::fs::File::open(root.path()).unwrap());
    assert!(folder.put("a.age", breaks_off).await.is_err());
    assert_eq!(file_names(root.path()), [""; 0]);
}
