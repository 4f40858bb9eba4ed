use aznative_arm::Method::Get;
use serde_json::json;

use crate::login::{SECRET_LOGIN, entra};
use crate::rig::*;

#[test]
fn bad_settings_are_named() {
    for (key, value, why) in [
        ("endpoint", "http://example.test", "must use https"),
        ("endpoint", "http://127.0.0.1.example.test", "must use https"),
        ("endpoint", "https://a:b@example.test", "no user name"),
        ("environment", "mars", "Use public, usgovernment or china"),
        ("useMsi", "yes", "true or false"),
        ("tenantId", "a/../b", "such as a GUID"),
        ("subscriptionId", "--debug", "such as a GUID"),
        ("auxiliaryTenantIds", "a,b", "JSON array"),
        ("auxiliaryTenantIds", r#"["a","b","c","d"]"#, "at most 3"),
    ] {
        assert_says(&settings(&[(key, value)], &[]).err().unwrap(), &[key, "ARM_", why]);
    }
}

#[tokio::test]
async fn config_beats_the_environment_unless_empty() {
    let env = [("ARM_SUBSCRIPTION_ID", "from-env"), ("ARM_ACCESS_TOKEN", TOKEN)];
    for (configured, expected) in [("from-config", "from-config"), ("", "from-env")] {
        let client = entra().client_with(&[("subscriptionId", configured)], &env);
        assert_eq!(client.subscription_id().await.unwrap(), expected);
    }
    assert_says(&entra().client().subscription_id().await.unwrap_err(), &["ARM_SUBSCRIPTION_ID"]);
}

#[tokio::test]
async fn each_cloud_has_its_hosts_and_audience() {
    for (setting, login, arm, audience) in [
        (("environment", ""), "microsoftonline.com", "azure.com", "windows.net"),
        (("environment", "AzureUSGovernment"), "microsoftonline.us", "usgovcloudapi.net", "usgovcloudapi.net"),
        (("environment", "china"), "chinacloudapi.cn", "chinacloudapi.cn", "chinacloudapi.cn"),
        (("endpoint", "management.chinacloudapi.cn"), "chinacloudapi.cn", "chinacloudapi.cn", "chinacloudapi.cn"),
    ] {
        let fake = entra();
        let client = fake.client_with(&[SECRET_LOGIN, &[setting, ("partnerId", "p1")]].concat(), &[]);
        client.send(&request(Get), &context()).await.unwrap();
        let token_url = format!("https://login.{login}/tenant/oauth2/v2.0/token");
        assert_eq!(fake.urls(), [token_url, format!("https://management.{arm}{ID}?api-version={VERSION}")]);
        assert_eq!(form(&fake.seen()[0], "scope"), format!("https://management.core.{audience}//.default"));
        assert!(header(&fake.seen()[1], "user-agent").ends_with(" pid-p1"));
    }
}

#[tokio::test]
async fn a_metadata_host_describes_the_cloud() {
    let cloud = json!({
        "name": "Own",
        "resourceManager": "https://arm.example.test/",
        "authentication": {"loginEndpoint": "https://login.example.test", "audiences": ["https://audience.example.test"]},
    });
    let config = [SECRET_LOGIN, &[("metadataHost", "meta.example.test"), ("environment", "own")]].concat();
    for metadata in [cloud.clone(), json!([{"name": "Other"}, cloud])] {
        let fake = Fake::playing([ok(metadata), ok(json!({"access_token": "t", "expires_in": 3600}))]);
        fake.client_with(&config, &[]).send(&request(Get), &context()).await.unwrap();
        let hosts: Vec<_> = fake.seen().iter().map(|request| request.url.host_str().unwrap().to_owned()).collect();
        assert_eq!(hosts, ["meta.example.test", "login.example.test", "arm.example.test"]);
        assert_eq!(form(&fake.seen()[1], "scope"), "https://audience.example.test/.default");
    }
    let client = Fake::playing([ok(json!({}))]).client_with(&config, &[]);
    assert_says(&client.client_token(None).await.unwrap_err(), &["metadataHost", "loginEndpoint"]);
}

#[tokio::test]
async fn a_loopback_endpoint_needs_no_login_and_contacts_nothing_else() {
    for login in [&[], SECRET_LOGIN, &[("metadataHost", "meta.example.test")], &[("accessToken", "test")]] {
        let fake = entra();
        let client = fake.client_with(&[login, &[("endpoint", "http://localhost:9")]].concat(), &[]);
        client.send(&request(Get), &context()).await.unwrap();
        client.client_token(Some("https://vault.azure.net")).await.unwrap();
        let config = client.client_config().await.unwrap();
        assert_eq!(config.subscription_id, "00000000-0000-0000-0000-000000000000");
        assert_eq!(config.object_id, "00000000-0000-0000-0000-000000000002");
        assert_eq!(fake.trace(), "GET t");
    }
}
