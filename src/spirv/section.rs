//! A run of instructions, from which those that nothing uses can be removed.

use spirv::Op;

#[derive(Default)]
pub(super) struct Section {
    pub words: Vec<u32>,
    instructions: Vec<Instruction>,
    /// Whether an instruction had more words than its first can count.
    overflowed: bool,
}

#[derive(Clone, Copy)]
struct Instruction {
    op: Op,
    start: u32,
    /// Its result, if it does nothing but give that.
    removable: Option<u32>,
}

impl Section {
    pub fn push(&mut self, op: Op, parts: &[&[u32]]) {
        self.append(None, op, parts);
    }

    /// Appends an instruction that does nothing but give `result`.
    pub fn push_removable(&mut self, result: u32, op: Op, parts: &[&[u32]]) {
        self.append(Some(result), op, parts);
    }

    fn append(&mut self, removable: Option<u32>, op: Op, parts: &[&[u32]]) {
        let count = 1 + parts.iter().map(|part| part.len()).sum::<usize>();
        self.overflowed |= count > u16::MAX.into();
        self.instructions.push(Instruction { op, start: self.words.len() as u32, removable });
        self.words.push((count as u32) << 16 | op as u32);
        for part in parts {
            self.words.extend_from_slice(part);
        }
    }

    pub fn instructions(&self) -> usize {
        self.instructions.len()
    }

    pub fn has_overflowed(&self) -> bool {
        self.overflowed
    }

    /// Removes the instructions whose results are not `used`, and marks what the others use. It goes backwards, so an
    /// id that is used before its definition, as a phi's source can be, must be marked already.
    pub fn sweep(&mut self, used: &mut [bool]) {
        let mut end = self.words.len();
        // What stays gathers at the end.
        let mut first_kept = end;
        for &Instruction { op, start, removable } in self.instructions.iter().rev() {
            let words = start as usize..end;
            end = words.start;
            if removable.is_some_and(|result| !used[result as usize]) {
                continue;
            }
            mark_ids(op, &self.words[words.start + 1..words.end], used);
            first_kept -= words.len();
            self.words.copy_within(words, first_kept);
        }
        self.words.drain(..first_kept);
    }
}

/// Leaves out the commonest literals. Another that happens to equal an id only keeps a harmless instruction.
fn mark_ids(op: Op, operands: &[u32], used: &mut [bool]) {
    let literals = match op {
        Op::TypeInt | Op::TypeFloat | Op::Switch | Op::SelectionMerge | Op::LoopMerge => 1..operands.len(),
        Op::Constant | Op::TypeVector | Op::TypeMatrix | Op::TypeImage => 2..operands.len(),
        Op::CompositeExtract => 3..operands.len(),
        Op::CompositeInsert | Op::VectorShuffle => 4..operands.len(),
        Op::TypePointer => 1..2,
        Op::Variable => 2..3,
        Op::ExtInst => 3..4,
        _ => 0..0,
    };
    for &id in operands[..literals.start].iter().chain(&operands[literals.end..]) {
        if let Some(used) = used.get_mut(id as usize) {
            *used = true;
        }
    }
}
