//! Finds a scenario's files, and reads them into a sheet.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::columns::Headers;
use super::files::{self, Content, Reading};
use super::gather::Gatherer;
use super::settings::{OneOrMore, cell_text};
use super::{Edit, Finding, Place, Settings, SettingsFile, Sheet, Table};
use crate::error::{Error, Result};
use crate::text::suggest;

pub const SETTINGS_FILE: &str = "scenario.toml";

pub fn digest(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A file that was read.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Relative to the scenario.
    pub name: String,
    pub path: PathBuf,
    pub digest: String,
}

pub struct Reader {
    folder: PathBuf,
    /// The program that runs jq filters.
    reignsim: PathBuf,
    /// Text to read in place of files.
    given: Vec<(String, String)>,
    pub findings: Vec<Finding>,
    pub files: Vec<SourceFile>,
    /// Every path that was tried, found or not.
    pub tried: Vec<PathBuf>,
}

impl Reader {
    pub fn new(reignsim: PathBuf) -> Self {
        Self {
            folder: PathBuf::new(),
            reignsim,
            given: Vec::new(),
            findings: Vec::new(),
            files: Vec::new(),
            tried: Vec::new(),
        }
    }

    fn bytes(&mut self, name: &str) -> Result<Vec<u8>> {
        if let Some((_, text)) = self.given.iter().find(|(given, _)| given == name) {
            return Ok(text.clone().into_bytes());
        }
        let path = self.folder.join(name);
        self.tried.push(path.clone());
        let bytes = files::read(&path, name)?;
        self.files.push(SourceFile { name: name.to_owned(), path, digest: digest(&bytes) });
        Ok(bytes)
    }

    fn text(&mut self, name: &str) -> Result<String> {
        let bytes = self.bytes(name)?;
        let text = files::decode(&bytes, None, name, &mut self.findings)?.0;
        Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
    }

