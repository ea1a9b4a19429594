//! A model's drawing as data, for a front end that paints each frame itself. It makes the choices that pictures do.

use std::collections::HashMap;

use bs_model::{Model, Obstacle};
use bs_physics::{GROUND, Signal, Spans};
use serde::Serialize;

use super::diagram::Diagram;
use super::layout::{Joint, Layout, Square};
use super::net::Net;
use super::profile::Profile;
use super::storeys::storeys;
use super::support::Support;
use super::symbols::{self, Parts};
use super::view::{Place, View};
use super::{obstacles, scene};

/// A screen tells no more apart in a net that moves.
const MOST_BODIES: usize = 22_500;
/// Only so few springs get their names and signs.
const MOST_NAMED: usize = 1000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Sketch {
    /// Those that are drawn.
    #[serde(skip)]
    pub bodies: Vec<usize>,
    /// For each link, a spring that it stands for.
    #[serde(skip)]
    pub springs: Vec<Option<usize>>,
    /// Kept to tell which link each spring of a large model belongs to.
    #[serde(skip)]
    net: Option<Net>,
    dimensions: usize,
    names: Vec<String>,
    supports: Vec<Support>,
    /// Indices into `bodies`, and past them into the walls, the ground or the periodic images.
    links: Vec<[u32; 2]>,
    link_names: Vec<String>,
    parts: Vec<Option<Parts>>,
    notes: Vec<String>,
    #[serde(flatten)]
    shape: Shape,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Shape {
    Diagram {
        squares: Vec<Square>,
        lanes: Vec<u32>,
        masses: Vec<f64>,
        /// The ways in which a force on each body may point: none, one, or both if it changes.
        pushes: Vec<Vec<f64>>,
        /// For each link, the bodies whose displacements make up its stretch, with their weights.
        terms: Vec<Vec<(usize, f64)>>,
    },
    Building {
        masses: Vec<f64>,
    },
    Profile {
        label: String,
        places: Vec<f64>,
        strands: Vec<Strand>,
    },
    Net {
        rest: Vec<Place>,
        images: Vec<usize>,
        faces: Vec<[u32; 3]>,
        upright: Option<[usize; 3]>,
        is_membrane: bool,
        is_crowded: bool,
        can_break: bool,
        obstacles: Vec<Solid>,
        landmarks: Vec<Place>,
        periods: Vec<Place>,
        size: f64,
        spacing: f64,
    },
}

#[derive(Serialize)]
struct Strand {
    name: String,
    bodies: Vec<usize>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Solid {
    Plane { point: Place, normal: Place },
    Sphere { centre: Place, radius: f64 },
}

type Link = ([u32; 2], Option<usize>);

impl Sketch {
    pub fn new(model: &Model) -> Sketch {
        let storeys = storeys(model).filter(|_| !scene::has_places(model));
        let is_small = Diagram::shows_all_of(&model.network);
        match (storeys, Net::new(model, MOST_BODIES)) {
            (Some(storeys), _) => Sketch::building(model, storeys),
            (None, Some(net)) if !is_small || scene::suits_a_net(model) => Sketch::net(model, net),
            _ if is_small => Sketch::diagram(model),
            _ => Sketch::profile(model),
        }
    }

    fn with(model: &Model, bodies: Vec<usize>, links: Vec<Link>, shape: Shape) -> Sketch {
        let (links, springs): (Vec<_>, Vec<_>) = links.into_iter().unzip();
        let named = if model.stated_springs() <= MOST_NAMED { &springs[..] } else { &[] };
        let name =
            |spring: &Option<usize>| spring.map(|spring| spring_name(model, spring)).unwrap_or_default();
        Sketch {
            dimensions: model.network.dimensions,
            names: bodies.iter().map(|&body| model.names.body(body)).collect(),
            supports: bodies.iter().map(|&body| Support::of(&model.network, body)).collect(),
            link_names: named.iter().map(name).collect(),
            parts: named
                .iter()
                .map(|spring| spring.map(|spring| Parts::of(&model.network, spring)))
                .collect(),
            notes: Vec::new(),
            net: None,
            bodies,
            springs,
            links,
            shape,
        }
    }

    fn diagram(model: &Model) -> Sketch {
        let network = &model.network;
        let Layout { bodies, squares, links } = Layout::new(network, model.stated_springs());
        let push = |&body: &usize| match network.forces.iter().find(|force| force.bodies.contains(body)) {
            Some(force) if matches!(force.value, Signal::Constant(_)) => vec![symbols::sense(force)],
            Some(_) => vec![-1.0, 1.0],
            None => Vec::new(),
        };
        let spring = |joint: &Joint| if let Joint::Spring(spring) = *joint { Some(spring) } else { None };
        let terms =
            |spring: Option<usize>| spring.into_iter().flat_map(|it| network.element(it).weighted_bodies());
        let shape = Shape::Diagram {
            terms: links.iter().map(|link| terms(spring(&link.joint)).collect()).collect(),
            squares,
            lanes: links.iter().map(|link| link.lane).collect(),
            masses: bodies.iter().map(|&body| network.bodies.mass.get(body)).collect(),
            pushes: bodies.iter().map(push).collect(),
        };
        let links = links.into_iter().map(|link| (link.ends.map(|end| end as u32), spring(&link.joint)));
        let mut sketch = Sketch::with(model, bodies, links.collect(), shape);
        sketch.notes = super::weighted_sums(model);
        sketch
    }

    /// Each link runs from the lower of its ends.
    fn building(model: &Model, storeys: Vec<usize>) -> Sketch {
        let level =
            |end: u32| storeys.iter().position(|&body| body == end as usize).map(|level| level as u32);
        let link = |(spring, ends): (usize, [u32; 2])| {
            let [from, to] = ends.map(level);
            ([from.min(to), from.max(to)].map(|level| level.unwrap_or(storeys.len() as u32)), Some(spring))
        };
        let links =
            model.network.springs.ends.iter().take(model.stated_springs()).enumerate().map(link).collect();
        let masses = storeys.iter().map(|&body| model.network.bodies.mass.get(body)).collect();
        Sketch::with(model, storeys, links, Shape::Building { masses })
    }

    /// Its links are the springs between neighbours on a line.
    fn profile(model: &Model) -> Sketch {
        let Profile { bodies, axis, strands: lines } = Profile::with_strays(model, 1);
        let (mut places, mut strands) = (vec![0.0; bodies.len()], Vec::new());
        for (name, points) in lines {
            points.iter().flatten().for_each(|&(place, body)| places[body] = place);
            strands.push(Strand { name, bodies: points.iter().flatten().map(|&(_, body)| body).collect() });
        }
        let count = model.network.body_count();
        let whole = strands.iter().filter(|_| bodies.len() == count);
        let next: HashMap<_, _> = whole
            .flat_map(|strand| strand.bodies.windows(2))
            .map(|pair| (pair[0] as u32, pair[1] as u32))
            .collect();
        let are_neighbours = |&(_, [from, to]): &(usize, [u32; 2])| {
            next.get(&from) == Some(&to) || next.get(&to) == Some(&from)
        };
        let springs =
            model.network.springs.ends.iter().take(if next.is_empty() { 0 } else { model.stated_springs() });
        let links =
            springs.enumerate().filter(are_neighbours).map(|(spring, ends)| (ends, Some(spring))).collect();
        let note =
            (bodies.len() < count).then(|| format!("{} of the {count} bodies are drawn.", bodies.len()));
        let mut sketch =
            Sketch::with(model, bodies, links, Shape::Profile { label: axis.label, places, strands });
        sketch.notes.extend(note);
        sketch
    }

    fn net(model: &Model, net: Net) -> Sketch {
        let view = View::new(net.upright, net.rest.iter().copied());
        let solid = |obstacle: &Obstacle| match *obstacle {
            Obstacle::Plane { point, normal } => Solid::Plane { point, normal },
            Obstacle::Sphere { centre, radius } => Solid::Sphere { centre, radius },
        };
        let shape = Shape::Net {
            rest: net.rest.clone(),
            images: net.images.clone(),
            faces: net.faces.clone(),
            upright: net.upright,
            is_membrane: net.is_membrane,
            is_crowded: net.is_crowded(),
            can_break: !model.network.springs.breakable().is_empty(),
            obstacles: net.obstacles.iter().map(solid).collect(),
            landmarks: net
                .obstacles
                .iter()
                .flat_map(|obstacle| obstacles::landmarks(obstacle, &view))
                .collect(),
            periods: if net.is_membrane { Vec::new() } else { model.periods().to_vec() },
            size: net.size(),
            spacing: net.spacing(),
        };
        let links = net.links.iter().copied().zip(net.springs_of_links()).collect();
        let mut sketch = Sketch::with(model, net.bodies.clone(), links, shape);
        sketch.notes.clone_from(&net.notes);
        sketch.net = Some(net);
        sketch
    }

    /// The links that stand for these springs.
    pub fn links_of(&self, springs: &Spans) -> Vec<u32> {
        let is_among =
            |&link: &u32| self.springs[link as usize].is_some_and(|spring| springs.contains(spring));
        match &self.net {
            _ if springs.is_empty() => Vec::new(),
            Some(net) => net.links_of(springs),
            None => (0..self.springs.len() as u32).filter(is_among).collect(),
        }
    }

    /// The longest side of a model that has places in two or three dimensions.
    pub fn size(&self) -> Option<f64> {
        self.net.as_ref().filter(|net| !net.is_membrane).map(Net::size).filter(|&size| size > 0.0)
    }
}

/// As a column names it: with its number, if other springs have the same ends.
pub fn spring_name(model: &Model, spring: usize) -> String {
    let all = &model.network.springs.ends;
    let (name, ends) = (model.names.spring(spring, all), all.get(spring));
    let spelt = ends.map(|end| if end == GROUND { "ground".into() } else { model.names.body(end as usize) });
    let twins = || all.iter().take(model.stated_springs()).enumerate().filter(|&(_, other)| other == ends);
    match name == spelt.join("-") && twins().nth(1).is_some() {
        true => format!("{name}#{}", twins().take_while(|&(other, _)| other <= spring).count()),
        false => name,
    }
}
