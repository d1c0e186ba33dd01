//! The bot on a real Gitea.

use std::process::{Child, Command, Stdio};

use reqwest::Method;
use reqwest::blocking::multipart::Form;
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::fakes::{Fakes, TWINS, null_became_empty};
use crate::support::github::{inbox, settle};
use crate::support::packing::{self, file};
use crate::support::{
    ADMIN, Answer, Server, eventually, fixtures, free_port, items, output, peer, string, text,
};

const REPO: &str = "/repos/owner/terraform-provider-acme";

struct Gitea {
    url: String,
    process: Option<Child>,
    folder: TempDir,
}

impl Gitea {
    fn start() -> Self {
        let port = free_port();
        let mut gitea =
            Self { url: format!("http://127.0.0.1:{port}"), process: None, folder: TempDir::new().unwrap() };
        let settings = format!(
            "I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true\n[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {port}\nROOT_URL = {}/\nDISABLE_SSH = true\nOFFLINE_MODE = true\n\
             [database]\nDB_TYPE = sqlite3\nSQLITE_JOURNAL_MODE = WAL\nSQLITE_TIMEOUT = 20000\n[security]\nINSTALL_LOCK = true\nPASSWORD_HASH_ALGO = pbkdf2_v1\n\
             [webhook]\nALLOWED_HOST_LIST = loopback\nDELIVER_TIMEOUT = 30\n[api]\nMAX_RESPONSE_ITEMS = 2\n[cron.update_checker]\nENABLED = false\n",
            gitea.url
        );
        std::fs::write(gitea.folder.path().join("app.ini"), settings).unwrap();
        output(gitea.command().arg("migrate"), b"");
        gitea.process =
            Some(gitea.command().arg("web").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        eventually("Gitea", || gitea.request("", Method::GET, "/version").send().ok());
        gitea
    }

    fn command(&self) -> Command {
        let mut command = Command::new(peer("gitea/bin/gitea"));
        command
            .env("HOME", self.folder.path())
            .arg("--work-path")
            .arg(self.folder.path())
            .arg("--config")
            .arg(self.folder.path().join("app.ini"));
        command
    }

    /// Gives the user's token.
    fn user(&self, name: &str) -> String {
        let arguments = format!(
            "admin user create --username {name} --email {name}@example.com --must-change-password=false --access-token --password"
        );
        let printed =
            text(&output(self.command().args(arguments.split(' ')).arg(Fakes::new(1).password()), b""));
        printed.split_whitespace().find(|word| word.len() == 40).unwrap().to_owned()
    }

    fn request(&self, token: &str, method: Method, path: &str) -> RequestBuilder {
        Client::builder()
            .no_proxy()
            .build()
            .unwrap()
            .request(method, format!("{}/api/v1{path}", self.url))
            .bearer_auth(token)
    }

    #[track_caller]
    fn call(&self, token: &str, method: Method, path: &str, body: Value) -> Value {
        let answer = Answer::of(self.request(token, method, path).json(&body));
        assert!(answer.status < 300, "{path}: {}", answer.body);
        serde_json::from_str(&answer.body).unwrap_or_default()
    }
}

impl Drop for Gitea {
    fn drop(&mut self) {
        if let Some(process) = &mut self.process {
            process.kill().and_then(|()| process.wait()).ok();
        }
    }
}

/// With `SCREENSHOTS` set to a folder, the rendered issue is saved there.
#[test]
#[ignore = "needs Gitea"]
fn the_bot_on_gitea() {
    let gitea = Gitea::start();
    let [owner, bot, reporter] = ["owner", "triage", "reporter"].map(|name| gitea.user(name));
    let server = Server::with(&[
        ("TFTRIAGE_GITHUB_API_URL", &format!("{}/api/v1", gitea.url)),
        ("TFTRIAGE_GITHUB_TOKEN", &bot),
        ("TFTRIAGE_WEBHOOK_SECRET", "secret-for-tests"),
    ]);
    gitea.call(&owner, Method::POST, "/user/repos", json!({ "name": "terraform-provider-acme" }));
    gitea.call(
        &owner,
        Method::PUT,
        &format!("{REPO}/collaborators/triage"),
        json!({ "permission": "admin" }),
    );
    let config = json!({ "url": format!("{}/webhooks/github", server.url), "content_type": "form", "secret": "secret-for-tests" });
    gitea.call(
        &owner,
        Method::POST,
        &format!("{REPO}/hooks"),
        json!({ "type": "gitea", "active": true, "events": ["issues", "issue_comment"], "config": config }),
    );

    let open = |body: &str| {
        gitea.call(
            &reporter,
            Method::POST,
            &format!("{REPO}/issues"),
            json!({ "title": "Apply fails", "body": format!("```\n{body}```") }),
        )
    };
    let say = |token: &str, body: &str| {
        gitea.call(token, Method::POST, &format!("{REPO}/issues/1/comments"), json!({ "body": body }))
    };
    let list = |number: u8, what: &str| {
        items(&gitea.call(&owner, Method::GET, &format!("{REPO}/issues/{number}/{what}"), Value::Null))
            .to_vec()
    };
    let labels =
        || list(1, "labels").iter().map(|label| string(&label["name"]).to_owned()).collect::<Vec<_>>();
    let comment_with = |number: u8, words: &str| {
        let own = || {
            list(number, "comments")
                .into_iter()
                .filter(|comment| comment["user"]["login"] == "triage")
                .collect::<Vec<_>>()
        };
        eventually(words, || {
            own().iter().any(|comment| string(&comment["body"]).contains(words)).then_some(())
        });
        settle(&server);
        assert_eq!(own().len(), 1);
        own()[0]["id"].clone()
    };

    let error = null_became_empty("acme_team.ops", "motto");
    open(&error);
    let first = comment_with(1, "null_vs_empty");
    assert_eq!(labels(), ["cause/null_vs_empty", "needs-information", "owner/provider", "provider/acme"]);

    say(
        &reporter,
        &format!(
            "```\n{}```",
            packing::age_armored(&server.recipient(), packing::gzip(fixtures::trace("trace-01")))
        ),
    );
    assert_eq!(comment_with(1, "from an encrypted file"), first);
    open(&error);
    comment_with(2, &format!("duplicate of** {}{}/issues/1", gitea.url, &REPO["/repos".len()..]));

    say(&reporter, "/tftriage cause timeout");
    say(&owner, "/tftriage fixed 2.0.0");
    comment_with(1, "Fixed in acme 2.0.0");
    assert_eq!(labels()[0], "cause/null_vs_empty");
    say(&owner, "/tftriage cause server_default");
    comment_with(1, "server_default");
    assert!(
        labels().contains(&"cause/server_default".to_owned())
            && !labels().contains(&"cause/null_vs_empty".to_owned())
    );

    open("See the attachment.\n");
    let attachment = Form::new().part("attachment", file("apply.log", fixtures::report("faulty-23")));
    Answer::of(
        gitea.request(&reporter, Method::POST, &format!("{REPO}/issues/3/assets")).multipart(attachment),
    )
    .expect(201);
    comment_with(3, "resource_vanished");
    if let Ok(folder) = std::env::var("SCREENSHOTS") {
        let script = format!(
            "import {{ inChromium }} from './tests/browser/support.js'; await inChromium(async (page) => {{ await page.goto('/owner/terraform-provider-acme/issues/1'); await page.screenshot({{ path: '{folder}/gitea.png', fullPage: true }}); }});"
        );
        output(
            Command::new("node").args(["--input-type=module", "--eval", &script]).env("SERVER", &gitea.url),
            b"",
        );
    }

    open("Hello\n");
    open(&error);
    let fresh = Server::with(&[
        ("TFTRIAGE_GITHUB_API_URL", &format!("{}/api/v1", gitea.url)),
        ("TFTRIAGE_GITHUB_TOKEN", &bot),
    ]);
    let name = &REPO["/repos/".len()..];
    let audit = text(&output(fresh.command().args(["audit", name]), b""));
    assert!(audit.contains("| Read | 5 |") && audit.contains("/issues/2), [#5]"), "{audit}");
    output(fresh.command().args(["import", "issues", name]), b"");
    assert_eq!(items(&fresh.get_as(ADMIN, "/api/v1/reports").json()["items"]).len(), 5);

    // A decision on the dashboard reaches the comment.
    let group = &server.get_as(ADMIN, "/api/v1/groups?q=motto").json()["items"][0]["id"];
    let workaround = json!({ "workaround": "Leave the motto out." });
    server.call(Method::PATCH, &format!("/api/v1/groups/{group}"), workaround).expect(200);
    comment_with(2, "Leave the motto out.");

    // A prose issue comes in, its twin is suggested, a maintainer confirms and closes it, and the inbox follows.
    for (title, body) in TWINS {
        let issue = gitea.call(
            &reporter,
            Method::POST,
            &format!("{REPO}/issues"),
            json!({ "title": title, "body": body }),
        );
        let number = format!("#{} ", issue["number"]);
        eventually("the issue", || inbox(&server).to_string().contains(&number).then_some(()));
    }
    let is_waiting = || inbox(&server)["duplicates"].to_string().contains("#7 duplicate-6");
    assert!(is_waiting() && list(7, "comments").is_empty());
    gitea.call(
        &owner,
        Method::POST,
        &format!("{REPO}/issues/7/comments"),
        json!({ "body": "Duplicate of #6" }),
    );
    eventually("the maintainer's word", || (!is_waiting()).then_some(()));
    gitea.call(&owner, Method::PATCH, &format!("{REPO}/issues/7"), json!({ "state": "closed" }));
    let decided = eventually("the closing", || {
        Some(server.get_as(ADMIN, "/api/v1/decisions").json()["items"][0].clone())
            .filter(|issue| issue["is_open"] == false)
    });
    assert_eq!(decided["decisions"][0]["suggestion"], json!({ "kind": "duplicate", "number": 6 }));
    gitea.call(&owner, Method::PATCH, &format!("{REPO}/issues/7"), json!({ "state": "open" }));
    eventually("the reopening", || is_waiting().then_some(()));
}
