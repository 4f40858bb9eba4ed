//! One row for each rule of `docs/concepts/ownership.md` and `docs/reference/import.md`. Those that need Azure's replies are tested end to end.

use serde_json::json;

use super::story::Step::{self, *};
use super::story::{UNKNOWN, tell};
use crate::body::Fixed;
use crate::plan::{Cause, Doubt, Hazard, Note, Sharing, Verdict};

const ADDRESS: &str = "network/v20240501:PublicIPAddress";
const NETWORK: &str = "network/v20240501:VirtualNetwork";
const ACCOUNT: &str = "storage/v20230501:StorageAccount";
const VAULT: &str = "keyvault/v20230701:Vault";
const CLUSTER: &str = "containerservice/v20240901:ManagedCluster";
const POOL: &str = "containerservice/v20240901:AgentPool";
const APP: &str = "app/v20240301:ContainerApp";
const ENVIRONMENT: &str = "app/v20240301:ManagedEnvironment";
const SERVER: &str = "sql/v20211101:Server";
const DATABASE: &str = "sql/v20211101:Database";
const SUBNET: &str = "network/v20240501:Subnet";
const RECORDS: &str = "dns/v20180501:RecordSet";
const WORKFLOW: &str = "logic/v20190501:Workflow";

const UPDATE: Verdict = Verdict::Update;
const DOUBTED: Verdict = Verdict::Doubtful(Doubt::TooLittleEvidence);
const CITED: Verdict = Verdict::Replace(Cause::Changed(Fixed::ByOverride));

macro_rules! declare {
    ($($program:tt)*) => { Declare(json!({$($program)*})) };
}

macro_rules! drift {
    ($($properties:tt)*) => { Drift(json!({"properties": {$($properties)*}})) };
}

macro_rules! rules {
    ($($name:ident: $token:expr => $steps:expr;)*) => {$(
        #[test]
        fn $name() {
            tell($token, $steps);
        }
    )*};
}

fn records(hosts: &[u8]) -> serde_json::Value {
    hosts.iter().map(|host| json!({"ipv4Address": format!("192.0.2.{host}")})).collect()
}

fn plans(path: &'static str, verdict: Verdict) -> Step {
    Plans(vec![(path, verdict)])
}

fn plans_nothing() -> Step {
    Plans(Vec::new())
}

fn policy(permission: &str) -> serde_json::Value {
    json!({"tenantId": "t", "objectId": "same", "permissions": {"keys": [permission]}})
}

/// A rule for each letter.
fn firewall_rules(names: &str) -> Step {
    let rules: Vec<_> = names.chars().map(|name| json!({"name": name})).collect();
    declare!("networkRuleCollections": [{"name": "all", "rules": rules}])
}

