fn main() -> std::process::ExitCode {
    tftriage::run()
}
