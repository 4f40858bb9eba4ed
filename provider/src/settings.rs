//! The provider's own settings. Those of the login and the cloud are the ARM client's.

use aznative_settings::{SETTINGS, spelled};
use pulumi_rpc::{Change, ChangeKind, Checked, Diff, InputFault, Map, Path, Value};

use crate::error::{Error, Result};
use crate::guard::{Policy, Protection};
use crate::peer::Sdk;
use crate::plan::Sharing;

#[derive(Default)]
pub struct Settings {
    pub location: Option<String>,
    pub default_tags: Map,
    pub preflight: bool,
    pub purge_on_delete: bool,
    pub recover_soft_deleted: bool,
    pub skip_read_on_update: bool,
    pub policy: Policy,
    pub sharing: Sharing,
    pub sdk: Sdk,
}

/// Stack configuration arrives as text, and the arguments of an explicit provider may not.
pub fn as_text(values: &Map, key: &str) -> Option<String> {
    let value = values.get(key).filter(|value| !value.is_null() && !value.is_unknown())?;
    Some(value.to_text().unwrap_or_else(|| value.reveal().to_string())).filter(|text| !text.is_empty())
}

impl Settings {
    pub fn read(values: &Map) -> std::result::Result<Settings, InputFault> {
        let text = |key| aznative_settings::named(key)?.value(as_text(values, key), |name| std::env::var(name).ok());
        let given = |key| {
            text(key).map(|text| text.to_lowercase().parse::<bool>()).transpose().map_err(|_| InputFault {
                path: Path::key(key),
                reason: format!("the setting {} must be true or false", spelled(key)),
            })
        };
        let switch = |key| given(key).map(Option::unwrap_or_default);
        let protection = match given("protectData")? {
            None => Protection::Stores,
            Some(true) => Protection::AllData,
            Some(false) => Protection::Off,
        };
        Ok(Settings {
            location: text("location"),
            default_tags: default_tags(values)?,
            preflight: switch("preflight")?,
            purge_on_delete: switch("purgeOnDelete")?,
            recover_soft_deleted: switch("recoverSoftDeleted")?,
            skip_read_on_update: switch("skipReadOnUpdate")?,
            policy: Policy {
                protection,
                // `pulumi destroy` configures the provider from the state, so today's list comes from the stack.
                allowed: [listed(values, ALLOW_DATA_LOSS)?, listed(&of_stack(), ALLOW_DATA_LOSS)?].concat(),
                allowed_for_now: names_in(
                    &std::env::var(aznative_settings::CONSENT_VARIABLE).unwrap_or_default(),
                    ALLOW_DATA_LOSS,
                )?,
            },
            sharing: Sharing { ignored_tags: listed(values, IGNORE_TAGS)?, owned_lists: listed(values, OWNED_LISTS)? },
            sdk: Sdk::asking_for(as_text(values, "version").as_deref()),
        })
    }
}

/// The stack's `azure-native` settings. Engines from 3.139 give them to every provider of the plugin.
pub fn of_stack() -> Map {
    let parsed =
        std::env::var("PULUMI_CONFIG").ok().and_then(|text| serde_json::from_str::<serde_json::Value>(&text).ok());
    parsed.and_then(|json| Value::from(json).as_object().cloned()).unwrap_or_default()
}

/// The key of a setting that lists names, and what the error says that it must list.
type ListSetting = (&'static str, &'static str);

const ALLOW_DATA_LOSS: ListSetting =
    ("allowDataLoss", r#"logical names or ids, as ["db", "logs"] or db,logs. So must ARM_ALLOW_DATA_LOSS"#);
const IGNORE_TAGS: ListSetting =
    ("ignoreTags", r#"names of tags, or prefixes that end in *, as ["owner", "policy-*"]"#);
const OWNED_LISTS: ListSetting = ("ownedLists", r#"inputs that list children, as ["securityRules", "routes"]"#);

fn listed(values: &Map, setting: ListSetting) -> std::result::Result<Vec<String>, InputFault> {
    names_in(
        &as_text(values, setting.0)
            .filter(|_| !values.get(setting.0).is_some_and(Value::has_unknown))
            .unwrap_or_default(),
        setting,
    )
}

/// A JSON array, or names between commas.
fn names_in(text: &str, (key, wanted): ListSetting) -> std::result::Result<Vec<String>, InputFault> {
    let names: Option<Vec<String>> = if text.trim_start().starts_with(['[', '{']) {
        // `pulumi config set --path` turns a name such as 2024 into a number.
        let parsed = serde_json::from_str::<serde_json::Value>(text).map(Value::from).unwrap_or_default();
        parsed.as_array().and_then(|all| all.iter().map(Value::to_text).collect())
    } else {
        Some(text.split(',').map(|name| name.trim().to_owned()).collect())
    };
    let fault = || InputFault { path: Path::key(key), reason: format!("the setting {key} must list {wanted}") };
    Ok(names.ok_or_else(fault)?.into_iter().filter(|name| !name.is_empty()).collect())
}

fn default_tags(values: &Map) -> std::result::Result<Map, InputFault> {
    let Some(given) = values.get("defaultTags").filter(|given| !given.has_unknown() && !given.is_null()) else {
        return Ok(Map::new());
    };
    let parsed = given.as_str().and_then(|text| serde_json::from_str::<serde_json::Value>(text).ok()).map(Value::from);
    // `pulumi config set --path` turns a tag such as 2024 into a number.
    let tag = |(name, value): (&String, &Value)| {
        Some((name.clone(), Value::from(value.to_text()?).secret_if(given.is_secret() || value.is_secret())))
    };
    let tags = parsed.as_ref().unwrap_or(given).as_object().and_then(|tags| tags.iter().map(tag).collect());
    let reason = r#"the setting defaultTags must be a map of names to texts, such as {"team": "web"}"#;
    tags.ok_or_else(|| InputFault { path: Path::key("defaultTags"), reason: reason.to_owned() })
}

pub fn client(values: &Map) -> Result<aznative_arm::Client> {
    let settings = aznative_arm::Settings::resolve(&|key| as_text(values, key), &|name| std::env::var(name).ok());
    aznative_arm::Client::new(settings?).map_err(Error::from)
}

/// Keys that are no setting are left alone: a stack-wide transform reaches providers too.
pub fn check(mut values: Map) -> Checked {
    let faults = Settings::read(&values).err().into_iter().collect();
    for setting in SETTINGS.iter().filter(|setting| setting.is_secret()) {
        if let Some(value) = values.get_mut(setting.key) {
            *value = std::mem::take(value).secret();
        }
    }
    Checked { values, faults }
}

/// A change of settings never replaces the provider, which would replace its resources.
pub fn diff(olds: &Map, news: &Map) -> Diff {
    let changed =
        |key: &&str| as_text(olds, key) != as_text(news, key) || news.get(*key).is_some_and(Value::has_unknown);
    let changes = SETTINGS.iter().map(|setting| setting.key).chain(["version"]).filter(changed).map(|key| {
        let kind = match (olds.contains_key(key), news.contains_key(key)) {
            (false, _) => ChangeKind::Add,
            (_, false) => ChangeKind::Delete,
            _ => ChangeKind::Update,
        };
        Change { path: Path::key(key), kind, replaces: false }
    });
    Diff { changes: changes.collect(), ..Diff::default() }
}
