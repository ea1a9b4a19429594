//! Which law each spring has, and its values. Springs of one form are stored together.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::law::{Law, Numbers, numbers};
use crate::laws::{Form, LAW_FORMS, LAW_KEYS, LAW_NAMES, with_law};
use crate::spring_law::SpringLaw;
use crate::{Field, Key, Program, Spans, System, Tables};

/// More programs than this would take longer to explore for poles than to watch.
const MOST_EXPLORED: usize = 4096;

/// The springs of one law, as a model states them.
pub struct Stated {
    /// An index into `LAW_NAMES`.
    pub law: usize,
    pub springs: Spans,
    /// For each of the law's keys, the value of each of these springs.
    pub values: Vec<Field>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Laws {
    /// A part of a model keeps them all, even if empty, so that its state has the same arrays.
    groups: Vec<Group>,
    /// In the order of the springs.
    runs: Vec<LawRun>,
    pub tables: Tables,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Group {
    pub(crate) form: Form,
    /// One field for each key, with one row for each spring.
    pub(crate) values: Vec<Field>,
}

/// Consecutive springs, which are consecutive rows of one group.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LawRun {
    start: u32,
    end: u32,
    pub(crate) group: u32,
    first_row: u32,
}

impl LawRun {
    pub(crate) fn springs(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(crate) fn rows(&self) -> Range<usize> {
        self.first_row as usize..(self.first_row + (self.end - self.start)) as usize
    }
}

#[inline(always)]
fn row_of(values: &[Field], count: usize, row: usize) -> Numbers<f64> {
    numbers!(count, 0.0, |key| values[key].get(row))
}

impl Group {
    #[inline(always)]
    pub(crate) fn row<L: Law>(&self, row: usize) -> Numbers<f64> {
        row_of(&self.values, L::KEYS.len(), row)
    }

    /// Whether its springs differ in `k` at most.
    fn is_alike(&self) -> bool {
        self.values.iter().skip(self.form.has_k().into()).all(|field| matches!(field, Field::Same { .. }))
    }

    /// The rows that pass `test`. One stands for all if they are equal, as in the largest models.
    #[inline(always)]
    fn rows_where(values: &[Field], test: impl Fn(usize) -> bool) -> Spans {
        let count = values[0].len();
        let are_equal = values.iter().all(|field| matches!(field, Field::Same { .. }));
        match (0..if are_equal { count.min(1) } else { count }).position(|row| !test(row)) {
            None => Spans::all(count),
            Some(_) if are_equal => Spans::default(),
            Some(_) => (0..count).filter(|&row| test(row)).collect(),
        }
    }
}

impl Laws {
    /// `stated` must cover each spring once.
    pub fn new(stated: impl IntoIterator<Item = Stated>, tables: Tables) -> Laws {
        let mut laws = Laws { tables, ..Laws::default() };
        let mut linear = Vec::new();
        stated.into_iter().for_each(|stated| laws.add(stated, &mut linear));
        laws.add_linear(linear);
        laws.runs.sort_unstable_by_key(|run| run.start);
        laws
    }

    /// `lengths` has one for each spring.
    pub fn set_lengths(&mut self, lengths: &Field) {
        for (number, group) in self.groups.iter_mut().enumerate() {
            if let Some(place) = group.form.place_of(Key::LENGTH.name) {
                let runs = self.runs.iter().filter(|run| run.group as usize == number);
                group.values[place] = lengths.select(&runs.map(LawRun::springs).collect());
            }
        }
    }

    /// From the name of each spring's law, and the values of its keys.
    pub fn of_each<const N: usize>(springs: &[(&str, [f64; N])], tables: Tables) -> Laws {
        let stated = LAW_NAMES.iter().enumerate().map(|(law, name)| {
            let members: Spans = (0..springs.len()).filter(|&spring| springs[spring].0 == *name).collect();
            let field = |key: usize| members.iter().map(|spring| springs[spring].1[key]).collect();
            Stated { law, values: (0..LAW_KEYS[law].len()).map(field).collect(), springs: members }
        });
        Laws::new(stated, tables)
    }

    /// Sorts the springs of one law into its forms. Those that are linear go to `linear`, with their stiffness.
    fn add(&mut self, Stated { law, springs, mut values }: Stated, linear: &mut Vec<(Spans, Field)>) {
        for &form in LAW_FORMS[law] {
            let (suited, reduced) = with_law!(form, L => {
                let row = |row| row_of(&values, L::KEYS.len(), row);
                let suited = Group::rows_where(&values, |n| L::suits(row(n)) && L::as_linear(row(n)).is_none());
                let others = Spans::all(springs.len()).without(&suited);
                let others = others.iter().filter(|&n| L::suits(row(n)));
                (suited, Vec::from_iter(others.filter_map(|n| Some((n, L::as_linear(row(n))?)))))
            });
            let rows = reduced.iter().map(|&(row, _)| row).collect();
            linear.push((springs.at_ranks(&rows), reduced.iter().map(|&(_, k)| k).collect()));
            let is_all = suited.len() == springs.len();
            let select =
                |field: &mut Field| if is_all { std::mem::take(field) } else { field.select(&suited) };
            let mut values = Vec::from_iter(values.iter_mut().map(select));
            match form {
                Form::Linear => linear.push((springs.at_ranks(&suited), values.swap_remove(0))),
                _ => self.push(Group { form, values }, &springs.at_ranks(&suited)),
            }
            if is_all {
                return;
            }
        }
    }

