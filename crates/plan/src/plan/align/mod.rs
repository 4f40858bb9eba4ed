//! Builds the tree: finds each value in every body, and its owner.

mod lists;
mod row;
mod unkeyed;

use std::collections::HashMap;
use std::rc::Rc;

use aznative_catalog::{Mark, Name};
use pulumi_value::{Step, Value};

use self::row::Row;
use super::owner::{Evidence, Owner};
use super::sharing::Sharing;
use super::sides::{ListFacts, Role, Sides};
use super::tree::{Change, Counterpart, ItemKey, Key, Matching, Node, Parts};
use crate::body::{Compare, Place, Writable, are_keyed_alike, entry, is_within, items, key_form, same};
use crate::paths::Paths;
use crate::values::WirePath;

type Values<'v> = Sides<Option<&'v Value>>;

/// All but the bodies that a tree is built from.
pub struct Context<'a> {
    pub root: Place,
    pub writable: Writable,
    pub sharing: &'a Sharing,
    pub ignored: &'a [WirePath],
    /// Where the stored inputs hold what an import found, and not what a program declared.
    pub imported: &'a [WirePath],
    pub carried: Option<&'a Paths>,
}

pub fn align<'v>(context: &Context, bodies: Values<'v>) -> Node<'v> {
    let root = Rc::new(context.root.clone());
    let scope = Scope {
        ignored: Reach::of(context.ignored),
        imported: Reach::of(context.imported),
        carried: context.carried,
        counterpart: if bodies.live.is_some() { Counterpart::Exists } else { Counterpart::None },
        follows: Change::None,
        is_hidden: false,
        is_secret_in_azure: false,
        is_in_restored: false,
    };
    let mut aligner = Aligner { context, bodies, places: HashMap::new() };
    aligner.node(Key::Root, root, Role::Field, bodies, scope)
}

/// How a set of paths, such as `ignoreChanges`, applies at one node. For `sku.name`, `rests` at `sku` is `[name]`, and
/// at `sku.name` and below it `covers` is true.
#[derive(Clone)]
struct Reach<'a> {
    covers: bool,
    rests: Vec<&'a [Step]>,
}

impl<'a> Reach<'a> {
    fn of(paths: &'a [WirePath]) -> Reach<'a> {
        Reach::with(paths.iter().map(WirePath::steps).collect())
    }

    fn with(rests: Vec<&'a [Step]>) -> Reach<'a> {
        let covers = rests.iter().any(|rest| rest.is_empty());
        Reach { covers, rests: if covers { Vec::new() } else { rests } }
    }

    fn below(&self, is_next: impl Fn(&Step) -> bool) -> Reach<'a> {
        let rests = self.rests.iter().filter(|rest| rest[0] == Step::Any || is_next(&rest[0])).map(|rest| &rest[1..]);
        if self.covers { self.clone() } else { Reach::with(rests.collect()) }
    }
}

/// What a value inherits from its holders.
#[derive(Clone)]
struct Scope<'a> {
    ignored: Reach<'a>,
    imported: Reach<'a>,
    carried: Option<&'a Paths>,
    counterpart: Counterpart,
    follows: Change,
    is_hidden: bool,
    is_secret_in_azure: bool,
    is_in_restored: bool,
}

impl<'a> Scope<'a> {
    fn below(&self, identity: &str, is_next: impl Fn(&Step) -> bool) -> Scope<'a> {
        Scope {
            ignored: self.ignored.below(&is_next),
            imported: self.imported.below(&is_next),
            carried: self.carried.and_then(|carried| carried.below(identity)),
            ..*self
        }
    }
}

/// A step from one `Place` to the next: into a key, a list's item or a union's variant. Part of the key of
/// `Aligner::places`.
#[derive(PartialEq, Eq, Hash)]
enum Move<'v> {
    Key(&'v str),
    Item,
    /// To the variant of a union that has this address.
    Variant(usize),
}

struct Aligner<'a, 'v> {
    context: &'a Context<'a>,
    bodies: Values<'v>,
    /// The items of a long list all have the same places within them.
    places: HashMap<(*const Place, Move<'v>), Rc<Place>>,
}

impl<'a, 'v> Aligner<'a, 'v> {
    fn place(&mut self, from: &Rc<Place>, by: Move<'v>, make: impl FnOnce() -> Place) -> Rc<Place> {
        self.places.entry((Rc::as_ptr(from), by)).or_insert_with(|| Rc::new(make())).clone()
    }

