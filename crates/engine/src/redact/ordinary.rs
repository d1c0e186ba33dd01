//! Tells the everyday words of infrastructure from what a person chose or is called.

use super::word_list::WordList;

const MAX_WORDS: usize = 5;

static WORDS: WordList = WordList::new(include_str!("ordinary_words.txt"));
/// What people call a thing that they made only to try something out. Schemas do not use these.
static TRIAL_NAMES: WordList =
    WordList::new("demo mock stub baz qux foobar repro scratch playground minikube");

/// Returns the words of `dbAdminPassword`, `DB_ADMIN_PASSWORD` or `db.admin-password`, in lower case.
pub fn words(name: &str) -> Vec<String> {
    let bytes = name.as_bytes();
    let mut words = Vec::new();
    let mut word = String::new();
    for (at, byte) in bytes.iter().enumerate() {
        let starts_word = byte.is_ascii_uppercase()
            && at > 0
            && (bytes[at - 1].is_ascii_lowercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase));
        if (starts_word || !byte.is_ascii_alphabetic()) && !word.is_empty() {
            words.push(std::mem::take(&mut word));
        }
        if byte.is_ascii_alphabetic() {
            word.push(char::from(byte.to_ascii_lowercase()));
        }
    }
    words.extend((!word.is_empty()).then_some(word));
    words
}

/// Whether a word in lower case is an everyday one. People who hide a name write `mycompany` or `yourdomain`
/// for it.
pub fn is_word(word: &str) -> bool {
    let stem = ["my", "your", "some", "our"].iter().find_map(|prefix| word.strip_prefix(prefix));
    WORDS.has(word) || TRIAL_NAMES.has(word) || stem.is_some_and(|stem| WORDS.has(stem))
}

/// Whether a value is a few everyday words, such as `us-east-1`, `Standard_LRS` or `default`.
pub fn is_ordinary(value: &str) -> bool {
    let is_plain = value.len() <= 80
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" _-./:,*".contains(&byte));
    // Digits among letters make a password of a word: `Summer2024`, `pa55word`.
    let has_plain_numbers = value.split(|c: char| !c.is_ascii_alphanumeric()).all(|piece| {
        let digits = piece.bytes().filter(u8::is_ascii_digit).count();
        digits <= 2 || digits == piece.len() && digits <= 5
    });
    let piece_count =
        value.split(|c: char| !c.is_ascii_alphanumeric()).filter(|piece| !piece.is_empty()).count();
    if !is_plain || !has_plain_numbers || piece_count > MAX_WORDS {
        return false;
    }
    let words = words(value);
    let short_words = words.iter().filter(|word| word.len() <= 2).count();
    words.len() <= MAX_WORDS && short_words <= 2 && words.iter().all(|word| word.len() <= 2 || is_word(word))
}

/// Whether a value looks like a password or a key even with nothing to link it to a name.
pub fn looks_chosen(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| usize::from(value.as_bytes().iter().any(test));
    let has_digit = has(u8::is_ascii_digit);
    let classes = has(u8::is_ascii_lowercase)
        + has(u8::is_ascii_uppercase)
        + has_digit
        + has(|byte| b"!#$%&*+?@^~".contains(byte));
    let is_long_code =
        value.len() >= 16 && has_digit == 1 && value.bytes().all(|b| b.is_ascii_alphanumeric());
    value.len() >= 7
        && !value.contains([' ', '=', '(', '[', '{', ':', '\\', '«'])
        && (classes >= 3 || is_long_code)
        && !is_ordinary(value)
}
