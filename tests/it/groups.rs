//! Maintainers' decisions, and what reporters are told of them.

use reqwest::Method;
use reqwest::blocking::multipart::Form;
use serde_json::{Value, json};

use crate::support::fakes::{null_became_empty, with_version};
use crate::support::packing::{self, file};
use crate::support::{ADMIN, Answer, Server, fixtures, items, output, string};

fn send(server: &Server, attribute: &str, version: &str) -> Value {
    server.paste(&with_version(&null_became_empty("acme_team.ops", attribute), version))
}

fn group(server: &Server, id: u8) -> Value {
    server.get_as(ADMIN, &format!("/api/v1/groups/{id}")).expect(200).json()
}

fn counts(server: &Server) -> Vec<(u64, u64)> {
    let groups = server.get_as(ADMIN, "/api/v1/groups").json();
    let mut counts: Vec<_> = items(&groups["items"])
        .iter()
        .map(|group| (group["id"].as_u64().unwrap(), group["report_count"].as_u64().unwrap()))
        .collect();
    counts.sort_unstable();
    counts
}

/// An addition has the report analysed again.
fn analyse_again(server: &Server, report: &Value) -> Value {
    let request = server.request(Method::POST, &format!("/api/v1/reports/{}/files", string(&report["id"])));
    Answer::of(
        request.bearer_auth(string(&report["receipt_url"]).rsplit('/').next().unwrap()).body("More words"),
    )
    .expect(202);
    server.finished(report, "")
}

#[test]
fn merges_hold_for_later_reports_and_so_do_unmerges() {
    let server = Server::start();
    for attribute in ["a", "b", "c"] {
        send(&server, attribute, "1.0.0");
    }
    let merge = |id: u8, into: u8| {
        server.call(Method::POST, &format!("/api/v1/groups/{id}/merge"), json!({ "into": into }))
    };
    merge(1, 2).expect(200);
    assert_eq!(merge(2, 3).expect(200).json()["merged_group_ids"], json!([2]));
    for (id, into) in [(3, 1), (3, 3), (3, 99), (1, 3)] {
        merge(id, into).expect(400);
    }
    assert_eq!(send(&server, "a", "1.0.0")["group_ids"], json!([3]));
    assert_eq!(counts(&server), [(3, 4)]);
    assert!(server.get_as(ADMIN, "/groups/3").select(".reasons")[0].contains("attribute: b"));

    server.call(Method::DELETE, "/api/v1/groups/2/merge", json!({})).expect(200);
    assert_eq!(counts(&server), [(2, 3), (3, 1)]);
    server.call(Method::DELETE, "/api/v1/groups/1/merge", json!({})).expect(200);
    send(&server, "a", "1.0.0");
    assert_eq!(counts(&server), [(1, 3), (2, 1), (3, 1)]);
}

#[test]
fn a_split_and_a_correction_outlive_analysis_and_can_be_reversed() {
    let server = Server::start();
    let [kept, moved] = [(); 2].map(|()| send(&server, "a", "1.0.0"));
    server.call(Method::POST, "/api/v1/groups/1/split", json!({ "reports": [] })).expect(400);
    let new = server
        .call(Method::POST, "/api/v1/groups/1/split", json!({ "reports": [moved["id"]] }))
        .expect(200)
        .json();
    let path = format!("/api/v1/groups/{}", new["id"]);
    server
        .call(Method::PATCH, &path, json!({ "corrected_cause": "server_default", "corrected_owner": "sdk" }))
        .expect(200);

    let again = analyse_again(&server, &moved);
    let finding = &again["analysis"]["findings"][0];
    assert_eq!(
        [&finding["cause"], &finding["owner"], &again["group_ids"][0]],
        [&json!("server_default"), &json!("sdk"), &new["id"]]
    );
    assert!(finding["advice"].to_string().contains("Computed"));
    assert_eq!(analyse_again(&server, &kept)["analysis"]["findings"][0]["cause"], "null_vs_empty");
    let listed = server.get_as(ADMIN, "/api/v1/reports?q=cause:server_default+owner:sdk").json();
    assert_eq!((items(&listed["items"]).len(), &listed["items"][0]["analysis"]["findings"][0]), (1, finding));

    let cleared = server.call(Method::PATCH, &path, json!({ "corrected_cause": null })).json();
    assert_eq!([&cleared["cause"], &cleared["owner"]], ["null_vs_empty", "sdk"]);
    assert_eq!(cleared["history"][0]["detail"], "corrected cause from “server_default” to none");
    server.call(Method::POST, &format!("{path}/merge"), json!({ "into": 1 })).expect(200);
    assert_eq!(counts(&server), [(1, 2)]);
    assert_eq!(server.finished(&moved, "")["analysis"]["findings"][0]["owner"], "provider");
}

