//! The harness really runs a Job's containers on real file systems, and keeps to Kubernetes' rules while it does.

use std::fs;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use statewarden_e2e::containers::PostgresSpec;
use statewarden_e2e::control_plane::{
    ControlPlane, DISK_CLASS, LOCAL_DISK_CLASS, Namespace, Resource, items, name_of, text, wait_for, wait_until,
};

/// A namespace with the claim `data`, and the name of its volume.
fn site(size: &str) -> Result<Option<(Namespace<'static>, String)>> {
    let plane = ControlPlane::shared()?;
    if !plane.has_disks_or_skip(std::thread::current().name().unwrap_or_default())? {
        return Ok(None);
    }
    let namespace = plane.namespace("containers")?;
    let claim = json!({"metadata": {"name": "data"}, "spec": claim_spec(DISK_CLASS, size)});
    plane.api().create(&Resource::CLAIMS.path(namespace.name()), &claim)?;
    let claim = namespace.wait_for(Resource::CLAIMS, "data", |claim| claim["status"]["phase"] == "Bound")?;
    Ok(Some((namespace, text(&claim["spec"]["volumeName"]).to_owned())))
}

fn claim_spec(class: &str, size: &str) -> Value {
    json!({"accessModes": ["ReadWriteOnce"], "storageClassName": class, "resources": {"requests": {"storage": size}}})
}

fn container(name: &str, script: &str) -> Value {
    json!({
        "name": name,
        "image": "rsync",
        "command": ["sh", "-ec", script],
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "volumeMounts": [{"name": "data", "mountPath": "/data"}],
    })
}

fn pod_spec(script: &str) -> Value {
    let volume = json!({"name": "data", "persistentVolumeClaim": {"claimName": "data"}});
    json!({"restartPolicy": "Never", "containers": [container("main", script)], "volumes": [volume]})
}

/// Gives the name of the Job's pod.
fn start_job(namespace: &Namespace, name: &str, pod_spec: &Value) -> Result<String> {
    let job = json!({"metadata": {"name": name}, "spec": {"backoffLimit": 0, "template": {"spec": pod_spec}}});
    namespace.api().create(&Resource::JOBS.path(namespace.name()), &job)?;
    wait_for("the Job's pod", || {
        Ok(namespace.list(Resource::PODS)?.iter().map(name_of).find(|pod| pod.starts_with(name)).map(String::from))
    })
}

/// Waits until the pod's first container is in a state such as `running`, and gives its details.
fn state(namespace: &Namespace, pod: &str, state: &str) -> Result<Value> {
    let of = |pod: &Value| pod["status"]["containerStatuses"][0]["state"][state].clone();
    Ok(of(&namespace.wait_for(Resource::PODS, pod, |pod| of(pod).is_object())?))
}

#[test]
fn a_job_writes_to_its_volumes_and_its_log_can_be_read() -> Result<()> {
    let Some((namespace, volume)) = site("16Mi")? else { return Ok(()) };
    namespace.kubectl(&["create", "secret", "generic", "words", "--from-literal=WORD=hello"])?.success()?;
    let mut spec = pod_spec("cp /data/first /scratch; ls /scratch; id -G; echo '$(WORD) $$(WORD) $(OTHER)'");
    spec["initContainers"] = json!([container("init", "echo written >/data/first")]);
    spec["securityContext"] = json!({"runAsUser": 7, "runAsGroup": 8, "fsGroup": 9});
    let main = &mut spec["containers"][0];
    main["envFrom"] = json!([{"secretRef": {"name": "words"}}, {"configMapRef": {"name": "none", "optional": true}}]);
    main["volumeMounts"] = json!([main["volumeMounts"][0], {"name": "scratch", "mountPath": "/scratch"}]);
    let template = json!({"spec": claim_spec(LOCAL_DISK_CLASS, "16Mi")});
    spec["volumes"] = json!([spec["volumes"][0], {"name": "scratch", "ephemeral": {"volumeClaimTemplate": template}}]);
    let pod = start_job(&namespace, "write", &spec)?;

    assert_eq!(state(&namespace, &pod, "terminated")?["exitCode"], 0);
    let log = namespace.kubectl(&["logs", &pod, "--container=main", "--tail=3"])?.success()?.stdout;
    assert_eq!(log, "lost+found\n8 9\nhello $(WORD) $(OTHER)\n");
    assert_eq!(fs::read_to_string(namespace.plane().folder_of(&volume)?.join("first"))?, "written\n");
    namespace.wait_for(Resource::JOBS, "write", |job| job["status"]["succeeded"] == 1).map(drop)
}

