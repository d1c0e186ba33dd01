//! Reporters who keep sending while a test breaks things, and the check that nothing of theirs was lost.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use reqwest::Method;
use reqwest::blocking::Client;
use reqwest::blocking::multipart::Form;
use serde_json::{Value, json};

use super::fakes::{filler, null_became_empty};
use super::packing::{file, gzip};
use super::{ADMIN, Server, eventually, items, string};

#[derive(Default)]
pub struct Load {
    urls: Mutex<Vec<String>>,
    sent: AtomicUsize,
    refused: AtomicUsize,
    /// Each with its number.
    acknowledged: Mutex<Vec<(usize, Value)>>,
    is_over: AtomicBool,
}

struct Stop<'l>(&'l Load);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.is_over.store(true, SeqCst);
    }
}

impl Load {
    pub fn during(disturb: impl FnOnce(&Self)) -> Self {
        let load = Self::default();
        std::thread::scope(|scope| {
            let _stop = Stop(&load);
            for _ in 0..3 {
                scope.spawn(|| load.keep_sending());
            }
            disturb(&load);
        });
        load
    }

    pub fn aim_at(&self, servers: &[&Server]) {
        *self.urls.lock().unwrap() = servers.iter().map(|server| server.url.clone()).collect();
    }

    pub fn wait_for_reports(&self, count: usize) {
        let acknowledged = || self.acknowledged.lock().unwrap().len();
        let wanted = acknowledged() + count;
        eventually("reports", || (acknowledged() >= wanted).then_some(()));
    }

    pub fn wait_for_refusal(&self) {
        let before = self.refused.load(SeqCst);
        eventually("a 503", || (self.refused.load(SeqCst) > before).then_some(()));
    }

    /// Pastes, files that are kept, and files that have to queue, all of one bug.
    fn keep_sending(&self) {
        let client = Client::builder().no_proxy().timeout(None).build().unwrap();
        while !self.is_over.load(SeqCst) {
            std::thread::sleep(std::time::Duration::from_millis(20));
            let urls = self.urls.lock().unwrap().clone();
            if urls.is_empty() {
                continue;
            }
            let number = self.sent.fetch_add(1, SeqCst);
            let error = null_became_empty(&format!("acme_team.n{number}"), "note");
            let form = Form::new().text("title", format!("Number {number}"));
            let form = match number % 7 {
                0 => form.part("file", file("trace.gz", gzip(filler(1 << 20) + &error))),
                1 | 2 => form.part("file", file("error.txt", error)),
                _ => form.text("text", error),
            };
            let url = format!("{}/api/v1/reports", urls[number % urls.len()]);
            let Ok(response) = client.post(url).multipart(form).send() else { continue };
            match response.status().as_u16() {
                201 | 202 => {
                    self.acknowledged.lock().unwrap().extend(response.json().map(|report| (number, report)))
                }
                503 if response.headers().contains_key("retry-after") => {
                    _ = self.refused.fetch_add(1, SeqCst)
                }
                status => panic!("{status}: {:?}", response.text()),
            }
        }
    }

    /// Every acknowledged report is done, once, and in the one group. Gives how many uploads are on record.
    pub fn assert_nothing_lost(self, server: &Server) -> usize {
        let acknowledged = self.acknowledged.into_inner().unwrap();
        assert!(acknowledged.iter().any(|(_, report)| report["status"] == "queued"));
        for (number, report) in &acknowledged {
            let report = server.finished(report, "");
            assert_eq!(report["status"], "done", "{report}");
            assert_eq!(report["analysis"]["findings"][0]["address"], format!("acme_team.n{number}"));
            assert_eq!(items(&report["parts"]).len(), 1);
        }
        eventually("the queue", || server.sql("SELECT id::text FROM jobs").is_empty().then_some(()));
        // One whose answer was lost is there too, but none is there twice or was analysed twice.
        assert_eq!(
            server.sql("SELECT title FROM reports GROUP BY title HAVING sum(revision) <> 1 OR count(*) > 1"),
            [""; 0]
        );
        let groups = server.get_as(ADMIN, "/api/v1/groups").json();
        let counts: Vec<_> =
            items(&groups["items"]).iter().map(|group| group["report_count"].to_string()).collect();
        assert_eq!(counts, server.sql("SELECT count(*)::text FROM reports"));

        // An hour passes for the uploads that no report took, and a deletion has the expired ones removed.
        server.sql("UPDATE uploads SET expires_at = now() WHERE report_id IS NULL");
        server
            .call(
                Method::DELETE,
                &format!("/api/v1/reports/{}", string(&server.paste("Brief")["id"])),
                json!({}),
            )
            .expect(204);
        assert_eq!(server.sql("SELECT id::text FROM uploads WHERE report_id IS NULL"), [""; 0]);
        server.sql("SELECT id::text FROM uploads").len()
    }
}