#[test]
fn only_a_version_with_the_fix_is_a_regression() {
    let server = Server::start();
    send(&server, "a", "2.12.0");
    server
        .call(Method::PATCH, "/api/v1/groups/1", json!({ "status": "fixed", "fixed_in": "soon" }))
        .expect(400);
    server
        .call(Method::PATCH, "/api/v1/groups/1", json!({ "status": "fixed", "fixed_in": "v2.10.0" }))
        .expect(200);
    assert_eq!(group(&server, 1)["is_regressed"], true);
    server.call(Method::PATCH, "/api/v1/groups/1", json!({ "status": "fixed" })).expect(200);
    for (version, advice) in
        [("2.9.0", "Upgrade to that"), ("2.10.0-beta1", "Upgrade to that"), ("unknown", "Upgrade if")]
    {
        assert!(
            server.get(string(&send(&server, "a", version)["url"])).select(".fixed")[0].contains(advice),
            "{version}"
        );
        assert_eq!(group(&server, 1)["is_regressed"], false, "{version}");
    }
    assert_eq!(send(&server, "a", "2.10.0")["known"][0]["should_upgrade"], false);
    assert_eq!(group(&server, 1)["is_regressed"], true);
    assert_eq!(
        server.call(Method::PATCH, "/api/v1/groups/1", json!({ "fixed_in": "2.13.0" })).json()["is_regressed"],
        false
    );
}

#[test]
fn reporters_see_what_is_published_and_nothing_else() {
    let server = Server::start();
    let error = with_version(&null_became_empty("acme_team.ops", "a"), "1.0.0");
    let first = server.get(string(&server.paste(&error)["url"]));
    assert!(
        first.attributes(".tracker a", "href")[0]
            .starts_with("https://github.com/acme/terraform-provider-acme/issues/new?title=acme_team")
    );

    server
        .call(
            Method::PATCH,
            "/api/v1/groups/1",
            json!({ "status": "ignored", "workaround": "Set it to null." }),
        )
        .expect(200);
    server.call(Method::POST, "/api/v1/groups/1/notes", json!({ "text": "internal gossip" })).expect(200);
    let link = |url: &str, is_public| {
        server.call(Method::POST, "/api/v1/groups/1/issues", json!({ "url": url, "is_public": is_public }))
    };
    link("https://example.com/public/1", true).expect(200);
    link("https://example.com/internal/2", false).expect(200);
    link("javascript:alert(1)", true).expect(400);

    let report = server.paste(&error);
    let page = server.get(string(&report["url"]));
    assert!(page.select(".workaround")[0].contains("Set it to null."));
    assert_eq!(page.attributes(".tracker a", "href"), ["https://example.com/public/1"]);
    let seen = format!("{}{report}", page.body);
    assert!(!seen.contains("internal") && !seen.contains("ignored") && !seen.contains("/groups/"));
    assert!(!server.send(packing::age(&server.recipient(), error)).body.contains("Set it to null"));
}

#[test]
fn a_deleted_report_leaves_nothing_in_its_group() {
    let server = Server::start();
    let report = server.paste(&(null_became_empty("acme_team.ops", "peculiar") + "\nSigned, Initech"));
    assert_eq!(counts(&server), [(1, 1)]);
    server.call(Method::DELETE, &format!("/api/v1/reports/{}", string(&report["id"])), json!({})).expect(204);
    let row = &server.sql("SELECT groups::text FROM groups")[0];
    assert!(!row.contains("initech") && !row.contains("peculiar"));
    assert_eq!(counts(&server), []);
    server.get_as(ADMIN, "/groups/1").expect(200);
}

