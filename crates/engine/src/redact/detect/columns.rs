//! Tables of comma-separated values with a column of secrets, such as the clouds' credential downloads.

use super::key_names::{self, Role};
use super::{Found, after, before};

/// Looks at the line of the name at `at`. If it is such a table's head, returns the table's end.
pub fn look_at(text: &str, at: usize, found: &mut Found) -> usize {
    let lead = before(text, at, 200);
    let start = at - lead.rsplit('\n').next().unwrap_or_default().len();
    let mut lines = after(text, start, 64 << 10).split_inclusive('\n');
    let head = lines.next().unwrap_or_default();
    let is_heading =
        |cell: &str| cell.trim().bytes().all(|byte| byte.is_ascii_alphabetic() || b" _-\"".contains(&byte));
    if head.len() > 300
        || !head.split(',').all(|cell| is_heading(cell) && (1..40).contains(&cell.trim().len()))
    {
        return at;
    }
    let roles: Vec<_> = head.split(',').map(key_names::role).collect();
    let mut end = start + head.len();
    for row in lines.take_while(|row| row.split(',').count() == roles.len()) {
        for (cell, role) in row.split(',').zip(&roles) {
            if let Some(Role::Secret(kind)) = role
                && !cell.trim().contains(' ')
            {
                found.push((end..end + cell.len(), *kind));
            }
            end += cell.len() + 1;
        }
        end -= 1;
    }
    end
}
