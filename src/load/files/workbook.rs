//! xlsx, xls and ods.

use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{Data, Reader, Sheets};

use super::archive::unpacked_size;
use super::{Grid, Reading};
use crate::error::Result;
use crate::load::{Finding, Format, Place, limits};
use crate::text::{fold, listed, plain, suggest};

type Book<'a> = Sheets<Cursor<&'a [u8]>>;

const ZIP: &[u8] = b"PK\x03\x04";

pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP) || bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

pub fn grids(reading: &Reading<'_>, bytes: &[u8], findings: &mut Vec<Finding>) -> Result<Vec<Grid>> {
    if bytes.starts_with(ZIP) && unpacked_size(bytes) > limits::UNPACKED_BYTES {
        let message = format!("The workbook unpacks to more than the limit of {} MB.", limits::UNPACKED_BYTES >> 20);
        return Err(reading.fault("limit", message));
    }
    // The reader trusts the lengths in a file, and may panic on a damaged one.
    let sheets =
        std::panic::catch_unwind(|| read_sheets(reading.file, bytes)).unwrap_or_else(|_| Err("it is damaged".into()));
    let sheets = sheets.map_err(|cause| {
        reading.fault(
            "bad-file",
            format!("The workbook can't be read: {cause}. If it has a password, save a copy without."),
        )
    })?;
    choose(reading, sheets, findings)
}

fn read_sheets(file: &str, bytes: &[u8]) -> Result<Vec<Grid>, String> {
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|error| error.to_string())?;
    let format = if matches!(book, Sheets::Xlsx(_)) { Format::Xlsx } else { Format::Workbook };
    let tables = book.sheets_metadata().iter().filter(|sheet| sheet.typ == calamine::SheetType::WorkSheet);
    let names: Vec<String> = tables.map(|sheet| sheet.name.clone()).collect();
    let (mut grids, mut size) = (Vec::new(), 0);
    for name in names {
        let mut rows: BTreeMap<usize, Vec<String>> = BTreeMap::new();
        let mut keep = |row: usize, column: usize, text: String| {
            if !text.trim().is_empty() && column <= limits::COLUMNS && size <= limits::UNPACKED_BYTES as usize * 2 {
                let cells = rows.entry(row + 1).or_default();
                size += text.len() + size_of::<String>() * (column + 1).saturating_sub(cells.len());
                cells.resize(cells.len().max(column + 1), String::new());
                cells[column] = text;
            }
        };
        each_cell(&mut book, &name, &mut keep).map_err(|error| error.to_string())?;
        if size > limits::UNPACKED_BYTES as usize * 2 {
            return Err("it holds more text than the limit".into());
        }
        grids.push(Grid {
            place: Place { sheet: Some(name), ..Place::file(file) },
            format: format.clone(),
            rows: rows.into_iter().collect(),
        });
    }
    Ok(grids)
}

fn each_cell(
    book: &mut Book<'_>,
    name: &str,
    keep: &mut impl FnMut(usize, usize, String),
) -> Result<(), calamine::Error> {
    // One stray cell in a far corner would make the whole rectangle too large to hold, so xlsx is streamed.
    if let Sheets::Xlsx(xlsx) = book {
        let mut cells = xlsx.worksheet_cells_reader(name)?;
        while let Some(cell) = cells.next_cell_with_formula()? {
            let value = Data::from(cell.value);
            let is_uncalculated = value == Data::Empty && cell.formula.is_some_and(|formula| !formula.is_empty());
            keep(
                cell.pos.0 as usize,
                cell.pos.1 as usize,
                if is_uncalculated { "#UNCALCULATED!".into() } else { text(&value) },
            );
        }
        return Ok(());
    }
    let range = book.worksheet_range(name)?;
    let (top, left) = range.start().unwrap_or((0, 0));
    range.used_cells().for_each(|(row, column, value)| keep(top as usize + row, left as usize + column, text(value)));
    Ok(())
}

fn text(value: &Data) -> String {
    match value {
        Data::Float(number) if number.fract() != 0.0 => plain(*number),
        Data::DateTime(time) => {
            let (year, month, day, ..) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02}")
        }
        other => other.to_string(),
    }
}

/// The sheets that the scenario names, or else the one that holds the table.
fn choose(reading: &Reading<'_>, mut sheets: Vec<Grid>, findings: &mut Vec<Finding>) -> Result<Vec<Grid>> {
    let name = |grid: &Grid| grid.place.sheet.clone().unwrap_or_default();
    let names: Vec<String> = sheets.iter().map(name).collect();
    let setting = if reading.headers.are_for_cards() { "sheet" } else { "effects_sheet" };
    if !reading.sheets.is_empty() {
        let take = |wanted: &String| match sheets.iter().position(|grid| fold(&name(grid)) == fold(wanted)) {
            Some(place) => Ok(sheets.remove(place)),
            None => {
                let hint = suggest(wanted, names.iter().map(String::as_str));
                Err(reading.fault(
                    "missing-sheet",
                    format!("There is no sheet `{wanted}`.{hint} The sheets are {}.", listed(&names, 12)),
                ))
            }
        };
        return reading.sheets.iter().map(take).collect();
    }
    sheets.retain(|grid| !grid.rows.is_empty());
    let score = |grid: &Grid| grid.header(reading.headers).1.0;
    let best = sheets.iter().map(score).max().ok_or_else(|| reading.fault("empty-file", "The workbook is empty."))?;
    if let Some(effects) = sheets
        .iter()
        .find(|grid| grid.rows[0].1.iter().filter(|cell| ["tag", "length"].contains(&&*fold(cell))).count() == 2)
        && reading.settings.effects.is_none()
        && reading.settings.effects_sheet.is_none()
    {
        let message = format!(
            "This sheet looks like an effects table, and is not read. To use it, set `effects_sheet = \"{}\"` in scenario.toml.",
            name(effects)
        );
        findings.push(Finding::warning("unread-sheet", effects.place.clone(), message));
    }
    sheets.retain(|grid| score(grid) * 2 > best || best == 0);
    if sheets.len() > 1 {
        let candidates: Vec<String> = sheets.iter().map(name).collect();
        let message = format!(
            "The table could be on {}. Say which to read in scenario.toml, with one name or a list:",
            listed(&candidates, 12)
        );
        return Err(Finding::error("ambiguous-sheet", Place::file(reading.file), message)
            .fixed_by(vec![format!("{setting} = {:?}", candidates[0])])
            .into());
    }
    Ok(sheets)
}
