//! A resource for each of a Bicep type's donors, or one by convention.

use std::collections::BTreeMap;
use std::rc::Rc;

use aznative_catalog::{Description, Function, Method, Name, ParamLocation, Resource, Subject, Type};

use super::bicep::{self, Listed};
use super::guide::{Guide, Role};
use super::{Derivation, is_of_type, scalars};
use crate::compile::Diagnostic;
use crate::compile::documents::{Document, Node};
use crate::compile::finished::Finished;
use crate::compile::names::from_subtype;
use crate::compile::version::{function_roots, resource_roots};

/// One of the subtypes that a body may be.
type Subtype<'a> = (&'a str, Node<'a>);

fn subtypes(body: Node<'_>) -> Result<Vec<Subtype<'_>>, Diagnostic> {
    body.entries("elements").map(|(tag, link)| Ok((tag, bicep::follow(link)?))).collect()
}

/// Bicep has `sites/config` as one type, with a body for each fixed name.
fn is_chosen_by_name(body: Node) -> bool {
    body.text("discriminator") == Some("name") && bicep::properties(body).next().is_none()
}

fn tag_of<'d>(version: &'d Finished, resource: &Resource) -> Option<&'d Name> {
    let body = version.object(resource.body.as_ref()?)?;
    match &body.property(body.discriminator.as_ref()?)?.ty {
        Type::Const(tag) => Some(tag),
        _ => None,
    }
}

impl<'a> Derivation<'a> {
    pub(super) fn add_resources(
        &mut self,
        listed: &[&Listed],
        files: &'a BTreeMap<&str, Document>,
    ) -> Result<(), Diagnostic> {
        let has = |listed: &Listed, version: &Finished| {
            version.draft.resources.iter().any(|it| is_of_type(it, &listed.arm_type))
        };
        let mut all: Vec<_> =
            listed.iter().map(|&listed| (listed, self.donors(|version| has(listed, version)))).collect();
        // A type that several resources share learns from the nearest donor.
        let distance = |donor: &&Finished| self.by_nearness.iter().position(|other| std::ptr::eq(*other, *donor));
        all.sort_by_cached_key(|(_, donors)| donors.first().and_then(distance).unwrap_or(usize::MAX));
        for (listed, donors) in all {
            let file = &files[listed.file.as_str()];
            if donors.is_empty() {
                self.add_by_convention(listed, file)?;
            } else {
                self.add_from_donors(listed, listed.body(file)?, &donors.into())?;
            }
            self.shapes.fill_pending()?;
        }
        Ok(())
    }

