//! A working directory of real Terraform or OpenTofu, as `.ci/peers` installs them.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use super::{output, peer, run, text};

pub struct Workspace {
    release: &'static str,
    folder: TempDir,
}

impl Workspace {
    pub fn new(release: &'static str, configuration: &str) -> Self {
        let workspace = Self { release, folder: TempDir::new().unwrap() };
        workspace.write("main.tf", configuration);
        let plugins = if release.starts_with("terraform-0") {
            peer(release).join("bin")
        } else {
            let source =
                |name| format!("{name} = {{ source = \"registry.terraform.io/hashicorp/{name}\" }}\n");
            let sources = ["null", "local", "random"].map(source).concat();
            workspace
                .write("providers.tf", &format!("terraform {{\nrequired_providers {{\n{sources}}}\n}}\n"));
            peer("terraform-1").join("plugins")
        };
        workspace.succeed(&format!("init -plugin-dir={}", plugins.display()));
        workspace
    }

    pub fn write(&self, name: &str, content: &str) {
        fs::write(self.folder.path().join(name), content).unwrap();
    }

    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> String {
        text(&output(&mut self.command(arguments), b""))
    }

    /// All that a command printed, which must fail.
    #[track_caller]
    pub fn fail(&self, arguments: &str) -> String {
        let output = run(&mut self.command(arguments), b"");
        assert!(!output.status.success(), "{arguments} succeeded: {}", text(&output.stdout));
        text(&output.stdout) + &text(&output.stderr)
    }

    /// Runs a script with this release and tftriage on the path.
    pub fn script(&self, script: &str) -> std::process::Output {
        let own = std::path::Path::new(env!("CARGO_BIN_EXE_tftriage")).parent().unwrap().display();
        let path = format!("{}/bin:{own}:/usr/bin:/bin", peer(self.release).display());
        run(
            Command::new("bash")
                .args(["-ec", script])
                .current_dir(&self.folder)
                .env("PATH", path)
                .env("CHECKPOINT_DISABLE", "1"),
            b"",
        )
    }

    fn command(&self, arguments: &str) -> Command {
        let program = if self.release == "opentofu" { "bin/tofu" } else { "bin/terraform" };
        let mut command = Command::new(peer(self.release).join(program));
        command.args(arguments.split(' ')).current_dir(&self.folder).env("HOME", self.folder.path());
        command.env("CHECKPOINT_DISABLE", "1").env("TF_INPUT", "0");
        command
    }
}
