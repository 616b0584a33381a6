//! Which kinds a server has, at which versions, and under which names.

use std::cell::RefCell;
use std::collections::HashMap;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use http::StatusCode;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIGroupList, APIResource, APIResourceList};

use super::client::{ApiClient, Reply};
use super::resource::Resource;

const FAILURE: &str = "cannot tell which kinds are installed";
const RETRIES: u32 = 10;
const PAUSE: Duration = Duration::from_millis(500);

/// Asks each question once, and only when the answer is needed.
#[derive(Default)]
pub struct Discovery {
    groups: RefCell<Vec<APIGroup>>,
    /// By `apiVersion`.
    resources: RefCell<HashMap<String, Vec<APIResource>>>,
}

impl Discovery {
    /// The `apiVersion`s of a group, the preferred one first.
    pub fn versions(&self, client: &ApiClient, group: &str) -> Result<Vec<String>> {
        if group.is_empty() {
            return Ok(vec!["v1".into()]);
        }
        let mut groups = self.groups.borrow_mut();
        if groups.is_empty() {
            *groups = client.read(&Resource::groups())?.parsed::<APIGroupList>().context(FAILURE)?.groups;
            // Any JSON object reads as an empty list, and no server has that.
            ensure!(!groups.is_empty(), "{FAILURE}: it does not answer as Kubernetes does");
        }
        let versions = groups.iter().filter(|served| served.name == group).flat_map(|served| &served.versions);
        Ok(versions.map(|version| version.group_version.clone()).collect())
    }

    /// None if the kind is not served at this version.
    pub fn find(&self, client: &ApiClient, api_version: &str, kind: &str) -> Result<Option<APIResource>> {
        let group = api_version.split_once('/').map_or("", |(group, _)| group);
        if !self.versions(client, group)?.iter().any(|served| served == api_version) {
            return Ok(None);
        }
        let mut resources = self.resources.borrow_mut();
        if !resources.contains_key(api_version) {
            let list: APIResourceList = kinds_at(api_version, client)?.parsed().context(FAILURE)?;
            ensure!(!list.group_version.is_empty(), "{FAILURE}: it does not answer as Kubernetes does");
            resources.insert(api_version.to_owned(), list.resources);
        }
        Ok(resources[api_version].iter().find(|served| served.kind == kind && !served.name.contains('/')).cloned())
    }
}

/// A server lists the group of a new CRD a moment before it lists that group's kinds.
fn kinds_at(api_version: &str, client: &ApiClient) -> Result<Reply> {
    let kinds = Resource::kinds(api_version);
    for _ in 0..RETRIES {
        let reply = client.read(&kinds)?;
        if reply.code != StatusCode::NOT_FOUND {
            return Ok(reply);
        }
        thread::sleep(PAUSE);
    }
    client.read(&kinds)
}
