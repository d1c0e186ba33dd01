//! The pages, as a browser without JavaScript gets them.

use std::os::unix::fs::PermissionsExt;

use reqwest::Method;
use reqwest::blocking::multipart::Form;

use crate::support::fakes::{Fakes, changed, inconsistent_result, null_became_empty, with_version};
use crate::support::packing::{self, file};
use crate::support::{ADMIN, Answer, Server, eventually, fixtures, string};

#[test]
fn the_form_leads_to_a_receipt_that_marks_the_difference() {
    let server = Server::start();
    let error =
        inconsistent_result("acme_dns_record.www", &changed("target", "app.example.com", "app.example.com."));
    let form = Form::new().text("title", "").text("text", error).part("file", file("", ""));
    let receipt = server.get(server.send_form("/", form).expect(303).header("location")).expect(200);
    assert_eq!(receipt.select(".difference mark"), ["", "."]);
    assert_eq!(receipt.header("referrer-policy"), "no-referrer");

    let public = server.get(&receipt.select("#public-url")[0]).expect(200);
    assert_eq!(public.select(".difference mark"), ["", "."]);
    assert!(!public.body.contains("/receipt/"));
}

#[test]
fn the_chain_is_drawn_and_evidence_links_to_its_line() {
    let server = Server::start();
    let page = server.get(string(&server.paste(&fixtures::trace("trace-01"))["url"]));
    let chain = page.select(".chain code");
    assert!(
        chain[0].starts_with("quarry_database.orders")
            && chain[1].starts_with("ostrava_backup_policy.orders")
    );
    assert_eq!(page.select(".noise li").len(), 2);
    let lines = page.attributes(".evidence a", "href").into_iter().map(|link| {
        let (path, anchor) = link.split_once('#').unwrap();
        server.get(path).expect(200).select(&format!("#{anchor} code"))[0].clone()
    });
    assert!(lines.collect::<Vec<_>>().iter().any(|line| line.contains(".engine_version: was")));
}

#[test]
fn the_first_link_stays_out_of_the_log_and_signs_in_once_it_is_confirmed() {
    let server = Server::start();
    server.paste(&null_became_empty("acme_team.ops", "description"));
    server.paste(&fixtures::report("faulty-23"));
    let printed = server.printed();
    let path = printed.split_once("in the file ").unwrap().1.trim();
    assert_eq!(std::fs::metadata(path).unwrap().permissions().mode() & 0o777, 0o600);
    let link = std::fs::read_to_string(path).unwrap().trim().to_owned();
    for method in [Method::HEAD, Method::GET] {
        assert!(!Answer::of(server.request(method, &link)).expect(200).headers.contains_key("set-cookie"));
    }
    assert_eq!(server.get(&link).select("main form[method=post] button"), ["Sign in"]);
    let signed_in = Answer::of(server.request(Method::POST, &link)).expect(303);
    Answer::of(server.request(Method::POST, &link)).expect(401);
    server.get(&link).expect(401);
    assert!(!(printed + &server.log()).contains(link.rsplit('/').next().unwrap()));

    let cookie = signed_in.header("set-cookie");
    assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite"));
    let with_cookie = |method, path: &str| {
        Answer::of(server.request(method, path).header("cookie", cookie.split(';').next().unwrap()))
    };
    let rows = |path| with_cookie(Method::GET, path).expect(200).select(".reports > li").len();
    assert_eq!(rows("/dashboard"), 2);
    assert_eq!(rows("/dashboard?provider=acme&resource_type=&cause="), 1);
    assert_eq!(rows("/dashboard?cause=resource_vanished"), 1);
    let sign_out = with_cookie(Method::GET, "/").attributes("header form", "action");
    with_cookie(Method::POST, &sign_out[0]).expect(303);
    with_cookie(Method::GET, "/dashboard").expect(401);
    assert_eq!(server.access_log(), ["admin signed_out ", "admin signed_in as admin"]);
}

#[test]
fn markup_stays_text() {
    let server = Server::start();
    let markup = "\"><img id=planted src=x>";
    let error = inconsistent_result(
        "acme_team.ops",
        &changed(&format!("tags[{markup:?}]"), markup, "</code><b id=planted>"),
    );
    let form = Form::new().text("title", markup).part("file", file("<i id=planted>", error));
    let report = server.send_form("/api/v1/reports", form).expect(201).json();
    let url = string(&report["url"]);
    for path in [url, &format!("{url}/parts/0"), string(&report["receipt_url"]), "/dashboard"] {
        let page = server.get_as(ADMIN, path).expect(200);
        assert!(
            page.select("#planted").is_empty() && page.select("main")[0].contains("id=planted"),
            "{path}"
        );
    }
}

#[test]
fn every_cause_has_a_page_with_the_text_of_explain() {
    let server = Server::start();
    let links = server.get("/causes").attributes(".causes a", "href");
    assert!(links.len() > 40);
    let squeezed = |text: &str| text.replace([' ', '\n', '`'], "");
    for link in links {
        let page = server.get(&link).expect(200);
        let name = link.rsplit('/').next().unwrap();
        let printed =
            crate::support::text(&crate::support::output(server.command().args(["explain", name]), b""));
        let tips = page.select(".advice li");
        assert!(tips.len() >= 2, "{name}");
        assert!(tips.iter().all(|tip| squeezed(&printed).contains(&squeezed(tip))), "{name}");
    }
}

#[test]
fn a_receipt_takes_text_names_files_in_notices_and_gives_an_issue_that_is_ready_to_post() {
    let server = Server::start();
    let error = with_version(&null_became_empty("acme_team.ops", "motto"), "1.2.3");
    let archive =
        packing::zip(&[("apply.log", error.as_bytes()), ("initech.png", &Fakes::new(1).bytes(2000))]);
    let sent = server.send_form("/", Form::new().part("file", file("logs.zip", archive))).expect(303);
    let receipt = sent.header("location");
    let page = server.get(receipt);
    assert!(page.select(".notice")[0].starts_with("logs.zip/initech.png: "), "{:?}", page.select(".notice"));
    assert_eq!(page.select("#issue-title"), ["acme_team: Inconsistent result after apply (motto)"]);
    let body = page.select("#issue-text").concat();
    assert!(
        ["- Terraform 1.9.2", "`acme` 1.2.3", "| `motto` | `null` |"].iter().all(|line| body.contains(line)),
        "{body}"
    );
    assert!(!body.contains("/receipt/"));

    let refused =
        server.send_form(receipt, Form::new().text("text", "I typed this.").text("hide", "x")).expect(422);
    assert_eq!(refused.select("[name=text]"), ["I typed this."]);
    server
        .send_form(receipt, Form::new().text("text", "We are Initech.").text("hide", "initech"))
        .expect(303);
    let page = eventually("the addition", || {
        Some(server.get(receipt)).filter(|page| page.select("[data-pending]").is_empty())
    });
    assert!(page.select(".remarks a").len() == 2 && !page.body.to_lowercase().contains("initech"));

    let viewer = server.get(&format!("{receipt}/parts/0?line=4"));
    assert_eq!(viewer.attributes(".asked[autofocus]", "id"), ["L4"]);
}
