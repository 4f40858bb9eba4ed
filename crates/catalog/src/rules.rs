//! What the specs leave out about a resource: facts from `overrides/`, and the children found among its paths.

use serde::{Deserialize, Serialize};

use crate::{Json, Name, Trait};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    /// By wire path, with `.` between the steps and no step for a list's items or a map's values: `properties.subnets.name`.
    pub marks: Vec<(Name, Mark)>,
    /// The body that puts a singleton back as Azure made it.
    pub reset: Option<Json>,
    /// Replacing it loses data. See also [`Rules::is_store`].
    pub holds_data: bool,
    /// Query parameters that every read or delete carries.
    pub read_query: Vec<(Name, Name)>,
    pub delete_query: Vec<(Name, Name)>,
    /// Not an ARM resource: the provider's own code serves it.
    pub synthetic: bool,
    pub quirks: Vec<Quirk>,
}

/// The catalog stores a variant's position, so new ones go last, here and in `Quirk`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mark {
    /// A change replaces the resource.
    Immutable,
    /// Like `Immutable`, and so does leaving it out.
    ImmutablePresence,
    /// The spec calls it create-only, wrongly.
    Mutable,
    /// A list whose items are told apart by these wire paths, with `/` between the steps.
    Keyed(Vec<Name>),
    /// A list whose items are also resources of their own; holds the last segment of their ARM type.
    Children(Name),
    Secret,
    /// Azure takes it and returns nothing, or something else.
    WriteOnly,
    /// Azure keeps it when it is left out; holds the value that undoes it.
    ResetTo(Json),
    /// Holds values that mean the same.
    Synonyms(Vec<Json>),
    /// Azure fills this list up with items that hold this object's values.
    Filler(Json),
    /// It can be given a value in place. Changing that value replaces the resource.
    SetOnce,
    /// An update leaves it out unless the program has changed it.
    SendWhenChanged,
    /// The resource's own answer lacks it.
    StoredAt(SubResource),
    /// Gives a value a trait, or takes away one that was guessed.
    Trait(Trait, bool),
    /// It is also a setting of the parent, so a reset leaves it as it is.
    SharedWithParent,
    /// An id that Azure respells under another scope. Only its last segment counts.
    ComparedByName,
    /// A text of words between commas, in any order, such as a site's `kind`. With `Immutable`, only adding or removing
    /// one of the listed words (`functionapp`) replaces.
    Words(Vec<Name>),
    /// Azure does not return it, and keeps it when a write leaves it out.
    KeptWhenOmitted,
    /// Azure fills it in, and then refuses a write that leaves it out.
    Demanded,
    /// While it is undeclared, an update that changes a value at one of these wire paths leaves it out.
    Follows(Vec<Name>),
    /// A list of secrets that a read shows by name alone, and that a POST gives with their values.
    ListedBy(SubResource),
    /// Azure answers it under another name, and shows the declared one at this wire path.
    ShownAt(Name),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SubResource {
    /// Below the resource's id.
    pub path: Name,
    /// The wire path of the value in the sub-resource's body.
    pub at: Name,
    /// An update changes the value there, too.
    #[serde(default)]
    pub write: bool,
}

/// An object from wire path to value, all of which a body must have. An empty value also matches an absent one.
pub type Condition = Json;

