//! Fixed versions and their products, and the form of a group's page.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::fakes::{null_became_empty, with_version};
use crate::support::{ADMIN, Answer, Server, items, string};

fn send(server: &Server, attribute: &str, version: &str) -> Value {
    server.paste(&with_version(&null_became_empty("acme_team.ops", attribute), version))
}

fn group(server: &Server, id: u8) -> Value {
    server.get_as(ADMIN, &format!("/api/v1/groups/{id}")).expect(200).json()
}

/// Posts the form of a page as a browser would, with some fields changed.
fn post(server: &Server, page: &Answer, changes: &[(&str, &str)]) -> Answer {
    let mut fields = Vec::new();
    for name in ["seen", "fixed_in", "do", "into", "report"] {
        let values = page.attributes(&format!("main input[name={name}]:not([type=checkbox])"), "value");
        fields.extend(values.into_iter().map(|value| (name, value)));
    }
    for name in ["status", "fixed_product"] {
        let options = ["[selected]", ""]
            .map(|chosen| page.attributes(&format!("[name={name}] option{chosen}"), "value"));
        fields.extend(options.concat().into_iter().next().map(|value| (name, value)));
    }
    fields.extend(page.select("[name=workaround]").into_iter().map(|text| ("workaround", text)));
    fields.retain(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
    fields.extend(changes.iter().map(|&(name, value)| (name, value.to_owned())));
    let action = &page.attributes("main form", "action")[0];
    Answer::of(server.request(Method::POST, action).bearer_auth(ADMIN).form(&fields))
}

fn follow(server: &Server, redirect: Answer) -> Answer {
    server.get_as(ADMIN, redirect.expect(303).header("location")).expect(200)
}

#[test]
fn a_fixed_version_is_of_the_provider_that_has_the_bug_and_says_so() {
    let server = Server::start();
    let trace =
        std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/upstream-culprit.log.gz")).unwrap();
    let report = server.finished(&server.send(trace).json(), "");
    let id = &report["group_ids"][0];
    let fix = |change: Value| {
        let group = server.call(Method::PATCH, &format!("/api/v1/groups/{id}"), change).expect(200).json();
        let known = &server.finished(&report, "")["known"][0];
        json!([group["status"], known["fixed_product"], known["should_upgrade"], group["is_regressed"]])
    };
    // The culprit's provider is at 2.23.2, and the victim's at 4.14.2.
    assert_eq!(fix(json!({ "fixed_in": "2.24.0" })), json!(["fixed", "quarry", true, false]));
    assert!(server.get(string(&report["url"])).select(".fixed")[0].contains("fixed in quarry 2.24.0"));
    assert!(server.get_as(ADMIN, "/groups").select(".badge.fixed")[0].contains("quarry 2.24.0"));
    for list in ["groups", "reports"] {
        let found = server
            .get_as(ADMIN, &format!("/api/v1/{list}?q=provider:quarry+cause:upstream_value_changed"))
            .json();
        assert_eq!(items(&found["items"]).len(), 1, "{list}");
    }

    // A report that is there already counts against a version.
    assert_eq!(fix(json!({ "fixed_in": "2.23.0" })), json!(["fixed", "quarry", false, true]));
    assert_eq!(fix(json!({ "status": "fixed" })), json!(["fixed", "quarry", false, false]));
    assert_eq!(
        fix(json!({ "fixed_in": "4.15.0", "fixed_product": "ostrava" })),
        json!(["fixed", "ostrava", true, false])
    );
    assert_eq!(
        fix(json!({ "fixed_in": "1.15.0", "fixed_product": "terraform" })),
        json!(["fixed", "terraform", false, true])
    );
    let contradiction = json!({ "status": "new", "fixed_in": "2.0.0" });
    server.call(Method::PATCH, &format!("/api/v1/groups/{id}"), contradiction).expect(400);
}

#[test]
fn nothing_typed_is_lost_and_a_stale_tab_overwrites_nothing() {
    let server = Server::start();
    send(&server, "motto", "1.0.0");
    let stale = server.get_as(ADMIN, "/groups/1");
    post(&server, &stale, &[("fixed_in", "2.0.0"), ("workaround", "Theirs."), ("note", "Looked at it.")])
        .expect(303);
    let decided = || ["status", "fixed_in", "workaround"].map(|name| group(&server, 1)[name].clone());
    assert_eq!(decided(), ["fixed", "2.0.0", "Theirs."]);
    assert!(group(&server, 1)["history"].to_string().contains("Looked at it."));

    // A tab that is out of date can change what nobody else has.
    post(&server, &stale, &[("corrected_owner", "sdk")]).expect(303);
    let refused = post(&server, &stale, &[("workaround", "Mine."), ("note", "Second look.")]).expect(409);
    assert_eq!(refused.select(".alert td.typed"), ["Theirs.", "Mine."]);
    assert_eq!(refused.select("textarea"), ["Second look.", "Mine."]);
    assert_eq!(decided(), ["fixed", "2.0.0", "Theirs."]);
    post(&server, &refused, &[]).expect(303);
    assert_eq!(decided(), ["fixed", "2.0.0", "Mine."]);

    let page = server.get_as(ADMIN, "/groups/1");
    let mistyped = post(&server, &page, &[("fixed_in", "soon"), ("workaround", "Kept.")]).expect(400);
    assert_eq!(
        (mistyped.attributes("[name=fixed_in]", "value"), mistyped.select("[name=workaround]")),
        (vec!["soon".into()], vec!["Kept.".into()])
    );
}

#[test]
fn a_move_is_previewed_and_the_pages_say_where_split_reports_are() {
    let server = Server::start();
    let reports = ["motto", "motto", "slogan"].map(|attribute| send(&server, attribute, "1.0.0"));
    server.call(Method::PATCH, "/api/v1/groups/1", json!({ "workaround": "Of the first." })).expect(200);
    server.call(Method::PATCH, "/api/v1/groups/2", json!({ "fixed_in": "2.0.0" })).expect(200);
    let preview = |id: u8, fields: &[(&str, &str)]| {
        follow(&server, post(&server, &server.get_as(ADMIN, &format!("/groups/{id}")), fields))
    };

    let merge = preview(1, &[("do", "preview_merge"), ("into", "#2")]);
    assert_eq!(
        merge.select(".decisions td.typed"),
        ["new", "fixed", "none", "acme 2.0.0", "Of the first.", "none"]
    );
    assert_eq!((merge.select(".reports li").len(), &group(&server, 2)["report_count"]), (2, &json!(1)));
    post(&server, &merge, &[]).expect(303);

    let split = preview(2, &[("do", "preview_split"), ("report", string(&reports[0]["id"]))]);
    assert_eq!(split.select(".decisions td.typed"), ["fixed", "new", "acme 2.0.0", "none"]);
    let new_group = follow(&server, post(&server, &split, &[])).select("h1 small").concat();

    let unmerge = preview(2, &[("unmerge", "1")]);
    assert_eq!(unmerge.attributes(".reports a", "href"), [format!("/reports/{}", string(&reports[1]["id"]))]);
    assert!(unmerge.select(".note")[0].contains(&format!("will stay in group {new_group}")));
    let afterwards = follow(&server, post(&server, &unmerge, &[]));
    assert!(
        afterwards.select(".reasons")[0]
            .contains(&format!("1 report was split off, and is now in group {new_group}"))
    );
    assert_eq!(group(&server, 1)["report_count"], 1);
}
