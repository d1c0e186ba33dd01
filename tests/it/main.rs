//! One test program, since each links the whole crate. Tests marked `ignore` need further programs.

#![expect(deprecated, reason = "X25519 is the age key that the age of today's distributions can use")]

mod access;
mod alerts;
mod answers;
mod api;
mod archives;
mod bad_input;
mod blob_folder;
mod bot;
mod browser;
mod cli;
mod decisions;
mod embedded;
mod encodings;
mod encryption;
mod faults;
mod forge;
mod formats;
mod gitea;
mod groups;
mod inbox;
mod jobs;
mod large_texts;
mod layout;
mod lifecycle;
mod limits;
mod many_reports;
mod operations;
mod operator;
mod pages;
mod privacy;
mod releases;
mod search;
mod shared_secrets;
mod sources;
mod support;
mod terraform;
mod upkeep;
