//! JSON that is already a list of rows.

use indexmap::IndexSet;
use serde_json::{Map, Value};

use super::{Grid, Reading};
use crate::error::Result;
use crate::load::{Format, Place, limits};
use crate::text::{listed, plain};

/// Several documents in one file, as in JSON Lines, count as a list.
pub fn parse(reading: &Reading<'_>, text: &str) -> Result<Value> {
    let documents: Result<Vec<Value>, _> = serde_json::Deserializer::from_str(text).into_iter().collect();
    let mut documents =
        documents.map_err(|error| reading.fault("bad-json", format!("This is not valid JSON: {error}.")))?;
    Ok(if documents.len() == 1 { documents.remove(0) } else { Value::Array(documents) })
}

/// Every list of objects, with the keys that lead to it.
fn lists<'a>(value: &'a Value, path: &str, found: &mut Vec<(String, Vec<&'a Map<String, Value>>)>) {
    match value {
        Value::Array(items) if !items.is_empty() => {
            found.extend(items.iter().map(Value::as_object).collect::<Option<_>>().map(|rows| (path.to_owned(), rows)));
        }
        Value::Object(fields) => fields.iter().for_each(|(key, inner)| lists(inner, &format!("{path}.{key}"), found)),
        _ => {}
    }
}

fn keys<'a>(rows: &[&'a Map<String, Value>]) -> IndexSet<&'a String> {
    rows.iter().flat_map(|row| row.keys()).collect()
}

pub fn grid(reading: &Reading<'_>, value: &Value) -> Result<Grid> {
    let mut found = Vec::new();
    lists(value, "", &mut found);
    // A file for each card holds one object.
    found.extend(value.as_object().map(|row| (String::new(), vec![row])));
    let score = |rows: &[&Map<String, Value>]| {
        let is_flat = |key: &&&String| {
            rows.iter().any(|row| row.get(**key).is_some_and(|cell| !cell.is_array() && !cell.is_object()))
        };
        let ours = |key: &&&String| matches!(reading.headers.meaning(key), crate::load::columns::Meaning::Ours(_));
        keys(rows).iter().take(limits::COLUMNS).filter(ours).filter(is_flat).count()
    };
    let best = found.iter().map(|(_, rows)| score(rows)).max().unwrap_or(0);
    found.retain(|(_, rows)| score(rows) * 2 > best);
    if found.len() > 1 {
        found.retain(|(path, _)| !path.is_empty());
    }
    const ADVICE: &str = "Name a jq program that turns it into rows with `filter = \"cards.jq\"` in scenario.toml; docs/your-deck.md has recipes.";
    let rows = match &found[..] {
        [(_, rows)] => rows,
        [] if value.as_array().is_some_and(Vec::is_empty) => {
            return Err(reading.fault("empty-file", "The list of rows is empty."));
        }
        [] => {
            return Err(reading
                .fault("bad-json", format!("This JSON holds no list of flat rows with our column names. {ADVICE}")));
        }
        _ => {
            let paths = listed(found.iter().map(|(path, _)| path), 6);
            return Err(reading.fault("bad-json", format!("This JSON holds several lists of rows: {paths}. {ADVICE}")));
        }
    };
    let keys = keys(rows);
    if keys.len() > limits::COLUMNS || keys.len() * rows.len() > limits::CELLS {
        return Err(
            reading.fault("limit", format!("The rows have {} different keys, which is past the limit.", keys.len()))
        );
    }
    let header = (0, keys.iter().map(|&key| key.clone()).collect());
    let body = (1..)
        .zip(rows)
        .map(|(number, row)| (number, keys.iter().map(|&key| row.get(key).map_or(String::new(), text)).collect()));
    Ok(Grid {
        place: Place::file(reading.file),
        format: Format::Records,
        rows: [header].into_iter().chain(body).collect(),
    })
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => plain(number.as_f64().unwrap_or_default()),
        Value::Array(items) if items.is_empty() => String::new(),
        other => other.to_string(),
    }
}
