//! From an issue and its comments to a report.

use tftriage_engine::redact::SecretKind;
use tftriage_intake::Spool;

use super::Bot;
use super::comment::MARKER;
use super::diagnosis::{BY_OTHERS, Diagnosis};
use super::links::{self, FetchError};
use crate::domain::ReportId;
use crate::domain::access::Caller;
use crate::forge::{Comment, ForgeError, Issue, Repo};
use crate::service::Mirrored;
use crate::service::reports::view::ReportView;
use crate::store::threads::Thread;

const MAX_LINKS: usize = 10;
/// With their files, they have to fit into one report.
const MAX_POSTS: usize = 60;
const MAX_LINKED_REPORTS: usize = 5;
/// Passwords are left out: those in examples are rarely real.
const CREDENTIALS: [SecretKind; 3] = [SecretKind::PrivateKey, SecretKind::CloudKey, SecretKind::Token];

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
            None => {
                let (id, exposed) =
                    self.service.mirror(thread, self.gather(repo, thread, issue, &posts).await?).await?;
                let count = CREDENTIALS.iter().filter_map(|kind| exposed.get(kind)).sum();
                // Editing a key out does not make it secret again, so only a maintainer takes the flag down.
                if std::mem::replace(&mut thread.memory.credential_count, count) < count {
                    self.service.database.flag_credential(&thread.repository, thread.number, true).await?;
                    thread.has_credential = true;
                }
                id
            }
        };
        let url = issue.html_url.replace('\0', "");
        if thread.memory.url.as_ref().is_some_and(|former| *former != url) {
            // Under its former address, it would be its own twin.
            self.service.database.link_thread(id, &url, is_public, issue.is_open(), &[]).await?;
        }
        let view = self.public_view(id).await?;
        let view = view.ok_or_else(|| anyhow::anyhow!("the report was deleted meanwhile"))?;
        let diagnosis =
            Diagnosis { view, linked: self.linked_reports(repo, thread, issue, &posts, id).await? };
        let fingerprints = diagnosis.certain_fingerprints();
        self.service.database.link_thread(id, &url, is_public, issue.is_open(), &fingerprints).await?;

        thread.report_id = Some(id);
        (thread.memory.content_hash, thread.memory.url) = (hash, Some(url));
        thread.memory.read_as_of = Some(issue.updated_at);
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
        // A 404 may pass too. It is waited out where it could cost the report a file that it has.
        let may_pass = |error: &ForgeError| error.may_pass() || error.is_gone() && thread.report_id.is_some();
        let mut fetched = Vec::new();
        for (index, post) in posts.iter().enumerate() {
            let name = match index {
                0 => "issue".to_owned(),
                _ if post.author() == issue.post.author() => format!("comment by the author ({index})"),
                _ => format!("{BY_OTHERS} ({index})"),
            };
            mirrored.sources.push((name.clone(), Spool::from_reader(&mut post.body().as_bytes())?));
            for link in self.forge.links(post) {
                if fetched.len() == MAX_LINKS || fetched.contains(&link) {
                    continue;
                }
                match link.fetch(repo).await {
                    Ok(files) => mirrored
                        .sources
                        .extend(files.into_iter().map(|file| (format!("{name}: a linked file"), file))),
                    // A file that stays out of reach must not hold up the rest for good.
                    Err(FetchError::Forge(error)) if may_pass(&error) && (1..3).contains(&thread.tries) => {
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
        thread: &Thread,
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
        // They are recorded before they are read, so that no later change to one is missed.
        let ids: Vec<_> = links.iter().map(|&(_, id)| id).collect();
        self.service.database.set_linked_reports(thread, &ids).await?;
        let mut views = Vec::new();
        for (post, id) in links {
            let Some(user) = &post.user else { continue };
            if post.author() == issue.post.author() || repo.may_write(user).await? == Some(true) {
                views.extend(self.public_view(id).await?);
            }
        }
        Ok(views)
    }

    /// What a stranger sees of a report. An older one is cleaned first, since the bot may quote it in public.
    async fn public_view(&self, id: ReportId) -> anyhow::Result<Option<ReportView>> {
        self.service.reanalyse(id).await?;
        self.service.view(id, &Caller::Stranger).await
    }
}
