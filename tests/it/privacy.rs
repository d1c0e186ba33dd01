//! The rules of docs/privacy.md.

use std::collections::BTreeSet;
use std::process::Command;

use age::secrecy::ExposeSecret;
use reqwest::blocking::multipart::Form;
use serde_json::{Value, json};

use crate::support::fakes::{Fakes, error_with_account, filler, null_became_empty};
use crate::support::packing::{self, file, receipt_hash, with_receipt};
use crate::support::{ADMIN, Server, eventually, fixtures, items, output, string, text};

/// What `error_with_account` and `with_receipt` hold that is no secret, but is not for strangers.
const CONFIDENTIAL: [&str; 5] = ["payroll", "nightly", "Ledger", "merger-plans", "aws_account_id"];

/// Everything that any route gives about a report to the holder of a key.
fn all_routes(server: &Server, report: &Value, key: &str) -> String {
    let id = string(&report["id"]);
    server.finished(report, key);
    let mut paths = ["", "/text", "/originals"].map(|path| format!("/api/v1/reports/{id}{path}")).to_vec();
    for page in [format!("/reports/{id}"), format!("/reports/{id}/receipt/{key}")] {
        paths.extend([0, 1, 1000, 1001, 2000].map(|part| format!("{page}/parts/{part}")));
        paths.push(page);
    }
    paths.extend(["/dashboard", "/api/v1/reports", "/api/v1/groups"].map(str::to_owned));
    paths.iter().map(|path| server.get_as(key, path).body).chain([report.to_string()]).collect()
}

fn send_secrets_every_way(server: &Server) -> [String; 2] {
    let mut fakes = Fakes::new(2);
    let (account, password) = (fakes.account_id(), fakes.password());
    let error = format!("{}\npassword = \"{password}\"\n", error_with_account(&account));
    let form = Form::new()
        .text("title", format!("Fails in {account}"))
        .text("text", error.clone())
        .part("file", file(&format!("{account}.log"), error.clone()))
        .part("file", file("all.zip", packing::zip(&[(format!("{account}/apply.log"), &error)])))
        .part("file", file("trace.age", packing::age(&server.recipient(), &error)));
    server.send_form("/api/v1/reports", form).expect(201);
    let large = Form::new().text("text", filler(2 << 20) + &error).text("hide", password.clone());
    let queued = server.send_form("/api/v1/reports", large).expect(202).json();
    assert_eq!(server.finished(&queued, "")["status"], "done");
    server.send([&[0; 4000], error.as_bytes()].concat()).expect(422);
    [account, password]
}

#[test]
fn nothing_unredacted_rests_in_clear() {
    let server = Server::start();
    let secrets = send_secrets_every_way(&server);
    let at_rest = server.at_rest();
    assert!(at_rest.contains("password = \"«password-1»\""), "the search must see the stored text");
    assert!(secrets.iter().all(|secret| !at_rest.contains(secret)));
}

#[test]
#[ignore = "needs pg_dump"]
fn a_dump_of_the_database_holds_no_secret() {
    let server = Server::start();
    let secrets = send_secrets_every_way(&server);
    let dump = text(&output(Command::new("pg_dump").arg(server.database_url()), b""));
    assert!(dump.contains("Fails in «aws_account_id-1»"));
    assert!(secrets.iter().all(|secret| !dump.contains(secret)));
}

#[test]
fn whoever_submits_anothers_ciphertext_learns_only_the_verdict() {
    let server = Server::start();
    let recipient = server.recipient();
    let error = error_with_account(&Fakes::new(3).account_id());
    let stolen = with_receipt(&recipient, "authors-key", &error);
    let armored = packing::age_armored(&recipient, &error);
    let own = || Form::new().text("receipt_hash", receipt_hash("thiefs-key"));
    let forms = [
        own().part("file", file("a", stolen.clone())),
        own().part("file", file("a", stolen.clone())).text("text", null_became_empty("acme_team.a", "b")),
        own().part("file", file("a", packing::zip(&[("a", &stolen)]))),
        own().text("text", format!("See:\n```\n{armored}```\nThanks")),
        // The thief's own proof, around the ciphertext or beside it.
        own().part("file", file("a", with_receipt(&recipient, "thiefs-key", &stolen))),
        own().part("file", file("a", with_receipt(&recipient, "thiefs-key", format!("See:\n{armored}")))),
        own()
            .part("file", file("a", stolen.clone()))
            .part("file", file("b", packing::age(&recipient, "Hello"))),
        own().part("file", file("a", stolen.clone())).text("text", filler(2 << 20)),
    ];
    let fingerprint = crate::support::finding(&error)["fingerprint"].clone();
    for (number, form) in forms.into_iter().enumerate() {
        let report = server.send_form("/api/v1/reports", form).json();
        let seen = all_routes(&server, &report, "thiefs-key");
        assert!(seen.contains("value_normalized"), "form {number}");
        // Two of the forms seal that file name themselves.
        for word in
            CONFIDENTIAL.into_iter().filter(|&word| word != "merger-plans" || !matches!(number, 4 | 5))
        {
            assert!(!seen.contains(word), "form {number} reveals {word}");
        }
        assert!(!seen.contains(string(&fingerprint)));
        assert!(server.finished(&report, ADMIN).to_string().contains("payroll"));
    }
}

