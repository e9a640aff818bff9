//! Files that a callback gives one at a time, such as those of an engine's own file system.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

type Read = dyn Fn(&str) -> Option<Vec<u8>> + Send + Sync;

pub(super) struct Fetched {
    read: Box<Read>,
    /// Each path that was asked for, with its content if there is such a file.
    answers: Mutex<HashMap<String, Option<Arc<Vec<u8>>>>>,
}

impl Fetched {
    pub fn new(read: impl Fn(&str) -> Option<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self { read: Box::new(read), answers: Mutex::default() }
    }

    /// The callback is asked once for each path, so a file cannot change between being found and being read.
    pub fn get(&self, path: &str) -> Option<Arc<Vec<u8>>> {
        if path.is_empty() {
            return None;
        }
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        answers.entry(path.into()).or_insert_with(|| (self.read)(path).map(Arc::new)).clone()
    }
}
