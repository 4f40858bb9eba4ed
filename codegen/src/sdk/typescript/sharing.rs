//! Most types stay the same from one API version to the next. TypeScript compares types by structure, so each is
//! declared once per service and exported from every version that has it, which leaves `tsc` far less to read.

use std::hash::{DefaultHasher, Hash, Hasher};

use foldhash::{HashMap, HashSet};

use super::declarations::Declaration;

/// For each of a module's declarations, a value that is equal in another module only if the declaration and all that
/// it reaches read the same there.
pub fn fingerprints(declarations: &[Declaration]) -> Vec<u64> {
    let hash = |value: &dyn Fn(&mut DefaultHasher)| {
        let mut hasher = DefaultHasher::new();
        value(&mut hasher);
        hasher.finish()
    };
    let texts: Vec<u64> = declarations.iter().map(|d| hash(&|hasher| (d.file, &d.data).hash(hasher))).collect();
    let is_type = |(_, declaration): &(usize, &Declaration)| declaration.file == super::DEFINITIONS;
    let types: HashMap<&str, usize> =
        declarations.iter().enumerate().filter(is_type).map(|(index, d)| (d.name.as_str(), index)).collect();
    let edges: Vec<Vec<usize>> =
        declarations.iter().map(|d| d.references.iter().map(|name| types[name.as_str()]).collect()).collect();
    let fingerprint = |start: usize| {
        let (mut seen, mut pending, mut sum) = (HashSet::from_iter([start]), vec![start], 0u64);
        while let Some(index) = pending.pop() {
            sum = sum.wrapping_add(texts[index]);
            pending.extend(edges[index].iter().filter(|next| seen.insert(**next)));
        }
        hash(&|hasher| (texts[start], sum).hash(hasher))
    };
    (0..declarations.len()).map(fingerprint).collect()
}

/// For each module and declaration, the first module with the same fingerprint.
pub fn owners(fingerprints: &[Vec<u64>]) -> Vec<Vec<usize>> {
    let mut first = HashMap::default();
    let owners =
        |(module, prints): (usize, &Vec<u64>)| prints.iter().map(|p| *first.entry(*p).or_insert(module)).collect();
    fingerprints.iter().enumerate().map(owners).collect()
}
