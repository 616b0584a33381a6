//! The pod that upgrades PostgreSQL: the copy prepares the volumes, and then the two servers run side by side.

use serde_json::json;
use statewarden::{
    Object,
    internals::{
        Json, Workload, normal,
        succession::{Dump, Postgres},
    },
};

use super::{
    parts::{appended, empty_dir, mount, variable},
    security,
};

/// From the pod that would copy the files.
pub(super) fn pod(copy: &Json, dump: &Dump, staging: &Object) -> Json {
    let (Dump { old, new, default_path, settings_directory }, copier) = (dump, &copy["containers"].items()[0]);
    let shared = [mount("scratch"), mount("exchange")];
    let settings = settings_directory.iter().map(|path| variable("NEW_SETTINGS", path));
    let places: Vec<_> = settings.chain([variable("NEW_DIRECTORY", &new.directory)]).collect();
    let facts = [variable("OLD_DIRECTORY", &old.directory), variable("OLD_VERSION", &old.version)];
    let user = new.user.map(|user| variable("NEW_USER", &user.to_string()));
    let prepare = appended(copier, "env", facts.into_iter().chain(user).chain(places.clone()));
    let prepare = appended(&prepare, "volumeMounts", shared.clone());

    let server = |name: &str, postgres: &Postgres| {
        normal::only(copier, &["resources", "terminationMessagePolicy"])
            .merged(&normal::only(&postgres.container, &["image", "imagePullPolicy"]))
            .with("name", name)
            .with("securityContext", security::of_container(pod_of(postgres), &postgres.container))
            .with("volumeMounts", Json::from_iter(shared.clone()))
    };
    let method = new.container["env"].items().iter().filter(|entry| entry["name"] == "POSTGRES_HOST_AUTH_METHOD");
    let restorer = appended(&server("new", new), "volumeMounts", [mount("target")]);
    let mut restorer = appended(&restorer, "env", places.into_iter().chain(method.cloned()));
    if let Some(path) = default_path {
        // Only the container itself can tell whether its image, or a Secret, moves the directory.
        let sources = new.container["envFrom"].items().iter().map(optional);
        restorer = appended(&appended(&restorer, "env", [variable("EXPECTED_PGDATA", path)]), "envFrom", sources);
    }

    let scratch = json!({"name": "scratch", "ephemeral": {"volumeClaimTemplate": {"spec": staging.at("spec")}}});
    appended(copy, "volumes", [Json::from(&scratch), empty_dir("exchange")])
        .with("securityContext", copy["securityContext"].merged(&security::of_pod(pod_of(new))))
        .with("initContainers", Json::from_iter([prepare.with("name", "prepare")]))
        .with("containers", Json::from_iter([server("old", old), restorer]))
}

fn pod_of(postgres: &Postgres) -> &Json {
    Workload::of(&postgres.workload).map_or(&Json::Null, Workload::pod_spec)
}

/// The deploy may have yet to create it.
fn optional(source: &Json) -> Json {
    let reference = if source.get("secretRef").is_some() { "secretRef" } else { "configMapRef" };
    source.with(&format!("{reference}.optional"), Json::Bool(true))
}
