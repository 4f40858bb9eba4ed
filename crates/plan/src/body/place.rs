//! A position in a body, with all that the specs and the overrides say about it.

use std::sync::LazyLock;

use aznative_catalog::{Direction, Field, Mark, Property, Role, Rules, Trait, Traits, Type};
use pulumi_value::{Step, Value};

use crate::shape::Shape;
use crate::values::WirePath;

/// Who says that a value cannot change in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fixed {
    /// The spec's create-only mark, which is often wrong.
    BySpec,
    ByOverride,
    /// An override's `set_once`: the first value can be given in place.
    OnceSet,
    /// ARM's contract, for `location`.
    ByArm,
}

#[derive(Clone)]
pub struct Place {
    pub shape: Shape,
    pub root: Shape,
    pub property: Option<&'static Property>,
    pub rules: &'static Rules,
    /// As `Rules::marks` spells it: a list's items and a map's values share their holder's path.
    path: String,
    is_element: bool,
    traits: Traits,
    inherited: Inherited,
}

/// What holds for all that lies within the property that it was set on.
#[derive(Clone, Copy, Default)]
struct Inherited {
    /// Why the value cannot change, and how deep the property lies that is marked so.
    fixed: Option<(Fixed, usize)>,
    /// An override has cancelled the spec's marks.
    is_mutable: bool,
    is_secret: bool,
    is_write_only: bool,
    is_in_sub_resource: bool,
    is_free: bool,
}

impl Place {
    pub fn root(shape: Shape, rules: &'static Rules) -> Place {
        let (path, traits, inherited) = Default::default();
        Place { shape, root: shape, property: None, rules, path, is_element: false, traits, inherited }
    }

    /// For a body that is no resource's.
    pub fn without_rules(shape: Shape) -> Place {
        static NONE: LazyLock<Rules> = LazyLock::new(Rules::default);
        Place::root(shape, &NONE)
    }

    pub fn narrowed(&self, value: &Value) -> Place {
        Place { shape: self.shape.narrowed(value), ..self.clone() }
    }

    pub fn key(&self, wire: &str) -> Place {
        let (property, is_element) = (self.shape.property(wire), self.shape.is_map());
        let spelt_out = if self.path.is_empty() { wire.to_owned() } else { format!("{}.{wire}", self.path) };
        let traits = match property {
            Some(property) => property.traits,
            // A user who calls a tag `password` has not made a secret of it.
            None if is_element => Traits::guess(wire, &Type::Any).with(Trait::Credential, false),
            None => Traits::guess(wire, &Type::Any),
        };
        let names_a_region = traits.has(Trait::Name) && self.is(Trait::Region);
        let mut place = Place {
            shape: self.shape.child(wire),
            property,
            path: if is_element { self.path.clone() } else { spelt_out.clone() },
            is_element,
            traits: if names_a_region { traits.with(Trait::Region, true) } else { traits },
            ..*self
        };
        let (depth, inherited) = (place.path.len(), &mut place.inherited);
        inherited.is_free |= property.is_none();
        inherited.is_secret = self.is_secret() || property.is_some_and(|property| property.secret);
        inherited.is_write_only |= property.is_some_and(|property| property.write_only);
        if spelt_out == "location" {
            inherited.fixed = Some((Fixed::ByArm, depth));
        } else if property.is_some_and(|property| property.create_only) && !inherited.is_mutable {
            inherited.fixed.get_or_insert((Fixed::BySpec, depth));
        }
        // What is an object in one version may be a map in another, so a map's key can have marks too.
        for mark in self.rules.at(&spelt_out) {
            match mark {
                Mark::Immutable | Mark::ImmutablePresence => inherited.fixed = Some((Fixed::ByOverride, depth)),
                Mark::SetOnce => inherited.fixed = Some((Fixed::OnceSet, depth)),
                Mark::Mutable => (inherited.fixed, inherited.is_mutable) = (None, true),
                Mark::Secret => inherited.is_secret = true,
                Mark::WriteOnly => inherited.is_write_only = true,
                Mark::StoredAt(_) => inherited.is_in_sub_resource = true,
                Mark::Trait(which, holds) => place.traits = place.traits.with(*which, *holds),
                _ => {}
            }
        }
        place
    }