#[test]
fn a_verdict_has_the_listed_fields_and_no_others() {
    let server = Server::start();
    let report =
        server.send(packing::age(&server.recipient(), fixtures::trace("trace-01"))).expect(201).json();
    let keys = |object: &Value| object.as_object().unwrap().keys().cloned().collect::<BTreeSet<_>>();
    let listed = |names: &str| names.split(' ').map(str::to_owned).collect::<BTreeSet<_>>();
    assert_eq!(keys(&report["analysis"]), listed("terraform subject findings missing verdict_only"));
    let verdict = &report["analysis"]["findings"][0];
    assert_eq!(
        keys(verdict),
        listed(
            "kind provider provider_version resource_type attributes cause confidence owner culprit_resource_type next_step advice"
        )
    );
    assert_eq!(verdict["culprit_resource_type"], "quarry_database");
    assert_eq!((&report["group_ids"], &report["parts"]), (&json!([]), &json!([])));
    assert!(!report.to_string().contains("orders"));
}

#[test]
fn nothing_sent_beside_a_ciphertext_changes_its_verdict() {
    let server = Server::start();
    let stolen = packing::age(&server.recipient(), fixtures::report("faulty-39"));
    let alone = server.send(stolen.clone()).json()["analysis"]["findings"].clone();
    let guesses = [
        fixtures::report("faulty-39"),
        "Terraform v1.2.3\n+ provider example.com/kestrel/kestrel v9.9.9\n".to_owned(),
        "resource \"kestrel_scaling_group\" \"this\" {\n  image = timestamp()\n}\n".to_owned(),
    ];
    for guess in guesses {
        let form =
            Form::new().text("text", guess).text("hide", "kestrel,was,StringVal").text("title", "aws_vpc");
        let report = server.send_form("/api/v1/reports", form.part("file", file("a", stolen.clone()))).json();
        assert!(items(&report["analysis"]["findings"]).ends_with(items(&alone)), "{report:#}");
    }
}

#[test]
fn the_proven_author_sees_the_whole_and_it_rests_sealed() {
    let server = Server::start();
    let account = Fakes::new(4).account_id();
    let content = packing::gzip(error_with_account(&account) + "\nA line that is no evidence.\n");
    let sealed = with_receipt(&server.recipient(), "authors-key", content);
    let form = Form::new().text("receipt_hash", receipt_hash("authors-key")).part("file", file("a", sealed));
    let report = server.send_form("/api/v1/reports", form).expect(201).json();

    let (author, stranger) =
        (all_routes(&server, &report, "authors-key"), all_routes(&server, &report, "guess"));
    for word in CONFIDENTIAL {
        assert!(author.contains(word) && !stranger.contains(word), "{word}");
    }
    assert!(!author.contains(&account));
    let receipt = server.get(&format!("{}/receipt/authors-key", string(&report["url"])));
    let issue_text = &receipt.select("#issue-text")[0];
    assert!(issue_text.contains("aws_lambda_function") && !issue_text.contains("payroll"));
    assert!(!issue_text.contains("authors-key"));

    let at_rest = server.at_rest();
    assert!(author.contains("no evidence") && !at_rest.contains("no evidence"));
    assert!(!at_rest.contains("authors-key"));
}

