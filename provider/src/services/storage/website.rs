//! The static website, which is one section of the blob service's properties.

use async_trait::async_trait;
use aznative_arm::{DataRequest, Method};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::endpoint::Endpoint;
use crate::error::{Error, Result, unless_gone};
use crate::resource::{ArmResource, Found, Write};
use crate::services::{Behaviour, wire};
use crate::values::Body;

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "PascalCase")]
struct StorageServiceProperties {
    static_website: Option<Section>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "PascalCase")]
struct Section {
    enabled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    index_document: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error_document404_path: Option<String>,
}

pub struct StaticWebsite;

#[async_trait]
impl Behaviour for StaticWebsite {
    async fn read(&self, resource: &ArmResource<'_>) -> Result<Found> {
        let Some(mut endpoint) = unless_gone(Endpoint::of(resource).await)? else { return Ok(Found::Gone) };
        let Some(response) = unless_gone(endpoint.send(properties(&endpoint, Method::Get)).await)? else {
            return Ok(Found::Gone);
        };
        let service: StorageServiceProperties = quick_xml::de::from_reader(&response.body[..])
            .map_err(|error| Error::unexpected(format!("The answer for {} cannot be read: {error}", resource.id)))?;
        let body = service.static_website.filter(|site| site.enabled).map(|site| {
            let mut body = Body::from(json!({"containerName": "$web"}));
            for (key, text) in
                [("indexDocument", site.index_document), ("error404Document", site.error_document404_path)]
            {
                text.into_iter().for_each(|text| body.set(key, text));
            }
            body
        });
        Ok(body.into())
    }

    async fn write(&self, resource: &ArmResource<'_>, write: &Write) -> Result<Body> {
        let [index_document, error_document404_path] = ["indexDocument", "error404Document"]
            .map(|key| Some(wire::text(&write.body, key).to_owned()).filter(|text| !text.is_empty()));
        set_section(resource, Section { enabled: true, index_document, error_document404_path }).await?;
        Ok(write.body.clone())
    }

    async fn delete(&self, resource: &ArmResource<'_>) -> Result<()> {
        unless_gone(set_section(resource, Section::default()).await).map(drop)
    }
}

fn properties(endpoint: &Endpoint, method: Method) -> DataRequest {
    endpoint.request(method, "").query("restype", "service").query("comp", "properties")
}

/// Azure keeps the sections that a request leaves out, such as CORS and logging.
async fn set_section(resource: &ArmResource<'_>, section: Section) -> Result<()> {
    let xml = quick_xml::se::to_string(&StorageServiceProperties { static_website: Some(section) })
        .map_err(|error| Error::unexpected(format!("{} cannot be written: {error}", resource.id)))?;
    let xml = format!(r#"<?xml version="1.0" encoding="utf-8"?>{xml}"#);
    let mut endpoint = Endpoint::of(resource).await?;
    let request = properties(&endpoint, Method::Put).header("content-type", "application/xml").bytes(xml.into());
    endpoint.send(request).await.map(drop)
}
