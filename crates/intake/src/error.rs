//! Why input could not be read. No message holds any of the input.

use tftriage_engine::redact::TooManySecrets;

use crate::unpack::format::UnsupportedPacking;

#[derive(Debug, thiserror::Error)]
pub enum IntakeError {
    #[error(
        "There is no text in it. Paste the error that Terraform printed, or attach its output or a trace."
    )]
    Empty,
    #[error(
        "It is not text, or it is text in an unknown encoding. Send Terraform's output as UTF-8 text, plain or in gzip, zstd, xz, bzip2, zip or tar; for a saved plan, send what `terraform show` prints."
    )]
    Binary,
    #[error(
        "It starts as UTF-16 and goes on in another encoding, as when two programs write to one file. Save the output again, all of it as UTF-8."
    )]
    MixedEncodings,
    #[error("It is packed with {0}, which is not supported. Pack it with gzip, zstd, xz, bzip2, zip or tar.")]
    UnsupportedPacking(UnsupportedPacking),
    #[error(
        "It is a PGP message that is signed but not encrypted, so anyone can read it. Send the text itself, or encrypt it with `gpg --encrypt` to the key at /keys/pgp."
    )]
    OnlySigned,
    #[error("The archive is damaged or cut short. Pack the file again and send all of it.")]
    BrokenArchive,
    #[error("The encrypted file is damaged or cut short. Encrypt it again and send all of it, unchanged.")]
    Damaged,
    #[error(
        "It is encrypted to another key. Encrypt it to this service's key, which is at /keys/age and /keys/pgp."
    )]
    WrongKey,
    #[error(
        "It is encrypted with a passphrase. Encrypt it to this service's key, which is at /keys/age and /keys/pgp."
    )]
    Passphrase,
    #[error("It is encrypted. Give the private key with --identity KEYFILE.")]
    NoIdentity,
    #[error("Its age header is larger than 64 KiB. Encrypt it to this service's key alone.")]
    LargeHeader,
    #[error(
        "Its receipt line is not valid. It needs a `key`; `hide` is a list of at most 100 words, each of 3 to 200 characters."
    )]
    BadReceipt,
    #[error("It is larger than 2 GiB when unpacked. Send the trace of one run, narrowed with -target.")]
    TooLarge,
    #[error("It has more than 3 layers of encryption and packing. Pack it once and encrypt it once.")]
    TooManyLayers,
    #[error("It holds more than 100 files. Send the error, the trace and the configuration that matters.")]
    TooManyFiles,
    #[error(
        "It holds more than 1,000,000 distinct secrets and identifiers. Send the trace of one run, narrowed with -target."
    )]
    TooManySecrets,
    /// A fault of this machine, not of the input.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl From<TooManySecrets> for IntakeError {
    fn from(_: TooManySecrets) -> Self {
        Self::TooManySecrets
    }
}

impl IntakeError {
    /// Whether the error concerns one file of an archive or one armored block, and not those beside it.
    pub(crate) fn leaves_the_rest_readable(&self) -> bool {
        match self {
            Self::Empty
            | Self::Binary
            | Self::MixedEncodings
            | Self::UnsupportedPacking(_)
            | Self::OnlySigned
            | Self::BrokenArchive
            | Self::Damaged
            | Self::WrongKey
            | Self::Passphrase
            | Self::NoIdentity
            | Self::LargeHeader
            | Self::BadReceipt
            | Self::TooManyLayers => true,
            Self::TooLarge | Self::TooManyFiles | Self::TooManySecrets | Self::Io(_) => false,
        }
    }
}
