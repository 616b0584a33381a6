//! What to ask an API server for.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use statewarden::Kind;

/// As in kubectl.
const PAGE_SIZE: usize = 500;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

pub const JSON: &str = "application/json";
pub const MERGE_PATCH: &str = "application/merge-patch+json";
pub const STRATEGIC_PATCH: &str = "application/strategic-merge-patch+json";
pub const APPLY_PATCH: &str = "application/apply-patch+yaml";
pub const METADATA: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";
pub const METADATA_LIST: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";

/// A path and the form of the answer. There is none for a name that nothing can have.
#[derive(Debug, PartialEq, Eq)]
pub struct Resource {
    pub path: String,
    pub media_type: &'static str,
}

impl Resource {
    pub fn object(kind: Kind, namespace: &str, name: &str) -> Option<Self> {
        let path = format!("{}/{}", collection(kind, Some(namespace))?, segment(name)?);
        Some(Self { path, media_type: if holds_payload(kind) { METADATA } else { JSON } })
    }

    pub fn groups() -> Self {
        Self { path: "/apis".into(), media_type: JSON }
    }

    /// The kinds at a version that the server has named.
    pub fn kinds(api_version: &str) -> Self {
        Self { path: root(api_version), media_type: JSON }
    }

    /// The same at another version of its kind's group.
    pub fn at_version(&self, kind: Kind, api_version: &str) -> Self {
        Self { path: self.path.replacen(kind.api_version(), api_version, 1), media_type: self.media_type }
    }

    /// The first page of a list, or the one at `cursor`.
    pub fn page(kind: Kind, namespace: Option<&str>, selector: &str, cursor: Option<&str>) -> Option<Self> {
        let mut path = format!("{}?limit={PAGE_SIZE}", collection(kind, namespace)?);
        if !selector.is_empty() {
            path += &format!("&fieldSelector={}", utf8_percent_encode(selector, RESERVED));
        }
        if let Some(cursor) = cursor {
            path += &format!("&continue={}", utf8_percent_encode(cursor, RESERVED));
        }
        Some(Self { path, media_type: if holds_payload(kind) { METADATA_LIST } else { JSON } })
    }
}

/// Rules only ask whether these exist.
pub fn holds_payload(kind: Kind) -> bool {
    matches!(kind, Kind::Secret | Kind::ConfigMap)
}

pub fn collection(kind: Kind, namespace: Option<&str>) -> Option<String> {
    collection_at(kind.api_version(), kind.plural(), if kind.is_namespaced() { namespace } else { None })
}

pub fn collection_at(api_version: &str, plural: &str, namespace: Option<&str>) -> Option<String> {
    let scope = match namespace {
        Some(namespace) => format!("/namespaces/{}", segment(namespace)?),
        None => String::new(),
    };
    Some(format!("{}{scope}/{plural}", root(api_version)))
}

fn root(api_version: &str) -> String {
    format!("/{}/{api_version}", if api_version.contains('/') { "apis" } else { "api" })
}

/// Kubernetes refuses these names. Even encoded, one from a manifest would reach some other path.
pub fn segment(name: &str) -> Option<String> {
    let is_possible = !matches!(name, "" | "." | "..") && !name.contains(['/', '%']);
    is_possible.then(|| utf8_percent_encode(name, RESERVED).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_from_a_manifest_reaches_no_other_path() {
        for name in ["", ".", "..", "web/status", "web%2Fstatus"] {
            assert_eq!(Resource::object(Kind::Service, "shop", name), None);
            assert_eq!(Resource::object(Kind::Service, name, "web"), None);
        }
        let odd = Resource::object(Kind::Service, "shop", "a b?watch=1").unwrap();
        assert_eq!(odd.path, "/api/v1/namespaces/shop/services/a%20b%3Fwatch%3D1");
    }
}
