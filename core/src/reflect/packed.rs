//! Elements as bytes, without their padding.
//!
//! The unsafe code here rests on the contract of `Value`, by which `each_scalar` visits the numbers of a plain value and
//! nothing else, and any bits are a valid one.

use std::borrow::Cow;

use crate::capture::{Encoding, NumberSink, NumberSource, Relaxed, ScalarVisitor, blank};
use crate::{Element, Error, ErrorKind, Result};

/// The [packed](super) bytes of `elements`. They are borrowed if that is how Rust lays out a `T`.
///
/// ```
/// assert_eq!(*einkorn::reflect::packed(&[1u16, 2]), [1u16.to_ne_bytes(), 2u16.to_ne_bytes()].concat());
/// ```
pub fn packed<T: Element>(elements: &[T]) -> Cow<'_, [u8]> {
    if is_packed::<T>() {
        // SAFETY: each byte belongs to a number, and so is initialised.
        return Cow::Borrowed(unsafe { std::slice::from_raw_parts(elements.as_ptr().cast(), size_of_val(elements)) });
    }
    let mut writer = Writer(Vec::with_capacity(elements.len() * packed_size::<T>()));
    elements.iter().for_each(|element| element.encode(&mut writer));
    Cow::Owned(writer.0)
}

/// Sets `elements` from the [packed](super) bytes that `fill` writes, which should be all that it is given. Nothing is
/// copied if that is how Rust lays out a `T`.
///
/// ```
/// let mut elements = [1u16, 2];
/// einkorn::reflect::fill_packed(&mut elements, |bytes| Ok(bytes.copy_from_slice(&[1, 1, 0, 0])))?;
/// assert_eq!(elements, [257, 0]);
/// # Ok::<(), einkorn::Error>(())
/// ```
///
/// # Errors
///
/// If `fill` fails, or gives an enum a variant that it does not have.
pub fn fill_packed<T: Element>(elements: &mut [T], fill: impl FnOnce(&mut [u8]) -> Result<()>) -> Result<()> {
    if is_packed::<T>() {
        // SAFETY: each byte belongs to a number, and any bits are a valid element.
        return fill(unsafe { std::slice::from_raw_parts_mut(elements.as_mut_ptr().cast(), size_of_val(elements)) });
    }
    let mut bytes = vec![0; elements.len() * packed_size::<T>()];
    fill(&mut bytes)?;
    let mut reader = Reader { bytes: &bytes, stray: None };
    elements.fill_with(|| T::decode(&mut reader));
    reader.stray.map_or(Ok(()), |(position, count)| {
        let message =
            format!("an element has variant number {position}, of an enum whose variants are 0 to {}", count - 1);
        Err(Error::new(ErrorKind::InvalidData, message))
    })
}

/// The `count` elements whose [packed](super) bytes are at the start of `bytes`. They are borrowed if they can be.
///
/// ```
/// assert_eq!(*einkorn::reflect::unpacked::<Option<u8>>(&[1, 7, 0, 0], 2)?, [Some(7), None]);
/// # Ok::<(), einkorn::Error>(())
/// ```
///
/// # Errors
///
/// If there are too few bytes, or an enum has a variant that it does not have.
pub fn unpacked<T: Element>(bytes: &[u8], count: usize) -> Result<Cow<'_, [T]>> {
    let too_few =
        || Error::new(ErrorKind::InvalidData, format!("{} bytes are too few for {count} elements", bytes.len()));
    let bytes = count.checked_mul(packed_size::<T>()).and_then(|len| bytes.get(..len)).ok_or_else(too_few)?;
    if is_packed::<T>() && bytes.as_ptr().cast::<T>().is_aligned() {
        // SAFETY: the bytes are aligned, are those of `count` elements, and any bits are a valid one.
        return Ok(Cow::Borrowed(unsafe { std::slice::from_raw_parts(bytes.as_ptr().cast(), count) }));
    }
    let mut elements = vec![zeroed(); count];
    fill_packed(&mut elements, |room| {
        room.copy_from_slice(bytes);
        Ok(())
    })?;
    Ok(Cow::Owned(elements))
}

/// The element that a view of zeros holds: a `bool` is false, and an enum is its first variant.
///
/// ```
/// assert_eq!(einkorn::reflect::zeroed::<(f32, Option<u8>)>(), (0.0, None));
/// ```
pub fn zeroed<T: Element>() -> T {
    blank()
}

/// Whether a `T` lies in memory, and in a view, as it is [packed](super).
///
/// ```
/// use einkorn::reflect::is_packed;
///
/// assert!(is_packed::<[f32; 3]>() && !is_packed::<(u8, f32)>() && !is_packed::<bool>());
/// ```
pub fn is_packed<T: Element>() -> bool {
    /// The end of the numbers so far, while each follows the one before.
    struct Walk(Option<usize>);

    impl ScalarVisitor for Walk {
        #[inline(always)]
        fn visit<S: Relaxed>(&mut self, offset: usize) {
            self.0 = (self.0 == Some(offset)).then_some(offset + size_of::<S>());
        }
    }

    let mut walk = Walk(T::ENCODING.is_plain.then_some(0));
    T::each_scalar(0, &mut walk);
    walk.0 == Some(size_of::<T>())
}

fn packed_size<T: Element>() -> usize {
    super::ElementType::of::<T>().packed_size()
}

/// Where the low `bytes` bytes of a word are.
fn low(bytes: usize) -> std::ops::Range<usize> {
    if cfg!(target_endian = "little") { 0..bytes } else { size_of::<u64>() - bytes..size_of::<u64>() }
}

struct Writer(Vec<u8>);

impl NumberSink for Writer {
    #[inline(always)]
    fn put(&mut self, bytes: usize, word: u64) {
        self.0.extend_from_slice(&word.to_ne_bytes()[low(bytes)]);
    }
}

struct Reader<'a> {
    bytes: &'a [u8],
    /// The first position that was past the last variant, and the number of variants.
    stray: Option<(u64, usize)>,
}

impl NumberSource for Reader<'_> {
    #[inline(always)]
    fn take(&mut self, bytes: usize) -> u64 {
        let mut word = [0; size_of::<u64>()];
        word[low(bytes)].copy_from_slice(self.bytes.split_off(..bytes).expect("there are bytes for each element"));
        u64::from_ne_bytes(word)
    }

    #[inline(always)]
    fn take_variant(&mut self, count: usize) -> u64 {
        let position = self.take(Encoding::choice(count).size);
        self.stray = self.stray.or((position >= count as u64).then_some((position, count)));
        position
    }
}
