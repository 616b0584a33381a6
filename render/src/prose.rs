/// So many are named in a note.
const MOST_NAMED: usize = 20;

pub(crate) fn listed(names: &[impl AsRef<str>]) -> String {
    let shown: Vec<_> = names.iter().take(MOST_NAMED).map(AsRef::as_ref).collect();
    let others =
        if names.len() > MOST_NAMED { format!(" and {} more", names.len() - MOST_NAMED) } else { String::new() };
    shown.join(", ") + &others
}
