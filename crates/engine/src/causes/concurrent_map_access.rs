//! The cause `concurrent_map_access`: a crash, concurrent map access.

use super::rule::{Fit, Rule, TRY_ANOTHER_RELEASE, When, crash_owner, may_orphan, panic_says};
use crate::model::cause::Cause;
use crate::model::enums::MissingInfo;

pub static RULE: Rule = Rule {
    cause: Cause::ConcurrentMapAccess,
    title: "Crash: concurrent map access",
    explanation: "Terraform works on several resources at once, and two of them used one Go map at the same \
        time. It depends on timing, so it comes and goes.",
    summary: "Two goroutines used one map at once[[ in {frame}]].",
    test: |observation| panic_says(observation, &["concurrent map"]).then_some(Fit::Proves),
    owner: crash_owner,
    next_step: may_orphan,
    needs: &[MissingInfo::TerraformVersion, MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "The whole stack trace shows the message and the line.",
    reporter: &[(When::Always, "Try `-parallelism=1` until it is fixed."), TRY_ANOTHER_RELEASE],
    maintainer: &[(
        When::Always,
        "Guard the map[[ that {frame} uses]] with a mutex, or give each call its own. The race detector \
             finds its other user.",
    )],
    ..Rule::DEFAULTS
};
