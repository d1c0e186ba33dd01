//! Ciphertext and keys from the real `age` and `gpg`.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::support::fakes::{Fakes, filler};
use crate::support::{ADMIN, Server, analyze, fixtures, output, packing, run, string, text, tftriage};

struct Gpg(TempDir);

impl Gpg {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn run(&self, arguments: &[&str], input: &[u8]) -> Vec<u8> {
        let mut gpg = Command::new("gpg");
        gpg.env("GNUPGHOME", self.0.path()).current_dir(&self.0);
        output(gpg.args(["--batch", "--pinentry-mode", "loopback"]).args(arguments), input)
    }

    fn encrypt(&self, public_key: &str, flags: &[&str], text: &str) -> Vec<u8> {
        fs::write(self.0.path().join("key.asc"), public_key).unwrap();
        self.run(&[&["--encrypt", "--recipient-file", "key.asc"], flags].concat(), text.as_bytes())
    }

    /// A secret key that has one subkey for encryption.
    fn key_with_subkey(&self, algorithm: &str) -> std::path::PathBuf {
        self.run(&["--passphrase", "", "--quick-generate-key", "triage", "ed25519", "cert"], b"");
        let listing = text(&self.run(&["--with-colons", "--list-keys"], b""));
        let fingerprint =
            listing.lines().find_map(|line| line.strip_prefix("fpr")).unwrap().trim_matches(':');
        self.run(&["--passphrase", "", "--quick-add-key", fingerprint, algorithm, "encr"], b"");
        self.export_secret_key()
    }

    fn export_secret_key(&self) -> std::path::PathBuf {
        let path = self.0.path().join("secret.gpg");
        fs::write(&path, self.run(&["--passphrase", "", "--export-secret-keys"], b"")).unwrap();
        path
    }

    /// The path of the secret key, and the public key.
    fn new_rsa_key(&self, passphrase: &str) -> (std::path::PathBuf, String) {
        self.run(
            &["--passphrase", passphrase, "--quick-generate-key", "triage", "rsa2048", "cert,encr"],
            b"",
        );
        let path = self.0.path().join("secret.asc");
        fs::write(&path, self.run(&["--passphrase", passphrase, "--armor", "--export-secret-keys"], b""))
            .unwrap();
        (path, text(&self.run(&["--armor", "--export"], b"")))
    }
}

impl Drop for Gpg {
    fn drop(&mut self) {
        Command::new("gpgconf").env("GNUPGHOME", self.0.path()).args(["--kill", "gpg-agent"]).status().ok();
    }
}

#[track_caller]
fn assert_opens(server: &Server, ciphertext: impl Into<Vec<u8>>, plain: &str) {
    let report = server.finished(&server.send(ciphertext).expect(201).json(), ADMIN);
    assert_eq!(
        report["analysis"]["findings"][0]["fingerprint"],
        analyze(plain)["findings"][0]["fingerprint"]
    );
}

#[test]
#[ignore = "needs age and gpg"]
fn all_four_forms_open_also_inside_prose() {
    let (server, gpg, plain) = (Server::start(), Gpg::new(), fixtures::report("legacy-03"));
    let age = |flags: &[&str]| {
        output(Command::new("age").args(["-r", &server.recipient()]).args(flags), plain.as_bytes())
    };
    let pgp = |flags: &[&str]| gpg.encrypt(&server.get("/keys/pgp").body, flags, &plain);
    for binary in [age(&[]), pgp(&[]), pgp(&["--compress-algo", "bzip2"]), pgp(&["--throw-keyids"])] {
        assert_opens(&server, binary, &plain);
    }
    for armored in [text(&age(&["--armor"])), text(&pgp(&["--armor"]))] {
        assert_opens(&server, armored.clone(), &plain);
        let indented: String = armored.lines().map(|line| format!("    {line}\n")).collect();
        let prose = format!("Here is my trace:\n\n```\n{indented}```\n\nThanks!\n").replace('\n', "\r\n");
        assert_opens(&server, prose.clone(), &plain);
        assert_opens(&server, packing::utf16(&prose, u16::to_le_bytes), &plain);
        let logged: String =
            armored.lines().map(|line| format!("2026-03-02T10:00:00.1234567Z {line}\n")).collect();
        assert_opens(&server, logged, &plain);
        assert_opens(&server, armored.replace('\n', " "), &plain);
    }
}

