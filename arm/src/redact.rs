//! Removes secrets from text that will be shown.

use percent_encoding::utf8_percent_encode;

use crate::request::COMPONENT;

const MASK: &str = "[secret]";
/// Shorter texts occur by chance inside other words.
pub(crate) const DISTINCTIVE_LENGTH: usize = 8;

/// Masks each secret, also where it was quoted as JSON or encoded for a URL.
pub(crate) fn redact<'a>(text: &str, secrets: impl Iterator<Item = &'a str>) -> String {
    let mut hidden = vec![false; text.len()];
    for secret in secrets.map(str::trim).filter(|secret| !secret.is_empty()) {
        let escaped = json_escaped(secret);
        let encoded = utf8_percent_encode(secret, COMPONENT).to_string();
        for form in [secret, &escaped, &json_escaped(&escaped), &encoded] {
            for (start, _) in text.match_indices(form) {
                let end = start + form.len();
                let inside_word =
                    text[..start].ends_with(char::is_alphanumeric) || text[end..].starts_with(char::is_alphanumeric);
                if secret.len() >= DISTINCTIVE_LENGTH || !inside_word {
                    hidden[start..end].fill(true);
                }
            }
        }
    }
    let mut shown = String::with_capacity(text.len());
    for (index, character) in text.char_indices() {
        if !hidden[index] {
            shown.push(character);
        } else if index == 0 || !hidden[index - 1] {
            shown.push_str(MASK);
        }
    }
    shown
}

fn json_escaped(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

#[cfg(test)]
mod tests {
    use super::redact;

    #[test]
    fn masks_every_spelling_and_overlap() {
        let secrets = ["pa\"ss wörd", "abcdefgh12", "gh12345678", "pin", ""];
        let text = r#"pa"ss wörd, pa\"ss wörd, pa%22ss%20w%C3%B6rd, xabcdefgh12345678x, 'pin' spinning"#;
        assert_eq!(redact(text, secrets.into_iter()), "[secret], [secret], [secret], x[secret]x, '[secret]' spinning");
    }
}
