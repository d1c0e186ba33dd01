//! Puts the parts of an analysis into words, as the terminal, Markdown and the pages all show them.

use std::fmt;

use super::analysis::{Analysis, ApiError, Culprit, Regression, Release, Subject};
use super::stack::{Frame, short_name};

impl Analysis {
    pub const NO_FINDINGS: &str = "No known error was found in this text. Paste what Terraform printed, from the line that starts \
        with \"Error:\" or \"panic:\" to the end, or the plan that shows the unwanted change.";

    /// Returns what to say where there is no finding but noise.
    pub fn without_findings(&self) -> Option<&'static str> {
        if self.findings.iter().any(|finding| !finding.noise) {
            None
        } else if self.run_succeeded {
            Some("This run succeeded. If you meant to report an error, send the output of a run that fails.")
        } else if self.findings.is_empty() {
            Some(Self::NO_FINDINGS)
        } else {
            Some(
                "This trace shows no error. If you meant to report one, send the output of a run that fails.",
            )
        }
    }

    /// Returns what is to be said about the report as a whole. Names stand in backticks.
    pub fn remarks(&self) -> Vec<String> {
        let about: Vec<_> = self
            .subject
            .describe()
            .into_iter()
            .chain(self.terraform.as_ref().map(ToString::to_string))
            .collect();
        let noise = self.findings.iter().filter(|finding| finding.noise).count();
        let removed: Vec<_> =
            self.redactions.iter().map(|(kind, count)| format!("{} ({count})", kind.label())).collect();
        let remarks = [
            (!about.is_empty()).then(|| format!("About: {}.", about.join(", "))),
            self.subject.regression.as_ref().map(ToString::to_string),
            (self.run_succeeded && self.without_findings().is_none())
                .then(|| "The run succeeded.".to_owned()),
            (noise > 0).then(|| format!("Tolerated warnings that explain no error: {noise}.")),
            (self.findings_left_out > 0)
                .then(|| format!("Less important findings left out: {}.", self.findings_left_out)),
            (!removed.is_empty()).then(|| format!("Redacted: {}.", removed.join(", "))),
        ];
        remarks.into_iter().flatten().collect()
    }
}

impl Subject {
    fn describe(&self) -> Vec<String> {
        let version = self.provider_version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
        let provider = self
            .provider_source
            .as_ref()
            .or(self.provider.as_ref())
            .map(|name| format!("provider `{name}`{version}"));
        self.resource_type.iter().map(|name| format!("`{name}`")).chain(provider).collect()
    }
}

impl fmt::Display for Release {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.product.label())?;
        if let Some(version) = &self.version {
            write!(out, " {version}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Regression {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let good = self.last_good.iter().map(|version| format!("worked in {version}"));
        let bad = self.first_bad.iter().map(|version| format!("broke in {version}"));
        write!(out, "The reporter says that it {}.", good.chain(bad).collect::<Vec<_>>().join(" and "))
    }
}

impl fmt::Display for Culprit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.address)?;
        if let Some(attribute) = &self.attribute {
            write!(out, ".{attribute}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(short_name(&self.function))?;
        if let Some(location) = &self.location {
            write!(out, " at {location}")?;
        }
        Ok(())
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let facts = [
            self.operation.map(|operation| operation.to_string()),
            self.http_status.map(|status| format!("HTTP {status}")),
            self.code.clone(),
        ];
        let facts: Vec<_> = facts.into_iter().flatten().collect();
        write!(out, "{}{}{}", facts.join(", "), if facts.is_empty() { "" } else { ": " }, self.message)
    }
}