    /// The key of this object that has a trait: by an override, else by the catalog, else by a guess.
    pub fn key_with(&self, which: Trait) -> Option<&'static str> {
        let marked = self.rules.marks.iter().filter(|(_, mark)| *mark == Mark::Trait(which, true));
        let overridden = marked.filter_map(|(path, _)| match path.rsplit_once('.').unwrap_or(("", path)) {
            (holder, key) if holder == self.path => Some(key),
            _ => None,
        });
        let properties = self.shape.object().into_iter().flat_map(|object| &object.properties);
        let stored = properties.filter(|property| property.traits.has(which)).map(|property| property.wire.as_str());
        overridden.chain(stored).chain(which.usual_property()).find(|key| self.key(key).is(which))
    }

    /// What an object here is called.
    pub fn name_in<'v>(&self, object: &'v Value) -> Option<&'v Value> {
        object.get(self.key_with(Trait::Name)?)
    }

    pub fn item(&self) -> Place {
        Place { shape: self.shape.items(), is_element: true, ..self.clone() }
    }

    /// The place at a path into `body`, whose values say which variant each union is.
    pub fn at(&self, body: &Value, path: &WirePath) -> Place {
        let (mut place, mut value) = (self.clone(), Some(body));
        for step in path.steps() {
            place = match (step, value) {
                (Step::Key(key), Some(value)) => place.narrowed(value).key(key),
                (Step::Key(key), None) => place.key(key),
                _ => place.item(),
            };
            value = value.and_then(|value| value.step(step));
        }
        place
    }

    pub fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.rules.at(&self.path)
    }

    pub fn has(&self, mark: &Mark) -> bool {
        self.rules.has(&self.path, mark)
    }

    /// Whether a mark stands here or anywhere within.
    pub fn holds(&self, wanted: impl Fn(&Mark) -> bool) -> bool {
        let is_within = |path: &str| {
            path.strip_prefix(&self.path)
                .is_some_and(|rest| self.path.is_empty() || rest.is_empty() || rest.starts_with('.'))
        };
        self.rules.marks.iter().any(|(path, mark)| wanted(mark) && is_within(path))
    }

    pub fn is(&self, which: Trait) -> bool {
        self.traits.has(which)
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    /// A list's item, or a map's value.
    pub fn is_element(&self) -> bool {
        self.is_element
    }

    pub fn fixed(&self) -> Option<Fixed> {
        self.inherited.fixed.map(|(fixed, _)| fixed)
    }

    pub fn is_fixed(&self) -> bool {
        self.inherited.fixed.is_some()
    }

    /// The path of the property that has the mark behind [`Self::fixed`].
    pub fn fixed_at(&self) -> &str {
        &self.path[..self.inherited.fixed.map_or(0, |(_, depth)| depth)]
    }

    pub fn is_secret(&self) -> bool {
        self.inherited.is_secret || self.is(Trait::Credential)
    }

    /// A switch such as `requirePassword` is no credential, whatever its name suggests.
    pub fn conceals(&self, value: &Value) -> bool {
        !value.is_null() && (self.inherited.is_secret || (self.is_secret() && !matches!(value, Value::Bool(_))))
    }

    pub fn is_write_only(&self) -> bool {
        self.inherited.is_write_only
    }

    /// Azure may not return it, so nothing can be told from its absence.
    pub fn is_unreadable(&self) -> bool {
        self.is_secret() || self.inherited.is_write_only || self.inherited.is_in_sub_resource
    }

    /// Azure keeps it when a write leaves it out.
    pub fn is_kept_when_omitted(&self) -> bool {
        self.inherited.is_in_sub_resource || self.has(&Mark::KeptWhenOmitted) || self.has(&Mark::SendWhenChanged)
    }

    /// Whether a value is the `****` that Azure returns in place of a secret. It never masks a tag.
    pub fn masks(&self, value: &Value) -> bool {
        is_masked(value) && !self.is_tag()
    }

    /// An item that comes back as a name alone is there only for the secret that it holds.
    pub fn hides_a_secret_in(&self, live: &Value) -> bool {
        let filled = live.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        let properties = || self.shape.object().into_iter().flat_map(|object| &object.properties);
        self.is_only_a_name(filled.map(|(key, _)| key)) && properties().any(|it| self.key(&it.wire).is_secret())
    }

    pub fn is_only_a_name<'k>(&self, mut keys: impl Iterator<Item = &'k String>) -> bool {
        let (first, second) = (keys.next(), keys.next());
        self.is_element && second.is_none() && first.is_some_and(|key| self.key(key).is(Trait::Name))
    }

    /// The body itself, or an object such as `properties` that only groups other values.
    pub fn is_container(&self) -> bool {
        self.is_flattened() || matches!(self.path.as_str(), "" | "properties")
    }

    /// In a map or an untyped value, where the user chooses the keys.
    pub fn is_free(&self) -> bool {
        self.inherited.is_free
    }

    pub fn is_tag(&self) -> bool {
        self.path.starts_with("tags.") || (self.path == "tags" && self.is_element && self.is_free())
    }

    /// Whether this is the user's own text, such as a tag or a `description`. Azure does not respell it, so it is not
    /// compared as an id or a region, even if it looks like one.
    pub fn is_users_text(&self) -> bool {
        let is_plain =
            matches!(self.shape.ty(), Some(Type::String(rules)) if rules.as_ref().is_none_or(|it| it.format.is_none()));
        self.is_free() || (is_plain && self.is(Trait::Text))
    }

    pub fn is_string_set(&self) -> bool {
        matches!(self.shape.ty(), Some(Type::StringSet(_)))
    }

    /// A list whose items are also resources of their own.
    pub fn is_children(&self) -> bool {
        !self.is_element && self.marks().any(|mark| matches!(mark, Mark::Children(_)))
    }

    /// Whether a parameter of the same name supplies this property.
    pub fn is_from_param(&self, wire: &str) -> bool {
        let inner = self.key(wire);
        let is_there = |field: &Field| field.wire_path().eq(inner.path().split('.'));
        self.root.fields(Direction::Input).any(|field| matches!(field.role, Role::FromParam(_)) && is_there(field))
    }

    pub fn is_flattened(&self) -> bool {
        self.property.is_some_and(|property| property.flatten)
    }

    pub fn default(&self) -> Option<Value> {
        let is_scalar = self.property.is_some_and(|property| !matches!(property.ty, Type::Array(_)));
        self.property.filter(|_| is_scalar)?.default.as_ref().map(|default| default.to_json().into())
    }

    /// An item that Azure adds to this list by itself.
    pub fn is_filler(&self, item: &Value) -> bool {
        self.marks().any(|mark| {
            let Mark::Filler(pattern) = mark else { return false };
            pattern.as_object().into_iter().flatten().all(|(key, value)| item.get(key).map(Value::plain) == Some(value))
        })
    }

    /// Whether `test` holds here, or at any place within that `value` fills. Children do not count.
    pub fn any_within(&self, value: &Value, test: &dyn Fn(&Place) -> bool) -> bool {
        test(self)
            || match value.plain() {
                Value::Object(map) => {
                    let place = self.narrowed(value);
                    map.iter().any(|(key, inner)| !inner.is_null() && place.key(key).any_within(inner, test))
                }
                Value::Array(list) => !self.is_children() && list.iter().any(|item| self.item().any_within(item, test)),
                _ => false,
            }
    }
}

/// `****`, which Azure returns in place of a secret.
pub fn is_masked(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.len() >= 3 && text.bytes().all(|byte| byte == b'*'))
}
