//! Seeded random life cycles: edits, undos, strangers' edits, refreshes, imports, `ignoreChanges` and failed writes.
//!
//! `LIFE_CYCLES=100000` runs that many, and `LIFE_CYCLE=7` just that seed. A failure prints the moves that led to it.

use std::collections::BTreeSet;

use aznative_catalog::Direction;
use fastrand::Rng;
use pulumi_value::{ChangeKind, Path, Value};
use serde_json::json;

use super::slots::{self, Slots, is_within};
use super::story::{Step, Story, target_of};
use crate::body::union;
use crate::plan::{Note, Plan, open};
use crate::shape::{from_wire, wire_path};
use crate::tests::address_of;
use crate::values::Body;

const MOVES: usize = 14;
/// Each meets a case that the quick sample lacks, such as someone's rule in a list that a failed write declared.
const RARE_SEEDS: [u64; 11] = [9328, 45382, 51839, 53063, 65151, 76354, 83650, 85054, 90302, 95218, 98624];
const SECRET: &str = "hush";
const CONTAINERS: &str = "properties.template.containers";

struct Kind {
    token: &'static str,
    /// Every program declares these.
    always: &'static [&'static str],
    /// `*` stands for one of a few names.
    sometimes: &'static [&'static str],
    /// Azure fills in the slot wherever its holder exists.
    filled: &'static [(&'static str, &'static str)],
    /// Each as a program spells it, and as a slot.
    ignorable: &'static [(&'static str, &'static str)],
    /// Leaving this object out of the program resets all of it.
    reset: Option<&'static str>,
}

const KINDS: [Kind; 4] = [
    Kind {
        token: "app/v20240301:ContainerApp",
        always: &["properties/template/containers/name=web/image"],
        sometimes: &[
            "tags/*",
            "properties/template/containers/name=web/env/name=*/value",
            "properties/template/containers/name=*/image",
            "properties/configuration/ingress/transport",
            "properties/configuration/ingress/clientCertificateMode",
            "properties/configuration/ingress/ipSecurityRestrictions/name=*/ipAddressRange",
            "properties/workloadProfileName",
        ],
        filled: &[("properties/configuration/ingress/transport", "auto")],
        ignorable: &[
            ("tags", "tags"),
            ("template", "properties/template"),
            ("workloadProfileName", "properties/workloadProfileName"),
        ],
        reset: None,
    },
    Kind {
        token: "network/v20240501:VirtualNetwork",
        always: &[],
        sometimes: &[
            "tags/*",
            "properties/subnets/name=*/properties/addressPrefix",
            "properties/subnets/name=*/properties/routeTable/id",
            "properties/subnets/name=*/properties/delegations/name=*/properties/serviceName",
            "properties/ddosProtectionPlan/id",
        ],
        filled: &[],
        ignorable: &[("subnets", "properties/subnets"), ("ddosProtectionPlan", "properties/ddosProtectionPlan")],
        reset: None,
    },
    Kind {
        token: "storage/v20230501:StorageAccount",
        always: &["sku/name"],
        sometimes: &[
            "tags/*",
            "properties/accessTier",
            "properties/networkAcls/ipRules/value=*/value",
            "properties/networkAcls/bypass",
            "properties/routingPreference/routingChoice",
        ],
        filled: &[("properties/accessTier", "Hot")],
        ignorable: &[("networkRuleSet", "properties/networkAcls"), ("accessTier", "properties/accessTier")],
        reset: Some("properties/networkAcls"),
    },
    Kind {
        token: "web/v20231201:AppServicePlan",
        always: &["sku/name"],
        sometimes: &["tags/*", "sku/size", "sku/family", "properties/workerTierName"],
        filled: &[("sku/family", "B")],
        ignorable: &[("tags", "tags")],
        reset: None,
    },
];

#[derive(Clone)]
struct Life {
    kind: &'static Kind,
    rng: Rng,
    story: Story,
    /// What the user has written. The engine puts the stored inputs in at the ignored paths.
    source: Slots,
    ignored: BTreeSet<(&'static str, &'static str)>,
    /// What strangers have taken out of Azure, and may put back.
    taken: Slots,
    /// The record as release 0.2.0 would have it, where no stranger and no `ignoreChanges` has had a part.
    format_2: Option<serde_json::Value>,
    /// A stranger has edited what a failed write left. What that write made has no earlier value to go back to.
    is_tangled: bool,
    seals_lists: bool,
    log: Vec<String>,
}

