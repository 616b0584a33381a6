use serde_json::json;
use statewarden_manifests::{Location, Source, locate};

use crate::{HEAD, finding_at, manifests};

/// Where `path` is in the last object of `text`.
fn location(text: &str, path: &str) -> Location {
    let set = manifests(text);
    locate(vec![finding_at(set.objects().last().unwrap(), path)], &[&set]).remove(0).location.unwrap()
}

/// The line, the column and the highlighted text.
fn place(text: &str, path: &str) -> (usize, usize, String) {
    let Location { line, column, excerpt, .. } = location(text, path);
    (line, column, excerpt.map(|excerpt| excerpt.text[excerpt.highlight].to_owned()).unwrap())
}

const WIDGET: &str = "\
apiVersion: example.com/v1
kind: Widget
metadata: {name: w}
base: &base {size: 1}
spec:
  type: Old
  type: New # the last wins
  accessModes:
    - one
    - id: [é, three]
  empty:
  copy: *base
  merged:
    own: 1
    <<: *base
";

#[test]
fn a_field_is_found_where_it_is_written_or_at_its_nearest_ancestor() {
    let cases = [
        ("spec.type", 7, 3, "type: New"),
        ("spec.accessModes", 8, 3, "accessModes"),
        ("spec.accessModes.0", 9, 7, "one"),
        ("spec.accessModes.1.id.1", 10, 15, "three"),
        ("spec.accessModes.7", 8, 3, "accessModes"),
        ("spec.empty.deeper", 11, 3, "empty:"),
        ("spec.copy.size", 12, 3, "copy: *base"),
        ("spec.merged.size", 15, 5, "<<: *base"),
        ("spec.absent.deeper", 5, 1, "spec"),
        ("absent", 1, 1, "apiVersion: example.com/v1"),
    ];
    for text in [WIDGET.to_owned(), WIDGET.replace('\n', "\r\n"), format!("\u{feff}{WIDGET}")] {
        for (path, line, column, highlighted) in cases {
            assert_eq!(place(&text, path), (line, column, highlighted.to_owned()), "{path}");
        }
    }
}

#[test]
fn lines_count_from_the_top_of_the_file() {
    let list = format!("{HEAD}---\nkind: List\nitems:\n- apiVersion: v1\n  kind: Pod\n  metadata:\n    name: p\n");
    assert_eq!(place(&list, "metadata.name"), (10, 5, "name: p".into()));
    let stream = "{\"a\": 1}\n{\n\t\"apiVersion\": \"v1\",\n\t\"kind\": \"Pod\", \"metadata\": {\"name\": \"p\"}\n}";
    assert_eq!(place(stream, "kind"), (4, 2, "\"kind\": \"Pod\"".into()));
}

#[test]
fn helms_template_is_named_for_its_own_document_only() {
    let rendered = format!("---\r\n# Source: shop/templates/w.yaml\r\n# a licence\r\n{HEAD}");
    assert_eq!(location(&rendered, "kind").template.as_deref(), Some("shop/templates/w.yaml"));
    assert_eq!(location(&format!("{rendered}---\n{}", HEAD.replace("w}", "x}")), "kind").template, None);
}

#[test]
fn a_line_that_could_hold_a_secret_is_withheld() {
    let secret = r#"{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "data": {"k": "aHVudGVyMg=="}}"#;
    let cases = [
        ("apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n".to_owned(), "metadata.name"),
        (format!("{HEAD}env:\n- name: PASSWORD\n  value: hunter2\n"), "env.0.value"),
        (format!("{HEAD}env:\n- {{name: PASSWORD, value: hunter2}}\n"), "env.0.name"),
        (format!("{HEAD}spec: {{replicas: 2, env: [{{name: PASSWORD, value: hunter2}}]}}\n"), "spec.replicas"),
        (format!("{HEAD}spec: {{env: [{{value:\n  hunter2}}], replicas: 2}}\n"), "spec.replicas"),
        (
            format!("{HEAD}spec:\n  metadata:\n    annotations:\n      token: hunter2\n"),
            "spec.metadata.annotations.token",
        ),
        (format!("{HEAD}spec: {{replicas: 2, neverHeardOf: hunter2}}\n"), "spec.replicas"),
        (format!("{HEAD}env:\n- name: PASSWORD\n  value: &hunter2\n"), "env.0.value"),
        (format!("{HEAD}env:\n- name: PASSWORD\n  value: !hunter2\n"), "env.0.value"),
        (format!("{HEAD}env:\n- {{name: PASSWORD, value: &hunter2 }}\n"), "env.0.name"),
        (format!("{HEAD}args:\n- &hunter2\n- b\n"), "args.0"),
        (format!("{HEAD}args:\n- --password=hunter2\n"), "args.0"),
        (format!(r#"{secret} {{"apiVersion": "v1", "kind": "Pod", "metadata": {{"name": "p"}}}}"#), "kind"),
    ];
    for (text, path) in cases {
        assert_eq!(location(&text, path).excerpt, None, "{text}");
    }
    assert_eq!(place(&format!("{HEAD}env:\n- name: PASSWORD\n  value: hunter2\n"), "env.0.name").2, "name: PASSWORD");
}

#[test]
fn a_comment_and_a_neighbour_are_left_off_the_line() {
    let shown = |text: &str, path| location(text, path).excerpt.unwrap().text;
    assert_eq!(
        shown(&format!("{HEAD}spec:\n  image: 'a#b'  # the password is hunter2\n"), "spec.image"),
        "  image: 'a#b'"
    );
    assert_eq!(shown(&format!("{HEAD}spec: # hunter2\n  replicas: 1\n"), "spec"), "spec:");
    let pod = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}}"#;
    assert_eq!(shown(&format!(r#"{pod} {{"password": "hunter2"}}"#), "kind"), pod);
}

#[test]
fn a_removed_object_is_found_in_the_old_render_and_a_live_one_nowhere() {
    let new = manifests(HEAD);
    let old = Source::parse("old.yaml", format!("{HEAD}---\n{}", HEAD.replace("w}", "gone}")), "shop").into();
    let live = manifests(&HEAD.replace("w}", "live}"));
    let inputs = [&new, &old];
    let findings = old.objects().iter().chain(live.objects()).map(|object| finding_at(object, "kind")).collect();
    let json = serde_json::to_value(locate(findings, &inputs)).unwrap();
    let places: Vec<_> =
        json.as_array().unwrap().iter().map(|it| json!([it["name"], it["file"], it["line"]])).collect();
    assert_eq!(places, [json!(["w", "in.yaml", 2]), json!(["gone", "old.yaml", 6]), json!(["live", null, null])]);
}
