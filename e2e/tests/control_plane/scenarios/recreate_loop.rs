//! An operator that answers every refused update by deleting its StatefulSet, pods and all.

use anyhow::{Result, ensure};
use rstest::rstest;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{Api, Namespace, Reply, Resource, is_terminating, wait_until};

use super::Policies::{self, Bundled, Off, Split};
use super::observe::{event, live_uids, only_pod, rolled_out, uid};

/// Does what prometheus-operator does, under a service account of its own.
struct Operator<'a> {
    namespace: &'a Namespace<'a>,
    api: Api,
    /// Stands for the custom resource that owns the set.
    owner: Value,
}

enum Reconciled {
    Recreated,
    DeleteRefused(Reply),
}

impl<'a> Operator<'a> {
    /// Starts with a set whose claim template carries the label `shape: 1`.
    fn start(namespace: &'a Namespace<'a>) -> Result<Self> {
        let api = namespace.plane().service_account(namespace.name(), "operator")?.api;
        let subject = format!("--serviceaccount={}:operator", namespace.name());
        namespace.kubectl(&["create", "role", "operator", "--verb=*", "--resource=statefulsets.apps"])?.success()?;
        namespace.kubectl(&["create", "rolebinding", "operator", "--role=operator", &subject])?.success()?;
        wait_until("the operator's role", || Ok(api.list(&Resource::STATEFUL_SETS.path(namespace.name())).is_ok()))?;

        let owner = json!({"metadata": {"name": "metrics"}});
        let owner = namespace.api().create(&Resource::CONFIG_MAPS.path(namespace.name()), &owner)?;
        let operator = Self { namespace, api, owner };
        operator.create(1)?;
        Ok(operator)
    }

    /// Tries to change the claim template's label, and recreates the set if the API server itself calls that invalid.
    fn reconcile(&self, shape: usize) -> Result<Reconciled> {
        let path = Resource::STATEFUL_SETS.object(self.namespace.name(), "metrics");
        let update = self.api.send("PATCH", &path, &self.wanted(shape))?;
        ensure!(update.code == 422 && update.body["reason"] == "Invalid", "not the server's own refusal: {update:?}");

        let deletion = self.api.send("DELETE", &path, &json!({"propagationPolicy": "Foreground"}))?;
        if !deletion.is_success() {
            return Ok(Reconciled::DeleteRefused(deletion));
        }
        self.namespace.wait_until_gone(Resource::STATEFUL_SETS, "metrics")?;
        self.create(shape)?;
        Ok(Reconciled::Recreated)
    }

    fn create(&self, shape: usize) -> Result<()> {
        let set = self.api.create(&Resource::STATEFUL_SETS.path(self.namespace.name()), &self.wanted(shape))?;
        rolled_out(self.namespace, Resource::STATEFUL_SETS, "metrics")?;
        // The policy counts sets by their Events, which the controller records in the background.
        let is_its_own =
            |event: &Value| event["reason"] == "SuccessfulCreate" && event["involvedObject"]["uid"] == uid(&set);
        event(self.namespace, "the new set's event", is_its_own).map(drop)
    }

    fn wanted(&self, shape: usize) -> Value {
        let labels = json!({"app": "metrics"});
        let owner = json!({
            "apiVersion": "v1", "kind": "ConfigMap", "name": "metrics", "uid": uid(&self.owner), "controller": true,
        });
        json!({
            "metadata": {"name": "metrics", "ownerReferences": [owner]},
            "spec": {
                "selector": {"matchLabels": labels},
                "template": {
                    "metadata": {"labels": labels},
                    "spec": {"containers": [{"name": "metrics", "image": "registry.example.com/metrics:1"}]},
                },
                "volumeClaimTemplates": [{
                    "metadata": {"name": "data", "labels": {"shape": shape.to_string()}},
                    "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}},
                }],
            },
        })
    }

    /// Wants something else at every turn. Returns how many sets there have been, and the refusal that ended it.
    fn run_away(&self, most_sets: usize) -> Result<(usize, Option<Reply>)> {
        for sets in 1..most_sets {
            if let Reconciled::DeleteRefused(refusal) = self.reconcile(sets + 1)? {
                return Ok((sets, Some(refusal)));
            }
        }
        Ok((most_sets, None))
    }
}

#[test]
fn without_the_policy_the_loop_goes_on_and_takes_the_pod_each_time() -> Result<()> {
    let namespace = Off.namespace("loop")?;
    let operator = Operator::start(&namespace)?;
    assert!(matches!(operator.run_away(5)?, (5, None)));

    let fifth = only_pod(&namespace)?;
    assert!(matches!(operator.reconcile(6)?, Reconciled::Recreated));
    assert_ne!(uid(&only_pod(&namespace)?), uid(&fifth));
    Ok(())
}

#[rstest]
fn with_the_policy_the_loop_stops_at_the_fourth_set_and_the_pod_stays(
    #[values(Bundled, Split)] policies: Policies,
) -> Result<()> {
    let namespace = policies.namespace("loop")?;
    let operator = Operator::start(&namespace)?;
    let (sets, refusal) = operator.run_away(6)?;
    assert_eq!(sets, 4);
    assert!(refusal.is_some_and(|reply| reply.code == 400 && reply.message().contains("[recreate-loop]")));

    let pod = only_pod(&namespace)?;
    assert!(matches!(operator.reconcile(5)?, Reconciled::DeleteRefused(_)));
    assert!(!is_terminating(&namespace.get(Resource::STATEFUL_SETS, "metrics")?));
    assert_eq!(live_uids(&namespace, Resource::PODS)?, [uid(&pod)]);

    // The brake holds operators, not people.
    namespace.kubectl(&["delete", "statefulset", "metrics"])?.success()?;
    Ok(())
}

#[rstest]
fn one_deliberate_recreation_works(#[values(Off, Bundled)] policies: Policies) -> Result<()> {
    let namespace = policies.namespace("recreation")?;
    let operator = Operator::start(&namespace)?;
    assert!(matches!(operator.reconcile(2)?, Reconciled::Recreated));

    let set = namespace.get(Resource::STATEFUL_SETS, "metrics")?;
    assert_eq!(set["spec"]["volumeClaimTemplates"][0]["metadata"]["labels"]["shape"], "2");
    assert_eq!(only_pod(&namespace)?["metadata"]["ownerReferences"][0]["uid"], uid(&set));
    Ok(())
}