    /// `path` is a folder, a TOML file or a bare table.
    pub fn read_path(&mut self, path: &Path, edits: &[Edit]) -> Result<Sheet> {
        let is_folder = path.is_dir();
        let file = if is_folder { path.join(SETTINGS_FILE) } else { path.to_owned() };
        self.folder = file.parent().unwrap_or(Path::new("")).to_owned();
        let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let named_after = if name == SETTINGS_FILE {
            self.folder.join(".").canonicalize().unwrap_or_default()
        } else {
            file.with_extension("")
        };
        let default_name = named_after.file_name().map_or("deck".into(), |name| name.to_string_lossy().into_owned());
        let bare = |table| (SettingsFile { file: SETTINGS_FILE.into(), text: String::new() }, table);
        let (settings, table) = match file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            true if is_folder && !file.exists() && path.join("cards.csv").exists() => bare("cards.csv"),
            true => (SettingsFile { text: self.text(&name)?, file: name.clone() }, "cards.csv"),
            false => {
                if self.folder.join(SETTINGS_FILE).is_file() && file.is_file() {
                    let message = format!(
                        "This table is read with every setting at its default. To use the {SETTINGS_FILE} beside it, give the folder."
                    );
                    self.findings.push(Finding::warning("unread-settings", Place::file(&name), message));
                }
                bare(&name)
            }
        };
        self.read(default_name, settings, table, edits)
    }

    pub fn read_text(&mut self, cards: &str, settings: &str) -> Result<Sheet> {
        self.given.push(("cards.csv".into(), cards.into()));
        self.read("deck".into(), SettingsFile { file: SETTINGS_FILE.into(), text: settings.into() }, "cards.csv", &[])
    }

    fn read(
        &mut self,
        default_name: String,
        mut file: SettingsFile,
        default_table: &str,
        edits: &[Edit],
    ) -> Result<Sheet> {
        file.parse::<Settings>()?;
        edits.iter().filter(|edit| edit.is_setting()).try_for_each(|edit| edit.apply_to_settings(&mut file))?;
        let settings: Settings = file.parse()?;
        self.check_reading_settings(&settings, &file)?;

        let names = match &settings.cards {
            Some(patterns) => self.matching(patterns.all(), &file)?,
            None => vec![default_table.to_owned()],
        };
        let sheets = settings.sheet.as_ref().map_or(&[][..], OneOrMore::all);
        let cards = self.table(&names, sheets, &Headers::of_cards(&settings.columns), &settings)?;
        // Without sound columns, every cell would be reported too.
        if self.findings.iter().any(|finding| {
            finding.severity == super::Severity::Error
                && finding.code != "long-row"
                && finding.code != "ambiguous-number"
        }) {
            super::finding::refuse_errors(&self.findings)?;
        }
        let effects_file = settings
            .effects
            .as_ref()
            .map(|name| name.replace('\\', "/"))
            .or(settings.effects_sheet.as_ref().map(|_| names[0].clone()));
        let effects = self.table(
            effects_file.as_slice(),
            settings.effects_sheet.as_slice(),
            &Headers::of_effects(&cards.meters()),
            &settings,
        )?;

        let mut sheet = Sheet { default_name, settings: file, cards, effects };
        for (id, cells) in &settings.overrides {
            for (column, value) in cells {
                if let Err(error) = Edit::of_cell(id, column, &cell_text(value)).apply(&mut sheet) {
                    self.findings.push(Finding::error(
                        "bad-setting",
                        sheet.settings.place(&["overrides", id]),
                        error.to_string(),
                    ));
                }
            }
        }
        if !settings.overrides.is_empty() {
            let message = format!(
                "[overrides] replaces cells of {}, so editing those in the table does nothing.",
                crate::text::listed(settings.overrides.keys(), 8)
            );
            self.findings.push(Finding::new(
                super::Severity::Note,
                "overrides",
                sheet.settings.place(&["overrides"]),
                message,
            ));
        }
        edits.iter().filter(|edit| !edit.is_setting()).try_for_each(|edit| edit.apply(&mut sheet))?;
        Ok(sheet)
    }

    fn check_reading_settings(&mut self, settings: &Settings, file: &SettingsFile) -> Result<()> {
        for (header, ours) in settings.columns.iter().filter(|(_, ours)| !Headers::is_valid_target(ours)) {
            let hint = suggest(ours, Headers::of_cards(&settings.columns).known().into_iter().chain(["ignore"]));
            let message = format!(
                "`{ours}` is not one of our columns.{hint} Write your header on the left, and ours or \"ignore\" on the right."
            );
            self.findings.push(Finding::error("bad-setting", file.place(&["columns", header]), message));
        }
        if settings.decimal.is_some_and(|mark| mark != '.' && mark != ',') {
            self.findings.push(Finding::error(
                "bad-setting",
                file.place(&["decimal"]),
                "`decimal` must be \".\" or \",\".",
            ));
        }
        super::finding::refuse_errors(&self.findings)
    }

    /// The files that the `cards` setting names. Those of one pattern come in natural order.
    fn matching(&mut self, patterns: &[String], file: &SettingsFile) -> Result<Vec<String>> {
        let fault = |message: String| Error::from(Finding::error("missing-file", file.place(&["cards"]), message));
        let mut names = indexmap::IndexSet::new();
        for pattern in patterns.iter().map(|pattern| pattern.replace('\\', "/")) {
            if !pattern.contains(['*', '?', '[']) || self.folder.join(&pattern).exists() {
                names.insert(pattern);
                continue;
            }
            let folder = self.folder.join(".").canonicalize().unwrap_or_default();
            let whole = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(&pattern);
            let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
            let paths = glob::glob_with(&whole.to_string_lossy(), options)
                .map_err(|error| fault(format!("`{pattern}` is not a valid pattern: {}.", error.msg)))?;
            // A spreadsheet keeps a lock file beside the one that it has open.
            let is_table = |path: &PathBuf| {
                path.is_file() && !path.file_name().unwrap_or_default().to_string_lossy().starts_with("~$")
            };
            let relative =
                |path: PathBuf| path.strip_prefix(&folder).unwrap_or(&path).to_string_lossy().replace('\\', "/");
            let mut found: Vec<String> = paths.flatten().filter(is_table).map(relative).collect();
            found.sort_by(|left, right| natord::compare_ignore_case(left, right));
            let first = found.first().ok_or_else(|| fault(format!("No file matches `{pattern}`.")))?;
            self.tried.extend(self.folder.join(first).parent().map(Path::to_owned));
            names.extend(found);
        }
        if names.is_empty() { Err(fault("`cards` names no file.".into())) } else { Ok(names.into_iter().collect()) }
    }

    fn table(
        &mut self,
        names: &[String],
        sheets: &[String],
        headers: &Headers<'_>,
        settings: &Settings,
    ) -> Result<Table> {
        let reading = |file| Reading { file, settings, headers, sheets };
        let mut contents = Vec::new();
        for name in names {
            let bytes = self.bytes(name)?;
            contents.push((name.clone(), reading(name).content(&bytes, &mut self.findings)?));
        }
        if let Some(filter) = settings.filter.as_ref().filter(|_| headers.are_for_cards()) {
            let program = (filter.as_str(), self.text(filter)?);
            let outputs = files::filtered(&self.reignsim, program, &contents, headers)?;
            contents.iter_mut().zip(outputs).for_each(|((_, content), rows)| *content = Content::Json(rows));
            if contents.iter().any(|(_, content)| matches!(content, Content::Json(rows) if rows.as_array().into_iter().flatten().any(|row| !row.is_object()))) {
                return Err(Finding::error("bad-filter", Place::file(filter), "The filter must give objects, one for each card.").into());
            }
        }
        let mut gatherer = Gatherer::new(headers, settings, &mut self.findings);
        for (name, (_, content)) in names.iter().zip(contents) {
            if names.len() == 1
                || !matches!(&content, Content::Json(rows) if rows.as_array().is_some_and(Vec::is_empty))
            {
                reading(name).grids(content)?.into_iter().for_each(|grid| gatherer.add(grid));
            }
        }
        let table = gatherer.finish();
        if table.origins.is_empty() && !names.is_empty() {
            return Err(Finding::error("empty-file", Place::file(&names[0]), "The table is empty.").into());
        }
        Ok(table)
    }
}

/// The cells of a table that is not a deck, under the headers that are wanted, each row with its number.
pub fn read_columns(path: &Path, wanted: &[&str]) -> Result<Table> {
    let name = path.display().to_string();
    Reader::new(PathBuf::new()).table(&[name], &[], &Headers::of_effects(wanted), &Settings::default())
}
