//! Outside text as literals and comments.

use std::fmt::Write;

/// A double-quoted literal that means `text` in JSON and in all four languages.
pub fn quoted(text: &str) -> String {
    let mut literal = String::with_capacity(text.len() + 2);
    literal.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => literal.extend(['\\', c]),
            c if is_unprintable(c) => _ = write!(literal, "\\u{:04x}", u32::from(c)),
            c => literal.push(c),
        }
    }
    literal.push('"');
    literal
}

/// A description's lines, without the characters that a compiler rejects or takes for the end of a comment.
pub fn comment_lines(description: &str) -> impl Iterator<Item = String> {
    description.trim().lines().map(|line| line.replace(is_unprintable, " ").trim_end().to_owned())
}

/// A comment whose every line starts with `marker` and ends with a newline.
pub fn line_comment(marker: &str, description: &str) -> String {
    comment_lines(description)
        .flat_map(|line| [format!("{marker} {line}").trim_end().to_owned(), "\n".into()])
        .collect()
}

/// Control characters, line separators, the byte order mark, direction overrides and non-characters.
fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_reads_back_as_its_text() {
        let text = "a\"b\\c\n\u{0}\u{85}\u{2028}\u{feff}é😀";
        assert_eq!(serde_json::from_str::<String>(&quoted(text)).unwrap(), text);
        assert!(!quoted(text).contains(is_unprintable));
    }

    #[test]
    fn no_line_escapes_its_comment() {
        assert_eq!(line_comment("//", "a\r\n\nb\rc\u{2028}d\n"), "// a\n//\n// b c d\n");
    }
}
