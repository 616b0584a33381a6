//! The requests that only `migrate` makes. No other file sends one that changes anything.

use std::time::Duration;

use anyhow::{Context, Result};
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{Method, Request, StatusCode};
use k8s_openapi::api::authorization::v1::{ResourceAttributes, SelfSubjectAccessReview};
use k8s_openapi::api::core::v1::Secret;
use kube::client::Body;
use serde_json::{Value, json};
use statewarden::Kind;
use statewarden_planner::migration::{FIELD_MANAGER, Log, Verb, Write};

use super::api::{Api, Read};
use super::client::{LATER_ANSWERS, Reply};
use super::resource::{JSON, MERGE_PATCH, METADATA, Resource, collection, segment};

const ACCESS_REVIEWS: &str = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";
/// A log comes from a node, which may be out of reach. Meanwhile the journal has to show a sign of life.
const LOG_ANSWER: Duration = Duration::from_secs(2);

/// What came of a write.
pub enum Written {
    /// With the object's metadata as it now is.
    Taken(Value),
    /// The object exists already, has changed since it was read, or has gone. Says which.
    Outdated(String),
    /// By validation, RBAC, a quota or a webhook.
    Refused(String),
}

#[derive(Clone, Copy)]
pub struct Writer<'a>(pub(super) &'a Api);

impl Writer<'_> {
    pub fn send(self, namespace: &str, write: &Write) -> Result<Written> {
        self.write(namespace, write, false)
    }

    /// Has the server judge a write, and keep nothing of it.
    pub fn send_dry_run(self, namespace: &str, write: &Write) -> Result<Written> {
        self.write(namespace, write, true)
    }

    fn write(self, namespace: &str, write: &Write, is_dry_run: bool) -> Result<Written> {
        let Write { verb, kind, name, body } = write;
        let object = || Resource::object(*kind, namespace, name).map(|resource| resource.path);
        let (method, path, content_type) = match verb {
            Verb::Create => (Method::POST, collection(*kind, Some(namespace)), JSON),
            Verb::Patch => (Method::PATCH, object(), MERGE_PATCH),
            Verb::Delete => (Method::DELETE, object(), JSON),
        };
        let mut path =
            format!("{}?fieldManager={FIELD_MANAGER}", path.with_context(|| format!("{name:?} is no name"))?);
        let mut body = body.clone();
        match (is_dry_run, verb) {
            (false, _) => {}
            // A deletion that has a body takes all its options from there.
            (true, Verb::Delete) => body["dryRun"] = json!(["All"]),
            (true, Verb::Create | Verb::Patch) => path += "&dryRun=All",
        }
        let request = Request::builder()
            .method(method)
            .uri(path)
            .header(CONTENT_TYPE, content_type)
            .header(ACCEPT, format!("{METADATA},{JSON}"));
        let send = || {
            let reply = self.0.client.exchange(request, body.to_string().into_bytes().into(), LATER_ANSWERS)?;
            anyhow::Ok(match (reply.code, reply.status()) {
                (StatusCode::CONFLICT | StatusCode::NOT_FOUND, Some(status)) => Written::Outdated(status.message),
                (StatusCode::BAD_REQUEST | StatusCode::FORBIDDEN | StatusCode::UNPROCESSABLE_ENTITY, Some(status)) => {
                    Written::Refused(status.message)
                }
                _ => Written::Taken(reply.parsed::<Value>()?["metadata"].take()),
            })
        };
        send().with_context(|| format!("cannot {write}"))
    }

    /// Whether RBAC lets the user do this, to one object or to any in the namespace.
    pub fn may(self, verb: &str, kind: Kind, namespace: &str, name: Option<&str>) -> Result<bool> {
        self.review(ResourceAttributes { name: name.map(Into::into), ..attributes(verb, kind, namespace) })
    }

    pub fn may_read_logs(self, namespace: &str) -> Result<bool> {
        self.review(ResourceAttributes { subresource: Some("log".into()), ..attributes("get", Kind::Pod, namespace) })
    }

    /// The last lines of a container's log.
    pub fn tail(self, log: &Log) -> Result<String> {
        let (pod, container) = Resource::object(Kind::Pod, &log.namespace, &log.pod)
            .zip(segment(&log.container))
            .context("no such pod")?;
        let path = format!("{}/log?container={container}&tailLines=5", pod.path);
        let reply = self.0.client.exchange(Request::get(path), Body::empty(), LOG_ANSWER)?;
        Ok(String::from_utf8_lossy(&reply.success()?).into_owned())
    }

    fn review(self, attributes: ResourceAttributes) -> Result<bool> {
        let review = json!({"spec": {"resourceAttributes": attributes}}).to_string();
        let request = Request::post(ACCESS_REVIEWS).header(CONTENT_TYPE, JSON);
        let answer = self.0.client.exchange(request, review.into_bytes().into(), LATER_ANSWERS).and_then(Reply::parsed);
        let SelfSubjectAccessReview { status, .. } = answer.context("cannot ask what you may do")?;
        Ok(status.is_some_and(|status| status.allowed))
    }

    /// A Secret with its data, which the rules never get to see.
    pub fn secret(self, namespace: &str, name: &str) -> Result<Option<Secret>> {
        let Some(resource) = Resource::object(Kind::Secret, namespace, name) else { return Ok(None) };
        let reply = self.0.client.read(&Resource { media_type: JSON, ..resource })?;
        if reply.says_object_is_absent() { Ok(None) } else { reply.parsed().map(Some) }
    }

    /// The namespaces that have a Secret of this name.
    pub fn namespaces_with_secret(self, name: &str) -> Result<Vec<String>> {
        Ok(match self.0.list(Kind::Secret, None, &format!("metadata.name={name}"))? {
            Read::Done(secrets) => secrets.iter().map(|secret| secret.namespace().to_owned()).collect(),
            Read::Refused(_) => Vec::new(),
        })
    }
}

fn attributes(verb: &str, kind: Kind, namespace: &str) -> ResourceAttributes {
    ResourceAttributes {
        verb: Some(verb.into()),
        group: Some(kind.group().into()),
        resource: Some(kind.plural().into()),
        namespace: kind.is_namespaced().then(|| namespace.into()),
        ..ResourceAttributes::default()
    }
}
