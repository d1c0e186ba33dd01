//! Plans and failures of real Terraform and OpenTofu.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::support::fakes::Fakes;
use crate::support::terraform::Workspace;
use crate::support::{analyze, finding, items, redact, string};

const APPLY: &str = "apply -auto-approve";

const OLD: &str = r#"
variable "v" {}
resource "null_resource" "cased" {
  triggers = {
    region = "${var.v == "1" ? "eu-west" : "EU-West"}"
    same   = "same"
  }
}
resource "null_resource" "follower" {
  triggers = {
    leader = "${null_resource.cased.id}"
  }
}
"#;

const NEW: &str = r#"
resource "terraform_data" "nested" {
  input = {
    zones  = var.v == "1" ? ["a", "b"] : ["b", "a"]
    listen = { port = 80, name = "web" }
  }
}
resource "local_file" "policy" {
  filename = "policy.json"
  content  = jsonencode({ Statement = [{ Action = "Get${var.v}", Effect = "Allow" }] })
}
resource "local_file" "script" {
  filename        = "run.sh"
  file_permission = var.v == "1" ? "0644" : "0755"
  content         = "set -e\nmode=${var.v}\n- done\n"
}
resource "random_string" "name" {
  length = 8
  upper  = var.v == "1"
}
"#;

type Changes = BTreeMap<String, BTreeSet<String>>;

fn diagnosed(plan: &str) -> Changes {
    let change = |finding: &Value| {
        assert_eq!(finding["kind"], "unexpected_diff");
        (
            string(&finding["address"]).to_owned(),
            items(&finding["attributes"]).iter().map(|name| string(name).to_owned()).collect(),
        )
    };
    items(&analyze(plan)["findings"]).iter().map(change).collect()
}

/// What forces replacement, or else what changes to a known value, or else what becomes unknown.
fn in_json(plan: &str) -> Changes {
    let plan: Value = serde_json::from_str(plan).unwrap();
    let change = |resource: &Value| {
        let change = &resource["change"];
        let names: BTreeSet<_> = match change["replace_paths"].as_array() {
            Some(paths) => paths.iter().map(|path| string(&path[0]).to_owned()).collect(),
            None => {
                let fields = |name: &str| change[name].as_object().unwrap().iter();
                let known = fields("after").filter(|&(name, value)| change["before"][name] != *value);
                let unknown =
                    fields("after_unknown").filter(|&(name, is_unknown)| is_unknown == true && name != "id");
                let mut changed: Vec<_> = known.collect();
                if changed.is_empty() {
                    changed = unknown.collect();
                }
                changed.into_iter().map(|(name, _)| name.clone()).collect()
            }
        };
        (string(&resource["address"]).to_owned(), names)
    };
    items(&plan["resource_changes"]).iter().map(change).collect()
}

fn planned(release: &'static str, configuration: &str) -> (Workspace, String) {
    let workspace = Workspace::new(release, configuration);
    assert_eq!(diagnosed(&workspace.succeed(&format!("{APPLY} -var v=1"))), Changes::new());
    let plan = workspace.succeed("plan -var v=2 -out plan");
    let cause = |address: &str| {
        items(&analyze(&plan)["findings"]).iter().find(|finding| finding["address"] == address).unwrap()["cause"].clone()
    };
    assert_eq!(cause("null_resource.cased"), "value_normalized", "{plan}");
    assert_eq!(cause("null_resource.follower"), "unknown_forces_change", "{plan}");
    (workspace, plan)
}

#[test]
#[ignore = "needs Terraform"]
fn plans_of_0_11() {
    let (_, plan) = planned("terraform-0.11", OLD);
    assert!(diagnosed(&plan).values().all(|names| names.iter().eq(["triggers"])), "{plan}");
}

#[test]
#[ignore = "needs Terraform and OpenTofu"]
fn newer_plans_agree_with_their_json() {
    let both = format!("{OLD}{NEW}");
    for (release, configuration) in [("terraform-0.12", OLD), ("terraform-1", &both), ("opentofu", &both)] {
        let (workspace, plan) = planned(release, configuration);
        let json = workspace.succeed("show -json plan");
        assert_eq!(diagnosed(&plan), in_json(&json), "{release}: {plan}");
        assert_eq!(diagnosed(&json), in_json(&json), "{release}");
    }
}

