//! Seeded random runs on a list that has no key, in which strangers add items while updates succeed and fail.

use std::collections::BTreeSet;

use fastrand::Rng;
use pulumi_value::Value;
use serde_json::json;

use super::story::{Step, Story, target_of};
use crate::body::items;

const LIST: &str = "properties.ARecords";
/// The program's hosts lie below this, and strangers' above.
const FIRST_STRANGER: usize = 100;

fn records<'h>(hosts: impl IntoIterator<Item = &'h usize>) -> serde_json::Value {
    hosts.into_iter().map(|host| json!({"ipv4Address": format!("192.0.2.{host}")})).collect()
}

fn hosts(list: Option<&Value>) -> Vec<usize> {
    let host = |record: &Value| record.get("ipv4Address")?.as_str()?.rsplit('.').next()?.parse().ok();
    items(list).iter().map(|record| host(record).unwrap()).collect()
}

#[test]
fn a_strangers_record_stays_until_a_refresh_has_shown_it() {
    for seed in 0..300 {
        let (mut rng, mut story) = (Rng::with_seed(seed), Story::of(target_of("dns/v20180501:RecordSet")));
        let (mut own, mut unseen, mut log) = (vec![1, 2], BTreeSet::new(), Vec::new());
        story.take(Step::Declare(json!({"aRecords": records(&own)})));
        story.take(Step::Create);
        let mut has_failed_twice = false;
        for turn in 0..10 {
            match rng.usize(..7) {
                0 | 1 => {
                    let mut live = hosts(story.azure.at(LIST));
                    live.insert(rng.usize(..=live.len()), FIRST_STRANGER + turn);
                    unseen.insert(FIRST_STRANGER + turn);
                    story.take(Step::Drift(json!({"properties": {"ARecords": records(&live)}})));
                    log.push(format!("a stranger leaves {live:?}"));
                }
                2 => {
                    story.take(Step::Refresh);
                    let shown = hosts(story.stored.inputs.get("aRecords"));
                    unseen.retain(|host| !shown.contains(host));
                    assert!(story.stored.record.is_unfinished || unseen.is_empty(), "seed {seed}: {log:#?}");
                    log.push(format!("a refresh shows {shown:?}"));
                }
                action => {
                    if rng.bool() {
                        let count = rng.usize(1..4);
                        own = rng.choose_multiple(1..6, count);
                    }
                    story.take(Step::Declare(json!({"aRecords": records(&own), "ttl": 60 + turn})));
                    let sent = hosts(story.next_write().at(LIST));
                    let (step, outcome) = match action {
                        3 => (Step::WriteAndFail, "lands and fails"),
                        4 => (Step::FailWithNoEffect, "fails"),
                        _ => (Step::Write, "succeeds"),
                    };
                    log.push(format!("an update to {own:?} sends {sent:?}, and {outcome}"));
                    assert!(sent.starts_with(&own), "seed {seed}: {log:#?}");
                    // The state holds only the last failed write, so what an earlier one left may stay as a stranger's.
                    has_failed_twice |= action < 5 && story.stored.record.is_unfinished;
                    let is_strangers = |host: &usize| unseen.contains(host) || has_failed_twice;
                    assert!(sent[own.len()..].iter().all(is_strangers), "seed {seed}: {log:#?}");
                    assert!(unseen.iter().all(|host| sent.contains(host)), "seed {seed}: {log:#?}");
                    story.take(step);
                }
            }
        }
    }
}