    fn node(
        &mut self,
        key: Key<'v>,
        place: Rc<Place>,
        role: Role,
        sides: Values<'v>,
        mut scope: Scope<'a>,
    ) -> Node<'v> {
        let mut sides = self.under_declared_name(&place, sides);
        // The failed write left it there, and someone has removed it since. An undo does not bring it back.
        if sides.attempted.and(sides.seen).is_some() && sides.new.or(sides.live).is_none() {
            sides.found = None;
        }
        let is_secret = |side: Option<&Value>| side.is_some_and(Value::is_secret);
        scope.is_hidden |= [sides.new, sides.old, sides.attempted].into_iter().any(is_secret) || place.is_secret();
        // A list of children may be secret as a whole only because one child is managed apart, so that does not make
        // each item a secret.
        scope.is_secret_in_azure |= is_secret(sides.baseline) && !place.is_children();
        scope.follows = scope.follows.max(self.change_that_leads(&place));
        let has_secret = matches!(role, Role::Item(list) if list.is_taken_over)
            && (scope.is_secret_in_azure || sides.baseline.is_some_and(|item| holds_secret(&place, item)));
        let (is_programs, is_carried) = (!scope.imported.covers, scope.carried.is_some());
        let is_in_restored = scope.is_in_restored || scope.follows != Change::None;
        let (owner, earlier) =
            Evidence { place: &place, sides: &sides, role, is_programs, is_carried, has_secret, is_in_restored }
                .owners();
        let mut node = Node {
            key,
            place,
            sides,
            role,
            owner,
            earlier,
            is_ignored: scope.ignored.covers,
            holds_ignored: !scope.ignored.rests.is_empty(),
            follows: scope.follows,
            is_carried_whole: scope.carried == Some(&Paths::All),
            is_hidden: scope.is_hidden,
            counterpart: scope.counterpart,
            parts: Parts::None,
        };
        scope.is_in_restored |= owner == Owner::Attempt && sides.live.is_none();
        // Someone else made this child, so to declare it is like importing it.
        let is_made_by_attempt = sides.attempted.is_some() && sides.found.is_none();
        if node.is_item() && earlier == Owner::Child && owner != Owner::Program && !is_made_by_attempt {
            scope.carried = Some(&Paths::All);
        }
        node.parts = self.parts(&mut node, &scope);
        node
    }

