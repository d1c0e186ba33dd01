//! A stand-in for GitHub's API, with one repository. It refuses what GitHub is documented to refuse.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use aws_lc_rs::hmac;
use axum::response::{IntoResponse, Response};
use chrono::Utc;
use reqwest::Method;
use serde_json::{Value, json};

use super::stub::{self, Call, fields, reply};
use super::{ADMIN, Answer, Server, eventually, items, string};

pub const REPOSITORY: &str = "acme/terraform-provider-acme";
pub const SECRET: &str = "secret-for-tests";
const TOKEN: &str = "github-token-for-tests";
/// Small, so that every list has several pages.
const PAGE: usize = 2;

type Hook = Box<dyn FnMut(&Call, &mut Data) -> Option<Response> + Send>;

#[derive(Default)]
pub struct Data {
    pub url: String,
    pub issues: BTreeMap<u64, Value>,
    /// Each with its issue's number.
    pub comments: Vec<(u64, Value)>,
    pub valid_tokens: Vec<String>,
    /// Each as its method, path and token.
    pub calls: Vec<(String, Instant)>,
    pub is_private: bool,
    last_id: u64,
}

#[derive(Clone)]
pub struct GitHub {
    data: Arc<Mutex<Data>>,
    hook: Arc<Mutex<Option<Hook>>>,
}

fn user(login: &str) -> Value {
    json!({ "login": login, "id": login.bytes().map(u64::from).sum::<u64>(), "type": if login.ends_with("[bot]") { "Bot" } else { "User" } })
}

impl GitHub {
    pub fn start() -> Self {
        let github = Self { data: Arc::default(), hook: Arc::default() };
        let shared = github.clone();
        let url = stub::serve(move |call| {
            let mut data = shared.data();
            data.calls.push((
                format!("{} {} {}", call.method, call.uri.path(), call.header("authorization")),
                Instant::now(),
            ));
            let hooked = shared.hook.lock().unwrap().as_mut().and_then(|hook| hook(&call, &mut data));
            hooked.unwrap_or_else(|| data.answer(&call))
        });
        *github.data() = Data { url, valid_tokens: vec![TOKEN.to_owned()], ..Data::default() };
        github
    }

    pub fn data(&self) -> MutexGuard<'_, Data> {
        self.data.lock().unwrap()
    }

    /// Sees each call first, and may answer it.
    pub fn hook(&self, hook: impl FnMut(&Call, &mut Data) -> Option<Response> + Send + 'static) {
        *self.hook.lock().unwrap() = Some(Box::new(hook));
    }

    pub fn api_url(&self) -> String {
        format!("{}/api/v3", self.data().url)
    }

    /// A service with this one's token and secret.
    pub fn server(&self) -> Server {
        self.with_settings(Server::with)
    }

    pub fn with_settings(&self, start: impl FnOnce(&[(&str, &str)]) -> Server) -> Server {
        start(&[
            ("TFTRIAGE_GITHUB_API_URL", &self.api_url()),
            ("TFTRIAGE_GITHUB_TOKEN", TOKEN),
            ("TFTRIAGE_WEBHOOK_SECRET", SECRET),
        ])
    }

    pub fn open(&self, body: &str) -> u64 {
        let mut data = self.data();
        let number = data.issues.keys().max().map_or(1, |last| last + 1);
        let issue = json!({
            "id": number, "number": number, "title": "It fails", "body": body, "state": "open", "locked": false, "labels": [], "comments": 0,
            "user": user("reporter"), "html_url": format!("{}/{REPOSITORY}/issues/{number}", data.url),
            "created_at": format!("2026-01-{number:02}T00:00:00Z"), "updated_at": Utc::now(),
        });
        data.issues.insert(number, issue);
        number
    }

    pub fn open_titled(&self, title: &str, body: &str) -> u64 {
        let number = self.open(body);
        self.set(number, "title", json!(title));
        number
    }

    pub fn comment(&self, number: u64, login: &str, body: &str) {
        self.data().add_comment(number, login, body);
    }

    pub fn set(&self, number: u64, field: &str, value: Value) {
        self.data().issues.get_mut(&number).unwrap()[field] = value;
    }

    pub fn payload(&self, number: u64) -> Value {
        json!({ "action": "edited", "issue": { "number": number }, "repository": { "full_name": REPOSITORY, "private": self.data().is_private } })
    }

    /// Delivers an event about an issue, and waits until the bot has nothing left to do.
    pub fn notify(&self, server: &Server, number: u64) {
        deliver(server, SECRET, &self.payload(number)).expect(202);
        settle(server);
    }

    pub fn bots_comments(&self, number: u64) -> Vec<String> {
        let data = self.data();
        let own = data.comments.iter().filter(|(issue, comment)| {
            *issue == number && string(&comment["user"]["login"]).starts_with("triage")
        });
        own.map(|(_, comment)| string(&comment["body"]).to_owned()).collect()
    }

    pub fn labels(&self, number: u64) -> Vec<String> {
        let mut names: Vec<_> = items(&self.data().issues[&number]["labels"])
            .iter()
            .map(|label| string(&label["name"]).to_owned())
            .collect();
        names.sort();
        names
    }

    pub fn writes(&self) -> usize {
        self.data()
            .calls
            .iter()
            .filter(|(call, _)| !call.starts_with("GET") && call.contains("/repos/"))
            .count()
    }
}

pub fn deliver(server: &Server, secret: &str, payload: &Value) -> Answer {
    let body = payload.to_string();
    let signature = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()), body.as_bytes());
    let request = server
        .request(Method::POST, "/webhooks/github")
        .header("x-hub-signature-256", format!("sha256={}", hex::encode(signature)));
    Answer::of(
        request.header("x-github-event", "issues").header("x-github-delivery", "always-the-same").body(body),
    )
}

