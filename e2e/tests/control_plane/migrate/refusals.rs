//! What `migrate` will not begin. Each refusal leaves every object as it was.

use anyhow::Result;
use serde_json::json;
use statewarden_e2e::control_plane::{FIXED_CLASS, GROWABLE_CLASS, Resource, wait_until};

use super::objects::*;
use super::site::{Site, Tool::*};
use crate::cli::objects::definition;
use crate::cli::{CLEAN, COULD_NOT_RUN, exits};
use crate::scenarios::Policies;

#[test]
fn without_a_yes_nothing_is_written() -> Result<()> {
    let mut site = Site::new(Helm4, Policies::Off, &[edited(set("db", "data"), &[deleting_claims()])])?;
    let before = site.state()?;
    assert!(exits(CLEAN, &site.on_renders(&["migrate"])?)?.stdout.contains("Nothing to migrate"));
    for new in [set("store", "data"), set("db", "disk"), set("db", "data")] {
        site.want(&[edited(new, &[(SIZE, json!("2Gi"))])])?;
        let plan = exits(CLEAN, &site.on_renders(&["migrate", "--dry-run"])?)?.stdout;
        assert!(plan.contains(". Grow PVC data-db-0 to 2Gi") && plan.contains("cannot shrink again"), "{plan}");
        exits(CLEAN, &site.on_chart("app", &["--dry-run"])?)?;
        exits(COULD_NOT_RUN, &site.on_renders(&["migrate"])?)?.saying("pass --yes")?;
    }
    for task in ["--resume", "--abort", "--status"] {
        assert!(site.take_up(task)?.contains("No migration is under way"));
    }
    assert_eq!(site.state()?, before);
    Ok(())
}

#[test]
fn a_block_device_is_not_copied() -> Result<()> {
    let device = |class| {
        let mut set = on_disk(set("db", "data"), class, "1Gi");
        set["spec"]["volumeClaimTemplates"][0]["spec"]["volumeMode"] = json!("Block");
        let container =
            json!({"name": "app", "image": "store:1", "volumeDevices": [{"name": "data", "devicePath": "/dev/data"}]});
        [edited(set, &[("/spec/template/spec/containers", json!([container]))])]
    };
    Site::new(Helm4, Policies::Off, &device(GROWABLE_CLASS))?
        .want(&device(FIXED_CLASS))?
        .refuses(&[], &["is a block device"])
}

#[test]
fn a_rename_may_not_hide_the_data_from_its_program() -> Result<()> {
    let running = |name, image: &str, path: &str| {
        edited(
            set(name, "data"),
            &[(IMAGE, json!(image)), ("/spec/template/spec/containers/0/volumeMounts/0/mountPath", json!(path))],
        )
    };
    let broker = |name| running(name, "rabbitmq:4.1.0", "/var/lib/rabbitmq");
    let mut site = Site::new(Helm4, Policies::Off, &[broker("mq")])?;
    site.want(&[broker("broker")])?.refuses(&[], &["RabbitMQ keeps", "--allow-new-hostnames"])?;
    exits(CLEAN, &site.on_renders(&["migrate", "--dry-run", "--allow-new-hostnames"])?)?;
    site.want(&[edited(broker("mq"), &[("/spec/serviceName", json!("peers"))])])?
        .refuses(&[], &["--allow-new-hostnames"])?;

    let database = |name, image| running(name, image, "/var/lib/postgresql/data");
    let mut site = Site::new(Helm4, Policies::Off, &[database("db", "postgres:16.4")])?;
    site.want(&[database("store", "postgres:17.0")])?.refuses(&[], &["only a single server"])?;
    site.want(&[database("store", "postgres:15.8")])?;
    let said = exits(CLEAN, &site.on_renders(&["migrate", "--dry-run"])?)?.stdout;
    assert!(said.contains("cannot open the data"), "{said}");
    exits(CLEAN, &site.want(&[database("store", "postgres:16.5")])?.on_renders(&["migrate", "--dry-run"])?).map(drop)
}

