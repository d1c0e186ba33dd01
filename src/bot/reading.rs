//! From an issue and its comments to a report, and to what anyone may be told of it.

use std::collections::BTreeSet;

use super::Bot;
use super::comment::MARKER;
use super::forge::{Comment, Issue, Repo};
use super::links::{self, FetchError};
use crate::analysis::{Analysis, Cause, Confidence, Finding, Kind, Missing, Verdict, VerdictFinding};
use crate::intake::Spool;
use crate::redact::SecretKind;
use crate::store::ReportId;
use crate::store::threads::Thread;
use crate::triage::{Caller, Known, Mirrored, ReportView};

const MAX_LINKS: usize = 10;
/// With their files, they have to fit into one report.
const MAX_POSTS: usize = 60;
const MAX_LINKED_REPORTS: usize = 5;
/// What the names of the parts start with that are not by the issue's author.
const BY_OTHERS: &str = "comment by someone else";
/// Passwords are left out: those in examples are rarely real.
const CREDENTIALS: [SecretKind; 3] = [SecretKind::PrivateKey, SecretKind::CloudKey, SecretKind::Token];

/// What a stranger sees of a thread's report, and of the reports that the thread links to.
pub struct Diagnosis {
    pub view: ReportView,
    pub linked: Vec<ReportView>,
}

impl Diagnosis {
    fn analyses(&self) -> impl Iterator<Item = &Analysis> {
        std::iter::once(&self.view).chain(&self.linked).filter_map(|view| view.analysis.as_ref())
    }

    fn is_by_others(&self, finding: &Finding) -> bool {
        let is_theirs = |part: usize| {
            self.view.parts.iter().any(|own| {
                own.number.index() == part
                    && own.name.as_ref().is_some_and(|name| name.starts_with(BY_OTHERS))
            })
        };
        !finding.evidence.is_empty() && finding.evidence.iter().all(|evidence| is_theirs(evidence.part))
    }

    /// Those of the issue's author, or else everyone's; and those that are other bugs than the author's.
    pub fn findings(&self) -> (Vec<&Finding>, Vec<&Finding>) {
        let is_error = |finding: &&Finding| finding.kind != Kind::ToleratedInconsistency;
        let in_thread = self.view.analysis.iter().flat_map(|analysis| &analysis.findings).filter(is_error);
        let (mut others, mut own): (Vec<_>, Vec<_>) =
            in_thread.partition(|finding| self.is_by_others(finding));
        own.extend(
            self.linked
                .iter()
                .filter_map(|view| view.analysis.as_ref())
                .flat_map(|analysis| &analysis.findings)
                .filter(is_error),
        );
        own.sort_by_key(|finding| finding.cause == Cause::Undetermined);
        if own.first().is_none_or(|finding| finding.cause == Cause::Undetermined)
            && self.verdicts().is_empty()
        {
            own.append(&mut others);
            own.sort_by_key(|finding| finding.cause == Cause::Undetermined);
        }
        let group = |finding: &Finding| self.known(finding).map(|known| known.group_id);
        others.retain(|other| {
            other.cause != Cause::Undetermined
                && !own.is_empty()
                && own.iter().all(|finding| group(finding) != group(other))
        });
        let mut seen = BTreeSet::new();
        own.retain(|finding| seen.insert(&finding.fingerprint));
        others.retain(|finding| seen.insert(&finding.fingerprint));
        (own, others)
    }

    pub fn verdicts(&self) -> Vec<&VerdictFinding> {
        let verdicts = std::iter::once(&self.view).chain(&self.linked).flat_map(|view| &view.verdicts);
        let mut findings: Vec<_> = verdicts
            .flat_map(|verdict| &verdict.findings)
            .filter(|finding| finding.kind != Kind::ToleratedInconsistency)
            .collect();
        findings.dedup();
        findings
    }

    pub fn known(&self, finding: &Finding) -> Option<&Known> {
        let mut all = std::iter::once(&self.view).chain(&self.linked).flat_map(|view| &view.known);
        all.find(|known| known.fingerprint == finding.fingerprint.as_str())
    }

    pub fn provider(&self) -> Option<&str> {
        self.analyses().find_map(|analysis| analysis.subject.provider.as_deref())
    }

    /// What no part supplies. A ciphertext without a finding may be the trace or the configuration.
    pub fn missing(&self) -> Vec<Missing> {
        let views = || std::iter::once(&self.view).chain(&self.linked);
        let has_findings = |view: &&ReportView| {
            view.analysis.iter().any(|analysis| !analysis.findings.is_empty())
                || view.verdicts.iter().any(|verdict| !verdict.findings.is_empty())
        };
        let lists: Vec<_> = views()
            .filter(has_findings)
            .map(|view| Verdict::still_missing(view.analysis.as_ref(), &view.verdicts))
            .collect();
        // What someone else's bug needs is not the author's to supply.
        let (own, others) = self.findings();
        let needs = |cause: Cause, missing: &Missing| {
            cause == Cause::Undetermined || cause.rule().needs.contains(missing)
        };
        let causes: Vec<_> = own
            .iter()
            .map(|finding| finding.cause)
            .chain(self.verdicts().iter().map(|verdict| verdict.cause))
            .collect();
        let is_needed =
            |missing: &Missing| others.is_empty() || causes.iter().any(|&cause| needs(cause, missing));
        let first = lists.first().into_iter().flatten().copied();
        first
            .filter(|missing| is_needed(missing) && lists.iter().all(|list| list.contains(missing)))
            .collect()
    }

