//! Finds the sentences in which a reporter says that one version of a provider worked and another does not.

use crate::model::analysis::Regression;
use crate::model::version::Version;
use crate::pattern::pattern;

const READ_BYTES: usize = 32 << 10;
const MAX_LINE_BYTES: usize = 600;
/// How far before a version the words about it may stand.
const REACH: usize = 70;

pattern!(VERSION = r"(?-u)(?:^|[ `(v])([0-9]{1,3}\.[0-9]{1,3}(?:\.[0-9]{1,3})?)(?:$|[ `),;:!]|\.(?:$| ))");
pattern!(
    /// The last of these before a version says what is known of it.
    CUE = r"(?i-u)(?P<broken>(?:n't|not|longer|stopped) work[a-z]*)",
    r"|(?P<good>\b(?:work(?:ed|s|ing)|fine|no (?:changes|diff|errors?|issues?|problems?)|(?:n't|not) (?:happen|occur)|last good|up(?:grad|dat)[a-z]*[a-z ]* from|(?:downgrad|revert|roll)[a-z]*[a-z ]* to)\b)",
    r"|(?P<bad>\b(?:broke|broken|breaks|fail(?:s|ed|ing)|since|introduced|regress[a-z]*|start(?:ed|ing|s)|first bad|up(?:grad|dat)[a-z]*[a-z ]* to)\b)",
);
pattern!(
    /// What may stand between those words and the version.
    LINK = r"(?i-u)^[ :`(v]*(?:(?:in|with|on|up|to|until|of|as|at|using|for|me|us|the|[a-z0-9]+ provider|provider|version|release|fine|well|correctly|expected|was|is)[ :`(v]*)*$"
);
pattern!(
    ABOUT_CORE =
        r"(?i-u)\b(?:terraform|opentofu|tofu|kubernetes|k8s)(?: core| cli| version)?(?: from| to)?[ `v]*$"
);

/// Returns what a report's first lines say about a regression.
pub fn find(text: &str) -> Option<Regression> {
    let text = &text[..text.floor_char_boundary(READ_BYTES)];
    let (mut good, mut bad) = (Vec::new(), Vec::new());
    for line in text.lines().filter(|line| line.len() < MAX_LINE_BYTES && holds_version(line)) {
        let mut good_in_line: Option<Version> = None;
        for found in VERSION.captures_iter(line).filter_map(|found| found.get(1)) {
            let lead = &line[line.ceil_char_boundary(found.start().saturating_sub(REACH))..found.start()];
            if ABOUT_CORE.is_match(lead) {
                break;
            }
            let Some(version) = Version::parse(found.as_str()) else { continue };
            let cue =
                CUE.captures_iter(lead).last().filter(|cue| LINK.is_match(&lead[cue.get_match().end()..]));
            if cue.as_ref().is_some_and(|cue| cue.name("good").is_some()) {
                good_in_line = Some(version.clone());
                good.push(version);
            } else if cue.is_some() || good_in_line.as_ref().is_some_and(|good| good.key() < version.key()) {
                bad.push(version);
            }
        }
    }
    // "Fails with 2.23" alone says only which version was tried.
    let first_bad = bad.into_iter().min_by_key(Version::key);
    let is_earlier = |good: &Version| first_bad.as_ref().is_none_or(|bad| good.key() < bad.key());
    let last_good = good.into_iter().filter(is_earlier).max_by_key(Version::key)?;
    let [last_good, first_bad] =
        [Some(last_good), first_bad].map(|version| Some(version?.as_str().to_owned()));
    Some(Regression { last_good, first_bad })
}

/// Returns whether a line of prose has a digit on both sides of a dot. Most have none, and need no pattern.
fn holds_version(line: &str) -> bool {
    !line.trim_start().starts_with(['+', '~', '{', '"'])
        && line
            .as_bytes()
            .windows(3)
            .any(|three| three[0].is_ascii_digit() && three[1] == b'.' && three[2].is_ascii_digit())
}
