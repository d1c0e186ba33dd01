//! Who may use which route, and how they come to be someone.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use base64::Engine;
use reqwest::Method;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::fakes::null_became_empty;
use crate::support::stub::{self, fields, reply};
use crate::support::{ADMIN, Answer, Server, items, output, string, text, tftriage};

/// Written apart from the service's own table, so that a new route fails here until its access is stated.
const STATED: [(&str, &str); 6] = [
("signed", "POST /webhooks/github"),
    (
        "anyone",
        "GET /; POST /; GET /causes; GET /causes/{cause}; GET /messages; GET /messages/{message};
         GET /api/v1/docs; GET /api/v1/openapi.json; POST /api/v1/reports;
         GET /sign-in; GET /sign-in/github; GET /sign-in/github/callback; GET /sign-in/{token}; GET /keys/age; GET /keys/pgp;
         POST /sign-in/{token}; GET /static/{*path}; GET /healthz; GET /readyz",
    ),
    ("link", "GET /reports/{id}; GET /reports/{id}/parts/{part}; GET /api/v1/reports/{id}; GET /api/v1/reports/{id}/text;
         GET /api/v1/reports/{id}/similar; GET /alerts/feed/{key}"),
    (
        "receipt",
        "GET /reports/{id}/receipt/{key}; POST /reports/{id}/receipt/{key}; GET /reports/{id}/receipt/{key}/parts/{part};
         POST /reports/{id}/receipt/{key}/delete; POST /api/v1/reports/{id}/files; DELETE /api/v1/reports/{id}",
    ),
    (
        "maintainer",
        "GET /dashboard; GET /reports; GET /groups; GET /groups/{id}; POST /groups/{id}; POST /reports/{id}/delete; POST /sign-out;
         GET /api/v1/reports; GET /api/v1/reports/{id}/originals; GET /api/v1/reports/{id}/originals/{upload};
         GET /api/v1/groups; GET /api/v1/groups/{id}; PATCH /api/v1/groups/{id}; POST /api/v1/groups/{id}/notes;
         POST /api/v1/groups/{id}/merge; DELETE /api/v1/groups/{id}/merge; POST /api/v1/groups/{id}/split;
         POST /api/v1/groups/{id}/issues; DELETE /api/v1/groups/{id}/issues; GET /api/v1/facets/{list}; GET /api/v1/days;
         GET /api/v1/export/{list}/{format}; GET /api/v1/changelogs; GET /metrics; POST /reports/{id}/retry;
         GET /bot; POST /bot/retry; GET /api/v1/sources; GET /groups/{id}/move; GET /inbox; POST /inbox; GET /alerts; GET /api/v1/alerts;
         GET /api/v1/inbox; GET /api/v1/inbox/{queue}; GET /api/v1/decisions; POST /api/v1/decisions;
         DELETE /api/v1/decisions/{id}; GET /api/v1/reports/{id}/issue",
    ),
    (
        "admin",
        "GET /settings; GET /settings/log; POST /settings/access; POST /settings/tokens/{id}/revoke; POST /settings/changelog;
         PUT /api/v1/changelogs/{provider}; GET /api/v1/tokens; POST /api/v1/tokens; DELETE /api/v1/tokens/{id};
         POST /api/v1/sign-in-links; GET /api/v1/access-log; GET /settings/bot; GET /settings/bot/created;
         POST /bot/repositories; GET /settings/people; POST /settings/people/revoke; POST /settings/people/readmit;
         POST /settings/sessions/{id}/revoke; POST /settings/sign-in-links/{id}/revoke; GET /api/v1/people;
         DELETE /api/v1/people/{name}; POST /api/v1/people/{name}/readmit; GET /api/v1/sessions; DELETE /api/v1/sessions/{id};
         GET /api/v1/sign-in-links; DELETE /api/v1/sign-in-links/{id}; PUT /api/v1/sources/{provider};
         DELETE /api/v1/sources/{provider}; POST /settings/sources; POST /settings/sources/{provider}/disconnect;
         POST /alerts/feed; POST /settings/changelogs/{provider}/remove; DELETE /api/v1/changelogs/{provider}",
    ),
];

fn stated() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    let routes = STATED
        .into_iter()
        .flat_map(|(access, routes)| routes.split(';').map(move |route| (access, route.trim())));
    routes
        .map(|(access, route)| (access, route.split_once(' ').unwrap()))
        .map(|(access, (method, path))| (access, method, path))
}