#[test]
fn damage_gets_one_error_whatever_the_content() {
    let server = Server::start();
    let contents = [filler(200_000).into_bytes(), Fakes::new(5).bytes(200_000), vec![b' '; 200_000]];
    let mut answers = BTreeSet::new();
    for content in contents {
        let whole = packing::age(&server.recipient(), content);
        let mut flipped = whole.clone();
        *flipped.last_mut().unwrap() ^= 1;
        for damaged in [flipped, whole[..whole.len() - 20].to_vec(), [&whole[..], b"more"].concat()] {
            answers.insert(server.send(damaged).expect(422).body);
        }
    }
    assert_eq!(answers.len(), 1, "{answers:?}");
}

#[test]
fn a_paste_is_dropped_and_an_upload_kept_for_maintainers_until_it_expires() {
    let server = Server::start();
    let error = error_with_account(&Fakes::new(6).account_id());
    server.paste(&error);
    let large = server.send_form("/api/v1/reports", Form::new().text("text", filler(2 << 20))).json();
    server.finished(&large, "");
    eventually("the pastes to go", || (server.blob_count() == 0).then_some(()));

    let report = server.send(error.clone()).json();
    let originals =
        server.get_as(ADMIN, &format!("/api/v1/reports/{}/originals", string(&report["id"]))).json();
    let url = string(&originals["items"][0]["url"]);
    server.get(url).expect(401);
    server.get_as(string(&report["receipt_url"]).rsplit('/').next().unwrap(), url).expect(401);
    assert_eq!(server.get_as(ADMIN, url).body, error);
    assert_eq!(server.sql("SELECT action FROM access_log"), ["downloaded_original"]);

    assert_eq!(
        server.sql("SELECT round(extract(epoch FROM expires_at - now()) / 86400)::text FROM uploads"),
        ["30"]
    );
    server.sql("UPDATE uploads SET expires_at = now()");
    server.get_as(ADMIN, url).expect(404);
    // Expiry also runs after each job.
    server
        .finished(&server.send_form("/api/v1/reports", Form::new().text("text", filler(2 << 20))).json(), "");
    eventually("the original to go", || (server.blob_count() == 0).then_some(()));
}

#[test]
fn lists_are_for_maintainers_and_tokens_rest_hashed() {
    let server = Server::start();
    let report = server.paste("Some text");
    let key = string(&report["receipt_url"]).rsplit('/').next().unwrap();
    for path in ["/api/v1/reports", "/api/v1/groups", "/dashboard"] {
        server.get(path).expect(401);
        server.get_as(key, path).expect(401);
        server.get_as(ADMIN, path).expect(200);
    }
    assert!(!server.get(&format!("/api/v1/reports/{}", string(&report["id"]))).body.contains(key));
    let link = server.sign_in_path();
    let cookie = server.session();
    let session = cookie.split_once('=').unwrap().1;
    let at_rest = server.at_rest();
    for token in [key, ADMIN, session, link.rsplit('/').next().unwrap()] {
        assert!(!at_rest.contains(token));
    }
}

#[test]
fn private_keys_rest_in_their_folder_and_nowhere_else() {
    let server = Server::start();
    server.send(packing::age(&server.recipient(), "Some text")).expect(201);
    // A reporter may paste their own key by mistake.
    let reporters_key = age::x25519::Identity::generate().to_string();
    server.paste(&format!("I ran age with {}", reporters_key.expose_secret()));

    let folder = server.data.join("keys");
    let files = std::fs::read_dir(&folder).unwrap().map(|file| std::fs::read(file.unwrap().path()).unwrap());
    let in_folder: String = files.map(|bytes| text(&bytes) + "\n").collect();
    std::fs::remove_dir_all(folder).unwrap();
    let elsewhere = server.at_rest();
    assert!(elsewhere.contains("I ran age with"));
    let own_keys = in_folder.lines().filter(|line| line.starts_with("AGE-SECRET-KEY-"));
    let own_keys: Vec<_> = own_keys.collect();
    assert!(!own_keys.is_empty() && in_folder.contains("PGP PRIVATE KEY"));
    for secret in own_keys.into_iter().chain(["PGP PRIVATE KEY", reporters_key.expose_secret()]) {
        assert!(!elsewhere.contains(secret));
    }
}

#[test]
fn a_report_whose_stored_views_are_missing_shows_nothing_of_its_ciphertext() {
    let server = Server::start();
    let encrypted = packing::age(&server.recipient(), error_with_account(&Fakes::new(8).account_id()));
    let form = Form::new().text("receipt_hash", receipt_hash("senders-key")).text("text", "See the file");
    let report =
        server.send_form("/api/v1/reports", form.part("file", file("a", encrypted))).expect(201).json();
    server.sql("UPDATE reports SET public_view = NULL, author_view = NULL");
    for key in ["senders-key", "strangers-key"] {
        let seen = all_routes(&server, &server.finished(&report, key), key);
        assert!(seen.contains("See the file"));
        for word in CONFIDENTIAL {
            assert!(!seen.contains(word), "{key} sees {word}");
        }
    }
    assert!(all_routes(&server, &report, ADMIN).contains("payroll"));
}

