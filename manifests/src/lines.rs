//! Lines and columns of byte offsets.

use std::ops::Range;

const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// The line of `text` that holds `offset`, without its line end.
pub(crate) fn line_around(text: &str, offset: usize) -> Range<usize> {
    let start = text[..offset].rfind(LINE_ENDS).map_or(0, |at| at + 1);
    start..text[offset..].find(LINE_ENDS).map_or(text.len(), |length| offset + length)
}

/// Characters are counted ahead in blocks of this many bytes, as one line may be a whole file.
const BLOCK: usize = 1024;

/// Finds the line and column of any byte of a text, in a time that does not grow with the line.
#[derive(Debug)]
pub(crate) struct LineIndex {
    starts: Vec<u32>,
    /// How many characters start before the end of each block.
    characters: Vec<u32>,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let line_ends = text.match_indices(LINE_ENDS).map(|(at, _)| at).filter(|&at| !text[at..].starts_with("\r\n"));
        let characters = text.as_bytes().chunks(BLOCK).scan(0, |total, block| {
            *total += characters_in(block) as u32;
            Some(*total)
        });
        Self {
            starts: std::iter::once(0).chain(line_ends.map(|at| at as u32 + 1)).collect(),
            characters: characters.collect(),
        }
    }

    /// The line and column of `offset`, both from 1. Columns count characters.
    pub fn position(&self, text: &str, offset: usize) -> (usize, usize) {
        let line = self.number(offset);
        let start = text.len() - text[self.starts[line - 1] as usize..].trim_start_matches('\u{feff}').len();
        (line, self.characters_before(text, offset).saturating_sub(self.characters_before(text, start)) + 1)
    }

    /// The same as [`line_around`].
    pub fn around(&self, text: &str, offset: usize) -> Range<usize> {
        let line = self.number(offset);
        let (start, next) =
            (self.starts[line - 1] as usize, self.starts.get(line).map_or(text.len(), |&at| at as usize));
        start..start + text[start..next].trim_end_matches(LINE_ENDS).len()
    }

    fn number(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start as usize <= offset)
    }

    fn characters_before(&self, text: &str, offset: usize) -> usize {
        let block = offset / BLOCK;
        let in_earlier_blocks = block.checked_sub(1).map_or(0, |earlier| self.characters[earlier] as usize);
        in_earlier_blocks + characters_in(&text.as_bytes()[block * BLOCK..offset])
    }
}

/// Counts the bytes of UTF-8 that start a character.
fn characters_in(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&byte| byte & 0xc0 != 0x80).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_agrees_with_counting() {
        let text = format!("\u{feff}{}\r\n\n{}\rz", "aé€😀".repeat(300), "é".repeat(BLOCK));
        let index = LineIndex::new(&text);
        for (offset, _) in text.char_indices().filter(|(_, letter)| !"\r\n".contains(*letter)) {
            let line = line_around(&text, offset);
            let column = text[line.start..offset].trim_start_matches('\u{feff}').chars().count() + 1;
            assert_eq!((index.around(&text, offset), index.position(&text, offset).1), (line, column));
        }
        assert_eq!(index.position(&text, text.len()), (4, 2));
    }
}
