//! What a name says about the value that stands under it.

use super::before;
use crate::redact::SecretKind;

/// Every name that [`role`] knows holds one of these.
pub const STEMS: [&str; 42] = [
    "pass",
    "pwd",
    "secret",
    "token",
    "key",
    "cred",
    "auth",
    "cookie",
    "sig",
    "psk",
    "salt",
    "_pat",
    "_pin",
    "pw",
    "secure",
    "default",
    "hmac",
    "bearer",
    "jwt",
    "assertion",
    "connection",
    "kubeconfig",
    "community",
    "webhook",
    "mnemonic",
    "seed",
    "plaintext",
    "sensitive",
    "value",
    "data",
    "payload",
    "subscription",
    "tenant",
    "project",
    "client",
    "object",
    "principal",
    "appid",
    "application",
    "oid=",
    "account",
    "code=",
];

const SECRETS: [&str; 29] = [
    "secret",
    "secrets",
    "token",
    "credential",
    "credentials",
    "creds",
    "auth",
    "authorization",
    "cookie",
    "signature",
    "sig",
    "psk",
    "salt",
    "pat",
    "pin",
    "hmac",
    "bearer",
    "jwt",
    "assertion",
    "kubeconfig",
    "mnemonic",
    "seed",
    "plaintext",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "dockerconfigjson",
    "webhook",
];
const PASSWORDS: [&str; 7] = ["password", "passwords", "passwd", "pass", "passphrase", "pwd", "pw"];
/// A key is a map's, a tag's or a public one unless one of these comes before it.
const KEY_QUALIFIERS: [&str; 32] = [
    "api",
    "access",
    "secret",
    "private",
    "priv",
    "client",
    "account",
    "license",
    "licence",
    "encryption",
    "signing",
    "master",
    "primary",
    "secondary",
    "shared",
    "preshared",
    "app",
    "application",
    "auth",
    "subscription",
    "admin",
    "integration",
    "routing",
    "service",
    "storage",
    "session",
    "tls",
    "ssl",
    "ssh",
    "unseal",
    "ingestion",
    "instrumentation",
];
/// Words that say how a value is held, not what it is.
const NEUTRAL_ENDINGS: [&str; 16] = [
    "value", "string", "data", "wo", "b", "base", "pem", "json", "text", "hash", "plain", "raw", "binary",
    "content", "material", "override",
];
/// Tokens that page a list or make a request idempotent.
const HARMLESS_TOKENS: [&str; 6] = ["next", "page", "continuation", "idempotency", "creation", "sync"];
const ID_OWNERS: [&str; 8] =
    ["subscription", "tenant", "client", "object", "principal", "app", "application", "account"];
/// Under these, a random string is a public identifier or a checksum.
const EXPLAINING: [&str; 24] = [
    "id",
    "ids",
    "requestid",
    "reference",
    "hash",
    "md",
    "sha",
    "checksum",
    "digest",
    "etag",
    "fingerprint",
    "thumbprint",
    "commit",
    "blob",
    "tree",
    "revision",
    "version",
    "ref",
    "marker",
    "lineage",
    "arn",
    "crc",
    "gist",
    "hashes",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Secret(SecretKind),
    /// A UUID or a long hexadecimal number under this name identifies a customer.
    Identifier,
    Project,
    /// `value`, which is secret if a sibling says so.
    Value,
    /// `data`, which is secret in a Kubernetes secret or a Vault exchange.
    Data,
}

/// The words of `dbAdminPassword`, `DB_ADMIN_PASSWORD` or `db.admin-password`, in lower case.
fn words(name: &str) -> Vec<String> {
    let bytes = name.as_bytes();
    let mut words = Vec::new();
    let mut word = String::new();
    for (at, byte) in bytes.iter().enumerate() {
        let starts_word = byte.is_ascii_uppercase()
            && at > 0
            && (bytes[at - 1].is_ascii_lowercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase));
        if (starts_word || !byte.is_ascii_alphabetic()) && !word.is_empty() {
            words.push(std::mem::take(&mut word));
        }
        if byte.is_ascii_alphabetic() {
            word.push(char::from(byte.to_ascii_lowercase()));
        }
    }
    words.extend((!word.is_empty()).then_some(word));
    words
}

