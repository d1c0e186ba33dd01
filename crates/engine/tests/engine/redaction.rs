//! What is removed, what stays, and how placeholders behave. `§` stands for the secret.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;

use crate::support::fakes::{BASE62, Fakes, HEX, filler};
use crate::support::{finding, fixtures, gzip, redact};

/// Also one and two levels deep in JSON strings, as providers log bodies.
#[track_caller]
fn assert_removed(contexts: &[&str], mut secret: impl FnMut() -> String) {
    let mut leaks = Vec::new();
    for context in contexts {
        let secret = secret();
        let quote = |text: &String| Some(format!("{{\"body\":{}}}", serde_json::to_string(text).unwrap()));
        for text in std::iter::successors(Some(context.replace('§', &secret)), quote).take(3) {
            let redacted = redact(&text);
            if secret
                .as_bytes()
                .windows(8)
                .any(|piece| redacted.contains(std::str::from_utf8(piece).unwrap()))
            {
                leaks.push(redacted.clone());
            }
            assert_eq!(redact(&redacted), redacted);
            assert_eq!(redacted.lines().count(), text.lines().count());
        }
    }
    assert!(leaks.is_empty(), "{}", leaks.join("\n---\n"));
}

#[test]
fn secrets_under_telling_names_in_any_syntax() {
    let mut fakes = Fakes::new(1);
    let contexts = [
        "master_password = \"§\"",
        "      ~ client_secret = \"old\" -> \"§\"",
        "private_key = <<-EOT\n  §\nEOT",
        "{\"apiKey\":\"§\"}",
        "variable \"db_password\" {\n  type = string\n  default = \"§\"\n}",
        "variable \"anything\" {\n  default = \"§\"\n  sensitive = true\n}",
        "resource \"azurerm_key_vault_secret\" \"a\" {\n  name = \"db\"\n  value = \"§\"\n}",
        "{\"parameters\":{\"adminPassword\":{\"value\":\"§\"}}}",
        "<AdministratorPassword><Value>§</Value></AdministratorPassword>",
        "Error: expected length of admin_password to be in the range (24 - 123), got §",
        "{\"secureValue\":\"§\"}",
        "{\"secureJsonData\":{\"header1\":\"§\"}}",
        "{\"bindpass\":\"§\"}",
        "rootpw: §",
        "password: two words §",
        "Driver=x;Password={a;§};",
        "postgres://app:p@ss/§@db:5432/x",
        "az keyvault secret set --name db --value §",
        "kubectl create secret generic db --from-literal=conn=§",
        "net user Administrator §",
        "sqlplus admin/§@orcl",
        "htpasswd -bc auth admin §",
        "keytool -storepass §",
        "rabbitmqctl add_user admin §",
        "requirepass §",
        "command = [\n  + \"--requirepass\",\n  + \"§\",\n]",
        "{\"Cmd\":[\"serve\",\"--admin-token\",\"§\"]}",
        "chpasswd:\n  list: |\n    root:§\n  expire: false",
        "rocommunity § 127.0.0.1",
        "snmp_community = \"§\"",
        "https://outlook.office.com/webhook/a@b/IncomingWebhook/§/c",
        "define('DB_PASSWORD', '§');",
        "random_string.db_password: Refreshing state... [id=§]\n",
        "password=\"a msg=§\"",
        "<SecretAccessKey>§</SecretAccessKey>",
        "Action=CreateDB&MasterUserPassword=§&Version=2014",
        "Authorization: Bearer §",
        "X-Api-Key: §",
        "Set-Cookie: session=§; Path=/",
        "postgres://app:§@db.example.com/app",
        "https://example.com/hook?id=4&access_token=§",
        "Executing: [\"/bin/sh\" \"-c\" \"deploy --token § --force\"]",
        "mysql -u root -p§ shop",
        "curl -u admin:§ https://example.com",
        "export TF_VAR_db_password=§",
        "CLI args: []string{\"terraform\", \"apply\", \"-var\", \"db_password=§\"}",
        "{\n  MasterUserPassword: \"§\",\n}",
        "map[string]interface {}{\"token\":\"§\"}",
        "cty.ObjectVal(map[string]cty.Value{\"password\":cty.StringVal(\"§\")})",
        ".auth_token: was null, but now cty.StringVal(\"§\")",
        "\"blob\":*terraform.ResourceAttrDiff{Old:\"\", New:\"§\", NewComputed:false, Sensitive:true, Type:0x0}",
        "cty.StringVal(\"§\").Mark(marks.Sensitive)",
        "[{\"name\":\"DB_PASSWORD\",\"value\":\"§\"}]",
        "{\"Name\":\"/app/x\",\"Type\":\"SecureString\",\"Value\":\"§\"}",
    ];
    assert_removed(&contexts, || fakes.password());
}

