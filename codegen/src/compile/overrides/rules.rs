//! Turns a `[[resource]]` entry into rules for the provider.

use aznative_catalog::{
    Exclusive, Json, Made, Mark, Method, Name, Param, ParamLocation, Quirk, Resource, SoftDelete, Step, Trait, Type,
};

use super::format::{Condition, Matcher, ResourceEntry, SoftDeleteEntry};

impl ResourceEntry {
    pub(super) fn paths_of_rules(&self) -> impl Iterator<Item = &Matcher> {
        let conditions = [&self.absent_when, &self.adopt_when, &self.by_product_when, &self.undeletable_when];
        let conditions = conditions.into_iter().flat_map(|all| all.iter());
        let conditions = conditions.chain(self.before_delete.iter().map(|action| &action.when));
        let of_soft_delete = self.soft_delete.iter();
        let conditions = conditions
            .chain(of_soft_delete.flat_map(|it| it.recover.iter().chain(&it.protected_when).chain(&*it.not_kept_when)));
        let tested = conditions.flat_map(|condition| &condition.0).map(|(path, _)| path);
        let made = self.makes.iter().map(|made| &made.each);
        let named = tested.chain(made).chain(self.exclusive.iter().flat_map(|exclusive| &exclusive.paths));
        let related =
            self.follows.iter().flat_map(|(_, leaders)| leaders).chain(self.shown_at.iter().map(|(_, at)| at));
        marks(self).into_iter().map(|(path, _)| path).chain(&self.locks_referenced).chain(named).chain(related)
    }

    pub(super) fn add_rules(&self, resource: &mut Resource) {
        let rules = &mut resource.rules;
        rules.marks.extend(marks(self).into_iter().map(|(path, mark)| (path.text.clone(), mark)));
        rules.quirks.extend(quirks(self));
        apply_behaviour(self, resource);
    }
}

fn condition(condition: &Condition) -> Json {
    Json::from(
        &condition.0.iter().map(|(path, value)| (path.text.as_str(), value.clone())).collect::<serde_json::Value>(),
    )
}

fn quirks(entry: &ResourceEntry) -> Vec<Quirk> {
    let switches = [
        (entry.pre_exists, Quirk::PreExists),
        (entry.locks_parent, Quirk::LocksParent),
        (entry.no_default_location, Quirk::NoDefaultLocation),
        (entry.needs_etag, Quirk::NeedsEtag),
        (entry.etag_in_body, Quirk::EtagInBody),
        (entry.by_product, Quirk::ByProduct),
        (entry.tags_by_patch, Quirk::TagsByPatch),
        (entry.names_items, Quirk::NamesItems),
        (entry.has_diagnostics, Quirk::HasDiagnostics),
        (entry.replaced_as_routine, Quirk::ReplacedAsRoutine),
    ];
    let mut quirks: Vec<Quirk> = switches.into_iter().filter(|(is_on, _)| *is_on).map(|(_, quirk)| quirk).collect();
    quirks.extend(entry.wait.iter().cloned().map(Quirk::Wait));
    quirks.extend(entry.absent_when.iter().map(condition).map(Quirk::AbsentWhen));
    quirks.extend(entry.absent_status.map(Quirk::AbsentStatus));
    quirks.extend(entry.adopt_when.iter().map(condition).map(Quirk::AdoptWhen));
    quirks.extend(entry.azure_made_names.iter().cloned().map(Quirk::AzureMadeName));
    quirks.extend(entry.by_product_when.iter().map(condition).map(Quirk::ByProductWhen));
    quirks.extend(entry.undeletable_when.iter().map(condition).map(Quirk::UndeletableWhen));
    quirks.extend(entry.locks_referenced.as_ref().map(|path| Quirk::LocksReferenced(path.text.clone())));
    quirks.extend(entry.locks_ancestor.clone().map(Quirk::LocksAncestor));
    quirks.extend(entry.default_location.clone().map(Quirk::DefaultLocation));
    quirks.extend(entry.before_delete.iter().map(|action| {
        let (path, body) = (action.post.clone(), action.body.as_ref().map(Json::from));
        Quirk::BeforeDelete(Step { path, body, when: condition(&action.when) })
    }));
    quirks.extend(entry.by_product_names.iter().cloned().map(Quirk::ByProductName));
    quirks.extend(entry.makes.iter().map(|made| {
        Quirk::Makes(Made { each: made.each.text.clone(), id: made.id.clone(), when: condition(&made.when) })
    }));
    quirks.extend(entry.exclusive.iter().map(|exclusive| {
        let paths = exclusive.paths.iter().map(|path| path.text.clone()).collect();
        Quirk::Exclusive(Exclusive { paths, within_parent: exclusive.within_parent, code: exclusive.code.clone() })
    }));
    quirks.extend(entry.soft_delete.as_ref().map(|entry| Quirk::SoftDelete(Box::new(soft_delete(entry)))));
    quirks.extend(entry.alternative.clone().map(Quirk::Alternative));
    quirks.extend(entry.as_made.as_ref().map(Json::from).map(Quirk::AsMade));
    quirks
}

