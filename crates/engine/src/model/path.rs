//! Paths to a value inside a resource.

use std::fmt;

/// One step of a path.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    /// An attribute or a map key.
    Name(String),
    Index(usize),
}

/// The steps from a resource to one of its values.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(pub Vec<Step>);

impl Path {
    pub fn from_name(name: &str) -> Self {
        Self(vec![Step::Name(name.to_owned())])
    }

    /// Reads `.rule[0].tags["a.b"]`. Set elements, printed as `[...]`, have no step.
    pub fn parse(text: &str) -> Self {
        // A map key is the reporter's, and must not pass for an attribute where the path's start is lost.
        let lost = text.trim_start_matches('.').starts_with("[\"").then_some("…");
        let steps =
            lost.into_iter().chain(segments(text)).filter_map(|segment| match segment.strip_prefix('[') {
                None => Some(Step::Name(segment.to_owned())),
                Some(key) => key_step(key.trim_end_matches(']')),
            });
        Self(steps.collect())
    }

    pub fn join(&self, step: Step) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }

    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().filter_map(|step| match step {
            Step::Name(name) => Some(name.as_str()),
            Step::Index(_) => None,
        })
    }

    /// Returns the top-level attribute.
    pub fn attribute(&self) -> Option<&str> {
        self.names().next()
    }

    pub fn last_name(&self) -> &str {
        self.names().next_back().unwrap_or_default()
    }
}

/// Parses a list index or a quoted map key.
pub fn key_step(key: &str) -> Option<Step> {
    match key.trim_start_matches('\\').strip_prefix('"') {
        Some(quoted) => Some(Step::Name(quoted.trim_end_matches(['"', '\\']).to_owned())),
        None => key.parse().ok().map(Step::Index),
    }
}

/// Splits at dots and before brackets, but not inside brackets.
pub fn segments(text: &str) -> Vec<&str> {
    let mut segments = Vec::new();
    let mut rest = text.trim_start_matches('.');
    while !rest.is_empty() {
        let length = match rest.strip_prefix('[') {
            Some(key) if key.trim_start_matches('\\').starts_with('"') => key.find("\"]").map(|end| end + 3),
            Some(key) => key.find(']').map(|end| end + 2),
            None => rest.find(['.', '[']),
        };
        let (segment, after) = rest.split_at(length.unwrap_or(rest.len()));
        segments.push(segment);
        rest = after.trim_start_matches('.');
    }
    segments
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.len() <= 120
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-')
}

impl fmt::Display for Path {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, step) in self.0.iter().enumerate() {
            match step {
                Step::Name(name) if is_identifier(name) => {
                    write!(out, "{}{name}", if index == 0 { "" } else { "." })?
                }
                Step::Name(name) => write!(out, "[{name:?}]")?,
                Step::Index(position) => write!(out, "[{position}]")?,
            }
        }
        Ok(())
    }
}