/// Something about a whole resource that few resources have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Quirk {
    Wait(Wait),
    /// An answer that fits means that the resource does not exist.
    AbsentWhen(Condition),
    /// Before a create, this status means that the resource does not exist.
    AbsentStatus(u16),
    /// Azure made the one that fits, so a create may write over it.
    AdoptWhen(Condition),
    /// Azure makes the one of this name along with its parent.
    AzureMadeName(Name),
    /// Azure refuses to delete the one that fits.
    UndeletableWhen(Condition),
    /// `If-Match` must hold the resource's real ETag.
    NeedsEtag,
    /// An update must repeat the resource's ETag in its body.
    EtagInBody,
    BeforeDelete(Step),
    /// A PATCH replaces the tags, so it can remove one too.
    TagsByPatch,
    /// Writes take turns by the ancestor of this ARM type.
    LocksAncestor(Name),
    /// It beats the configured location.
    DefaultLocation(Name),
    /// It is a side effect of something else, so `aznative adopt` leaves it out.
    ByProduct,
    /// Only a resource that fits is a by-product, as a DNS record that Azure registered is.
    ByProductWhen(Condition),
    /// It holds data, but none that people expect to outlive it, as a machine does. It is no store.
    ReplacedAsRoutine,
    /// Azure puts the one of this name into a group by itself. `*` at the end matches any text.
    ByProductName(Name),
    Makes(Made),
    Exclusive(Exclusive),
    /// The spec's PATCH takes tags alone. It may merge them into those that the resource has.
    PatchTakesTags,
    /// The spec's PUT takes `If-None-Match`.
    TakesIfNoneMatch,
    /// Azure makes the id of a list's item from its name, so an item that is more than a reference needs one.
    NamesItems,
    SoftDelete(Box<SoftDelete>),
    Alternative(Alternative),
    /// What Azure starts a setting with, where a delete must not put that back.
    AsMade(Json),
    /// It takes diagnostic settings, though a group's list does not show it.
    HasDiagnostics,
    /// Azure makes it with its parent, so a create adopts it even though it can be deleted.
    PreExists,
    /// Writes take turns by its parent.
    LocksParent,
    /// Writes take turns by the resource whose id is at this wire path.
    LocksReferenced(Name),
    /// It has a `location` that must not be filled in.
    NoDefaultLocation,
}

impl Quirk {
    /// The others come from overrides.
    pub fn is_from_spec(&self) -> bool {
        matches!(self, Quirk::PatchTakesTags | Quirk::TakesIfNoneMatch)
    }
}

/// How Azure keeps a deleted resource, which holds its name until it is recovered or purged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SoftDelete {
    /// The version of the requests that find and purge it, which the resource's older versions lack.
    pub api_version: Name,
    /// Where the deleted one is, with `{subscription}`, `{group}`, `{location}` and `{name}` to fill in.
    pub deleted_at: Option<Name>,
    /// The wire path at which the deleted one has the id that it had.
    pub former_id: Option<Name>,
    /// Parts of the error with which Azure refuses the name.
    pub refusals: Vec<Name>,
    /// The values that make a write recover it. None if no write does.
    pub recover: Option<Condition>,
    pub purge: Purge,
    /// The words of a command that purges it, to be filled in as `deleted_at` is.
    pub purge_command: Vec<Name>,
    /// A resource that fits cannot be purged.
    pub protected_when: Option<Condition>,
    /// A resource that fits one of these is deleted for good at once.
    pub not_kept_when: Vec<Condition>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purge {
    /// A DELETE of the deleted one.
    Delete,
    /// A POST to its `/purge`.
    Post,
    /// A POST to its `/purge` that is done once the deleted one has gone, whatever its operation says.
    PostAndWatch,
    /// The resource's own DELETE, with this query parameter set to true.
    Query(Name),
}

/// An input that a program may give in place of another. The service's code turns the one into the other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Alternative {
    pub input: Name,
    pub in_place_of: Name,
    pub description: Name,
}

/// Where a resource's answer names another that Azure made for it, as a machine's names its disks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Made {
    /// The wire path of an object, or of a list of objects.
    pub each: Name,
    /// The wire path of the id within each.
    pub id: Name,
    /// On that object.
    pub when: Condition,
}

/// Values that no two resources can share, so that a replacement which keeps them must delete first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exclusive {
    pub paths: Vec<Name>,
    /// Resources under different parents can share them.
    pub within_parent: bool,
    /// The error that Azure goes on giving for a while after the first one's delete.
    pub code: Option<Name>,
}

