//! Control flow: blocks, jumps and phis.

use spirv::Op as Spv;

use super::blocks::{Loop, OpenChain, Selection};
use super::chains::{Branch, Chain};
use super::code::Translator;
use super::limits;
use super::writer::{Id, Words};
use crate::nir::{Function, Op, PhiSources, Value};
use crate::st::Error;

impl Translator<'_> {
    /// Translates the marker or jump at a position, and gives the position to go on from.
    pub fn control(&mut self, position: usize) -> Result<usize, Error> {
        let marker = self.f.body()[position];
        // A ladder takes two levels, and a switch is counted alike.
        self.w.check(limits::NESTING, self.flow.open.depth() + self.flow.chains.len());
        match self.f.op(marker) {
            Op::If => return self.start_if(self.flow.branches.starting_at(position)),
            Op::Else => return Ok(self.start_else(position)),
            Op::EndIf => return Ok(self.end_if(position)),
            Op::Loop => return Ok(self.start_loop(position)),
            Op::Continuing => {
                let Loop { step, region, .. } = *self.flow.open.current_loop();
                self.branch(marker, step);
                self.w.close_region(region);
                self.label(step);
                self.flow.open_steps += 1;
            }
            Op::EndLoop => {
                let Loop { header, merge, region, .. } = self.flow.open.leave_loop();
                self.branch(marker, header);
                self.w.close_region(region);
                self.label(merge);
                self.flow.open_steps -= 1;
            }
            _ => {
                let target = self.target(marker);
                self.branch(marker, target);
            }
        }
        Ok(position + 1)
    }

    fn target(&mut self, jump: Value) -> Id {
        let Loop { step, merge, .. } = *self.flow.open.current_loop();
        if self.f.op(jump) == Op::Break { merge } else { step }
    }

    fn label(&mut self, block: Id) {
        self.w.void(Spv::Label, &[block]);
        self.flow.block = Some(block);
        self.flow.ended_chain = None;
    }

    /// Notes that the open block, if there is one, takes an edge.
    fn take_edge(&mut self, edge: Value) {
        self.flow.edges.extend(self.flow.block.map(|block| (edge, block)));
    }

    /// Ends the open block, if a jump has not.
    fn branch(&mut self, edge: Value, target: Id) {
        self.take_edge(edge);
        if self.flow.block.take().is_some() {
            self.w.void(Spv::Branch, &[target]);
        }
    }

    /// `OpKill` ends its block, so it serves only at the end of an arm. It may not stand in a loop's step.
    pub fn discard(&mut self, position: usize) {
        let op_at = |position: usize| self.f.body().get(position).map(|&value| self.f.op(value));
        let ends_only_arm = op_at(position + 1) == Some(Op::Else) && op_at(position + 2) == Some(Op::EndIf);
        if ends_only_arm && self.flow.open_steps == 0 {
            self.w.void(Spv::Kill, &[]);
            self.flow.block = None;
        } else {
            self.w.call_discard();
        }
    }

    fn start_if(&mut self, branch @ Branch { start, middle, end, .. }: Branch) -> Result<usize, Error> {
        let body = self.f.body();
        let is_rung = self.flow.chains.last().is_some_and(|open| open.chain.links[open.link].start == start);
        if is_rung {
            self.start_rung();
            return Ok(start + 1);
        }
        if let Some(chain) = self.flow.branches.chain(branch) {
            self.start_chain(chain)?;
            return Ok(start + 1);
        }
        let condition = self.operand(body[start], 0);
        let merge = self.w.id();
        let has_second_arm = end > middle + 1;
        if !has_second_arm {
            self.take_edge(body[end]);
        }
        let jump = body[start + 1];
        if matches!(self.f.op(jump), Op::Break | Op::Continue) && !has_second_arm {
            let target = self.target(jump);
            self.take_edge(jump);
            self.w.void(Spv::BranchConditional, &[condition, target, merge]);
            self.label(merge);
            return Ok(end + 1);
        }
        let first_arm = self.w.id();
        let second_arm = has_second_arm.then(|| self.w.id());
        self.w.void(Spv::SelectionMerge, &[merge, 0]);
        self.w.void(Spv::BranchConditional, &[condition, first_arm, second_arm.unwrap_or(merge)]);
        self.label(first_arm);
        self.flow.open.enter_if(Selection::Plain { second_arm, merge, region: self.w.open_region() });
        Ok(start + 1)
    }

    fn start_else(&mut self, position: usize) -> usize {
        let Selection::Plain { second_arm, merge, region } = *self.flow.open.current_if() else {
            return self.next_link(position);
        };
        self.branch(self.f.body()[position], merge);
        self.w.close_region(region);
        if let Some(second_arm) = second_arm {
            self.label(second_arm);
        }
        position + 1
    }

    fn end_if(&mut self, position: usize) -> usize {
        let marker = self.f.body()[position];
        if let Selection::Plain { merge, region, .. } = self.flow.open.leave_if() {
            self.branch(marker, merge);
            self.w.close_region(region);
            self.label(merge);
            return position + 1;
        }
        // The last link ends first, and only phis and markers stand between it and the end of the first.
        let OpenChain { chain, merge, region, .. } = self.flow.chains.pop().expect("an open chain");
        self.branch(marker, merge);
        self.w.close_region(region);
        self.label(merge);
        let end = chain.links[0].end;
        self.flow.ended_chain = Some(chain);
        end + 1
    }

    fn start_chain(&mut self, chain: Chain) -> Result<(), Error> {
        let first = self.w.id();
        let blocks: Vec<Id> = chain.links.iter().map(|_| self.w.id()).collect();
        let merge = self.w.id();
        let operands = match &chain.cases {
            Some((selector, cases)) => {
                // An arm may use the tests too.
                for [link, next] in chain.links.array_windows() {
                    for position in link.middle + 1..next.start {
                        self.instruction(position)?;
                    }
                }
                let mut operands = vec![self.id(*selector), blocks[blocks.len() - 1]];
                for (labels, &block) in cases.iter().zip([first].iter().chain(&blocks)) {
                    operands.extend(labels.iter().flat_map(|&label| [label, block]));
                }
                operands
            }
            None => vec![self.w.uint(0), first],
        };
        self.w.void(Spv::SelectionMerge, &[merge, 0]);
        self.w.void(Spv::Switch, &operands);
        self.label(first);
        let is_ladder = chain.cases.is_none();
        let region = self.w.open_region();
        self.flow.chains.push(OpenChain { chain, link: 0, blocks, merge, region, arm_region: region });
        self.flow.open.enter_if(Selection::Chain);
        if is_ladder {
            self.start_rung();
        }
        Ok(())
    }

    fn start_rung(&mut self) {
        let open = self.flow.chains.last_mut().expect("an open chain");
        open.arm_region = self.w.open_region();
        let next = open.blocks[open.link];
        let marker = self.f.body()[open.chain.links[open.link].start];
        let condition = self.operand(marker, 0);
        let arm = self.w.id();
        self.w.void(Spv::SelectionMerge, &[next, 0]);
        self.w.void(Spv::BranchConditional, &[condition, arm, next]);
        self.label(arm);
    }

    /// Ends the first arm of a chain's link.
    fn next_link(&mut self, position: usize) -> usize {
        let open = self.flow.chains.last_mut().expect("an open chain");
        let OpenChain { merge, arm_region, .. } = *open;
        let block = open.blocks[open.link];
        let mut resume = position + 1;
        if let Some(next) = open.chain.links.get(open.link + 1) {
            open.link += 1;
            if open.chain.cases.is_some() {
                resume = next.start + 1;
            }
        }
        self.branch(self.f.body()[position], merge);
        self.w.close_region(arm_region);
        self.label(block);
        resume
    }

    fn start_loop(&mut self, position: usize) -> usize {
        let blocks = Loop { header: self.w.id(), step: self.w.id(), merge: self.w.id(), region: self.w.open_region() };
        self.branch(self.f.body()[position], blocks.header);
        self.label(blocks.header);
        self.flow.open.enter_loop(blocks);
        let phis = self.f.leading_phis(&self.f.body()[position + 1..]);
        for &phi in phis {
            // Each of the two sources takes two words: its value and its block.
            let id = self.w.typed(Spv::Phi, self.f.ty(phi), &[0; 4]);
            self.flow.loop_phis.push((phi, self.w.code.words.len() - 4));
            self.define(phi, id);
        }
        let body = self.w.id();
        self.w.void(Spv::LoopMerge, &[blocks.merge, blocks.step, 0]);
        self.w.void(Spv::Branch, &[body]);
        self.label(body);
        position + 1 + phis.len()
    }

    /// Translates any phi but a loop's first.
    pub fn phi(&mut self, phi: Value) -> Id {
        let sources = match &self.flow.ended_chain {
            Some(chain) => chain_sources(self.f, chain, phi),
            None => self.f.phi_sources(phi).collect(),
        };
        let mut operands = Words::new();
        for (edge, source) in sources {
            if let Some(&block) = self.flow.edges.get(&edge) {
                operands.extend([self.id(source), block]);
            }
        }
        if operands.is_empty() {
            self.w.undef(self.f.ty(phi))
        } else {
            self.w.typed(Spv::Phi, self.f.ty(phi), &operands)
        }
    }

    pub fn fill_loop_phis(&mut self) {
        for (phi, start) in std::mem::take(&mut self.flow.loop_phis) {
            for ((edge, source), at) in self.f.phi_sources(phi).zip((start..).step_by(2)) {
                let source = self.id(source);
                self.w.code.words[at] = self.w.keep(source);
                self.w.code.words[at + 1] = self.flow.edges[&edge];
            }
        }
    }
}

/// The value that a phi after a chain has for each arm, through the phis of the inner links.
fn chain_sources(f: &Function, chain: &Chain, phi: Value) -> PhiSources {
    let mut sources = PhiSources::new();
    let mut rest = phi;
    // A value that is no phi of this link is the same on both of its edges.
    let on_edge = |value, edge| f.is_phi(value).then(|| f.phi_source(value, edge)).flatten().unwrap_or(value);
    for link in &chain.links {
        let edge = f.body()[link.middle];
        sources.push((edge, on_edge(rest, edge)));
        rest = on_edge(rest, f.body()[link.end]);
    }
    sources.extend(chain.links.last().map(|last| (f.body()[last.end], rest)));
    sources
}
