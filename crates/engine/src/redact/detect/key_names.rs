//! What a name says about the value that stands under it.

use super::before;
use crate::redact::SecretKind;
use crate::redact::ordinary::words;
use crate::redact::word_list::WordList;

static SECRETS: WordList = WordList::new(
    "secret token credential creds cred auth authorization cookie signature sig psk salt pepper pat pin hmac \
     bearer jwt assertion kubeconfig mnemonic seed plaintext dockerconfigjson dockercfg webhook passcode otp \
     totp keytab htpasswd dsn",
);
/// These tell only at a name's end: `auth_mode` and `webhook_events` are settings.
static WEAK_SECRETS: WordList = WordList::new(
    "auth authorization cookie signature sig pin seed webhook assertion jwt hmac bearer otp totp",
);
static PASSWORDS: WordList = WordList::new("password passwd pass passphrase pwd pw passwort pswd");
/// A key is a map's, a tag's or a public one unless one of these comes before it.
static KEY_QUALIFIERS: WordList = WordList::new(
    "api access secret private priv client account license licence encryption encrypt signing master primary \
     secondary shared preshared app application auth authentication authorization subscription admin \
     integration routing service storage session tls ssl ssh unseal ingestion ingest instrumentation write \
     deploy consumer workspace activation registration recovery gossip product hmac jwt aes crypto cipher \
     webhook function agent developer sas wrapping decryption validation enrollment",
);
/// Words that say how a value is held or which copy it is, not what it is.
static NEUTRAL_ENDINGS: WordList = WordList::new(
    "value string data wo b base pem json text hash plain raw binary content material override encoded hex \
     prod production prd dev development test staging stage stg qa uat live old new current previous one two \
     list map",
);
/// After a telling word, these make the name one of a fact about the secret: `token_ttl`.
static ABOUT: WordList = WordList::new(
    "id identifier name arn type kind version length len size count ttl path file filename dir url uri \
     endpoint policy ref reference mode method enabled required age expiry expiration expires expire lifetime \
     validity time timeout date at status state source provider format algorithm alg prefix suffix header \
     field label description role scope period interval duration rotation store manager engine backend mount \
     namespace location region regex pattern hint selector helper command usage issuer audience fingerprint \
     user username login email tag key attribute property claim stage vault config setting permission",
);
/// Tokens that page a list or make a request idempotent.
static HARMLESS_TOKENS: WordList =
    WordList::new("next page continuation idempotency creation sync skip pagination max");
static ID_OWNERS: WordList = WordList::new(
    "subscription tenant client object principal app application account workspace customer chat org \
     organization organisation directory billing installation team enterprise user owner",
);
static LOGINS: WordList = WordList::new(
    "user username login logon uid owner author assignee reviewer creator deployer maintainer committer \
     requester approver collaborator nickname surname firstname lastname fullname upn samaccountname",
);
/// Before `name`, these make it a person's.
static PERSONAL: WordList =
    WordList::new("user login logon first last given family full nick principal author owner");
static ORGANISATIONS: WordList = WordList::new("organization organisation org company realm enterprise");
static HOSTS: WordList =
    WordList::new("host hostname server domain fqdn endpoint zone registry address addr cn");
/// Words that only the rules in [`role`] name.
static OTHER_TELLING: WordList = WordList::new(
    "key secure sensitive protected default connection community value data payload project recovery verification activation answer backup_code access_code accesscode appid oid code= \
     createdby created_by modifiedby modified_by updatedby updated_by first_name last_name given_name \
     givenname family_name familyname full_name common_name commonname dns_name dnsname",
);
/// Under these, a random string is a public identifier or a checksum.
static EXPLAINING: WordList = WordList::new(
    "id ids requestid reference hash md sha checksum digest etag fingerprint thumbprint commit blob tree \
     revision version ref marker lineage arn crc gist hashes h",
);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Secret(SecretKind),
    /// The telling word stands among others, so the value has to look the part.
    LikelySecret,
    /// A UUID or a long number under this name identifies a customer.
    Identifier,
    /// A tenant goes by an id or by its organisation's name.
    Tenant,
    Project,
    Login,
    Organisation,
    Host,
    /// `value`, which is secret if a sibling says so.
    Value,
    /// `data`, which is secret in a Kubernetes secret or a Vault exchange.
    Data,
}

