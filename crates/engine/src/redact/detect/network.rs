//! E-mail addresses, logins at hosts, IP addresses and account numbers.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::ops::Range;

use super::hosts::is_host_byte;
use super::{Found, after, before, key_names, logins, past_escape, run_around};
use crate::normalize::long_runs;
use crate::redact::SecretKind;

pub fn find(text: &str, found: &mut Found) {
    emails(text, found);
    // Few stretches of a text could hold a number of any of these kinds.
    for stretch in
        long_runs(text.as_bytes(), 7, |byte| byte.is_ascii_hexdigit() | (byte == b':') | (byte == b'.'))
    {
        ipv4(text, &stretch, found);
        ipv6(text, &stretch, found);
        account_numbers(text, &stretch, found);
    }
}

fn runs_in(
    text: &str,
    stretch: &Range<usize>,
    length: usize,
    test: impl Fn(u8) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let runs = long_runs(&text.as_bytes()[stretch.clone()], length, test);
    runs.map(|run| past_escape(text, stretch.start + run.start..stretch.start + run.end))
}

fn emails(text: &str, found: &mut Found) {
    let bytes = text.as_bytes();
    let is_user_byte = |byte: u8| is_host_byte(byte) || matches!(byte, b'+' | b'#');
    for at in memchr::memchr_iter(b'@', bytes).filter(|&at| at > 0 && is_user_byte(bytes[at - 1])) {
        let domain = text[run_around(text, at + 1, is_host_byte)].trim_end_matches(['.', '_', '-']);
        let mut user = past_escape(text, run_around(text, at, is_user_byte));
        // An apostrophe between letters is part of a name.
        if let Some(first) =
            text[..user.start].strip_suffix('\'').filter(|first| first.ends_with(char::is_alphabetic))
        {
            user.start = past_escape(text, run_around(text, first.len(), is_user_byte)).start;
        }
        let whole = user.start..at + 1 + domain.len();
        let has_top_level = domain
            .rsplit_once('.')
            .is_some_and(|(_, top)| top.len() >= 2 && top.bytes().all(|byte| byte.is_ascii_alphabetic()));
        if !has_top_level {
            login_at_host(text, user, whole.end, found);
            continue;
        }
        // `scheme://user:password@host` has its own rule, and `git@` is nobody's address.
        let word = before(text, user.start, 300).rsplit([' ', '"', '\n']).next().unwrap_or_default();
        let is_login = word.rsplit_once("://").is_some_and(|(_, authority)| !authority.contains('/'));
        if !is_login && !user.is_empty() && &text[user.clone()] != "git" {
            found.push((whole, SecretKind::Email));
        }
    }
}

/// Finds the login and the host in a shell's prompt, an ssh target or the holder of a state lock. Versions
/// and digests follow an `@` too.
fn login_at_host(text: &str, user: Range<usize>, end: usize, found: &mut Found) {
    let host = user.end + 1..end;
    let line = before(text, user.start, 60).rsplit('\n').next().unwrap_or_default();
    if host.is_empty() || line.ends_with('/') {
        return;
    }
    let rest = after(text, end, 80).split('\n').next().unwrap_or_default();
    let is_prompt = matches!(line.trim(), "" | "[" | "➜") || line.trim_end().ends_with(')');
    let is_prompt = is_prompt && (rest.starts_with([':', ' ']) && rest.contains(['$', '%', '#', '~']));
    if is_prompt || ["Who:", "\"Who\"", "ssh ", "scp "].iter().any(|lead| line.contains(lead)) {
        if let Some(lead) = text[..user.start].strip_suffix('\\') {
            let domain = run_around(text, lead.trim_end_matches('\\').len(), is_host_byte);
            found.push((domain, SecretKind::Organisation));
        }
        if !logins::is_shared(&text[user.clone()]) {
            found.push((user, SecretKind::UserName));
        }
        if &text[host.clone()] != "localhost" {
            found.push((host, SecretKind::Host));
        }
    }
}

fn ipv4(text: &str, stretch: &Range<usize>, found: &mut Found) {
    for run in runs_in(text, stretch, 7, |byte| byte.is_ascii_digit() | (byte == b'.')) {
        let candidate = text[run.clone()].trim_end_matches('.');
        let Ok(ip) = candidate.parse::<Ipv4Addr>() else { continue };
        let names_nobody = ip.is_loopback() || ip.is_link_local() || matches!(ip.octets()[0], 0 | 255);
        let is_version = before(text, run.start, 1).ends_with(['v', 'V'])
            || key_names::name_before(text, run.start)
                .is_some_and(|name| name.to_ascii_lowercase().ends_with("version"));
        if !names_nobody && !is_version {
            found.push((run.start..run.start + candidate.len(), SecretKind::IpAddress));
        }
    }
}

fn ipv6(text: &str, stretch: &Range<usize>, found: &mut Found) {
    let bytes = text.as_bytes();
    for run in runs_in(text, stretch, 9, |byte| byte.is_ascii_hexdigit() | (byte == b':')) {
        let mut candidate = &text[run.clone()];
        if candidate.len() > 48 || !candidate.contains("::") && candidate.len() < 15 {
            continue;
        }
        // The run may have taken the end of a label with it: `source:2001:db8::1`.
        if before(text, run.start, 1).ends_with(char::is_alphabetic) || candidate.starts_with(':') {
            candidate = candidate.split_once(':').map_or("", |(_, rest)| rest);
        }
        let start = run.end - candidate.len();
        if !candidate.ends_with("::") {
            candidate = candidate.trim_end_matches(':');
        }
        let ends_word = !bytes.get(run.end).is_some_and(u8::is_ascii_alphabetic);
        if ends_word && candidate.parse::<Ipv6Addr>().is_ok_and(|ip| ip.segments()[0] >= 0x2000) {
            found.push((start..start + candidate.len(), SecretKind::IpAddress));
        }
    }
}

fn account_numbers(text: &str, stretch: &Range<usize>, found: &mut Found) {
    for run in runs_in(text, stretch, 12, |byte| byte.is_ascii_digit()) {
        let word = past_escape(text, run_around(text, run.start, |byte| byte.is_ascii_alphanumeric()));
        if run.len() != 12 || word != run {
            continue;
        }
        let lead = before(text, run.start, 24);
        let ends_uuid = lead.len() == 24 && super::key_value::is_uuid(&text[run.start - 24..run.end]);
        let is_amount = lead.ends_with("IntVal(")
            || lead.strip_suffix('.').is_some_and(|whole| whole.ends_with(|c: char| c.is_ascii_digit()))
            || key_names::name_before(text, run.start).is_some_and(key_names::is_quantity);
        if !ends_uuid
            && !is_amount
            && !lead.ends_with("project ")
            && text[run.clone()].bytes().any(|digit| digit != b'0')
        {
            found.push((run, SecretKind::AwsAccountId));
        }
    }
}
