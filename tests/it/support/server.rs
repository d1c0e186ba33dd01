//! A real `tftriage serve`, with its own embedded Postgres.

use std::fs::{self, File};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use reqwest::Method;
use reqwest::blocking::multipart::Form;
use reqwest::blocking::{Client, RequestBuilder};
use reqwest::header::HeaderMap;
use scraper::{Html, Selector};
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::TempDir;

use super::{eventually, items, output, string, text, tftriage, without_settings};

pub const ADMIN: &str = "token-for-tests";

pub struct Server {
    pub url: String,
    pub data: PathBuf,
    process: Child,
    settings: Vec<(String, String)>,
    caps: &'static str,
    client: Client,
    folder: TempDir,
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Answer {
    #[track_caller]
    pub fn of(request: RequestBuilder) -> Self {
        let response = request.send().unwrap();
        Self {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            body: response.text().unwrap(),
        }
    }

    #[track_caller]
    pub fn expect(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.body);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("not JSON: {}", self.body))
    }

    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    /// The text of each element that a CSS selector matches.
    pub fn select(&self, selector: &str) -> Vec<String> {
        let page = Html::parse_document(&self.body);
        page.select(&Selector::parse(selector).unwrap()).map(|element| element.text().collect()).collect()
    }

    pub fn attributes(&self, selector: &str, name: &str) -> Vec<String> {
        let page = Html::parse_document(&self.body);
        let selector = Selector::parse(selector).unwrap();
        page.select(&selector).filter_map(|element| element.attr(name)).map(str::to_owned).collect()
    }
}

impl Server {
    pub fn start() -> Self {
        Self::with(&[])
    }

    pub fn with(settings: &[(&str, &str)]) -> Self {
        Self::launch(None, settings, "")
    }

    /// Starts it in a folder that is there already, or that it has to set up from nothing.
    pub fn in_folder(data: &str, settings: &[(&str, &str)]) -> Self {
        Self::launch(Some(data), settings, "")
    }

    /// It dies past 1 GiB of memory or five minutes of processor time.
    pub fn capped(settings: &[(&str, &str)]) -> Self {
        Self::launch(None, settings, "ulimit -d 1048576; ulimit -t 300;")
    }

    /// Another process of this installation, with a folder of its own.
    pub fn replica(&self, settings: &[(&str, &str)]) -> Self {
        let keys = text(&output(self.command().args(["keys", "export"]), b""));
        Self::with(
            &[&[("DATABASE_URL", self.database_url().as_str()), ("TFTRIAGE_KEYS", &keys)], settings].concat(),
        )
    }

    fn launch(own_folder: Option<&str>, settings: &[(&str, &str)], caps: &'static str) -> Self {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("tmp")).unwrap();
        let data = folder.path().join(own_folder.unwrap_or("data"));
        if own_folder.is_none() && !settings.iter().any(|(name, _)| *name == "DATABASE_URL") {
            super::cluster::copy_into(&data);
        }
        let path = |path: &Path| path.to_str().unwrap().to_owned();
        let (data_dir, tmp) = (path(&data), path(&folder.path().join("tmp")));
        let defaults = [
            ("TFTRIAGE_ADMIN_TOKEN", ADMIN),
            ("TFTRIAGE_RATE_LIMIT", "0"),
            ("TFTRIAGE_LISTEN", "127.0.0.1:0"),
            ("TFTRIAGE_DATA_DIR", &data_dir),
            ("TMPDIR", &tmp),
        ];
        let settings: Vec<_> = defaults
            .iter()
            .chain(settings)
            .map(|&(name, value)| (name.to_owned(), value.to_owned()))
            .collect();
        let (process, url) = spawn(folder.path(), &settings, caps);
        let client = Client::builder().redirect(reqwest::redirect::Policy::none()).no_proxy().timeout(None);
        Self { url, data, process, settings, caps, client: client.build().unwrap(), folder }
    }

    pub fn stop(&mut self, signal: Signal) {
        if self.process.try_wait().unwrap().is_none() {
            kill(self.process_id(), signal).unwrap();
            self.process.wait().unwrap();
        }
    }

    pub fn restart(&mut self, signal: Signal) {
        self.stop(signal);
        (self.process, self.url) = spawn(self.folder.path(), &self.settings, self.caps);
    }

    /// Restarts it so that the kernel kills it when it writes a file of more than 2 MiB.
    ///
    /// That makes a large input deadly, as running out of memory would. It is for a replica, since
    /// Postgres writes such files too.
    pub fn restart_with_small_files(&mut self) {
        self.caps = "ulimit -c 0; ulimit -f 4096;";
        self.restart(Signal::SIGTERM);
    }

    pub fn is_running(&mut self) -> bool {
        self.process.try_wait().unwrap().is_none()
    }

    /// Waits until no report is left from an older analyser.
    pub fn wait_for_reanalysis(&self) {
        eventually("the reanalysis", || {
            self.get_as(ADMIN, "/metrics").body.contains("tftriage_outdated_reports 0\n").then_some(())
        });
    }

    /// For the next start, and for commands.
    pub fn set(&mut self, name: &str, value: &str) {
        self.settings.push((name.to_owned(), value.to_owned()));
    }

    pub fn process_id(&self) -> Pid {
        Pid::from_raw(self.process.id().cast_signed())
    }

    pub fn socket(&self) -> TcpStream {
        TcpStream::connect(self.url.trim_start_matches("http://")).unwrap()
    }

    /// The binary, with this server's settings.
    pub fn command(&self) -> Command {
        let mut command = tftriage();
        command.envs(self.settings.iter().cloned());
        command
    }

