//! Splits a Go file into its top-level declarations, by Go's rule for where a statement ends.

use std::ops::Range;

use super::tokens::{Token, TokenKind, tokens};

/// How many of a declaration's first tokens are enough to hold its name.
const HEAD_TOKENS: usize = 24;

/// What a declaration declares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A function or a method.
    Function,
    Type,
    /// A variable or a constant.
    Value,
}

/// One declaration. Each member of a group in parentheses is one.
#[derive(Debug)]
pub struct Item {
    pub kind: Kind,
    /// The name, which for a method is `Receiver.Method`.
    pub name: String,
    /// Its bytes in the file. For a type or a value they start after the keyword.
    pub span: Range<usize>,
}

/// An imported package.
#[derive(Debug)]
pub struct Import {
    pub alias: Option<String>,
    pub path: String,
}

/// What a file declares and imports.
#[derive(Debug, Default)]
pub struct Outline {
    pub package: String,
    pub imports: Vec<Import>,
    pub items: Vec<Item>,
    /// Whether its brackets do not match.
    pub is_broken: bool,
}

impl Import {
    /// Returns the name by which the file most likely refers to the package.
    pub fn name(&self) -> &str {
        let is_major_version =
            |part: &&str| part.strip_prefix('v').is_some_and(|rest| rest.parse::<u8>().is_ok());
        let last = self.path.rsplit('/').find(|part| !is_major_version(part)).unwrap_or_default();
        self.alias.as_deref().unwrap_or(last)
    }
}

impl Outline {
    pub fn of(code: &str) -> Self {
        let mut outline = Self::default();
        outline.is_broken = !statements(code, 0, |head, span| match head {
            [keyword, name, ..] if keyword.text == "package" => name.text.clone_into(&mut outline.package),
            [keyword, rest @ ..] if keyword.text == "func" => {
                outline.items.extend(function_name(rest).map(|name| Item {
                    kind: Kind::Function,
                    name,
                    span,
                }));
            }
            [keyword, open, ..] if open.text == "(" => {
                let end = code.floor_char_boundary(span.end - 1).max(open.end());
                statements(&code[..end], open.end(), |head, span| outline.add(keyword.text, head, span));
            }
            [keyword, rest @ ..] => outline.add(keyword.text, rest, span),
            [] => {}
        });
        outline
    }

    fn add(&mut self, keyword: &str, head: &[Token<'_>], span: Range<usize>) {
        let Some(first) = head.first() else { return };
        let kind = match keyword {
            "type" => Kind::Type,
            "var" | "const" => Kind::Value,
            "import" => {
                let alias = first.content().is_none().then(|| first.text.to_owned());
                let path = head.iter().find_map(Token::content);
                self.imports.extend(path.map(|path| Import { alias, path: path.to_owned() }));
                return;
            }
            _ => return,
        };
        if first.text != "_" {
            self.items.push(Item { kind, name: first.text.to_owned(), span: first.start..span.end });
        }
    }
}

/// Hands on the first tokens and the span of each statement. Returns whether all brackets matched.
fn statements<'t>(code: &'t str, from: usize, mut take: impl FnMut(&[Token<'t>], Range<usize>)) -> bool {
    let mut head: Vec<Token<'t>> = Vec::new();
    let (mut depth, mut end, mut may_end, mut is_balanced) = (0_usize, from, false, true);
    for token in tokens(&code[from..]) {
        let token = Token { start: token.start + from, ..token };
        // A function at the start of a line ends what came before, so that one lost brace spoils no other code.
        let restarts = depth > 0 && token.text == "func" && starts_function(code, token.start);
        let is_break = token.kind == TokenKind::Newline && may_end || token.text == ";";
        if restarts || depth == 0 && is_break {
            if let Some(first) = head.first() {
                take(&head, first.start..end);
            }
            head.clear();
            is_balanced &= depth == 0;
            depth = 0;
        }
        if token.kind == TokenKind::Newline || token.text == ";" {
            continue;
        }
        match token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => {
                is_balanced &= depth > 0;
                depth = depth.saturating_sub(1);
            }
            _ => {}
        }
        may_end = token.kind != TokenKind::Symbol || matches!(token.text, ")" | "]" | "}");
        end = token.end();
        if head.len() < HEAD_TOKENS {
            head.push(token);
        }
    }
    if let Some(first) = head.first() {
        take(&head, first.start..end);
    }
    is_balanced && depth == 0
}

fn starts_function(code: &str, at: usize) -> bool {
    code[..at].ends_with('\n') && code[at..].starts_with("func ")
}

fn function_name(head: &[Token<'_>]) -> Option<String> {
    if head.first()?.text != "(" {
        return Some(head[0].text.to_owned());
    }
    let close = head.iter().position(|token| token.text == ")")?;
    let before_parameters = head[..close].iter().take_while(|token| token.text != "[");
    let receiver = before_parameters.filter(|token| token.kind == TokenKind::Name).last()?;
    Some(format!("{}.{}", receiver.text, head.get(close + 1)?.text))
}
