//! An account's blob endpoint and static website: who may call, the service's properties, and containers.

use serde_json::{Value, json};

use super::blobs::BlobAddress;
use super::xml::{self, unsupported};
use super::{ACCOUNT, HAS_HOLD};
use crate::arm::Cloud;
use crate::http::{Outcome, Reply, Request, decode};
use crate::json::Json;
use crate::store::{Record, Store};

/// An object from each section of the service's properties to its XML.
const PROPERTIES_NOTE: &str = "blob-service";
const WEBSITE: &str = "StaticWebsite";
const WEBSITE_CONTAINER: &str = "$web";

/// The account that a path names, and the rest of the path, still encoded.
fn account<'a>(store: &Store, request: &'a Request) -> Outcome<(Record, &'a str)> {
    let mut parts = request.raw_path.trim_start_matches('/').splitn(3, '/').skip(1);
    let account = store.named(ACCOUNT, parts.next().unwrap_or_default()).cloned();
    let account =
        account.ok_or_else(|| xml::error(404, "ResourceNotFound", "The specified account does not exist."))?;
    Ok((account, parts.next().unwrap_or_default()))
}

fn container_id(account: &Record, name: &str) -> String {
    format!("{}/blobServices/default/containers/{}", account.id, name.replace('/', "%2F"))
}

pub fn serve_blobs(cloud: &mut Cloud, request: &Request) -> Outcome {
    let store = &mut cloud.store;
    let (account, rest) = account(store, request)?;
    let has_key = request.is_authorized_by("SharedKey");
    if !has_key && !request.is_authorized_by("Bearer") {
        return Err(xml::error(401, "NoAuthenticationInformation", "Server failed to authenticate the request."));
    }
    if has_key && *account.body.at("properties.allowSharedKeyAccess") == false {
        let message = "Key based authentication is not permitted on this storage account.";
        return Err(xml::error(403, "KeyBasedAuthenticationNotPermitted", message));
    }
    if rest.is_empty() {
        return serve_properties(store, request, &account);
    }
    let (container, blob) = rest.split_once('/').unwrap_or((rest, ""));
    let Some(container) = store.get(&container_id(&account, &decode(container))).cloned() else {
        return Err(xml::error(404, "ContainerNotFound", "The specified container does not exist."));
    };
    let address = BlobAddress { container: &container.id, name: &decode(blob) };
    match (request.method.as_str(), request.param("comp")) {
        _ if !blob.is_empty() => address.serve(store, request, *container.body.at(HAS_HOLD) == true),
        ("GET" | "HEAD", None) => Ok(Reply::empty(200).with("etag", &container.etag)),
        ("GET", Some("list")) => {
            Ok(BlobAddress { name: request.param("prefix").unwrap_or_default(), ..address }.list_with_prefix(store))
        }
        _ => Err(unsupported()),
    }
}

fn properties(store: &Store, account: &Record) -> Value {
    let initial = || json!({WEBSITE: "<Enabled>false</Enabled>"});
    store.note(&account.id, PROPERTIES_NOTE).cloned().unwrap_or_else(initial)
}

fn website_setting<'a>(properties: &'a Value, name: &str) -> &'a str {
    xml::element(properties.text(WEBSITE), name).unwrap_or_default()
}

fn serve_properties(store: &mut Store, request: &Request, account: &Record) -> Outcome {
    const ROOT: &str = "StorageServiceProperties";
    let mut properties = properties(store, account);
    match (request.method.as_str(), request.param("restype"), request.param("comp")) {
        ("GET", Some("service"), Some("properties")) => {
            let section =
                |(name, xml): (&String, &Value)| format!("<{name}>{}</{name}>", xml.as_str().unwrap_or_default());
            Ok(xml::reply(200, ROOT, &properties.as_object().into_iter().flatten().map(section).collect::<String>()))
        }
        ("PUT", Some("service"), Some("properties")) => {
            // Sections that the request leaves out stay as they are.
            properties.merge(&xml::elements(xml::document(&request.body, ROOT)?).collect());
            let container = container_id(account, WEBSITE_CONTAINER);
            if website_setting(&properties, "Enabled") == "true" && store.get(&container).is_none() {
                store.put(Record::new(&container, json!({"properties": {"publicAccess": "None"}})));
            }
            store.set_note(&account.id, PROPERTIES_NOTE, properties);
            Ok(Reply::empty(202))
        }
        _ => Err(unsupported()),
    }
}

pub fn serve_website(cloud: &mut Cloud, request: &Request) -> Outcome {
    let store = &cloud.store;
    let (account, rest) = account(store, request)?;
    let properties = properties(store, &account);
    if !matches!(request.method.as_str(), "GET" | "HEAD") {
        return Err(unsupported());
    }
    if website_setting(&properties, "Enabled") != "true" {
        return Err(xml::error(404, "WebsiteDisabled", "The account does not have the static website enabled."));
    }
    let container = container_id(&account, WEBSITE_CONTAINER);
    let download = |name: &str| BlobAddress { container: &container, name }.download(store, request);
    let document = |setting: &str| xml::unescape(website_setting(&properties, setting));
    let page = decode(rest);
    let index = format!("{}/{}", page.trim_end_matches('/'), document("IndexDocument"));
    let found = download(&page).or_else(|_| download(index.trim_start_matches('/')));
    let reply =
        found.or_else(|_| download(&document("ErrorDocument404Path")).map(|page| Reply { status: 404, ..page }));
    // The site shares its origin with the control API, which its scripts must not reach.
    reply.map(|reply| reply.with("content-security-policy", "sandbox allow-scripts"))
}
