//! The flags and variables that several commands share.

mod alerts;
mod data_dir;
mod forge;
mod storage;

pub use alerts::AlertSettings;
pub use data_dir::DataDir;
pub use forge::{ForgeSettings, SignIn};
pub use storage::StorageArgs;

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:8080";

/// Parses the address of a service, and returns it without a trailing slash.
pub fn parse_base_url(text: &str) -> Result<String, &'static str> {
    let url = reqwest::Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && url.path() == "/");
    url.map(|url| url.origin().ascii_serialization())
        .ok_or("give a scheme and a host, without a path, such as https://triage.example.com")
}
