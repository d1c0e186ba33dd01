//! Finds the sentences in which a reporter says that one version of a provider worked and another does not.

use super::Passage;
use crate::model::analysis::Regression;
use crate::model::version::Version;
use crate::normalize::Origin;
use crate::pattern;

const MAX_LINES: usize = 500;
const MAX_LINE_BYTES: usize = 600;
/// How far before a version the words about it may stand.
const REACH: usize = 70;

pattern!(VERSION = r"(?-u)(?:^|[ `(v])([0-9]{1,3}\.[0-9]{1,3}(?:\.[0-9]{1,3})?)(?:$|[ `),;:!]|\.$)");
pattern!(
    /// The last of these before a version says what is known of it.
    CUE = r"(?i-u)(?P<broken>(?:n't|not|never|longer|stopped) work[a-z]*)",
    r"|(?P<good>\b(?:work(?:ed|s)|was working|fine|no (?:changes|diff|errors?|issues?|problems?)|(?:n't|not) (?:happen|occur)|last good",
    r"|up(?:grad|dat)(?:ed|ing)[a-z ]* from|(?:downgrad|revert|roll)[a-z]*[a-z ]* to)\b)",
    r"|(?P<bad>\b(?:broke|broken|breaks|fail(?:s|ed|ing)|since|introduced|regress[a-z]*|start(?:ed|ing|s)|first bad|up(?:grad|dat)(?:ed|ing)[a-z ]* to)\b)",
);
pattern!(
    /// What may stand between those words and the version.
    LINK = r"(?i-u)^[ :`(v]*(?:(?:in|with|on|up|to|until|of|as|at|using|for|me|us|the|[a-z0-9]+ provider|provider|version|release|fine|well|correctly|expected|was|is)[ :`(v]*)*$"
);
pattern!(
    /// Other things that have versions.
    OTHER_THING = r"(?i-u)\b(?:terraform|opentofu|tofu|modules?|engine|db|database|cluster|server|kubernetes|k8s|chart|image|runtime|api)\b"
);
pattern!(
    IN_VAIN = r"(?i-u)(?:n't|not|no) (?:help|fix|solve|resolve|change anything|difference|luck)|\bstill\b|\beither\b"
);

/// What a reporter says about versions.
#[derive(Debug, Clone)]
pub struct Claim {
    pub versions: Regression,
    /// Whether the sentence says that they are versions of a provider.
    pub names_provider: bool,
}

/// Returns what the prose in a report's first lines says about a regression.
pub fn find(passage: &Passage) -> Option<Claim> {
    let lines = passage
        .lines()
        .take(MAX_LINES)
        .filter(|&(_, line, origin)| origin == Origin::Plain && may_speak(line));
    let (mut good, mut bad, mut names_provider) = (Vec::new(), Vec::new(), false);
    for sentence in lines.flat_map(|(_, line, _)| line.split(". ")) {
        let is_about_provider = sentence.to_ascii_lowercase().contains("provider");
        if !is_about_provider && OTHER_THING.is_match(sentence) {
            continue;
        }
        let good_before = good.len();
        for found in VERSION.captures_iter(sentence).filter_map(|found| found.get(1)) {
            let lead =
                &sentence[sentence.ceil_char_boundary(found.start().saturating_sub(REACH))..found.start()];
            let Some(version) = Version::parse(found.as_str()) else { continue };
            let cue =
                CUE.captures_iter(lead).last().filter(|cue| LINK.is_match(&lead[cue.get_match().end()..]));
            if cue.as_ref().is_some_and(|cue| cue.name("good").is_some()) {
                good.extend((!IN_VAIN.is_match(sentence)).then_some(version));
            } else if cue.is_some() || good[good_before..].iter().any(|good| good.key() < version.key()) {
                bad.push(version);
            }
        }
        names_provider |= is_about_provider && good.len() > good_before;
    }
    // "Fails with 2.23" alone says only which version was tried.
    let first_bad = bad.into_iter().min_by_key(Version::key);
    let is_earlier = |good: &Version| first_bad.as_ref().is_none_or(|bad| good.key() < bad.key());
    let last_good = good.into_iter().filter(is_earlier).max_by_key(Version::key)?;
    let [last_good, first_bad] =
        [Some(last_good), first_bad].map(|version| Some(version?.as_str().to_owned()));
    Some(Claim { versions: Regression { last_good, first_bad }, names_provider })
}

/// Returns whether a line is prose with a digit on both sides of a dot. Most are not, and need no pattern.
fn may_speak(line: &str) -> bool {
    line.len() < MAX_LINE_BYTES
        && !line.trim_start().starts_with(['+', '~', '{', '"'])
        && !line.contains("Error")
        && line
            .as_bytes()
            .windows(3)
            .any(|three| three[0].is_ascii_digit() && three[1] == b'.' && three[2].is_ascii_digit())
}
