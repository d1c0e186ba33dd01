//! Searching, facets, paging and exports, as the pages show them.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::fakes::null_became_empty;
use crate::support::{ADMIN, Answer, Server, fixtures, items, string};

fn search(server: &Server, list: &str, words: &str) -> Answer {
    Answer::of(server.request(Method::GET, &format!("/{list}?{}", query(words))).bearer_auth(ADMIN))
}

fn query(words: &str) -> String {
    form_urlencoded::Serializer::new(String::new()).append_pair("q", words).finish()
}

fn count(page: &Answer) -> usize {
    page.select("span.count").first().map_or(0, |text| text.trim_end_matches(" found").parse().unwrap())
}

#[test]
fn each_group_is_found_by_its_title_and_each_facet_leads_to_as_many_as_it_says() {
    let server = Server::start();
    for fixture in fixtures::reports() {
        server.send(fixture.text).expect(201);
    }
    server.paste(
        &[null_became_empty("acme_team.ops", "motto"), null_became_empty("zeta_door.front", "colour")]
            .join("\n"),
    );

    for line in server.get_as(ADMIN, "/api/v1/export/groups/jsonl").body.lines() {
        let group: Value = serde_json::from_str(line).unwrap();
        let found = server
            .get_as(ADMIN, &format!("/api/v1/groups?limit=200&{}", query(string(&group["title"]))))
            .expect(200)
            .json();
        assert!(items(&found["items"]).iter().any(|other| other["id"] == group["id"]), "{}", group["title"]);
    }
    for (list, words) in
        [("reports", ""), ("reports", "-provider:acme -cause:undetermined"), ("groups", "-kind:panic")]
    {
        let page = search(&server, list, words);
        let facets: Vec<_> =
            page.attributes(".facets a", "href").into_iter().zip(page.select(".facets li small")).collect();
        assert!(facets.len() > 10);
        for (address, said) in facets {
            assert_eq!(count(&server.get_as(ADMIN, &address)).to_string(), said, "{address}");
        }
    }
    for attribute in ["mascot", "anthem"] {
        server.paste(&null_became_empty("acme_team.ops", attribute));
    }
    let found = ["mascot", "anthem", "mascot,anthem", "provider:example/zeta"]
        .map(|words| count(&search(&server, "groups", words)));
    assert_eq!(found, [1, 1, 2, 1]);
}

#[test]
fn a_slip_gets_a_hint_paging_goes_both_ways_and_an_export_has_the_titles() {
    let server = Server::start();
    for attribute in ["a", "b", "c", "d", "e"] {
        server.paste(&null_became_empty("acme_team.ops", attribute));
    }
    for (typed, meant) in [
        ("provder:acme", "provider:acme"),
        ("is:open provider:acne", "is:open provider:acme"),
        ("-cause:nul_vs_empty", "-cause:null_vs_empty"),
        ("type:acme_teams", "type:acme_team"),
    ] {
        assert_eq!(search(&server, "groups", typed).select(".hint a"), [meant]);
    }
    assert!(search(&server, "groups", "provider:elsewhere").select(".hint")[0].contains("acme"));

    let turn = |page: &Answer, way: &str| {
        server.get_as(ADMIN, &format!("/groups{}", page.attributes(&format!("[rel={way}]"), "href")[0]))
    };
    let first = server.get_as(ADMIN, "/groups?limit=2&sort=oldest");
    let second = turn(&first, "next");
    let third = turn(&second, "next");
    let titles = |page: &Answer| page.select(".groups a");
    assert!(titles(&third) == ["acme_team · e"] && third.select("[rel=next]").is_empty());
    assert_eq!(titles(&turn(&third, "prev")), titles(&second));
    let back = turn(&turn(&third, "prev"), "prev");
    assert!(titles(&back) == titles(&first) && back.select("[rel=prev]").is_empty());

    let title = server.get_as(ADMIN, "/reports").select(".reports a").remove(0);
    assert!(
        server
            .get_as(ADMIN, "/api/v1/export/reports/csv")
            .body
            .lines()
            .nth(1)
            .unwrap()
            .contains(&format!("done,{title},"))
    );
}

#[test]
fn a_changelog_can_be_removed() {
    let server = Server::start();
    let changelog = "## 1.1.0\n\nBUG FIXES:\n* resource/acme_team: Keep `motto`\n";
    Answer::of(server.request(Method::PUT, "/api/v1/changelogs/acme").bearer_auth(ADMIN).body(changelog))
        .expect(204);
    let report = server.paste(&null_became_empty("acme_team.ops", "motto"));
    assert!(server.get(string(&report["url"])).select(".fixes")[0].contains("acme 1.1.0"));
    let action = server.get_as(ADMIN, "/settings").attributes("form[action*=remove]", "action").remove(0);
    server.call(Method::POST, &action, json!({})).expect(303);
    assert!(server.get(string(&report["url"])).select(".fixes").is_empty());
    server.call(Method::DELETE, "/api/v1/changelogs/acme", json!({})).expect(404);
}