    /// The findings by which the issue can be another's twin.
    pub fn certain_fingerprints(&self) -> Vec<&str> {
        let is_certain = |finding: &&Finding| {
            finding.cause != Cause::Undetermined && finding.confidence != Confidence::Low
        };
        self.findings().0.into_iter().filter(is_certain).map(|finding| finding.fingerprint.as_str()).collect()
    }
}

impl Bot {
    /// Brings the thread's report up to date. `comments` are without the bot's own.
    pub(super) async fn read(
        &self,
        repo: &Repo<'_>,
        thread: &mut Thread,
        issue: &Issue,
        comments: &[&Comment],
        is_public: bool,
    ) -> anyhow::Result<Diagnosis> {
        let is_from_person = |comment: &&Comment| {
            !comment.body().starts_with(MARKER)
                && comment.user.as_ref().is_none_or(|user| user.r#type != "Bot")
        };
        let mut posts: Vec<_> =
            std::iter::once(&issue.post).chain(comments.iter().copied().filter(is_from_person)).collect();
        if posts.len() > MAX_POSTS {
            posts.drain(MAX_POSTS / 2..posts.len() - MAX_POSTS / 2);
        }
        let content: Vec<_> =
            posts.iter().map(|post| (post.id, post.body(), post.assets().collect::<Vec<_>>())).collect();
        let hash = Some(self.service.keys.sealing.keyed_hash(&serde_json::to_vec(&(&issue.title, content))?));
        let id = match thread.report_id.filter(|_| thread.memory.content_hash == hash) {
            Some(id) => id,
            None => self.service.mirror(thread, self.gather(repo, thread, issue, &posts).await?).await?,
        };
        let view = self
            .service
            .view(id, &Caller::Stranger)
            .await?
            .ok_or_else(|| anyhow::anyhow!("the report was deleted meanwhile"))?;
        // A placeholder in the thread is no credential, although it is counted as removed.
        let is_exposed =
            |kind: &SecretKind| !posts.iter().any(|post| post.body().contains(&format!("«{kind}-")));
        thread.has_credential = view
            .analysis
            .iter()
            .flat_map(|analysis| analysis.redactions.keys())
            .any(|kind| CREDENTIALS.contains(kind) && is_exposed(kind));
        (thread.report_id, thread.updated_at) = (Some(id), Some(issue.updated_at));
        (thread.memory.content_hash, thread.memory.url) = (hash, Some(issue.html_url.replace('\0', "")));

        let diagnosis = Diagnosis { view, linked: self.linked_reports(repo, issue, &posts, id).await? };
        let url = thread.memory.url.as_deref().unwrap_or_default();
        self.service
            .database
            .link_thread(id, url, is_public, issue.is_open(), &diagnosis.certain_fingerprints())
            .await?;
        self.service.database.remember(thread).await?;
        Ok(diagnosis)
    }

    async fn gather(
        &self,
        repo: &Repo<'_>,
        thread: &Thread,
        issue: &Issue,
        posts: &[&Comment],
    ) -> anyhow::Result<Mirrored> {
        let mut mirrored = Mirrored {
            title: issue.title.clone(),
            created_at: issue.created_at,
            sources: Vec::new(),
            notices: Vec::new(),
        };
        let mut fetched = Vec::new();
        for (index, post) in posts.iter().enumerate() {
            let name = match index {
                0 => "issue".to_owned(),
                _ if post.author() == issue.post.author() => format!("comment by the author ({index})"),
                _ => format!("{BY_OTHERS} ({index})"),
            };
            mirrored.sources.push((name.clone(), Spool::of(&mut post.body().as_bytes())?));
            for link in self.forge.links(post) {
                if fetched.len() == MAX_LINKS || fetched.contains(&link) {
                    continue;
                }
                match link.fetch(repo).await {
                    Ok(files) => mirrored
                        .sources
                        .extend(files.into_iter().map(|file| (format!("{name}: a linked file"), file))),
                    // A file that stays out of reach must not hold up the rest for good.
                    Err(FetchError::Forge(error)) if error.may_pass() && (1..3).contains(&thread.tries) => {
                        return Err(error.into());
                    }
                    Err(error) => mirrored
                        .notices
                        .push(format!("A file that is linked in the {name} was left out: {error}.")),
                }
                fetched.push(link);
            }
        }
        Ok(mirrored)
    }

    /// Those that the issue's author or a maintainer links to.
    async fn linked_reports(
        &self,
        repo: &Repo<'_>,
        issue: &Issue,
        posts: &[&Comment],
        own: ReportId,
    ) -> anyhow::Result<Vec<ReportView>> {
        let prefix = format!("{}/reports/", self.base_url);
        let id_in =
            |url: reqwest::Url| url.as_str().strip_prefix(&prefix)?.get(..36)?.parse::<ReportId>().ok();
        let links = posts
            .iter()
            .flat_map(|&post| links::urls(post.body()).filter_map(id_in).map(move |id| (post, id)));
        let links: Vec<_> = links.filter(|&(_, id)| id != own).take(MAX_LINKED_REPORTS).collect();
        let mut views = Vec::new();
        for (post, id) in links {
            let Some(user) = &post.user else { continue };
            if post.author() == issue.post.author() || repo.may_write(user).await? {
                views.extend(self.service.view(id, &Caller::Stranger).await?);
            }
        }
        Ok(views)
    }
}