/// Returns the trigger words. Every name that [`role`] knows holds one of them.
pub fn stems() -> Vec<&'static str> {
    let sets = [&SECRETS, &PASSWORDS, &ID_OWNERS, &LOGINS, &ORGANISATIONS, &HOSTS, &OTHER_TELLING];
    let mut stems: Vec<_> = sets.into_iter().flat_map(WordList::iter).collect();
    stems.sort_unstable();
    stems.dedup();
    stems
}

pub fn role(name: &str) -> Option<Role> {
    let owned = words(name);
    let words: Vec<_> = owned.iter().map(|word| singular(word)).collect();
    secret_role(name, &words).or_else(|| other_role(name, &words)).or_else(|| {
        // In `aws_secret.db.region`, only the last step names the value.
        let own = self::words(name.rsplit('.').next()?).len();
        has_telling_word(&words[words.len().saturating_sub(own)..]).then_some(Role::LikelySecret)
    })
}

fn singular(word: &str) -> &str {
    static UNCHANGED: WordList = WordList::new("creds status tls sas aes dns");
    match word.strip_suffix('s') {
        Some(stem) if stem.len() >= 2 && !stem.ends_with('s') && !UNCHANGED.has(word) => stem,
        _ => word,
    }
}

fn secret_role(name: &str, words: &[&str]) -> Option<Role> {
    let telling = words.iter().rposition(|word| !NEUTRAL_ENDINGS.has(word)).map_or(0, |last| last + 1);
    let is_secret = match (&words[..telling], &words[telling..]) {
        ([.., last], _) if is_password(last) => return Some(Role::Secret(SecretKind::Password)),
        ([.., first, "token"], _) if HARMLESS_TOKENS.has(first) => false,
        ([.., "key"], _) if words.contains(&"public") => false,
        ([.., last], _) if is_secret_word(last) => true,
        ([.., qualifier, "key"], _) if KEY_QUALIFIERS.has(qualifier) => true,
        (["key"], ["material" | "pem", ..])
        | ([.., "connection" | "community"], ["string"])
        | ([.., "snmp", "community"], _)
        | ([.., "set", "sensitive"], _) => true,
        // A plan's `sensitive_values` holds marks, not values.
        ([.., "sensitive" | "secure"], [_, ..]) => name != "sensitive_values",
        ([.., "secret", "id"] | [.., "webhook", "url"] | [.., "auth", "code"], []) => {
            !name.starts_with("Secret")
        }
        ([.., "recovery" | "backup" | "verification" | "activation" | "access", "code"], [])
        | ([.., "security" | "secret", "answer"], []) => true,
        // A header's name has a capital after each hyphen.
        ([.., first, "key"], []) if name.ends_with("-Key") => !matches!(*first, "idempotency" | "websocket"),
        // In capitals it is an environment variable, and those hold no map keys.
        ([_, .., "key"], _) => name.contains("_KEY"),
        _ => false,
    };
    is_secret.then_some(Role::Secret(SecretKind::Secret))
}

fn other_role(name: &str, words: &[&str]) -> Option<Role> {
    Some(match words {
        // For AWS this is a secret's name; for Consul and Nomad, as a UUID, the secret itself.
        ["secret", "id"] | [.., "subscription" | "appid" | "oid"] => Role::Identifier,
        [.., "tenant"] | [.., "tenant", "name"] => Role::Tenant,
        [.., "user", "id"] | [.., "created" | "modified" | "updated", "by"] => Role::Login,
        [.., owner, "id" | "uuid" | "guid" | "number"] if ID_OWNERS.has(owner) => Role::Identifier,
        [.., "project"] | [.., "project", "id" | "number"] | [.., "billing", "account"] => Role::Project,
        [.., last] if LOGINS.has(last) => Role::Login,
        [.., first, "name"] if PERSONAL.has(first) => Role::Login,
        [.., last] | [.., last, "name" | "slug"] if ORGANISATIONS.has(last) => Role::Organisation,
        [.., last] | [.., last, "name"] if HOSTS.has(last) => Role::Host,
        [.., "common" | "dns", "name"] => Role::Host,
        _ if name.to_ascii_lowercase().ends_with("value") || name == "default" => Role::Value,
        ["data" | "payload"] | ["string" | "binary", "data"] | ["data", "json"] => Role::Data,
        _ => return None,
    })
}