impl Life {
    fn begin(seed: u64, is_alone: bool) -> Life {
        let mut rng = Rng::with_seed(seed);
        let kind = &KINDS[rng.usize(..KINDS.len())];
        let (source, ignored, taken) = Default::default();
        let (story, log) = (Story::of(target_of(kind.token)), vec![format!("seed {seed}: {}", kind.token)]);
        let format_2 = is_alone.then(|| json!({"format": 2}));
        let mut life = Life {
            kind,
            rng,
            story,
            source,
            ignored,
            taken,
            format_2,
            is_tangled: false,
            seals_lists: seed.is_multiple_of(2),
            log,
        };
        let is_imported = life.rng.bool();
        life.source = kind.always.iter().map(|slot| (slot.to_string(), "first".into())).collect();
        (0..life.rng.usize(..6)).for_each(|_| life.edit(!is_imported));
        life.load_program();
        let declared = slots::to_body(&life.source).reveal().into();
        let answer = life.answer_to(&declared);
        if is_imported {
            life.story.azure = answer;
            life.story.take(Step::Import);
            life.source.retain(|slot, _| kind.always.contains(&slot.as_str()) || life.rng.bool());
            life.format_2.iter_mut().for_each(|record| record["carried"] = life.story.azure.reveal());
            life.log.push(format!("import, and keep {:?}", life.source));
        } else {
            life.story.create(answer);
        }
        life
    }

    fn some_slot(&mut self) -> String {
        let patterns = [self.kind.sometimes, self.kind.always].concat();
        let parts = patterns[self.rng.usize(..patterns.len())].split('*');
        parts.map(str::to_owned).reduce(|slot, part| format!("{slot}{}{part}", self.rng.char('a'..='c'))).unwrap()
    }

    /// Sets a slot, or takes away one or a holder of it. Gives what it took.
    fn change(&mut self, all: &mut Slots, may_be_secret: bool) -> Slots {
        let (slot, kind) = (self.some_slot(), self.kind);
        if self.rng.usize(..3) > 0 {
            let own_key = slot.rsplit_once("/value=").map(|(_, rest)| Value::from(&rest[..1]));
            let is_secret = may_be_secret && slot.contains("/env/") && self.rng.bool();
            let text = format!("{}-{}", if is_secret { SECRET } else { "text" }, self.rng.u32(10..99));
            all.insert(slot, own_key.unwrap_or_else(|| Value::from(text).secret_if(is_secret)));
            return Slots::new();
        }
        let steps: Vec<&str> = slot.split('/').collect();
        let holder = steps[..self.rng.usize(steps.len().min(2)..=steps.len())].join("/");
        // A rule cannot exist without its range.
        let holder = holder.trim_end_matches("/ipAddressRange");
        let is_needed = |slot: &str| kind.always.iter().any(|needed| is_within(needed, slot.trim_end_matches("/name")));
        all.extract_if(.., |slot, _| is_within(slot, holder) && !is_needed(slot)).collect()
    }

    fn edit(&mut self, may_be_secret: bool) {
        let mut source = std::mem::take(&mut self.source);
        self.change(&mut source, may_be_secret);
        self.log.push(format!("edit to {source:?}"));
        self.source = source;
    }

    fn stranger(&mut self) {
        let mut azure = self.azure();
        if self.rng.usize(..4) == 0 {
            azure.append(&mut self.taken);
        } else {
            let taken = self.change(&mut azure, false);
            self.taken.extend(taken);
        }
        self.story.azure = slots::to_body(&azure);
        self.is_tangled |= self.story.stored.record.attempted.is_some();
        self.log.push(format!("a stranger leaves {azure:?}"));
    }

    fn azure(&self) -> Slots {
        slots::of_body(&self.story.azure)
    }

    fn stored_inputs(&self) -> Body {
        self.story.target.declared(&self.story.stored.inputs, &self.story.stored.id)
    }