#[test]
fn every_route_has_its_stated_access_and_is_described() {
    let listed = text(&output(tftriage().arg("routes"), b""));
    let listed: BTreeSet<_> =
        listed.lines().map(|line| line.split_whitespace().collect::<Vec<_>>()).collect();
    let expected: BTreeSet<_> = stated().map(|(access, method, path)| vec![access, method, path]).collect();
    assert_eq!(listed.symmetric_difference(&expected).next(), None);

    let server = Server::start();
    let maintainer = server.new_token("someone", "maintainer");
    let description = server.get("/api/v1/openapi.json").json();
    for (access, method, template) in stated() {
        if template.starts_with("/api/") && !["/api/v1/docs", "/api/v1/openapi.json"].contains(&template) {
            assert_eq!(
                description["paths"][template][method.to_lowercase()]["tags"][0],
                access,
                "{template}"
            );
        }
        for (token, role) in [("", "stranger"), (&maintainer, "maintainer"), (ADMIN, "admin")] {
            let report = server.paste(&null_became_empty("acme_team.ops", "note"));
            let id = if template.contains("/reports/") {
                string(&report["id"])
            } else if template.contains("/groups/") {
                "1"
            } else {
                "0"
            };
            let values = [
                ("{id}", id),
                ("{part}", "0"),
                ("{list}", "groups"),
                ("{format}", "csv"),
                ("{cause}", "timeout"),
                ("{*path}", "icon.svg"),
            ];
            let path = values
                .iter()
                .fold(template.to_owned(), |path, (name, value)| path.replace(name, value))
                .replace(['{', '}'], "");
            let status = Answer::of(server.request(method.parse().unwrap(), &path).bearer_auth(token)).status;
            let is_admitted = match access {
                "receipt" => method == "DELETE" && role != "stranger",
                "maintainer" => role != "stranger",
                "admin" => role == "admin",
                "signed" => false,
                _ => template != "/sign-in/{token}",
            };
            let is_refused = matches!(status, 401 | 403) || access == "receipt" && status == 404;
            assert!(status < 500 && is_refused != is_admitted, "{method} {template} as {role}: {status}");
        }
    }
    assert!(
        server.get("/api/v1/docs").expect(200).select("h3").contains(&"PATCH /api/v1/groups/{id}".to_owned())
    );
}

#[test]
fn a_cookie_changes_nothing_without_its_own_csrf_token() {
    let server = Server::start();
    server.paste(&null_became_empty("acme_team.ops", "note"));
    let [own, other] = [(); 2].map(|()| server.session());
    let action = |cookie: &str| {
        let page = Answer::of(server.request(Method::GET, "/groups/1").header("cookie", cookie));
        assert!(page.header("content-security-policy").starts_with("default-src 'none'"));
        page.attributes("main form", "action")[0].clone()
    };
    let post = |path: &str| {
        Answer::of(server.request(Method::POST, path).header("cookie", &own).form(&[("status", "ignored")]))
    };
    post("/groups/1").expect(403);
    post(&action(&other)).expect(403);
    Answer::of(
        server
            .request(Method::PATCH, "/api/v1/groups/1")
            .header("cookie", &own)
            .json(&json!({ "status": "ignored" })),
    )
    .expect(403);
    assert_eq!(server.get_as(ADMIN, "/api/v1/groups/1").json()["status"], "new");
    post(&action(&own)).expect(303);
    assert_eq!(server.get_as(ADMIN, "/api/v1/groups/1").json()["status"], "ignored");
}

#[test]
fn tokens_are_named_hashed_revocable_and_logged() {
    let server = Server::start();
    let command = |arguments: &[&str]| text(&output(server.command().arg("tokens").args(arguments), b""));
    let token = command(&["create", "nightly export"]).trim().to_owned();
    assert!(command(&["list"]).contains("maintainer  nightly export"));
    server
        .call(Method::POST, "/api/v1/tokens", json!({ "name": "nightly export", "role": "admin" }))
        .expect(400);
    server.get_as(&token, "/api/v1/export/reports/csv").expect(200);
    assert!(!server.at_rest().contains(&token));
    command(&["revoke", "nightly export"]);
    server.get_as(&token, "/api/v1/reports").expect(401);

    let log = server.get_as(ADMIN, "/api/v1/access-log").json();
    let entries: Vec<_> = items(&log["items"])
        .iter()
        .map(|entry| (string(&entry["actor"]), string(&entry["action"])))
        .collect();
    assert_eq!(
        entries,
        [
            ("command line", "revoked_token"),
            ("nightly export", "exported"),
            ("command line", "created_token")
        ]
    );
}

