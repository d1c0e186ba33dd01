//! Turns an issue and its comments into a report, and that into a diagnosis.

use anyhow::Context;
use reqwest::Url;
use tftriage_intake::Spool;

use super::Bot;
use super::comment::MARKER;
use super::diagnosis::Diagnosis;
use crate::domain::ReportId;
use crate::domain::reports::Authorship;
use crate::domain::threads::{IssueLink, Repository, Thread};
use crate::forge::links::{self, FetchError};
use crate::forge::{Comment, ForgeError, Issue, RepoClient, User};
use crate::service::reports::view::ReportView;
use crate::service::threads::mirror::{ThreadContent, ThreadSource};

const MAX_LINKS: usize = 10;
/// The number of posts that are read. With their files, they have to fit into one report.
const MAX_POSTS: usize = 60;
const MAX_LINKED_REPORTS: usize = 5;

/// An issue with its comments as the forge shows them now, and the client that fetched them.
pub(super) struct Discussion<'d> {
    pub client: &'d RepoClient<'d>,
    pub repository: &'d Repository,
    pub issue: &'d Issue,
    /// The comments, without the bot's own.
    pub comments: Vec<&'d Comment>,
    /// Whether a linked file that is out of reach for now is an error. If not, it is left out with a notice.
    pub waits_for_files: bool,
}

impl<'d> Discussion<'d> {
    /// An import goes on without a file that is out of reach.
    pub fn imported(
        client: &'d RepoClient<'d>,
        repository: &'d Repository,
        issue: &'d Issue,
        comments: &'d [Comment],
    ) -> Self {
        Self { client, repository, issue, comments: comments.iter().collect(), waits_for_files: false }
    }

    /// Returns the issue's text and the comments by people. A long thread loses its middle.
    fn posts(&self) -> Vec<&Comment> {
        let is_from_person = |comment: &&Comment| {
            !comment.body().starts_with(MARKER) && !comment.user.as_ref().is_some_and(User::is_bot)
        };
        let mut posts = vec![&self.issue.post];
        posts.extend(self.comments.iter().copied().filter(is_from_person));
        if posts.len() > MAX_POSTS {
            posts.drain(MAX_POSTS / 2..posts.len() - MAX_POSTS / 2);
        }
        posts
    }

    fn authorship(&self, post: &Comment) -> Authorship {
        if post.author() == self.issue.post.author() { Authorship::Reporter } else { Authorship::SomeoneElse }
    }
}

impl Bot {
    /// Brings a thread's report and its links to groups up to date, and returns what anyone may be told of it.
    pub(super) async fn read_thread(
        &self,
        discussion: &Discussion<'_>,
        thread: &mut Thread,
    ) -> anyhow::Result<Diagnosis> {
        let issue = discussion.issue;
        let hash = Some(self.content_hash(discussion)?);
        let id = match thread.report_id {
            Some(id) if thread.state.content_hash == hash => id,
            _ => {
                let content = self.fetch_content(discussion, thread).await?;
                self.service.mirror_thread(thread, content).await?
            }
        };
        let url = issue.html_url.replace('\0', "");
        let link =
            IssueLink { url: &url, is_public: !discussion.repository.is_private, is_open: issue.is_open() };
        if thread.state.url.as_ref().is_some_and(|former| *former != url) {
            // Under its former address, the issue would count as a duplicate of itself.
            self.service.link_issue(id, &link, &[]).await?;
        }
        let view = self.service.quotable_view(id).await?.context("the report was deleted meanwhile")?;
        let diagnosis = Diagnosis { view, linked: self.linked_reports(discussion, thread, id).await? };
        self.service.link_issue(id, &link, &diagnosis.certain_fingerprints()).await?;

        thread.report_id = Some(id);
        thread.state.content_hash = hash;
        thread.state.url = Some(url);
        thread.state.read_as_of = Some(issue.updated_at);
        self.service.save_thread(thread).await?;
        self.service.record_issue(id, &thread.id.repository, issue.state(&thread.state)).await?;
        Ok(diagnosis)
    }

