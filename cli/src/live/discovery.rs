//! Which kinds a server has, at which versions, and under which names.

use std::cell::RefCell;
use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIGroupList, APIResource, APIResourceList};

use super::client::ApiClient;
use super::resource::Resource;

const FAILURE: &str = "cannot tell which kinds are installed";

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
            let list: APIResourceList = client.read(&Resource::kinds(api_version))?.parsed().context(FAILURE)?;
            ensure!(!list.group_version.is_empty(), "{FAILURE}: it does not answer as Kubernetes does");
            resources.insert(api_version.to_owned(), list.resources);
        }
        Ok(resources[api_version].iter().find(|served| served.kind == kind && !served.name.contains('/')).cloned())
    }
}
