//! Command lines that a shell reads back word for word, whatever the names in them hold.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shell {
    Posix,
    PowerShell,
}

impl Shell {
    /// The one that a user of this platform most likely pastes into.
    pub const USUAL: Shell = if cfg!(windows) { Shell::PowerShell } else { Shell::Posix };

    /// `word` as one argument.
    pub fn word(self, word: &str) -> String {
        // No argument can hold a NUL, and nor can a name in Azure.
        let word = word.replace('\0', "");
        match self {
            Shell::Posix => shlex::try_quote(&word).unwrap_or_default().into_owned(),
            Shell::PowerShell if is_plain_to_powershell(&word) => word,
            Shell::PowerShell => powershell_text(&word),
        }
    }

    /// `line`, with a variable that is set for it alone. A consent must not stay for the next command.
    pub fn with_variable(self, name: &str, value: &str, line: &str) -> String {
        match self {
            Shell::Posix => format!("{name}={} {line}", self.word(value)),
            Shell::PowerShell => {
                let value = powershell_text(value);
                format!("try {{ $env:{name} = {value}; {line} }} finally {{ $env:{name} = $null }}")
            }
        }
    }
}

/// PowerShell cuts a flag such as `-replace=a.b` in two at its dot.
fn is_plain_to_powershell(word: &str) -> bool {
    let signs = if word.starts_with('-') { "-" } else { r"-_./\:" };
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
}

/// In single quotes, where `$` is only a sign. PowerShell takes curly quotes for straight ones.
fn powershell_text(text: &str) -> String {
    let doubled = |c: char| std::iter::repeat_n(c, if "'‘’‚‛".contains(c) { 2 } else { 1 });
    format!("'{}'", text.chars().flat_map(doubled).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn sh_passes_every_word_on_as_it_is() {
        let words = ["$web", "a b", "it's", "\"q\"", "`id`", "(x)", "a\\b", "!!", "*", "~", "é;&|", "a\nb", "", "#c"];
        for word in words {
            let line = ["sh", "-c", r#"printf '%s|%s' "$1" "$V""#, "sh", word].map(|it| Shell::Posix.word(it));
            let line = Shell::Posix.with_variable("V", word, &line.join(" "));
            let printed = std::process::Command::new("sh").args(["-c", &line]).output().unwrap().stdout;
            assert_eq!(String::from_utf8(printed).unwrap(), format!("{word}|{word}"), "{line}");
        }
    }

    #[test]
    fn powershell_gets_its_own_quotes_and_forgets_the_variable() {
        let line = ["go", "--stack", r".\sdk", "a$b", "it's", "it’s", "-replace=a.b", ""];
        let line = line.map(|word| Shell::PowerShell.word(word)).join(" ");
        assert_eq!(
            Shell::PowerShell.with_variable("V", "/a", &line),
            r"try { $env:V = '/a'; go --stack .\sdk 'a$b' 'it''s' 'it’’s' '-replace=a.b' '' } finally { $env:V = $null }"
        );
    }
}
