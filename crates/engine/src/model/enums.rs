//! The words that appear in JSON, URLs and the database. Add to them; never rename one.

/// Declares an enum whose variants are written in snake case. It has no `Ord`, so their order means nothing.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(
            Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize, utoipa::ToSchema,
            strum::Display, strum::EnumString, strum::EnumIter, strum::IntoStaticStr,
        )]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum $name { $($(#[$variant_doc])* $variant),+ }
    };
}
pub(super) use words;

words! {
    /// The kind of error that a finding is about.
    ErrorKind {
        Panic, InconsistentFinalPlan, DiffsDidntMatch, InconsistentResult, InvalidPlan, InvalidResult,
        ImpureFunction, ShadowGraph, ProviderError, CoreError, UnexpectedDiff, ToleratedInconsistency,
    }
}

words! {
    /// Where the fix belongs. `Owner::sentence` says what each means.
    Owner { Provider, UpstreamProvider, Sdk, Core, Configuration, Environment, RemoteService, Unknown }
}

words! {
    /// What the reporter should do now. `NextStep::sentence` has the words for each.
    NextStep { ApplyAgain, WillRecur, InspectState, Harmless, Unknown }
}

words! {
    /// How sure the analyser is of a cause.
    Confidence {
        /// The evidence allows one reading.
        High,
        Medium,
        Low,
    }
}

words! {
    /// What a maintainer would have to ask for.
    MissingInfo { ErrorOutput, CompleteError, TerraformVersion, ProviderVersion, Configuration, Trace }
}

words! {
    /// What was being done to a resource.
    Operation {
        Create,
        /// A refresh, or the read of a data source.
        Read,
        Update,
        Delete,
        Import,
        /// Validating or planning.
        Plan,
        /// A create, an update or a delete. The report does not show which.
        Apply,
    }
}

words! {
    /// The library that a resource is written with. `Sdkv2` stands for its predecessors too.
    PluginSdk { Framework, Sdkv2 }
}

words! {
    /// What the author of an issue wants.
    IssueType { Bug, Feature, Question, Docs }
}

words! {
    /// The program that printed the report.
    Product { Terraform, Opentofu }
}

impl ErrorKind {
    /// Returns whether it ends a run. A plan and a warning do not.
    pub fn is_error(self) -> bool {
        match self {
            Self::Panic
            | Self::InconsistentFinalPlan
            | Self::DiffsDidntMatch
            | Self::InconsistentResult
            | Self::InvalidPlan
            | Self::InvalidResult
            | Self::ImpureFunction
            | Self::ShadowGraph
            | Self::ProviderError
            | Self::CoreError => true,
            Self::UnexpectedDiff | Self::ToleratedInconsistency => false,
        }
    }

    /// Returns whether it has a well-known name, by which a report can speak of it without holding it.
    pub(crate) fn has_known_name(self) -> bool {
        match self {
            Self::Panic
            | Self::InconsistentFinalPlan
            | Self::DiffsDidntMatch
            | Self::InconsistentResult
            | Self::InvalidPlan
            | Self::InvalidResult
            | Self::ImpureFunction
            | Self::ShadowGraph => true,
            Self::ProviderError | Self::CoreError | Self::UnexpectedDiff | Self::ToleratedInconsistency => {
                false
            }
        }
    }

    /// Returns its place among a report's findings. The lowest comes first.
    pub fn rank(self) -> u8 {
        match self {
            Self::Panic => 0,
            Self::InconsistentFinalPlan
            | Self::DiffsDidntMatch
            | Self::InconsistentResult
            | Self::InvalidPlan
            | Self::InvalidResult
            | Self::ImpureFunction
            | Self::ShadowGraph => 1,
            Self::ProviderError => 2,
            Self::CoreError => 3,
            Self::UnexpectedDiff => 4,
            Self::ToleratedInconsistency => 5,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Panic => "Crash",
            Self::InconsistentFinalPlan => "Inconsistent final plan",
            Self::DiffsDidntMatch => "Diffs didn't match",
            Self::InconsistentResult => "Inconsistent result after apply",
            Self::InvalidPlan => "Invalid plan",
            Self::InvalidResult => "Invalid result",
            Self::ImpureFunction => "Inconsistent function result",
            Self::ShadowGraph => "Shadow graph failure",
            Self::ProviderError => "Provider error",
            Self::CoreError => "Terraform error",
            Self::UnexpectedDiff => "Unexpected diff",
            Self::ToleratedInconsistency => "Tolerated inconsistency",
        }
    }

    /// Returns what a difference's `planned` and `actual` are in this kind of error.
    pub fn sides(self) -> (&'static str, &'static str) {
        match self {
            Self::InconsistentFinalPlan | Self::DiffsDidntMatch | Self::ImpureFunction => {
                ("planned", "at apply")
            }
            Self::InvalidPlan => ("planned", "configured"),
            Self::ShadowGraph => ("real run", "shadow run"),
            Self::UnexpectedDiff => ("planned", "in state"),
            Self::Panic
            | Self::InconsistentResult
            | Self::InvalidResult
            | Self::ProviderError
            | Self::CoreError
            | Self::ToleratedInconsistency => ("planned", "actual"),
        }
    }
}

impl Confidence {
    /// Returns its place among the levels. The surest is the lowest.
    pub fn rank(self) -> u8 {
        match self {
            Self::High => 0,
            Self::Medium => 1,
            Self::Low => 2,
        }
    }
}

impl Owner {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::Provider => "The fix belongs in the provider.",
            Self::UpstreamProvider => {
                "The fix belongs with the resource that the value comes from, not the one that the error names."
            }
            Self::Sdk => "The fix belongs in the plugin SDK.",
            Self::Core => "The fix belongs in Terraform or OpenTofu itself.",
            Self::Configuration => "The fix belongs in the configuration.",
            Self::Environment => "The fix belongs in the reporter's environment or account.",
            Self::RemoteService => "The fault is the remote service's.",
            Self::Unknown => "The report does not show whose bug this is.",
        }
    }
}

