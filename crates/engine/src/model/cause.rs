//! The list of all causes. What is known about each one is in its own file, in `causes/`.

use super::enums::words;

/// Hands the list to another macro: below to declare [`Cause`], and in `causes/mod.rs` to load the files.
///
/// Each line is a variant and its file. The variant in snake case is the name in JSON, URLs and the
/// database, so none is ever renamed. The order is that of the help pages, and decides nothing.
macro_rules! with_all_causes {
    ($use_list:ident) => {
        $use_list! {
            // A provider contradicted its own plan.
            UpstreamValueChanged in upstream_value_changed,
            InputChanged in input_changed,
            UnknownPlannedAsKnown in unknown_planned_as_known,
            SetIdentityChanged in set_identity_changed,
            DiffVanished in diff_vanished,
            ActionChanged in action_changed,
            NullVsEmpty in null_vs_empty,
            ValueNormalized in value_normalized,
            OrderChanged in order_changed,
            ServerDefault in server_default,
            ValueDropped in value_dropped,
            StaleComputed in stale_computed,
            ValueOverridden in value_overridden,
            ResourceVanished in resource_vanished,
            SensitiveMismatch in sensitive_mismatch,
            UnknownAfterApply in unknown_after_apply,
            PlanContradictsConfig in plan_contradicts_config,
            SchemaViolation in schema_violation,
            // Something crashed.
            NilDereference in nil_dereference,
            TypeAssertion in type_assertion,
            IndexOutOfRange in index_out_of_range,
            ConcurrentMapAccess in concurrent_map_access,
            OtherPanic in other_panic,
            // A provider or its API refused.
            Authentication in authentication,
            PermissionDenied in permission_denied,
            NotFound in not_found,
            AlreadyExists in already_exists,
            Conflict in conflict,
            RequestRejected in request_rejected,
            ValidationFailed in validation_failed,
            ResponseUnreadable in response_unreadable,
            LimitReached in limit_reached,
            Timeout in timeout,
            Network in network,
            RemoteFailure in remote_failure,
            // A provider's own code or process failed.
            ProviderDefect in provider_defect,
            IdentityMismatch in identity_mismatch,
            StateUpgradeFailed in state_upgrade_failed,
            PluginStopped in plugin_stopped,
            NotSupported in not_supported,
            // Terraform itself refused.
            InvalidConfiguration in invalid_configuration,
            UnknownAtPlan in unknown_at_plan,
            DependencyCycle in dependency_cycle,
            StateLocked in state_locked,
            ProviderInstall in provider_install,
            ModuleInstall in module_install,
            ProvisionerFailed in provisioner_failed,
            StalePlan in stale_plan,
            BackendFailure in backend_failure,
            ProviderDowngraded in provider_downgraded,
            WrongUsage in wrong_usage,
            LocalFailure in local_failure,
            CoreDefect in core_defect,
            // The rest.
            UnknownForcesChange in unknown_forces_change,
            Undetermined in undetermined,
        }
    };
}
pub(crate) use with_all_causes;

macro_rules! declare_enum {
    ($($variant:ident in $file:ident,)+) => {
        words! {
            /// The likely root cause.
            Cause { $($variant),+ }
        }
    };
}
with_all_causes!(declare_enum);

impl Cause {
    /// Returns the name that JSON and URLs use.
    pub fn name(self) -> &'static str {
        self.into()
    }
}
