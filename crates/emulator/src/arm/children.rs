//! Children that their parent also lists inline, as a network does its subnets. They are stored once, by their own ids.

use aznative_catalog::path;
use serde_json::Value;

use super::{Cloud, Target};
use crate::http::{Outcome, Request, refuse};
use crate::json::Json;
use crate::shape;
use crate::store::{Record, last_segment};

pub struct InlineList {
    /// Where the parent's body has it.
    path: &'static str,
    /// The children's ids without their names.
    collection: String,
}

impl Cloud {
    fn inline_lists(&self, parent: &str) -> Outcome<Vec<InlineList>> {
        let mut lists = Vec::new();
        for &(path, kind) in &self.routes.find(parent)?.inline_lists {
            let collection = format!("{parent}/{kind}");
            if !self.routes.find(&format!("{collection}/*"))?.resources.is_empty() {
                lists.push(InlineList { path, collection });
            }
        }
        Ok(lists)
    }

    /// The stored body with its inline children in place.
    pub fn whole_body(&self, record: &Record) -> Outcome<Value> {
        let mut body = record.body.clone();
        for list in self.inline_lists(&record.id)? {
            let mut children: Vec<&Record> = self.store.members(&list.collection).collect();
            children.sort_by_key(|child| (child.position, &child.created));
            if !children.is_empty() || !body.has(list.path) {
                let bodies = children.into_iter().map(|child| self.whole_body(child));
                body.set(list.path, bodies.collect::<Outcome<Vec<_>>>()?);
            }
        }
        Ok(body)
    }

    /// Takes the inline lists out of a body that is being written.
    pub(super) fn detach_children(
        &self,
        target: &Target,
        body: &mut Value,
    ) -> Outcome<Vec<(InlineList, Option<Value>)>> {
        let lists = self.inline_lists(&target.id)?.into_iter().filter_map(|list| {
            let items = body.pull(list.path);
            // A version that cannot write the list does not empty it by leaving it out.
            let is_writable = target.resource.is_some_and(|resource| shape::holds_resources(resource, list.path));
            (items.is_some() || is_writable).then_some((list, items))
        });
        Ok(lists.collect())
    }

    pub(super) fn write_children(
        &mut self,
        request: &Request,
        parent: &Target,
        lists: Vec<(InlineList, Option<Value>)>,
    ) -> Outcome<()> {
        let keeps = (self.behaviour)(&path::arm_type(&parent.id)).keeps_omitted_list;
        for (list, items) in lists {
            if items.is_none() && keeps.is_some_and(|keeps| keeps(request.api_version(), list.path)) {
                continue;
            }
            for (position, (id, item)) in self.retain_children(&list, items)?.into_iter().enumerate() {
                // An item with only an id refers to the child as it is.
                let existing = self.store.get(&id).cloned();
                if existing.is_none() || item.has("name") {
                    self.apply(request, &self.nearest(&id, request.api_version())?, existing, item, Some(position))?;
                }
            }
        }
        Ok(())
    }

    /// Like a write of the lists that `patch` holds, but with no checks and no additions.
    pub(super) fn overwrite_children(&mut self, id: &str, body: &mut Value, patch: &Value) -> Outcome<()> {
        for (list, items) in self.detach_children(&self.newest(id)?, body)? {
            if items.is_some() && !patch.has(list.path) {
                continue;
            }
            for (position, (id, mut body)) in self.retain_children(&list, items)?.into_iter().enumerate() {
                let record = self.store.get(&id).cloned().unwrap_or_else(|| Record::new(&id, Value::Null));
                body.fill("id", id);
                self.store.put(Record { body, position, ..record });
            }
        }
        Ok(())
    }

    /// Deletes the children that the list lacks, and returns its items with their ids.
    fn retain_children(&mut self, list: &InlineList, items: Option<Value>) -> Outcome<Vec<(String, Value)>> {
        let mut named = Vec::new();
        for item in items.as_ref().and_then(Value::as_array).into_iter().flatten() {
            let name = item.at("name").as_str().unwrap_or_else(|| last_segment(item.text("id")));
            if name.is_empty() || name.contains('/') {
                return refuse(
                    400,
                    "InvalidResourceName",
                    format!("Every item of '{}' needs a valid name.", list.path),
                );
            }
            named.push((format!("{}/{name}", list.collection), item.clone()));
        }
        let is_dropped = |child: &&Record| !named.iter().any(|(id, _)| id.eq_ignore_ascii_case(&child.id));
        let dropped: Vec<Record> = self.store.members(&list.collection).filter(is_dropped).cloned().collect();
        dropped.iter().try_for_each(|child| self.erase(child))?;
        Ok(named)
    }

    /// A change to an inline child is a change to its parent, whose ETag must show it.
    pub(super) fn touch_parent(&mut self, id: &str) -> Outcome<()> {
        let (Some(parent), Some((collection, _))) = (path::parent(id), id.rsplit_once('/')) else { return Ok(()) };
        if self.inline_lists(parent)?.iter().any(|list| list.collection.eq_ignore_ascii_case(collection)) {
            self.store.edit(parent, |_| {});
        }
        Ok(())
    }
}
