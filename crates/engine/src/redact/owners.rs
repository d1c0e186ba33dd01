//! The names of the reporter's organisation and people, as their hosts and addresses give them away.
//!
//! Such a name also stands in buckets, groups and tags, where nothing else would tell it from any word.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::detect::{hosts, logins};
use super::{SecretKind, ordinary};

const SHORTEST_NAME: usize = 5;
/// A short login is often the name of an application too.
const SHORTEST_LOGIN: usize = 6;
const MAX_NAMES: usize = 20_000;
/// Terraform names its providers early, and all through a trace.
const SEARCHED_FOR_PROVIDERS: usize = 2 << 20;

static PROVIDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?-u)terraform-provider-([a-z0-9]+)|registry\.(?:terraform\.io|opentofu\.org)/([\w-]+)/([\w-]+)",
        r#"|(?:resource|data|provider) "([a-z0-9]+)[_"]|(?:with|changes to|plan for) ([a-z0-9]+)_\w+\."#,
    ))
    .expect("a valid pattern")
});

#[derive(Default)]
pub struct OwnerNames {
    /// The names, in lower case.
    names: FxHashMap<Box<str>, SecretKind>,
    /// A vendor that is on no list is still known by its provider.
    providers: FxHashSet<Box<str>>,
    searched_bytes: usize,
}

impl OwnerNames {
    pub fn learn_providers(&mut self, text: &str) {
        let room = SEARCHED_FOR_PROVIDERS.saturating_sub(self.searched_bytes);
        let text = &text[..text.floor_char_boundary(room)];
        self.searched_bytes += text.len();
        let mentions: FxHashSet<_> = PROVIDER.find_iter(text).map(|mention| mention.as_str()).collect();
        for captures in mentions.into_iter().filter_map(|mention| PROVIDER.captures(mention)) {
            let names = captures.iter().skip(1).flatten();
            self.providers.extend(names.map(|name| name.as_str().to_ascii_lowercase().into()));
        }
    }

    pub fn learn(&mut self, kind: SecretKind, value: &str) {
        let names_someone = matches!(
            kind,
            SecretKind::Email | SecretKind::Host | SecretKind::UserName | SecretKind::Organisation
        );
        if self.names.len() >= MAX_NAMES || !names_someone {
            return;
        }
        let value = value.to_ascii_lowercase();
        match (kind, value.split_once('@')) {
            (SecretKind::Email, Some((user, domain))) => {
                self.learn_person(user);
                self.learn_owner_of(domain);
            }
            (SecretKind::Host, _) => self.learn_owner_of(&value),
            (SecretKind::Organisation, _) => self.learn_organisation(&value),
            (SecretKind::UserName, _) if value.len() >= SHORTEST_LOGIN => {
                self.add(&value, kind);
                self.learn_person(&value);
            }
            _ => {}
        }
    }

    fn learn_owner_of(&mut self, host: &str) {
        if let Some(owner) = hosts::owner(host) {
            self.learn_organisation(owner);
        }
    }

    /// Learns a name of the form `first.last` or `first last`. A single word may well be a team or a
    /// function.
    fn learn_person(&mut self, name: &str) {
        let Some((first, last)) = name.split_once(['.', ' ']) else { return };
        if !first.chars().chain(last.chars()).all(char::is_alphabetic)
            || ordinary::is_word(first) && ordinary::is_word(last)
        {
            return;
        }
        for separator in [" ", ".", "-", "_"] {
            self.add(&[first, last].join(separator), SecretKind::UserName);
        }
        self.add(last, SecretKind::UserName);
    }

    fn learn_organisation(&mut self, name: &str) {
        if !self.add(name, SecretKind::Organisation) {
            return;
        }
        // `acme-freight` is `acme` to its people, and `acmefreight` is also written in two words.
        let pieces: Vec<_> = name.split(['-', '_', ' ']).collect();
        if let [first, _, ..] = pieces[..] {
            self.add(first, SecretKind::Organisation);
            for separator in ["", " ", "-", "_"] {
                self.add(&pieces.join(separator), SecretKind::Organisation);
            }
        } else if name.is_ascii() {
            for (first, second) in (3..name.len().saturating_sub(2)).map(|at| name.split_at(at)) {
                for separator in [" ", "-", "_"] {
                    self.add(&[first, second].join(separator), SecretKind::Organisation);
                }
            }
        }
    }

    /// Adds a name, and returns whether it is a personal one and new.
    fn add(&mut self, name: &str, kind: SecretKind) -> bool {
        name.len() >= SHORTEST_NAME
            && logins::is_personal(name)
            && self.names.insert(name.into(), kind).is_none()
    }

    pub fn into_names(self) -> impl Iterator<Item = (Box<str>, SecretKind)> {
        let is_provider = move |name: &str| {
            self.providers.contains(name) || self.providers.contains(&*name.replace(['-', '_', ' '], ""))
        };
        self.names.into_iter().filter(move |(name, _)| !is_provider(name))
    }
}
