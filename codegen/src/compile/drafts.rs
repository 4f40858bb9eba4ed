//! The types of one version while it is being compiled. They refer to one another by position, and have no final names.

use std::ops::{Deref, DerefMut};

use aznative_catalog::{Description, EnumType, EnumValue, Name, Type, TypeDef};
use foldhash::HashMap;

use super::Diagnostic;
use super::finished::Finished;

pub struct DraftType {
    /// The name that it would like.
    pub name: Name,
    /// Goes before the name if another type has taken that.
    pub qualifier: Name,
    /// Its references are [`key`]s.
    pub def: TypeDef,
    pub description: Description,
    pub fault: Option<Diagnostic>,
}

#[derive(Default)]
pub struct Drafts {
    all: Vec<DraftType>,
    enums: HashMap<Name, Vec<usize>>,
}

/// How a draft refers to the draft at `index`.
pub fn key(index: usize) -> Name {
    smol_str::format_smolstr!("{index}")
}

pub fn index_of(key: &str) -> usize {
    key.parse().expect("a draft refers to others by their keys")
}

pub fn rewrite_references(def: &mut TypeDef, mut rewrite: impl FnMut(&mut Name)) {
    if let TypeDef::Object(object) = def {
        object.properties.iter_mut().filter_map(|property| property.ty.referenced_mut()).for_each(&mut rewrite);
        object.tag_enum.iter_mut().for_each(&mut rewrite);
        object.variants.iter_mut().for_each(|variant| rewrite(&mut variant.object));
    }
}

impl Deref for Drafts {
    type Target = [DraftType];

    fn deref(&self) -> &[DraftType] {
        &self.all
    }
}

impl DerefMut for Drafts {
    fn deref_mut(&mut self) -> &mut [DraftType] {
        &mut self.all
    }
}

impl Drafts {
    pub fn push(&mut self, draft: DraftType) -> usize {
        if let TypeDef::Enum(_) = draft.def {
            self.enums.entry(draft.name.clone()).or_default().push(self.all.len());
        }
        self.all.push(draft);
        self.all.len() - 1
    }

    pub fn into_vec(self) -> Vec<DraftType> {
        self.all
    }

    pub fn reference(&self, index: usize) -> Type {
        match self[index].def {
            TypeDef::Object(_) => Type::Object(key(index)),
            TypeDef::Enum(_) => Type::Enum(key(index)),
        }
    }

    /// Specs repeat an enum wherever they use it, so equal ones are joined at once.
    pub fn add_enum(&mut self, name: Name, qualifier: &str, def: EnumType, description: Description) -> Type {
        for &index in self.enums.get(&name).into_iter().flatten() {
            let TypeDef::Enum(known) = &mut self.all[index].def else { continue };
            let has = |wanted: &EnumValue| known.values.iter().any(|value| value.value == wanted.value);
            if known.values.len() == def.values.len() && def.values.iter().all(has) {
                known.open |= def.open;
                return Type::Enum(key(index));
            }
        }
        let draft = DraftType { name, qualifier: qualifier.into(), def: TypeDef::Enum(def), description, fault: None };
        Type::Enum(key(self.push(draft)))
    }

    /// Turns a reference to a type of a finished version into a key, copying that type and all that it leads to.
    /// `known` holds the drafts that already stand for some of that version's types, and gains the copies.
    pub fn import(&mut self, reference: &mut Name, from: &Finished, known: &mut HashMap<Name, usize>) {
        let mut copied = Vec::new();
        let mut find_or_copy = |drafts: &mut Drafts, reference: &mut Name, copied: &mut Vec<usize>| {
            let index = *known.entry(reference.clone()).or_insert_with(|| {
                let def = from.type_def(reference).cloned().unwrap_or_else(|| TypeDef::Object(Default::default()));
                let (name, description) = (reference.clone(), from.type_description(reference));
                copied.push(drafts.push(DraftType { name, qualifier: "Other".into(), def, description, fault: None }));
                drafts.len() - 1
            });
            *reference = key(index);
        };
        find_or_copy(self, reference, &mut copied);
        while let Some(index) = copied.pop() {
            let mut def = self[index].def.clone();
            rewrite_references(&mut def, |reference| find_or_copy(self, reference, &mut copied));
            self[index].def = def;
        }
    }
}
