//! Keeps the results of costly work beside the data that they came from.

use std::any::Any;
use std::cell::OnceCell;
use std::iter;

/// What has been worked out from one piece of a record, such as a call. A long session is judged at
/// many stops, and each of them looks at mostly the same calls.
#[derive(Debug, Default)]
pub struct Memo(GrowingList<Box<dyn Any>>);

impl Memo {
    /// The value of type `T` that was made earlier and still `applies`, or else what `make` gives.
    pub fn get<T: Any>(&self, applies: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> &T {
        let known =
            self.0.iter().filter_map(|value| value.downcast_ref()).find(|value| applies(value));
        known.unwrap_or_else(|| {
            self.0.push(Box::new(make())).downcast_ref().expect("it was made as a `T`")
        })
    }
}

/// A short list that can be added to while its entries are borrowed.
#[derive(Debug)]
pub(crate) struct GrowingList<T>(OnceCell<Box<(T, Self)>>);

impl<T> GrowingList<T> {
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        iter::successors(self.0.get(), |link| link.1.0.get()).map(|link| &link.0)
    }

    pub fn push(&self, entry: T) -> &T {
        let mut end = self;
        while let Some(link) = end.0.get() {
            end = &link.1;
        }
        &end.0.get_or_init(|| Box::new((entry, Self::default()))).0
    }
}

impl<T> Default for GrowingList<T> {
    fn default() -> Self {
        Self(OnceCell::new())
    }
}

/// The default drop would recurse once for each entry, which overflows the component's small stack.
impl<T> Drop for GrowingList<T> {
    fn drop(&mut self) {
        let mut next = self.0.take();
        while let Some(mut link) = next {
            next = link.1.0.take();
        }
    }
}

#[test]
fn a_value_is_made_again_only_if_none_applies() {
    let memo = Memo::default();
    let get = |key: u8, value: &'static str| {
        memo.get(|known: &(u8, &str)| known.0 == key, || (key, value)).1
    };
    assert_eq!([get(1, "a"), get(1, "b"), get(2, "c"), get(1, "d")], ["a", "a", "c", "a"]);
    assert_eq!(*memo.get(|_| true, || 7_u32), 7);
}
