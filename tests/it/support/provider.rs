//! The example provider as a git repository, which the stand-in for GitHub serves over HTTP.

use std::path::Path;
use std::process::Command;

use axum::http::StatusCode;
use axum::response::IntoResponse;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::github::{GitHub, REPOSITORY};
use super::{ADMIN, Server, eventually, output};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");

pub struct Quarry(TempDir);

/// The report of the bug that release 2.23.2 has.
pub fn report() -> String {
    std::fs::read_to_string(format!("{EXAMPLES}/null-became-empty.txt")).unwrap()
}

impl Quarry {
    pub fn with_the_bug() -> Self {
        let quarry = Self(TempDir::new().unwrap());
        quarry.copy("terraform-provider-quarry");
        quarry.release("Add quarry_team", "v2.23.2");
        quarry
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn release_the_fix(&self) {
        self.copy("quarry-fix");
        self.release("Fix an inconsistent result for the description of a team", "v2.24.0");
    }

    fn copy(&self, folder: &str) {
        output(Command::new("cp").arg("-R").arg(format!("{EXAMPLES}/{folder}/.")).arg(self.path()), b"");
    }

    pub fn release(&self, subject: &str, tag: &str) {
        for arguments in
            [&["init"][..], &["add", "."], &["commit", "-m", subject], &["tag", tag], &["update-server-info"]]
        {
            let mut git = Command::new("git");
            git.current_dir(self.path()).env("GIT_CONFIG_GLOBAL", "/dev/null");
            output(git.args(["-c", "user.name=test", "-c", "user.email="]).args(arguments), b"");
        }
    }

    /// Serves it as the stand-in's repository. While that is private, git needs a valid token.
    pub fn host_on(&self, github: &GitHub) {
        let folder = self.path().join(".git");
        github.hook(move |call, data| {
            let file = call.uri.path().strip_prefix(&format!("/{REPOSITORY}.git/"))?;
            let login =
                |token| format!("Basic {}", BASE64_STANDARD.encode(format!("x-access-token:{token}")));
            if data.is_private
                && !data.valid_tokens.iter().any(|token| call.header("authorization") == login(token))
            {
                return Some((StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic")]).into_response());
            }
            Some(std::fs::read(folder.join(file)).map_err(|_| StatusCode::NOT_FOUND).into_response())
        });
    }
}

/// Connects a provider, and returns its source once that has been fetched.
pub fn connect(server: &Server, provider: &str, repository: &str, may_be_public: bool) -> Value {
    let connection = json!({ "repository": repository, "may_be_public": may_be_public });
    server.call(Method::PUT, &format!("/api/v1/sources/{provider}"), connection).expect(202);
    fetched(server, provider)
}

pub fn fetched(server: &Server, provider: &str) -> Value {
    eventually("the fetch", || {
        let sources = server.get_as(ADMIN, "/api/v1/sources").json()["items"].as_array()?.clone();
        sources.into_iter().find(|source| source["provider"] == provider && source["checked_at"].is_string())
    })
}