#[test]
fn reporters_words_and_operators_patterns_are_hidden() {
    let patterns = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&patterns, "TICKET-[0-9]+\r\n\\*\\*Customer\\*\\*: [a-z]+").unwrap();
    let server = Server::with(&[("TFTRIAGE_REDACT_PATTERNS", patterns.path().to_str().unwrap())]);
    let form = Form::new()
        .text("text", "Initech's TICKET-4711 failed\n**Customer**: contoso")
        .text("title", "At INITECH")
        .text("hide", "initech");
    let report = server.send_form("/api/v1/reports", form).expect(201).json();
    let seen = all_routes(&server, &report, ADMIN).to_lowercase();
    assert!(seen.contains(" failed") && !seen.contains("initech") && !seen.contains("ticket-4711"));
    // This pattern matches only the text as it was sent, with its markup.
    assert!(!seen.contains("contoso") && !server.at_rest().contains("contoso"));
}

#[test]
fn a_title_and_a_file_name_lose_what_the_text_gives_away() {
    let server = Server::start();
    let password = Fakes::new(7).password();
    let form = Form::new().text("title", format!("login with {password} fails"));
    let form = form.part("file", file(&format!("{password}.log"), format!("password = \"{password}\"")));
    assert_eq!(
        server.send_form("/api/v1/reports", form).expect(201).json()["title"],
        "login with «password-1» fails"
    );
    assert!(!server.at_rest().contains(&password));

    // From a ciphertext, that would confirm a guess.
    let stolen = packing::age(&server.recipient(), format!("password = \"{password}\""));
    let form = Form::new().text("title", password.clone()).part("file", file("a", stolen));
    assert_eq!(server.send_form("/api/v1/reports", form).json()["title"], password);
}

#[test]
fn no_name_or_key_passes_for_a_type_an_attribute_or_a_version() {
    let server = Server::start();
    for text in [
        "1 error(s) occurred:\n\n* module.a.output.initech_payroll: Resource not found\n".to_owned(),
        crate::support::fakes::inconsistent_result(
            "acme_team.a",
            "[\"initech\"]: was null, but now cty.False",
        ),
        "Terraform v1.5.0-initech.1\n".to_owned(),
        "panic: cannot open initech_payroll.csv\n".to_owned(),
        "panic: cannot open aws_initech.csv\n".to_owned(),
        "Error: initech_payroll.csv: reading the file: access denied\n".to_owned(),
        "1 error(s) occurred:\n\n* initech_payroll.csv: access denied\n".to_owned(),
        "Error: configuring initech provider: connection refused\n".to_owned(),
        "### Affected Resource(s)\n\n* initech_payroll\n\nI get: Provider produced inconsistent final plan\n"
            .to_owned(),
    ] {
        let verdict = server.send(packing::age(&server.recipient(), text)).expect(201).body;
        assert!(!verdict.contains("initech"), "{verdict}");
    }
    let old_error = "1 error(s) occurred:\n\n* aws_security_group.payroll: Error creating: access denied\n";
    let report = server.send(packing::age(&server.recipient(), old_error)).json();
    assert_eq!(report["analysis"]["findings"][0]["resource_type"], "aws_security_group");
}

#[test]
fn words_to_hide_last_and_are_never_ignored() {
    let server = Server::start();
    let report =
        server.send_form("/api/v1/reports", Form::new().text("text", "Hello").text("hide", "initech")).json();
    let key = string(&report["receipt_url"]).rsplit('/').next().unwrap();
    let addition =
        server.request(reqwest::Method::POST, &format!("/api/v1/reports/{}/files", string(&report["id"])));
    crate::support::Answer::of(addition.bearer_auth(key).body("More from Initech")).expect(202);
    assert!(all_routes(&server, &report, key).contains("More from «custom-1»"));

    let malformed =
        packing::age(&server.recipient(), "tftriage-receipt {\"key\":\"k\",\"hide\":\"initech\"}\\nHello");
    assert!(server.send(malformed).expect(422).body.contains("receipt line"));
}
