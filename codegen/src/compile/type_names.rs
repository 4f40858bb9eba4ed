//! Settles a version's draft types: what is broken, what can be written, which are one type, and their names.

use aznative_catalog::{Description, Name, ObjectType, Type, TypeDef};
use foldhash::{HashMap, HashSet};

use super::Diagnostic;
use super::drafts::{DraftType, index_of, rewrite_references};

fn references(def: &TypeDef) -> impl Iterator<Item = usize> {
    let object = match def {
        TypeDef::Object(object) => Some(object),
        TypeDef::Enum(_) => None,
    };
    let properties = object.into_iter().flat_map(|object| &object.properties).filter_map(|p| p.ty.referenced());
    let variants = object.into_iter().flat_map(|object| &object.variants).map(|variant| &variant.object);
    properties.chain(variants).chain(object.and_then(|object| object.tag_enum.as_ref())).map(|key| index_of(key))
}

/// Gives each draft the fault of any draft that it leads to.
pub fn spread_faults(drafts: &mut [DraftType]) {
    let mut spreading = drafts.iter().any(|draft| draft.fault.is_some());
    while std::mem::take(&mut spreading) {
        for index in (0..drafts.len()).rev() {
            let inherited = || references(&drafts[index].def).find_map(|other| drafts[other].fault.clone());
            let fault: Option<Diagnostic> = drafts[index].fault.is_none().then(inherited).flatten();
            if fault.is_some() {
                (drafts[index].fault, spreading) = (fault, true);
            }
        }
    }
}

/// A property whose type holds nothing writable is read-only itself, unless required; a map of such is a string set.
pub fn settle_writability(drafts: &mut [DraftType]) {
    let mut writable: Vec<bool> = drafts.iter().map(|draft| matches!(draft.def, TypeDef::Enum(_))).collect();
    let holds_input = |ty: &Type, writable: &[bool]| {
        matches!(ty, Type::Map(_) | Type::StringSet(_)) || ty.referenced().is_none_or(|key| writable[index_of(key)])
    };
    let mut growing = true;
    while std::mem::take(&mut growing) {
        for (index, draft) in drafts.iter().enumerate().rev() {
            if let (TypeDef::Object(object), false) = (&draft.def, writable[index]) {
                writable[index] = !object.variants.is_empty()
                    || object.properties.iter().any(|p| !p.read_only && holds_input(&p.ty, &writable));
                growing |= writable[index];
            }
        }
    }
    for draft in drafts {
        let TypeDef::Object(object) = &mut draft.def else { continue };
        for property in object.properties.iter_mut().filter(|property| !property.read_only) {
            match &property.ty {
                Type::Map(values) if matches!(**values, Type::Object(_)) && !holds_input(values, &writable) => {
                    property.ty = Type::StringSet(values.clone());
                }
                ty if !holds_input(ty, &writable) && !property.required => property.read_only = true,
                _ => {}
            }
        }
    }
}

/// The types that some roots lead to, under their final names.
pub struct Named {
    by_index: Vec<Option<Name>>,
    pub types: Vec<(Name, TypeDef, Description)>,
}

impl Named {
    /// Replaces a root's key with its name.
    pub fn rename(&self, key: &mut Name) {
        if let Some(name) = &self.by_index[index_of(key)] {
            *key = name.clone();
        }
    }
}

