fn main() {
    // The migrations are compiled in, and a new file would otherwise go unnoticed.
    println!("cargo:rerun-if-changed=migrations");
    println!("cargo:rerun-if-changed=static");
    println!("cargo:rerun-if-changed=examples");
    // The Postgres that is downloaded must be built for the same system.
    println!("cargo:rustc-env=TARGET={}", std::env::var("TARGET").unwrap_or_default());
    // Queries are checked against `.sqlx/`, not against whatever DATABASE_URL is set for running.
    println!("cargo:rerun-if-env-changed=SQLX_OFFLINE");
    if std::env::var_os("SQLX_OFFLINE").is_none() {
        println!("cargo:rustc-env=SQLX_OFFLINE=true");
    }
}