    fn content_hash(&self, discussion: &Discussion<'_>) -> serde_json::Result<String> {
        let posts = discussion.posts().into_iter();
        let posts: Vec<_> =
            posts.map(|post| (post.id, post.body(), post.assets().collect::<Vec<_>>())).collect();
        Ok(self.service.keyed_hash(&serde_json::to_vec(&(&discussion.issue.title, posts))?))
    }

    /// Collects the posts, and fetches the files that they link to.
    async fn fetch_content(
        &self,
        discussion: &Discussion<'_>,
        thread: &Thread,
    ) -> anyhow::Result<ThreadContent> {
        // A 404 may pass too. It is waited out where it could cost the report a file that it has.
        let is_worth_waiting_for = |error: &ForgeError| {
            discussion.waits_for_files
                && (error.is_transient() || error.is_gone() && thread.report_id.is_some())
        };
        let (mut sources, mut notices, mut fetched) = (Vec::new(), Vec::new(), Vec::new());
        for (index, post) in discussion.posts().into_iter().enumerate() {
            let authorship = discussion.authorship(post);
            let name = match authorship {
                _ if index == 0 => "issue".to_owned(),
                Authorship::Reporter => format!("comment by the author ({index})"),
                Authorship::SomeoneElse => format!("comment by someone else ({index})"),
            };
            let content = Spool::from_reader(&mut post.body().as_bytes())?;
            if !post.body().trim().is_empty() {
                sources.push(ThreadSource { name: name.clone(), authorship, content });
            }
            for link in self.forge.links_in(post) {
                if fetched.len() == MAX_LINKS || fetched.contains(&link) {
                    continue;
                }
                match link.fetch(discussion.client).await {
                    Ok(files) => sources.extend(files.into_iter().map(|content| ThreadSource {
                        name: format!("{name}: a linked file"),
                        authorship,
                        content,
                    })),
                    // As plain text, so that a limit on gists or files does not pause the visits to all other issues.
                    Err(FetchError::Forge(error)) if is_worth_waiting_for(&error) => {
                        anyhow::bail!("a linked file is out of reach: {error}")
                    }
                    Err(error) => {
                        notices.push(format!("A file that is linked in the {name} was left out: {error}."))
                    }
                }
                fetched.push(link);
            }
        }
        let issue = discussion.issue;
        Ok(ThreadContent { title: issue.title.clone(), created_at: issue.created_at, sources, notices })
    }

    /// Returns the public views of the reports that the issue's author or a maintainer links to.
    async fn linked_reports(
        &self,
        discussion: &Discussion<'_>,
        thread: &Thread,
        own: ReportId,
    ) -> anyhow::Result<Vec<ReportView>> {
        let prefix = format!("{}/reports/", self.base_url);
        let report_id = |url: Url| url.as_str().strip_prefix(&prefix)?.get(..36)?.parse::<ReportId>().ok();
        let links: Vec<_> = discussion
            .posts()
            .into_iter()
            .flat_map(|post| links::urls(post.body()).filter_map(report_id).map(move |id| (post, id)))
            .filter(|&(_, id)| id != own)
            .take(MAX_LINKED_REPORTS)
            .collect();
        // They are recorded before they are read, so that no later change to one is missed.
        let ids: Vec<_> = links.iter().map(|&(_, id)| id).collect();
        self.service.set_linked_reports(&thread.id, &ids).await?;
        let mut views = Vec::new();
        for (post, id) in links {
            let Some(user) = &post.user else { continue };
            if discussion.authorship(post) == Authorship::Reporter
                || discussion.client.has_write_access(user).await? == Some(true)
            {
                views.extend(self.service.quotable_view(id).await?);
            }
        }
        Ok(views)
    }
}
