//! The imports in `src/` point the way that docs/architecture.md says.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;

/// Each top-level module, with those that it may use. All of those come later, so there is no circle.
const LAYERS: [(&str, &[&str]); 9] = [
    ("cli", &["web", "jobs", "bot", "service", "forge", "store", "markdown", "domain"]),
    ("web", &["bot", "service", "forge", "markdown", "domain"]),
    ("jobs", &["bot", "service", "domain"]),
    ("bot", &["service", "forge", "markdown", "domain"]),
    ("service", &["store", "domain"]),
    ("forge", &["domain"]),
    ("store", &["domain"]),
    ("markdown", &[]),
    ("domain", &[]),
];

/// Libraries, each with the only modules that may name it.
const LIBRARIES: [(&str, &[&str]); 3] =
    [("axum", &["web"]), ("object_store", &["store"]), ("sqlx", &["store", "service", "domain"])];

/// A path from the crate's root, such as `["store", "reports"]`.
type ModulePath = Vec<String>;

/// The code of each module, without its comments and unit tests.
type Sources = BTreeMap<ModulePath, String>;

#[test]
fn imports_point_down_the_layers() {
    for (place, (name, allowed)) in LAYERS.iter().enumerate() {
        let later: Vec<_> = LAYERS[place + 1..].iter().map(|(name, _)| name).collect();
        assert!(allowed.iter().all(|used| later.contains(&used)), "{name} may use an earlier layer");
    }
    assert_eq!(wrong_way_imports(&read_sources()), [""; 0]);
}

#[test]
fn no_modules_in_one_folder_import_each_other_in_a_circle() {
    assert_eq!(modules_in_circles(&read_sources()), [""; 0]);
}

#[test]
fn libraries_and_sql_stay_in_their_layers() {
    let query = Regex::new(r"sqlx::(query|raw_sql)|QueryBuilder").unwrap();
    let names = LIBRARIES.map(|(library, _)| Regex::new(&format!(r"\b{library}::")).unwrap());
    for (module, code) in read_sources() {
        let layer = module[0].as_str();
        for (name, (library, allowed)) in names.iter().zip(LIBRARIES) {
            assert!(allowed.contains(&layer) || !name.is_match(code.as_str()), "{module:?} uses {library}");
        }
        assert!(layer == "store" || !query.is_match(&code), "{module:?} holds SQL");
    }
}

#[test]
fn the_checks_see_grouped_relative_and_re_exported_imports() {
    let sources = [
        ("store", "mod a; mod b; pub use a::Row;"),
        ("store::a", "use super::{b::{self, Key}, Database};"),
        ("store::b", "fn first() -> crate::store::Row {}"),
        ("web", "use crate::{domain::Id, store::Row as Shown};"),
        ("domain", ""),
    ];
    let sources = sources.map(|(module, code)| (split_path(module), code.to_owned())).into();
    assert_eq!(wrong_way_imports(&sources), ["web uses store::Row"]);
    assert_eq!(modules_in_circles(&sources), ["store::a", "store::b"]);
}

fn wrong_way_imports(sources: &Sources) -> Vec<String> {
    let mut wrong = Vec::new();
    for module in sources.keys() {
        let layer = LAYERS.iter().find(|(name, _)| *name == module[0]);
        let (name, allowed) = layer.unwrap_or_else(|| panic!("{} is missing from LAYERS", module[0]));
        for path in imports(sources, module) {
            if path[0] != *name && !allowed.contains(&path[0].as_str()) {
                wrong.push(format!("{} uses {}", module.join("::"), path.join("::")));
            }
        }
    }
    wrong
}

/// Lists the modules that reach themselves through their siblings. A folder counts with all that is in it.
fn modules_in_circles(sources: &Sources) -> Vec<String> {
    let mut edges = BTreeSet::new();
    for module in sources.keys() {
        for path in imports(sources, module) {
            let target = defining_module(sources, path);
            if let Some(fork) = module.iter().zip(&target).position(|(one, other)| one != other) {
                edges.insert((module[..=fork].join("::"), target[..=fork].join("::")));
            }
        }
    }
    // An edge is in no circle if nothing leads to its start, or nothing on from its end.
    loop {
        let before = edges.clone();
        edges.retain(|(from, to)| {
            before.iter().any(|edge| edge.1 == *from) && before.iter().any(|edge| edge.0 == *to)
        });
        if edges == before {
            return edges.into_iter().map(|(from, _)| from).collect::<BTreeSet<_>>().into_iter().collect();
        }
    }
}

/// Returns the module that defines an item, also if the path goes through another module's `use`.
fn defining_module(sources: &Sources, path: ModulePath) -> ModulePath {
    let length = (1..=path.len()).rfind(|&length| sources.contains_key(&path[..length])).unwrap_or(0);
    let module = path[..length].to_vec();
    let Some(item) = path.get(length) else { return module };
    match imports(sources, &module).into_iter().find(|other| other.last() == Some(item) && *other != path) {
        Some(origin) => defining_module(sources, origin),
        None => module,
    }
}

/// Lists the paths within the crate that a module names, in `use` declarations or in its code.
fn imports(sources: &Sources, module: &[String]) -> Vec<ModulePath> {
    static PATHS: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
        Regex::new(r"\buse ([\w:{},*\s]+);|\b((?:crate|super)(?:::\w+)+)").unwrap()
    });
    let trees =
        PATHS.captures_iter(&sources[module]).map(|found| found.get(1).or(found.get(2)).unwrap().as_str());
    trees.flat_map(expand).filter_map(|path| resolve(sources, module, &split_path(&path))).collect()
}

/// Expands `a::{b, c::{d as e}}` to `a::b` and `a::c::d`.
fn expand(tree: &str) -> Vec<String> {
    let (mut prefixes, mut paths) = (Vec::new(), Vec::new());
    for piece in tree.split_inclusive(['{', ',', '}']) {
        let name = piece.trim_end_matches(['{', ',', '}']).split_whitespace().next().unwrap_or_default();
        if piece.ends_with('{') {
            prefixes.push(name);
        } else if !name.is_empty() {
            paths.push((prefixes.concat() + name).trim_end_matches("::self").to_owned());
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    paths
}

/// Makes a path absolute. Returns `None` for one that leads into another crate.
fn resolve(sources: &Sources, module: &[String], path: &[String]) -> Option<ModulePath> {
    let ups = path.iter().take_while(|name| *name == "super").count();
    if path[0] == "crate" {
        Some(path[1..].to_vec())
    } else if ups > 0 || sources.contains_key(&[module, &path[..1]].concat()) {
        Some([&module[..module.len() - ups], &path[ups..]].concat())
    } else {
        None
    }
}

fn split_path(path: &str) -> ModulePath {
    path.split("::").map(str::to_owned).collect()
}

fn read_sources() -> Sources {
    let mut sources = Sources::new();
    read_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut sources);
    assert!(sources.contains_key(&split_path("web::routes")));
    sources
}

fn read_folder(folder: &Path, parent: &[String], sources: &mut Sources) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let mut module = parent.to_vec();
        if name != "mod" {
            module.push(name.to_owned());
        }
        if path.is_dir() {
            read_folder(&path, &module, sources);
        } else if path.extension().is_some_and(|extension| extension == "rs")
            && module != ["lib"]
            && module != ["main"]
        {
            let file = fs::read_to_string(&path).unwrap();
            let lines = file.lines().take_while(|line| *line != "#[cfg(test)]");
            let code: Vec<_> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
            sources.insert(module, code.join("\n"));
        }
    }
}