fn soft_delete(entry: &SoftDeleteEntry) -> SoftDelete {
    SoftDelete {
        api_version: entry.api_version.clone(),
        deleted_at: entry.deleted_at.clone(),
        former_id: entry.former_id.clone(),
        refusals: entry.refusals.clone(),
        recover: entry.recover.as_ref().map(condition),
        purge: entry.purge.clone(),
        purge_command: entry.purge_command.iter().flat_map(|line| line.split_whitespace()).map(Name::from).collect(),
        protected_when: entry.protected_when.as_ref().map(condition),
        not_kept_when: entry.not_kept_when.iter().map(condition).collect(),
    }
}

fn marks(entry: &ResourceEntry) -> Vec<(&Matcher, Mark)> {
    let plain = [
        (&entry.immutable, Mark::Immutable),
        (&entry.immutable_presence, Mark::ImmutablePresence),
        (&entry.set_once, Mark::SetOnce),
        (&entry.mutable, Mark::Mutable),
        (&entry.sets, Mark::Trait(Trait::Set, true)),
        (&entry.secret, Mark::Secret),
        (&entry.not_secret, Mark::Trait(Trait::Credential, false)),
        (&entry.send_when_changed, Mark::SendWhenChanged),
        (&entry.kept_when_omitted, Mark::KeptWhenOmitted),
        (&entry.demanded, Mark::Demanded),
        (&entry.write_only, Mark::WriteOnly),
        (&entry.ignore_case, Mark::Trait(Trait::IgnoreCase, true)),
        (&entry.shared_with_parent, Mark::SharedWithParent),
        (&entry.compared_by_name, Mark::ComparedByName),
    ];
    let mut marks: Vec<_> =
        plain.iter().flat_map(|(paths, mark)| paths.iter().map(|path| (path, mark.clone()))).collect();
    marks.extend(entry.keys.iter().map(|(path, keys)| (path, Mark::Keyed(keys.clone()))));
    marks.extend(entry.words.iter().map(|(path, words)| (path, Mark::Words(words.clone()))));
    marks.extend(entry.children.iter().map(|(path, kind)| (path, Mark::Children(kind.clone()))));
    marks.extend(entry.reset_to.iter().map(|(path, value)| (path, Mark::ResetTo(value.into()))));
    marks.extend(entry.filler.iter().map(|(path, value)| (path, Mark::Filler(value.into()))));
    marks.extend(entry.kept_at.iter().map(|(path, place)| (path, Mark::StoredAt(place.clone()))));
    marks.extend(entry.listed_by.iter().map(|(path, action)| (path, Mark::ListedBy(action.clone()))));
    marks.extend(entry.shown_at.iter().map(|(path, at)| (path, Mark::ShownAt(at.text.clone()))));
    for (path, leaders) in &entry.follows {
        marks.push((path, Mark::Follows(leaders.iter().map(|leader| leader.text.clone()).collect())));
    }
    for (traits, holds) in [(&entry.is, true), (&entry.is_not, false)] {
        for (which, paths) in traits {
            marks.extend(paths.iter().map(|path| (path, Mark::Trait(*which, holds))));
        }
    }
    for (path, groups) in &entry.synonyms {
        marks.extend(groups.iter().map(|group| (path, Mark::Synonyms(group.iter().map(Json::from).collect()))));
    }
    marks
}

fn apply_behaviour(entry: &ResourceEntry, resource: &mut Resource) {
    let rules = &mut resource.rules;
    rules.reset = entry.reset.as_ref().map(Json::from).or(rules.reset.take());
    rules.holds_data |= entry.holds_data;
    rules.synthetic |= entry.synthetic;
    rules.read_query.extend(entry.read_query.clone());
    rules.delete_query.extend(entry.delete_query.clone());
    resource.auto_name = resource.auto_name.map(|derived| entry.auto_name.unwrap_or(derived));
    resource.long_write |= entry.long_running;
    resource.long_delete |= entry.long_running;
    if entry.patch_only && resource.has_patch {
        resource.write = Method::Patch;
    }
    let name = resource.name_param().map(|param| param.wire.clone());
    if let Some(param) = resource.params.iter_mut().find(|param| Some(&param.wire) == name.as_ref()) {
        param.spans_segments |= entry.name_spans_segments;
        if let (Type::String(rules), Some(pattern)) = (&mut param.ty, &entry.name_pattern) {
            rules.get_or_insert_default().pattern = Some(pattern.clone());
        }
    }
    if entry.user_chooses_version && resource.params.iter().all(|param| param.wire != "api-version") {
        resource.params.push(Param {
            wire: "api-version".into(),
            name: "apiVersion".into(),
            place: ParamLocation::Query,
            ty: Type::STRING,
            required: true,
            hidden: false,
            spans_segments: false,
            default: None,
        });
    }
}