impl NextStep {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::ApplyAgain => "Plan and apply again: a second run usually goes through.",
            Self::WillRecur => "Running again will give the same result.",
            Self::InspectState => {
                "Check the state before you apply again: it may no longer match what exists."
            }
            Self::Harmless => "Nothing failed, and there is nothing to do.",
            Self::Unknown => "Run a plan and read it before you apply again. Keep your state file.",
        }
    }
}

impl MissingInfo {
    /// Returns its place in a request to the reporter. The lowest is asked for first.
    pub fn rank(self) -> u8 {
        match self {
            Self::ErrorOutput => 0,
            Self::CompleteError => 1,
            Self::TerraformVersion => 2,
            Self::ProviderVersion => 3,
            Self::Configuration => 4,
            Self::Trace => 5,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::ErrorOutput => "The error itself",
            Self::CompleteError => "The whole error, uncut",
            Self::TerraformVersion => "The Terraform or OpenTofu version",
            Self::ProviderVersion => "The provider's version",
            Self::Configuration => "The resource's configuration, and what it refers to",
            Self::Trace => "A trace of the failing run",
        }
    }

    /// Returns the command that produces it.
    pub fn command(self, product: Product) -> String {
        let program = product.command();
        match self {
            Self::ErrorOutput | Self::CompleteError => {
                format!("{program} apply -no-color 2>&1 | tee error.txt")
            }
            Self::TerraformVersion | Self::ProviderVersion => format!("{program} version"),
            Self::Configuration => "tar czf configuration.tar.gz *.tf".to_owned(),
            Self::Trace => format!("TF_LOG=trace {program} apply -no-color 2>&1 | tee trace.log"),
        }
    }
}

impl Operation {
    /// Returns whether it may have made an object.
    pub(crate) fn may_create(self) -> bool {
        match self {
            Self::Create | Self::Apply => true,
            Self::Read | Self::Update | Self::Delete | Self::Import | Self::Plan => false,
        }
    }

    /// Returns whether it leaves the remote system as it is.
    pub(crate) fn changes_nothing(self) -> bool {
        match self {
            Self::Read | Self::Import | Self::Plan => true,
            Self::Create | Self::Update | Self::Delete | Self::Apply => false,
        }
    }
}

impl Product {
    /// Returns the name of its program.
    pub fn command(self) -> &'static str {
        match self {
            Self::Terraform => "terraform",
            Self::Opentofu => "tofu",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Terraform => "Terraform",
            Self::Opentofu => "OpenTofu",
        }
    }
}