fn has_telling_word(words: &[&str]) -> bool {
    let is_telling = |at: usize| match (at.checked_sub(1).map(|at| words[at]), words[at]) {
        (Some(first), "token") if HARMLESS_TOKENS.has(first) => false,
        (Some(qualifier), "key") => KEY_QUALIFIERS.has(qualifier) && !words.contains(&"public"),
        (None, "sensitive") => !matches!(words, [_] | [_, "attribute" | "value" | "path"]),
        (None, "secure" | "protected") => words.len() > 1,
        (_, word) => {
            word.starts_with("password")
                || is_password(word) && word != "pass"
                || is_secret_word(word) && !WEAK_SECRETS.has(word)
        }
    };
    let last = (0..words.len()).rfind(|&at| is_telling(at));
    last.is_some_and(|at| words[at + 1..].iter().all(|word| !ABOUT.has(word)))
}

/// Whether a word names a secret, also run together with another, as in `authtoken` and `apikey`.
fn is_secret_word(word: &str) -> bool {
    SECRETS.has(word)
        || ["token", "secret"]
            .iter()
            .any(|ending| word.strip_suffix(ending).is_some_and(|first| !HARMLESS_TOKENS.has(first)))
        || word.strip_suffix("key").is_some_and(|qualifier| KEY_QUALIFIERS.has(qualifier))
}

/// Whether a word names a password, also run together with another, as in `bindpass` and `rootpw`.
fn is_password(word: &str) -> bool {
    static OTHER_WORDS: WordList = WordList::new("bypass compass surpass encompass overpass multipass");
    PASSWORDS.iter().any(|ending| word.ends_with(ending)) && !OTHER_WORDS.has(word)
}

/// Whether every field of an object under this name is a secret.
pub fn holds_secrets(name: &str) -> bool {
    static COLLECTIONS: WordList = WordList::new(
        "secret secrets credentials creds passwords tokens keys data payload value sensitive secure protected pins",
    );
    let words = words(name);
    words.iter().rev().take(2).any(|word| COLLECTIONS.has(word))
        || matches!(words.first().map(String::as_str), Some("secure" | "sensitive" | "secret" | "protected"))
}

/// Whether a field in a collection of secrets only names or describes one.
pub fn is_label(name: &str) -> bool {
    static LABELS: WordList = WordList::new(
        "name id arn type kind version from namespace path mode description label ref optional time at uri \
         identity engine",
    );
    words(name).last().is_some_and(|word| LABELS.has(singular(word))) && !is_secret(name)
}

pub fn is_secret(name: &str) -> bool {
    matches!(role(name), Some(Role::Secret(_) | Role::LikelySecret))
}

/// Returns the name under which the value at `at` stands, also across `was "…", but now` and `Old:"…", New:`.
pub fn name_before(text: &str, at: usize) -> Option<&str> {
    let mut context = before(text, at, 400);
    for (second, first) in
        [("but now", "was"), ("New:", "*terraform.Resource"), ("Old:", "*terraform.Resource")]
    {
        let lead = context.trim_end_matches(|c: char| c.is_whitespace() || c == '"' || c == '(');
        let lead = lead.strip_suffix("cty.StringVal").unwrap_or(lead).trim_end();
        if lead.ends_with(second) || lead.ends_with(first) {
            context = &context[..context.rfind(first)?];
            break;
        }
    }
    if let Some(old) = context.strip_suffix("\" -> \"").or(context.strip_suffix("\" => \"")) {
        context = &old[..old.rfind('"')?];
    }
    let context = context.trim_end_matches(['"', '(']);
    let context = context.strip_suffix("cty.StringVal").unwrap_or(context);
    let lead = context.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
    let name = lead.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-').next()?;
    (context.len() - lead.len() <= 60).then_some(name)
}

/// Whether a random string under this name is a public identifier or a checksum.
pub fn explains_randomness(name: &str) -> bool {
    let words = words(name);
    words.iter().rev().take(2).any(|word| EXPLAINING.has(word))
        && !words.iter().any(|word| SECRETS.has(singular(word)) || PASSWORDS.has(word) || word == "session")
}

/// Whether a long number under this name is an amount.
pub fn is_quantity(name: &str) -> bool {
    static QUANTITIES: WordList =
        WordList::new("size bytes version quota limit memory time timestamp capacity duration");
    words(name).iter().any(|word| QUANTITIES.has(word))
}
