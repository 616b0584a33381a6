//! The requests of `--ask-server`. Each is a GET, or has `dryRun=All`.

use anyhow::{Context, Result};
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{Method, StatusCode};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use statewarden::Object;
use statewarden_planner::dry_run::{Reply, Request, Server};

use super::api::Api;
use super::client::LATER_ANSWERS;
use super::resource::{
    APPLY_PATCH, JSON, MERGE_PATCH, METADATA, Resource, STRATEGIC_PATCH, collection_at, holds_payload, segment,
};
use super::{Live, client};

/// Where a manifest's object is.
struct Address {
    collection: String,
    /// None for a name that nothing can have. The server says what is wrong with it when asked to create it.
    object: Option<String>,
    /// The manifest, without a namespace if its kind has none.
    body: Value,
}

impl Server for Live {
    fn read(&self, manifest: &Object) -> Reply {
        let reply = self.attempt(|| read(&self.api, manifest).with_context(|| format!("cannot read {manifest}")));
        reply.unwrap_or(Reply::Lost)
    }

    fn send_dry_run(&self, manifest: &Object, request: &Request) -> Reply {
        let send = || send_dry_run(&self.api, manifest, request).with_context(|| format!("cannot try out {manifest}"));
        self.attempt(send).unwrap_or(Reply::Lost)
    }
}

fn read(api: &Api, manifest: &Object) -> Result<Reply> {
    let Some(address) = Address::of(api, manifest)? else { return not_served(api, manifest) };
    let Some(path) = address.object else { return Ok(Reply::Done(None)) };
    let payload_kind = manifest.kind().filter(|kind| holds_payload(*kind));
    let reply =
        api.client.read(&Resource { path, media_type: if payload_kind.is_some() { METADATA } else { JSON } })?;
    if reply.says_object_is_absent() {
        return Ok(Reply::Done(None));
    }
    if reply.is(StatusCode::FORBIDDEN) {
        return refusal(reply);
    }
    Ok(Reply::Done(Some(match payload_kind {
        Some(kind) => Object::from_get(kind, &reply.success()?)?,
        None => Object::from_value(&reply.parsed()?)?,
    })))
}

fn send_dry_run(api: &Api, manifest: &Object, request: &Request) -> Result<Reply> {
    let Some(Address { collection, object, body }) = Address::of(api, manifest)? else {
        return not_served(api, manifest);
    };
    let validation = |is_strict: bool| if is_strict { "&fieldValidation=Strict".to_owned() } else { String::new() };
    let (method, path, query, content_type, body) = match (request, object) {
        (Request::Apply { manager, forces }, Some(path)) => {
            let query = format!("&force={forces}&fieldManager={}", utf8_percent_encode(manager, NON_ALPHANUMERIC));
            (Method::PATCH, path, query, APPLY_PATCH, &body)
        }
        (Request::Patch { patch, is_strategic, is_strict }, Some(path)) => {
            let content_type = if *is_strategic { STRATEGIC_PATCH } else { MERGE_PATCH };
            (Method::PATCH, path, validation(*is_strict), content_type, patch)
        }
        (Request::Replace { is_strict }, Some(path)) => (Method::PUT, path, validation(*is_strict), JSON, &body),
        (request, _) => {
            (Method::POST, collection, validation(*request == Request::Create { is_strict: true }), JSON, &body)
        }
    };
    let request = http::Request::builder()
        .method(method)
        .uri(format!("{path}?dryRun=All{query}"))
        .header(CONTENT_TYPE, content_type)
        .header(ACCEPT, format!("{METADATA},{JSON}"));
    let reply = api.client.exchange(request, body.to_string().into_bytes().into(), LATER_ANSWERS)?;
    // A manifest that does not fit its schema, and a webhook that is down, both give a 500.
    let is_verdict = |code: StatusCode| {
        code == StatusCode::INTERNAL_SERVER_ERROR
            || (code.is_client_error() && ![StatusCode::UNAUTHORIZED, StatusCode::TOO_MANY_REQUESTS].contains(&code))
    };
    if is_verdict(reply.code) && reply.status().is_some() {
        return refusal(reply);
    }
    reply.success().map(|_| Reply::Done(None))
}

fn not_served(api: &Api, manifest: &Object) -> Result<Reply> {
    Ok(Reply::NotServed { has_group: api.has_group(&manifest.id().group)? })
}

fn refusal(reply: client::Reply) -> Result<Reply> {
    Ok(Reply::Refused(serde_json::to_value(reply.status())?))
}

impl Address {
    /// None if the server does not have the kind at the manifest's version.
    fn of(api: &Api, manifest: &Object) -> Result<Option<Self>> {
        let mut body = manifest.to_value();
        let api_version = body["apiVersion"].as_str().unwrap_or_default().to_owned();
        let Some(served) = api.served(&api_version, &manifest.id().kind)? else { return Ok(None) };
        if !served.namespaced
            && let Some(metadata) = body["metadata"].as_object_mut()
        {
            metadata.remove("namespace");
        }
        let collection = collection_at(&api_version, &served.name, served.namespaced.then_some(manifest.namespace()));
        let collection = collection.with_context(|| format!("{:?} is no namespace", manifest.namespace()))?;
        let object = body["metadata"]["name"].as_str().and_then(segment).map(|name| format!("{collection}/{name}"));
        Ok(Some(Self { collection, object, body }))
    }
}