#[test]
fn secrets_of_azure_google_kubernetes_helm_and_vault() {
    let mut fakes = Fakes::new(2);
    let contexts = [
        "DefaultEndpointsProtocol=https;AccountName=logs;AccountKey=§;EndpointSuffix=core.windows.net",
        "Endpoint=sb://bus.example.com/;SharedAccessKeyName=Root;SharedAccessKey=§",
        "Server=tcp:db.example.com,1433;User ID=app;Password=§;Encrypt=True",
        "https://example.com/c/b?sv=2024-01-01&sp=r&sig=§",
        "{\"keys\":[{\"keyName\":\"key1\",\"value\":\"§\",\"permissions\":\"FULL\"}]}",
        "{\"value\":\"§\",\"id\":\"https://kv.vault.azure.net/secrets/db/1\"}",
        "{\"properties\":{\"administratorLoginPassword\":\"§\"}}",
        "grant_type=client_credentials&client_secret=§&scope=all",
        "{\"secretText\":\"§\",\"hint\":\"abc\"}",
        "{\"type\":\"service_account\",\"private_key\":\"§\"}",
        "{\"name\":\"k\",\"privateKeyData\":\"§\"}",
        "POST /v1/secrets/db:addVersion HTTP/1.1\nHost: secretmanager.googleapis.com\n\n{\n \"payload\": {\n  \"data\": \"§\"\n }\n}",
        "{\"settings\":{},\"rootPassword\":\"§\"}",
        "X-Goog-Api-Key: §",
        "{\"kind\":\"Secret\",\"apiVersion\":\"v1\",\"data\":{\"anything\":\"§\"}}",
        "apiVersion: v1\nkind: Secret\nstringData:\n  anything: §\n",
        "users:\n- name: admin\n  user:\n    client-key-data: §\n",
        "env:\n- name: API_TOKEN\n  value: §\n",
        "helm upgrade web ./chart --set auth.rootPassword=§,replicas=2",
        "set_sensitive {\n  name  = \"anything\"\n  value = \"§\"\n}",
        "postgresql:\n  auth:\n    postgresPassword: §\n",
        "X-Vault-Token: §",
        "{\"lease_duration\":0,\"data\":{\"data\":{\"anything\":\"§\"}}}",
        "{\"role_id\":\"web\",\"secret_id\":\"§\"}",
        "{\"auth\":{\"client_token\":\"§\",\"policies\":[\"default\"]}}",
    ];
    assert_removed(&contexts, || fakes.password());
}

