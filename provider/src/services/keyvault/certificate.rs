//! Certificates, which only the vault itself serves.

use std::time::Duration;

use async_trait::async_trait;
use aznative_arm::Method;
use aznative_catalog::Rules;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use pulumi_rpc::Value;

use super::data_plane::{self, InVault, is_soft_deleted};
use crate::body::{is_empty, is_within};
use crate::error::{Error, Result, unless_gone};
use crate::guard::NameAfterDelete;
use crate::resource::{ArmResource, Found, Write};
use crate::services::{Behaviour, Finding, Inspection, Severity, wire};
use crate::settings::Settings;
use crate::values::{Body, WirePath};

const KIND: &str = "certificate";
/// The parts of a policy that stand in the certificate or its key, so that a change needs a new version.
const ISSUED_PARTS: [&str; 4] = ["policy.issuer", "policy.key_props", "policy.secret_props", "policy.x509_props"];
const RENEWAL: &str = "policy.lifetime_actions";
const CONTENT_TYPE: &str = "policy.secret_props.contentType";
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

pub struct Certificate;

#[async_trait]
impl Behaviour for Certificate {
    async fn inspect(&self, certificate: &Inspection<'_>) -> Vec<Finding> {
        let has = |path| wire::has(&certificate.declared, path);
        let is_unknown = |path| certificate.declared.at(path).is_some_and(Value::is_unknown);
        let has_subject = has("policy.x509_props.subject") || has("policy.x509_props.sans");
        let (path, text) = match () {
            _ if has("value") || is_unknown("policy") || is_unknown("policy.x509_props") => return Vec::new(),
            _ if has("pwd") => ("pwd", "it opens an imported certificate, so it needs `value`"),
            _ if has_subject || certificate.old.is_some() => return Vec::new(),
            _ => ("policy", "set its `x509CertificateProperties.subject` to have one issued, or `value` to import one"),
        };
        vec![Finding::new(Severity::Failure, path, text)]
    }

    fn name_after_delete(&self, _: &Rules, settings: &Settings, _: &Body) -> NameAfterDelete {
        data_plane::name_after_delete(settings)
    }

    async fn read(&self, resource: &ArmResource<'_>) -> Result<Found> {
        let Some(certificate) = InVault::find(resource, KIND).await? else { return Ok(Found::Gone) };
        let Some(bundle) = unless_gone(certificate.send(Method::Get, "/", None, "get").await)? else {
            return Ok(Found::Gone);
        };
        let mut body = as_resource(resource, &bundle);
        if !wire::has(&bundle, "cer")
            && let Some(request) = pending(&certificate).await?.filter(is_in_progress)
        {
            body.set("csr", wire::text(&request, "csr"));
        }
        Ok(Some(body).into())
    }

    async fn write(&self, resource: &ArmResource<'_>, write: &Write) -> Result<Body> {
        let certificate = InVault::open(resource, KIND).await?;
        let Some((action, body)) = new_version(resource, write) else {
            return update(resource, &certificate, write).await;
        };
        let path = format!("/{action}");
        let send = || certificate.send(Method::Post, &path, Some(&body), action);
        let answer = match send().await {
            Err(error) if !write.live.exists() && is_soft_deleted(&error) => {
                certificate.recover_and(&error, send).await?
            }
            outcome => outcome?,
        };
        if action == "create" {
            wait_for_issuer(resource, &certificate, answer).await.map_err(Error::unfinished)?;
        }
        Ok(Body::default())
    }

    async fn delete(&self, resource: &ArmResource<'_>) -> Result<()> {
        InVault::delete(resource, KIND).await
    }
}

/// The vault's answer in the shape of the supplement.
fn as_resource(resource: &ArmResource, bundle: &Body) -> Body {
    let mut body = Body::default();
    body.set("id", &*resource.id);
    body.set("name", resource.id.name());
    let renamed = [
        ("tags", "tags"),
        ("attributes.enabled", "enabled"),
        ("attributes.exp", "expires"),
        ("cer", "der"),
        ("id", "certificateUriWithVersion"),
        ("sid", "secretUriWithVersion"),
        ("kid", "keyUriWithVersion"),
    ];
    for (from, to) in renamed.into_iter().chain(ISSUED_PARTS.into_iter().chain([RENEWAL]).map(|part| (part, part))) {
        bundle.at(from).filter(|value| !value.is_null()).into_iter().for_each(|value| body.set(to, value.clone()));
    }
    for (from, to) in [("id", "certificateUri"), ("sid", "secretUri")] {
        wire::text(bundle, from).rsplit_once('/').into_iter().for_each(|(unversioned, _)| body.set(to, unversioned));
    }
    let hash = BASE64_URL_SAFE_NO_PAD.decode(wire::text(bundle, "x5t").trim_end_matches('=')).unwrap_or_default();
    if !hash.is_empty() {
        body.set("thumbprint", hash.iter().map(|byte| format!("{byte:02X}")).collect::<String>());
    }
    body
}

