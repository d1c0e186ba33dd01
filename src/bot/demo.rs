//! Fills a new installation with the made-up issues in `examples/demo/`, as an import and a dry run would.

use std::path::Path;

use anyhow::Context;
use chrono::{TimeDelta, Utc};
use serde::Deserialize;
use serde_json::json;

use super::Bot;
use crate::domain::groups::Change;
use crate::domain::threads::{RepositoryName, ThreadId};
use crate::forge::Issue;
use crate::service::reports::examples;

#[derive(Deserialize)]
struct DemoIssue {
    provider: String,
    number: i64,
    hours_ago: i64,
    title: String,
    body: String,
    /// The example whose text follows the body.
    example: Option<String>,
    #[serde(default)]
    is_closed: bool,
    /// What a maintainer has decided about its bug.
    decision: Option<Change>,
}

impl DemoIssue {
    fn repository(&self) -> anyhow::Result<RepositoryName> {
        format!("example/terraform-provider-{}", self.provider).parse().map_err(anyhow::Error::msg)
    }

    fn as_on_the_forge(&self) -> anyhow::Result<Issue> {
        let example = self
            .example
            .as_deref()
            .map(|name| examples::text(name).context("no such example"))
            .transpose()?;
        let body =
            format!("{}{}", self.body, example.map(|text| format!("\n\n```\n{text}```")).unwrap_or_default());
        let opened_at = Utc::now() - TimeDelta::hours(self.hours_ago);
        Ok(serde_json::from_value(json!({
            "number": self.number, "title": self.title, "body": body, "created_at": opened_at, "updated_at": opened_at,
            "state": if self.is_closed { "closed" } else { "open" },
            "html_url": format!("https://example.com/{}/issues/{}", self.repository()?, self.number),
        }))?)
    }
}

impl Bot {
    /// Loads the demo. The example provider's repository is made in `folder`.
    pub async fn fill_demo(&self, folder: &Path) -> anyhow::Result<()> {
        match self.service.connect_example_source(folder).await {
            Ok(provider) => self.fetch_source(&provider).await?,
            Err(error) => eprintln!("tftriage: the demo has no provider's source, since {error}"),
        }
        let issues: Vec<DemoIssue> = serde_json::from_slice(&examples::demo_issues())?;
        for issue in issues {
            self.load_demo_issue(issue).await?;
        }
        self.service.submit_examples().await
    }

    async fn load_demo_issue(&self, demo: DemoIssue) -> anyhow::Result<()> {
        let (name, issue) = (demo.repository()?, demo.as_on_the_forge()?);
        self.service.record_repository(&name, false).await?;
        let repository = self.service.repository(&name).await?.context("the repository is gone")?;
        let client = self.forge.repo(name.clone());
        let read = async || {
            self.import_issue(&client, &repository, &issue, &[]).await?.context("the report is gone")
        };
        if let Some(change) = demo.decision {
            let diagnosis = read().await?;
            let finding = diagnosis.main_finding().context("a decision needs an error")?;
            self.service.decide_on_finding(&finding, change, "demo").await?;
        }
        let diagnosis = read().await?;
        let mut thread = self.service.ensure_thread(&ThreadId::new(&name, issue.number)).await?;
        self.compose(diagnosis, &repository, &mut thread, true).await
    }
}
