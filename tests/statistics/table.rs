//! Real and simulated figures side by side: what the tests judge, and what `docs/fidelity.md` prints.

#[derive(Clone, Copy, Debug)]
pub struct Figure {
    pub real: f64,
    pub simulated: f64,
    /// The greatest difference allowed.
    pub tolerance: f64,
}

impl Figure {
    pub fn within(tolerance: f64, real: f64, simulated: f64) -> Self {
        Self { real, simulated, tolerance }
    }

    pub fn within_percent(percent: f64, real: f64, simulated: f64) -> Self {
        Self::within(real * percent / 100.0, real, simulated)
    }

    pub fn agrees(&self) -> bool {
        self.gap() <= self.tolerance
    }

    fn gap(&self) -> f64 {
        (self.real - self.simulated).abs()
    }
}

pub struct Row {
    pub label: String,
    pub figures: Vec<Figure>,
}

impl Row {
    pub fn agrees(&self) -> bool {
        self.figures.iter().all(Figure::agrees)
    }
}

pub struct Table {
    pub title: &'static str,
    pub about: &'static str,
    /// The labels' heading, then the heading and the decimals of each figure to print. Further ones are only judged.
    pub label: &'static str,
    pub columns: &'static [(&'static str, usize)],
    pub rows: Vec<Row>,
}

impl Table {
    pub fn markdown(&self) -> String {
        let Self { title, about, label, columns, rows } = self;
        let headings: String = columns.iter().map(|(heading, _)| format!(" {heading} |")).collect();
        let mut text =
            format!("\n### {title}\n\n{about}\n\n| {label} |{headings}\n|---|{}\n", "--:|".repeat(columns.len()));
        for row in rows {
            text += &format!("| {} |", row.label);
            for (Figure { real, simulated, .. }, &(_, decimals)) in row.figures.iter().zip(*columns) {
                text += &format!(" {real:.decimals$} / {simulated:.decimals$} |");
            }
            text += "\n";
        }
        text
    }
}

#[track_caller]
pub fn assert_agreement(tables: &[Table]) {
    let mut misses = String::new();
    for Table { title, rows, .. } in tables {
        assert!(!rows.is_empty() && rows.iter().all(|row| !row.figures.is_empty()), "{title} compares nothing");
        for Row { label, figures } in rows {
            for (column, figure) in (1..).zip(figures).filter(|(_, figure)| !figure.agrees()) {
                misses += &format!("{title}, {label}, figure {column}: {figure:?}\n");
            }
        }
    }
    assert!(misses.is_empty(), "\n{misses}");
}