    pub fn printed(&self) -> String {
        fs::read_to_string(self.folder.path().join("stdout")).unwrap()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("stderr")).unwrap()
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{}", self.url, path.trim_start_matches(&self.url)))
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Answer {
        Answer::of(self.request(Method::GET, path))
    }

    #[track_caller]
    pub fn get_as(&self, token: &str, path: &str) -> Answer {
        Answer::of(self.request(Method::GET, path).bearer_auth(token))
    }

    #[track_caller]
    pub fn send(&self, file: impl Into<Vec<u8>>) -> Answer {
        Answer::of(self.request(Method::POST, "/api/v1/reports").body(file.into()))
    }

    #[track_caller]
    pub fn send_form(&self, path: &str, form: Form) -> Answer {
        Answer::of(self.request(Method::POST, path).multipart(form))
    }

    /// The report that a paste gives.
    #[track_caller]
    pub fn paste(&self, text: &str) -> Value {
        Answer::of(self.request(Method::POST, "/api/v1/reports").json(&json!({ "text": text })))
            .expect(201)
            .json()
    }

    /// A report once it is no longer queued, as the holder of this token sees it.
    #[track_caller]
    pub fn finished(&self, report: &Value, token: &str) -> Value {
        let path = format!("/api/v1/reports/{}", string(&report["id"]));
        eventually("the analysis", || {
            Some(self.get_as(token, &path).expect(200).json()).filter(|report| report["status"] != "queued")
        })
    }

    pub fn recipient(&self) -> String {
        self.get("/keys/age").expect(200).body.trim().to_owned()
    }

    pub fn sign_in_path(&self) -> String {
        let link = text(&output(self.command().arg("sign-in-link"), b""));
        link[link.find("/sign-in/").unwrap()..].trim().to_owned()
    }

    /// Uses a sign-in link up, and gives the session's cookie.
    #[track_caller]
    pub fn sign_in(&self, link: &str) -> String {
        let signed_in = Answer::of(self.request(Method::POST, link)).expect(303);
        signed_in.header("set-cookie").split(';').next().unwrap().to_owned()
    }

    /// A new session's cookie.
    pub fn session(&self) -> String {
        self.sign_in(&self.sign_in_path())
    }

    /// As an admin.
    #[track_caller]
    pub fn call(&self, method: Method, path: &str, body: Value) -> Answer {
        Answer::of(self.request(method, path).bearer_auth(ADMIN).json(&body))
    }

    pub fn new_token(&self, name: &str, role: &str) -> String {
        string(
            &self
                .call(Method::POST, "/api/v1/tokens", json!({ "name": name, "role": role }))
                .expect(201)
                .json()["token"],
        )
        .to_owned()
    }

    /// The newest entries of the access log, each as its actor, action and detail.
    pub fn access_log(&self) -> Vec<String> {
        let log = self.get_as(ADMIN, "/api/v1/access-log").expect(200).json();
        let line = |entry: &Value| ["actor", "action", "detail"].map(|field| string(&entry[field])).join(" ");
        items(&log["items"]).iter().map(line).collect()
    }

    pub fn database_url(&self) -> String {
        let given =
            self.settings.iter().rfind(|(name, _)| name == "DATABASE_URL").map(|(_, url)| url.clone());
        given.unwrap_or(format!(
            "postgres:///postgres?user=tftriage&host={}",
            self.data.join("postgres").display()
        ))
    }

    /// The address of a new, empty database in its Postgres.
    pub fn new_database(&self, name: &str) -> String {
        self.sql(&format!("CREATE DATABASE {name}"));
        self.database_url().replacen("///postgres", &format!("///{name}"), 1)
    }

    /// The first column of each row, which must be text.
    pub fn sql(&self, query: &str) -> Vec<String> {
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
            let mut connection = PgConnection::connect(&self.database_url()).await.unwrap();
            sqlx::query_scalar(AssertSqlSafe(query)).fetch_all(&mut connection).await.unwrap()
        })
    }

    /// All that someone without the keys could read: rows, unpacked text, files and logs.
    pub fn at_rest(&self) -> String {
        let tables = self.sql("SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'");
        let rows = tables.iter().flat_map(|table| self.sql(&format!("SELECT row::text FROM {table} AS row")));
        let chunks = self.sql("SELECT encode(content, 'hex') FROM chunks").into_iter();
        let chunks = chunks.filter_map(|chunk| zstd::decode_all(&hex::decode(chunk).unwrap()[..]).ok());
        let files = files_in(self.folder.path()).into_iter().filter_map(|path| fs::read(path).ok());
        rows.chain(chunks.chain(files).map(|bytes| text(&bytes))).collect::<Vec<_>>().join("\n")
    }

    pub fn blob_count(&self) -> usize {
        files_in(&self.data.join("blobs")).len()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop(Signal::SIGTERM);
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<_> = log.lines().filter(|line| !line.contains("\"answered\"")).collect();
            eprintln!("The server logged:\n{}", lines.join("\n"));
        }
    }
}

fn spawn(folder: &Path, settings: &[(String, String)], caps: &str) -> (Child, String) {
    let log = File::options().create(true).append(true).open(folder.join("stderr")).unwrap();
    let mut command = without_settings("sh");
    command
        .args(["-c", &format!("{caps} exec \"$0\" serve"), env!("CARGO_BIN_EXE_tftriage")])
        .envs(settings.iter().cloned());
    let mut process =
        command.stdout(File::create(folder.join("stdout")).unwrap()).stderr(log).spawn().unwrap();
    let url = eventually("the server", || {
        let read = |name| fs::read_to_string(folder.join(name)).unwrap();
        assert!(process.try_wait().unwrap().is_none(), "the server ended: {}", read("stderr"));
        Some(read("stdout").split_once("listening on ")?.1.split_once('\n')?.0.to_owned())
    });
    (process, url)
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}
