//! From the names and patterns of columns to what each one measures.

use std::collections::HashSet;

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Column, Energy, Gauge, Held, Mode, Quantity, Spans};

use crate::defined::{Definitions, Matches, RowLayout};
use crate::model::{Model, Overrides};
use crate::names::{Search, is_mode, matches};
use crate::words::{listed, quoted, suggest};

const MOST_BY_DEFAULT: usize = 100;
pub(crate) const MOST_COLUMNS: usize = 1_000_000;

const AXES: [&str; 3] = ["x", "y", "z"];

const ENERGIES: [(&str, Energy); 5] = [
    ("kinetic", Energy::Kinetic),
    ("potential", Energy::Potential),
    ("total", Energy::Total),
    ("input", Energy::Input),
    ("dissipated", Energy::Dissipated),
];

/// What is measured, and what is written of it.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    /// One for each of `columns`. For those of the written rows, see `header`.
    pub names: Vec<String>,
    pub columns: Vec<Column>,
    pub modes: Vec<Mode>,
    pub layout: RowLayout,
}

impl Columns {
    /// The names of the written columns, without `t`.
    pub fn header(&self) -> Vec<String> {
        self.layout.header(&self.names)
    }
}

impl Model {
    pub fn columns(&mut self, overrides: &Overrides) -> Result<Columns> {
        let node = self.setting("output", "columns").filter(|_| overrides.columns.is_none());
        let definitions = Definitions::of(self)?;
        let mut chosen = Chosen::new(self, &definitions.names);
        match (&overrides.columns, &node) {
            (Some(patterns), _) => {
                split_patterns(&patterns.join(",")).try_for_each(|pattern| chosen.add(pattern))?
            }
            (_, Some(node)) => {
                for item in node.one_or_many() {
                    split_patterns(item.text()?)
                        .try_for_each(|pattern| chosen.add(pattern))
                        .map_err(|error| error.at(item.place()))?;
                }
            }
            (None, None) => {
                chosen.add_displacements()?;
                chosen.add_defined("*");
            }
        }
        overrides.more_columns.iter().try_for_each(|pattern| chosen.add(pattern))?;
        let (Chosen { mut names, mut columns, defined, mut notes, .. }, place) =
            (chosen, node.map(|node| node.place()));
        if columns.is_empty() && defined.is_empty() {
            return Err(
                Diagnostic::new("no columns are asked for", "name one or more, such as \"*.u\"").at(place)
            );
        }
        let mut finder = Chosen::new(self, &definitions.names);
        let layout =
            definitions.lay_out((&mut names, &mut columns), &defined, &mut |name| finder.find(name))?;
        notes.append(&mut finder.notes);
        notes.into_iter().for_each(|(cause, cure)| self.note(cause, cure));
        let bodies = self.network.body_count();
        if overrides.columns.is_none() && place.is_none() && bodies > MOST_BY_DEFAULT {
            self.note(
                format!("the columns are an even sample of {MOST_BY_DEFAULT} of the {bodies} bodies"),
                "choose others with --columns",
            );
        }
        let mut mode_numbers = Vec::new();
        for column in &mut columns {
            if let Column::ModeEnergy { mode } = column {
                let number = std::mem::replace(mode, mode_numbers.len());
                mode_numbers.push(number);
            }
        }
        let modes = self.modes_for_columns(&mode_numbers).map_err(|error| error.at(place))?;
        Ok(Columns { names, columns, modes, layout })
    }
}

/// At the commas, but for those in braces, as in `b{min(N, 3)}.u`.
fn split_patterns(list: &str) -> impl Iterator<Item = &str> {
    let mut is_in_braces = false;
    list.split(move |letter| {
        is_in_braces = letter == '{' || is_in_braces && letter != '}';
        letter == ',' && !is_in_braces
    })
}

struct Chosen<'a> {
    model: &'a Model,
    search: Search,
    names: Vec<String>,
    /// A mode goes by its own number here.
    columns: Vec<Column>,
    taken: HashSet<String>,
    defined_names: &'a [String],
    /// Definitions by their number, each after how many of `columns` it comes.
    defined: Vec<(usize, usize)>,
    /// How many columns the patterns have matched, repeats included.
    matched: usize,
    /// Each a cause and a cure.
    notes: Vec<(String, &'static str)>,
}

impl<'a> Chosen<'a> {
    fn new(model: &'a Model, defined_names: &'a [String]) -> Self {
        Chosen {
            model,
            search: Search::default(),
            names: Vec::new(),
            columns: Vec::new(),
            taken: HashSet::new(),
            defined_names,
            defined: Vec::new(),
            matched: 0,
            notes: Vec::new(),
        }
    }