/// A failure that means something else than it seems to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wait {
    pub code: Option<Name>,
    /// A part of the message.
    pub text: Option<Name>,
    /// None for every request.
    pub on: Option<During>,
    pub kind: WaitKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum During {
    Read,
    Write,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WaitKind {
    /// Another operation holds the resource.
    Busy,
    /// Something that was just made or deleted is not visible everywhere yet.
    Lagging,
    /// Waiting does not help.
    Lasting,
}

/// A POST that has to come first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// Below the resource's id.
    pub path: Name,
    pub body: Option<Json>,
    pub when: Condition,
}

impl Rules {
    /// Adds what another catalog knows of the same resource. Where marks clash, that one's win, but for `Mutable`,
    /// which never destroys.
    pub(crate) fn add(&mut self, other: &Rules) {
        let mutable: Vec<_> = self.marks.extract_if(.., |(_, mark)| *mark == Mark::Mutable).collect();
        self.marks.retain(|mark| !other.marks.contains(mark));
        self.marks.extend(other.marks.iter().cloned().chain(mutable));
        let quirks: Vec<_> = other.quirks.iter().filter(|quirk| !self.quirks.contains(quirk)).cloned().collect();
        self.quirks.extend(quirks);
        self.reset = other.reset.clone().or(self.reset.take());
        self.holds_data |= other.holds_data;
        for (own, others) in [(&mut self.read_query, &other.read_query), (&mut self.delete_query, &other.delete_query)]
        {
            own.retain(|(name, _)| others.iter().all(|(other, _)| other != name));
            own.extend(others.iter().cloned());
        }
    }

    pub fn pre_exists(&self) -> bool {
        self.quirks.contains(&Quirk::PreExists)
    }

    pub fn takes_default_location(&self) -> bool {
        !self.quirks.contains(&Quirk::NoDefaultLocation)
    }

    /// Whether it keeps data that must outlive an edit to the program, as a database does.
    pub fn is_store(&self) -> bool {
        self.holds_data && !self.quirks.contains(&Quirk::ReplacedAsRoutine)
    }

    pub fn exclusives(&self) -> impl Iterator<Item = &Exclusive> {
        self.quirks.iter().filter_map(|quirk| if let Quirk::Exclusive(found) = quirk { Some(found) } else { None })
    }

    pub fn soft_delete(&self) -> Option<&SoftDelete> {
        self.quirks.iter().find_map(|quirk| if let Quirk::SoftDelete(found) = quirk { Some(&**found) } else { None })
    }

    pub fn alternatives(&self) -> impl Iterator<Item = &Alternative> {
        self.quirks.iter().filter_map(|quirk| if let Quirk::Alternative(found) = quirk { Some(found) } else { None })
    }

    /// What Azure starts a setting with.
    pub fn as_made(&self) -> Option<&Json> {
        let listed =
            self.quirks.iter().find_map(|quirk| if let Quirk::AsMade(body) = quirk { Some(body) } else { None });
        listed.or(self.reset.as_ref())
    }

    pub fn at<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a Mark> {
        self.marks.iter().filter(move |(marked, _)| marked == path).map(|(_, mark)| mark)
    }

    pub fn waits(&self) -> impl Iterator<Item = &Wait> {
        self.quirks.iter().filter_map(|quirk| if let Quirk::Wait(wait) = quirk { Some(wait) } else { None })
    }

    /// The wire paths of the lists whose items are also resources of their own.
    pub fn child_lists(&self) -> impl Iterator<Item = &str> {
        self.marks.iter().filter(|(_, mark)| matches!(mark, Mark::Children(_))).map(|(path, _)| path.as_str())
    }

    pub fn has_children(&self) -> bool {
        self.child_lists().next().is_some()
    }

    pub fn has(&self, path: &str, mark: &Mark) -> bool {
        self.at(path).any(|found| found == mark)
    }
}
