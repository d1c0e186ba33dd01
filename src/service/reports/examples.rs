//! The reports in `examples/`, for the form and the demo.

use std::sync::Arc;

use tftriage_intake::ReceiptKey;

use super::submission::Submission;
use crate::domain::access::Caller;
use crate::service::Service;

#[derive(rust_embed::Embed)]
#[folder = "examples/"]
pub(in crate::service) struct Examples;

/// Lists the examples that can be pasted.
pub fn names() -> Vec<String> {
    Examples::iter()
        .filter(|file| !file.contains('/'))
        .filter_map(|file| Some(file.strip_suffix(".txt")?.to_owned()))
        .collect()
}

/// Returns the text of an example.
pub fn text(name: &str) -> Option<String> {
    String::from_utf8(Examples::get(&format!("{name}.txt"))?.data.into_owned()).ok()
}

/// Returns the demo's issues as JSON.
pub fn demo_issues() -> Vec<u8> {
    Examples::get("demo/issues.json").map(|file| file.data.into_owned()).unwrap_or_default()
}

impl Service {
    /// Submits every example as a report. The folders hold a provider's code and the demo's issues.
    pub async fn submit_examples(self: &Arc<Self>) -> anyhow::Result<()> {
        for name in Examples::iter().filter(|name| !name.contains('/')) {
            let mut file = self.new_file(Some(&name));
            file.write(&Examples::get(&name).map(|example| example.data).unwrap_or_default())?;
            let title = name.split('.').next().map(|stem| format!("Example: {}", stem.replace('-', " ")));
            self.submit(
                Submission { title, attachments: vec![file], hide: Vec::new() },
                ReceiptKey::random().hash(),
                Caller::Stranger,
            )
            .await?;
        }
        Ok(())
    }
}