/// Whether the write gives this part of the policy a value that Azure lacks, or takes one away.
fn changes(resource: &ArmResource, write: &Write, part: &str) -> bool {
    let place = resource.target.body_place().at(&write.body, &WirePath::parse(part));
    let exceeds = |some: Option<&Value>, other| some.is_some_and(|it| !is_empty(it) && !is_within(&place, it, other));
    let (new, old) = (write.body.at(part), write.old.as_ref().and_then(|old| old.at(part)));
    exceeds(new, write.live.body().and_then(|live| live.at(part))) || exceeds(old, new)
}

/// What a version has of its own.
fn attributes(write: &Write) -> Body {
    let mut body = Body::default();
    body.set("tags", Value::Object(wire::without_nulls(&write.body, "tags")));
    let has_left = write.old.as_ref().is_some_and(|old| wire::has(old, "enabled"));
    let enabled =
        write.body.get("enabled").filter(|it| !it.is_null()).cloned().or(has_left.then_some(Value::Bool(true)));
    enabled.into_iter().for_each(|enabled| body.set("attributes.enabled", enabled));
    body
}

/// `create` or `import`, with its body. None if the version that there is can stay.
fn new_version(resource: &ArmResource, write: &Write) -> Option<(&'static str, Body)> {
    let (declared, mut body) = (&resource.declared, attributes(write));
    write.body.get("policy").into_iter().for_each(|policy| body.set("policy", policy.clone()));
    let Some(file) = declared.get("value").filter(|file| !file.is_null()) else {
        let is_issued = write.live.body().is_some_and(|live| wire::has(live, "der") || wire::has(live, "csr"));
        if !wire::has(&body, "policy.issuer.name") {
            body.set("policy.issuer.name", "Self");
        }
        return (!is_issued || ISSUED_PARTS.iter().any(|part| changes(resource, write, part)))
            .then_some(("create", body));
    };
    body.set("value", file.clone());
    declared.get("pwd").into_iter().for_each(|password| body.set("pwd", password.clone()));
    if !wire::has(declared, CONTENT_TYPE) {
        let is_pem = file.as_str().is_some_and(|text| text.contains("-----BEGIN"));
        body.set(CONTENT_TYPE, if is_pem { "application/x-pem-file" } else { "application/x-pkcs12" });
    }
    // The body has the file only if the program has changed it.
    (wire::has(&write.body, "value") || resource.stored.record.is_unfinished).then_some(("import", body))
}

async fn update(resource: &ArmResource<'_>, certificate: &InVault<'_>, write: &Write) -> Result<Body> {
    let changes_renewal = changes(resource, write, RENEWAL);
    let changes_policy = changes_renewal || ISSUED_PARTS.iter().any(|part| changes(resource, write, part));
    if changes_policy {
        let mut policy = Body(write.body.get("policy").cloned().unwrap_or_else(Value::empty_object));
        if changes_renewal {
            policy.set("lifetime_actions", Value::Array(wire::items(&write.body, RENEWAL).to_vec()));
        }
        certificate.send(Method::Patch, "/policy", Some(&policy), "update").await?;
    }
    let updated = certificate.send(Method::Patch, "/", Some(&attributes(write)), "update").await;
    Ok(as_resource(resource, &updated.map_err(|error| error.unfinished_if(changes_policy))?))
}

async fn pending(certificate: &InVault<'_>) -> Result<Option<Body>> {
    unless_gone(certificate.send(Method::Get, "/pending", None, "get").await)
}

fn is_in_progress(request: &Body) -> bool {
    wire::text(request, "status").eq_ignore_ascii_case("inProgress")
}

async fn wait_for_issuer(resource: &ArmResource<'_>, certificate: &InVault<'_>, mut request: Body) -> Result<()> {
    let id = &resource.id;
    if wire::text(&request, "issuer.name").eq_ignore_ascii_case("Unknown") {
        let text = "is not issued yet. Take its output `csr` to your issuer, and merge the answer into the vault.";
        resource.warn(format!("{id} {text}")).await;
        return Ok(());
    }
    let mut pause = Duration::ZERO;
    while is_in_progress(&request) {
        resource.context.status("Waiting for the issuer");
        resource.context.pause(pause).await?;
        pause = (pause * 2).clamp(Duration::from_millis(500), LONGEST_PAUSE);
        request = certificate.send(Method::Get, "/pending", None, "get").await?;
    }
    match wire::text(&request, "status") {
        status if status.eq_ignore_ascii_case("completed") => Ok(()),
        status => {
            let why = ["error.message", "status_details"].map(|path| wire::text(&request, path)).join(" ");
            Err(Error::refused(
                format!("{id} was not issued, and its request is {status:?}: {}", why.trim()),
                "Check the certificate's policy and its issuer, and run this again.",
            ))
        }
    }
}
