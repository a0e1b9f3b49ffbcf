//! Rows of text in aligned columns.

use std::fmt;

/// The first row has the headings. A column of numbers is aligned to the right.
pub struct Table(Vec<Vec<String>>);

impl Table {
    pub fn new(headings: impl IntoIterator<Item = &'static str>) -> Self {
        Self(vec![headings.into_iter().map(String::from).collect()])
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = impl Into<String>>) {
        self.0.push(row.into_iter().map(Into::into).collect());
    }

    pub fn is_empty(&self) -> bool {
        self.0.len() == 1
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layout = |column: usize| {
            let cells = self.0.iter().map(|row| &row[column]);
            let width = cells.clone().map(|cell| cell.chars().count()).max().unwrap_or(0);
            (width, cells.skip(1).all(|cell| cell.parse::<u64>().is_ok()))
        };
        let columns: Vec<_> = (0..self.0[0].len()).map(layout).collect();
        for row in &self.0 {
            let cells = row.iter().zip(&columns).map(|(cell, &(width, is_numeric))| {
                // A symbol may be longer than a format's width can be.
                let padding = " ".repeat(width - cell.chars().count());
                if is_numeric { padding + cell } else { cell.clone() + &padding }
            });
            writeln!(f, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}