    /// Also narrows the node's place, if that is a union's.
    fn parts(&mut self, node: &mut Node<'v>, scope: &Scope<'a>) -> Parts<'v> {
        let Sides { new, old, attempted, found, live, .. } = node.sides;
        let declared = new.or(old.filter(|_| node.owner == Owner::Program));
        let written = declared.or(attempted).or(found).filter(|_| node.owner != Owner::Unlisted);
        let Some(shaping) = written.or(live) else { return Parts::None };
        // All that lies in an object which a failed write made is that write's, or Azure's answer to it.
        let is_attempts_whole = declared.or(found).is_none() && attempted.is_some() && !node.place.is_container();
        match shaping.plain() {
            Value::Array(_) if written.is_some() => self.items(node, scope),
            Value::Object(_) if written.is_none() && !matches!(node.role, Role::Field) => Parts::None,
            Value::Object(_) if written.is_none() && node.place.shape.is_untyped() => Parts::None,
            Value::Object(_) if is_attempts_whole && !node.place.shape.is_map() => Parts::None,
            Value::Object(_) => {
                let variant = variant_of(&node.place, shaping);
                let is_other_variant = live.is_some_and(|live| variant_of(&node.place, live) != variant);
                if is_other_variant && node.is_ignored {
                    return Parts::None;
                }
                let union = node.place.clone();
                if variant != variant_of(&union, &Value::Null) {
                    node.place = self.place(&union, Move::Variant(variant), || union.narrowed(shaping));
                }
                Parts::Fields(self.fields(node, scope, is_other_variant.then_some(&*union)))
            }
            _ => Parts::None,
        }
    }

    /// `changed_union` is given if Azure has another variant of it than the declared one. Of Azure's values, only those
    /// that all variants share then have a place.
    fn fields(&mut self, holder: &Node<'v>, scope: &Scope<'a>, changed_union: Option<&Place>) -> Vec<Node<'v>> {
        let (place, is_declared) = (&holder.place, holder.sides.new.is_some());
        let is_sku = matches!(holder.key, Key::Field("sku" | "plan"));
        let follows =
            scope.follows.max(if is_sku { change_at(place, holder.sides, self.drift()) } else { Change::None });
        let as_list = place.is_string_set().then(|| self.list_facts(holder, false));
        let mut nodes = Vec::new();
        for (key, mut sides) in entries(holder.sides, place.path() == "tags") {
            let inner = self.place(place, Move::Key(key), || place.key(key));
            let is_other_variant = changed_union.is_some_and(|union| union.shape.property(key).is_none());
            let programs_old = sides.old.filter(|_| !scope.imported.covers);
            if [sides.new, programs_old, sides.attempted].iter().all(Option::is_none) {
                if !self.context.writable.takes(place, &inner, key) || is_other_variant {
                    continue;
                }
            } else if is_other_variant && sides.new.is_none() {
                sides.live = None;
            }
            let mut scope = scope.below(key, |step| matches!(step, Step::Key(other) if other == key));
            scope.follows = follows;
            let is_ignored_tag = inner.is_tag() && self.context.sharing.ignores_tag(key);
            scope.ignored.covers |= is_ignored_tag;
            // Azure and its portal keep notes of their own in tags that they hide.
            let is_azures = is_ignored_tag || (inner.is_tag() && key.starts_with("hidden-"));
            let role = match as_list {
                Some(list) => Role::Item(list),
                None if place.shape.is_map() || inner.is_tag() => {
                    Role::Entry { is_in_declared_map: is_declared, is_azures }
                }
                None => Role::Field,
            };
            let mut node = self.node(Key::Field(key), inner, role, sides, scope);
            if as_list.is_some() {
                node.parts = Parts::None;
            }
            nodes.push(node);
        }
        nodes
    }

    fn list_facts(&self, list: &Node, may_be_respelt: bool) -> ListFacts {
        let is_declared = list.sides.new.is_some();
        ListFacts {
            is_declared,
            is_taken_over: is_declared && list.owner != Owner::Program && !list.place.is_fixed() && !list.is_ignored,
            has_children: list.place.is_children(),
            is_owned: list.place.is_children() && self.context.sharing.owns_list(&list.place),
            takes_filler: is_declared,
            may_be_respelt,
            keeps_azures_items: is_declared,
        }
    }

    fn items(&mut self, list: &Node<'v>, scope: &Scope<'a>) -> Parts<'v> {
        let (lists, place) = (list.sides.map(items), &list.place);
        let inner = self.place(place, Move::Item, || place.item());
        let is_programs = list.owner == Owner::Program;
        let (matching, rows) = lists::rows(place, lists, is_programs, self.context.writable);
        if matching == Matching::ByPosition && list.sides.new.is_none() {
            return Parts::None;
        }
        let is_unanswered = |row: &Row| row.positions.old.is_some() && row.positions.baseline.is_none();
        let mut facts = self.list_facts(list, is_programs && rows.iter().any(is_unanswered));
        facts.is_taken_over &= matching != Matching::ByPosition;
        facts.keeps_azures_items &= matches!(matching, Matching::ByKey { .. });
        let accounted = rows.iter().filter(|row| row.positions.new.and(row.positions.live).is_some()).count();
        let has_unaccounted = !facts.has_children && accounted + count_fillers(place, lists.live) < lists.live.len();

        let nodes = rows.into_iter().map(|Row { identity, positions }| {
            let mut at = positions.to_array().into_iter();
            let sides = lists.map(|items| at.next().flatten().and_then(|at| items.get(at)));
            let shown_at = if facts.is_declared { positions.new } else { positions.live };
            let mut scope = scope.below(&identity, |step| shown_at.is_some_and(|at| *step == Step::Index(at)));
            if sides.live.is_none() && list.sides.live.is_some() {
                scope.counterpart = if has_unaccounted { Counterpart::Unclear } else { Counterpart::None };
            }
            let fits = |filler| lists.new.first().is_none_or(|first| are_keyed_alike(place, first, filler));
            let takes_filler = facts.takes_filler && sides.live.is_some_and(|it| place.is_filler(it) && fits(it));
            let (key, role) = (ItemKey { identity, positions }, Role::Item(ListFacts { takes_filler, ..facts }));
            self.node(Key::Item(Box::new(key)), inner.clone(), role, sides, scope)
        });
        Parts::Items(matching, nodes.collect())
    }

    /// SQL answers the size `P1` as `Premium`, and shows `P1` elsewhere in the body.
    fn under_declared_name(&self, place: &Place, sides: Values<'v>) -> Values<'v> {
        let elsewhere = place.marks().find_map(|mark| if let Mark::ShownAt(path) = mark { Some(path) } else { None });
        let (Some(path), Some(new)) = (elsewhere, sides.new) else { return sides };
        let as_declared = |own: Option<&'v Value>, body: Option<&'v Value>| {
            let there = body.and_then(|body| body.at(path));
            there.filter(|there| own.is_some() && same(place, Some(new), Some(there), Compare::WithAzure)).or(own)
        };
        let live = as_declared(sides.live, self.bodies.live);
        Sides {
            // What an import found is Azure's answer too.
            old: if sides.old == sides.live && self.context.imported.iter().any(WirePath::is_root) {
                live
            } else {
                sides.old
            },
            baseline: as_declared(sides.baseline, self.bodies.baseline),
            after: as_declared(sides.after, self.bodies.after),
            live,
            ..sides
        }
    }

    /// After a failed write, what looks like drift is most likely that write's doing.
    fn drift(&self) -> Change {
        if self.bodies.attempted.is_some() { Change::Undo } else { Change::Edit }
    }

    /// How the values have changed that this one follows, as a disk's `tier` follows its size.
    fn change_that_leads(&self, place: &Place) -> Change {
        let change = |path: &Name| {
            let place = path.split('.').fold(self.context.root.clone(), |place, key| place.key(key));
            change_at(&place, self.bodies.map(|body| body?.at(path).filter(|value| !value.is_null())), self.drift())
        };
        let leaders = place.marks().filter_map(|mark| if let Mark::Follows(paths) = mark { Some(paths) } else { None });
        leaders.flatten().map(change).max().unwrap_or(Change::None)
    }
}