// Destroy only on evidence.
rules! {
    an_edited_immutable_value_replaces: ADDRESS => [
        declare!("zones": ["1"]), Create, declare!("zones": ["2"]), plans("zones", CITED), DeletesFirst(true),
    ];
    another_name_replaces_and_creates_first: ADDRESS => [
        Create, declare!("publicIpAddressName": "other"),
        plans("publicIpAddressName", Verdict::Replace(Cause::Address)), DeletesFirst(false),
    ];
    another_region_replaces_but_another_spelling_does_not: ADDRESS => [
        declare!("location": "westus"), Create, declare!("location": "West US"), plans_nothing(),
        declare!("location": "eastus"), plans("location", Verdict::Replace(Cause::Changed(Fixed::ByArm))),
    ];
    drift_never_replaces: ADDRESS => [
        declare!("zones": ["1"]), Create, Drift(json!({"zones": ["2"]})), Refresh, plans("zones", UPDATE),
    ];
    an_edit_to_what_azure_has_already_does_not_replace: ADDRESS => [
        declare!("zones": ["1"]), Create, AzureAdds(json!({"zones": ["2"]})),
        declare!("zones": ["2"]), plans("zones", UPDATE),
    ];
    an_unknown_immutable_value_replaces: ADDRESS => [
        declare!("zones": ["1"]), Create, declare!("zones": UNKNOWN),
        plans("zones", Verdict::Replace(Cause::Unknown(Fixed::ByOverride))),
    ];
    an_unknown_container_is_an_update_with_a_doubt: CLUSTER => [
        declare!("networkProfile": {"serviceCidr": "10.0.0.0/16"}), Create, declare!("networkProfile": UNKNOWN),
        plans("networkProfile", Verdict::Doubtful(Doubt::UnknownContainer)),
    ];
    an_unknown_mutable_value_is_an_update: ADDRESS => [
        Create, declare!("idleTimeoutInMinutes": UNKNOWN), plans("idleTimeoutInMinutes", UPDATE),
    ];
    the_specs_mark_alone_does_not_replace_what_holds_data: DATABASE => [
        declare!("sampleName": "a"), Create, declare!("sampleName": "b"),
        plans("sampleName", DOUBTED),
    ];
    the_specs_mark_alone_replaces_what_holds_no_data: "devcenter/v20240201:NetworkConnection" => [
        declare!("domainJoinType": "AzureADJoin"), Create, declare!("domainJoinType": "HybridAzureADJoin"),
        plans("domainJoinType", Verdict::Replace(Cause::Changed(Fixed::BySpec))),
    ];
    a_text_that_may_be_azures_unstated_default_does_not_replace_what_holds_data: CLUSTER => [
        Create, declare!("nodeResourceGroup": "nodes"),
        plans("nodeResourceGroup", DOUBTED),
    ];
    another_api_version_alone_does_not_replace: ADDRESS => [
        declare!("zones": ["1"]), Create, MoveTo("network/v20230901:PublicIPAddress"), plans("azureApiVersion", UPDATE),
    ];
    a_value_that_is_set_once_replaces_when_it_changes_again: POOL => [
        Create, declare!("capacityReservationGroupID": "a"), plans("capacityReservationGroupID", UPDATE), Write,
        declare!("capacityReservationGroupID": "b"),
        plans("capacityReservationGroupID", Verdict::Replace(Cause::Changed(Fixed::OnceSet))),
    ];
    another_case_does_not_replace_what_holds_data: DATABASE => [
        declare!("collation": "latin1"), Create, declare!("collation": "Latin1"), plans("collation", DOUBTED),
        declare!("collation": "Greek"), plans("collation", CITED),
    ];
    another_order_does_not_replace_what_holds_data: "cosmosdb/v20240815:SqlResourceSqlContainer" => [
        declare!("resource": {"id": "c", "partitionKey": {"paths": ["/a", "/b"]}}), Create,
        declare!("resource": {"partitionKey": {"paths": ["/b", "/a"]}}),
        Plans(vec![("resource.partitionKey.paths[0]", DOUBTED), ("resource.partitionKey.paths[1]", DOUBTED)]),
    ];
    drift_in_two_steps_never_replaces: POOL => [
        declare!("capacityReservationGroupID": "a"), Create, drift!("capacityReservationGroupID": null), Refresh,
        drift!("capacityReservationGroupID": "b"), Refresh, plans("capacityReservationGroupID", UPDATE),
    ];
    a_cited_mark_replaces_what_holds_data: ACCOUNT => [
        declare!("enableNfsV3": false), Create, declare!("enableNfsV3": true), plans("enableNfsV3", CITED),
    ];
    a_value_that_is_set_once_is_first_given_in_place: CLUSTER => [
        declare!("networkProfile": {"networkPlugin": "azure"}), Create,
        declare!("networkProfile": {"podCidr": "10.1.0.0/16"}), plans("networkProfile.podCidr", UPDATE),
    ];
    a_zero_leaves_the_choice_to_azure_and_does_not_replace: POOL => [
        declare!("osDiskSizeGB": 128), Create, declare!("osDiskSizeGB": 0), plans("osDiskSizeGB", UPDATE),
        declare!("osDiskSizeGB": 64), plans("osDiskSizeGB", CITED),
    ];
    dropping_an_immutable_value_keeps_it: ADDRESS => [
        declare!("zones": ["1"]), Create, declare!("zones": null), plans("zones", UPDATE), Sends("zones", json!(["1"])),
    ];
    dropping_what_must_stay_replaces: ENVIRONMENT => [
        declare!("vnetConfiguration": {"infrastructureSubnetId": "/subscriptions/s/a"}), Create,
        declare!("vnetConfiguration": null), plans("vnetConfiguration", CITED),
    ];
    a_write_carries_children_that_are_managed_apart: NETWORK => [
        declare!("subnets": [{"name": "own"}]), Create, drift!("subnets": [{"name": "own"}, {"name": "apart"}]), Refresh,
        plans_nothing(), Sends("properties.subnets", json!([{"name": "own"}, {"name": "apart"}])),
    ];
    a_write_drops_a_child_that_the_program_has_dropped: NETWORK => [
        declare!("subnets": [{"name": "a"}, {"name": "b"}]), Create, declare!("subnets": [{"name": "b"}]),
        Sends("properties.subnets", json!([{"name": "b"}])),
    ];
    a_write_carries_children_with_one_key: VAULT => [
        declare!("properties": {"tenantId": "t"}), Create, drift!("accessPolicies": [policy("get"), policy("list")]),
        declare!("tags": {"a": "b"}), Sends("properties.accessPolicies", json!([policy("get"), policy("list")])),
    ];
    a_write_refuses_an_ignored_path_into_items_that_it_cannot_tell_apart: ACCOUNT => [
        declare!("networkRuleSet": {"resourceAccessRules": [{"tenantId": "a"}]}), Create,
        drift!("networkAcls": {"resourceAccessRules": [{"tenantId": "b"}, {"tenantId": "c"}]}),
        Ignore("networkRuleSet.resourceAccessRules[*].tenantId"), Risks(Hazard::ItemsUnclear),
    ];
}

