//! Tracks, while a Bicep type is converted, the matching type in the donors: the nearest versions that have a spec. It
//! supplies what Bicep lacks, such as names and flattening.

use std::rc::Rc;

use aznative_catalog::{Description, Name, ObjectType, Property};

use crate::compile::finished::Finished;

/// Bicep makes one type of a request and its answer. Where the donor has two, so has the derived version.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Both,
    Request,
    Answer,
}

#[derive(Clone)]
pub struct Guide<'a> {
    /// The nearest first.
    pub donors: Rc<[&'a Finished]>,
    /// The donors' type, if they have one in this place.
    pub name: Option<Name>,
    pub role: Role,
}

impl<'a> Guide<'a> {
    pub fn objects(&self) -> impl Iterator<Item = &'a ObjectType> {
        self.donors.iter().filter_map(|donor| donor.object(self.name.as_ref()?))
    }

    pub fn property(&self, wire: &str) -> Option<&'a Property> {
        self.objects().find_map(|object| object.property(wire))
    }

    pub fn to(&self, name: Option<&Name>) -> Guide<'a> {
        Guide { name: name.cloned(), ..self.clone() }
    }

    pub fn variant(&self, tag: &str) -> Guide<'a> {
        self.to(self.objects().find_map(|object| object.variant(tag)).map(|variant| &variant.object))
    }

    pub fn description(&self) -> Description {
        let described = self.donors.first().zip(self.name.as_ref());
        described.map(|(donor, name)| donor.type_description(name)).unwrap_or_default()
    }
}
