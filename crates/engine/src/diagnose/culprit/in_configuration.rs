//! Looks in the configuration for the function or the resource that a changed value comes from.

use crate::model::address::is_resource_type;
use crate::model::analysis::Culprit;
use crate::model::enums::ErrorKind;
use crate::model::observation::{Observation, Symptom, Upstream};
use crate::parse::configuration::Configuration;

/// Functions that are unknown in the plan since 0.12, and so can contradict it only before.
const TIME_DEPENDENT: [&str; 3] = ["timestamp", "uuid", "bcrypt"];
/// Data sources whose result comes from local files or programs.
const LOCAL_INPUTS: [&str; 4] = ["archive_file", "local_file", "template_file", "external"];

/// Records in the observation's context what its attribute is set from.
pub fn add_source(victim: &mut Observation, configuration: &Configuration) {
    if !matches!(victim.symptom, Symptom::Values | Symptom::SensitiveDiffers | Symptom::ChangeMissing { .. })
    {
        return;
    }
    let in_leaf = victim.leaves.first().and_then(|leaf| leaf.path.attribute());
    let attribute = in_leaf.or(victim.attributes.first().map(String::as_str));
    let Some((address, attribute)) = victim.address.as_ref().zip(attribute) else { return };
    let uses = configuration.uses(&format!("{}.{}", address.resource_type, address.name), attribute);
    let sources: Vec<_> = uses.references.iter().filter_map(|reference| source(reference)).collect();

    let function = uses.functions.iter().find(|function| is_impure(function, victim.kind));
    let local_input = sources.first().map(|source| &source.address).filter(|address| is_local_input(address));
    victim.context.impure_function = function.or(local_input).cloned();
    // With several references, naming one would be a guess.
    if let [only] = sources.as_slice()
        && victim.context.upstream == Upstream::NotKnown
    {
        victim.context.upstream = Upstream::Referenced(only.clone());
    }
}

/// Returns the resource, data source or module that a reference starts with.
fn source(reference: &[String]) -> Option<Culprit> {
    let length = match reference.first()?.as_str() {
        "data" => 3,
        root if root == "module" || is_resource_type(root) => 2,
        _ => return None,
    };
    Some(Culprit { address: reference.get(..length)?.join("."), attribute: reference.get(length).cloned() })
}

fn is_impure(function: &str, kind: ErrorKind) -> bool {
    function.starts_with("file")
        || function == "templatefile"
        || kind == ErrorKind::DiffsDidntMatch && TIME_DEPENDENT.contains(&function)
}

fn is_local_input(address: &str) -> bool {
    LOCAL_INPUTS.iter().any(|input| address.starts_with(&format!("data.{input}.")))
}
