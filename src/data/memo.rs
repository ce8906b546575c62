//! Results derived from immutable data, kept with that data so that schemes can share them.

use std::any::Any;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// Holds at most one value for each type and key.
#[derive(Default)]
pub struct Memo {
    entries: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

struct Entry<K, T> {
    key: K,
    value: OnceLock<Arc<T>>,
}

impl Memo {
    /// The value of type `T`, made on first use. Other threads wait for it, so `make` must not start parallel work.
    pub fn get<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        self.get_by((), make)
    }

    /// As [`Memo::get`], with one value for each key.
    pub fn get_by<K, T>(&self, key: K, make: impl FnOnce() -> T) -> Arc<T>
    where
        K: Any + PartialEq + Send + Sync,
        T: Any + Send + Sync,
    {
        self.entry::<K, T>(key).value.get_or_init(|| Arc::new(make())).clone()
    }

    /// As [`Memo::get_by`], for work that can fail or run in parallel. No thread waits, so two may both do it.
    pub fn try_get_by<K, T, E>(&self, key: K, make: impl FnOnce() -> Result<T, E>) -> Result<Arc<T>, E>
    where
        K: Any + PartialEq + Send + Sync,
        T: Any + Send + Sync,
    {
        let entry = self.entry::<K, T>(key);
        if let Some(value) = entry.value.get() {
            return Ok(value.clone());
        }
        let value = Arc::new(make()?);
        Ok(entry.value.get_or_init(|| value).clone())
    }

    fn entry<K: Any + PartialEq + Send + Sync, T: Any + Send + Sync>(&self, key: K) -> Arc<Entry<K, T>> {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        let known = entries.iter().find(|entry| entry.downcast_ref::<Entry<K, T>>().is_some_and(|e| e.key == key));
        known.and_then(|entry| entry.clone().downcast().ok()).unwrap_or_else(|| {
            let entry = Arc::new(Entry { key, value: OnceLock::new() });
            entries.push(entry.clone());
            entry
        })
    }
}
