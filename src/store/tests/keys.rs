//! How keys are put together from other keys.

use super::{KeyBuilder, key};
use crate::store::Key;

#[test]
fn a_key_covers_the_keys_inside_it_and_their_order() {
    let nested = |first, second| KeyBuilder::default().key(key(first)).key(key(second)).finish();
    assert_eq!(nested("a", "b"), nested("a", "b"));
    assert_ne!(nested("a", "b"), nested("a", "c"));
    assert_ne!(nested("a", "b"), nested("b", "a"));
}

#[test]
fn the_short_form_is_the_first_half() {
    assert_eq!(Key::parse("0123456789abcdef1111111111111111").map(Key::short), Some(0x0123_4567_89ab_cdef));
    assert_eq!(Key::parse("0123456789abcdef"), None);
}
