//! Runs a Job to its end, and deletes it.

use std::{fmt, time::Duration};

use serde::{Deserialize, Serialize};
use serde_json::json;
use statewarden::{
    Kind, Object,
    internals::{Json, Pod, prose},
};

use super::{Action, DONE, Permission, is_false};
use crate::migration::{
    Halt, Log, Next, Wait, Write, job,
    view::{NamespaceView, own_labels, runs},
};

pub(super) const PERMISSIONS: [Permission; 2] = [("get create delete", Kind::Job), ("list", Kind::Pod)];

/// The exit codes of a container that was killed or told to stop, which another try may get past.
const KILLED: [i64; 2] = [137, 143];
/// A healthy cluster has placed a pod by then, unless it is making a volume or a node for it.
const TIME_TO_START: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::migration) struct Job {
    pub name: String,
    /// Without its scripts.
    pub pod: Json,
    /// Once it has, it never runs again: pods may have written to the new volume since.
    #[serde(default, skip_serializing_if = "is_false")]
    pub has_succeeded: bool,
    /// What its containers said at their end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    report: Option<String>,
    /// Whether this run has seen it at work. A user who resumes asks for another try of one that is not.
    #[serde(skip)]
    is_watched: bool,
}

impl Job {
    pub fn new(name: String, pod: Json) -> Self {
        Self { name, pod, has_succeeded: false, report: None, is_watched: false }
    }

    /// `task` says what it does, such as "the copy of PVC data". If it has to be created, `pod` is what it runs.
    pub fn next(&mut self, task: &str, pod: &Json, view: NamespaceView) -> Result<Next, Halt> {
        let Some(live) = view.find(Kind::Job, &self.name)? else {
            return if self.has_succeeded { Ok(Next::Done(self.report.clone())) } else { self.create(pod, view) };
        };
        if live.is_terminating() {
            return Ok(Next::wait(format!("Job {} to go", self.name)));
        }
        let mut pods = view.list(Kind::Pod)?.to_vec();
        pods.retain(|pod| runs(&live, pod) && !pod.is_terminating());
        if self.has_succeeded || live.condition("Complete")["status"] == "True" {
            let said: Vec<_> =
                pods.iter().filter(|pod| pod.at("status.phase") == "Succeeded").flat_map(last_words).collect();
            (self.has_succeeded, self.report) = (true, (!said.is_empty()).then(|| said.join("\n")));
            return Ok(Next::Write(Write::delete(&live)));
        }
        let (failure, logs) = (failure(&live, &pods), pods.iter().flat_map(running_containers).collect::<Vec<_>>());
        let is_at_work =
            !logs.is_empty() && pods.iter().all(|pod| pod.has_finished() || exit_codes(pod).next().is_none());
        if !self.is_watched && (failure.is_some() || !is_at_work) {
            return Ok(Next::Write(Write::delete(&live)));
        }
        self.is_watched = true;
        if let Some(failure) = failure {
            return Err(Halt(format!(
                "Job {name}, {task}, has failed:\n{failure}\nThe old volume is as it was. For the Job's whole log:\n  \
                 kubectl logs job/{name} --all-containers -n {}",
                view.namespace,
                name = self.name
            )));
        }
        Ok(Next::Wait(Wait { what: task.to_owned(), troubles: troubles(&live, &pods, view), logs }))
    }

