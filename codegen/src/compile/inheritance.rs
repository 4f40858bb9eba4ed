//! `allOf` in both directions: a schema's ancestors, and a discriminated schema's subtypes.

use aznative_catalog::Name;
use foldhash::{HashMap, HashSet};

use super::Diagnostic;
use super::documents::{Document, Loader, MAX_DEPTH, Node};

#[derive(Clone)]
pub struct Ancestor<'a> {
    pub schema: Node<'a>,
    /// None for an inline schema.
    pub name: Option<Name>,
}

pub struct Inheritance<'a> {
    loader: &'a Loader<'a>,
    /// The version's own files. They are searched for subtypes only once a discriminator turns up.
    unsearched: Vec<&'a Document>,
    searched: HashSet<usize>,
    children: HashMap<usize, Vec<Ancestor<'a>>>,
    names: HashMap<usize, Name>,
}

impl Ancestor<'_> {
    /// The discriminator value that selects this definition.
    pub fn tag(&self) -> Option<Name> {
        self.schema.text("x-ms-discriminator-value").map(Name::new).or_else(|| self.name.clone())
    }
}

impl<'a> Inheritance<'a> {
    pub fn new(loader: &'a Loader<'a>, documents: Vec<&'a Document>) -> Self {
        let (searched, children, names) = Default::default();
        Inheritance { loader, unsearched: documents, searched, children, names }
    }

    pub fn remember(&mut self, schema: Node<'a>, name: Option<&str>) {
        self.names.extend(name.map(|name| (schema.identity(), name.into())));
    }

    /// The schema itself, then all that it inherits from, nearest first.
    pub fn chain(&self, schema: Node<'a>, name: Option<&str>) -> Result<Vec<Ancestor<'a>>, Diagnostic> {
        let name = name.map(Name::new).or_else(|| self.names.get(&schema.identity()).cloned());
        let mut chain = vec![Ancestor { schema, name }];
        self.extend_chain(schema, &mut vec![schema.identity()], &mut chain)?;
        Ok(chain)
    }

    fn extend_chain(
        &self,
        schema: Node<'a>,
        trail: &mut Vec<usize>,
        chain: &mut Vec<Ancestor<'a>>,
    ) -> Result<(), Diagnostic> {
        for link in schema.items("allOf") {
            let (parent, name) = self.loader.resolve(link)?;
            if trail.contains(&parent.identity()) || trail.len() >= MAX_DEPTH {
                return Err(link.fault(format!("allOf is circular, or more than {MAX_DEPTH} levels deep")));
            }
            if chain.iter().all(|known| known.schema.identity() != parent.identity()) {
                chain.push(Ancestor { schema: parent, name: name.map(Name::new) });
                trail.push(parent.identity());
                self.extend_chain(parent, trail, chain)?;
                trail.pop();
            }
        }
        Ok(())
    }

    /// The discriminators that a schema inherits, each with the value that it has here.
    pub fn tags(chain: &[Ancestor<'a>]) -> Vec<(&'a str, Name)> {
        let mut tags: Vec<(&str, Name)> = Vec::new();
        let mut tagged = &chain[0];
        for ancestor in &chain[1..] {
            if let Some(wire) = ancestor.schema.text("discriminator") {
                if tags.iter().all(|(known, _)| *known != wire) {
                    tags.extend(tagged.tag().map(|tag| (wire, tag)));
                }
                tagged = ancestor;
            }
        }
        tags
    }

    /// The definitions that a value of the chain's schema may be instead, if it is discriminated.
    pub fn subtypes(&mut self, chain: &[Ancestor<'a>]) -> Vec<Ancestor<'a>> {
        let Some(wire) = chain.iter().find_map(|ancestor| ancestor.schema.text("discriminator")) else {
            return Vec::new();
        };
        for document in std::mem::take(&mut self.unsearched).into_iter().chain([chain[0].schema.document]) {
            self.search(document);
        }
        let mut found: Vec<Ancestor> = Vec::new();
        let mut parents = vec![chain[0].schema.identity()];
        let mut seen: HashSet<usize> = parents.iter().copied().collect();
        while let Some(parent) = parents.pop() {
            for child in self.children.get(&parent).into_iter().flatten() {
                if seen.insert(child.schema.identity()) {
                    found.push(child.clone());
                    // The subtypes of a child with a discriminator of its own are told apart by that one.
                    if child.schema.text("discriminator").is_none_or(|own| own == wire) {
                        parents.push(child.schema.identity());
                    }
                }
            }
        }
        let is_subtype_too = chain[1..].iter().any(|ancestor| ancestor.schema.text("discriminator") == Some(wire));
        if !found.is_empty() && is_subtype_too {
            found.push(chain[0].clone());
        }
        found
    }

    fn search(&mut self, document: &'a Document) {
        if !self.searched.insert(document.root().identity()) {
            return;
        }
        for (name, schema) in document.root().entries("definitions") {
            for (parent, _) in schema.items("allOf").filter_map(|link| self.loader.resolve(link).ok()) {
                self.names.insert(schema.identity(), name.into());
                self.children.entry(parent.identity()).or_default().push(Ancestor { schema, name: Some(name.into()) });
            }
        }
    }
}
