//! Input that is easy to get wrong, and must not pass for healthy.

use statewarden::{Finding, Settings};
use statewarden_manifests::{Caveats, Manifests, Source, Upgrade, caveats, check, locate, parse_documents};

use crate::{errors, manifests, source};

const CLAIM: &str = "\
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 10Gi
";

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {tier: front}
  annotations: {note: text}
spec:
  replicas: 1
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels: {app: web, version: v1}
      annotations: {scrape: 'true'}
    spec:
      nodeSelector: {disk: fast}
      containers:
        - name: web
          image: web:1
          args: [serve]
          env: [{name: PORT, value: '80'}]
";

const SERVICE: &str = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {selector: {shard: a}}\n";
const CONFIG: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {port: '80'}\n";

#[track_caller]
fn edited(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "{from}");
    text.replacen(from, to, 1)
}

fn judged([new, deployed, existing]: [&str; 3]) -> (Vec<Finding>, Caveats) {
    let [new, deployed, existing] = [("new", new), ("from", deployed), ("with", existing)]
        .map(|(name, text)| Manifests::from(Source::parse(name, text, "default")));
    assert_eq!(new.errors().chain(deployed.errors()).chain(existing.errors()).next(), None);
    let mut upgrade = Upgrade::new(new.objects());
    (upgrade.deployed, upgrade.existing) = (deployed.objects(), existing.objects());
    let mut findings = check(&upgrade, &Settings::default());
    let caveats = caveats(&mut findings, &new, &deployed, &existing);
    (findings, caveats)
}

/// Each as `severity rule field: message`.
fn findings(new: &str, deployed: &str) -> Vec<String> {
    let describe = |it: &Finding| format!("{} {} {}: {}", it.severity, it.rule.id, it.field, it.message);
    judged([new, deployed, ""]).0.iter().map(describe).collect()
}

#[track_caller]
fn assert_only(found: &[String], start: &str, part: &str) {
    assert!(matches!(found, [only] if only.starts_with(start) && only.contains(part)), "{start} {part}: {found:#?}");
}

fn warnings(inputs: [&str; 3]) -> Vec<String> {
    judged(inputs).1.warnings.iter().map(ToString::to_string).collect()
}

#[test]
fn manifests_that_run_together_get_a_warning_in_each_input() {
    let both = format!("{CLAIM}{WEB}");
    assert_only(&warnings([&both, "", ""]), "new:10:1: ", "no `---`");
    assert_only(&warnings([WEB, &both, ""]), "from:10:1: ", "no `---`");
    assert_only(&warnings([WEB, "", &both]), "with:10:1: ", "no `---`");

    let kind_first = edited(WEB, "apiVersion: apps/v1\nkind: Deployment", "kind: Deployment\napiVersion: apps/v1");
    let same_kind = edited(CLAIM, "name: data", "name: logs");
    for second in [kind_first, same_kind] {
        assert_only(&warnings([&format!("{CLAIM}{second}"), "", ""]), "new:10:1: ", "no `---`");
    }
    let list =
        |item: &str| format!("apiVersion: v1\nkind: List\nitems:\n- {}\n", item.trim_end().replace('\n', "\n  "));
    assert_only(&warnings([&(list(CLAIM) + &list(WEB)), "", ""]), "new:13:1: ", "no `---`");
    assert_only(&warnings([&list(&both), "", ""]), "new:13:3: ", "no `---`");
    assert_only(&warnings([&format!("{WEB}spec: {{replicas: 2}}\n"), "", ""]), "new:23:1: ", "spec is given again");
}

#[test]
fn a_repeat_that_loses_nothing_gets_no_warning() {
    for text in [format!("apiVersion: v1\n{CLAIM}"), format!("{CLAIM}{CLAIM}"), format!("metadata:\n{CLAIM}")] {
        assert_eq!(warnings([&text, "", ""]), [""; 0], "{text}");
    }
}