#[test]
fn a_claim_that_something_else_uses_stays_where_it_is() -> Result<()> {
    let mut site = Site::new(Helm4, Policies::Off, &web("data"))?;
    let mut template = deployment("web", "data")["spec"]["template"].take();
    template["spec"]["restartPolicy"] = json!("Never");
    let spec = json!({"schedule": "0 0 29 2 *", "jobTemplate": {"spec": {"template": template}}});
    let backup = json!({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "backup"}, "spec": spec});
    site.namespace.apply(&backup.to_string(), &[])?.success()?;
    site.want(&web("files"))?.refuses(&[], &["also used by CronJob"])?;

    site.namespace.kubectl(&["patch", "cronjob/backup", "-p", r#"{"spec":{"suspend":true}}"#])?.success()?;
    exits(CLEAN, &site.on_renders(&["migrate", "--dry-run"])?)?;
    let mut pod = deployment("shell", "data")["spec"]["template"].take();
    pod["metadata"]["name"] = json!("shell");
    site.namespace.api().create(&Resource::PODS.path(site.namespace.name()), &pod)?;
    site.namespace.wait_for(Resource::PODS, "shell", |pod| pod["spec"]["nodeName"].is_string())?;
    site.refuses(&[], &["also used by Pod"])
}

#[test]
fn what_the_server_would_refuse_is_found_before_the_outage() -> Result<()> {
    let mut site = Site::new(Helm4, Policies::Bundled, &[set("db", "data")])?;
    let invalid = ("/spec/podManagementPolicy", json!("Sideways"));
    for name in ["db", "store"] {
        site.want(&[edited(set(name, "data"), std::slice::from_ref(&invalid))])?
            .refuses(&[], &["would refuse to create StatefulSet", "Sideways"])?;
    }
    // A quota that is full has room for a set that replaces another, but none for further claims.
    site.namespace
        .kubectl(&["create", "quota", "full", "--hard=count/statefulsets.apps=1,persistentvolumeclaims=2"])?
        .success()?;
    site.namespace.wait_for(Resource::new("v1", "resourcequotas"), "full", |quota| {
        quota["status"]["used"]["count/statefulsets.apps"] == "1"
    })?;
    site.want(&[set("db", "disk")])?
        .refuses(&[], &["persistentvolumeclaims in use, which leaves no room for 2 more", "ResourceQuota full"])?;
    site.want(&[edited(set("db", "data"), &[(SIZE, json!("2Gi"))])])?.migrate(&[])?;
    site.deploy()
}

#[test]
fn the_manuals_role_is_enough_and_less_is_not() -> Result<()> {
    let mut site =
        Site::new(Helm4, Policies::Off, &[vec![set("db", "data"), set("cache", "data")], web("data")].concat())?;
    let (namespace, mut volumes) = (site.namespace.name().to_owned(), site.mounted()?);
    let copied = [on_disk(claim("files"), FIXED_CLASS, "1Gi"), deployment("web", "files")];
    let relabelled = labelled(edited(set("cache", "data"), &[(SIZE, json!("2Gi"))]), json!({"app": "memory"}));
    site.want(&[vec![set("store", "data"), relabelled], copied.to_vec()].concat())?;
    let account = site.namespace.plane().service_account(&namespace, "migrator")?;
    let manual = include_str!("../../../../docs/migrate.md");
    let roles = manual.split("```").find(|block| block.contains("kind: ClusterRole")).expect("a block of roles");
    let roles = roles.trim_start_matches("yaml").replace("name: statewarden-migrate", &format!("name: {namespace}"));
    let grant = |roles: &str, verb: &str, answer: bool| {
        site.namespace.apply(roles, &[])?.success()?;
        let user = format!("--as=system:serviceaccount:{namespace}:migrator");
        let can = |verb, resource| {
            anyhow::Ok(site.namespace.kubectl(&["auth", "can-i", verb, resource, &user])?.status.success())
        };
        wait_until("the roles to take effect", || {
            Ok(can("list", "pods")? && can("get", "pv")? && can(verb, "pv")? == answer)
        })
    };
    for (binding, role) in [("rolebinding", "--role"), ("clusterrolebinding", "--clusterrole")] {
        site.namespace
            .kubectl(&[
                "create",
                binding,
                &namespace,
                role,
                &namespace,
                &format!("--serviceaccount={namespace}:migrator"),
            ])?
            .success()?;
    }
    let flag = format!("--kubeconfig={}", account.kubeconfig.display());

    grant(
        &roles.replace(
            "[persistentvolumes]\n    verbs: [get, list, patch]",
            "[persistentvolumes]\n    verbs: [get, list]",
        ),
        "patch",
        false,
    )?;
    site.refuses(&[&flag], &["permission to patch persistentvolumes."])?;
    grant(&roles, "patch", true)?;
    exits(CLEAN, &site.on_renders(&["migrate", "--yes", &flag])?)?;
    site.deploy()?;
    exits(CLEAN, &site.command(&["migrate", "--resume", &flag])?)?;
    volumes[4] = site.volume_of("files")?;
    site.ensure_settled_on(&volumes)
}

/// The controllers are not run: their objects are there, under definitions that take anything.
#[test]
fn flux_and_argo_cd_have_to_be_suspended() -> Result<()> {
    let mut site = Site::new(ServerSide, Policies::Off, &[set("db", "data")])?;
    let namespace = site.namespace.name().to_owned();
    site.want(&[set("store", "data")])?
        .refuses(&["--deployer=flux"], &["suspend the Kustomization, and pass --suspended"])?;
    let labels = |group| json!({"labels": {format!("{group}.toolkit.fluxcd.io/name"): "shop", format!("{group}.toolkit.fluxcd.io/namespace"): namespace}});
    let tracked = json!({"annotations": {"argocd.argoproj.io/tracking-id": format!("{namespace}_shop:apps/StatefulSet:{namespace}/db")}});
    let units = [
        (
            "kustomize.toolkit.fluxcd.io/v1",
            "Kustomization",
            labels("kustomize"),
            format!("flux suspend kustomization shop -n {namespace}"),
        ),
        (
            "helm.toolkit.fluxcd.io/v2",
            "HelmRelease",
            labels("helm"),
            format!("flux suspend helmrelease shop -n {namespace}"),
        ),
        ("argoproj.io/v1alpha1", "Application", tracked, format!("argocd app set {namespace}/shop --sync-policy none")),
    ];
    for (api_version, kind, marks, command) in units {
        site.namespace.api().patch(&Resource::STATEFUL_SETS.object(&namespace, "db"), &json!({"metadata": marks}))?;
        site.refuses(&[], &["cannot be read", &command])?;
        exits(CLEAN, &site.on_renders(&["migrate", "--dry-run", "--suspended"])?)?;

        site.namespace.apply(&definition(api_version, kind).to_string(), &[])?.success()?;
        let unit = |spec| {
            json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "shop"}, "spec": spec}).to_string()
        };
        wait_until("the kind to be served", || {
            Ok(site.namespace.apply(&unit(json!({"syncPolicy": {"automated": {}}})), &[])?.status.success())
        })?;
        site.refuses(&["--suspended"], &["would undo this", &command])?;
        site.namespace.apply(&unit(json!({"suspend": true})), &[])?.success()?;
    }
    assert!(site.migrate(&[])?.contains(&format!("flux resume helmrelease shop -n {namespace}")));
    site.namespace
        .kubectl(&["patch", "helmrelease/shop", "--type=merge", "-p", r#"{"spec":{"suspend":false}}"#])?
        .success()?;
    exits(COULD_NOT_RUN, &site.command(&["migrate", "--abort"])?)?.saying("flux suspend helmrelease").map(drop)
}
