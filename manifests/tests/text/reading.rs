use serde_json::json;
use statewarden_manifests::{Manifests, Source};

use crate::{HEAD, errors, manifests, source, values};

const A: &str = "apiVersion: v1\nkind: Service\nmetadata:\n  name: a\n";
const B: &str = "apiVersion: v1\nkind: Service\nmetadata:\n  name: b\n";
const A_JSON: &str = r#"{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "a"}}"#;
const B_JSON: &str = r#"{"apiVersion":"v1","kind":"Service","metadata":{"name":"b"}}"#;

#[test]
fn every_way_to_write_two_objects_gives_the_same_two() {
    let clean = format!("{A}---\n{B}");
    let helm = format!("---\n# Source: c/templates/a.yaml\n{A}---\n# Source: c/templates/b.yaml\n{B}");
    let forms = [
        ("empty documents", format!("---\n---\n# nothing\n---\n{A}---\nnull\n--- # b\n{B}---\n\n")),
        ("no final line end", clean.trim_end().to_owned()),
        ("CRLF", clean.replace('\n', "\r\n")),
        ("CR", clean.replace('\n', "\r")),
        ("a byte-order mark", format!("\u{feff}{clean}")),
        ("joined files with marks", format!("\u{feff}---\n{A}\u{feff}---\n\u{feff}{B}")),
        ("end markers", format!("%YAML 1.1\n---\n{A}...\n---\n{B}...\n")),
        ("an indented document", format!("  {}\n---\n{B}", A.replace('\n', "\n  "))),
        ("helm get manifest", helm.clone()),
        ("Helm's banner", format!("Pulled: registry.example.com/charts/c:1.0.0\nDigest: sha256:0a1b\n{helm}")),
        (
            "a Helm dry run",
            format!("NAME: app\nHOOKS:\nMANIFEST:\n{helm}\nNOTES:\nRun this: then: that\n-----\n* done\n"),
        ),
        ("a JSON stream", format!("{A_JSON}\n{B_JSON}\n")),
        ("a JSON stream on one line", format!("{A_JSON}{B_JSON}")),
        ("a JSON array", format!("[{A_JSON},\n\t{B_JSON}]")),
        ("JSON between separators", format!("--- {A_JSON}\n---\n{B_JSON}")),
        (
            "a List",
            format!("apiVersion: v1\nitems:\n- {A_JSON}\n- {B_JSON}\nkind: List\nmetadata: {{resourceVersion: ''}}\n"),
        ),
        (
            "nested Lists",
            format!("kind: List\nitems: [{A_JSON}, {{kind: List, items: [{B_JSON}]}}, {{kind: List, items: }}]"),
        ),
        (
            "a typed list",
            "apiVersion: v1\nkind: ServiceList\nitems: [{metadata: {name: a}}, {metadata: {name: b}}]".into(),
        ),
        ("a repeated object", format!("{clean}---\n{A}")),
    ];
    let expected = ["a", "b"]
        .map(|name| json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": name, "namespace": "shop"}}));
    for (form, text) in forms {
        assert_eq!(errors(&text), [""; 0], "{form}");
        assert_eq!(values(&text), expected, "{form}");
    }
}

/// The expected values are what `kubectl label --local -o json` prints.
#[test]
fn values_are_what_kubectl_makes_of_them() {
    let cases = [
        (
            "[yes, 'yes', off, 0644, \"0644\", !!str 1, !!int '3', !custom 12]",
            json!([true, "yes", false, 420, "0644", "1", 3, "12"]),
        ),
        ("{y: 1, 010: 2, 'n': 3}", json!({"true": 1, "8": 2, "n": 3})),
        ("{a: {x: 1}, a: {z: 2}}", json!({"a": {"z": 2}})),
        ("{a: , b: ~, c: ''}", json!({"a": null, "b": null, "c": ""})),
        ("[&a {p: 1, q: 1}, {<<: *a, p: 2}]", json!([{"p": 1, "q": 1}, {"p": 2, "q": 1}])),
        ("[&a {p: 1}, {p: 2, <<: *a}]", json!([{"p": 1}, {"p": 1}])),
        ("[&a {p: 1}, &b {p: 2, q: 2}, {<<: [*a, *b]}]", json!([{"p": 1}, {"p": 2, "q": 2}, {"p": 1, "q": 2}])),
        ("{managedFields: [{'f:a': {}, b: 0x10}]}", json!({"managedFields": [{"f:a": {}, "b": 16}]})),
        ("{'<<': 1}", json!({"<<": 1})),
        ("|\n  ---\n  text\n", json!("---\ntext\n")),
        ("\"folded\nat column zero\"", json!("folded at column zero")),
        ("[\n1,\n2\n]", json!([1, 2])),
        ("[kubectl, apply, -f, -]", json!(["kubectl", "apply", "-f", "-"])),
        ("[\"a\"]#comment", json!(["a"])),
        ("[\n\t1,\n\t2]", json!([1, 2])),
        ("[-, &a !!str 1, *a, &a {b: }, *a, !!int '2']", json!(["-", "1", "1", {"b": null}, {"b": null}, 2])),
    ];
    for (text, expected) in cases {
        assert_eq!(values(&format!("{HEAD}spec: {text}"))[0]["spec"], expected, "{text}");
    }
}

#[test]
fn json_may_hold_what_yaml_may_not() {
    let text = A_JSON.replacen('{', "{\"note\": \"\\ud83d\\ude00 \\/ \u{7f}\u{85}\u{9b}\u{ffff}\", ", 1);
    assert_eq!(values(&text)[0]["note"], "😀 / \u{7f}\u{85}\u{9b}\u{ffff}");
}

#[test]
fn a_custom_resource_may_share_a_kinds_name() {
    assert_eq!(manifests(&A.replace("v1", "serving.knative.dev/v1")).objects()[0].kind(), None);
}

#[test]
fn an_object_may_take_its_type_from_a_merge_key() {
    let text = "kind: List\nitems:\n- &a {apiVersion: v1, kind: Service, metadata: {name: a}}\n- <<: *a\n  metadata: {name: b}\n";
    assert_eq!(values(text), values(&format!("{A}---\n{B}")));
}

#[test]
fn old_versions_generated_names_and_own_namespaces_are_kept() {
    let text = "{apiVersion: extensions/v1beta1, kind: Deployment, metadata: {name: a, namespace: own}}\n---\n\
                {apiVersion: batch/v1, kind: Job, metadata: {generateName: b-}}\n---\n\
                {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: c}}";
    let ids: Vec<_> = manifests(text).objects().iter().map(|object| object.id().to_string()).collect();
    assert_eq!(ids, ["Deployment own/a", "Job shop/b-", "StorageClass c"]);
}

#[test]
fn of_two_objects_with_one_name_the_later_wins_and_the_earlier_is_named() {
    let first = Source::parse("dev.yaml", format!("{B}---\n{A}spec: {{type: NodePort}}"), "shop");
    let second = Source::parse("prod.yaml", format!("\n{A}spec: {{type: LoadBalancer}}\n---\n{B}"), "shop");
    let set = Manifests::from_iter([first, second]);
    assert_eq!(set.objects().len(), 2);
    assert_eq!(set.objects()[1].to_value()["spec"]["type"], "LoadBalancer");
    let overridden: Vec<_> = set.overridden().iter().map(ToString::to_string).collect();
    assert_eq!(
        overridden,
        ["dev.yaml:6:1: Service shop/a is given again at prod.yaml:2, and only that one is checked"]
    );
}

#[test]
fn a_broken_document_names_its_line_and_hides_no_other() {
    let source = source(&format!("{A}---\nkind: Service\nmetadata:\n\tname: x\n---\n{B}"));
    assert_eq!(source.objects().len(), 2);
    let [error] = source.errors() else { panic!("{:?}", source.errors()) };
    assert_eq!(error.line, Some(8));
    assert!(error.message.contains("tab"), "{error}");
}

#[test]
fn a_malformed_object_names_its_line_and_cause() {
    let cases = [
        ("kind: Service\nmetadata: {name: a}", "1:1: this object has no apiVersion"),
        ("\napiVersion: v1\nKind: Service\nmetadata: {name: a}", "2:1: this object has no kind"),
        ("apiVersion: v1\nkind: Service\nmetadata:\n  labels: {}", "3:1: metadata.name is missing"),
        ("apiVersion: apps/v1beta2\nkind: Deployment\nmetadata: {}", "3:1: metadata.name is missing"),
        (
            "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: é}\nspec: {é: 1, replicas: two}",
            "4:14: spec.replicas must be a whole number",
        ),
        ("? [a]\n: b", "1:3: a key must be a string, not a mapping or a list"),
        ("a: [-]\nb: c: d", "2:5: invalid YAML: mapping values are not allowed in this context"),
        (
            "apiVersion: v1\nkind: Deployment\nmetadata: {name: a}",
            "2:1: v1 has no kind Deployment; did you mean Deployment in apps/v1?",
        ),
        (
            "apiVersion: v1\nkind: service\nmetadata: {name: a}",
            "2:1: v1 has no kind service; did you mean Service in v1?",
        ),
        (
            "apiVersion: v1\nkind: Pod.\nmetadata: {name: a}",
            "2:1: \"Pod.\" cannot be a kind, which has only ASCII letters and digits",
        ),
        ("a: &a [*a]", "1:8: this alias is inside the anchor that it refers to"),
        ("<<: 1", "1:1: `<<` takes a mapping or a list of mappings"),
    ];
    for (text, expected) in cases {
        assert_eq!(errors(text), [format!("in.yaml:{expected}")]);
    }
}

#[test]
fn an_error_never_quotes_a_password_that_lacks_its_quotes() {
    let starts = ["*", "!a!", "!<", "&a &", "%", "@", "`", "|", ">", "{", "[}", ",", "\"\\", "'", "\u{1}"];
    // Only the second parser gets past this list.
    for lead in ["", "args: [-f, -]\n"] {
        for start in starts {
            let text = format!(
                "apiVersion: v1\nkind: Secret\nmetadata: {{name: s}}\n{lead}stringData:\n  a: {start}qz7, *qz7\n"
            );
            let errors = errors(&text).concat();
            let quoted = format!("{}'", start.chars().next().unwrap().escape_default());
            assert!(errors.contains("invalid YAML") && !errors.contains("qz7"), "{text}: {errors}");
            assert!(!errors.contains(&quoted) || errors.contains("expected '"), "{text}: {errors}");
        }
    }
    for text in ["kind: Secret\n  qz7", "kind: Deployment\nspec: {replicas: qz7}", "kind: Deployment\nspec: qz7"] {
        let errors = errors(&format!("apiVersion: apps/v1\nmetadata: {{name: s}}\n{text}")).concat();
        assert!(!errors.is_empty() && !errors.contains("qz7"), "{text}: {errors}");
    }
}

#[test]
fn a_truncated_json_stream_is_an_error() {
    let source = source(&format!("{A_JSON}\n{}", &B_JSON[..30]));
    assert_eq!((source.objects().len(), source.errors()[0].line), (1, Some(2)));
}

#[test]
fn other_yaml_is_told_from_a_broken_manifest() {
    let other = [
        "",
        "kind: DaemonSet\nimage: {tag: 1}\n",
        "apiVersion: v2\nname: chart\n",
        "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: [a.yaml]\n",
        "- {op: remove, path: /spec}\n",
        "{ // a comment\n \"strict\": true,, }",
        &format!("{{{{- if .Values.enabled }}}}\n{A}{{{{- end }}}}\n"),
        &format!("{A}---\n{B}  labels:\n    {{{{- include \"labels\" . | nindent 4 }}}}\n"),
    ];
    for text in other {
        assert!(source(text).is_other_yaml(), "{text}");
    }
    let manifests = [
        format!("{A} stray: indent\n"),
        format!("{A} stray: indent\nsummary: '{{{{ $labels.pod }}}} is down'\n"),
        format!("{A}summary: '{{{{ $labels.pod }}}} is down'\nspec:\n  a: 1\n b: 2\n"),
        format!("{A}data:\n  alert: |\n    {{{{ $labels.pod }}}} is down\n other: 1\n"),
        format!("{A}data:\n  alert: |\n    {{{{ $labels.pod }}}}\n    {{{{ $value }}}}\n\tother: 1\n"),
        format!("{A}data:\n  alert: pod\n    {{{{ $labels.pod }}}}\n  other: a: b\n"),
        format!("{A}data:\n  alert: \"pod\n    {{{{ $labels.pod }}}}\"\n other: 1\n"),
        format!("{A}data:\n  a: '1'\n # {{{{ off }}}}\n b: '{{{{ $value }}}}'\n"),
        A.replace("kind", "Kind"),
        A.replace("metadata", "metdata"),
        "kind: List\nitems: []".into(),
    ];
    for text in manifests {
        assert!(!source(&text).is_other_yaml(), "{text}");
    }
}

#[test]
fn an_item_of_a_typed_list_that_is_no_map_is_an_error() {
    for item in ["data", "5", "- metadata: {name: a}"] {
        let errors = errors(&format!("apiVersion: v1\nkind: PersistentVolumeClaimList\nitems:\n- {item}\n"));
        assert!(matches!(&errors[..], [only] if only.contains("apiVersion is missing")), "{item}: {errors:?}");
    }
}

#[test]
fn a_template_gets_one_error_that_says_so() {
    let claim = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata:\n  name: a\n";
    let templates = [
        format!("{{{{- if .Values.enabled }}}}\n{A}{{{{- end }}}}\n---\n{{{{- end }}}}"),
        format!("{{{{ if .Values.enabled }}}}\n{A}{{{{ end }}}}\n"),
        format!("{{{{- /*\nA licence.\n*/}}}}\n\n{A}"),
        A.replace(": a", ": {{ .Release.Name }}"),
        A.replace(": a", ": {{ .Release.Name }}-db"),
        A.replace(": a", r#": "{{ include "name" . }}""#),
        format!("{A}{{{{ include \"a\" . }}}}\n{{{{ include \"b\" . }}}}\nspec: {{}}\n"),
        format!("{A}data:\n  a: |\n{{{{ .Files.Get \"a\" | indent 4 }}}}\n"),
        format!("{A}spec: {{ports: [{{{{ .Values.port }}}}]}}\n"),
        format!("{claim}spec: {{resources: {{requests: {{storage: '{{{{ .Values.size }}}}'}}}}}}\n"),
    ];
    for text in templates {
        let errors = errors(&text);
        assert!(
            matches!(&errors[..], [only] if only.contains("a template") && only.contains("helm template")),
            "{text}{errors:?}"
        );
    }
}

#[test]
fn many_documents_keep_their_order_with_or_without_aliases() {
    let document = |number: usize| {
        let spec = if number.is_multiple_of(3) { "[&a 1, *a]" } else { "[1, 1]" };
        format!("---\n{}ports: {spec}\n", A.replace(": a", &format!(": s{number}")))
    };
    let read = values(&(0..5_000).map(document).collect::<String>());
    assert_eq!(read.len(), 5_000);
    for (number, object) in read.iter().enumerate() {
        assert_eq!((&object["metadata"]["name"], &object["ports"]), (&json!(format!("s{number}")), &json!([1, 1])));
    }
}
