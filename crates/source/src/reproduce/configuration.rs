//! The configuration of a test: the report's own blocks, or else an outline from the schema.

use std::collections::BTreeSet;

use tftriage_engine::excerpt::ConfigurationBlock;
use tftriage_engine::pattern;
use tftriage_engine::redact::placeholder;

use crate::case::Case;
use crate::index::Resource;
use crate::inspection::Flag;

const MAX_BLOCKS: usize = 30;

pattern!(
    /// A reference to another block.
    REFERENCE = r#"(?:^|[\s=(\[{,!?:])((?:var|local|module)\.[A-Za-z_][\w-]*|(?:data\.)?[a-z][a-z0-9]*_[a-z0-9_]+\.[A-Za-z_][\w-]*)"#
);
pattern!(REPEATED = r"(?m)^\s*(?:count|for_each)\s*=");

/// The HCL of a test.
pub struct Configuration {
    pub text: String,
    /// The address of the resource that the report is about.
    pub address: String,
    /// Whether the address has instances, whose keys the report does not show.
    pub is_repeated: bool,
    /// What a person must add before the test can run.
    pub gaps: Vec<String>,
}

impl Configuration {
    pub fn new(case: &Case<'_, '_>, resource: &Resource<'_>) -> Self {
        let blocks = case.report.excerpt.configuration_blocks();
        let own: Vec<_> = blocks
            .iter()
            .filter(|block| {
                block.address.strip_prefix(&resource.resource_type).is_some_and(|name| name.starts_with('.'))
            })
            .collect();
        let address = case.finding.and_then(|finding| finding.address.as_deref()).unwrap_or_default();
        match own.iter().rfind(|block| address.contains(&block.address)).or(own.first()) {
            Some(block) => Self::from_report(block, &blocks, resource),
            None => Self::outline(case, resource),
        }
    }

    fn from_report(main: &ConfigurationBlock, all: &[ConfigurationBlock], resource: &Resource<'_>) -> Self {
        let mut used = vec![main];
        let mut undefined = BTreeSet::new();
        for place in 0..MAX_BLOCKS {
            let Some(&block) = used.get(place) else { break };
            for reference in REFERENCE.captures_iter(&block.text) {
                match all.iter().find(|other| other.defines(&reference[1])) {
                    Some(other) if used.iter().all(|own| own.text != other.text) => used.push(other),
                    Some(_) => {}
                    None => drop(undefined.insert(format!("`{}`", &reference[1]))),
                }
            }
        }
        let text = used.iter().rev().map(|block| block.text.as_str()).collect::<Vec<_>>().join("\n\n");
        let is_set = |name: &str| {
            main.text.lines().any(|line| line.split([' ', '\t', '=', '{', '"']).any(|word| word == name))
        };
        let unset: Vec<_> =
            required(resource).filter(|name| !is_set(name)).map(|name| format!("`{name}`")).collect();
        let gaps = [
            (!undefined.is_empty())
                .then(|| format!("The report does not define {}.", Vec::from_iter(undefined).join(", "))),
            (!unset.is_empty()).then(|| format!("The report leaves out the required {}.", unset.join(", "))),
            placeholder::first_kind(&text)
                .map(|_| "Replace the redacted values, which stand between « and ».".to_owned()),
            (!main.is_valid).then(|| "The report's block is cut off or is no valid HCL. Mend it.".to_owned()),
        ];
        Self {
            is_repeated: REPEATED.is_match(&main.text),
            text,
            address: main.address.clone(),
            gaps: gaps.into_iter().flatten().collect(),
        }
    }

    fn outline(case: &Case<'_, '_>, resource: &Resource<'_>) -> Self {
        let (mode, name) =
            resource.resource_type.split_once('.').unwrap_or(("resource", &resource.resource_type));
        let mut lines: Vec<_> = required(resource)
            .map(|name| format!("  # TODO: set the required `{name}`.").replace('`', ""))
            .collect();
        for target in &case.targets {
            let path = &target.attribute.path;
            lines.push(match target.difference.map(|difference| difference.planned.as_str()) {
                Some("null") => format!("  # Leave {path} unset, as the report's plan has it."),
                Some(planned) => format!(
                    "  # TODO: the report's plan has {path} as {}.",
                    planned.replace(char::is_control, " ")
                ),
                None => format!("  # TODO: the report is about {path}."),
            });
        }
        Self {
            text: format!(
                "{mode} \"{name}\" \"test\" {{\n{}}}",
                lines.iter().map(|line| format!("{line}\n")).collect::<String>()
            ),
            address: format!("{}.test", resource.resource_type),
            is_repeated: false,
            gaps: vec![
                "The report has no configuration of this resource. Fill in the outline below.".to_owned(),
            ],
        }
    }
}

fn required<'r>(resource: &'r Resource<'_>) -> impl Iterator<Item = &'r str> {
    let is_needed = |attribute: &&crate::index::Attribute<'_>| {
        attribute.parent().is_none() && attribute.is(Flag::Required) && !attribute.is(Flag::Default)
    };
    resource.attributes.iter().filter(is_needed).map(|attribute| attribute.name())
}