pub fn role(name: &str) -> Option<Role> {
    let words = words(name);
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let telling = words.iter().rposition(|word| !NEUTRAL_ENDINGS.contains(word)).map_or(0, |last| last + 1);
    let secret = Some(Role::Secret(SecretKind::Secret));
    match (&words[..telling], &words[telling..]) {
        ([.., last], _) if is_password(last) => Some(Role::Secret(SecretKind::Password)),
        ([.., first, "token"], _) if HARMLESS_TOKENS.contains(first) => None,
        ([.., last], _) if SECRETS.contains(last) || last.ends_with("token") || last.ends_with("secret") => {
            secret
        }
        ([.., qualifier, "key"], _) if KEY_QUALIFIERS.contains(qualifier) => secret,
        (["key"], ["material" | "pem", ..])
        | ([.., "connection" | "community"], ["string"])
        | ([.., "snmp", "community"], _)
        | ([.., "sensitive" | "secure"], [_, ..]) => secret,
        ([.., "secret", "id"] | [.., "webhook", "url"] | [.., "auth", "code"], [])
            if !name.starts_with("Secret") =>
        {
            secret
        }
        // In capitals it is an environment variable, and those hold no map keys.
        ([_, .., "key"], []) if name.ends_with("_KEY") && !words.contains(&"public") => secret,
        // For AWS this is a secret's name; for Consul and Nomad, as a UUID, the secret itself.
        (["secret", "id"], []) => Some(Role::Identifier),
        ([.., owner, "id"], []) if ID_OWNERS.contains(owner) => Some(Role::Identifier),
        ([.., "subscription" | "tenant" | "appid" | "oid"], []) => Some(Role::Identifier),
        ([.., "project"] | [.., "project", "id" | "number"] | [.., "billing", "account"], []) => {
            Some(Role::Project)
        }
        _ if words.last() == Some(&"value") || name == "default" => Some(Role::Value),
        _ if matches!(words[..], ["data" | "payload"] | ["string" | "binary", "data"] | ["data", "json"]) => {
            Some(Role::Data)
        }
        _ => None,
    }
}

/// Also run together with another word, as in `bindpass` and `rootpw`.
fn is_password(word: &str) -> bool {
    const OTHER_WORDS: [&str; 6] = ["bypass", "compass", "surpass", "encompass", "overpass", "multipass"];
    PASSWORDS.iter().any(|ending| word.ends_with(ending)) && !OTHER_WORDS.contains(&word)
}

pub fn is_secret(name: &str) -> bool {
    matches!(role(name), Some(Role::Secret(_)))
}

/// Whether every field of an object under this name is a secret.
pub fn holds_secrets(name: &str) -> bool {
    const COLLECTIONS: [&str; 7] =
        ["secrets", "credentials", "passwords", "data", "payload", "value", "sensitive"];
    words(name).iter().rev().take(2).any(|word| COLLECTIONS.contains(&word.as_str()))
}

/// The name under which the value at `at` stands, also across `was "…", but now` and `Old:"…", New:`.
pub fn name_before(text: &str, at: usize) -> Option<&str> {
    let mut context = before(text, at, 400);
    for (second, first) in
        [("but now", "was"), ("New:", "*terraform.Resource"), ("Old:", "*terraform.Resource")]
    {
        let lead = context.trim_end_matches(|c: char| c.is_whitespace() || c == '"' || c == '(');
        let lead = lead.strip_suffix("cty.StringVal").unwrap_or(lead).trim_end();
        if lead.ends_with(second) || lead.ends_with(first) {
            context = &context[..context.rfind(first)?];
            break;
        }
    }
    if let Some(old) = context.strip_suffix("\" -> \"").or(context.strip_suffix("\" => \"")) {
        context = &old[..old.rfind('"')?];
    }
    let context = context.trim_end_matches(['"', '(']);
    let context = context.strip_suffix("cty.StringVal").unwrap_or(context);
    let lead = context.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
    let name = lead.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-').next()?;
    (context.len() - lead.len() <= 60).then_some(name)
}

/// Whether a random string under this name is a public identifier or a checksum.
pub fn explains_randomness(name: &str) -> bool {
    let words = words(name);
    let is_secret = words.iter().any(|word| {
        SECRETS.contains(&word.as_str()) || PASSWORDS.contains(&word.as_str()) || word == "session"
    });
    !is_secret && words.iter().rev().take(2).any(|word| EXPLAINING.contains(&word.as_str()) || word == "h")
}

/// Whether a long number under this name is an amount.
pub fn is_quantity(name: &str) -> bool {
    const QUANTITIES: [&str; 10] =
        ["size", "bytes", "version", "quota", "limit", "memory", "time", "timestamp", "capacity", "duration"];
    words(name).iter().any(|word| QUANTITIES.contains(&word.as_str()))
}