// Who owns a value.
rules! {
    an_absent_value_equals_its_default: NETWORK => [
        Create, declare!("enableDdosProtection": false), plans_nothing(),
    ];
    what_azure_answered_to_our_write_is_no_drift: ADDRESS => [
        declare!("idleTimeoutInMinutes": 3), Create, AzureAdds(json!({"properties": {"idleTimeoutInMinutes": 4}})),
        Refresh, plans_nothing(),
    ];
    what_someone_else_sets_is_no_drift_and_outlives_refreshes_and_writes: ADDRESS => [
        Create, drift!("idleTimeoutInMinutes": 9), Sends("properties.idleTimeoutInMinutes", json!(9)), Refresh, plans_nothing(),
        declare!("tags": {"a": "1"}), Write, Refresh, Sends("properties.idleTimeoutInMinutes", json!(9)),
    ];
    a_false_that_someone_sets_is_theirs: ACCOUNT => [
        Create, drift!("allowSharedKeyAccess": false), Sends("properties.allowSharedKeyAccess", json!(false)),
    ];
    a_declared_false_that_vanishes_is_drift: ACCOUNT => [
        declare!("allowSharedKeyAccess": false), Create, drift!("allowSharedKeyAccess": null), Refresh,
        plans("allowSharedKeyAccess", UPDATE),
    ];
    what_azure_filled_in_is_left_out_unless_it_is_immutable_or_demanded: POOL => [
        Create, AzureAdds(json!({"properties": {"count": 1, "osDiskSizeGB": 128, "scaleDownMode": "Delete"}})),
        Sends("properties", json!({"count": 1, "osDiskSizeGB": 128})),
    ];
    an_object_that_goes_for_someones_value_goes_whole: ACCOUNT => [
        Create, AzureAdds(json!({"properties": {"networkAcls": {"defaultAction": "Allow", "bypass": "None"}}})),
        Sends("properties", json!(null)), drift!("networkAcls": {"defaultAction": "Deny"}),
        Sends("properties.networkAcls", json!({"defaultAction": "Deny", "bypass": "None"})),
    ];
    a_strangers_item_is_kept_until_a_preview_has_shown_it: ENVIRONMENT => [
        declare!("workloadProfiles": [{"name": "a"}]), Create, drift!("workloadProfiles": [{"name": "a"}, {"name": "b"}]),
        declare!("tags": {"a": "1"}), Write, Sends("properties.workloadProfiles", json!([{"name": "a"}, {"name": "b"}])),
        Refresh, plans("workloadProfiles[1]", UPDATE), Sends("properties.workloadProfiles", json!([{"name": "a"}])),
    ];
    a_strangers_record_in_a_list_with_no_key_is_kept_too: "dns/v20180501:RecordSet" => [
        declare!("txtRecords": [{"value": ["a"]}]), Create, drift!("TXTRecords": [{"value": ["theirs"]}, {"value": ["a"]}]),
        declare!("ttl": 60), Sends("properties.TXTRecords", json!([{"value": ["a"]}, {"value": ["theirs"]}])), Write,
        Refresh, Sends("properties.TXTRecords", json!([{"value": ["a"]}])),
    ];
    such_a_record_outlives_every_update_until_a_refresh_has_shown_it: RECORDS => [
        declare!("aRecords": records(&[1, 2])), Create, drift!("ARecords": records(&[9, 1, 2])),
        declare!("ttl": 60), Write, declare!("ttl": 61), Sends("properties.ARecords", records(&[1, 2, 9])), Write,
        declare!("aRecords": records(&[3])), Sends("properties.ARecords", records(&[3, 9])), Write,
        Refresh, plans("aRecords[1]", UPDATE), Sends("properties.ARecords", records(&[3])),
    ];
    such_a_record_outlives_a_failed_update_and_its_undo: RECORDS => [
        declare!("aRecords": records(&[1, 2])), Create, drift!("ARecords": records(&[1, 2, 9])),
        declare!("aRecords": records(&[1])), WriteAndFail, drift!("ARecords": records(&[1, 9, 8])),
        declare!("aRecords": records(&[1, 2])), Sends("properties.ARecords", records(&[1, 2, 9, 8])),
    ];
    a_retry_does_not_take_its_own_item_for_a_strangers: "containerinstance/v20230501:ContainerGroup" => [
        declare!("imageRegistryCredentials": [{"server": "a"}]), Create,
        declare!("imageRegistryCredentials": [{"server": "a"}, {"server": "b", "password": "p"}]), WriteAndFail,
        drift!("imageRegistryCredentials": [{"server": "a"}, {"server": "b"}]),
        Sends("properties.imageRegistryCredentials", json!([{"server": "a"}, {"server": "b", "password": "p"}])),
        declare!("imageRegistryCredentials": [{"server": "a"}]),
        Sends("properties.imageRegistryCredentials", json!([{"server": "a"}])),
    ];
    such_a_record_stays_if_it_cannot_be_told_from_an_edited_one: RECORDS => [
        declare!("aRecords": records(&[1, 2])), Create, drift!("ARecords": records(&[9, 1, 8])),
        Sends("properties.ARecords", records(&[1, 2, 9, 8])),
    ];
    such_a_record_goes_once_if_the_program_takes_it_over: RECORDS => [
        declare!("aRecords": records(&[1, 2])), Create, drift!("ARecords": records(&[1, 2, 3])),
        declare!("aRecords": records(&[1, 3])), Sends("properties.ARecords", records(&[1, 3])),
    ];
    another_variant_of_a_union_keeps_what_all_variants_have: "datafactory/v20180601:LinkedService" => [
        declare!("properties": {"type": "Sftp", "host": "h"}), Create, drift!("description": "theirs"),
        declare!("properties": {"type": "FtpServer"}), Sends("properties.description", json!("theirs")),
    ];
    and_nothing_else_that_an_import_found: "datafactory/v20180601:LinkedService" => [
        drift!("type": "Sftp", "description": "theirs", "typeProperties": {"host": "h"}), Import,
        declare!("properties": {"type": "AzureKeyVault", "baseUrl": "u"}),
        Sends("properties", json!({"type": "AzureKeyVault", "description": "theirs", "typeProperties": {"baseUrl": "u"}})),
    ];
    a_strangers_address_in_a_security_rule_is_kept: "network/v20240501:NetworkSecurityGroup" => [
        declare!("securityRules": [{"name": "deny", "sourceAddressPrefixes": ["192.0.2.1"]}]), Create,
        drift!("securityRules": [{"name": "deny", "properties": {"sourceAddressPrefixes": ["192.0.2.1", "192.0.2.9"]}}]),
        Sends("properties.securityRules", json!([{"name": "deny", "properties": {"sourceAddressPrefixes": ["192.0.2.1", "192.0.2.9"]}}])),
    ];
    a_strangers_step_keeps_its_place: WORKFLOW => [
        declare!("definition": {"steps": [{"name": "a"}, {"name": "b"}]}), Create,
        drift!("definition": {"steps": [{"name": "first"}, {"name": "a"}, {"name": "b"}, {"name": "last"}]}),
        Sends("properties.definition.steps", json!([{"name": "first"}, {"name": "a"}, {"name": "b"}, {"name": "last"}])),
    ];
    untyped_json_is_carried_with_its_nulls_and_its_empty_parts: WORKFLOW => [
        drift!("definition": {"actions": {"a": {"runAfter": {}, "inputs": [{"assignee": null, "labels": []}]}}}), Import,
        declare!("state": "Disabled"),
        Sends("properties.definition", json!({"actions": {"a": {"runAfter": {}, "inputs": [{"assignee": null, "labels": []}]}}})),
        Write, declare!("definition": {"version": 1}), Write,
        drift!("definition": {"triggers": {"b": {"type": "Request", "schema": {}}}}),
        Sends("properties.definition.triggers", json!({"b": {"type": "Request", "schema": {}}})),
        drift!("definition": {"outputs": {}}), Sends("properties.definition.outputs", json!({})),
    ];
    a_carried_object_does_not_go_without_the_secret_that_it_requires: "containerinstance/v20230501:ContainerGroup" => [
        declare!("osType": "Linux"), Create, drift!("diagnostics": {"logAnalytics": {"workspaceId": "w"}}),
        Risks(Hazard::ErasesSecret(None)),
    ];
    a_move_to_a_version_that_lacks_a_carried_value_names_it: "servicebus/v20240101:Namespace" => [
        drift!("publicNetworkAccess": "Disabled", "disableLocalAuth": true), Import, RunUnchanged,
        MoveTo("servicebus/v20211101:Namespace"), Notes("publicNetworkAccess", Note::LeftBehind),
        Sends("properties", json!({"disableLocalAuth": true})),
    ];
    so_does_such_a_move_by_the_escape_hatch: "servicebus/v20240101:Namespace" => [
        Create, drift!("publicNetworkAccess": "Disabled"), Refresh,
        declare!("apiVersion": "2021-11-01"), Notes("publicNetworkAccess", Note::LeftBehind),
    ];
    a_tag_that_the_settings_ignore_is_no_drift_and_stays: ADDRESS => [
        Share(Sharing { ignored_tags: vec!["Policy-*".into()], ..Sharing::default() }), declare!("tags": {"a": "1"}), Create,
        Drift(json!({"tags": {"policy-owner": "x"}})), Refresh, plans_nothing(),
        declare!("tags": null), Sends("tags", json!({"policy-owner": "x"})),
    ];
    a_child_in_an_owned_list_is_drift: NETWORK => [
        declare!("subnets": [{"name": "a"}]), Create, drift!("subnets": [{"name": "a"}, {"name": "b"}]), Refresh, plans_nothing(),
        Share(Sharing { owned_lists: vec!["subnets".into()], ..Sharing::default() }), Refresh, plans("subnets[1]", UPDATE),
    ];
    the_rest_of_a_sku_follows_its_edit_and_comes_back_with_its_undo: "web/v20231201:AppServicePlan" => [
        Drift(json!({"sku": {"name": "B1", "tier": "Basic"}})), Import, declare!("sku": {"name": "B1"}), RunUnchanged,
        declare!("sku": {"name": "P1v3"}), Notes("sku.tier", Note::Refitted), Sends("sku", json!({"name": "P1v3"})), WriteAndFail,
        declare!("sku": {"name": "B1"}), Sends("sku", json!({"name": "B1", "tier": "Basic"})),
    ];
    an_override_names_what_else_follows_an_edit: SUBNET => [
        drift!("addressPrefix": "a"), Import, declare!("addressPrefixes": ["b"]), Sends("properties", json!({"addressPrefixes": ["b"]})),
    ];
    a_size_is_the_same_under_both_of_its_names: DATABASE => [
        Drift(json!({"sku": {"name": "Premium"}, "properties": {"requestedServiceObjectiveName": "P1"}})), Import,
        declare!("sku": {"name": "P1"}), RunUnchanged, drift!("requestedServiceObjectiveName": "P2"), Refresh, plans("sku.name", UPDATE),
    ];
    named_items_are_previewed_by_name_and_their_order_counts: "network/v20240501:AzureFirewall" => [
        firewall_rules("ab"), Create, firewall_rules("nab"), plans("networkRuleCollections[0].rules[0]", UPDATE), Write,
        firewall_rules("bna"), plans("networkRuleCollections[0].rules[0]", UPDATE),
    ];
    a_region_that_has_drifted_forgives_only_the_edit_back: ADDRESS => [
        declare!("location": "westus"), Create, Drift(json!({"location": "eastus"})), Refresh, plans("location", UPDATE),
        declare!("location": "uksouth"), plans("location", Verdict::Replace(Cause::Changed(Fixed::ByArm))),
    ];
    a_declared_value_drifts: ADDRESS => [
        declare!("idleTimeoutInMinutes": 4), Create, drift!("idleTimeoutInMinutes": 9), Refresh,
        plans("idleTimeoutInMinutes", UPDATE), Write, Refresh, plans_nothing(),
    ];
    a_strangers_entry_in_a_declared_map_is_drift: ADDRESS => [
        declare!("tags": {"a": "1"}), Create, Drift(json!({"tags": {"b": "2"}})), Refresh,
        plans("tags.b", UPDATE), Sends("tags", json!({"a": "1"})),
    ];
    a_write_carries_an_item_that_azure_added: ENVIRONMENT => [
        declare!("workloadProfiles": [{"name": "own"}]), Create,
        AzureAdds(json!({"properties": {"workloadProfiles": [{"name": "own"}, {"name": "Consumption"}]}})), Refresh,
        plans_nothing(), Sends("properties.workloadProfiles", json!([{"name": "own"}, {"name": "Consumption"}])),
    ];
    a_write_carries_an_ignored_path: ADDRESS => [
        declare!("idleTimeoutInMinutes": 4), Create, drift!("idleTimeoutInMinutes": 9), Ignore("idleTimeoutInMinutes"),
        Sends("properties.idleTimeoutInMinutes", json!(9)),
    ];
    a_value_removed_from_an_ignored_item_stays_away: NETWORK => [
        declare!("subnets": [{"name": "a", "addressPrefix": "p", "routeTable": {"id": "t"}}]), Create,
        drift!("subnets": [{"name": "a", "properties": {"addressPrefixes": ["p"]}}]), Ignore("subnets"),
        Sends("properties.subnets", json!([{"name": "a", "properties": {"addressPrefixes": ["p"]}}])),
    ];
    an_ignored_object_that_was_removed_stays_away: SUBNET => [
        declare!("addressPrefix": "p", "routeTable": {"id": "t"}), Create, drift!("routeTable": null),
        Ignore("routeTable"), Sends("properties", json!({"addressPrefix": "p"})),
    ];
    ignoring_every_item_ignores_the_list: ENVIRONMENT => [
        declare!("workloadProfiles": [{"name": "a"}, {"name": "b"}]), Create,
        drift!("workloadProfiles": [{"name": "a"}, {"name": "c"}]), Ignore("workloadProfiles[*]"),
        Sends("properties.workloadProfiles", json!([{"name": "a"}, {"name": "c"}])),
    ];
    an_ignored_union_goes_as_the_subtype_that_azure_has: "eventgrid/v20220615:EventSubscription" => [
        declare!("destination": {"endpointType": "EventHub", "resourceId": "hub"}), Create,
        drift!("destination": {"endpointType": "StorageQueue", "properties": {"queueName": "q"}}), Ignore("destination"),
        Sends("properties.destination.properties", json!({"resourceId": "hub", "queueName": "q"})),
    ];
    an_ignored_edit_of_punctuation_is_named: SUBNET => [
        declare!("addressPrefix": "10.1.11.0/24"), Create, declare!("addressPrefix": "10.11.1.0/24"),
        WriteInVain(&["properties.addressPrefix"]),
    ];
    the_one_of_two_new_items_that_azure_ignores_is_named: ENVIRONMENT => [
        declare!("workloadProfiles": [{"name": "a"}]), Create,
        declare!("workloadProfiles": [{"name": "a"}, {"name": "b"}, {"name": "c"}]),
        WriteInPart(
            json!({"properties": {"workloadProfiles": [{"name": "a"}, {"name": "b"}]}}),
            &["properties.workloadProfiles[2]"],
        ),
    ];
    an_ignored_path_stays_out_of_the_baseline: ADDRESS => [
        declare!("idleTimeoutInMinutes": 4), Create, drift!("idleTimeoutInMinutes": 9), Ignore("idleTimeoutInMinutes"),
        declare!("tags": {"a": "1"}), Write, HeedAll, Refresh, plans("idleTimeoutInMinutes", UPDATE),
    ];
    an_update_that_azure_ignores_fails_each_time: ADDRESS => [
        declare!("idleTimeoutInMinutes": 4), Create, declare!("idleTimeoutInMinutes": 9),
        WriteInVain(&["properties.idleTimeoutInMinutes"]), Refresh, plans("idleTimeoutInMinutes", UPDATE),
        WriteInVain(&["properties.idleTimeoutInMinutes"]), declare!("idleTimeoutInMinutes": 4), WriteInVain(&[]), plans_nothing(),
    ];
    an_item_that_stays_fails_the_update_and_a_scalar_does_not: ADDRESS => [
        declare!("idleTimeoutInMinutes": 9, "tags": {"a": "1", "b": "2"}), Create,
        declare!("idleTimeoutInMinutes": null, "tags": {"b": null}), WriteInVain(&["tags.b"]),
    ];
    a_refresh_does_not_finish_a_failed_write: ADDRESS => [
        Create, declare!("idleTimeoutInMinutes": 9), WriteAndFail, Refresh, plans("idleTimeoutInMinutes", UPDATE), Write,
        plans_nothing(), FailWithNoEffect, Refresh, PlansAWriteWithNoEdit,
    ];
    a_retry_that_azure_ignores_is_named: ENVIRONMENT => [
        declare!("workloadProfiles": [{"name": "a"}], "tags": {"a": "1"}), Create,
        AzureAdds(json!({"kind": "theirs"})),
        declare!("workloadProfiles": [{"name": "a"}, {"name": "b"}], "tags": {"b": "2"}, "kind": "own"), FailWithNoEffect,
        WriteInVain(&["kind", "properties.workloadProfiles[1]", "tags.b"]),
    ];
    taking_back_a_failed_edit_removes_what_landed: ENVIRONMENT => [
        declare!("workloadProfiles": [{"name": "own"}]), Create,
        declare!("workloadProfiles": [{"name": "own"}, {"name": "new"}]), WriteAndFail, Refresh,
        declare!("workloadProfiles": [{"name": "own"}]), Notes("workloadProfiles[1]", Note::Undone),
        Sends("properties.workloadProfiles", json!([{"name": "own"}])), Write, plans_nothing(),
    ];
    taking_back_a_failed_edit_removes_a_child_that_landed: NETWORK => [
        Create, declare!("subnets": [{"name": "new"}]), WriteAndFail,
        drift!("subnets": [{"name": "new"}, {"name": "apart"}]), declare!("subnets": null),
        Sends("properties.subnets", json!([{"name": "apart"}])),
    ];
    a_failed_write_puts_no_strangers_item_in_the_baseline: ENVIRONMENT => [
        declare!("workloadProfiles": [{"name": "own"}]), Create,
        drift!("workloadProfiles": [{"name": "own"}, {"name": "stranger"}]),
        declare!("tags": {"a": "1"}), FailWithNoEffect, Refresh, Write, Refresh, plans("workloadProfiles[1]", UPDATE),
    ];
    a_masked_value_is_no_drift: APP => [
        declare!("workloadProfileName": "a"), Create, drift!("workloadProfileName": "****"), Refresh, plans_nothing(),
    ];
    an_ignored_secret_that_azure_hides_is_never_set_back: APP => [
        declare!("configuration": {"secrets": [{"name": "pw", "value": "one"}]}), Create,
        AzureAdds(json!({"properties": {"configuration": {"secrets": [{"name": "pw"}]}}})),
        Ignore("configuration.secrets[0].value"), Risks(Hazard::RevertsIgnored),
    ];
    an_ignored_password_that_azure_keeps_is_left_out: "dbforpostgresql/v20240801:Server" => [
        declare!("administratorLoginPassword": "one"), Create, AzureAdds(json!({"properties": {"administratorLoginPassword": null}})),
        Ignore("administratorLoginPassword"), Sends("properties.administratorLoginPassword", json!(null)),
    ];
    an_ignored_image_of_a_container_that_was_renamed_is_unclear: APP => [
        declare!("template": {"containers": [{"name": "web", "image": "old"}]}), Create,
        drift!("template": {"containers": [{"name": "app", "image": "new"}]}),
        Ignore("template.containers[*].image"), Risks(Hazard::ItemsUnclear),
    ];
    a_password_goes_only_when_it_has_changed: SERVER => [
        declare!("administratorLoginPassword": "one"), Create, declare!("tags": {"a": "1"}),
        Sends("properties.administratorLoginPassword", json!(null)), declare!("administratorLoginPassword": "two"),
        Sends("properties.administratorLoginPassword", json!("two")),
    ];
}

