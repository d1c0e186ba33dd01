//! The cause `identity_mismatch`: the resource's identity is missing or changed.

use super::rule::{Rule, When, recurs_unless_in_create};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::IdentityMismatch,
    title: "The resource's identity is missing or changed",
    explanation: "Since Terraform 1.12 a resource can have an identity, which names the remote object for good. \
        The provider must set it after every create, read and update, and must not change it.",
    summary: "The identity[[ of {resource}]] is missing, invalid, or not the one in the state.",
    owner: |_| Owner::Provider,
    next_step: recurs_unless_in_create,
    needs: &[MissingInfo::TerraformVersion, MissingInfo::ProviderVersion],
    how_to_confirm: "The error shows the stored identity and the new one.",
    reporter: &[(When::Always, "Try the newest version of the provider.")],
    maintainer: &[(
        When::Always,
        "Set the identity on every path through Create, Read and Update, from values that never change. \
             If they can change, set `MutableIdentity`.",
    )],
    ..Rule::DEFAULTS
};
