//! Exchanges with secret stores, whose payloads are secret whatever their fields are called.

use super::literals::{self, Literal};
use super::{Found, after, before};
use crate::redact::{SecretKind, ordinary};

/// How far a payload may stand from what marks it.
const REACH: usize = 6000;

/// What a word says about the payloads near it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    /// A document or a header of a secret store.
    Document,
    /// The path of a secret, if it stands in a URL.
    Path,
    /// The start of a request, which ends the reach of earlier marks.
    Request,
    /// A document that looks like a secret's and is none.
    Plain,
}

pub const MARKS: [(&str, Mark); 29] = [
    ("kind\":\"Secret", Mark::Document),
    ("kind\": \"Secret", Mark::Document),
    ("kind: Secret", Mark::Document),
    ("kind\" = \"Secret", Mark::Document),
    (" = \"Secret\"", Mark::Document),
    ("\"Opaque\"", Mark::Document),
    ("type: Opaque", Mark::Document),
    ("kubernetes.io/tls\"", Mark::Document),
    ("v1.Secret{", Mark::Document),
    ("lease_duration", Mark::Document),
    ("X-Vault-", Mark::Document),
    ("secretmanager.googleapis", Mark::Document),
    ("/secrets", Mark::Path),
    ("/secret/", Mark::Path),
    ("/secretBundles", Mark::Path),
    ("/listSecrets", Mark::Path),
    ("/listKeys", Mark::Path),
    ("/variables", Mark::Path),
    ("/vars", Mark::Path),
    ("GET /", Mark::Request),
    ("PUT /", Mark::Request),
    ("POST /", Mark::Request),
    ("PATCH /", Mark::Request),
    ("Response for http", Mark::Request),
    ("\"ConfigMap", Mark::Plain),
    (": ConfigMap", Mark::Plain),
    ("v1.ConfigMap{", Mark::Plain),
    ("/configmaps", Mark::Plain),
    ("kubernetes_config_map", Mark::Plain),
];

/// The marks of a text, in their order.
#[derive(Default)]
pub struct Stores {
    marks: Vec<(usize, Mark)>,
}

impl Stores {
    pub fn look_at(&mut self, text: &str, at: usize, mark: Mark, found: &mut Found) {
        if mark == Mark::Path {
            let lead = before(text, at, 400);
            let url = lead.rsplit([' ', '"', '\n']).next().unwrap_or_default();
            let lead = &lead[..lead.len() - url.len()];
            let follows = |words: &[&str]| words.iter().any(|word| lead.ends_with(word));
            let is_url = url.contains("://")
                || url.contains("_uri=")
                || follows(&["GET ", "PUT ", "POST ", "PATCH ", "_uri=\"", "_uri\":\""]);
            if !is_url || url.contains("/docs/") {
                return;
            }
        }
        if mark == Mark::Request {
            vault_write(text, at, found);
        }
        self.marks.push((at, mark));
    }

    /// Whether the field at `at` belongs to a secret store's document, request or response.
    pub fn hold(&self, at: usize) -> bool {
        let next = self.marks.partition_point(|&(mark, _)| mark < at);
        let is_near = |mark: &&(usize, Mark)| mark.0.abs_diff(at) <= REACH;
        let earlier = self.marks[..next].last().filter(is_near).map(|mark| mark.1);
        // YAML and JSON with sorted keys name their kind after their data.
        let later = self.marks.get(next).filter(is_near).map(|mark| mark.1);
        match (earlier, later) {
            (Some(Mark::Document | Mark::Path), _) => true,
            (Some(Mark::Plain), _) => false,
            (_, later) => matches!(later, Some(Mark::Document | Mark::Path)),
        }
    }
}

/// Finds the values of a write to Vault, which takes a secret's fields as the body itself, under any path.
fn vault_write(text: &str, at: usize, found: &mut Found) {
    let request = after(text, at, 1500);
    let Some(path) = request.strip_prefix("PUT /v1/").or(request.strip_prefix("POST /v1/")) else { return };
    let Some(open) = request.find('{') else { return };
    let is_setting = ["sys/", "auth/", "identity/"].iter().any(|mount| path.starts_with(mount))
        || ["/roles/", "/config"]
            .iter()
            .any(|step| path.split(' ').next().is_some_and(|path| path.contains(step)));
    if is_setting || !request[..open].contains("X-Vault-") || request[..open].contains("HTTP/1.1 ") {
        return;
    }
    let mut values = Vec::new();
    literals::nested(text, at + open, &mut values);
    let is_secret = |value: &Literal| {
        let value = &text[value.range.clone()];
        !literals::is_harmless(value) && !ordinary::is_ordinary(value)
    };
    found.extend(values.into_iter().filter(is_secret).map(|value| (value.range, SecretKind::Secret)));
}
