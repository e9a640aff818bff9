//! The statements in a helper's description.

use super::folded;
use crate::bank::objects::{Check, Checks, Rule};

/// Each costs a scan to the end of the text.
const MAX_UNCLOSED: usize = 64;

/// A column of the description, counted from 1, and what is wrong there.
pub(super) type Fault = (usize, String);

/// An `Animation` statement. An empty part limits nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statement {
    /// As written.
    pub fragment: Option<String>,
    /// As written, some with a `!` in front.
    pub tags: Vec<String>,
    /// The names of actor classes.
    pub classes: Vec<String>,
    /// What it forces and omits.
    pub checks: Checks,
}

/// All that a helper says. A name comes with its column, which is 0 for one from an attribute.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Markup {
    /// In order, with that of the outdated forms last.
    pub statements: Vec<Statement>,
    /// A request must name one of these, if there are any.
    pub categories: Vec<String>,
    pub(super) alternatives: Vec<(usize, String)>,
    pub(super) parent: Option<(usize, String)>,
    outdated: Option<Statement>,
}

#[derive(Clone, Copy, PartialEq)]
enum Keyword {
    Animation,
    Alternatives,
    Category,
    Fragment,
    Tags,
    Parent,
}

/// Each with an example, and whether it may be an attribute.
const KEYWORDS: [(&str, Keyword, &str, bool); 6] = [
    ("Animation", Keyword::Animation, "('fragment','tags') or ('fragment':'tags':'classes':'checks')", false),
    ("Alternatives", Keyword::Alternatives, "('Place1,Place2')", false),
    ("Category", Keyword::Category, "(fight)", true),
    ("AnimationFragment", Keyword::Fragment, "('SitDown')", true),
    ("AnimationTags", Keyword::Tags, "('front,fast')", true),
    ("Parent", Keyword::Parent, "('Place0')", true),
];

/// A quoted list, and the column of its first quote.
type Part = (usize, Vec<String>);

impl Markup {
    /// `attribute` gives the helper's other attributes.
    pub(super) fn parse<'a>(
        text: &str,
        attribute: impl Fn(&str) -> Option<&'a str>,
        warnings: &mut Vec<Fault>,
    ) -> Result<Self, Fault> {
        let (mut markup, mut cursor, mut unclosed) =
            (Self::default(), Cursor { text: text.chars().collect(), at: 0 }, 0);
        while cursor.peek().is_some() {
            let (column, word) = (cursor.at + 1, cursor.take_while(|letter| letter.is_alphanumeric() || letter == '_'));
            let known = KEYWORDS.iter().find(|(name, ..)| name.eq_ignore_ascii_case(&word));
            if word.is_empty() {
                cursor.at += 1;
            } else if !cursor.opens_statement(known.map(|known| known.1)) {
                continue;
            } else if let Some(&(name, keyword, form, _)) = known {
                let malformed = |(column, cause)| (column, format!("{cause}; write it as {name}{form}"));
                markup.add(keyword, cursor.arguments(keyword).map_err(malformed)?)?;
            } else if cursor.skip_brackets() {
                warnings.push((column, format!("`{word}(...)` is not a statement that is read, and is skipped")));
            } else if unclosed == MAX_UNCLOSED {
                return Err((column, format!("more than {MAX_UNCLOSED} brackets are never closed")));
            } else {
                unclosed += 1;
            }
        }
        for &(name, keyword, ..) in KEYWORDS.iter().filter(|keyword| keyword.3) {
            attribute(name).map_or(Ok(()), |value| markup.add(keyword, vec![(0, items(value.trim_matches('\'')))]))?;
        }
        markup.statements.extend(markup.outdated.take());
        Ok(markup)
    }

    fn add(&mut self, keyword: Keyword, parts: Vec<Part>) -> Result<(), Fault> {
        let mut parts = parts.into_iter();
        let mut next = || parts.next().unwrap_or_default();
        let (column, names) = next();
        match keyword {
            Keyword::Animation => {
                let fragment = only("fragment", column, names)?;
                self.statements.push(Statement {
                    fragment,
                    tags: next().1,
                    classes: next().1,
                    checks: checks(next())?,
                });
            }
            Keyword::Alternatives => self.alternatives.extend(names.into_iter().map(|name| (column, name))),
            Keyword::Category => self.categories.extend(names),
            Keyword::Tags => self.outdated.get_or_insert_default().tags.extend(names),
            Keyword::Fragment => {
                let own = &mut self.outdated.get_or_insert_default().fragment;
                let other = own.take().filter(|own| names.iter().all(|name| folded(name) != folded(own)));
                *own = only("fragment", column, other.into_iter().chain(names).collect())?;
            }
            Keyword::Parent => {
                let other = self.parent.take().map(|(_, name)| name).filter(|name| !names.contains(name));
                self.parent =
                    only("parent", column, other.into_iter().chain(names).collect())?.map(|name| (column, name));
            }
        }
        Ok(())
    }
}