#[test]
#[ignore = "needs Terraform"]
fn what_a_json_plan_marks_as_sensitive_is_redacted() {
    let configuration = "variable \"v\" {\nsensitive = true\n}\nresource \"terraform_data\" \"a\" {\ninput = { motto = var.v }\n}\n";
    let workspace = Workspace::new("terraform-1", configuration);
    let secrets = [Fakes::new(1).password(), Fakes::new(2).of("abcdef", 6)];
    workspace.succeed(&format!("{APPLY} -var v={}", secrets[0]));
    workspace.succeed(&format!("plan -out plan -var v={}", secrets[1]));
    let json = workspace.succeed("show -json plan");
    let seen = format!("{}{}", redact(&json), analyze(&json));
    assert!(secrets.iter().all(|secret| json.contains(secret) && !seen.contains(secret)), "{seen}");
}

#[test]
#[ignore = "needs Terraform and OpenTofu"]
fn apply_again_succeeds() {
    let configuration =
        "resource \"null_resource\" \"a\" {\ntriggers = {\nbundle = \"${md5(file(\"input\"))}\"\n}\n}\n";
    for release in ["terraform-0.12", "terraform-1", "opentofu"] {
        let workspace = Workspace::new(release, configuration);
        workspace.write("input", "one");
        workspace.succeed("plan -out plan");
        workspace.write("input", "two");
        let found = finding(workspace.fail("apply plan"));
        assert_eq!([&found["cause"], &found["next_step"]], ["input_changed", "apply_again"], "{release}");
        workspace.succeed(APPLY);
    }

    let workspace = Workspace::new("terraform-1", "resource \"terraform_data\" \"a\" {}\n");
    workspace.succeed("plan -out plan");
    workspace.succeed(APPLY);
    assert_eq!(finding(workspace.fail("apply plan"))["next_step"], "apply_again");
    workspace.succeed(APPLY);
}

#[test]
#[ignore = "needs Terraform"]
fn will_recur_recurs() {
    let unknown_count = "resource \"random_integer\" \"n\" {\nmin = 1\nmax = 2\n}\n\
        resource \"null_resource\" \"a\" {\ncount = random_integer.n.result\n}\n";
    let clock_as_key = "resource \"null_resource\" \"a\" {\ntriggers = \"${map(uuid(), \"x\")}\"\n}\n";
    for (release, configuration) in [("terraform-1", unknown_count), ("terraform-0.11", clock_as_key)] {
        let workspace = Workspace::new(release, configuration);
        let first = finding(workspace.fail(APPLY));
        assert_eq!(first["next_step"], "will_recur", "{first:#}");
        assert_eq!(finding(workspace.fail(APPLY))["fingerprint"], first["fingerprint"]);
    }
}

#[test]
#[ignore = "needs Terraform"]
fn inspect_state_finds_something_tainted() {
    let configuration =
        "resource \"null_resource\" \"a\" {\nprovisioner \"local-exec\" {\ncommand = \"false\"\n}\n}\n";
    for release in ["terraform-0.12", "terraform-1"] {
        let workspace = Workspace::new(release, configuration);
        assert_eq!(finding(workspace.fail(APPLY))["next_step"], "inspect_state", "{release}");
        assert!(workspace.succeed("show").contains("tainted"));
    }
}

#[test]
#[ignore = "needs Terraform"]
fn the_recipe_for_ci_diagnoses_and_keeps_the_exit_status() {
    let recipe = include_str!("../../docs/command-line.md")
        .split("```bash")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    for (command, status) in [("true", 0), ("false", 1)] {
        let configuration = format!(
            "resource \"null_resource\" \"a\" {{\nprovisioner \"local-exec\" {{\ncommand = \"{command}\"\n}}\n}}\n"
        );
        let output = Workspace::new("terraform-1", &configuration).script(recipe);
        assert_eq!(output.status.code(), Some(status));
        assert_eq!(crate::support::text(&output.stdout).contains("`provisioner_failed`"), status == 1);
    }
}
