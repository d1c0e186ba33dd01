//! What is known about a finding's bug, as far as its reporter may see it.

use serde::Serialize;
use utoipa::ToSchema;

use super::Service;
use crate::analysis::{Analysis, Finding, Owner, version};
use crate::store::fixes::Fix;
use crate::store::{GroupId, ReportId};

/// Only the first findings are looked up in changelogs.
const MATCHED_FINDINGS: usize = 20;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Known {
    /// That of the findings which this is about.
    pub fingerprint: String,
    pub group_id: GroupId,
    /// A maintainer has set their cause or owner.
    pub is_corrected: bool,
    pub fixed_in: Option<String>,
    /// Whether the report's version is before the fix. Null if either is not known.
    pub should_upgrade: Option<bool>,
    pub workaround: Option<String>,
    pub issues: Vec<String>,
    /// Later changelog entries that name the resource type and the attribute.
    pub may_be_fixed_in: Vec<Fix>,
}

impl Known {
    pub fn likely_fix(&self) -> Option<&Fix> {
        self.may_be_fixed_in.first().filter(|fix| fix.is_bug_fix)
    }
}

impl Service {
    /// Also applies maintainers' corrections to the analysis.
    pub(super) async fn known(&self, report: ReportId, analysis: &mut Analysis) -> sqlx::Result<Vec<Known>> {
        let mut firsts: Vec<&Finding> = Vec::new();
        for finding in analysis.findings.iter().filter(|finding| !finding.noise) {
            if firsts.iter().all(|first| first.fingerprint != finding.fingerprint) {
                firsts.push(finding);
            }
        }
        if firsts.is_empty() {
            return Ok(Vec::new());
        }
        let fingerprints: Vec<_> = firsts.iter().map(|finding| finding.fingerprint.as_str()).collect();
        let memberships = self.database.memberships(report, &fingerprints).await?;
        firsts.truncate(MATCHED_FINDINGS);
        let fixes = self.database.fixes(&firsts).await?;
        let mut fixes: Vec<_> = fingerprints.into_iter().map(str::to_owned).zip(fixes).collect();

        let terraform = analysis.terraform.as_ref().and_then(|release| release.version.as_deref());
        let known = memberships.into_iter().map(|membership| {
            let decisions = membership.decisions;
            let mut own_key = None;
            for finding in analysis
                .findings
                .iter_mut()
                .filter(|finding| finding.fingerprint.as_str() == membership.fingerprint)
            {
                finding.correct(decisions.corrected_cause, decisions.corrected_owner);
                let is_cores = finding.owner == Owner::Core || finding.provider.is_none();
                own_key =
                    version::key_of(if is_cores { terraform } else { finding.provider_version.as_deref() });
            }
            let own_fixes = fixes.extract_if(.., |(fingerprint, _)| *fingerprint == membership.fingerprint);
            Known {
                group_id: membership.group,
                is_corrected: decisions.corrected_cause.is_some() || decisions.corrected_owner.is_some(),
                should_upgrade: own_key
                    .zip(version::key_of(decisions.fixed_in.as_deref()))
                    .map(|(own, fixed)| own < fixed),
                fixed_in: decisions.fixed_in,
                workaround: decisions.workaround,
                issues: membership.public_issues,
                may_be_fixed_in: own_fixes.flat_map(|(_, fixes)| fixes).collect(),
                fingerprint: membership.fingerprint,
            }
        });
        Ok(known.collect())
    }
}