#[test]
fn secrets_by_their_format_or_randomness_alone() {
    let mut fakes = Fakes::new(3);
    for prefix in
        ["ghp_", "glpat-", "xoxb-", "hvs.", "ya29.", "AIza", "npm_", "dckr_pat_", "whsec_", "unheard_of_", ""]
    {
        assert_removed(&["it printed § twice", "note = \"§\""], || {
            format!("{prefix}{}", fakes.of(BASE62, 36))
        });
    }
    assert_removed(&["signed by §"], || {
        format!("AK{}{}", "IA", fakes.of("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 16))
    });
    assert_removed(&["setting = \"§\""], || fakes.of(HEX, 40));
    let key = format!("-----BEGIN {0} KEY-----\n§\n-----END {0} KEY-----", "RSA PRIVATE");
    assert_removed(&[&key], || [fakes.of(BASE62, 64), fakes.of(BASE62, 12)].join("\n"));
}

#[test]
fn identifiers() {
    let mut fakes = Fakes::new(4);
    assert_removed(
        &["arn:aws:iam::§:role/x", "<ownerId>§</ownerId>", "§.dkr.ecr.eu-west-1.amazonaws.com"],
        || fakes.account_id(),
    );
    assert_removed(
        &[
            "/subscriptions/§/resourceGroups/x",
            "tenant_id = \"§\"",
            "Subscription: \"§\"",
            "not found in the directory '§'",
            "{\"SecretID\":\"§\"}",
            "variable \"subscription_id\" {\n  default = \"§\"\n}",
        ],
        || fakes.uuid(),
    );
    let contexts = [
        "projects/§/zones/a",
        "project = \"§\"",
        "write to §@example.com",
        "https://§.corp.internal/x",
        "/home/§/infra",
        "C:\\Users\\§\\infra",
        "§.vault.azure.net",
    ];
    assert_removed(&contexts, || fakes.password());
    assert_removed(
        &["dial tcp §:443", "§ [ERROR] refused", "2026/03/02 10:00:00 § [INFO] seen", "cidr = \"§/32\""],
        || "203.0.113.77".to_owned(),
    );
    assert_removed(&["mac_address = \"§\"", "mac_address = \"00:00:5e:00:53:af\" -> \"§\""], || {
        "02:50:56:1a:2b:3c".to_owned()
    });
    assert_removed(&["from [§]:443"], || "2001:db8:4:1::77".to_owned());
}

#[test]
fn a_known_secret_goes_everywhere_also_earlier_and_encoded() {
    let password = Fakes::new(5).password() + "/&x";
    let encoded = STANDARD.encode(format!("#!/bin/sh\nlogin {password}\n"));
    let in_url = password.replace('/', "%2F").replace('&', "%26");
    let text = format!(
        "echo {password}\nuser_data={encoded}\nq={in_url}\n{}\n{}password = \"{password}\"\n",
        password.to_uppercase(),
        filler(1 << 20)
    );
    let redacted = redact(text);
    assert!(
        redacted.starts_with("echo «password-1»\nuser_data=«encoded-1»\nq=«password-1~2»\n«password-1~3»\n"),
        "{}",
        &redacted[..200]
    );
}

#[test]
fn placeholders_keep_the_diagnosis_possible() {
    let text = "\" ann@example.com.\" bob@example.com Ann@Example.com ann@example.com\n\
        password = \"\"\npassword = null\npassword = (known after apply)\npassword = var.db_password\n";
    assert_eq!(
        redact(text),
        "\" «email-1».\" «email-2» «email-1~2» «email-1»\n\
         password = \"\"\npassword = null\npassword = (known after apply)\npassword = var.db_password\n"
    );
}

#[test]
fn what_diagnosis_needs_stays() {
    let mut fakes = Fakes::new(6);
    let text = format!(
        "module.db.aws_secretsmanager_secret_version.password[\"a\"]: Creating...\n\
         Terraform v1.9.5, provider v5.66.0, Chrome version 120.0.60.1\n\
         RequestID: {}, tf_req_id={} id=i-{}\n\
         main.(*SecretsManager).CreateServiceLinkedRole(0xc000a1b2c3, {{0x1, 0x2}})\n\
         https://sts.eu-west-1.amazonaws.com/ 127.0.0.1:4566 [::1] 0.0.0.0/0\n\
         Error: the password is too short, and the token has expired\n\
         password_length = 16\nkey = \"Name\"\n",
        fakes.uuid(),
        fakes.uuid(),
        fakes.of(HEX, 17),
    );
    assert_eq!(redact(&text), text);
    let trace = fixtures::trace("trace-01");
    let changed = redact(&trace).lines().zip(trace.lines()).filter(|(after, before)| after != before).count();
    assert!(changed * 50 < trace.lines().count(), "{changed} lines changed");
}

#[test]
fn a_telling_name_counts_wherever_it_stands_and_covers_a_collection() {
    let mut fakes = Fakes::new(7);
    let contexts = [
        "db_password_prod = \"§\"",
        "passwordForReplica: §",
        "api_keys = [\"first-of-them1\", \"§\"]",
        "passwords = {\n  alice = \"§\"\n}",
        "tokens:\n  - §\n",
        "auth:\n  rootPassword:\n§\n  other: 1\n",
        "│     │ var.api_token is \"§\"",
        "pat = \"§\"",
        "PAT=§",
        "githubPat: §",
        "pin = \"§\"",
        "\".dockerconfigjson\" = \"§\"",
    ];
    assert_removed(&contexts, || fakes.password());
}

#[test]
fn every_mark_of_sensitivity_counts() {
    let mut fakes = Fakes::new(8);
    let contexts = [
        "note = sensitive(\"§\")",
        "set_sensitive = [{\n  name = \"a\"\n  value = \"§\"\n}]",
        r#"{"version":4,"resources":[{"type":"a_b","instances":[{"attributes":{"env":[{"variables":{"DB":"§"}}]},"sensitive_attributes":[[{"type":"get_attr","value":"env"}]]}]}]}"#,
        // The provider's schema declares this attribute sensitive, and its name says nothing.
        "resource \"aws_ssm_parameter\" \"a\" {\n  value = \"§\"\n}",
        "PUT /secrets/db?api-version=7.4 HTTP/1.1\nHost: example.com\n\n{\"value\":\"§\"}",
        "PUT /v1/kv/app HTTP/1.1\nX-Vault-Request: true\n\n{\"anything\":\"§\"}",
    ];
    assert_removed(&contexts, || fakes.password());
}

#[test]
fn a_json_plan_of_any_size_and_layout_loses_its_marked_values_and_keeps_its_finding() {
    let change = |number: usize| {
        let values = |name: &str| json!({ "name": name, "result": format!("Plain-{number}-words") });
        let action = if number == 0 { "update" } else { "no-op" };
        json!({ "address": format!("a_b.c{number}"), "mode": "managed", "type": "a_b", "name": format!("c{number}"), "change": {
            "actions": [action], "before": values("web"), "after": values("Web"), "after_unknown": {},
            "before_sensitive": { "result": true }, "after_sensitive": { "result": true },
        } })
    };
    let changes: Vec<_> = (0..6000).map(change).collect();
    let plan = json!({ "format_version": "1.2", "terraform_version": "1.9.0", "resource_changes": changes });
    for text in [format!("{plan}"), format!("{plan:#}")] {
        assert!(!redact(&text).contains("-words"));
        assert_eq!(finding(&text)["attributes"], json!(["name"]));
    }
}

#[test]
fn encoded_data_goes_and_gives_its_secrets_away() {
    let password = Fakes::new(9).password();
    let inner = format!("password: {password}\n");
    let listed = |write: fn(u8) -> String, separator: &str| {
        inner.bytes().map(write).collect::<Vec<_>>().join(separator)
    };
    for data in [
        format!("[]byte{{{}}}", listed(|byte| format!("{byte:#x}"), ", ")),
        format!("[{}]", listed(|byte| byte.to_string(), " ")),
        listed(|byte| format!("{byte:02x}"), ""),
        STANDARD.encode(gzip(&inner)),
        // Helm keeps a release this way, and Kubernetes encodes it once more.
        STANDARD.encode(STANDARD.encode(gzip(&inner))),
    ] {
        let redacted = redact(format!("Sent {data}\nThen {password} failed\n"));
        assert!(redacted.len() < 60 && redacted.ends_with("Then «password-1» failed\n"), "{redacted}");
    }
}

#[test]
fn the_bytes_of_a_certificate_stay_only_if_it_names_nobody() {
    let bytes = |label: &str, name: &str| {
        let der =
            [b"\x30\x82\x01\x00\x06\x03\x55\x04\x03\x0c", &[name.len() as u8][..], name.as_bytes()].concat();
        let pem = format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", STANDARD.encode(der));
        format!(
            "[]uint8{{{}}}\n",
            pem.bytes().map(|byte| format!("{byte:#x}")).collect::<Vec<_>>().join(", ")
        )
    };
    assert_eq!(redact(bytes("CERTIFICATE", "kubernetes")), bytes("CERTIFICATE", "kubernetes"));
    for (label, name) in
        [("CERTIFICATE", "Initrode Ltd"), ("CERTIFICATE", "git.initrode.com"), ("KEY", "kubernetes")]
    {
        assert_eq!(redact(bytes(label, name)), "[]uint8{«encoded-1»}\n");
    }
}

#[test]
fn a_binary_body_goes_whole_and_keeps_its_lines() {
    let password = Fakes::new(10).password();
    let log = format!(
        "2026-03-02T09:14:07.879Z [DEBUG] provider.terraform-provider-kubernetes_v3.1.0: Received HTTP Response:\n  \
         tf_http_res_body=\n  | k8s\\x00\n  | \\x02v1\\x12\\x06Secret\\x12m\n  |\n  | {password}\n  | \\bledger\n   \
         tf_http_res_status_code=200\n"
    );
    let behind_times: String =
        log.lines().map(|line| format!("2026-03-02T09:14:08.0000000Z {line}\n")).collect();
    for text in [log, behind_times] {
        let redacted = redact(&text);
        assert!(!redacted.contains(&password) && !redacted.contains("ledger"), "{redacted}");
        assert!(redacted.contains("tf_http_res_status_code=200"));
        assert_eq!(redacted.lines().count(), text.lines().count());
    }
}

#[test]
fn the_reporters_organisation_and_people_go() {
    let redacted = redact(
        "Who: INITRODE\\peter.gibbons@LAPTOP-4\nGet \"https://git.initrode.com/api\": EOF\n\
         bucket = \"initrode-state\"\nusername = \"mbolton\"\nSee https://registry.terraform.io/providers\n",
    );
    for name in ["initrode", "gibbons", "mbolton", "laptop-4"] {
        assert!(!redacted.to_lowercase().contains(name), "{redacted}");
    }
    assert!(redacted.contains("registry.terraform.io") && redacted.contains("-state\""), "{redacted}");
}

#[test]
fn what_stands_beside_a_secret_stays() {
    let password = Fakes::new(11).password();
    let text = format!(
        "{{\"kind\":\"Secret\",\"metadata\":{{\"namespace\":\"payments\"}},\"stringData\":{{\"a\":\"{password}\",\"namespace\":\"payments\"}}}}\n\n\
         {{\"kind\":\"ConfigMap\",\"metadata\":{{\"namespace\":\"payments\"}},\"data\":{{\"colour\":\"ultramarine\"}}}}\n"
    );
    let redacted = redact(&text);
    assert!(!redacted.contains(&password));
    assert_eq!(redacted.lines().last(), text.lines().last());
}

#[test]
fn secrets_in_commands_expressions_and_vendors_headers() {
    let mut fakes = Fakes::new(12);
    let contexts = [
        "vault login §",
        "vault kv put secret/app conn=§",
        "gh secret set DB --body §",
        "useradd -p § app",
        "enable secret 5 §",
        "echo \"§\" > /etc/app/db_password",
        "::add-mask::§",
        "hash = bcrypt(\"§\")",
        "password = var.is_test ? \"§\" : null",
        "creds = {\n  prod = \"§\"\n}",
        "recovery_codes = [\"§\"]",
        "security_answer = \"§\"",
        "Fastly-Key: §",
        "{\"type\":\"password\",\"value\":\"§\"}",
        "\"password\": (string) (len=15) \"§\"",
    ];
    assert_removed(&contexts, || fakes.password());
}

#[test]
fn names_in_repositories_and_directories() {
    let contexts = [
        "source = \"git::https://github.com/§/infra.git\"",
        "GET /repos/§/infra HTTP/1.1",
        "image = \"ghcr.io/§/app:1\"",
        "{\"path_with_namespace\":\"§/infra\"}",
        "tenant = \"§\"",
        "OU=Staff,DC=§,DC=local",
        "CN=Marta §,OU=Staff",
        "Started by user Marta §\n",
    ];
    assert_removed(&contexts, || "brightquay".to_owned());
    assert_removed(&["phone_number = \"§\""], || "+15555550123".to_owned());
}

#[test]
fn the_fields_of_a_plugins_log_record_hide_nothing() {
    let mut fakes = Fakes::new(13);
    let record = "2026-03-02T09:14:07.879Z [DEBUG] provider.terraform-provider-acme_v1.0.0: Sent:";
    let contexts = [
        "password=§ tf_rpc=Configure @module=acme",
        "tf_rpc=Configure @caller=/home/§/acme/main.go:12",
        "tf_provider_addr=§.corp.internal/acme/acme tf_rpc=Configure",
        "query timestamp=17&access_token=§",
    ]
    .map(|fields| format!("{record} {fields}"));
    assert_removed(&contexts.each_ref().map(String::as_str), || fakes.password());
}
