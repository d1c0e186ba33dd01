//! A text means the same in every encoding, and a byte that is cut out of a character costs no finding.

use crate::support::fakes::{Fakes, changed, inconsistent_result};
use crate::support::{analyze, finding, fixtures, packing, redact};

fn encodings(text: &str) -> [Vec<u8>; 3] {
    [
        format!("\u{FEFF}{text}").into_bytes(),
        packing::utf16(text, u16::to_le_bytes),
        packing::utf16(text, u16::to_be_bytes),
    ]
}

#[test]
fn every_sample_has_one_analysis_in_all_encodings() {
    for fixture in fixtures::reports() {
        let expected = analyze(&fixture.text);
        for encoded in encodings(&fixture.text) {
            assert_eq!(analyze(encoded), expected, "{}", fixture.name);
        }
    }
}

#[test]
fn no_encoding_hides_a_secret_from_redaction() {
    let password = Fakes::new(1).password();
    let text = inconsistent_result("acme_user.app", &changed("password", &password, ""));
    let expected = redact(&text);
    assert!(!expected.contains(&password));
    for encoded in encodings(&text.replace('\n', "\r\n")) {
        assert_eq!(redact(encoded), expected);
    }
}

#[test]
fn a_paste_that_ends_inside_a_character_keeps_its_finding() {
    let whole = inconsistent_result("acme_team.ops", &changed("name", "Ops", "ops"));
    let cut = [whole.as_bytes(), &"╵".as_bytes()[..2]].concat();
    assert_eq!(finding(cut)["fingerprint"], finding(whole)["fingerprint"]);
}
