//! Cases on their way over one connection. A table or a record travels with the first case that has it, and the
//! receiver keeps it until the sender says otherwise.

use std::collections::HashMap;

use bs_model::Attachment;
use serde::{Deserialize, Serialize};

use crate::cases::Variant;

/// Past this many bytes of files, the receiver keeps only those of the latest parcel.
const MOST_KEPT: usize = 32 << 20;
/// With this many bytes of files, a parcel takes no further case that brings another.
const MOST_IN_A_PARCEL: usize = 16 << 20;

/// Opening one a second time does no harm, so it may be sent again to a worker's replacement.
#[derive(Default, Serialize, Deserialize)]
pub struct Parcel {
    /// Each with the keys and ids of its files.
    cases: Vec<(Variant, Vec<(String, u64)>)>,
    new_files: Vec<(u64, Attachment)>,
    dropped_files: Vec<u64>,
}

impl Parcel {
    pub fn new_bytes(&self) -> usize {
        self.new_files.iter().map(|(_, file)| file.bytes()).sum()
    }
}

struct SentFile {
    id: u64,
    /// Holding it keeps its address from being used again.
    file: Attachment,
    /// The number of the last parcel that needed it.
    used_in: u64,
}

/// The sending end, which knows what the receiver holds.
#[derive(Default)]
pub struct Packer {
    /// By address.
    sent: HashMap<usize, SentFile>,
    sent_bytes: usize,
    next_id: u64,
    /// The files with lower ids have arrived.
    confirmed: u64,
    parcel: Parcel,
    parcel_number: u64,
    parcel_bytes: usize,
}

impl Packer {
    /// Whether the next parcel has files enough.
    pub fn is_full(&self) -> bool {
        self.parcel_bytes >= MOST_IN_A_PARCEL
    }

    /// Whether the next parcel has room for the files of `case`.
    pub fn has_room_for(&self, case: &Variant) -> bool {
        let is_in_parcel = |file: &Attachment| {
            self.sent.get(&file.address()).is_some_and(|sent| sent.used_in == self.parcel_number)
        };
        !self.is_full() || case.files.iter().all(|(_, file)| is_in_parcel(file))
    }

    pub fn add(&mut self, case: &Variant) {
        let ids = case.files.iter().map(|(key, file)| (key.clone(), self.id_of(file))).collect();
        let Variant { number, values, solved, .. } = case;
        let case =
            Variant { number: *number, values: values.clone(), files: Vec::new(), solved: solved.clone() };
        self.parcel.cases.push((case, ids));
    }

    fn id_of(&mut self, file: &Attachment) -> u64 {
        let sent = self.sent.entry(file.address()).or_insert_with(|| {
            let id = self.next_id;
            self.next_id += 1;
            self.sent_bytes += file.bytes();
            self.parcel.new_files.push((id, file.clone()));
            SentFile { id, file: file.clone(), used_in: u64::MAX }
        });
        if std::mem::replace(&mut sent.used_in, self.parcel_number) != self.parcel_number {
            self.parcel_bytes += file.bytes();
        }
        sent.id
    }

    /// The cases that were added since the last call. It must be sent.
    pub fn finish(&mut self) -> Parcel {
        let mut parcel = std::mem::take(&mut self.parcel);
        if self.sent_bytes > MOST_KEPT {
            let unused = self.sent.extract_if(|_, sent| sent.used_in != self.parcel_number);
            parcel.dropped_files = unused.map(|(_, sent)| sent.id).collect();
            self.sent_bytes = self.parcel_bytes;
        }
        self.parcel_number += 1;
        self.parcel_bytes = 0;
        parcel
    }

    /// Every parcel so far has arrived.
    pub fn confirm(&mut self) {
        self.confirmed = self.next_id;
    }

    /// Brings a new receiver to where it can open any parcel that is not confirmed.
    pub fn confirmed_files(&self) -> Parcel {
        let confirmed = self.sent.values().filter(|sent| sent.id < self.confirmed);
        Parcel {
            new_files: confirmed.map(|sent| (sent.id, sent.file.clone())).collect(),
            ..Parcel::default()
        }
    }
}

/// The receiving end.
#[derive(Default)]
pub struct Unpacker {
    files: HashMap<u64, Attachment>,
}

impl Unpacker {
    /// Cases that have the same file share one copy. One that never came is left out, so its case is refused.
    pub fn open(&mut self, Parcel { cases, new_files, dropped_files }: Parcel) -> Vec<Variant> {
        for id in dropped_files {
            self.files.remove(&id);
        }
        self.files.extend(new_files);
        let file = |(key, id)| Some((key, self.files.get(&id)?.clone()));
        let with_files = |(case, ids): (Variant, Vec<_>)| Variant {
            files: ids.into_iter().filter_map(file).collect(),
            ..case
        };
        cases.into_iter().map(with_files).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use bs_physics::Record;

    use super::*;
    use crate::binary::encoding::{decode, encode};

    fn record(bytes: usize) -> Attachment {
        let numbers = vec![0.0; bytes / 16];
        Attachment::Record(Arc::new(Record { times: numbers.clone(), values: numbers }))
    }

    fn case(file: &Attachment) -> Variant {
        Variant { number: 0, values: Vec::new(), files: vec![("key".into(), file.clone())], solved: None }
    }

    fn pack(packer: &mut Packer, files: &[&Attachment]) -> Parcel {
        files.iter().for_each(|file| packer.add(&case(file)));
        packer.finish()
    }

    #[test]
    fn a_file_travels_once_and_again_only_to_a_new_receiver() {
        let (mut packer, mut unpacker) = (Packer::default(), Unpacker::default());
        let (a, b) = (record(16_000), record(16_000));
        let first = unpacker.open(decode(&encode(&pack(&mut packer, &[&a, &a]))).unwrap());
        packer.confirm();
        let second = encode(&pack(&mut packer, &[&a, &b, &b]));
        assert!(second.len() < 17_000);
        let later = unpacker.open(decode(&second).unwrap());
        let address = |case: &Variant| case.files[0].1.address();
        assert_eq!([address(&first[1]), address(&later[0])], [address(&first[0]); 2]);
        assert_ne!(address(&later[1]), address(&later[0]));

        let mut replacement = Unpacker::default();
        replacement.open(packer.confirmed_files());
        assert_eq!(replacement.files.len(), 1);
        assert!(replacement.open(decode(&second).unwrap()).iter().all(|case| case.files.len() == 1));
    }

    #[test]
    fn neither_end_keeps_every_file() {
        let (mut packer, mut unpacker) = (Packer::default(), Unpacker::default());
        let shared = record(1 << 20);
        for _ in 0..20 {
            let cases = unpacker.open(pack(&mut packer, &[&shared, &record(MOST_KEPT / 4)]));
            assert!(cases.iter().all(|case| case.files.len() == 1));
            assert!(packer.sent.len() <= 4 && unpacker.files.len() == packer.sent.len());
        }
        let large = case(&record(MOST_IN_A_PARCEL));
        packer.add(&large);
        assert!(packer.has_room_for(&large) && !packer.has_room_for(&case(&shared)));
    }
}
