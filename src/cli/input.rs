//! The files, keys and redaction settings that the offline commands share.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::Context;
use tftriage_engine::redact::CustomRules;
use tftriage_intake::offline::{Analysed, Offline};
use tftriage_intake::{IntakeError, Keyring, MAX_UNPACKED_BYTES, Notice, Source, Spool};

#[derive(clap::Args)]
pub struct Patterns {
    /// A file of regular expressions, one a line, whose matches are hidden too
    #[arg(long, value_name = "FILE", env = "TFTRIAGE_REDACT_PATTERNS")]
    redact_patterns: Option<PathBuf>,
}

impl Patterns {
    pub fn rules(&self) -> anyhow::Result<CustomRules> {
        let Some(path) = &self.redact_patterns else { return Ok(CustomRules::default()) };
        let read = || -> anyhow::Result<_> {
            let mut patterns = String::new();
            encoding_rs_io::DecodeReaderBytes::new(File::open(path)?).read_to_string(&mut patterns)?;
            Ok(CustomRules::from_patterns(&patterns)?)
        };
        read().with_context(|| format!("cannot use the patterns in {}", path.display()))
    }
}

#[derive(clap::Args)]
pub struct InputArgs {
    /// An age or PGP private key, for encrypted input; may be repeated
    #[arg(short, long, value_name = "KEYFILE")]
    identity: Vec<PathBuf>,
    /// Words of at least three characters to hide as well, in any case; with commas, or repeated
    #[arg(long, value_name = "WORD", value_delimiter = ',')]
    hide: Vec<String>,
    #[command(flatten)]
    patterns: Patterns,
}

impl InputArgs {
    pub fn offline(&self) -> anyhow::Result<Offline> {
        Ok(Offline {
            keyring: keyring(&self.identity)?,
            rules: self.patterns.rules()?.with_words(&self.hide)?,
        })
    }
}

/// Loads the private keys in these files.
pub fn keyring(files: &[PathBuf]) -> anyhow::Result<Keyring> {
    let passphrase = std::env::var("TFTRIAGE_KEY_PASSPHRASE").ok();
    let mut keyring = Keyring::default();
    for path in files {
        let added = fs::read(path)
            .map_err(anyhow::Error::from)
            .and_then(|file| keyring.add(&file, passphrase.as_deref()));
        added.with_context(|| format!("cannot use the key in {}", path.display()))?;
    }
    Ok(keyring)
}

/// Opens a file, or standard input for `-`. A pipe can be read only once, so it is sealed into a temporary
/// file.
pub fn open(path: &Path) -> io::Result<Box<dyn Source>> {
    let spool = |input: &mut dyn Read| Spool::from_reader(&mut input.take(MAX_UNPACKED_BYTES + 1));
    if path == Path::new("-") {
        if io::stdin().is_terminal() {
            eprintln!("Paste the text, then press Ctrl-D.");
        }
        return Ok(Box::new(spool(&mut io::stdin().lock())?));
    }
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    Ok(if metadata.is_file() { Box::new((file, metadata.len())) } else { Box::new(spool(&mut file)?) })
}

/// Diagnoses a file, and prints what there is to say about reading it.
pub fn analyze(offline: &Offline, path: &Path) -> Result<Analysed, IntakeError> {
    let analysed = offline.analyze(&*open(path)?)?;
    print_notices(path, &analysed.notices);
    Ok(analysed)
}

/// Returns a path as messages name it.
pub fn display(path: &Path) -> String {
    if path == Path::new("-") {
        "standard input".to_owned()
    } else {
        path.display().to_string().escape_debug().to_string()
    }
}

pub fn print_notices(path: &Path, notices: &[Notice]) {
    // The names of an archive's members are not redacted here, so they are left out.
    let texts: BTreeSet<_> = notices.iter().map(|notice| &notice.text).collect();
    for text in texts {
        eprintln!("tftriage: {}: {text}", display(path));
    }
}
