//! Finding the upstream resource behind an error in a trace.

use serde_json::{Value, json};

use crate::support::fakes::changed;
use crate::support::{analyze, fixtures, items, string};

const TIME: &str = "2026-03-02T10:00:00.000Z";

fn depends(address: &str, upstream: &[&str]) -> String {
    let list = upstream.join(" ");
    format!(
        "{TIME} [DEBUG] ReferenceTransformer: {address:?} references: [{list}]\n\
         {TIME} [TRACE] AttachDependenciesTransformer: {address} depends on [{list}]\n"
    )
}

fn warning(address: &str, problem: &str) -> String {
    format!(
        "{TIME} [WARN]  Provider \"zeta\" produced an unexpected new value for {address}, but we are tolerating it because it is using the legacy plugin SDK.\n    \
         The following problems may be the cause of any confusing errors from downstream operations:\n      - {problem}\n"
    )
}

fn error(address: &str, problem: &str) -> String {
    format!(
        "\nError: Provider produced inconsistent final plan\n\nWhen expanding the plan for {address} to include new values \
         learned so far during apply, provider \"acme\" produced an invalid new value for {problem}.\n\n\
         This is a bug in the provider, which should be reported in the provider's own issue tracker.\n"
    )
}

/// Each error's address and culprit.
fn culprits(trace: &str) -> Vec<(String, Value)> {
    let analysis = analyze(trace);
    let errors =
        items(&analysis["findings"]).iter().filter(|finding| finding["kind"] == "inconsistent_final_plan");
    errors.map(|finding| (string(&finding["address"]).to_owned(), finding["culprit"].clone())).collect()
}

fn blames(victim: &str, address: &str, attribute: &str) -> (String, Value) {
    (victim.to_owned(), json!({ "address": address, "attribute": attribute }))
}

/// As `TF_LOG=json` writes it: a record and its continuation lines become one message.
fn as_json_log(trace: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for line in trace.lines() {
        match lines.last_mut() {
            Some(last) if line.starts_with("  ") && last.starts_with("20") => *last += &format!("\n{line}"),
            _ => lines.push(line.to_owned()),
        }
    }
    let convert = |line: &String| match line
        .split_once(" [")
        .and_then(|(time, rest)| Some((time, rest.split_once("] ")?)))
    {
        Some((time, (level, message))) if time.starts_with("20") => {
            json!({ "@level": level.to_lowercase(), "@message": message.trim_start(), "@timestamp": time })
                .to_string()
        }
        _ => line.clone(),
    };
    lines.iter().map(|line| convert(line) + "\n").collect()
}

#[test]
fn real_traces_name_the_labelled_culprit_in_either_log_format() {
    for fixture in fixtures::traces() {
        let labelled = items(&fixture.label["findings"])
            .iter()
            .filter(|label| label["kind"] == "inconsistent_final_plan");
        let expected: Vec<_> =
            labelled.map(|label| (string(&label["address"]).to_owned(), label["culprit"].clone())).collect();
        assert!(!expected.is_empty(), "{}", fixture.name);
        assert_eq!(culprits(&fixture.text), expected, "{}", fixture.name);
        assert_eq!(culprits(&as_json_log(&fixture.text)), expected, "{} as JSON", fixture.name);
    }
}

#[test]
fn each_of_several_errors_gets_its_own_culprit() {
    let trace = [
        depends("acme_job.a", &["zeta_db.a", "zeta_net.shared"]),
        depends("acme_job.b", &["zeta_db.b", "zeta_net.shared"]),
        warning("zeta_net.shared", ".note: was null, but now cty.StringVal(\"\")"),
        warning("zeta_db.b", &changed("engine", "15", "15.6")),
        warning("zeta_db.a", &changed("version", "15", "15.6")),
        error("acme_job.a", &changed("target", "15", "15.6")),
        error("acme_job.b", &changed("target", "15", "15.6")),
    ];
    assert_eq!(
        culprits(&trace.concat()),
        [blames("acme_job.a", "zeta_db.a", "version"), blames("acme_job.b", "zeta_db.b", "engine")]
    );
}

#[test]
fn the_value_is_followed_into_instances_templates_and_json() {
    let document = |name: &str| json!({ "source": format!("db://{name}/main") }).to_string();
    let (culprit, victim) = ("module.a[\"eu\"].module.b.zeta_db.this[1]", "module.c[0].acme_job.this");
    let trace = [
        depends(victim, &["module.a.module.b.zeta_db.this"]),
        warning("module.a[\"eu\"].module.b.zeta_db.this[0]", &changed("name", "Stock <1>", "stock <1>")),
        warning(culprit, &changed("name", "Orders \"2\"", "orders \"2\"")),
        error(victim, &changed("settings", &document("Orders \"2\""), &document("orders \"2\""))),
    ];
    assert_eq!(culprits(&trace.concat()), [blames(victim, culprit, "name")]);
}

#[test]
fn a_chain_ends_at_the_resource_that_changed_the_value() {
    let relayed = warning("zeta_alias.mid", &changed("target", "Web-1", "web-1"))
        .replace("produced an unexpected new value", "produced an invalid plan");
    let trace = [
        depends("zeta_alias.mid", &["zeta_host.origin"]),
        depends("acme_job.end", &["zeta_alias.mid"]),
        warning("zeta_host.origin", &changed("name", "Web-1", "web-1")),
        relayed,
        error("acme_job.end", &changed("host", "Web-1", "web-1")),
    ];
    assert_eq!(culprits(&trace.concat()), [blames("acme_job.end", "zeta_host.origin", "name")]);
}

#[test]
fn neither_an_innocent_upstream_nor_an_unconnected_twin_is_blamed() {
    let trace = [
        depends("acme_job.a", &["zeta_db.upstream"]),
        warning("zeta_db.upstream", &changed("zone", "EU", "eu")),
        warning("zeta_db.elsewhere", &changed("size", "small", "large")),
        error("acme_job.a", &changed("size", "small", "large")),
    ]
    .concat();
    assert_eq!(culprits(&trace), [("acme_job.a".to_owned(), Value::Null)]);
    let analysis = analyze(&trace);
    let noise: Vec<_> = items(&analysis["findings"]).iter().map(|finding| finding["noise"] == true).collect();
    assert_eq!(noise, [false, true, true]);
    assert_ne!(analysis["findings"][0]["owner"], "upstream_provider");
}
