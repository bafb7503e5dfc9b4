//! Numbers as spreadsheets write them, in any country.

use crate::text::{plain, tidy};

/// A number whose marks have not been interpreted yet.
pub struct Written {
    is_negative: bool,
    /// Digits, commas and points.
    body: String,
    exponent: String,
}

impl Written {
    pub fn parse(cell: &str) -> Option<Self> {
        let cell = tidy(cell);
        let (bracketed, cell) = cell
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'))
            .map_or((false, &*cell), |inner| (true, inner));
        let unsigned = cell.strip_prefix(['-', '+']).filter(|_| !bracketed).unwrap_or(cell).trim_start();
        let (body, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let mut groups = body.split([' ', '\'', '’']);
        let mut digits = groups.next()?.to_owned();
        for group in groups {
            (!digits.is_empty() && group.split([',', '.']).next()?.len() == 3).then(|| digits.push_str(group))?;
        }
        let is_number = digits.bytes().any(|byte| byte.is_ascii_digit())
            && digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b',' || byte == b'.')
            && exponent.parse::<i16>().is_ok();
        let written =
            Self { is_negative: bracketed || cell.starts_with('-'), body: digits, exponent: exponent.to_owned() };
        (is_number && (written.read('.').is_some() || written.read(',').is_some())).then_some(written)
    }

    /// The number in plain form, if it makes sense with that decimal mark.
    pub fn read(&self, decimal: char) -> Option<String> {
        let thousands = if decimal == '.' { ',' } else { '.' };
        let (whole, part) = self.body.split_once(decimal).unwrap_or((&self.body, ""));
        let groups: Vec<&str> = whole.split(thousands).collect();
        let is_grouped_well = groups.len() == 1
            || ((1..=3).contains(&groups[0].len())
                && !groups[0].starts_with('0')
                && groups[1..].iter().all(|group| group.len() == 3));
        let sign = if self.is_negative { "-" } else { "" };
        let number: f64 = format!("{sign}0{}.{part}0e{}", groups.concat(), self.exponent).parse().ok()?;
        (is_grouped_well && number.is_finite()).then(|| plain(number + 0.0))
    }

    /// The decimal mark, if only one makes sense.
    pub fn proves_mark(&self) -> Option<char> {
        match (self.read('.'), self.read(',')) {
            (Some(_), None) => Some('.'),
            (None, Some(_)) => Some(','),
            _ => None,
        }
    }
}

/// Whether a spreadsheet seems to have turned the cell into a date.
pub fn looks_like_date(cell: &str) -> bool {
    const MONTHS: [&str; 17] = [
        "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec", "mai", "okt", "dez", "mrz",
        "fév",
    ];
    let cell = tidy(cell).to_lowercase();
    let day = cell
        .split_once(':')
        .map_or(&*cell, |(day, _)| day.trim_end_matches(char::is_numeric).trim_end_matches([' ', 't']));
    let parts: Vec<&str> = day.split(['-', '/', '.', ' ', '年', '月', '日']).filter(|part| !part.is_empty()).collect();
    let numbers = parts.iter().filter(|part| part.len() <= 4 && part.bytes().all(|byte| byte.is_ascii_digit())).count();
    let months = parts
        .iter()
        .filter(|part| part.chars().count() <= 4 && MONTHS.iter().any(|month| part.starts_with(month)))
        .count();
    let fits = matches!((numbers, months), (3, 0) | (1 | 2, 1)) || (numbers == 2 && day.contains(['月', '/']));
    fits && numbers + months == parts.len() && !day.contains("..")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_each_country_writes_them() {
        for (cell, number) in
            [("2,5", "2.5"), ("1.234,5", "1234.5"), ("1 000 000", "1000000"), ("1,00E+08", "100000000")]
        {
            assert_eq!(Written::parse(cell).unwrap().read(',').unwrap(), number);
        }
        for (cell, number) in [("+20.0", "20"), ("(10)", "-10"), ("1,000", "1000"), ("−.5", "-0.5"), ("-0", "0")] {
            assert_eq!(Written::parse(cell).unwrap().read('.').unwrap(), number);
        }
        assert_eq!(Written::parse("1,000").unwrap().proves_mark(), None);
        ["10..30", "1 2", "e5", "2-1", "1.2.3"]
            .iter()
            .for_each(|cell| assert!(Written::parse(cell).is_none(), "{cell}"));
    }

    #[test]
    fn dates_are_told_from_ranges() {
        ["02-Jan", "2026-01-02 00:00:00", "2/1/26", "2月1日", "01.02.2026"]
            .iter()
            .for_each(|cell| assert!(looks_like_date(cell), "{cell}"));
        ["10..30", "-5", "market-2", "2-1"].iter().for_each(|cell| assert!(!looks_like_date(cell), "{cell}"));
    }
}
