//! Which parts of a report share their secrets and the numbers of their placeholders.

use tftriage_engine::redact::Placeholders;

/// A set of parts that number their placeholders together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// The parts that were sent in clear.
    Clear,
    /// The submitter's own ciphertexts, which share their secrets with the parts in clear.
    Proven,
    /// A ciphertext that may be someone else's. It shares nothing, or its submitter could test guesses.
    Unproven(usize),
}

/// The secrets and the placeholders of each scope. `S` holds the secrets, in the form that a pass needs.
pub struct Scopes<S> {
    /// The secrets of the parts in clear and of the proven ones.
    pub shared_secrets: S,
    pub clear_placeholders: Placeholders,
    pub proven_placeholders: Placeholders,
    pub unproven: Vec<(S, Placeholders)>,
}

impl<S> Scopes<S> {
    pub fn secrets(&self, scope: Scope) -> &S {
        match scope {
            Scope::Clear | Scope::Proven => &self.shared_secrets,
            Scope::Unproven(index) => &self.unproven[index].0,
        }
    }

    pub fn get_mut(&mut self, scope: Scope) -> (&mut S, &mut Placeholders) {
        match scope {
            Scope::Clear => (&mut self.shared_secrets, &mut self.clear_placeholders),
            Scope::Proven => (&mut self.shared_secrets, &mut self.proven_placeholders),
            Scope::Unproven(index) => {
                let (secrets, placeholders) = &mut self.unproven[index];
                (secrets, placeholders)
            }
        }
    }

    pub fn map_secrets<T>(self, convert: impl Fn(S) -> T) -> Scopes<T> {
        let unproven =
            self.unproven.into_iter().map(|(secrets, placeholders)| (convert(secrets), placeholders));
        Scopes {
            unproven: unproven.collect(),
            shared_secrets: convert(self.shared_secrets),
            clear_placeholders: self.clear_placeholders,
            proven_placeholders: self.proven_placeholders,
        }
    }
}
