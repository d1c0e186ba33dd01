//! The catalog of the fixed messages of Terraform, OpenTofu, the plugin framework and SDKv2.
//!
//! The entries are data, in `messages/`. docs/architecture.md describes their format.

mod entries;
pub(crate) mod recognise;

use std::sync::LazyLock;

use crate::model::enums::ErrorKind;
use crate::model::fixed_message::{FixedMessage, Source};

const MAX_SEARCHED_WORDS: usize = 20;
const FILES: &[(Source, &str)] = &[
    (Source::Core, include_str!("messages/own_format.txt")),
    (Source::Core, include_str!("messages/core_backends.txt")),
    (Source::Core, include_str!("messages/core_commands.txt")),
    (Source::Core, include_str!("messages/core_configuration.txt")),
    (Source::Core, include_str!("messages/core_declared.txt")),
    (Source::Core, include_str!("messages/core_evaluation.txt")),
    (Source::Core, include_str!("messages/core_install.txt")),
    (Source::Core, include_str!("messages/core_language.txt")),
    (Source::Core, include_str!("messages/core_older.txt")),
    (Source::Core, include_str!("messages/core_plugins.txt")),
    (Source::Core, include_str!("messages/core_resources.txt")),
    (Source::Core, include_str!("messages/core_stacks.txt")),
    (Source::Core, include_str!("messages/core_test_files.txt")),
    (Source::Core, include_str!("messages/core_test_runs.txt")),
    (Source::Opentofu, include_str!("messages/opentofu.txt")),
    (Source::Opentofu, include_str!("messages/opentofu_encryption.txt")),
    (Source::Framework, include_str!("messages/framework.txt")),
    (Source::Sdkv2, include_str!("messages/sdk.txt")),
    (Source::AnyProvider, include_str!("messages/provider_declared.txt")),
];

static MESSAGES: LazyLock<Vec<FixedMessage>> =
    LazyLock::new(|| FILES.iter().flat_map(|&(source, file)| entries::parse(source, file)).collect());

pub fn all() -> &'static [FixedMessage] {
    &MESSAGES
}

pub fn by_id(id: &str) -> Option<&'static FixedMessage> {
    all().iter().find(|message| message.id == id)
}

/// Returns the entry of a kind of error that has a parser of its own.
pub(crate) fn by_kind(kind: ErrorKind) -> Option<&'static FixedMessage> {
    all().iter().find(|message| message.has_own_parser() && message.kind == kind)
}

/// Returns the entries whose headlines, details or cause hold all these words, whatever their case.
pub fn search(words: &str) -> Vec<&'static FixedMessage> {
    let words = words.trim_start().trim_start_matches("Error:").to_lowercase();
    let holds_all = |message: &&FixedMessage| {
        let text = [&message.headlines[..], &message.details, &[message.cause.name()]]
            .concat()
            .join(" ")
            .to_lowercase();
        words.split_whitespace().take(MAX_SEARCHED_WORDS).all(|word| text.contains(word))
    };
    let mut found: Vec<_> = all().iter().filter(holds_all).collect();
    found.sort_by_cached_key(|message| message.title().to_lowercase());
    found
}