/// Sets the stand-in's repository up, as an admin would on the bot's page.
pub fn configure(server: &Server, mode: &str, extras: &[&str]) {
    let mut form = vec![("repository", REPOSITORY), ("mode", mode)];
    form.extend(extras.iter().map(|&extra| ("extra", extra)));
    Answer::of(server.request(Method::POST, "/bot/repositories").bearer_auth(ADMIN).form(&form)).expect(303);
}

/// Waits until every issue's triage is current, and returns each queue that is not empty with its issues.
pub fn inbox(server: &Server) -> Value {
    eventually("the triage", || {
        server.sql("SELECT repository FROM issues WHERE triaged_revision < revision").is_empty().then_some(())
    });
    let mut queues = json!({});
    for tally in items(&server.get_as(ADMIN, "/api/v1/inbox").expect(200).json()["items"]) {
        let name = string(&tally["queue"]);
        let issues = server.get_as(ADMIN, &format!("/api/v1/inbox/{name}")).expect(200).json();
        let line = |issue: &Value| format!("#{} {}", issue["number"], string(&issue["key"]));
        let lines: Vec<_> = items(&issues["items"]).iter().map(line).collect();
        if !lines.is_empty() {
            queues[name] = json!(lines);
        }
    }
    queues
}

pub fn settle(server: &Server) {
    eventually("the bot", || {
        server
            .sql("SELECT lane FROM jobs WHERE kind = 'visit_thread' AND due_at IS NOT NULL")
            .is_empty()
            .then_some(())
    });
}

impl Data {
    fn add_comment(&mut self, number: u64, login: &str, body: &str) -> Value {
        self.last_id += 1;
        let comment = json!({ "id": self.last_id, "body": body, "user": user(login) });
        self.comments.push((number, comment.clone()));
        let issue = self.issues.get_mut(&number).unwrap();
        (issue["comments"], issue["updated_at"]) =
            (json!(issue["comments"].as_u64().unwrap() + 1), json!(Utc::now()));
        comment
    }

    pub fn answer(&mut self, call: &Call) -> Response {
        let token = call.header("authorization").trim_start_matches("Bearer ");
        if !self.valid_tokens.iter().any(|valid| valid == token) {
            return reply(401, json!({ "message": "Bad credentials" }));
        }
        let login = if token == TOKEN { "triage" } else { "triage[bot]" };
        let path =
            call.uri.path().trim_start_matches("/api/v3/").replace(&format!("repos/{REPOSITORY}"), "repo");
        let path: Vec<_> = path.split('/').collect();
        let number = path.get(2).and_then(|number| number.parse().ok()).unwrap_or_default();
        let body: Value = serde_json::from_slice(&call.body).unwrap_or_default();
        if number > 0 && !self.issues.contains_key(&number) {
            return reply(410, json!({ "message": "This issue was deleted" }));
        }
        match (call.method.as_str(), &path[..]) {
            ("GET", ["user"]) if token == TOKEN => reply(200, user(login)),
            ("GET", ["user"]) => reply(403, json!({ "message": "Resource not accessible by integration" })),
            ("GET", ["repo"]) => reply(200, json!({ "id": 1, "private": self.is_private })),
            ("GET", ["repo", "collaborators", login, "permission"]) => {
                reply(200, json!({ "permission": if *login == "maintainer" { "write" } else { "read" } }))
            }
            ("GET", ["repo", "issues"]) => self.page(call, self.issues.values().rev().cloned().collect()),
            ("GET", ["repo", "issues", _]) => reply(200, self.issues[&number].clone()),
            ("GET", ["repo", "issues", _, "comments"]) => self.page(
                call,
                self.comments
                    .iter()
                    .filter(|(issue, _)| *issue == number)
                    .map(|(_, comment)| comment.clone())
                    .collect(),
            ),
            ("POST", ["repo", "issues", _, "comments"]) => {
                reply(201, self.add_comment(number, login, string(&body["body"])))
            }
            ("PATCH", ["repo", "issues", "comments", id]) => {
                let (_, comment) = self
                    .comments
                    .iter_mut()
                    .find(|(_, comment)| comment["id"] == id.parse::<u64>().unwrap())
                    .unwrap();
                comment["body"] = body["body"].clone();
                reply(200, comment.clone())
            }
            (method @ ("POST" | "DELETE"), ["repo", "issues", _, "labels", name @ ..]) => {
                let labels = self.issues.get_mut(&number).unwrap()["labels"].as_array_mut().unwrap();
                match method {
                    "POST" if items(&body["labels"]).is_empty() => labels.clear(),
                    "POST" => {
                        labels.extend(items(&body["labels"]).iter().map(|name| json!({ "name": name })))
                    }
                    _ => labels.retain(|label| {
                        label["name"] != *percent_encoding::percent_decode_str(name[0]).decode_utf8_lossy()
                    }),
                }
                reply(200, json!(labels))
            }
            _ => reply(404, json!({ "message": "Not Found" })),
        }
    }

    fn page(&self, call: &Call, all: Vec<Value>) -> Response {
        let page: usize =
            fields(call.uri.query().unwrap_or_default()).get("page").map_or(1, |page| page.parse().unwrap());
        let next = (all.len() > page * PAGE).then(|| {
            ("link", format!("<{}/api/v3/repositories/1/x?page={}>; rel=\"next\"", self.url, page + 1))
        });
        (
            axum::response::AppendHeaders(next),
            axum::Json(all.chunks(PAGE).nth(page - 1).unwrap_or_default().to_vec()),
        )
            .into_response()
    }
}