    fn load_program(&mut self) {
        let mut body = slots::to_body(&self.source);
        // A program that builds a list from a secret makes the whole list secret.
        if let Some(list) = body.at(CONTAINERS).filter(|list| self.seals_lists && list.any(&Value::is_secret)) {
            body.set(CONTAINERS, Value::from(list.reveal()).secret());
        }
        for path in self.ignored.iter().map(|(_, slot)| slot.replace('/', ".")) {
            body.take(&path);
            self.stored_inputs().at(&path).into_iter().for_each(|value| body.set(&path, value.clone()));
        }
        self.story.program.values = address_of(self.story.target.own);
        self.story.program.extend(from_wire(self.story.target.body_shape(), &body, Direction::Input));
        self.story.ignored = self.ignored.iter().map(|(path, _)| Path::key(path)).collect();
    }

    /// This Azure replaces the whole resource, as the least forgiving services do.
    fn answer_to(&self, sent: &Body) -> Body {
        let mut sent = slots::of_body(sent);
        // It does not show the defaults that a reset has sent.
        sent.retain(|_, value| value.as_str().is_some_and(|text| !["Allow", "AzureServices"].contains(&text)));
        let mut answer = slots::to_body(&sent);
        answer.set("properties.provisioningState", "Succeeded");
        for (slot, value) in self.kind.filled.iter().filter(|(slot, _)| !sent.contains_key(*slot)) {
            let holder = slot.rsplit_once('/').unwrap().0;
            if holder == "properties" || sent.keys().any(|other| is_within(other, holder)) {
                answer.set(&slot.replace('/', "."), *value);
            }
        }
        answer
    }

    /// False if the preview refuses. `fails` is some if the write is to fail, and says whether it lands.
    fn up(&mut self, fails: Option<bool>) -> bool {
        self.load_program();
        let plan = self.story.plan();
        let edits: Vec<_> = plan.edits.iter().map(|edit| format!("{:?} {}", edit.kind, edit.path)).collect();
        let notes: Vec<_> = plan.notes.iter().map(|(path, _, note)| format!("{note:?} {path}")).collect();
        self.log.push(format!("up, failing: {fails:?}: {edits:?} {notes:?}"));
        if plan.notes.iter().any(|(.., note)| *note == Note::Abandoned) {
            return false;
        }
        if !plan.writes() {
            self.story.take(if plan.has_owners_to_store { Step::StoresOwners } else { Step::RunUnchanged });
            return true;
        }
        assert_eq!(self.story.written().hazards, []);
        let sent = self.story.next_write();
        self.log.push(format!("sends {sent:?}"));
        self.assert_format_2_sends_the_same(&sent, fails);
        let after = self.answer_to(&sent);
        self.assert_only_what_was_shown_changes(&plan, &after);
        match fails {
            None => assert_eq!(self.story.write(after), [""; 0]),
            Some(true) => self.story.fail(after),
            Some(false) => self.story.fail(self.story.azure.clone()),
        }
        true
    }