#[test]
fn an_admin_lists_and_revokes_people_sessions_and_links() {
    let server = Server::start();
    let link_for = |name: &str| {
        let grant = json!({ "name": name, "role": "maintainer" });
        string(&server.call(Method::POST, "/api/v1/sign-in-links", grant).expect(201).json()["url"])
            .to_owned()
    };
    let status_with =
        |cookie: &str| Answer::of(server.request(Method::GET, "/dashboard").header("cookie", cookie)).status;
    let listed = |path: &str, name: &str| -> Vec<_> {
        let list = server.get_as(ADMIN, path).expect(200).json();
        items(&list["items"]).iter().filter(|item| item["name"] == name).cloned().collect()
    };
    let delete = |path: &str| server.call(Method::DELETE, path, json!({}));
    let command = |arguments: &[&str]| text(&output(server.command().args(arguments), b""));
    let sessions = [(); 4].map(|()| server.sign_in(&link_for("Ada L")));
    let links = [(); 4].map(|()| link_for("Ada L"));
    let token = server.new_token("Ada L", "maintainer");
    let colleague = server.sign_in(&link_for("Grace"));
    let person = &listed("/api/v1/people", "Ada L")[0];
    assert!(
        person["session_count"] == 4 && person["link_count"] == 4 && person["has_token"] == true,
        "{person}"
    );
    assert!(command(&["people", "list"]).contains("maintainer  sessions: 4  unused links: 4  Ada L\n"));

    // One of each goes through the API, one through the command line and one through the page.
    for (kind, subcommand) in [("sessions", "sessions"), ("sign-in-links", "links")] {
        let ids: Vec<_> =
            listed(&format!("/api/v1/{kind}"), "Ada L").iter().map(|item| item["id"].to_string()).collect();
        delete(&format!("/api/v1/tokens/{}", ids[0])).expect(404);
        delete(&format!("/api/v1/{kind}/{}", ids[0])).expect(204);
        assert!(command(&[subcommand, "list"]).lines().any(|line| line.starts_with(&format!("{} ", ids[1]))));
        command(&[subcommand, "revoke", &ids[1]]);
        let form = format!(".{kind} form:has([aria-label$='Ada L'])");
        let action = server.get_as(ADMIN, "/settings/people").attributes(&form, "action").remove(0);
        server.call(Method::POST, &action, json!({})).expect(303);
    }
    assert_eq!(sessions.each_ref().map(|cookie| status_with(cookie)), [401, 401, 401, 200]);
    assert_eq!(links.each_ref().map(|link| server.get(link).status), [401, 401, 401, 200]);

    delete("/api/v1/people/Ada%20L").expect(204);
    assert_eq!([status_with(&sessions[3]), server.get(&links[3]).status], [401, 401]);
    server.get_as(&token, "/api/v1/reports").expect(401);
    assert_eq!(status_with(&colleague), 200);
    for nobody in ["Ada%20L", "%00"] {
        delete(&format!("/api/v1/people/{nobody}")).expect(404);
    }
    command(&["people", "revoke", "Grace"]);
    assert_eq!(status_with(&colleague), 401);
    let log = server.access_log();
    assert_eq!(log[..2], ["command line revoked_person Grace", "admin token revoked_person Ada L"]);
    for action in ["revoked_session Ada L", "revoked_sign_in_link Ada L"] {
        assert_eq!(log.iter().filter(|entry| entry.ends_with(action)).count(), 3, "{log:?}");
    }
}