// Import and adoption.
rules! {
    an_imported_value_may_be_left_out_and_is_carried: ADDRESS => [
        drift!("idleTimeoutInMinutes": 9), Import, plans_nothing(), declare!("tags": {"a": "1"}), Write,
        declare!("tags": {"a": "2"}), Sends("properties.idleTimeoutInMinutes", json!(9)),
    ];
    a_secret_that_an_import_cannot_read_is_no_change_and_goes_with_the_next_write: SERVER => [
        drift!("administratorLogin": "me"), Import, declare!("administratorLoginPassword": "one"), plans_nothing(),
        Sends("properties.administratorLoginPassword", json!("one")),
    ];
    a_write_that_would_erase_an_unreadable_secret_is_a_hazard: APP => [
        drift!("configuration": {"secrets": [{"name": "pw"}]}), Import, declare!("tags": {"a": "1"}),
        Risks(Hazard::ErasesSecret(Some("pw".into()))),
    ];
    an_imported_item_that_a_declared_list_lacks_is_a_removal: ENVIRONMENT => [
        drift!("workloadProfiles": [{"name": "a"}, {"name": "found"}]), Import, declare!("workloadProfiles": [{"name": "a"}]),
        plans("workloadProfiles[1]", UPDATE), Sends("properties.workloadProfiles", json!([{"name": "a"}])),
    ];
    an_imported_secret_is_in_no_input_and_stays_in_a_declared_list: APP => [
        drift!("template": {"containers": [{"name": "c", "env": [{"name": "A"}, {"name": "DB_PASSWORD", "value": "p"}]}]}), Import,
        declare!("template": {"containers": [{"name": "c", "env": [{"name": "A"}]}]}), RunUnchanged, declare!("tags": {"a": "1"}), Write,
        Refresh, plans_nothing(),
        Sends("properties.template.containers", json!([{"name": "c", "env": [{"name": "A"}, {"name": "DB_PASSWORD", "value": "p"}]}])),
    ];
    ignoring_an_imported_value_and_dropping_the_option_is_no_change: ADDRESS => [
        drift!("idleTimeoutInMinutes": 9), Import, declare!("idleTimeoutInMinutes": 9), Ignore("idleTimeoutInMinutes"), StoresOwners,
        HeedAll, declare!("idleTimeoutInMinutes": null), plans_nothing(), Sends("properties.idleTimeoutInMinutes", json!(9)),
    ];
    declaring_it_afterwards_makes_it_the_programs: ADDRESS => [
        drift!("idleTimeoutInMinutes": 9), Import, declare!("idleTimeoutInMinutes": 9), Ignore("idleTimeoutInMinutes"), StoresOwners,
        HeedAll, StoresOwners, declare!("idleTimeoutInMinutes": null), plans("idleTimeoutInMinutes", UPDATE),
    ];
    a_list_that_is_declared_long_after_an_import_is_taken_over: ENVIRONMENT => [
        drift!("workloadProfiles": [{"name": "a"}, {"name": "found"}]), Import, RunUnchanged,
        declare!("workloadProfiles": [{"name": "a"}]), plans("workloadProfiles", UPDATE),
        Sends("properties.workloadProfiles", json!([{"name": "a"}])),
    ];
    a_list_of_imported_children_cannot_just_leave_the_program: NETWORK => [
        drift!("subnets": [{"name": "a"}]), Import, declare!("subnets": [{"name": "a"}]), RunUnchanged,
        declare!("subnets": null), Notes("subnets", Note::Abandoned),
        declare!("subnets": []), plans("subnets", UPDATE), Sends("properties.subnets", json!([])),
    ];
    imported_children_stay_after_a_failed_write_that_ignored_them: NETWORK => [
        drift!("subnets": [{"name": "a"}]), Import, declare!("subnets": [{"name": "a"}]), Ignore("subnets"), RunUnchanged,
        declare!("flowTimeoutInMinutes": 9), Write, declare!("flowTimeoutInMinutes": 8), WriteAndFail,
        HeedAll, declare!("subnets": null), Sends("properties.subnets", json!([{"name": "a"}])),
    ];
    children_that_a_write_has_declared_leave_with_their_list: NETWORK => [
        drift!("subnets": [{"name": "apart"}]), Import, declare!("subnets": [{"name": "own"}]), Write,
        declare!("subnets": null), plans("subnets", UPDATE), Sends("properties.subnets", json!([{"name": "apart"}])),
    ];
    an_imported_value_that_the_first_write_ignores_stays_carried: ADDRESS => [
        drift!("idleTimeoutInMinutes": 9), Import, declare!("idleTimeoutInMinutes": 9), RunUnchanged,
        Ignore("idleTimeoutInMinutes"), declare!("tags": {"a": "1"}), Write,
        HeedAll, declare!("idleTimeoutInMinutes": null, "tags": {"a": "2"}), Sends("properties.idleTimeoutInMinutes", json!(9)),
    ];
    a_child_that_someone_made_keeps_its_values_once_the_program_declares_it: NETWORK => [
        Create, drift!("subnets": [{"name": "a", "properties": {"routeTable": {"id": "/t"}}}]), Refresh,
        declare!("subnets": [{"name": "a", "addressPrefix": "10.0.0.0/24"}]), Write, declare!("flowTimeoutInMinutes": 9),
        Sends("properties.subnets", json!([{"name": "a", "properties": {"addressPrefix": "10.0.0.0/24", "routeTable": {"id": "/t"}}}])),
    ];
    a_write_that_would_send_a_masked_value_back_is_a_hazard: APP => [
        drift!("workloadProfileName": "****"), Import, declare!("tags": {"a": "1"}), Risks(Hazard::ErasesSecret(None)),
    ];
    a_tag_of_stars_is_carried: ADDRESS => [
        Drift(json!({"tags": {"a": "****"}})), Import, declare!("idleTimeoutInMinutes": 9), Sends("tags", json!({"a": "****"})),
    ];
    a_create_adopts_only_the_name_that_azure_gives: "eventhub/v20240101:ConsumerGroup" => [
        drift!("userMetadata": "a"), declare!("consumerGroupName": "$Default"), Adopts(true),
        declare!("consumerGroupName": "own"), Adopts(false),
    ];
    a_create_adopts_what_always_exists: "sql/v20211101:ServerBlobAuditingPolicy" => [
        drift!("state": "Enabled"), Adopts(true),
    ];
    a_create_does_not_adopt_what_someone_made: "storage/v20230501:EncryptionScope" => [
        drift!("state": "Enabled"), Adopts(false),
    ];
    a_create_adopts_a_pool_only_while_it_is_empty: "network/v20240501:LoadBalancerBackendAddressPool" => [
        drift!("loadBalancerBackendAddresses": []), Adopts(true),
        drift!("loadBalancerBackendAddresses": [{"name": "a"}]), Adopts(false),
    ];
}

#[test]
fn the_manuals_table_is_the_decision_row_for_row() {
    let code = include_str!("../fate.rs").split("pub fn decide").nth(1).unwrap().split("\n}").next().unwrap();
    let decided: Vec<_> = code.split("=> Fate::").skip(1).map(|rest| rest.split(',').next().unwrap()).collect();
    let manual =
        include_str!("../../../../../docs/concepts/ownership.md").split("| The value | Fate |").nth(1).unwrap();
    let rows = manual.lines().skip(2).take_while(|line| line.starts_with('|'));
    let told: Vec<_> = rows.map(|row| row.split(" | ").nth(1).unwrap().replace("Left out", "LeftOut")).collect();
    assert_eq!(told.len(), decided.len());
    assert!(told.iter().zip(&decided).all(|(told, decided)| told.starts_with(decided)), "{told:?} {decided:?}");
}