    fn add_from_donors(
        &mut self,
        listed: &Listed,
        body: Node<'a>,
        donors: &Rc<[&'a Finished]>,
    ) -> Result<(), Diagnostic> {
        let version = donors[0];
        let fits_scope = |it: &&Resource| bicep::scope_of(&it.path) & (listed.scopes | bicep::EXTENSION) != 0;
        let of_type = version.draft.resources.iter().filter(|it| is_of_type(it, &listed.arm_type));
        let mut of_type: Vec<&Resource> =
            of_type.filter(|it| self.overrides.supplement_beside(&it.path).is_none()).collect();
        if !of_type.is_empty() && !of_type.iter().any(fits_scope) {
            self.leave_out(listed, "its scope is not that of any version with a spec");
        }
        of_type.retain(fits_scope);
        let mut families: Vec<&Name> = of_type.iter().map(|donor| &donor.family).collect();
        families.sort();
        families.dedup();
        for family in families {
            // One path has several donors where its body has subtypes.
            let siblings: Vec<&Resource> = of_type.iter().copied().filter(|donor| donor.family == *family).collect();
            let is_named = |name: &str| {
                family.rsplit('/').next().is_some_and(|last| last.eq_ignore_ascii_case(&name.replace('-', "")))
            };
            let body = match is_chosen_by_name(body) {
                true => subtypes(body)?.into_iter().find(|(name, _)| is_named(name)).map(|(_, body)| body),
                false => {
                    Some(body).filter(|body| family.ends_with('}') || bicep::fixed_name(*body).is_none_or(is_named))
                }
            };
            match body {
                Some(body) => self.add_at_path(listed, body, &siblings, donors)?,
                None if family.ends_with('}') => {
                    self.leave_out(listed, "it has a body for each name, and its donor has not")
                }
                None => {}
            }
        }
        Ok(())
    }

    fn add_at_path(
        &mut self,
        listed: &Listed,
        body: Node<'a>,
        siblings: &[&Resource],
        donors: &Rc<[&'a Finished]>,
    ) -> Result<(), Diagnostic> {
        let (version, subtypes) = (donors[0], subtypes(body)?);
        let is_split = tag_of(version, siblings[0]).is_some();
        if is_split && subtypes.is_empty() {
            self.leave_out(listed, "its donor has subtypes, and it has none");
            return Ok(());
        }
        // Bicep also has subtypes where only the answer has any, and programs know such a resource as one.
        let subtypes = if is_split { subtypes.into_iter().map(Some).collect() } else { vec![None] };
        for subtype in subtypes {
            let is_it = |it: &&&Resource| {
                subtype.is_none_or(|(tag, _)| tag_of(version, it).is_some_and(|it| it.eq_ignore_ascii_case(tag)))
            };
            let donor = siblings.iter().find(is_it).copied();
            let mut resource = donor.unwrap_or(siblings[0]).clone();
            let getter = version.draft.functions.iter().find(|it| it.getter_of.as_ref() == Some(&resource.name));
            let description = version.description(Subject::Resource, &resource.name);
            let mut getter =
                getter.map(|getter| (getter.clone(), version.description(Subject::Function, &getter.name)));
            if let (None, Some((_, element))) = (donor, subtype) {
                (resource.name, resource.legacy) = (self.subtype_name(listed, element, &resource.name), None);
                getter.iter_mut().for_each(|(getter, _)| getter.legacy = None);
            }
            let is_one_type = resource.body == resource.response;
            for (root, role) in [(&mut resource.body, Role::Request), (&mut resource.response, Role::Answer)] {
                let Some(name) = root else { continue };
                let guide = Guide {
                    donors: donors.clone(),
                    name: Some(name.clone()),
                    role: if is_one_type { Role::Both } else { role },
                };
                let own_name = donor.is_none().then_some(&resource.name);
                *name = self.shapes.root(body, subtype, guide, own_name, self.conventions.flattens);
            }
            self.shapes.borrow_from(version);
            self.add(listed, body, (resource, description), getter);
        }
        Ok(())
    }

    fn add_by_convention(&mut self, listed: &Listed, file: &'a Document) -> Result<(), Diagnostic> {
        let body = listed.body(file)?;
        let refusal = match self.conventions.resource(listed, file) {
            _ if !listed.is_readable => "it has no GET, and no spec says how else to read it",
            _ if is_chosen_by_name(body) => "it has a body for each name, and no spec names them",
            None => "no path fits its type",
            Some(usual) => {
                let subtypes = subtypes(body)?;
                let subtypes = if subtypes.is_empty() { vec![None] } else { subtypes.into_iter().map(Some).collect() };
                for subtype in subtypes {
                    let name = subtype
                        .map_or(usual.name.clone(), |(_, element)| self.subtype_name(listed, element, &usual.name));
                    let guide = Guide { donors: Rc::from([]), name: None, role: Role::Both };
                    let root = Some(self.shapes.root(
                        body,
                        subtype,
                        guide,
                        Some(&name),
                        self.conventions.flattens(&listed.arm_type),
                    ));
                    let resource = Resource { name, body: root.clone(), response: root, ..usual.clone() };
                    let getter =
                        super::functions::by_convention(&resource, Name::default(), Method::Get, resource.path.clone());
                    self.add(listed, body, (resource, Description::default()), Some((getter, Description::default())));
                }
                return Ok(());
            }
        };
        self.leave_out(listed, refusal);
        Ok(())
    }

    fn subtype_name(&self, listed: &Listed, element: Node, sibling: &str) -> Name {
        let name = from_subtype(element.text("name").unwrap_or_default());
        if self.conventions.is_free(&name, &listed.arm_type) { name.into() } else { format!("{sibling}{name}").into() }
    }

    fn add(
        &mut self,
        listed: &Listed,
        body: Node<'a>,
        (mut resource, description): (Resource, Description),
        getter: Option<(Function, Description)>,
    ) {
        if self.is_taken(&resource.name) {
            // Several Bicep types may have one donor, as the kinds of DNS record do.
            if !self
                .version
                .resources
                .iter()
                .any(|(other, _)| other.name == resource.name && other.family == resource.family)
            {
                self.leave_out(listed, "another resource of this version has its name");
            }
            return;
        }
        // The rules for names change from version to version, and Bicep has them.
        let name_param = resource.name_param().map(|param| param.wire.clone());
        let own = resource
            .params
            .iter_mut()
            .find(|param| param.place == ParamLocation::Path && Some(&param.wire) == name_param.as_ref());
        let name_type = bicep::property_type(body, "name").filter(|name| bicep::kind(*name) == "StringType");
        if let Some((param, name_type)) = own.zip(name_type).filter(|(param, _)| matches!(param.ty, Type::String(_))) {
            param.ty = scalars::string(name_type, Some(&param.ty));
        }
        if let (Some((mut getter, description)), Some(response)) = (getter, &resource.response) {
            (getter.name, getter.getter_of) = (format!("get{}", resource.name).into(), Some(resource.name.clone()));
            getter.response = response.clone();
            if !self.is_taken(&getter.name) {
                self.version.functions.push((getter, description));
            }
        }
        self.version.resources.push((resource, description));
    }

    /// What our supplements add to a spec, Bicep lacks. It goes over as it is in the nearest version.
    pub(super) fn add_supplements(&mut self) {
        let is_here = |derivation: &Self, template: &str| {
            let beside = derivation.overrides.supplement_beside(template);
            beside.is_some_and(|beside| {
                derivation.version.resources.iter().any(|(it, _)| it.arm_type.eq_ignore_ascii_case(beside))
            })
        };
        let donors = self.donors(|version| version.draft.resources.iter().any(|it| is_here(self, &it.path)));
        let Some(&version) = donors.first() else { return };
        for resource in &version.draft.resources {
            if is_here(self, &resource.path) && !self.is_taken(&resource.name) {
                let mut resource = resource.clone();
                resource_roots(&mut resource).for_each(|root| self.shapes.copy(root, version));
                let description = version.description(Subject::Resource, &resource.name);
                self.version.resources.push((resource, description));
            }
        }
        for function in &version.draft.functions {
            if is_here(self, &function.path) && !self.is_taken(&function.name) {
                let mut function = function.clone();
                function_roots(&mut function).for_each(|root| self.shapes.copy(root, version));
                let description = version.description(Subject::Function, &function.name);
                self.version.functions.push((function, description));
            }
        }
    }
}
