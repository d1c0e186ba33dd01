//! Advice for the maintainer that follows from the resource's SDK, its real flags and its code.

use tftriage_engine::{Analysis, Cause, ErrorKind, Finding};

use crate::case::{Case, Target};
use crate::go::Declaration;
use crate::index::{Attribute, Resource, Role};
use crate::inspection::{Flag, Inspection, Sdk};
use crate::suspects::operation::is_never_sent;
use crate::uses::{Access, Use};
use crate::words::file_name;

/// The labels that general advice has for each SDK.
const SDK_LABELS: [(Sdk, &str); 2] = [(Sdk::Sdkv2, "SDKv2: "), (Sdk::Framework, "Plugin framework: ")];

/// Returns words such as "Optional and not Computed".
pub fn describe_flags(attribute: &Attribute<'_>) -> String {
    let basic = match (attribute.is(Flag::Optional), attribute.is(Flag::Computed)) {
        _ if attribute.is(Flag::Block) => "a block",
        _ if attribute.is(Flag::Required) => "Required",
        (true, true) => "Optional and Computed",
        (true, false) => "Optional and not Computed",
        (false, true) => "Computed and not Optional",
        (false, false) => "declared with flags that could not be read",
    };
    let extras = [
        Flag::Default,
        Flag::UseStateForUnknown,
        Flag::UseNonNullStateForUnknown,
        Flag::DiffSuppressFunc,
        Flag::CustomType,
    ];
    let extras: Vec<_> =
        extras.iter().filter(|&&flag| attribute.is(flag)).map(|flag| format!("`{flag}`")).collect();
    if extras.is_empty() { basic.to_owned() } else { format!("{basic}, with {}", extras.join(" and ")) }
}

/// Returns the facts about the first attribute and the remedies that they leave, or nothing if the cause has none.
pub fn write(case: &Case<'_, '_>) -> Vec<String> {
    let (Some(finding), Some(resource)) = (case.finding, &case.resource) else { return Vec::new() };
    let Some(target) = case.targets.first().filter(|target| target.is_in_error) else { return Vec::new() };
    let best = |access| {
        let is_near = |place: &&Use<'_>| case.reach.nearest(case.roles(), place.declaration).is_some();
        target.uses.with(access).filter(is_near).min_by(|one, other| other.affinity.total_cmp(&one.affinity))
    };
    let adviser =
        Adviser { case, finding, resource, target, stores: best(Access::Stores), reads: best(Access::Reads) };
    let remedies = adviser.remedies();
    if remedies.is_empty() { remedies } else { [vec![adviser.facts()], remedies].concat() }
}

impl Inspection {
    /// Puts what the source knows into the advice of the finding that it is about.
    pub fn apply_to(&self, analysis: &mut Analysis) {
        let Some(fingerprint) = &self.fingerprint else { return };
        let sdk = self.resources.first().map(|resource| resource.sdk);
        let Some(finding) =
            analysis.findings.iter_mut().find(|finding| finding.fingerprint.as_str() == fingerprint)
        else {
            return;
        };
        finding.advice.reporter.splice(..0, self.upgrade_advice());
        if !self.advice.is_empty() {
            finding.advice.maintainer.clone_from(&self.advice);
        }
        for (own, label) in SDK_LABELS.iter().filter(|_| matches!(sdk, Some(Sdk::Sdkv2 | Sdk::Framework))) {
            finding.advice.maintainer.retain(|advice| Some(*own) == sdk || !advice.starts_with(label));
        }
    }
}

struct Adviser<'a, 'r, 'p> {
    case: &'a Case<'r, 'p>,
    finding: &'r Finding,
    resource: &'a Resource<'p>,
    target: &'a Target<'r, 'p>,
    stores: Option<&'a Use<'p>>,
    reads: Option<&'a Use<'p>>,
}

fn named(declaration: Declaration<'_>, line: usize) -> String {
    format!("`{}` ({}:{line})", declaration.name(), file_name(declaration.file()))
}

/// Returns the texts whose conditions hold.
fn those_that_hold<const N: usize>(remedies: [(bool, String); N]) -> Vec<String> {
    remedies.into_iter().filter(|(holds, _)| *holds).map(|(_, text)| text).collect()
}