#[test]
fn existing_objects_that_only_a_missing_namespace_keeps_apart_get_a_note() {
    let in_namespace = |name: &str| edited(CLAIM, "name: data", &format!("name: data\n  namespace: {name}"));
    let notes = |new: &str, existing: &str| judged([new, "", existing]).1.notes;
    let shop = in_namespace("shop");
    assert_only(&notes(CLAIM, &shop), "the existing", r#"they are in "shop", and it names no namespace"#);
    assert_only(&notes(&shop, CLAIM), "the existing", r#"it is in "shop", and they name no namespace"#);

    let class = "apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {name: fast}\nprovisioner: a\n";
    let both = format!("{shop}---\n{}", in_namespace("default"));
    for (new, existing) in [(CLAIM, CLAIM), (CLAIM, class), (CLAIM, &both), (&in_namespace("blog"), &shop)] {
        assert_eq!(notes(new, existing), [""; 0], "{new}{existing}");
    }

    let (found, _) = judged([CONFIG, CLAIM, &shop]);
    assert!(found[0].fix.commands[0].contains("default"), "{found:#?}");
    assert!(found[0].fix.advice.starts_with(r#"The commands are for "default""#), "{found:#?}");
}

/// kubectl, Helm 3 and 4 and the API server refuse each of these, and take null for an empty string.
#[test]
fn a_number_or_a_boolean_in_place_of_a_string_is_an_error() {
    let container = "spec.template.spec.containers[0]";
    let cases = [
        (WEB, "note: text", "statewarden/data-version: 17", r#"metadata.annotations["statewarden/data-version"]"#),
        (WEB, "tier: front", "tier: yes", "metadata.labels.tier"),
        (WEB, "version: v1}", "version: 1.10}", "spec.template.metadata.labels.version"),
        (WEB, "'true'", "on", "spec.template.metadata.annotations.scrape"),
        (WEB, "disk: fast", "disk: true", "spec.template.spec.nodeSelector.disk"),
        (WEB, "[serve]", "[serve, 80]", &format!("{container}.args[1]")),
        (WEB, "'80'", "80", &format!("{container}.env[0].value")),
        (WEB, "note: text", "note: {a: b}", "metadata.annotations.note"),
        (CONFIG, "'80'", "80", "data.port"),
        (SERVICE, "shard: a", "shard: 1", "spec.selector.shard"),
    ];
    for (text, from, to, field) in cases {
        let text = edited(text, from, to);
        assert_only(&findings(&text, ""), &format!("error server-refuses {field}: "), "must be a string");
    }
    for text in [WEB, CONFIG, &edited(WEB, "tier: front", "tier: null"), &edited(WEB, "'80'", "1.2.3")] {
        assert_eq!(findings(text, ""), [""; 0], "{text}");
    }
}

#[test]
fn a_number_that_is_deployed_blocks_neither_its_fix_nor_another_change() {
    let unquoted = edited(WEB, "note: text", "note: 17");
    assert_eq!(findings(WEB, &unquoted), [""; 0]);
    assert_only(&findings(&edited(&unquoted, "web:1", "web:2"), &unquoted), "warning server-refuses", "a number");
}

#[test]
fn an_action_in_quotes_makes_a_template_where_rules_read_it() {
    let cases = [
        (WEB, "web:1", r#""{{ .Values.image }}:{{ .Values.tag }}""#, 20),
        (WEB, "name: web", r#"name: "{{ .Release.Name }}-web""#, 4),
        (WEB, "tier: front", "tier: '{{ .Values.tier }}'", 5),
        (WEB, "note: text", "helm.sh/hook: '{{ $hook }}'", 6),
        (WEB, "apps/v1", "'{{ .Values.api }}'", 1),
        (CLAIM, "[ReadWriteOnce]", "['{{ .Values.mode }}']", 6),
        (CLAIM, "spec:", "spec:\n  storageClassName: '{{ .Values.class }}'", 6),
    ];
    for (text, from, to, line) in cases {
        assert_only(&errors(&edited(text, from, to)), &format!("in.yaml:{line}:"), "this is a template");
    }
}

#[test]
fn an_action_for_another_program_is_left_alone() {
    let action = r#"'{{ with secret "db" }}{{ .Data.password }}{{ end }}'"#;
    for (text, from) in [(WEB, "text"), (WEB, "'true'"), (WEB, "serve"), (WEB, "'80'"), (CONFIG, "'80'")] {
        assert_eq!(findings(&edited(text, from, action), ""), [""; 0], "{from}");
    }
}

#[test]
fn an_action_that_helm_left_in_a_render_is_a_warning_and_can_be_fixed() {
    let render = format!("# Source: web/templates/web.yaml\n{}", edited(WEB, "web:1", "'web:{{ .Values.tag }}'"));
    assert_only(&findings(&render, ""), "warning field-misspelt", "a template's action in image");
    assert_eq!(findings(WEB, &render), [""; 0]);
}

#[test]
fn an_error_points_at_the_odd_space_that_causes_it() {
    let cases = [
        (WEB.replace(' ', "\u{a0}"), "2:6", "U+00A0"),
        (WEB.replace("  ", "\u{a0} "), "", "U+00A0"),
        (edited(CLAIM, "  name", "\u{a0}\u{a0}name"), "4:1", "U+00A0"),
        (edited(WEB, "  replicas", "\u{3000}replicas"), "8:1", "U+3000"),
        (edited(WEB, "replicas: 1", "replicas:\u{202f}1"), "8:12", "U+202F"),
        (edited(CLAIM, "10Gi", "10Gi\u{200b}"), "9:20", "U+200B"),
        (edited(WEB, "apps/v1", "\u{a0}apps/v1"), "1:13", "U+00A0"),
        (format!("\u{200b}{WEB}"), "1:1", "U+200B"),
        (format!("{CLAIM}---\u{a0}\n{WEB}"), "10:4", "U+00A0"),
    ];
    for (text, place, code) in cases {
        for text in [text.replace('\n', "\r\n"), text] {
            assert_only(&errors(&text), &format!("in.yaml:{place}"), &format!("invisible space ({code})"));
        }
    }
}

#[test]
fn an_error_points_at_the_colon_that_lacks_its_space() {
    let cases = [
        ("replicas: 1", "8:11"),
        ("apiVersion: apps/v1", "1:11"),
        ("kind: Deployment", "2:5"),
        ("name: web", "4:7"),
        ("image: web:1", "20:16"),
        ("- name: web", "19:15"),
    ];
    for (entry, place) in cases {
        let text = edited(WEB, entry, &entry.replacen(": ", ":", 1));
        assert_only(&errors(&text), &format!("in.yaml:{place}: "), "a space must follow this colon");
        assert_eq!(parse_documents("in.yaml", &text).unwrap_err(), source(&text).errors()[0]);
    }
    assert_only(&errors(&edited(CLAIM, "name: data", "name:data")), "in.yaml:4:7: ", "a space must follow");
}

#[test]
fn a_markdown_fence_is_named() {
    assert_only(&errors(&format!("```yaml\n{CLAIM}```\n")), "in.yaml:1:1: ", "Markdown fence");
}

#[test]
fn a_slip_that_is_not_the_cause_is_not_blamed() {
    let text = format!("{}  bad: [\n", edited(CONFIG, "{port: '80'}", "\n  a: |\n    host:80\n    10\u{a0}km"));
    assert_only(&errors(&text), "in.yaml:", "unclosed bracket");
}

#[test]
fn a_slip_that_is_valid_yaml_is_a_warning() {
    let cases = [
        (CLAIM, "storage: 10Gi", "storage:10Gi", "spec.resources.requests", "no space after its colon"),
        (WEB, "replicas: 1", "strategy: {type:Recreate}", "spec.strategy", "no space after its colon"),
        (WEB, "      app: web", "      app:web", "spec.selector.matchLabels", "no space after its colon"),
        (WEB, "web:1", "\u{201c}web:1\u{201d}", "spec.template.spec.containers[0].image", "curly quotes"),
        (WEB, "replicas", "\u{a0}replicas", r#"spec["\u{a0}replicas"]"#, "U+00A0"),
        (WEB, "web:1", "web:1\u{200b}", "spec.template.spec.containers[0].image", "U+200B"),
    ];
    for (text, from, to, field, part) in cases {
        assert_only(&findings(&edited(text, from, to), ""), &format!("warning field-misspelt {field}: "), part);
    }
    assert_eq!(findings(&edited(WEB, "note: text", "note: 10\u{a0}km"), ""), [""; 0]);
}

#[test]
fn a_key_that_has_swallowed_a_password_is_not_shown() {
    let render = manifests(&edited(WEB, "value: '80'", "value:hunter2"));
    let located = locate(check(&Upgrade::new(render.objects()), &Settings::default()), &[&render]);
    assert_eq!(located.len(), 1);
    assert!(!format!("{located:?}").contains("hunter2"), "{located:#?}");
}

#[test]
fn a_file_that_only_leads_to_manifests_is_named() {
    let kustomization = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nmetadata: {name: a}\n";
    let cases = [
        ("replicaCount: 1\nimage: {tag: '1'}\nresources: {}\n", "values.yaml, so check what `helm template"),
        ("apiVersion: v2\nname: web\nversion: 1.0.0\n", "a Chart.yaml"),
        (kustomization, "`kustomize build"),
        ("resources: [web.yaml]\n", "`kustomize build"),
        ("releases: [{name: web}]\n", "a helmfile"),
    ];
    for (text, part) in cases {
        assert!(!source(text).has_manifests(), "{text}");
        assert_only(&[source(text).no_manifests().message], "no Kubernetes objects: ", part);
    }
    for text in ["", "Error: chart not found", "hello"] {
        assert_eq!(source(text).no_manifests().message, "no Kubernetes objects");
    }
}