    fn assert_only_what_was_shown_changes(&self, plan: &Plan, after: &Body) {
        let (target, old_body) = (&self.story.target, self.stored_inputs());
        let new_body = target.declared(&self.story.program, &self.story.stored.id);
        let (last, found) =
            (target.answer(&self.story.stored.outputs), self.story.stored.record.found.clone().unwrap_or_default());
        let attempted = self.story.stored.record.attempted.clone().unwrap_or_default();
        let baseline = target.baseline(&self.story.stored);
        let meant = |path: &Path, bodies: &[&Value]| {
            slots::meant_by(wire_path(target.body_shape(), &Value::Null, path).steps(), bodies)
        };
        let removals = plan.edits.iter().filter(|edit| edit.kind != ChangeKind::Add);
        let edited: Vec<String> = removals.flat_map(|edit| meant(&edit.path, &[&old_body, &new_body])).collect();
        let noted: Vec<String> = plan
            .notes
            .iter()
            .flat_map(|(path, ..)| meant(path, &[&new_body, &old_body, &attempted, &last, &found, &baseline]))
            .collect();
        let [old, new, before, after] =
            [&old_body, &new_body, &self.story.azure, after].map(|body| slots::of_body(body));
        let has = |all: &Slots, holder: &str| all.keys().any(|slot| is_within(slot, holder));
        for slot in before.keys().chain(after.keys()).filter(|slot| before.get(*slot) != after.get(*slot)) {
            let is_ignored = self.ignored.iter().any(|(_, holder)| is_within(slot, holder));
            // An item goes with all that is in it, and so does an object that is reset.
            let items = slot
                .match_indices('/')
                .map(|(end, _)| &slot[..end])
                .filter(|it| it.rsplit('/').next().unwrap().contains('='));
            let mut wholes =
                items.chain(self.kind.reset.filter(|holder| is_within(slot, holder))).chain([slot.as_str()]);
            let is_removed = wholes.any(|whole| has(&old, whole) && !has(&new, whole))
                && edited.iter().any(|path| is_within(slot, path));
            let is_filled =
                |value: &Value| self.kind.filled.iter().any(|(at, own)| at == slot && Some(*own) == value.as_str());
            let is_azures = before.get(slot).into_iter().chain(after.get(slot)).all(is_filled);
            let is_shown = new.contains_key(slot) || is_removed || noted.iter().any(|path| is_within(slot, path));
            // The rest of a SKU has to follow a declared part of it that changes.
            let changes_sku = |part: &String| {
                is_within(part, "sku") && (before.get(part) != after.get(part) || old.get(part) != new.get(part))
            };
            let follows = is_within(slot, "sku") && new.keys().chain(old.keys()).any(changes_sku);
            assert!(is_azures || follows || (is_shown && !is_ignored), "{slot} changes unseen");
        }
    }

    /// Some edits fail to deploy and are taken back. Azure must end as if they had never been made.
    fn fail_and_undo(&mut self) {
        let mut control = self.clone();
        control.story.stored.record.is_unfinished = true;
        control.format_2 = None;
        if !control.up(None) {
            return;
        }
        let (source, azures) = (self.source.clone(), [self.azure(), control.azure()]);
        let has_drifted =
            source.keys().any(|slot| is_within(slot, "sku") && azures[0].get(slot) != azures[1].get(slot));
        for _ in 0..self.rng.usize(1..3) {
            (0..self.rng.usize(1..4)).for_each(|_| self.edit(true));
            let lands = self.rng.usize(..4) > 0;
            self.load_program();
            if self.story.plan().writes() {
                self.up(Some(lands));
            }
        }
        self.source = source;
        let has_failed = self.story.stored.record.is_unfinished;
        if self.up(None) && has_failed {
            // Putting back a stranger's size lets the rest of the SKU follow, which the undo need not do.
            let settled = |mut all: Slots| {
                all.retain(|slot, _| !(has_drifted && is_within(slot, "sku")));
                all
            };
            assert_eq!(settled(self.azure()), settled(control.azure()), "the undo left something");
        }
    }