fn items(list: &str) -> Vec<String> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty()).map(Into::into).collect()
}

fn only(what: &str, column: usize, mut names: Vec<String>) -> Result<Option<String>, Fault> {
    match &names[..] {
        [first, second, ..] => Err((column, format!("there can be one {what}, not both `{first}` and `{second}`"))),
        _ => Ok(names.pop()),
    }
}

fn checks((column, keywords): Part) -> Result<Checks, Fault> {
    const RULES: [(&str, Rule); 3] = [("force", Rule::Forced), ("ommit", Rule::Omitted), ("omit", Rule::Omitted)];
    const NAMES: [&str; 5] = ["animation", "animalign", "nav", "phys", "identity"];
    keywords.iter().try_fold(Checks::default(), |checks, keyword| {
        let lower = keyword.to_ascii_lowercase();
        let known = RULES.iter().find_map(|&(prefix, rule)| {
            let place = NAMES.iter().position(|&name| lower.strip_prefix(prefix) == Some(name))?;
            Some(checks.with(Check::ALL[place], rule))
        });
        let cure = "write Force or Ommit, joined to Animation, AnimAlign, Nav, Phys or Identity";
        known.ok_or_else(|| (column, format!("`{keyword}` is not a check; {cure}")))
    })
}

fn is_bare(letter: char) -> bool {
    !letter.is_whitespace() && !"'\"(),:;".contains(letter)
}

struct Cursor {
    text: Vec<char>,
    at: usize,
}

impl Cursor {
    /// The next character that is not white space.
    fn peek(&mut self) -> Option<char> {
        self.take_while(char::is_whitespace);
        self.text.get(self.at).copied()
    }

    fn eat(&mut self, wanted: char) -> bool {
        let found = self.peek() == Some(wanted);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, wanted: char) -> Result<(), Fault> {
        if self.eat(wanted) {
            return Ok(());
        }
        let found = self.peek().map_or("the text ends".into(), |found| format!("there is {found}"));
        Err((self.at + 1, format!("{found} where {wanted} should be")))
    }

    fn take_while(&mut self, fits: impl Fn(char) -> bool) -> String {
        let start = self.at;
        self.at += self.text[start..].iter().take_while(|&&letter| fits(letter)).count();
        self.text[start..self.at].iter().collect()
    }

    fn quoted(&mut self) -> Result<Part, Fault> {
        self.expect('\'')?;
        let part = (self.at, items(&self.take_while(|letter| letter != '\'')));
        self.expect('\'').map(|()| part)
    }

    /// Whether the word just read starts a statement, and not prose such as `its parent (the bench)`.
    fn opens_statement(&mut self, keyword: Option<Keyword>) -> bool {
        let start = self.at;
        let opens = match [0, 1, 2].map(|ahead| self.text.get(start + ahead).copied().unwrap_or(' ')) {
            ['(', ..] => true,
            // A lost bracket is a fault, but `the parent's seat` is not.
            ['\'', 's', ' '] | ['\'', ' ', ..] => false,
            ['\'', ..] => keyword.is_some(),
            _ if !self.eat('(') => false,
            _ if self.peek() == Some('\'') => true,
            _ => keyword == Some(Keyword::Category) && !self.take_while(is_bare).is_empty() && self.eat(')'),
        };
        self.at = start;
        opens
    }

    /// From a statement's opening bracket to after its closing one.
    fn arguments(&mut self, keyword: Keyword) -> Result<Vec<Part>, Fault> {
        self.expect('(')?;
        let mut parts = match self.peek() {
            Some(first) if keyword == Keyword::Category && is_bare(first) => {
                vec![(self.at + 1, vec![self.take_while(is_bare)])]
            }
            _ => vec![self.quoted()?],
        };
        if keyword == Keyword::Animation && self.eat(',') {
            parts.push(self.quoted()?);
        } else {
            while keyword == Keyword::Animation && parts.len() < 4 && self.eat(':') {
                parts.push(self.quoted()?);
            }
        }
        self.expect(')').map(|()| parts)
    }

    /// Goes past the bracket that closes the next one, if there is one. A quote counts only where an argument
    /// starts, since prose has apostrophes.
    fn skip_brackets(&mut self) -> bool {
        self.eat('(');
        let (mut depth, mut last, mut in_quotes) = (1, '(', false);
        for (place, &letter) in self.text.iter().enumerate().skip(self.at).filter(|(_, letter)| !letter.is_whitespace())
        {
            match letter {
                '\'' => in_quotes = !in_quotes && "(,:".contains(last),
                '(' if !in_quotes => depth += 1,
                ')' if !in_quotes => depth -= 1,
                _ => {}
            }
            if depth == 0 {
                self.at = place + 1;
                return true;
            }
            last = letter;
        }
        false
    }
}
