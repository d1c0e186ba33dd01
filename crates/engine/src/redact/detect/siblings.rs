//! Fields with neutral names that their neighbours give away.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::key_names::{self, Role};
use super::{after, before};

const OBJECT_REACH: usize = 300;
const BLOCK_REACH: usize = 600;

/// `"name": "DB_PASSWORD"`, `Tags.1.Key=token`, `<Name>secret</Name>`
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i-u)(?:name|key|label)"?\s*[:=>]\s*(?:cty\.StringVal\()?["']?([\w./-]+)"#)
        .expect("a valid pattern")
});

/// What marks the `value` of an object as secret.
static SECRET_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i-u)SecureString|set_sensitive|\b(?:sensitive|secured?|is_?secret|masked|secret|hidden)"?\s*[:=]\s*true|"keyName"|"type": ?"(?:password|secret_text)"|vault\.azure\.net/secrets/"#)
        .expect("a valid pattern")
});

pub struct Siblings<'t> {
    text: &'t str,
}

impl<'t> Siblings<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text }
    }

    /// Returns the telling name of the block, object or element around a `value` or a `default`.
    pub fn enclosing_name(&self, at: usize) -> Option<&'t str> {
        let earlier = before(self.text, at, BLOCK_REACH);
        let mut depth = 0;
        let opener = earlier
            .strip_suffix('<')
            .map(str::trim_end)
            .filter(|tag| tag.ends_with('>'))
            .map(str::len)
            .or_else(|| {
                memchr::memrchr2_iter(b'{', b'}', earlier.as_bytes()).find(|&brace| {
                    depth += if earlier.as_bytes()[brace] == b'}' { 1 } else { -1 };
                    depth < 0
                })
            })?;
        let head = earlier[..opener]
            .rsplit(['\n', ',', '{', '<'])
            .next()
            .filter(|head| !head.starts_with('/') && head.len() < 200)?;
        let mut labels = head.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
        labels.find(|label| {
            label.len() >= 3 && !matches!(key_names::role(label), None | Some(Role::Value | Role::Data))
        })
    }

    pub fn make_value_secret(&self, name: &Range<usize>) -> bool {
        let earlier = before(self.text, name.start, OBJECT_REACH).rsplit('}').next().unwrap_or_default();
        let rest = after(self.text, name.end, OBJECT_REACH);
        // A secret may hold a brace itself, so only one that closes an object ends this one.
        let later = ["\"}", "\n}", " }", ")}"]
            .iter()
            .filter_map(|closer| rest.find(closer))
            .min()
            .map_or(rest, |end| &rest[..end]);
        let label = LABEL.captures_iter(earlier).last().or_else(|| LABEL.captures(later));
        label.is_some_and(|label| key_names::is_secret(&label[1]))
            || SECRET_VALUE.is_match(earlier)
            || SECRET_VALUE.is_match(later)
            || earlier.ends_with("{\"") && before(self.text, name.start, 1500).contains("vault.azure.net")
    }
}
