//! Divides the bodies into blocks of given sizes with short borders, however they are numbered.

use bs_physics::{GROUND, Network, Spans};

use super::graph::Graph;

/// Larger models come from generators, whose numbering is good, and searching them would cost too much.
const MOST_SPRINGS_SEARCHED: usize = 20_000_000;
const UNSEEN: u32 = u32::MAX;

/// Shares out `count` bodies, which must be enough for one each.
pub(super) fn sizes_for(shares: &[f64], count: usize) -> Vec<usize> {
    let whole: f64 = shares.iter().sum();
    let (mut so_far, mut start) = (0.0, 0);
    let size = |(share, later): (&f64, usize)| {
        so_far += share;
        let end = if later == 0 { count } else { (count as f64 * so_far / whole) as usize };
        let size = end.clamp(start + 1, count - later) - start;
        start += size;
        size
    };
    shares.iter().zip((0..shares.len()).rev()).map(size).collect()
}

pub(super) fn partition(network: &Network, graph: &Graph, sizes: &[usize]) -> Vec<Spans> {
    let (count, parts) = (network.body_count(), sizes.len());
    let next_block = |end: &mut usize, size: &usize| {
        *end += size;
        Some((*end - size..*end).into())
    };
    let in_order: Vec<Spans> = sizes.iter().scan(0, next_block).collect();
    let border = |blocks: &[Spans]| -> usize {
        blocks.iter().map(|block| graph.neighbours(block).without(block).len()).sum()
    };
    if parts == 1 || parts == count || network.spring_count() > MOST_SPRINGS_SEARCHED {
        return in_order;
    }
    let plain_border = border(&in_order);
    if plain_border <= 4 * parts {
        return in_order;
    }
    let mut searched = Vec::new();
    Search::new(network, &graph.anchors).bisect((0..count as u32).collect(), sizes, &mut searched);
    // Blocks of consecutive bodies compute faster, so they are given up only for a clear gain.
    if 10 * border(&searched) < 7 * plain_border { searched } else { in_order }
}

/// Recursive bisection, across the line between the two bodies that lie furthest apart.
struct Search {
    /// The neighbours of body n are `neighbours[starts[n]..starts[n + 1]]`.
    starts: Vec<usize>,
    neighbours: Vec<u32>,
    /// `UNSEEN` only for bodies of the piece in hand that the search in hand has not reached.
    distance: Vec<u32>,
    first_distance: Vec<u32>,
}

impl Search {
    fn new(network: &Network, anchors: &Spans) -> Search {
        let count = network.body_count();
        // An anchor that holds many bodies would make them all look close.
        let joins =
            |ends: &[u32; 2]| ends.iter().all(|&end| end != GROUND && !anchors.contains(end as usize));
        let pairs = || {
            network
                .springs
                .ends
                .iter()
                .filter(joins)
                .flat_map(|[from, to]| [(from as usize, to), (to as usize, from)])
        };
        let mut starts = vec![0; count + 1];
        pairs().for_each(|(body, _)| starts[body] += 1);
        for body in 1..=count {
            starts[body] += starts[body - 1];
        }
        let mut neighbours = vec![0; starts[count]];
        for (body, other) in pairs() {
            starts[body] -= 1;
            neighbours[starts[body]] = other;
        }
        Search { starts, neighbours, distance: vec![0; count], first_distance: vec![0; count] }
    }

    fn bisect(&mut self, bodies: Vec<u32>, sizes: &[usize], blocks: &mut Vec<Spans>) {
        if sizes.len() == 1 {
            return blocks.push(bodies.into_iter().map(|body| body as usize).collect());
        }
        self.forget(&bodies);
        let mut lined_up = Vec::with_capacity(bodies.len());
        for &body in &bodies {
            if self.distance[body as usize] == UNSEEN {
                lined_up.extend(self.line_up(body));
            }
        }
        let (first_sizes, second_sizes) = sizes.split_at(sizes.len() / 2);
        let second = lined_up.split_off(first_sizes.iter().sum());
        self.bisect(lined_up, first_sizes, blocks);
        self.bisect(second, second_sizes, blocks);
    }

    /// The bodies that are connected to `seed`, from one far end to the other.
    fn line_up(&mut self, seed: u32) -> Vec<u32> {
        let mut piece = self.spread(seed);
        for _ in 0..2 {
            piece.iter().for_each(|&body| self.first_distance[body as usize] = self.distance[body as usize]);
            self.forget(&piece);
            piece = self.spread(piece[piece.len() - 1]);
        }
        piece.sort_by_key(|&body| {
            i64::from(self.distance[body as usize]) - i64::from(self.first_distance[body as usize])
        });
        piece
    }

    fn forget(&mut self, bodies: &[u32]) {
        bodies.iter().for_each(|&body| self.distance[body as usize] = UNSEEN);
    }

    /// Breadth first; returns the bodies in the order reached.
    fn spread(&mut self, seed: u32) -> Vec<u32> {
        self.distance[seed as usize] = 0;
        let (mut reached, mut next) = (vec![seed], 0);
        while let Some(body) = reached.get(next).map(|&body| body as usize) {
            for &other in &self.neighbours[self.starts[body]..self.starts[body + 1]] {
                if self.distance[other as usize] == UNSEEN {
                    self.distance[other as usize] = self.distance[body] + 1;
                    reached.push(other);
                }
            }
            next += 1;
        }
        reached
    }
}

#[cfg(test)]
mod tests {
    use bs_physics::{Field, uniform};

    use super::*;

    fn shuffled_grid(width: usize, height: usize) -> Network {
        let mut number: Vec<u32> = (0..(width * height) as u32).collect();
        number.sort_by_key(|&body| uniform(1, [0, body.into()]).to_bits());
        let mut network = Network { dimensions: 1, ..Network::default() };
        network.bodies.mass = Field::same(1.0, number.len());
        for place in 0..number.len() {
            for other in
                [(place % width + 1 < width).then_some(place + 1), Some(place + width)].into_iter().flatten()
            {
                number
                    .get(other)
                    .into_iter()
                    .for_each(|&other| network.springs.ends.push(number[place], other, 1));
            }
        }
        network
    }

    #[test]
    fn blocks_follow_their_shares_and_none_is_empty() {
        assert_eq!(sizes_for(&[1e-9, 1.0, 1e-9, 1e-9], 10), [1, 7, 1, 1]);
        let network = shuffled_grid(20, 20);
        let blocks = partition(&network, &Graph::new(&network), &sizes_for(&[0.5, 0.125, 0.375], 400));
        assert_eq!(Vec::from_iter(blocks.iter().map(Spans::len)), [200, 50, 150]);
    }

    #[test]
    fn a_shuffled_grid_splits_evenly_with_short_borders() {
        for (width, height, parts, ideal_cut) in
            [(1000, 1, 5, 4), (60, 60, 2, 60), (120, 30, 4, 90), (60, 60, 9, 240)]
        {
            let network = shuffled_grid(width, height);
            let blocks = partition(&network, &Graph::new(&network), &vec![width * height / parts; parts]);
            assert!(blocks.iter().all(|block| block.len() == width * height / parts));
            assert_eq!(
                blocks.iter().fold(Spans::default(), |all, block| all.union(block)).len(),
                width * height
            );
            let owner = |body: u32| blocks.iter().position(|block| block.contains(body as usize));
            let cut = network.springs.ends.iter().filter(|&[from, to]| owner(from) != owner(to)).count();
            // A diagonal border cuts twice the springs that a straight one does.
            assert!(cut <= 5 * ideal_cut / 2, "{width} x {height} in {parts}: {cut} springs are cut");
        }
    }
}