#[test]
fn search_terms_combine_in_both_lists() {
    let server = Server::start();
    for (attribute, version) in
        [("tags_all", "4.9.0"), ("tags_all", "5.0.0"), ("tags_all", "5.10.1"), ("note", "5.2.0")]
    {
        send(&server, attribute, version);
    }
    server.paste(&fixtures::report("faulty-23"));
    server.paste("### Affected Resource(s)\n\n* aws_vpc\n\nIt is slow.");
    server.call(Method::PATCH, "/api/v1/groups/2", json!({ "status": "fixed" })).expect(200);
    let today = format!("day:{}", &server.sql("SELECT time_of(max(position))::date::text FROM reports")[0]);
    for (search, reports, groups) in [
        ("provider:acme cause:null_vs_empty version:>=5.0 -status:fixed tags_all", 2, 1),
        ("version:5", 3, 2),
        ("version:<5", 1, 1),
        ("version:>5.2", 1, 1),
        ("version:<=5.2 version:>4", 2, 2),
        ("-provider:acme", 2, 1),
        ("provider:aws,larkspur", 2, 1),
        ("type:aws_vpc is:unclassified SLOW", 1, 0),
        ("is:growing", 3, 1),
        ("is:open -tags", 1, 1),
        ("kind:inconsistent_result owner:provider larksp*", 1, 1),
        ("group:2", 1, 1),
        ("day:2020-01-01", 0, 0),
        (&today, 6, 3),
    ] {
        for (list, count) in [("reports", reports), ("groups", groups)] {
            let get = |prefix: &str| {
                Answer::of(
                    server
                        .request(Method::GET, &format!("{prefix}/{list}?q={}", search.replace(' ', "+")))
                        .bearer_auth(ADMIN),
                )
                .expect(200)
            };
            assert_eq!(items(&get("/api/v1").json()["items"]).len(), count, "{list}: {search}");
            assert_eq!(get("").select(".rows > li").len(), count, "{list}: {search}");
        }
    }
    let first = server.get_as(ADMIN, "/api/v1/groups?sort=most_reports&limit=1").json();
    assert_eq!((&first["items"][0]["report_count"], &first["items"][0]["daily"][13]), (&json!(3), &json!(3)));
    assert_eq!(
        server.get_as(ADMIN, "/api/v1/facets/reports?q=version:5").json()["providers"],
        json!([{ "value": "acme", "count": 3 }])
    );
    for search in ["day:9999-12-31", "day:0026-12-25", "type:acme_*"] {
        server.get_as(ADMIN, &format!("/api/v1/reports?q={search}")).expect(400);
    }
    let refused = server.get_as(ADMIN, "/groups?q=status:open").expect(400);
    assert_eq!(refused.attributes("[name=q]", "value"), ["status:open"]);
}

#[test]
fn markup_nul_and_formulas_stay_text_in_every_field_and_export() {
    let server = Server::start();
    let hostile = "=1+1\"\0><i id=planted>";
    for number in 0..205 {
        let title = if number == 0 { hostile } else { "plain" };
        server
            .send_form(
                "/api/v1/reports",
                Form::new().text("title", title).text("text", null_became_empty("acme_team.ops", "a")),
            )
            .expect(201);
    }
    server.call(Method::PATCH, "/api/v1/groups/1", json!({ "workaround": hostile })).expect(200);
    server.call(Method::POST, "/api/v1/groups/1/notes", json!({ "text": hostile })).expect(200);
    server
        .call(
            Method::POST,
            "/api/v1/groups/1/issues",
            json!({ "url": format!("https://example.com/?{hostile}"), "is_public": true }),
        )
        .expect(200);
    server.call(Method::POST, "/api/v1/tokens", json!({ "name": hostile, "role": "admin" })).expect(400);
    server.new_token(&hostile.replace('\0', ""), "admin");
    let changelog = file("CHANGELOG.md", format!("## 9.0.0\n* `acme_team`: `a` {hostile}\n"));
    let form = Form::new().text("provider", "acme").part("file", changelog);
    Answer::of(server.request(Method::POST, "/settings/changelog").bearer_auth(ADMIN).multipart(form))
        .expect(200);
    let report = server.paste(&null_became_empty("acme_team.ops", "a"));
    let search = "/groups?q=%22%3E%3Ci+id%3Dplanted%3E%00";
    for path in
        [string(&report["url"]), "/groups/1", "/reports?sort=oldest", "/settings", "/settings/log", search]
    {
        let page = server.get_as(ADMIN, path).expect(200);
        assert!(
            page.select("#planted").is_empty() && page.body.contains("planted") && !page.body.contains('\0'),
            "{path}"
        );
    }

    for (list, rows) in [("reports", 206), ("groups", 1)] {
        let csv = server.get_as(ADMIN, &format!("/api/v1/export/{list}/csv")).expect(200).body;
        let records: Vec<_> =
            csv::Reader::from_reader(csv.as_bytes()).into_records().map(Result::unwrap).collect();
        assert_eq!(records.len(), rows);
        let cells = || records.iter().flatten();
        assert!(cells().any(|cell| cell.starts_with("'=1+1")) && cells().all(|cell| !cell.starts_with('=')));
        let lines = server.get_as(ADMIN, &format!("/api/v1/export/{list}/jsonl")).body;
        assert_eq!(lines.lines().filter(|line| serde_json::from_str::<Value>(line).is_ok()).count(), rows);
    }
}