#[test]
fn github_signs_in_only_the_configured_people() {
    let challenge = Arc::new(Mutex::new(String::new()));
    let expected = Arc::clone(&challenge);
    // The code and the token are both the user's login.
    let github = stub::serve(move |call| {
        let login = call.header("authorization").trim_start_matches("Bearer ");
        match call.uri.path() {
            "/login/oauth/access_token" => {
                let form = fields(&call.body);
                let hashed = base64::engine::general_purpose::URL_SAFE_NO_PAD
                    .encode(Sha256::digest(&form["code_verifier"]));
                let is_valid = hashed == *expected.lock().unwrap() && form["client_secret"] == "app-secret";
                reply(
                    200,
                    if is_valid {
                        json!({ "access_token": form["code"] })
                    } else {
                        json!({ "error": "bad_verification_code" })
                    },
                )
            }
            "/api/v3/user" => reply(200, json!({ "id": login.len(), "login": login })),
            "/api/v3/user/memberships/orgs/acme" if login == "member" => {
                reply(200, json!({ "state": "active" }))
            }
            "/api/v3/user/memberships/orgs/acme" if login == "invited" => {
                reply(200, json!({ "state": "pending" }))
            }
            "/api/v3/orgs/acme/teams/leads/memberships/lead" => reply(200, json!({ "state": "active" })),
            _ => reply(404, json!({})),
        }
    });
    let server = Server::with(&[
        ("TFTRIAGE_GITHUB_API_URL", &format!("{github}/api/v3")),
        ("TFTRIAGE_OAUTH_CLIENT_ID", "app"),
        ("TFTRIAGE_OAUTH_CLIENT_SECRET", "app-secret"),
        ("TFTRIAGE_MAINTAINERS", "@acme,Guest,id:11"),
        ("TFTRIAGE_ADMINS", "@acme/leads"),
    ]);
    let cookie_of = |answer: &Answer, name: &str| {
        let mut cookies = answer
            .headers
            .get_all("set-cookie")
            .iter()
            .map(|cookie| cookie.to_str().unwrap().split(';').next().unwrap());
        cookies.find(|cookie| cookie.starts_with(name)).unwrap().to_owned()
    };
    let start = || {
        let started = server.get("/sign-in/github").expect(303);
        let query = fields(
            started.header("location").strip_prefix(&format!("{github}/login/oauth/authorize?")).unwrap(),
        );
        challenge.lock().unwrap().clone_from(&query["code_challenge"]);
        (query["state"].clone(), cookie_of(&started, "tftriage_sign_in"))
    };
    let finish = |login: &str, (state, cookie): &(String, String)| {
        Answer::of(
            server
                .request(Method::GET, &format!("/sign-in/github/callback?code={login}&state={state}"))
                .header("cookie", cookie),
        )
    };
    for (login, settings) in [("lead", 200), ("member", 403), ("guest", 403), ("known-by-id", 403)] {
        let session = cookie_of(&finish(login, &start()).expect(303), "tftriage_session");
        Answer::of(server.request(Method::GET, "/dashboard").header("cookie", &session)).expect(200);
        Answer::of(server.request(Method::GET, "/settings").header("cookie", &session)).expect(settings);
    }
    let change_person = |action: &str| {
        let request = server.request(Method::POST, &format!("/settings/people/{action}")).bearer_auth(ADMIN);
        Answer::of(request.form(&[("name", "member (GitHub)")])).expect(303);
    };
    change_person("revoke");
    assert!(finish("member", &start()).expect(403).body.contains("revoked"));
    assert_eq!(server.get_as(ADMIN, "/settings/people").select(".people .badge"), ["barred"]);
    change_person("readmit");
    finish("member", &start()).expect(303);

    finish("invited", &start()).expect(403);
    finish("outsider", &start()).expect(403);
    let (earlier, later) = (start(), start());
    finish("lead", &(earlier.0.clone(), later.1)).expect(401);
    // Its verifier is not that of the code.
    finish("lead", &earlier).expect(401);
}

#[test]
#[ignore = "needs schemathesis"]
fn schemathesis_finds_no_server_error() {
    let server = Server::start();
    for attribute in ["a", "b", "c"] {
        server.paste(&null_became_empty("acme_team.ops", attribute));
    }
    let folder = tempfile::TempDir::new().unwrap();
    let mut command = std::process::Command::new(crate::support::peer("schemathesis/bin/schemathesis"));
    command.current_dir(&folder).args([
        "run",
        &format!("{}/api/v1/openapi.json", server.url),
        "--checks",
        "not_a_server_error",
    ]);
    command.args([
        "--header",
        &format!("Authorization: Bearer {ADMIN}"),
        "--max-examples",
        "25",
        "--seed",
        "1",
    ]);
    assert!(text(&output(command.args(["--phases", "coverage,fuzzing"]), b"")).contains("passed"));
}
