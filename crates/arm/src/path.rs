//! What the path of a request says.

pub(crate) fn subscription_of(path: &str) -> Option<&str> {
    values_after(path, "subscriptions").next()
}

pub(crate) fn namespace_of(path: &str) -> Option<&str> {
    values_after(path, "providers").last()
}

fn values_after<'a>(path: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    let pairs = path.split('/').zip(path.split('/').skip(1));
    pairs.filter(move |(first, _)| first.eq_ignore_ascii_case(key)).map(|(_, value)| value)
}
