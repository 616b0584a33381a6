//! Reads the cluster through Kubewarden's host calls.

use std::{collections::BTreeSet, marker::PhantomData, sync::Arc};

use k8s_openapi::{
    ListableResource, Resource,
    api::{
        core::v1::{Event, Pod},
        storage::v1::StorageClass,
    },
};
use kubewarden_policy_sdk::{
    Error,
    host_capabilities::kubernetes::{
        self, GetResourceRequest, ListAllResourcesRequest, ListResourcesByNamespaceRequest,
    },
};
use serde::Deserialize;
use serde_json::value::RawValue;
use statewarden::{Answer, Cluster, Kind, Object, Unknown};

/// The name that is asked for only to learn whether a kind may be read.
const PROBE: &str = "statewarden-access-probe";

/// The cluster as a Kubewarden host shows it.
#[derive(Clone, Copy, Debug)]
pub struct HostCluster;

impl Cluster for HostCluster {
    fn get(&self, kind: Kind, namespace: &str, name: &str) -> Answer<Object> {
        get(kind, namespace, name, false)
    }

    fn get_fresh(&self, kind: Kind, namespace: &str, name: &str) -> Answer<Object> {
        get(kind, namespace, name, true)
    }

    fn list(&self, kind: Kind, namespace: Option<&str>) -> Answer<Arc<[Object]>> {
        match kind {
            Kind::Pod => list::<Pod>(kind, namespace),
            Kind::Event => list::<Event>(kind, namespace),
            Kind::StorageClass => list::<StorageClass>(kind, namespace),
            // The chart's role lets a module list nothing else.
            _ => Answer::Unknown(Unknown::NotGranted),
        }
    }
}

/// An object of the kind `K`, as it was sent. `K` itself would drop the fields of a later Kubernetes.
#[derive(Clone, Deserialize)]
#[serde(transparent)]
struct Raw<K>(Box<RawValue>, PhantomData<K>);

impl<K: Resource> Resource for Raw<K> {
    const API_VERSION: &'static str = K::API_VERSION;
    const GROUP: &'static str = K::GROUP;
    const KIND: &'static str = K::KIND;
    const VERSION: &'static str = K::VERSION;
    const URL_PATH_SEGMENT: &'static str = K::URL_PATH_SEGMENT;
    type Scope = K::Scope;
}

impl<K: ListableResource> ListableResource for Raw<K> {
    const LIST_KIND: &'static str = K::LIST_KIND;
}

/// The host keeps a watch for each distinct selector and mask, so these never depend on the request.
/// It always returns `metadata`.
fn field_masks(kind: Kind) -> Option<BTreeSet<String>> {
    let paths: &[&str] = match kind {
        Kind::Pod => &["spec.nodeName", "spec.volumes.persistentVolumeClaim", "status.phase"],
        Kind::Event => &["eventTime", "firstTimestamp", "involvedObject", "lastTimestamp"],
        Kind::Secret | Kind::ConfigMap => &["immutable"],
        _ => return None,
    };
    Some(paths.iter().map(ToString::to_string).collect())
}

fn get(kind: Kind, namespace: &str, name: &str, disable_cache: bool) -> Answer<Object> {
    // The host puts the name in a URL as it is, and no stored object has one of these characters in its name.
    if name.contains(['/', '%', '?', '#']) {
        return Answer::Absent;
    }
    // A single pod is read for its status, which would make the host's watch of a whole namespace heavy.
    let needs_status = kind == Kind::Pod && name != PROBE;
    let request = GetResourceRequest {
        api_version: kind.api_version().to_owned(),
        kind: kind.name().to_owned(),
        name: name.to_owned(),
        namespace: (!namespace.is_empty()).then(|| namespace.to_owned()),
        disable_cache,
        field_masks: if needs_status { None } else { field_masks(kind) },
    };
    // A bare "Cannot find" is also how a missing kind is reported.
    let absence = format!("Cannot find {}/{kind} named '", kind.api_version());
    match kubernetes::get_resource::<Box<RawValue>>(&request) {
        Ok(object) => found(Object::from_get(kind, object.get().as_bytes())),
        Err(Error::HostCall { source, .. }) if source.to_string().contains(&absence) => Answer::Absent,
        Err(error) => Answer::Unknown(cause_of(&error)),
    }
}

fn list<K: ListableResource + Clone>(of: Kind, namespace: Option<&str>) -> Answer<Arc<[Object]>> {
    // A list that RBAC forbids hangs the host for ever, while a get just fails.
    if let Answer::Unknown(cause) = get(of, namespace.unwrap_or_default(), PROBE, false) {
        return Answer::Unknown(cause);
    }
    let (api_version, kind, field_masks) = (K::API_VERSION.to_owned(), K::KIND.to_owned(), field_masks(of));
    let field_selector = (of == Kind::Event).then(|| "involvedObject.kind=StatefulSet".to_owned());
    let label_selector = None;
    let listed = match namespace.map(str::to_owned) {
        Some(namespace) => kubernetes::list_resources_by_namespace::<Raw<K>>(&ListResourcesByNamespaceRequest {
            api_version,
            kind,
            namespace,
            label_selector,
            field_selector,
            field_masks,
        }),
        None => kubernetes::list_all_resources(&ListAllResourcesRequest {
            api_version,
            kind,
            label_selector,
            field_selector,
            field_masks,
        }),
    };
    match listed {
        Ok(list) => found(list.items.iter().map(|item| Object::from_get(of, item.0.get().as_bytes())).collect()),
        Err(error) => Answer::Unknown(cause_of(&error)),
    }
}

fn found<T>(parsed: Result<T, serde_json::Error>) -> Answer<T> {
    parsed.map_or(Answer::Unknown(Unknown::Failed), Answer::Found)
}

/// The host's errors are plain text, and may hold a stack trace, so only their cause is passed on.
fn cause_of(error: &Error) -> Unknown {
    let Error::HostCall { source, .. } = error else { return Unknown::Failed };
    let error = source.to_string();
    if error.contains("has not been granted access") {
        Unknown::NotGranted
    } else if error.contains("kube::Client was not initialized") {
        Unknown::NoCluster
    } else if error.contains("code: 403") || error.contains("Forbidden") {
        Unknown::Forbidden
    } else {
        Unknown::Failed
    }
}