    /// The write that creates it with this pod.
    pub fn creation(&self, pod: &Json) -> Write {
        let rules = json!([
            {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget", "status": "True"}]},
            {"action": "FailJob", "onExitCodes": {"operator": "NotIn", "values": KILLED}},
        ]);
        let job = json!({
            "apiVersion": Kind::Job.api_version(),
            "kind": Kind::Job.name(),
            "metadata": {"name": self.name, "labels": own_labels()},
            "spec": {"backoffLimit": 3, "podFailurePolicy": {"rules": rules}, "template": template(pod)},
        });
        Write::create(&Object::of_kind(Kind::Job, Json::from(&job)))
    }

    /// Pod Security judges only the pod, so that is tried out too.
    pub fn creation_of_pod(&self) -> Write {
        let pod =
            template(&self.pod).with("apiVersion", "v1").with("kind", "Pod").with("metadata.name", self.name.as_str());
        Write::create(&Object::of_kind(Kind::Pod, pod))
    }

    /// The pod of a Job that was deleted may still be writing.
    fn create(&mut self, pod: &Json, view: NamespaceView) -> Result<Next, Halt> {
        let mut left = view.list(Kind::Pod)?.to_vec();
        left.retain(|pod| pod.label("job-name") == self.name.as_str() && !pod.has_finished());
        if !left.is_empty() {
            return Ok(view.awaiting_stop(&left, format!("the last pod of Job {} to stop", self.name)));
        }
        self.is_watched = true;
        Ok(Next::Write(self.creation(pod)))
    }
}

/// A mesh's sidecar would keep the Job from ending.
fn template(pod: &Json) -> Json {
    let labels = own_labels().merged(&Json::map([("sidecar.istio.io/inject", "false".into())]));
    let metadata = json!({"labels": labels, "annotations": {"linkerd.io/inject": "disabled"}});
    Json::map([("metadata", Json::from(&metadata)), ("spec", job::with_scripts(pod))])
}

fn statuses(pod: &Object) -> impl Iterator<Item = &Json> {
    ["status.initContainerStatuses", "status.containerStatuses"].into_iter().flat_map(|list| pod.at(list).items())
}

/// Those of the containers that have not ended well.
fn exit_codes(pod: &Object) -> impl Iterator<Item = i64> {
    statuses(pod).filter_map(|status| status.at("state.terminated.exitCode").int()).filter(|code| *code != 0)
}

fn running_containers(pod: &Object) -> impl Iterator<Item = Log> {
    statuses(pod).filter(|status| status.at("state.running").is_map()).map(|status| Log {
        namespace: pod.namespace().to_owned(),
        pod: pod.name().to_owned(),
        container: status["name"].text().unwrap_or_default().to_owned(),
    })
}

/// Each line that a script has left at its end, or else that its log ends with.
fn last_words(pod: &Object) -> impl Iterator<Item = &str> {
    let messages = statuses(pod).filter_map(|status| status.at("state.terminated.message").text());
    messages.flat_map(str::lines).filter(|line| !line.starts_with("progress "))
}

/// A container that has failed may leave the other waiting for it, so the Job's own verdict would never come.
fn failure(job: &Object, pods: &[Object]) -> Option<String> {
    let error = |pod: &Object| {
        exit_codes(pod)
            .find(|code| !KILLED.contains(code))
            .filter(|_| pod.condition("DisruptionTarget")["status"] != "True")
    };
    let lines = match pods.iter().find_map(|pod| Some((pod, error(pod)?))) {
        Some((pod, code)) if last_words(pod).next().is_none() => vec![format!("It exited with {code}.")],
        Some((pod, _)) => last_words(pod).map(str::to_owned).collect(),
        None if job.condition("Failed")["status"] == "True" => {
            vec!["Its pod was killed again and again. See whether it runs out of memory.".to_owned()]
        }
        None => return None,
    };
    Some(lines.iter().map(|line| format!("  | {line}")).collect::<Vec<_>>().join("\n"))
}

fn troubles(job: &Object, pods: &[Object], view: NamespaceView) -> Vec<String> {
    let is_late = |object: &Object| {
        object.created().zip(view.cluster.now()).is_some_and(|(made, now)| now > made + TIME_TO_START)
    };
    let describe =
        |what: String, object: String| format!("{what} For more:\n  kubectl describe {object} -n {}", view.namespace);
    if pods.is_empty() && is_late(job) {
        return vec![describe(
            format!("Job {} has no pod: a quota or a policy may refuse it.", job.name()),
            format!("job {}", job.name()),
        )];
    }
    let trouble = |pod: &Object| {
        let cause = match (Pod(pod).failure(), Pod(pod).lack_of_node()) {
            (Some(reason), _) if reason.contains("Image") => {
                format!("{reason}. --copy-image names another image for rsync")
            }
            (Some(reason), _) => reason.to_owned(),
            (None, Some(words)) if is_late(pod) => prose::quotation(words),
            _ => return None,
        };
        Some(describe(format!("Pod {} cannot start: {cause}.", pod.name()), format!("pod {}", pod.name())))
    };
    pods.iter().filter(|pod| !pod.has_finished()).filter_map(trouble).collect()
}

/// On the way back, before the volumes that it has mounted are wanted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::migration) struct DeleteJob(pub String);

impl Action for DeleteJob {
    fn next(&mut self, view: NamespaceView) -> Result<Next, Halt> {
        let live = view.find(Kind::Job, &self.0)?.filter(|live| !live.is_terminating());
        live.map_or(DONE, |live| Ok(Next::Write(Write::delete(&live))))
    }

    fn permissions(&self) -> Vec<Permission> {
        vec![("get delete", Kind::Job)]
    }
}

impl fmt::Display for DeleteJob {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Delete Job {}", self.0)
    }
}
