//! The `key: value` comments that a case opens with.

use crate::Error;

/// The keys that a sort of case may have. The first line must have one of the `leading` ones.
pub struct Keys {
    pub leading: &'static [&'static str],
    pub others: &'static [&'static str],
}

pub struct Header<'a>(Vec<(&'a str, &'a str)>);

/// A line's key and value. A key is one word in lower case, so prose that starts with a capital has none.
fn directive(line: &str) -> Option<(&str, &str)> {
    // Any language's comment will do.
    let text = line.trim_start_matches(|letter: char| !letter.is_alphanumeric());
    let (key, value) = text.split_once(':').filter(|_| text.len() < line.trim_start().len())?;
    key.chars().all(|letter| letter.is_ascii_lowercase()).then_some((key, value.trim()))
}

impl<'a> Header<'a> {
    /// The first line says which of these sorts the case is.
    pub fn read(text: &'a str, sorts: &[Keys]) -> Result<Self, Error> {
        let lines: Vec<_> = text.lines().map_while(directive).collect();
        let first = lines.first().map_or("", |&(key, _)| key);
        let Some(keys) = sorts.iter().find(|keys| keys.leading.contains(&first)) else {
            let leading: Vec<_> =
                sorts.iter().flat_map(|keys| keys.leading).map(|key| format!("`{key}:`")).collect();
            return Err(Error::Header(format!(
                "the first line must be a comment that starts {}",
                leading.join(" or ")
            )));
        };
        match lines[1..].iter().find(|(key, _)| !keys.others.contains(key)) {
            Some((key, _)) => Err(patas::Error::unknown("key after the first line", key, keys.others).into()),
            None => Ok(Self(lines)),
        }
    }

    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.all(key).next()
    }

    pub fn all(&self, key: &str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(found, _)| *found == key).map(|&(_, value)| value)
    }

    /// The value of a key that the case cannot do without.
    pub fn require(&self, key: &str) -> Result<&'a str, Error> {
        self.get(key).ok_or_else(|| Error::Header(format!("the case needs a `{key}:` line")))
    }
}
