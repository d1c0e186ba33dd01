//! Learns how a provider writes its acceptance tests, from the one that is nearest to the resource.

use std::collections::BTreeSet;

use super::Field;
use crate::go::tokens::{TokenKind, tokens};
use crate::go::{Declaration, Imported, Program, Syntax};
use crate::index::Resource;
use crate::repository::Files;
use crate::words::{file_name, share, subject_words};

/// How many test files are read in search of a model.
const MAX_FILES: usize = 40;
const TESTING_MODULE: &str = "github.com/hashicorp/terraform-plugin-testing/helper/resource";

/// What a new test has in common with the provider's own.
pub struct Style {
    /// Where the test belongs.
    pub path: String,
    pub package: String,
    /// The path of each import, and its alias.
    imports: BTreeSet<(String, Option<String>)>,
    /// The statements that the fields need before them.
    pub setup: Vec<String>,
    /// The function that runs a test case.
    pub runner: String,
    /// The pre-check and the factories.
    pub fields: Vec<Field>,
    pub gap: Option<String>,
    /// The build constraint, without which the test's helpers are not compiled.
    pub constraint: Option<String>,
    /// Whether its steps surely have `RefreshState`, which the SDKs' own harness lacked for long.
    pub can_refresh: bool,
}

impl Style {
    pub fn find(resource: &Resource<'_>, provider: &str, files: &mut Files) -> Self {
        let subject = subject_words(resource.type_name(), provider);
        let own_test = resource.file().replace(".go", "_test.go");
        let folder = resource.schema.folder();
        let nearness = |path: &String| {
            let words = subject_words(path, provider);
            3.0 * f64::from(*path == own_test)
                + f64::from(path.starts_with(folder))
                + share(&subject, &words)
                + share(&words, &subject)
        };
        let mut paths: Vec<_> = files.test_paths().into_iter().map(|path| (nearness(&path), path)).collect();
        paths.sort_by(|(one, _), (other, _)| other.total_cmp(one));

        let name = file_name(&own_test).replace("_test.go", "_reported_test.go");
        let learned = paths.into_iter().take(MAX_FILES).find_map(|(_, path)| {
            let code = files.read(&path).filter(|code| code.contains(".TestCase{"))?;
            Self::from_file(&path, &code, &name)
        });
        learned.unwrap_or_else(|| Self {
            path: own_test.replace(file_name(&own_test), &name),
            package: resource
                .origins
                .first()
                .and_then(|origin| package_of(origin.program.code_of(origin.file())?))
                .unwrap_or_default(),
            imports: BTreeSet::from([(TESTING_MODULE.to_owned(), None)]),
            setup: Vec::new(),
            runner: "resource.Test".to_owned(),
            fields: Vec::new(),
            gap: Some(
                "The provider has no acceptance test to follow. Give the test case its provider factories."
                    .to_owned(),
            ),
            constraint: None,
            can_refresh: true,
        })
    }

    fn from_file(path: &str, code: &str, name: &str) -> Option<Self> {
        let mut program = Program::default();
        // With a module that no import is in, the provider's own packages keep their paths too.
        program.module = Some(path.to_owned());
        program.add_file(path.to_owned(), code.to_owned());
        let tests = program
            .declarations()
            .filter(|test| test.name().starts_with("Test") && test.code().contains(".TestCase{"));
        let mut style = tests.filter_map(Self::from_test).min_by_key(|style| style.setup.len())?;
        style.path = format!("{}{name}", path.strip_suffix(file_name(path))?);
        style.package = package_of(code)?;
        style.constraint = code.lines().find(|line| line.starts_with("//go:build ")).map(str::to_owned);
        Some(style)
    }

    fn from_test(test: Declaration<'_>) -> Option<Self> {
        let is_case = |node: &Syntax<'_>| {
            node.kind() == "composite_literal"
                && node.field("type").is_some_and(|ty| ty.text().ends_with(".TestCase"))
        };
        let case = test.syntax()?.descendants().find(is_case)?;
        let Imported::Foreign(harness) = test.import(case.field("type")?.text().split('.').next()?)? else {
            return None;
        };
        let is_shared = |key: &str| key == "PreCheck" || key == "Providers" || key.ends_with("Factories");
        let pairs: Vec<_> = case
            .list("body")
            .into_iter()
            .filter_map(Syntax::key_and_value)
            .filter(|(key, _)| is_shared(key.text()))
            .collect();
        if pairs.iter().all(|(key, _)| key.text() == "PreCheck") {
            return None;
        }

