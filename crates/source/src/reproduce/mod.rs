//! Writes an acceptance test that should fail while a report's bug is there.
//!
//! What the report does not hold is a `TODO` in the test, and never a guess.

mod configuration;
mod steps;
mod style;

use std::fmt::Write;

use crate::SourceError;
use crate::case::Case;
use crate::repository::Files;
use configuration::Configuration;
use style::Style;

/// A field of a Go literal. Its further lines are indented as if it stood at the margin.
type Field = (String, String);

/// Returns a Go file, formatted as `gofmt` would.
pub fn write(case: &Case<'_, '_>, files: &mut Files) -> Result<String, SourceError> {
    let resource = case.resource.as_ref().ok_or(SourceError::NoResource)?;
    let style = Style::find(resource, &case.provider, files);
    let configuration = Configuration::new(case, resource);
    let cause = case.finding.map_or("report", |finding| finding.cause.name());
    let name = format!("TestAcc{}_{}", camel_case(&resource.resource_type), camel_case(cause));
    let constant = format!("t{}Config", name[1..].replace('_', ""));

    let constraint = style.constraint.as_ref().map(|line| format!("{line}\n\n")).unwrap_or_default();
    let mut code = format!("{constraint}// Save this as {}.\n", style.path);
    let mut gaps: Vec<_> = style.gap.iter().chain(&configuration.gaps).cloned().collect();
    let steps = steps::write(case, &configuration, &style, &constant, &mut gaps);
    for gap in &gaps {
        let _ = writeln!(code, "// TODO: {gap}");
    }
    let _ = write!(code, "\npackage {}\n\nimport (\n{})\n\n", style.package, style.import_lines());
    let _ = writeln!(
        code,
        "// {name} should fail while the reported bug is there.\nfunc {name}(t *testing.T) {{"
    );
    for statement in &style.setup {
        code += &indent(statement);
    }
    let steps: String = steps.iter().map(|step| format!("{{\n{}}},\n", indent(&fields(step)))).collect();
    let steps = ("Steps".to_owned(), format!("[]resource.TestStep{{\n{}}}", indent(&steps)));
    let all: Vec<_> = style.fields.iter().cloned().chain([steps]).collect();
    code += if style.setup.is_empty() { "" } else { "\n" };
    code += &indent(&format!("{}(t, resource.TestCase{{\n{}}})", style.runner, indent(&fields(&all))));
    let text = configuration.text.replace('`', "` + \"`\" + `");
    let _ = write!(code, "}}\n\nconst {constant} = `\n{text}\n`\n");
    Ok(code)
}

/// Writes a literal's fields. `gofmt` aligns the values of neighbours that each have one line.
fn fields(fields: &[Field]) -> String {
    let is_short = |(_, value): &Field| !value.contains('\n');
    let mut code = String::new();
    for run in fields.chunk_by(|one, other| is_short(one) && is_short(other)) {
        let width = run.iter().map(|(key, _)| key.len() + 1).max().unwrap_or(0);
        for (key, value) in run {
            let _ = writeln!(code, "{:width$} {value},", format!("{key}:"));
        }
    }
    code
}

fn indent(code: &str) -> String {
    code.lines().map(|line| if line.is_empty() { "\n".to_owned() } else { format!("\t{line}\n") }).collect()
}

fn camel_case(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect()
}

/// Returns a text as a Go string.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace(char::is_control, " ").replace('\\', "\\\\").replace('"', "\\\""))
}