fn count_fillers(list: &Place, items: &[Value]) -> usize {
    items.iter().filter(|item| list.is_filler(item)).count()
}

fn variant_of(place: &Place, value: &Value) -> usize {
    place.shape.narrowed(value).object().map_or(0, |object| std::ptr::from_ref(object).addr())
}

/// Whether a list's item holds a secret, even one that Azure does not show: a container app's secret comes back as its
/// name alone.
fn holds_secret(place: &Place, item: &Value) -> bool {
    item.any(&Value::is_secret) || place.any_within(item, &Place::is_secret) || place.hides_a_secret_in(item)
}

/// Whether the write edits a declared value, undoes a failed write's edit of it, or leaves it. Putting back a value
/// that has drifted counts as `drift`, which the caller chooses.
fn change_at(place: &Place, sides: Values, drift: Change) -> Change {
    let Sides { new: Some(new), old, attempted, baseline, live, found, .. } = sides else { return Change::None };
    if let Some(members) = new.as_object() {
        let changes = members.keys().map(|key| change_at(&place.key(key), sides.map(|side| entry(side, key)), drift));
        return changes.max().unwrap_or(Change::None);
    }
    let differs = |other: Option<&Value>| !is_within(place, new, other);
    match old {
        None if differs(if attempted.is_some() { found } else { live }) => Change::Edit,
        Some(_) if differs(old) => Change::Edit,
        _ if attempted.is_some() && differs(attempted) => Change::Undo,
        _ if differs(live) && !same(place, baseline, live, Compare::WithAzure) => drift,
        _ => Change::None,
    }
}

/// The keys of all the objects, each with its values. Azure may answer a tag's name in another case.
fn entries<'v>(objects: Values<'v>, are_tags: bool) -> Vec<(&'v str, Values<'v>)> {
    const FIRST_OF_AZURES_SIDES: usize = 3;
    let mut found: Vec<(&str, [Option<&Value>; 8])> = Vec::new();
    let mut by_key = HashMap::new();
    for (side, object) in objects.to_array().into_iter().enumerate() {
        let Some(map) = object.and_then(Value::as_object) else { continue };
        // Only the program's null is a value.
        for (key, value) in map.iter().filter(|(_, value)| side < FIRST_OF_AZURES_SIDES || !value.is_null()) {
            let is_it = |(other, _): &(&str, _)| other.eq_ignore_ascii_case(key) && !map.contains_key(*other);
            let respelt =
                || (are_tags && side >= FIRST_OF_AZURES_SIDES).then(|| found.iter().position(is_it)).flatten();
            let at = by_key.get(&key_form(key)).copied().or_else(respelt).unwrap_or(found.len());
            if at == found.len() {
                by_key.insert(key_form(key), at);
                found.push((key, [None; 8]));
            }
            found[at].1[side] = Some(value);
        }
    }
    found.into_iter().map(|(key, sides)| (key, Sides::from_array(sides))).collect()
}