        let call = case
            .parent()?
            .parent()
            .filter(|call| call.kind() == "call_expression" && call.list("arguments").len() == 2);
        let is_harness = |function: &Syntax<'_>| {
            let package = function.text().split('.').next().and_then(|package| test.import(package));
            matches!(package, Some(Imported::Foreign(path)) if path == harness)
        };
        let runner = call.and_then(|call| call.field("function")).filter(|function| !is_harness(function));
        let used: Vec<_> = pairs.iter().map(|&(_, value)| value).chain(runner).collect();
        let setup = setup_for(case, &used)?;

        let mut imports = BTreeSet::from([(harness.to_owned(), None)]);
        for name in setup.iter().chain(&used).flat_map(|syntax| free_names(syntax.text())) {
            if let Some(Imported::Foreign(path)) = test.import(name).filter(|_| name != "testing") {
                imports.insert((
                    path.to_owned(),
                    (!path.ends_with(&format!("/{name}")) && path != name).then(|| name.to_owned()),
                ));
            }
        }
        Some(Self {
            path: String::new(),
            package: String::new(),
            imports,
            setup: setup.iter().map(|&statement| without_unused(statement, &setup, &used)).collect(),
            runner: runner.map_or("resource.Test", Syntax::text).to_owned(),
            fields: pairs.iter().map(|&(key, value)| (key.text().to_owned(), at_margin(value))).collect(),
            gap: None,
            can_refresh: harness == TESTING_MODULE,
            constraint: None,
        })
    }

    /// Returns the lines of the import block: the standard library's, and then the others.
    pub fn import_lines(&self) -> String {
        let mut all = self.imports.clone();
        all.insert(("testing".to_owned(), None));
        let group = |is_standard: bool| -> String {
            let members = all.iter().filter(|(path, _)| {
                path.split('/').next().is_some_and(|host| !host.contains('.')) == is_standard
            });
            members
                .map(|(path, alias)| {
                    format!(
                        "\t{}\"{path}\"\n",
                        alias.as_ref().map(|alias| format!("{alias} ")).unwrap_or_default()
                    )
                })
                .collect()
        };
        format!("{}\n{}", group(true), group(false))
    }
}

fn package_of(code: &str) -> Option<String> {
    let mut names = tokens(code)
        .filter(|token| token.kind == TokenKind::Name)
        .skip_while(|token| token.text != "package");
    names.nth(1).map(|token| token.text.to_owned())
}

/// Returns the names in a piece of code that follow no dot.
fn free_names(code: &str) -> impl Iterator<Item = &str> {
    tokens(code)
        .filter(move |token| token.kind == TokenKind::Name && !code[..token.start].ends_with('.'))
        .map(|token| token.text)
}

/// Returns the statements before a test case that declare what its shared fields use.
///
/// It is `None` if they could not be copied so that the test compiles.
fn setup_for<'p>(case: Syntax<'p>, used: &[Syntax<'p>]) -> Option<Vec<Syntax<'p>>> {
    let mut needed: BTreeSet<_> = used.iter().flat_map(|syntax| free_names(syntax.text())).collect();
    let blocks = std::iter::successors(case.parent(), |node| node.parent())
        .filter(|node| node.kind() == "statement_list");
    let mut setup = Vec::new();
    for statement in
        blocks.flat_map(|block| block.children().rev()).filter(|statement| statement.line() < case.line())
    {
        let declared: Vec<_> = match statement.kind() {
            "short_var_declaration" => statement.list("left"),
            "var_declaration" | "const_declaration" => statement
                .descendants()
                .filter(|node| node.kind().ends_with("_spec"))
                .flat_map(|spec| spec.fields("name"))
                .collect(),
            "for_statement" => statement.children().flat_map(|clause| clause.list("left")).collect(),
            _ => continue,
        };
        if declared.iter().any(|name| name.text() != "_" && needed.contains(name.text())) {
            let is_copyable = statement.kind() == "short_var_declaration" && !statement.text().contains('`');
            is_copyable.then_some(())?;
            needed.extend(free_names(statement.field("right")?.text()));
            setup.push(statement);
        }
    }
    setup.reverse();
    let functions = std::iter::successors(case.parent(), |node| node.parent());
    let mut parameters = functions
        .flat_map(|function| function.list("parameters"))
        .flat_map(|parameter| parameter.fields("name"));
    parameters.all(|name| name.text() == "t" || !needed.contains(name.text())).then_some(setup)
}

/// Returns a declaration with `_` for each variable that nothing uses, which Go would refuse.
fn without_unused<'p>(statement: Syntax<'p>, setup: &[Syntax<'p>], used: &[Syntax<'p>]) -> String {
    let later =
        setup.iter().filter(|other| other.line() > statement.line()).filter_map(|other| other.field("right"));
    let needed: BTreeSet<_> =
        later.chain(used.iter().copied()).flat_map(|syntax| free_names(syntax.text())).collect();
    let names: Vec<_> = statement
        .list("left")
        .into_iter()
        .map(|name| if needed.contains(name.text()) { name.text() } else { "_" })
        .collect();
    format!("{} := {}", names.join(", "), statement.field("right").map(at_margin).unwrap_or_default())
}

/// Returns a node's code with its further lines indented as if it stood at the margin.
fn at_margin(syntax: Syntax<'_>) -> String {
    let first_line = syntax.owner.code().lines().nth(syntax.line() - syntax.owner.line()).unwrap_or_default();
    let margin = "\t".repeat(first_line.len() - first_line.trim_start_matches('\t').len());
    syntax.text().replace(&format!("\n{margin}"), "\n")
}
