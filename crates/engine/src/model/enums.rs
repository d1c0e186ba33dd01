//! The words that appear in JSON, URLs and the database. Add to them; never rename one.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, IntoStaticStr};

macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(
            Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash,
            Serialize, Deserialize, Display, EnumString, EnumIter, IntoStaticStr, utoipa::ToSchema,
        )]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum $name { $($(#[$variant_doc])* $variant),+ }
    };
}

words! {
    /// Which error it is, the most important first.
    ErrorKind {
        Panic, InconsistentFinalPlan, DiffsDidntMatch, InconsistentResult, InvalidPlan, InvalidResult,
        ImpureFunction, ShadowGraph, ProviderError, CoreError, UnexpectedDiff, ToleratedInconsistency,
    }
}

words! {
    /// The likely root cause.
    Cause {
        UpstreamValueChanged, InputChanged, UnknownPlannedAsKnown, SetIdentityChanged, DiffVanished,
        ActionChanged, NullVsEmpty, ValueNormalized, OrderChanged, ServerDefault, ValueDropped,
        StaleComputed, ValueOverridden, ResourceVanished, SensitiveMismatch, UnknownAfterApply,
        PlanContradictsConfig, SchemaViolation,
        NilDereference, TypeAssertion, IndexOutOfRange, ConcurrentMapAccess, OtherPanic,
        Authentication, PermissionDenied, NotFound, AlreadyExists, Conflict, RequestRejected,
        ValidationFailed, ResponseUnreadable, LimitReached, Timeout, Network, RemoteFailure,
        InvalidConfiguration, UnknownAtPlan, DependencyCycle, StateLocked, ProviderInstall,
        ModuleInstall, ProvisionerFailed, StalePlan, BackendFailure,
        UnknownForcesChange, Undetermined,
    }
}

words! {
    /// Where the fix belongs.
    Owner { Provider, UpstreamProvider, Sdk, Core, Configuration, Environment, RemoteService, Unknown }
}

words! {
    /// What the reporter should do now.
    NextStep { ApplyAgain, WillRecur, InspectState, Harmless, Unknown }
}

words! {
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
    Operation { Create, Read, Update, Delete, Import }
}

words! {
    Product { Terraform, Opentofu }
}

impl ErrorKind {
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

    /// What a difference's `planned` and `actual` are in this kind of error.
    pub fn sides(self) -> (&'static str, &'static str) {
        match self {
            Self::InconsistentFinalPlan | Self::DiffsDidntMatch | Self::ImpureFunction => {
                ("planned", "at apply")
            }
            Self::InvalidPlan => ("planned", "configured"),
            Self::ShadowGraph => ("real run", "shadow run"),
            Self::UnexpectedDiff => ("planned", "in state"),
            _ => ("planned", "actual"),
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
            Self::Core => "The fix belongs in Terraform itself.",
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
            Self::WillRecur => "Running again will give the same result. Use the workaround.",
            Self::InspectState => {
                "Check the state before you apply again: a failed create may have left the resource tainted or orphaned."
            }
            Self::Harmless => "Nothing failed, and there is nothing to do.",
            Self::Unknown => "Run a plan and read it before you apply again. Keep your state file.",
        }
    }
}

impl MissingInfo {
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

    /// The command that produces it.
    pub fn command(self) -> &'static str {
        match self {
            Self::ErrorOutput | Self::CompleteError => "terraform apply -no-color 2>&1 | tee error.txt",
            Self::TerraformVersion | Self::ProviderVersion => "terraform version",
            Self::Configuration => "tar czf configuration.tar.gz *.tf",
            Self::Trace => "TF_LOG=trace terraform apply -no-color 2>&1 | tee trace.log",
        }
    }
}

impl Product {
    pub fn label(self) -> &'static str {
        match self {
            Self::Terraform => "Terraform",
            Self::Opentofu => "OpenTofu",
        }
    }
}