#[test]
fn a_container_can_do_no_more_than_its_pod_allows() -> Result<()> {
    let Some((namespace, _)) = site("16Mi")? else { return Ok(()) };
    let mut spec = pod_spec("touch /data/file /file || chown 1 /dev/termination-log || bash");
    spec["volumes"][0]["persistentVolumeClaim"]["readOnly"] = json!(true);
    spec["containers"][0]["securityContext"] =
        json!({"readOnlyRootFilesystem": true, "capabilities": {"drop": ["CHOWN"]}});
    let ended = state(&namespace, &start_job(&namespace, "confined", &spec)?, "terminated")?;
    for refusal in ["/data/file: Read-only", " /file: Read-only", "Operation not permitted", "bash: not found"] {
        assert!(text(&ended["message"]).contains(refusal), "{ended}");
    }

    spec["securityContext"] = json!({"runAsNonRoot": true});
    let waiting = state(&namespace, &start_job(&namespace, "root", &spec)?, "waiting")?;
    assert_eq!(waiting["reason"], "CreateContainerConfigError");
    namespace.kubectl(&["delete", "job/root"])?.success()?;
    spec["containers"][0]["image"] = json!("rsync:1-missing");
    assert_eq!(state(&namespace, &start_job(&namespace, "missing", &spec)?, "waiting")?["reason"], "ImagePullBackOff");
    Ok(())
}

#[test]
fn a_volume_fills_up_grows_and_is_erased() -> Result<()> {
    let Some((namespace, volume)) = site("16Mi")? else { return Ok(()) };
    let pod = start_job(&namespace, "fill", &pod_spec("echo kept >/data/small; dd if=/dev/zero of=/data/large bs=1M"))?;
    let ended = state(&namespace, &pod, "terminated")?;
    assert!(text(&ended["message"]).contains("No space left on device"), "{ended}");
    wait_until("the failed pod's volume to be detached", || {
        let node = text(&namespace.get(Resource::PODS, &pod)?["spec"]["nodeName"]).to_owned();
        Ok(items(&namespace.api().get(&Resource::NODES.object("", &node))?["status"]["volumesAttached"]).is_empty())
    })?;

    let larger = json!({"spec": claim_spec(DISK_CLASS, "64Mi")});
    namespace.api().patch(&Resource::CLAIMS.object(namespace.name(), "data"), &larger)?;
    namespace.wait_for(Resource::CLAIMS, "data", |claim| claim["status"]["capacity"]["storage"] == "64Mi")?;
    let folder = namespace.plane().folder_of(&volume)?;
    fs::write(folder.join("more"), vec![1; 32 << 20])?;
    assert_eq!(fs::read_to_string(folder.join("small"))?, "kept\n");

    namespace.kubectl(&["delete", "job/fill", "pvc/data"])?.success()?;
    wait_until("the disk to be erased", || Ok(!folder.exists()))
}

#[test]
fn a_pod_can_be_paused_killed_and_deleted() -> Result<()> {
    let Some((namespace, volume)) = site("16Mi")? else { return Ok(()) };
    let ticks = namespace.plane().folder_of(&volume)?.join("ticks");
    let count = || fs::metadata(&ticks).map_or(0, |file| file.len());
    let spec = pod_spec("while :; do echo >>/data/ticks; usleep 1000; done & wait");
    start_job(&namespace, "killed", &spec)?;
    let pod = namespace.pause_when(|| Ok(count() > 0))?;
    state(&namespace, &pod, "running")?;
    let paused_at = count();
    namespace.kubectl(&["logs", &pod])?.success()?;
    assert_eq!(count(), paused_at);
    namespace.resume_pod(&pod)?;
    namespace.pause_when(|| Ok(count() > paused_at))?;
    namespace.kill_pod(&pod)?;
    assert_eq!(state(&namespace, &pod, "terminated")?["exitCode"], 137);

    let pod = start_job(&namespace, "deleted", &spec)?;
    state(&namespace, &pod, "running")?;
    namespace.kubectl(&["delete", "pod", &pod])?.success()?;
    let deleted_at = count();
    namespace.wait_for(Resource::JOBS, "deleted", |job| job["status"]["failed"] == 1)?;
    assert_eq!(count(), deleted_at);
    Ok(())
}

#[rstest::rstest]
#[case("postgres:13", "/var/lib/postgresql/data", "13|1")]
#[case("docker.io/library/postgres:18.1-lean", "/var/lib/postgresql", "18|0")]
#[case("bitnamilegacy/postgresql:16", "/bitnami/postgresql", "16|1")]
fn postgresql_answers_and_recovers(#[case] image: &str, #[case] mount_path: &str, #[case] facts: &str) -> Result<()> {
    let Some((namespace, volume)) = site("256Mi")? else { return Ok(()) };
    let env = &[("POSTGRES_PASSWORD", "secret")];
    let fs_group = image.starts_with("bitnami").then_some(1001);
    let spec = PostgresSpec { image, mount_path, sub_path: "db", env, fs_group, run_as_user: None };
    let server = namespace.plane().start_postgres(&volume, &spec)?;
    server.sql(
        "postgres",
        "set timezone = 'Europe/Paris';
         create table facts as select current_setting('server_version_num')::int / 10000, count(*)
         from pg_available_extensions where name = 'hstore'",
    )?;
    server.kill()?;

    let server = namespace.plane().start_postgres(&volume, &spec)?;
    assert_eq!(server.sql_as("postgres", "secret", "postgres", "table facts")?, facts);
    let refusal = server.sql_as("postgres", "wrong", "postgres", "").err().context("a wrong password passed")?;
    assert!(refusal.to_string().contains("password authentication failed"), "{refusal}");
    server.stop()
}
