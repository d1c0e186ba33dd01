//! Adds to a report what is known about its bugs: their groups, fixes and workarounds.

use rustc_hash::{FxHashMap, FxHashSet};
use tftriage_engine::model::version;
use tftriage_engine::{Analysis, Product};

use super::view::ReportView;
use crate::domain::changelogs::Fix;
use crate::domain::groups::{KnownBug, Membership};
use crate::domain::release::ProductName;
use crate::service::Service;

/// The number of a report's findings that are looked up in changelogs.
const MATCHED_FINDINGS: usize = 20;

impl Service {
    /// Fills in `known` of each view, and applies maintainers' corrections to its analysis.
    pub(super) async fn add_known_bugs(&self, views: &mut [ReportView]) -> sqlx::Result<()> {
        let (mut firsts, mut matched) = (Vec::new(), Vec::new());
        for view in &*views {
            let mut seen = FxHashSet::default();
            let findings = view.analysis.iter().flat_map(|analysis| &analysis.findings);
            let own: Vec<_> =
                findings.filter(|finding| !finding.noise && seen.insert(&finding.fingerprint)).collect();
            matched.extend(own.iter().take(MATCHED_FINDINGS).map(|&finding| (view.id, finding)));
            firsts.extend(own.iter().map(|finding| (view.id, &finding.fingerprint)));
            let further = own.iter().flat_map(|finding| finding.other_fingerprints.keys());
            firsts.extend(
                further
                    .filter(|&fingerprint| seen.insert(fingerprint))
                    .map(|fingerprint| (view.id, fingerprint)),
            );
        }
        if firsts.is_empty() {
            return Ok(());
        }
        let memberships = self.database.memberships(&firsts).await?;
        let (keys, matched): (Vec<_>, Vec<_>) = matched
            .into_iter()
            .map(|(report, finding)| ((report, finding.fingerprint.as_str().to_owned()), finding))
            .unzip();
        let mut fixes: FxHashMap<_, _> = keys.into_iter().zip(self.database.fixes(&matched).await?).collect();

        for membership in memberships {
            let view = views.iter_mut().find(|view| view.id == membership.report);
            if let Some(ReportView { id, analysis: Some(analysis), known, .. }) = view {
                let fixes = fixes.remove(&(*id, membership.fingerprint.clone())).unwrap_or_default();
                known.push(apply_decisions(membership, fixes, analysis));
            }
        }
        Ok(())
    }
}

fn apply_decisions(membership: Membership, fixes: Vec<Fix>, analysis: &mut Analysis) -> KnownBug {
    let Membership { fingerprint, group, decisions, public_issues, .. } = membership;
    let terraform = analysis.terraform.as_ref().and_then(|release| release.version.as_deref());
    let product = analysis.terraform.as_ref().map_or(Product::Terraform, |release| release.product);
    let mut own_key = None;
    for finding in analysis.findings.iter_mut().filter(|finding| finding.has_fingerprint(&fingerprint)) {
        // A correction in the group of a further attribute says nothing about the first.
        if finding.fingerprint.as_str() == fingerprint {
            finding.correct(decisions.corrected_cause, decisions.corrected_owner, product);
        }
        let fixed = decisions.fixed_product.clone().unwrap_or_else(|| ProductName::to_fix(finding));
        own_key =
            version::key_of(if fixed.is_core() { terraform } else { finding.version_of(fixed.as_str()) });
    }
    let fixed_key = version::key_of(decisions.fixed_in.as_deref());
    KnownBug {
        fingerprint,
        group_id: group,
        is_corrected: decisions.corrected_cause.is_some() || decisions.corrected_owner.is_some(),
        should_upgrade: own_key.zip(fixed_key).map(|(own, fixed)| own < fixed),
        fixed_in: decisions.fixed_in,
        fixed_product: decisions.fixed_product,
        workaround: decisions.workaround,
        issues: public_issues,
        may_be_fixed_in: fixes,
    }
}
