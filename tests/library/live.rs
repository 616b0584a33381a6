//! A case's cluster, with a clock and an API server that gives the case's one answer.

use std::{sync::Arc, time::SystemTime};

use statewarden::{Answer, Cluster, Kind, Object};
use statewarden_cases::UpgradeCase;
use statewarden_planner::dry_run::{Reply, Request, Server};

pub struct Live<'a> {
    pub objects: Vec<Object>,
    pub case: &'a UpgradeCase,
}

impl Cluster for Live<'_> {
    fn get(&self, kind: Kind, namespace: &str, name: &str) -> Answer<Object> {
        self.objects.get(kind, namespace, name)
    }

    fn list(&self, kind: Kind, namespace: Option<&str>) -> Answer<Arc<[Object]>> {
        self.objects.list(kind, namespace)
    }

    fn now(&self) -> Option<SystemTime> {
        humantime::parse_rfc3339("2026-03-01T13:00:00Z").ok()
    }
}

/// Only the first object of the render is refused, and a conflict only until it is forced.
impl Server for Live<'_> {
    fn read(&self, manifest: &Object) -> Reply {
        Reply::Done(self.objects.iter().find(|object| object.id() == manifest.id()).cloned())
    }

    fn send_dry_run(&self, manifest: &Object, request: &Request) -> Reply {
        let status = self.case.refusal.clone().unwrap();
        let is_forced = matches!(request, Request::Apply { forces: true, .. }) && status["reason"] == "Conflict";
        if manifest.id() == Object::from_value(&self.case.render[0]).unwrap().id() && !is_forced {
            Reply::Refused(status)
        } else {
            Reply::Done(None)
        }
    }
}