    /// As one group, whatever laws they were stated under, so that a chain of them keeps its kernel.
    fn add_linear(&mut self, mut parts: Vec<(Spans, Field)>) {
        parts.retain(|(springs, _)| !springs.is_empty());
        let springs: Spans = parts.iter().flat_map(|(springs, _)| springs.ranges()).collect();
        let k = if let [(_, k)] = &mut parts[..] {
            std::mem::take(k)
        } else {
            let mut each = Vec::from_iter(parts.iter().flat_map(|(springs, k)| springs.iter().zip(k.iter())));
            each.sort_by_key(|&(spring, _)| spring);
            each.into_iter().map(|(_, k)| k).collect()
        };
        self.push(Group { form: Form::Linear, values: vec![k, Field::same(0.0, springs.len())] }, &springs);
    }

    fn push(&mut self, group: Group, springs: &Spans) {
        self.push_runs(self.groups.len(), springs);
        self.groups.extend((!springs.is_empty()).then_some(group));
    }

    fn push_runs(&mut self, group: usize, springs: &Spans) {
        let mut first_row = 0;
        for Range { start, end } in springs.ranges() {
            self.runs.push(LawRun { start: start as u32, end: end as u32, group: group as u32, first_row });
            first_row += (end - start) as u32;
        }
    }

    pub(crate) fn select(&self, chosen: &Spans) -> Laws {
        let mut part = Laws { tables: self.tables.clone(), ..Laws::default() };
        let mut members = vec![(Vec::new(), Vec::new()); self.groups.len()];
        let mut next = 0;
        for run in chosen.ranges().flat_map(|range| self.runs_within(range)) {
            let (springs, rows) = &mut members[run.group as usize];
            springs.push(next..next + run.rows().len());
            rows.push(run.rows());
            next += run.rows().len();
        }
        for (Group { form, values }, (springs, rows)) in self.groups.iter().zip(members) {
            let rows = Spans::from_iter(rows);
            part.push_runs(part.groups.len(), &Spans::from_iter(springs));
            part.groups.push(Group {
                form: *form,
                values: values.iter().map(|field| field.select(&rows)).collect(),
            });
        }
        part.runs.sort_unstable_by_key(|run| run.start);
        part
    }

    /// The runs, cut to `springs`.
    #[inline]
    pub(crate) fn runs_within(&self, springs: Range<usize>) -> impl Iterator<Item = LawRun> + '_ {
        let (start, end) = (springs.start as u32, springs.end as u32);
        let runs = &self.runs[self.runs.partition_point(|run| run.end <= start)..];
        runs.iter().take_while(move |run| run.start < end).map(move |run| {
            let skipped = start.saturating_sub(run.start);
            LawRun {
                start: run.start + skipped,
                end: end.min(run.end),
                first_row: run.first_row + skipped,
                ..*run
            }
        })
    }

