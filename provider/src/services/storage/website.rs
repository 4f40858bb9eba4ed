//! The static website, which is one section of the blob service's properties.

use async_trait::async_trait;
use aznative_arm::{DataRequest, Method};
use pulumi_rpc::Value;

use super::endpoint::Endpoint;
use crate::call::{Call, Write};
use crate::error::{Result, unless_gone};
use crate::services::{Behaviour, wire};

/// Each property with its XML element.
const DOCUMENTS: [(&str, &str); 2] = [("indexDocument", "IndexDocument"), ("error404Document", "ErrorDocument404Path")];
const ENTITIES: [(&str, &str); 5] = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&apos;")];

pub struct StaticWebsite;

#[async_trait]
impl Behaviour for StaticWebsite {
    async fn read(&self, call: &Call<'_>) -> Result<Option<Value>> {
        let Some(mut endpoint) = unless_gone(Endpoint::of(call).await)? else { return Ok(None) };
        let Some(response) = unless_gone(endpoint.send(properties(&endpoint, Method::Get)).await)? else {
            return Ok(None);
        };
        let xml = String::from_utf8_lossy(&response.body);
        let site = element(&xml, "StaticWebsite").filter(|site| element(site, "Enabled") == Some("true"));
        Ok(site.map(|site| {
            let mut body = Value::Null;
            wire::set(&mut body, "containerName", "$web");
            for (key, text) in DOCUMENTS.iter().filter_map(|(key, name)| Some((key, element(site, name)?))) {
                wire::set(&mut body, key, unescape(text));
            }
            body
        }))
    }

    async fn write(&self, call: &Call<'_>, write: &Write) -> Result<Value> {
        let given = DOCUMENTS.iter().map(|(key, name)| (name, wire::text(&write.body, key)));
        let documents: String = given
            .filter(|(_, text)| !text.is_empty())
            .map(|(name, text)| format!("<{name}>{}</{name}>", escape(text)))
            .collect();
        set_section(call, &format!("<Enabled>true</Enabled>{documents}")).await.map(|()| write.body.clone())
    }

    async fn delete(&self, call: &Call<'_>) -> Result<()> {
        unless_gone(set_section(call, "<Enabled>false</Enabled>").await).map(drop)
    }
}

fn properties(endpoint: &Endpoint, method: Method) -> DataRequest {
    endpoint.request(method, "").query("restype", "service").query("comp", "properties")
}

/// Azure keeps the sections that a request leaves out, such as CORS and logging.
async fn set_section(call: &Call<'_>, section: &str) -> Result<()> {
    let xml = format!(
        r#"<?xml version="1.0" encoding="utf-8"?><StorageServiceProperties><StaticWebsite>{section}</StaticWebsite></StorageServiceProperties>"#
    );
    let mut endpoint = Endpoint::of(call).await?;
    let request = properties(&endpoint, Method::Put).header("content-type", "application/xml").bytes(xml.into());
    endpoint.send(request).await.map(drop)
}

/// These elements have no attributes, and none is nested in one of its own name.
fn element<'x>(xml: &'x str, name: &str) -> Option<&'x str> {
    Some(xml.split_once(&format!("<{name}>"))?.1.split_once(&format!("</{name}>"))?.0)
}

fn escape(text: &str) -> String {
    ENTITIES.iter().fold(text.to_owned(), |text, (plain, entity)| text.replace(plain, entity))
}

fn unescape(text: &str) -> String {
    ENTITIES.iter().rev().fold(text.to_owned(), |text, (plain, entity)| text.replace(entity, plain))
}