#[test]
#[ignore = "needs gpg"]
fn pgp_that_cannot_be_read_is_refused_by_cause() {
    let (server, gpg) = (Server::start(), Gpg::new());
    let plain = fixtures::report("legacy-03") + &filler(300_000);
    let whole = gpg.encrypt(&server.get("/keys/pgp").body, &["-z", "0"], &plain);
    let mut flipped = whole.clone();
    flipped[whole.len() - 5000] ^= 1;
    for (ciphertext, code) in [
        (flipped, "damaged"),
        (whole[..whole.len() - 10].to_vec(), "damaged"),
        (gpg.encrypt(&gpg.new_rsa_key("").1, &[], &plain), "wrong_key"),
        (
            gpg.run(&["--symmetric", "--passphrase", &Fakes::new(1).password()], plain.as_bytes()),
            "passphrase",
        ),
    ] {
        assert_eq!(server.send(ciphertext).expect(422).json()["code"], code);
    }
    assert_eq!(server.sql("SELECT count(*)::text FROM chunks"), ["0"]);
}

#[test]
#[ignore = "needs age and gpg"]
fn imported_and_rotated_keys_all_decrypt() {
    let (server, gpg, plain) = (Server::start(), Gpg::new(), fixtures::report("faulty-03"));
    let published = || (server.recipient(), server.get("/keys/pgp").body);
    let first = published();

    let passphrase = Fakes::new(2).password();
    let (secret_key, public_key) = gpg.new_rsa_key(&passphrase);
    let locked = run(server.command().args(["keys", "import"]).arg(&secret_key), b"");
    assert!(!locked.status.success() && text(&locked.stderr).contains("TFTRIAGE_KEY_PASSPHRASE"));
    output(
        server
            .command()
            .args(["keys", "import"])
            .arg(&secret_key)
            .env("TFTRIAGE_KEY_PASSPHRASE", &passphrase),
        b"",
    );
    let identity = gpg.0.path().join("age.key");
    output(Command::new("age-keygen").arg("-o").arg(&identity), b"");
    output(server.command().args(["keys", "import"]).arg(&identity), b"");
    let imported = published();
    assert_eq!(imported.0, text(&output(Command::new("age-keygen").arg("-y").arg(&identity), b"")).trim());
    assert!(imported.1 != first.1 && !imported.1.contains("PRIVATE"));

    output(server.command().args(["keys", "rotate"]), b"");
    let rotated = published();
    assert!(rotated.0 != imported.0 && rotated.1 != imported.1);
    for (recipient, public_key) in [first, imported, rotated] {
        assert_opens(&server, packing::age(&recipient, &plain), &plain);
        assert_opens(&server, gpg.encrypt(&public_key, &[], &plain), &plain);
    }

    let mut offline = tftriage();
    offline.args(["analyze", "--identity"]).arg(&secret_key).env("TFTRIAGE_KEY_PASSPHRASE", &passphrase);
    assert!(text(&output(&mut offline, &gpg.encrypt(&public_key, &[], &plain))).contains("null_vs_empty"));
}

#[test]
#[ignore = "needs gpg"]
fn a_message_that_is_only_signed_is_named_as_such() {
    let (server, gpg, plain) = (Server::start(), Gpg::new(), fixtures::report("legacy-03"));
    gpg.run(&["--passphrase", "", "--quick-generate-key", "reporter", "ed25519", "sign"], b"");
    for flags in [&["--sign"][..], &["--sign", "--armor"], &["--sign", "-z", "0"], &["--store"]] {
        let answer = server.send(gpg.run(flags, plain.as_bytes())).expect(422);
        assert!(answer.body.contains("signed but not encrypted"), "{flags:?}: {}", answer.body);
    }
    let report = server.send(gpg.run(&["--clearsign"], plain.as_bytes())).expect(201).json();
    assert!(string(&report["notices"][0]).contains("signed but not encrypted"));
}

#[test]
#[ignore = "needs gpg"]
fn only_a_key_that_decrypts_is_published() {
    let (server, plain) = (Server::start(), fixtures::report("faulty-03"));
    let import = |key| run(server.command().args(["keys", "import"]).arg(key), b"");
    let published = || server.get("/keys/pgp").body;
    let first = published();

    let [brainpool, signing, expired] = [(); 3].map(|()| Gpg::new());
    let generate = ["--passphrase", "", "--quick-generate-key", "triage"];
    signing.run(&[&generate[..], &["ed25519", "sign"]].concat(), b"");
    let long_ago = ["--faked-system-time", "20200101T000000"];
    expired.run(&[&long_ago[..], &generate, &["future-default", "default", "1d"]].concat(), b"");
    for (key, reason) in [
        (brainpool.key_with_subkey("brainpoolP256r1"), "brainpoolP256r1"),
        (signing.export_secret_key(), "only signs"),
        (expired.export_secret_key(), "it has expired"),
    ] {
        let refused = import(key);
        assert!(!refused.status.success() && text(&refused.stderr).contains(reason), "{refused:?}");
        assert_eq!(published(), first);
    }

    for algorithm in ["cv25519", "nistp256"] {
        let (gpg, before) = (Gpg::new(), published());
        assert!(import(gpg.key_with_subkey(algorithm)).status.success(), "{algorithm}");
        assert_ne!(published(), before);
        assert_opens(&server, gpg.encrypt(&published(), &[], &plain), &plain);
    }
}