    /// `springs` in runs that share a form and, if that is an expression, one of the `shapes` of the programs.
    pub(crate) fn runs_of_one_formula<'a>(
        &'a self,
        springs: Range<usize>,
        shapes: &'a [usize],
    ) -> impl Iterator<Item = (Range<usize>, Form, Option<usize>)> + 'a {
        self.runs_within(springs).flat_map(move |run| {
            let (group, mut rows) = (self.group(&run), run.rows());
            let shape = move |row| self.in_row(group, row).program_number().map(|number| shapes[number]);
            let spring = move |row: usize| row - run.rows().start + run.springs().start;
            std::iter::from_fn(move || {
                let first = rows.clone().next()?;
                let own = shape(first);
                rows.start =
                    own.and_then(|_| rows.clone().find(|&row| shape(row) != own)).unwrap_or(rows.end);
                Some((spring(first)..spring(rows.start), group.form, own))
            })
        })
    }

    #[inline]
    pub(crate) fn run_of(&self, spring: usize) -> LawRun {
        self.runs_within(spring..spring + 1).next().expect("every spring has a law")
    }

    #[inline]
    pub(crate) fn group(&self, run: &LawRun) -> &Group {
        &self.groups[run.group as usize]
    }

    /// For consecutive springs of one group, the fields of its keys and their rows there.
    pub(crate) fn values_of(&self, springs: Range<usize>) -> (&[Field], Range<usize>) {
        let first = self.run_of(springs.start);
        (&self.group(&first).values, first.rows().start..first.rows().start + springs.len())
    }

    /// The law of one spring, found by a binary search.
    #[inline]
    pub fn get(&self, spring: usize) -> SpringLaw<'_> {
        let run = self.run_of(spring);
        self.in_row(self.group(&run), run.first_row as usize)
    }

    pub fn all(&self) -> impl Iterator<Item = SpringLaw<'_>> {
        self.within(0..u32::MAX as usize)
    }

    /// The laws of consecutive springs.
    #[inline]
    pub fn within(&self, springs: Range<usize>) -> impl Iterator<Item = SpringLaw<'_>> {
        self.runs_within(springs)
            .flat_map(move |run| run.rows().map(move |row| self.in_row(self.group(&run), row)))
    }

    #[inline]
    fn in_row(&self, Group { form, values }: &Group, row: usize) -> SpringLaw<'_> {
        SpringLaw { form: *form, values: row_of(values, values.len(), row), tables: &self.tables }
    }

    /// The springs whose law passes `test`, which must not depend on the value of `k`.
    pub fn find(&self, test: impl Fn(SpringLaw) -> bool) -> Spans {
        let passing = self.groups.iter().map(|group| match group.is_alike() {
            true if group.values[0].is_empty() || !test(self.in_row(group, 0)) => Spans::default(),
            true => Spans::all(group.values[0].len()),
            false => Group::rows_where(&group.values, |row| test(self.in_row(group, row))),
        });
        let passing = Vec::from_iter(passing);
        let of_run = |run: &LawRun| {
            let shift = run.start as usize - run.first_row as usize;
            passing[run.group as usize]
                .within(run.rows())
                .map(move |rows| rows.start + shift..rows.end + shift)
        };
        self.runs.iter().flat_map(of_run).collect()
    }

    /// The springs that have a `max_length`.
    pub fn tethers(&self) -> Spans {
        self.runs.iter().filter(|run| self.group(run).form.is_tether()).map(LawRun::springs).collect()
    }

    /// The springs whose tension is a program that passes `test`.
    pub fn find_by_program(&self, test: impl Fn(&Program) -> bool) -> Spans {
        let passes = Vec::from_iter(self.tables.programs.iter().map(test));
        if !passes.contains(&true) {
            return Spans::default();
        }
        self.find(|law| law.program_number().is_some_and(|number| passes[number]))
    }

    /// What the spring's own `potential` is with no stretch, or zero if it has none.
    pub(crate) fn offset_of_potential(&self, spring: usize) -> f64 {
        let law = (!self.tables.potentials.is_empty()).then(|| self.get(spring));
        law.filter(|law| law.has_potential()).map_or(0.0, |law| law.static_energy(0.0))
    }

    /// `Program::clear_of_poles` for each program.
    pub(crate) fn clear_of_poles(&self) -> Vec<[f64; 2]> {
        let of = |program: &Program| match program.may_have_poles() {
            false => [f64::NEG_INFINITY, f64::INFINITY],
            true if self.tables.programs.len() <= MOST_EXPLORED => program.clear_of_poles(),
            true => [f64::INFINITY, f64::NEG_INFINITY],
        };
        self.tables.programs.iter().map(of).collect()
    }

    /// The first of `find`.
    pub fn first(&self, test: impl Fn(SpringLaw) -> bool) -> Option<usize> {
        self.find(test).iter().next()
    }

    /// Whether the springs differ in `k` at most.
    pub fn are_alike(&self) -> bool {
        matches!(&self.runs[..], [run] if self.group(run).is_alike())
    }

    /// Each spring's `SpringLaw::stiffness`.
    pub fn stiffness(&self) -> Cow<'_, Field> {
        match &self.runs[..] {
            [run] if self.group(run).form.rests_on_k() => Cow::Borrowed(&self.group(run).values[0]),
            [run] if self.are_alike() => Cow::Owned(Field::same(self.get(0).stiffness(), run.rows().len())),
            _ => Cow::Owned(self.all().map(SpringLaw::stiffness).collect()),
        }
    }

    /// Each spring's `SpringLaw::sudden_slope`, where none stiffens.
    pub fn sudden_slopes(&self) -> Cow<'_, Field> {
        match &self.runs[..] {
            [run] if self.group(run).form.has_k() => Cow::Borrowed(&self.group(run).values[0]),
            [run] if self.are_alike() => {
                Cow::Owned(Field::same(self.get(0).sudden_slope(0.0), run.rows().len()))
            }
            _ => Cow::Owned(self.all().map(|law| law.sudden_slope(0.0)).collect()),
        }
    }

    /// The names of the state arrays that the laws of the whole model keep.
    pub(crate) fn history(&self, has_bearings: bool) -> impl Iterator<Item = &'static str> {
        let of_form = move |form: Form| {
            form.history().iter().chain(form.shear_history().filter(|_| has_bearings).into_iter().flatten())
        };
        let of_laws = self.groups.iter().flat_map(move |group| of_form(group.form));
        of_laws.copied().chain(System::history(&self.tables.systems))
    }

    /// Whether any law's springs differ in a value.
    pub(crate) fn vary(&self) -> bool {
        self.groups.iter().flat_map(|group| &group.values).any(|field| matches!(field, Field::Each(_)))
    }

    /// How many springs have each form.
    pub(crate) fn counts(&self) -> impl Iterator<Item = (Form, usize)> {
        self.groups.iter().map(|group| (group.form, group.values[0].len()))
    }

    pub(crate) fn any_uses_rate(&self) -> bool {
        self.groups.iter().any(|group| with_law!(group.form, L => L::USES_RATE))
    }
}