/// Drafts of one name that are equal all the way down become one type. Of different ones, the first that `inputs`
/// lead to keeps the name, then the first that `outputs` lead to.
pub fn name_types(drafts: Vec<DraftType>, inputs: &[usize], outputs: &[usize]) -> Named {
    let order = reach(&drafts, inputs, outputs);
    let same_as = join_equal(&drafts, &order);
    let mut by_index: Vec<Option<Name>> = vec![None; drafts.len()];
    let mut taken: HashSet<String> = HashSet::default();
    let distinct: Vec<usize> = order.iter().copied().filter(|&index| same_as[index] == index).collect();
    let losers: Vec<usize> =
        distinct.iter().copied().filter(|&index| !taken.insert(drafts[index].name.to_lowercase())).collect();
    distinct.iter().for_each(|&index| by_index[index] = Some(drafts[index].name.clone()));
    for index in losers {
        let DraftType { name, qualifier, .. } = &drafts[index];
        let base = if name.starts_with(qualifier.as_str()) { name.to_string() } else { format!("{qualifier}{name}") };
        let mut candidates = std::iter::once(base.clone()).chain((2..).map(|number| format!("{base}{number}")));
        by_index[index] = candidates.find(|candidate| taken.insert(candidate.to_lowercase())).map(Name::from);
    }
    order.iter().for_each(|&index| by_index[index] = by_index[same_as[index]].clone());

    let mut named = Named { by_index, types: Vec::with_capacity(distinct.len()) };
    for (index, mut draft) in drafts.into_iter().enumerate() {
        let Some(name) = named.by_index[index].clone().filter(|_| same_as[index] == index) else { continue };
        rewrite_references(&mut draft.def, |key| named.rename(key));
        if let (TypeDef::Object(object), true) = (&mut draft.def, name != draft.name) {
            object.response_infix = None;
        }
        named.types.push((name, draft.def, draft.description));
    }
    named
}

/// Breadth first: through what can be written from `inputs`, then through everything.
fn reach(drafts: &[DraftType], inputs: &[usize], outputs: &[usize]) -> Vec<usize> {
    let mut seen = vec![false; drafts.len()];
    let mut order: Vec<usize> = Vec::new();
    for (roots, writable_only) in [(inputs, true), (outputs, false)] {
        order.extend(roots.iter().filter(|&&root| !std::mem::replace(&mut seen[root], true)));
        let mut next = 0;
        while let Some(&index) = order.get(next) {
            next += 1;
            let TypeDef::Object(object) = &drafts[index].def else { continue };
            let properties = object.properties.iter().filter(|property| !(writable_only && property.read_only));
            let keys = properties.filter_map(|p| p.ty.referenced()).chain(object.variants.iter().map(|v| &v.object));
            order.extend(
                keys.chain(&object.tag_enum)
                    .map(|key| index_of(key))
                    .filter(|&found| !std::mem::replace(&mut seen[found], true)),
            );
        }
    }
    order
}

/// For each draft, the first one that equals it. Starts from drafts that look alike and splits them until their
/// references agree too, which is what lets recursive types be equal.
fn join_equal(drafts: &[DraftType], order: &[usize]) -> Vec<usize> {
    let mut groups: HashMap<String, Vec<usize>> = HashMap::default();
    order.iter().for_each(|&index| groups.entry(drafts[index].name.to_lowercase()).or_default().push(index));
    let groups: Vec<Vec<usize>> = groups.into_values().filter(|group| group.len() > 1).collect();
    let mut same_as: Vec<usize> = (0..drafts.len()).collect();
    for group in &groups {
        let outlines: Vec<TypeDef> = group.iter().map(|&index| outline(&drafts[index].def)).collect();
        for (&index, outline) in group.iter().zip(&outlines) {
            same_as[index] = outlines.iter().position(|other| other == outline).map_or(index, |at| group[at]);
        }
    }
    loop {
        let mut refined = same_as.clone();
        let targets = |index: usize| references(&drafts[index].def).map(|target| same_as[target]);
        for group in &groups {
            for &index in group {
                let equal = |other: &&usize| same_as[**other] == same_as[index] && targets(**other).eq(targets(index));
                refined[index] = group.iter().find(equal).copied().unwrap_or(index);
            }
        }
        if refined == same_as {
            return same_as;
        }
        same_as = refined;
    }
}

fn outline(def: &TypeDef) -> TypeDef {
    let mut outline = def.clone();
    rewrite_references(&mut outline, |key| *key = Name::default());
    if let TypeDef::Object(ObjectType { response_infix, .. }) = &mut outline {
        *response_infix = None;
    }
    outline
}