    fn push(&mut self, subject: &str, quantity: &str, column: Column) -> Result<()> {
        self.matched += 1;
        if self.columns.len() == MOST_COLUMNS {
            let cure = "name fewer; --final writes every body's last state";
            return Err(Diagnostic::new(format!("the columns are past the limit of {MOST_COLUMNS}"), cure));
        }
        let name = format!("{subject}.{quantity}");
        if self.taken.insert(name.clone()) {
            self.names.push(name);
            self.columns.push(column);
        }
        Ok(())
    }

    fn add_displacements(&mut self) -> Result<()> {
        let bodies = self.model.network.body_count();
        let shown = bodies.min(MOST_BY_DEFAULT);
        let sample = (0..shown).map(|place| (place * (bodies - 1) + (shown - 1) / 2) / (shown - 1).max(1));
        self.add_bodies(sample, "u*")
    }

    /// Returns whether any matches.
    fn add_defined(&mut self, pattern: &str) -> bool {
        let before = self.matched;
        for (number, name) in self.defined_names.iter().enumerate().filter(|(_, name)| matches(pattern, name))
        {
            self.matched += 1;
            self.defined.extend(self.taken.insert(name.clone()).then_some((self.columns.len(), number)));
        }
        self.matched > before
    }

    /// What `add` would add if nothing had been chosen.
    fn find(&mut self, pattern: &str) -> Result<Matches> {
        self.add(pattern)?;
        self.taken = HashSet::new();
        let measured = self.names.drain(..).zip(self.columns.drain(..)).collect();
        Ok(Matches { measured, defined: self.defined.drain(..).map(|(_, number)| number).collect() })
    }

    fn add(&mut self, pattern: &str) -> Result<()> {
        let pattern = &self.model.scope.column_name(pattern, &self.model.source.root())?;
        if self.add_defined(pattern.trim()) && pattern.trim() != "*" {
            return Ok(());
        }
        let (subject, quantity) = match pattern.trim() {
            "t" | "" => return Ok(()),
            pattern if pattern.ends_with('*') => pattern.rsplit_once('.').unwrap_or((pattern, "*")),
            pattern => pattern.rsplit_once('.').unwrap_or((pattern, "")),
        };
        let before = self.matched;
        match subject {
            "ground" => {
                let (all, is_pattern) = (self.ground_quantities(), quantity.contains('*'));
                // A pattern gives the axes only where there is no `a`.
                let found = all.iter().filter(|(name, _)| matches(quantity, name));
                let most = if is_pattern && all[0].0 == "a" { 1 } else { all.len() };
                found.take(most).try_for_each(|(name, column)| self.push(subject, name, *column))?
            }
            _ if subject == "energy"
                || (subject.contains('*') && ENERGIES.iter().any(|known| known.0 == quantity)) =>
            {
                let mut found = ENERGIES
                    .into_iter()
                    .filter(|(name, _)| matches(subject, "energy") && matches(quantity, name));
                found.try_for_each(|(name, energy)| self.push("energy", name, Column::Energy(energy)))?;
            }
            _ if quantity == "energy" || (is_mode(subject) && matches(quantity, "energy")) => {
                self.add_modes(subject)?
            }
            _ => {
                let bodies = self.search.bodies_matching(&self.model.names, subject);
                self.add_bodies(bodies.iter(), quantity)?;
                self.add_reactions(&bodies, quantity)?;
                self.add_springs(subject, quantity)?;
            }
        }
        if self.matched == before {
            self.add_local_energies(subject, quantity)?;
        } else if subject.contains('*') {
            self.note_other_reading(subject, quantity);
        }
        if self.matched > before { Ok(()) } else { Err(self.no_column(pattern, subject, quantity)) }
    }

    /// Only a pattern that matches no other column gives these, so that `b1.*` and `*.f*` leave them out.
    fn add_local_energies(&mut self, subject: &str, quantity: &str) -> Result<()> {
        if matches(quantity, "kinetic") {
            for body in self.search.bodies_matching(&self.model.names, subject).iter() {
                self.push(&self.model.names.body(body), "kinetic", Column::Kinetic { body })?;
            }
        }
        if matches(quantity, "energy") || matches(quantity, "flux") {
            for (spring, name) in self.springs(subject)? {
                let mut found = self.energies_of(spring).filter(|(known, _)| matches(quantity, known));
                found.try_for_each(|(quantity, column)| self.push(&name, quantity, column))?;
            }
        }
        Ok(())
    }

