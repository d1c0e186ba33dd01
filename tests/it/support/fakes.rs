//! Secrets and reports that are made at run time, so that scanners find nothing in the repository.

use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

pub const BASE62: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
pub const HEX: &str = "0123456789abcdef";

pub struct Fakes(StdRng);

impl Fakes {
    pub fn new(seed: u64) -> Self {
        Self(StdRng::seed_from_u64(seed))
    }

    pub fn of(&mut self, alphabet: &str, length: usize) -> String {
        (0..length).map(|_| char::from(*alphabet.as_bytes().choose(&mut self.0).unwrap())).collect()
    }

    /// Too regular to be found by its randomness: only its context gives it away.
    pub fn password(&mut self) -> String {
        let mut word =
            || (0..3).map(|_| self.of("bdfgklmnprst", 1) + &self.of("aeiou", 1)).collect::<String>();
        format!("{}-{}{}", word(), word(), self.0.gen_range(10..100))
    }

    pub fn account_id(&mut self) -> String {
        self.of("123456789", 12)
    }

    pub fn uuid(&mut self) -> String {
        [8, 4, 4, 4, 12].map(|length| self.of(HEX, length)).join("-")
    }

    pub fn bytes(&mut self, length: usize) -> Vec<u8> {
        (0..length).map(|_| self.0.r#gen()).collect()
    }
}

/// An "inconsistent result" of the provider that the address starts with.
pub fn inconsistent_result(address: &str, problem: &str) -> String {
    let provider = address.rsplit('.').nth(1).unwrap().split('_').next().unwrap();
    format!(
        "Error: Provider produced inconsistent result after apply\n\n\
         When applying changes to {address}, provider \"{provider}\" produced an unexpected new value: {problem}.\n\n\
         This is a bug in the provider, which should be reported in the provider's own issue tracker.\n"
    )
}

pub fn changed(path: &str, planned: &str, actual: &str) -> String {
    format!(".{path}: was cty.StringVal({planned:?}), but now cty.StringVal({actual:?})")
}

pub fn null_became_empty(address: &str, attribute: &str) -> String {
    inconsistent_result(address, &format!(".{attribute}: was null, but now cty.StringVal(\"\")"))
}

/// An error that shows this account id, an instance name and a map key.
pub fn error_with_account(account: &str) -> String {
    let arn = |role: &str| format!("arn:aws:iam::{account}:role/{role}");
    inconsistent_result(
        "aws_lambda_function.payroll",
        &changed("roles[\"nightly\"]", &arn("Ledger"), &arn("ledger")),
    )
}

/// Log records that say nothing.
pub fn filler(bytes: usize) -> String {
    let line =
        "2026-03-02T10:00:00.000Z [TRACE] dag/walk: vertex \"root\" is waiting for \"provider (close)\"\n";
    line.repeat(bytes / line.len() + 1)
}

/// With what `terraform version` prints for the provider `acme`.
pub fn with_version(error: &str, version: &str) -> String {
    format!("Terraform v1.9.2\n+ provider example.com/acme/acme v{version}\n\n{error}")
}

/// Two issues in prose that ask for the same thing, each as its title and its body.
pub const TWINS: [(&str, &str); 2] = [
    (
        "Support a retention period for audit exports in acme_bucket",
        "It would be nice to set how long audit exports are retained. The API has `retention_days` for that.",
    ),
    (
        "Feature request: retention of audit exports for acme_bucket",
        "Please add `retention_days`, so that audit exports are retained for a period that we choose.",
    ),
];