impl Adviser<'_, '_, '_> {
    fn is(&self, flag: Flag) -> bool {
        self.target.attribute.is(flag)
    }

    fn is_framework(&self) -> bool {
        self.resource.sdk == Sdk::Framework
    }

    fn facts(&self) -> String {
        let attribute = &self.target.attribute;
        let place = format!("{}:{}", file_name(attribute.declaration.file()), attribute.line);
        let stored =
            self.stores.map(|place| format!(", and {} stores it", named(place.declaration, place.line)));
        format!(
            "`{}` is on {}. `{}` is {} ({place}){}.",
            self.resource.resource_type,
            self.resource.sdk.label(),
            attribute.path,
            describe_flags(attribute),
            stored.unwrap_or_default(),
        )
    }

    /// Returns the start of a sentence about the code that stores the attribute.
    fn where_stored(&self) -> String {
        let function = self.stores.map(|place| format!("In `{}`", place.declaration.short_name()));
        function.unwrap_or_else(|| "Where the API's answer is copied into the state".to_owned())
    }

    fn remedies(&self) -> Vec<String> {
        match self.finding.cause {
            Cause::NullVsEmpty => self.null_vs_empty(),
            Cause::ServerDefault => self.server_default(),
            Cause::ValueDropped | Cause::ValueOverridden => self.value_changed(),
            Cause::StaleComputed | Cause::UpstreamValueChanged => self.stale_computed(),
            Cause::ValueNormalized => self.value_normalized(),
            Cause::OrderChanged => self.order_changed(),
            Cause::PlanContradictsConfig => self.plan_contradicts_config(),
            Cause::UnknownAfterApply => {
                vec![format!("{}, set it to a known value or to null on every path.", self.where_stored())]
            }
            Cause::UnknownForcesChange => those_that_hold([(self.can_keep_state(), KEEP_STATE.to_owned())]),
            _ => Vec::new(),
        }
    }

    fn can_keep_state(&self) -> bool {
        let keeps = [Flag::UseStateForUnknown, Flag::UseNonNullStateForUnknown, Flag::Default]
            .iter()
            .any(|&flag| self.is(flag));
        self.is_framework() && self.is(Flag::Computed) && !keeps && self.target.attribute.modifiers.is_empty()
    }

    fn null_vs_empty(&self) -> Vec<String> {
        let (place, framework) = (self.where_stored(), self.is_framework());
        let needs = if self.is(Flag::Computed) { "" } else { ", which needs `Computed: true`" };
        let can_have_default = framework && self.is(Flag::Optional) && !self.is(Flag::Default);
        let was_null = self.target.difference.is_none_or(|difference| difference.planned == "null");
        those_that_hold([
            (
                framework,
                format!(
                    "{place}, leave it as the plan or the prior state has it whenever both are null or empty."
                ),
            ),
            (can_have_default && was_null, format!("Or give it an empty `Default`{needs}.")),
            (
                !framework,
                format!("{place}, set it only as it was configured. `GetRawConfig` tells unset from empty."),
            ),
        ])
    }

    fn server_default(&self) -> Vec<String> {
        let can_be_computed = self.is(Flag::Optional) && !self.is(Flag::Computed) && !self.is(Flag::Default);
        let with_modifier = if self.is_framework() && !self.is(Flag::UseStateForUnknown) {
            ", with `UseStateForUnknown`"
        } else {
            ""
        };
        let is_drift = self.finding.kind == ErrorKind::UnexpectedDiff;
        let plans_null = self.is(Flag::UseStateForUnknown)
            && self.is(Flag::Computed)
            && self.target.attribute.parent().is_some();
        those_that_hold([
            (
                can_be_computed,
                format!("Add `Computed: true`{with_modifier}, so that the API may choose its value."),
            ),
            (
                plans_null && !is_drift,
                "`UseStateForUnknown` plans null for a new element. Use `UseNonNullStateForUnknown`."
                    .to_owned(),
            ),
            (is_drift && self.can_keep_state(), KEEP_STATE.to_owned()),
            (
                true,
                format!(
                    "{}, keep only the values and elements that the plan or the prior state has.",
                    self.where_stored()
                ),
            ),
        ])
    }

    fn value_changed(&self) -> Vec<String> {
        let is_left_out = |role: &&Role| {
            self.resource.operation(**role).is_some() && is_never_sent(self.case, self.target, **role)
        };
        let left_out: Vec<_> =
            [Role::Create, Role::Update].iter().filter(is_left_out).map(Role::to_string).collect();
        let sender = self.reads.map(|place| named(place.declaration, place.line)).unwrap_or_default();
        let keep = if self.is_framework() { "keep the planned value" } else { "do not set it" };
        let is_unread = self.stores.is_none() && self.finding.kind == ErrorKind::UnexpectedDiff;
        let is_overridden = self.finding.cause == Cause::ValueOverridden;
        those_that_hold([
            (
                !left_out.is_empty(),
                format!(
                    "No code of {} was seen to take it from the plan. Put it into the request.",
                    left_out.join(" or ")
                ),
            ),
            (is_unread, "No code of Read was seen to store it. Set it from the API's answer.".to_owned()),
            (
                is_overridden && self.is(Flag::Default),
                "If the API overrules the `Default`, remove that and let the API choose.".to_owned(),
            ),
            (
                !sender.is_empty(),
                format!(
                    "{sender} takes it from the plan. Check that it reaches the API: `omitempty` drops a zero value, and a create call may ignore it."
                ),
            ),
            (true, format!("{}, {keep} if the API takes it but does not return it.", self.where_stored())),
        ])
    }

    fn stale_computed(&self) -> Vec<String> {
        let planner = self.resource.operation(Role::Plan).map(|function| named(function, function.line()));
        let remedy = match (self.is_framework(), planner) {
            _ if !self.is(Flag::Computed) => return Vec::new(),
            (true, _) if self.is(Flag::UseStateForUnknown) => "Remove its `UseStateForUnknown`, since an update changes the value.".to_owned(),
            (true, Some(planner)) => format!("In {planner}, plan it as unknown whenever the resource changes."),
            (true, None) => "Plan it as unknown whenever the resource changes: something keeps its prior value.".to_owned(),
            (false, _) if self.target.attribute.parent().is_some() => "Only a top-level attribute can be marked as unknown in SDKv2. Try `customdiff.ComputedIf` for its block.".to_owned(),
            (false, Some(planner)) => format!("In {planner}, call `SetNewComputed` for it on every change that affects it."),
            (false, None) => "Give the resource a `CustomizeDiff` with `customdiff.ComputedIf` for it.".to_owned(),
        };
        vec![remedy]
    }

    fn value_normalized(&self) -> Vec<String> {
        let (framework, suppresses) = (self.is_framework(), self.is(Flag::DiffSuppressFunc));
        those_that_hold([
            (framework && self.is(Flag::CustomType), "The semantic equality of its `CustomType` does not take these two spellings for one. Extend it.".to_owned()),
            (framework && !self.is(Flag::CustomType), "Give it a `CustomType` whose semantic equality takes both spellings for one.".to_owned()),
            (!framework && suppresses, "Its `DiffSuppressFunc` does not take these two spellings for one. Extend it.".to_owned()),
            (!framework && !suppresses, "Give it a `DiffSuppressFunc` that takes both spellings for one.".to_owned()),
            (true, format!("{}, keep the configured spelling when the API returns an equal one.", self.where_stored())),
        ])
    }

    fn order_changed(&self) -> Vec<String> {
        let set = if self.is_framework() { "a set" } else { "a `TypeSet`" };
        those_that_hold([
            (
                self.target.attribute.type_name.contains("List"),
                format!("If the order means nothing, make it {set}."),
            ),
            (true, format!("{}, put the API's answer back into the planned order.", self.where_stored())),
        ])
    }

    fn plan_contradicts_config(&self) -> Vec<String> {
        let planner =
            self.target.attribute.modifiers.first().copied().or(self.resource.operation(Role::Plan));
        let planner = planner.map(|function| named(function, function.line())).unwrap_or_default();
        let is_unset = self.target.difference.is_some_and(|difference| difference.actual == "null");
        those_that_hold([
            (
                self.is_framework() && is_unset && !self.is(Flag::Computed) && self.is(Flag::Optional),
                "Add `Computed: true`, if the provider is to choose its value.".to_owned(),
            ),
            (
                !planner.is_empty(),
                format!("{planner} can change its plan. Make that leave a configured value alone."),
            ),
        ])
    }
}

const KEEP_STATE: &str = "Give it `UseStateForUnknown`, if an update does not change it.";