    fn assert_format_2_sends_the_same(&mut self, sent: &Body, fails: Option<bool>) {
        let Some(record) = &mut self.format_2 else { return };
        let (mut migrated, mut state) = (self.story.clone(), self.story.state());
        state.outputs.insert("__aznative".to_owned(), record.clone().into());
        migrated.stored = open(&migrated.target, state).unwrap();
        // After an import, format 3 also repeats what Azure filled in for a failed write.
        let filled = self.kind.filled;
        let [from_2, from_3] = [&migrated.next_write(), sent].map(|body| {
            let mut all = slots::of_body(body);
            all.retain(|slot, value| !filled.contains(&(slot, value.as_str().unwrap_or_default())));
            all
        });
        assert_eq!(from_2, from_3, "from {record}");

        let (target, stored) = (&self.story.target, &self.story.stored);
        let declared = target.declared(&self.story.program, &stored.id);
        let with_declared = |other: &Value| union(&target.body_place(), &declared, other).reveal();
        // Format 2 joined all failed attempts, so it cannot say that one removed what another declared.
        let joined = slots::of_body(&with_declared(&record["attempted"].clone().into()).into());
        let is_back = |holder: &str| {
            let holder = holder.replace('/', ".");
            let has_failed_without =
                record["attempted"].is_object() && Value::from(record["attempted"].clone()).at(&holder).is_none();
            has_failed_without && declared.at(&holder).is_some()
        };
        let is_mixed = !joined.keys().eq(slots::of_body(&declared).keys()) || self.kind.reset.is_some_and(is_back);
        // Nor did it mark the secrets in its baseline, and an item that was once secret is never removed as unlisted.
        let (baseline, inputs) =
            (target.baseline(stored), slots::of_body(&target.declared(&stored.inputs, &stored.id)));
        let has_undeclared_env =
            slots::of_body(&baseline).keys().any(|it| it.contains("/env/") && !inputs.contains_key(it));
        if fails.is_some() && (is_mixed || has_undeclared_env && baseline.any(&Value::is_secret)) {
            self.format_2 = None;
            return;
        }
        let carried = record.get("carried").cloned();
        *record = match fails {
            Some(_) => {
                let attempted = with_declared(&record["attempted"].clone().into());
                json!({"format": 2, "unfinished": true, "attempted": attempted, "baseline": target.baseline(stored).reveal()})
            }
            None => json!({"format": 2, "claimed": ["properties.subnets"]}),
        };
        carried
            .into_iter()
            .for_each(|carried| record["carried"] = if fails.is_some() { carried } else { with_declared(sent) });
    }

    fn go_on(&mut self) {
        let is_alone = self.format_2.is_some();
        match self.rng.usize(..12) {
            0..3 => self.edit(true),
            3..5 if !is_alone => self.stranger(),
            5 => {
                self.log.push("refresh".to_owned());
                self.story.take(Step::Refresh);
            }
            6 if !is_alone => {
                let path = self.kind.ignorable[self.rng.usize(..self.kind.ignorable.len())];
                self.ignored = &self.ignored ^ &BTreeSet::from([path]);
                self.log.push(format!("ignore {:?}", self.ignored));
            }
            7 if !self.is_tangled => self.fail_and_undo(),
            8 => {
                let lands = self.rng.bool();
                self.up(Some(lands));
            }
            _ => drop(self.up(None)),
        }
        self.is_tangled &= self.story.stored.record.is_unfinished;
        let state = self.story.state();
        let in_clear = format!("{:?} {:?}", state.inputs, state.outputs);
        assert!(!in_clear.contains(SECRET), "a secret is in clear: {in_clear}");
    }
}

impl Drop for Life {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.log.join("\n"));
        }
    }
}

fn live_through(is_alone: bool) {
    let number = |variable| std::env::var(variable).ok().map(|text| text.parse::<u64>().unwrap());
    let sample = (0..number("LIFE_CYCLES").unwrap_or(1500)).chain(RARE_SEEDS);
    let seeds: Vec<u64> = number("LIFE_CYCLE").map_or_else(|| sample.collect(), |seed| vec![seed]);
    let live = |seed| {
        let mut life = Life::begin(seed, is_alone);
        (0..MOVES).for_each(|_| life.go_on());
    };
    let failed: Vec<u64> =
        seeds.into_iter().filter(|seed| std::panic::catch_unwind(|| live(*seed)).is_err()).take(10).collect();
    assert!(failed.is_empty(), "these seeds fail: {failed:?}");
}

#[test]
fn an_update_changes_only_what_was_shown_can_be_taken_back_and_leaks_no_secret() {
    live_through(false);
}

#[test]
fn state_of_format_2_carries_what_its_last_refresh_found() {
    let mut story = Story::of(target_of("storage/v20230501:StorageAccount"));
    story.take(Step::Create);
    story.take(Step::Drift(json!({"properties": {"allowSharedKeyAccess": false}})));
    story.take(Step::Refresh);
    let mut state = story.state();
    state.outputs.insert("__aznative".to_owned(), json!({"format": 2}).into());
    story.stored = open(&story.target, state).unwrap();
    story.take(Step::Sends("properties.allowSharedKeyAccess", json!(false)));
}

#[test]
fn state_of_format_2_sends_the_same_next_body_at_any_step() {
    live_through(true);
}
