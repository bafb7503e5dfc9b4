//! `reigns.parquet`, written as the reigns are played.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use polars::prelude::{ParquetReader, PolarsResult, SerReader};
use polars_arrow::array::{Array, DictionaryArray, PrimitiveArray, Utf8ViewArray};
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, Field};
use polars_parquet::write::{
    CompressionOptions, Compressor, DynIter, DynStreamingIterator, Encoding, FallibleStreamingIterator, FileWriter,
    StatisticsOptions, Version, WriteOptions, array_to_columns,
};

use super::spreadsheet_text;
use crate::deck::Deck;
use crate::error::{AtPath, Error, Result};
use crate::sim::{Rows, Sink};

pub const ROWS_FILE: &str = "reigns.parquet";
/// Rows that are held before they are written. Fewer would take less memory now, but each group adds to the footer,
/// which is held to the end.
const GROUP: usize = 1 << 19;
const FIXED_COLUMNS: [&str; 6] = ["policy", "reign", "dynasty", "length", "ending", "last_card"];

/// Dictionaries and deltas leave little for a compressor to do.
fn options() -> WriteOptions {
    WriteOptions {
        statistics: StatisticsOptions::empty(),
        version: Version::V1,
        compression: CompressionOptions::Uncompressed,
        data_page_size: None,
    }
}

/// Hands Polars' Parquet writer the dictionaries that the engine already has. A `DataFrame` of strings would have to
/// build and hash a string for every row.
pub struct RowWriter<'a> {
    deck: &'a Deck,
    path: PathBuf,
    parquet: FileWriter<BufWriter<File>>,
    csv: Option<csv::Writer<File>>,
    policy: String,
    held: Rows,
}

fn column_names(deck: &Deck) -> Vec<String> {
    let meters = deck.meters.iter().map(|meter| match FIXED_COLUMNS.contains(&meter.name.as_str()) {
        true => format!("meter.{}", meter.name),
        false => meter.name.clone(),
    });
    FIXED_COLUMNS.map(String::from).into_iter().chain(meters).collect()
}

fn io_error(path: &Path, error: impl ToString) -> Error {
    Error::Io { path: path.to_owned(), source: std::io::Error::other(error.to_string()) }
}

impl<'a> RowWriter<'a> {
    pub fn create(folder: &Path, deck: &'a Deck, with_csv: bool) -> Result<Self> {
        use ArrowDataType::{Int32, Int64, Utf8View};
        let (path, names) = (folder.join(ROWS_FILE), column_names(deck));
        let types = [Utf8View, Int64, Int64, Int32, Utf8View, Utf8View].into_iter().chain(std::iter::repeat(Int32));
        let schema: ArrowSchema =
            names.iter().zip(types).map(|(name, kind)| Field::new(name.into(), kind, name == "last_card")).collect();
        let parquet = FileWriter::try_new(BufWriter::new(File::create(&path).at(&path)?), schema, options())
            .map_err(|error| io_error(&path, error))?;
        let start_csv = || {
            let mut file = File::create(path.with_extension("csv"))?;
            file.write_all("\u{feff}".as_bytes())?;
            let mut writer = csv::Writer::from_writer(file);
            writer.write_record(&names)?;
            Ok(writer)
        };
        let csv = with_csv.then(start_csv).transpose().at(&path.with_extension("csv"))?;
        Ok(Self { deck, path, parquet, csv, policy: String::new(), held: Rows::default() })
    }

    fn write_held(&mut self) -> Result<()> {
        let rows = std::mem::take(&mut self.held);
        if rows.lengths.is_empty() {
            return Ok(());
        }
        self.write_csv(&rows).at(&self.path.with_extension("csv"))?;
        self.write_parquet(rows).map_err(|error| io_error(&self.path, error))
    }

    fn write_parquet(&mut self, rows: Rows) -> PolarsResult<()> {
        let (deck, count) = (self.deck, rows.lengths.len());
        let reigns = rows.first_reign as i64..rows.first_reign as i64 + count as i64;
        let named = |keys: PrimitiveArray<u32>, names: Vec<&str>| {
            DictionaryArray::try_from_keys(keys, Utf8ViewArray::from_slice_values(names).boxed(), false)
                .map(|array| (array.boxed(), Encoding::RleDictionary))
        };
        let rising = |numbers: Vec<i64>| (PrimitiveArray::from_vec(numbers).boxed(), Encoding::DeltaBinaryPacked);
        let small = |numbers: Vec<i32>| (PrimitiveArray::from_vec(numbers).boxed(), Encoding::RleDictionary);
        let mut arrays: Vec<(Box<dyn Array>, Encoding)> = vec![
            named(PrimitiveArray::from_vec(vec![0; count]), vec![&self.policy])?,
            rising(reigns.clone().collect()),
            rising(reigns.map(|reign| reign / i64::from(deck.reigns_per_dynasty)).collect()),
            small(rows.lengths.iter().map(|&length| length as i32).collect()),
            named(PrimitiveArray::from_vec(rows.endings), deck.endings.iter().map(String::as_str).collect())?,
            named(PrimitiveArray::from(rows.last_cards), deck.texts.iter().map(|text| text.id.as_str()).collect())?,
        ];
        arrays.extend(rows.meters.into_iter().map(small));
        let mut columns = Vec::new();
        for ((array, encoding), field) in arrays.into_iter().zip(self.parquet.parquet_schema().fields()) {
            for pages in array_to_columns(array, field.clone(), options(), &[encoding])? {
                let pages = pages.map(|page| {
                    page.map_err(|error| polars_parquet::parquet::error::ParquetError::OutOfSpec(error.to_string()))
                });
                columns.push(Ok(DynStreamingIterator::new(
                    Compressor::new(pages, options().compression, Vec::new()).map_err(Into::into),
                )));
            }
        }
        self.parquet.write(count as u64, DynIter::new(columns.into_iter()))
    }