    /// Each with its name. Only a spring with two ends has a flux.
    fn energies_of(&self, spring: usize) -> impl Iterator<Item = (&'a str, Column)> + use<'a> {
        let gauge = self.model.network.element(spring).gauge();
        let has_ends = matches!(gauge, Gauge::Distance | Gauge::Along(_) | Gauge::Shear);
        [("energy", Column::Stored { spring })]
            .into_iter()
            .chain(has_ends.then_some(("flux", Column::Flux { spring })))
    }

    /// For a pattern that gave the whole model's energy or the modes', though it fits bodies or springs too.
    fn note_other_reading(&mut self, subject: &str, quantity: &str) {
        let (names, ends) = (&self.model.names, &self.model.network.springs.ends);
        let (meaning, cure) = match quantity {
            "kinetic" if !self.search.bodies_matching(names, subject).is_empty() => {
                ("energy.kinetic", "for that of each body, end the pattern with .kin*")
            }
            "energy" if self.search.springs_matching(names, subject, ends).next().is_some() => {
                ("the energies of modes", "for those of springs, name their ends, as in *-*.energy")
            }
            _ => return,
        };
        self.notes.push((format!("{} stands for {meaning}", quoted(&format!("{subject}.{quantity}"))), cure));
    }

    /// Each quantity of a body: its name, and its column for body 0.
    fn body_quantities(&self) -> Vec<(String, Column)> {
        let dimensions = self.model.network.dimensions;
        let axes = if dimensions == 1 { &[""][..] } else { &AXES[..dimensions] };
        let kinds = [
            ("u", "", Quantity::Displacement),
            ("v", "", Quantity::Velocity),
            ("a", "", Quantity::Acceleration),
            ("a", "_abs", Quantity::AbsoluteAcceleration),
        ];
        let moving = kinds.into_iter().flat_map(|(head, tail, quantity)| {
            axes.iter().enumerate().map(move |(axis, letter)| {
                (format!("{head}{letter}{tail}"), Column::Body { body: 0, axis, quantity })
            })
        });
        moving.chain([("heat".into(), Column::Heat { body: 0 })]).collect()
    }

    fn add_bodies(&mut self, bodies: impl Iterator<Item = usize>, pattern: &str) -> Result<()> {
        // `ax_abs` may also be written `a_absx` or `a_abs_x`.
        let axis_last =
            pattern.strip_prefix("a_abs").map(|axis| format!("a{}_abs", axis.trim_start_matches('_')));
        let mut quantities = self.body_quantities();
        quantities.retain(|(name, _)| matches(axis_last.as_deref().unwrap_or(pattern), name));
        for body in bodies.take_while(|_| !quantities.is_empty()) {
            let subject = self.model.names.body(body);
            for (name, column) in &quantities {
                let column = match *column {
                    Column::Body { axis, quantity, .. } => Column::Body { body, axis, quantity },
                    _ => Column::Heat { body },
                };
                self.push(&subject, if pattern.contains('*') { name } else { pattern }, column)?;
            }
        }
        Ok(())
    }

    /// Only a pattern that starts like their name gives them, and only for what is held.
    fn add_reactions(&mut self, bodies: &Spans, pattern: &str) -> Result<()> {
        let network = &self.model.network;
        for &Held { body, axis, .. } in network.held.iter().filter(|held| bodies.contains(held.body)) {
            let name =
                if network.dimensions == 1 { "reaction".into() } else { format!("reaction_{}", AXES[axis]) };
            if pattern.starts_with('r') && matches(pattern, &name) {
                self.push(
                    &self.model.names.body(body),
                    &name,
                    Column::Body { body, axis, quantity: Quantity::Reaction },
                )?;
            }
        }
        Ok(())
    }

    fn ground_quantities(&self) -> Vec<(String, Column)> {
        let network = &self.model.network;
        let whole = (network.ground.len() <= 1).then(|| ("a".into(), Column::GroundAcceleration));
        let axes = (0..network.dimensions).filter(|_| network.dimensions > 1);
        whole
            .into_iter()
            .chain(axes.map(|axis| (format!("a{}", AXES[axis]), Column::GroundAlong { axis })))
            .collect()
    }

    /// Each with its name. A bearing has the parts of its force too, and a tension its states.
    fn spring_quantities(&self, spring: usize) -> Vec<(&'a str, Column)> {
        let springs = &self.model.network.springs;
        let mut all = vec![("force", Column::Force { spring }), ("stretch", Column::Stretch { spring })];
        if springs.shapes.get(spring).is_some_and(|shape| shape.gauge == Gauge::Shear) {
            all.extend(
                [0, 1].map(|axis| (["force_x", "force_y"][axis], Column::ForceAlong { spring, axis })),
            );
        }
        all.extend(springs.can_break(spring).then_some(("broken", Column::Broken { spring })));
        let states = springs.laws.get(spring).system().into_iter().flat_map(|system| &system.states);
        all.extend(
            states
                .enumerate()
                .map(|(state, (name, _))| (name.as_str(), Column::SpringState { spring, state })),
        );
        all
    }

    fn add_springs(&mut self, subject: &str, quantity: &str) -> Result<()> {
        let systems = &self.model.network.springs.laws.tables.systems;
        let states = systems.iter().flat_map(|system| &system.states).map(|(name, _)| name.as_str());
        if !["force", "stretch", "force_x", "force_y", "broken"]
            .into_iter()
            .chain(states)
            .any(|name| matches(quantity, name))
        {
            return Ok(());
        }
        for (spring, name) in self.springs(subject)? {
            let mut found =
                self.spring_quantities(spring).into_iter().filter(|(known, _)| matches(quantity, known));
            found.try_for_each(|(quantity, column)| self.push(&name, quantity, column))?;
        }
        Ok(())
    }

    fn springs(&mut self, subject: &str) -> Result<Vec<(usize, String)>> {
        let (names, ends) = (&self.model.names, &self.model.network.springs.ends);
        if !subject.contains('*') {
            let exists = !self.search.springs_named(names, subject, ends).is_empty();
            return exists
                .then(|| Ok((self.search.find_spring(names, subject, ends)?, subject.into())))
                .into_iter()
                .collect();
        }
        let mut found =
            Vec::from_iter(self.search.springs_matching(names, subject, ends).take(MOST_COLUMNS + 1));
        self.search.number_twins(&mut found, ends);
        Ok(found)
    }

    fn add_modes(&mut self, subject: &str) -> Result<()> {
        let numbers: Vec<usize> = match subject.strip_prefix("mode").and_then(|digits| digits.parse().ok()) {
            Some(number) => Vec::from_iter((number > 0).then_some(number)),
            None if !subject.contains('*') || subject.contains('-') => Vec::new(),
            None => (1..=self.model.mode_count().min(MOST_COLUMNS))
                .filter(|n| matches(subject, &format!("mode{n}")))
                .collect(),
        };
        for number in numbers {
            self.push(&format!("mode{number}"), "energy", Column::ModeEnergy { mode: number })?;
        }
        Ok(())
    }

    fn no_column(&mut self, pattern: &str, subject: &str, quantity: &str) -> Diagnostic {
        let (names, ends) = (&self.model.names, &self.model.network.springs.ends);
        let of_springs = ["force", "stretch", "energy", "flux"].map(String::from).to_vec();
        let cause = format!("there is no column {}", quoted(pattern));
        let cure = suggest(pattern, self.defined_names, String::new);
        if !cure.is_empty() {
            return Diagnostic::new(cause, cure);
        }
        let known: Vec<String> = match subject {
            "ground" => self.ground_quantities().into_iter().map(|(name, _)| name).collect(),
            "energy" => ENERGIES.map(|(name, _)| name.into()).to_vec(),
            _ if is_mode(subject) && quantity == "energy" => {
                return Diagnostic::new(cause, "modes count from mode1");
            }
            _ if is_mode(subject) => vec!["energy".into()],
            _ if quantity.starts_with("reaction")
                && !self.search.bodies_matching(names, subject).is_empty() =>
            {
                let cure = match self.model.network.dimensions {
                    1 => {
                        "only a fixed or moved body has a reaction; that of the ground is the force of its springs"
                    }
                    _ => {
                        "a body has reaction_x, reaction_y or reaction_z for each axis on which it is fixed or moved"
                    }
                };
                return Diagnostic::new(cause, cure);
            }
            _ if quantity == "broken"
                && self.search.springs_matching(names, subject, ends).next().is_some() =>
            {
                return Diagnostic::new(cause, "only a spring that has break can be broken: give it one");
            }
            _ if quantity == "flux"
                && self.search.springs_matching(names, subject, ends).next().is_some() =>
            {
                return Diagnostic::new(cause, "only a spring with from and to has a flux");
            }
            _ if !self.search.bodies_matching(names, subject).is_empty() => {
                self.body_quantities().into_iter().map(|(name, _)| name).chain(["kinetic".into()]).collect()
            }
            _ if !self.search.springs_named(names, subject, ends).is_empty() => {
                let spring = self.search.springs_named(names, subject, ends)[0];
                let all = self.spring_quantities(spring).into_iter().chain(self.energies_of(spring));
                all.map(|(name, _)| name.into()).collect()
            }
            _ if self.search.springs_matching(names, subject, ends).next().is_some() => of_springs,
            _ => {
                let is_spring = subject.contains('-') || of_springs.iter().any(|known| known == quantity);
                let missing = if is_spring {
                    self.search.no_spring(names, subject, ends)
                } else {
                    names.no_body(subject)
                };
                return Diagnostic::new(cause, missing.cure).detail(missing.cause);
            }
        };
        let all = listed(known.iter().map(|quantity| format!("{subject}.{quantity}")));
        let ambiguous = quantity.chars().count() < 3;
        Diagnostic::new(
            cause,
            suggest(quantity, known.iter().filter(|_| !ambiguous), || format!("choose from {all}")),
        )
    }
}
