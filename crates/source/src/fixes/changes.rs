//! Works out which declarations a commit changes, and in which lines.

use std::io;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag};

use crate::go::outline::Outline;
use crate::repository::{Blobs, FileChange};

/// How many unchanged lines on each side count as the surroundings of a change.
const NEAR_LINES: usize = 4;
/// After this long the diff of one declaration is finished roughly.
const DIFF_TIME: Duration = Duration::from_millis(200);

/// What a commit does to one declaration. Lines are trimmed.
#[derive(Default)]
pub struct Edit {
    pub file: String,
    pub name: String,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    /// The unchanged lines around the changes.
    pub near: Vec<String>,
    /// For each change, the line that opens the innermost block around it.
    pub openers: Vec<String>,
}

/// Returns the edits in some of a commit's files. Code that only moves between them is none.
pub fn edits(blobs: &mut Blobs, files: &[&FileChange]) -> io::Result<Vec<Edit>> {
    let mut texts = Vec::new();
    for file in files {
        let mut read =
            |hash: &Option<String>| hash.as_ref().map_or(Ok(Some(String::new())), |hash| blobs.read(hash));
        // A partial clone may lack either side.
        if let (Some(old), Some(new)) = (read(&file.old)?, read(&file.new)?) {
            texts.push((file.path.as_str(), old, new));
        }
    }
    let mut old_code = FxHashMap::default();
    for (file, old, _) in &texts {
        for item in Outline::of(old).items {
            old_code.entry(item.name).or_insert_with(Vec::new).push((*file, &old[item.span]));
        }
    }

    let mut edits = Vec::new();
    for (file, _, new) in &texts {
        for item in Outline::of(new).items {
            let old = old_code.get_mut(&item.name).filter(|versions| !versions.is_empty()).map(|versions| {
                let place = versions.iter().position(|(own, _)| own == file).unwrap_or(0);
                versions.swap_remove(place).1
            });
            edits.extend(compare(file, item.name, old.unwrap_or_default(), &new[item.span]));
        }
    }
    let removed = old_code.into_iter().filter_map(|(name, versions)| Some((name, *versions.first()?)));
    edits.extend(removed.filter_map(|(name, (file, old))| compare(file, name, old, "")));
    edits.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(edits)
}

fn compare(file: &str, name: String, old: &str, new: &str) -> Option<Edit> {
    if old == new {
        return None;
    }
    let [old_lines, new_lines] = [old, new].map(|code| code.lines().collect::<Vec<_>>());
    // `gofmt` aligns the lines around a change anew.
    let [old_keys, new_keys] = [&old_lines, &new_lines]
        .map(|lines| lines.iter().map(|line| line.replace([' ', '\t'], "")).collect::<Vec<_>>());
    let operations = similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        &old_keys,
        &new_keys,
        Some(Instant::now() + DIFF_TIME),
    );
    let trimmed = |lines: &[&str]| -> Vec<String> {
        lines.iter().map(|line| line.trim()).filter(|line| is_code(line)).map(str::to_owned).collect()
    };

    let mut edit = Edit { file: file.to_owned(), name, ..Edit::default() };
    for operation in operations.iter().filter(|operation| operation.tag() != DiffTag::Equal) {
        let (old_range, new_range) = (operation.old_range(), operation.new_range());
        let (removed, added) = (&old_lines[old_range.clone()], &new_lines[new_range]);
        let Some(first) = added.iter().chain(removed).find(|line| is_code(line.trim())) else { continue };
        let before = &old_lines[..old_range.start.min(old_lines.len())];
        edit.openers.extend(
            before
                .iter()
                .rev()
                .find(|line| !line.is_empty() && indent(line) < indent(first))
                .map(|line| line.trim().to_owned()),
        );
        edit.near.extend(trimmed(&before[before.len().saturating_sub(NEAR_LINES)..]));
        edit.near.extend(trimmed(
            &old_lines[old_range.end.min(old_lines.len())..old_lines.len().min(old_range.end + NEAR_LINES)],
        ));
        edit.removed.extend(trimmed(removed));
        edit.added.extend(trimmed(added));
    }
    (!edit.added.is_empty() || !edit.removed.is_empty()).then_some(edit)
}

/// Returns whether a change of a line can change what the provider does.
fn is_code(line: &str) -> bool {
    !line.is_empty()
        && !["//", "Description:", "MarkdownDescription:", "log.Print", "tflog."]
            .iter()
            .any(|start| line.starts_with(start))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
