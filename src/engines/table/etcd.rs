use super::prelude::*;

pub(super) static ENGINE: Engine = Engine {
    id: "etcd",
    title: "etcd",
    names: &["etcd"],
    programs: &["etcd"],
    layouts: &[
        Layout { images: &["coreos/etcd", "etcd-development/etcd", "library/etcd"], user: Some(0), ..ANY },
        // Its script overwrites ETCD_DATA_DIR.
        Layout { images: &["bitnami/etcd"], variables: &[], directory: "/bitnami/etcd/data", user: Some(1001), ..ANY },
    ],
    compatibility: Some(Compatibility {
        oldest: v("3"),
        newest: v("3.7"),
        up: Up::Stops(&[
            stop("3.1").advised(),
            stop("3.2").advised(),
            stop("3.3").advised(),
            stop("3.4").advised(),
            stop("3.5.32").advised(),
            stop("3.6.11").advised(),
        ]),
        preparation: "Before each upgrade, run etcdctl snapshot save, and check that every member runs the same version.",
        transfer: "Restore a snapshot that was taken under that version.",
        ..Compatibility::DEFAULTS
    }),
    keeps_hostnames: |_| true,
    votes: |_| true,
    sources: "etcd's pages on upgrading to each version; its Dockerfile, which sets no directory; bitnami/containers.",
    ..Engine::DEFAULTS
};

const ANY: Layout = Layout {
    flags: &["--data-dir"],
    variables: &["ETCD_DATA_DIR"],
    configuration: &["/etc/etcd", "/opt/bitnami/etcd/conf"],
    ..Layout::DEFAULTS
};