    fn write_csv(&mut self, rows: &Rows) -> std::io::Result<()> {
        let (deck, Some(writer)) = (self.deck, &mut self.csv) else { return Ok(()) };
        for (row, reign) in (rows.first_reign..).enumerate().take(rows.lengths.len()) {
            let (ending, card) = (
                &deck.endings[rows.endings[row] as usize],
                rows.last_cards[row].map_or("", |card| &deck.texts[card as usize].id),
            );
            let meters: Vec<i32> = rows.meters.iter().map(|levels| levels[row]).collect();
            let [policy, ending, card] = [self.policy.as_str(), ending, card].map(spreadsheet_text);
            writer.serialize((
                policy,
                reign,
                reign / u64::from(deck.reigns_per_dynasty),
                rows.lengths[row],
                ending,
                card,
                meters,
            ))?;
        }
        writer.flush()
    }

    pub fn finish(mut self) -> Result<()> {
        self.write_held()?;
        self.parquet.end(None).map_err(|error| io_error(&self.path, error))?;
        self.csv.iter_mut().try_for_each(csv::Writer::flush).and(self.parquet.into_inner().flush()).at(&self.path)
    }

    /// Appends some rows of another run's file, which all belong to that policy.
    pub fn copy(
        &mut self,
        folder: &Path,
        policy: &str,
        rows: std::ops::Range<usize>,
        is_stopped: &dyn Fn() -> bool,
    ) -> Result<()> {
        let (path, deck) = (folder.join(ROWS_FILE), self.deck);
        let places = |names: &mut dyn Iterator<Item = &'a String>| {
            names.map(String::as_str).zip(0u32..).collect::<std::collections::HashMap<_, _>>()
        };
        let (endings, cards) = (places(&mut deck.endings.iter()), places(&mut deck.texts.iter().map(|text| &text.id)));
        let read = |file: File, start: usize| -> PolarsResult<Rows> {
            let frame = ParquetReader::new(file).with_slice(Some((start, GROUP.min(rows.end - start)))).finish()?;
            let numbers =
                |name: &str| PolarsResult::Ok(frame.column(name)?.i32()?.into_no_null_iter().collect::<Vec<i32>>());
            Ok(Rows {
                first_reign: frame.column("reign")?.i64()?.get(0).unwrap_or(0) as u64,
                lengths: numbers("length")?.into_iter().map(|length| length as u32).collect(),
                endings: frame.column("ending")?.str()?.iter().map(|name| endings[name.unwrap_or("stalled")]).collect(),
                last_cards: frame.column("last_card")?.str()?.iter().map(|id| cards.get(id?).copied()).collect(),
                meters: column_names(deck)[FIXED_COLUMNS.len()..]
                    .iter()
                    .map(|name| numbers(name))
                    .collect::<PolarsResult<_>>()?,
            })
        };
        rows.clone().step_by(GROUP).try_for_each(|start| match is_stopped() {
            true => Err(Error::Interrupted),
            false => {
                self.write(policy, read(File::open(&path).at(&path)?, start).map_err(|error| io_error(&path, error))?)
            }
        })
    }
}

impl Sink for RowWriter<'_> {
    fn write(&mut self, policy: &str, rows: Rows) -> Result<()> {
        if policy != self.policy || self.held.lengths.len() + rows.lengths.len() > GROUP {
            self.write_held()?;
            policy.clone_into(&mut self.policy);
        }
        if self.held.lengths.is_empty() {
            self.held.first_reign = rows.first_reign;
            self.held.meters.resize(rows.meters.len(), Vec::new());
        }
        append(&mut self.held.lengths, rows.lengths);
        append(&mut self.held.endings, rows.endings);
        append(&mut self.held.last_cards, rows.last_cards);
        self.held.meters.iter_mut().zip(rows.meters).for_each(|(held, more)| append(held, more));
        Ok(())
    }
}

/// Columns get their whole room at once. Growing them by steps leaves holes in the heap, which add up in a long run.
fn append<T>(held: &mut Vec<T>, more: Vec<T>) {
    held.reserve_exact(GROUP.saturating_sub(held.len()));
    held.extend(more);
}