#[test]
fn later_changelog_entries_that_name_type_and_attribute_may_be_the_fix() {
    let server = Server::start();
    let changelog = "## 9.0.0 (Unreleased)\n\nBUG FIXES:\n* `acme_team` - fix `motto`\n\n\
        ## 2.4.0 (May 1, 2026)\n\nENHANCEMENTS:\n* service: allow a longer `motto` on `acme_team` ([#4](https://example.com/4))\n\n\
        ## v.2.3.0\n\n### Bug Fixes\n\n* **team:** keep an empty\n  motto ([abc](https://example.com/3))\n\n### Documentation\n\n* **team:** explain motto\n\n\
        ## v2.2.0\n### BUGFIXES\n* [acme_team] Keep motto by @someone in https://example.com/2\n* resource/acme_team: Fix `name`\n* `r/acme_team_member`: Fix `motto`\n\n\
        ## 2.1.0 (2026-01-01)\n\nBUG FIXES:\n* resource/acme_team: Fix `motto` [[GH-1](https://example.com/1)]\n";
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, packing::utf16(&changelog.replace('\n', "\r\n"), u16::to_le_bytes)).unwrap();
    for _ in 0..2 {
        output(server.command().args(["import", "changelog", "--provider", "acme"]).arg(file.path()), b"");
    }
    let report = send(&server, "motto", "2.1.0");
    assert_eq!(
        report["known"][0]["may_be_fixed_in"],
        json!([
            { "provider": "acme", "version": "2.2.0", "text": "[acme_team] Keep motto", "url": "https://example.com/2", "is_bug_fix": true },
            { "provider": "acme", "version": "2.3.0", "text": "team: keep an empty motto", "url": "https://example.com/3", "is_bug_fix": true },
            { "provider": "acme", "version": "2.4.0", "text": "service: allow a longer `motto` on `acme_team`", "url": "https://example.com/4", "is_bug_fix": false },
        ])
    );
    assert_eq!(
        server.get(string(&report["url"])).select(".fixes a"),
        ["acme 2.2.0", "acme 2.3.0", "acme 2.4.0"]
    );
    assert_eq!(send(&server, "motto", "2.4.0")["known"][0]["may_be_fixed_in"], json!([]));
    Answer::of(
        server
            .request(Method::PUT, "/api/v1/changelogs/zeta")
            .bearer_auth(ADMIN)
            .body("## 1.0.0\n* `acme_team`: fix"),
    )
    .expect(400);
}

#[test]
fn prose_other_attributes_and_repeats_are_no_fix_and_the_symptom_comes_first() {
    let server = Server::start();
    let changelog = "## 1.4.0\n* `acme_team`: Fix an inconsistent result for `name`\n\n## 1.4.0-beta1\n* `acme_team`: Fix an inconsistent result for `name`\n\n\
        ## 1.3.0\n* `acme_team`: Fix `name`\n\n## 1.2.0\n* `acme_team`: Fix the name in an error\n* `acme_team`: Fix the documentation of `name`\n\
        * `acme_team`: Fix `pool.size`\n* `acme_team`: Fix `limit` for a large pool\n";
    Answer::of(server.request(Method::PUT, "/api/v1/changelogs/acme").bearer_auth(ADMIN).body(changelog))
        .expect(204);
    let report = send(&server, "pool[0].name", "1.0.0");
    let versions: Vec<_> =
        items(&report["known"][0]["may_be_fixed_in"]).iter().map(|fix| &fix["version"]).collect();
    assert_eq!(versions, ["1.4.0", "1.3.0"]);
}

#[test]
fn the_demo_fills_a_folder_of_its_own_once() {
    let mut server = Server::with(&[("TFTRIAGE_DEMO", "true"), ("DATABASE_URL", "not for the demo")]);
    server.restart(nix::sys::signal::Signal::SIGTERM);
    let examples = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap();
    let examples = examples.filter(|entry| entry.as_ref().unwrap().path().is_file()).count();
    let reports = server.get_as(ADMIN, "/api/v1/reports").json();
    let is_example = |report: &&Value| {
        string(&report["title"]).starts_with("Example") && !items(&report["group_ids"]).is_empty()
    };
    assert_eq!(items(&reports["items"]).iter().filter(is_example).count(), examples);
    let queues = server.get_as(ADMIN, "/api/v1/inbox").json();
    assert!(items(&queues["items"]).iter().all(|queue| queue["count"] != 0), "{queues}");
    assert!(server.get_as(ADMIN, "/bot").body.contains("Upgrade the provider"));
    assert!(!server.data.exists());
    let form = server.get(&server.get("/").attributes(".examples a", "href")[0]);
    assert!(form.select("textarea")[0].contains("Error"));
}
