//! Locations of vertex attributes and fragment outputs.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::measure::Contribution;
use super::{Allocator, IoLocation};
use crate::Stage;
use crate::diagnostics::codes;
use crate::linker::declare::{Global, GlobalId, Scope, noun};
use crate::linker::rules::locations::{component_mask, first_free};
use crate::nir::{Builtin, Contents, Mode};
use crate::target::Limit;

/// An attribute or a fragment output that needs locations.
struct Request<'a> {
    id: GlobalId,
    global: &'a Global<'a>,
    /// What the source or the application asks for.
    location: Option<u32>,
    /// Only a fragment output has one.
    dual_source_index: Option<u32>,
    count: u32,
    is_active: bool,
}

impl Request<'_> {
    fn range(&self) -> Option<Range<u32>> {
        self.location.map(|first| first..first.saturating_add(self.count))
    }

    fn limit(&self) -> Limit {
        match self.dual_source_index {
            None => Limit::VertexAttribs,
            Some(0) => Limit::DrawBuffers,
            Some(_) => Limit::DualSourceDrawBuffers,
        }
    }
}

impl<'a> Allocator<'a> {
    /// Each variable, with the location that the source gives it.
    fn declared_requests(&self, stage: Stage, mode: Mode) -> Vec<Request<'a>> {
        let requests = self.symbols.generic(stage, mode).map(|(id, global)| Request {
            id,
            global,
            location: global.location(),
            dual_source_index: (mode == Mode::Output).then(|| global.dual_source_index()),
            count: self.symbols.types.attribute_locations(global.ty),
            is_active: self.activity.is_active(id),
        });
        requests.collect()
    }

    /// The active variables, and the others that have a location in the source, which must not collide either.
    fn requests(&self, stage: Stage, mode: Mode) -> Vec<Request<'a>> {
        let mut requests = self.declared_requests(stage, mode);
        requests.retain(|request| request.is_active || request.location.is_some());
        requests
    }

    /// The attributes that are not active and that the application has bound to locations which exist.
    fn unused_bound_attributes(&self) -> Vec<Request<'a>> {
        let mut requests = self.declared_requests(Stage::Vertex, Mode::Input);
        requests.retain(|request| !request.is_active && request.location.is_none());
        for request in &mut requests {
            request.location = self.binding(&self.declared.options.attribute_bindings, request.global);
        }
        let limit = self.declared.limit(Limit::VertexAttribs);
        requests.retain(|request| request.range().is_some_and(|range| range.end <= limit));
        requests
    }

    /// What the application has bound a variable to. An array may be bound under the name of its first element.
    fn binding<T: Copy>(&self, bindings: &BTreeMap<String, T>, global: &Global) -> Option<T> {
        let mut found = bindings.get(global.name.as_str());
        if found.is_none() && self.symbols.types.contains(global.ty, Contents::ARRAY) {
            found = bindings.get(&format!("{}[0]", global.name));
        }
        found.copied()
    }

    pub(super) fn locate_attributes(&mut self) {
        let mut requests = self.requests(Stage::Vertex, Mode::Input);
        for request in requests.iter_mut().filter(|request| request.location.is_none()) {
            request.location = self.binding(&self.declared.options.attribute_bindings, request.global);
        }
        // Desktop OpenGL and GLSL ES 1.00 let attributes alias, so long as no path reads both.
        let version = self.declared.version;
        let may_alias = !self.declared.target.is_webgl() && (!version.es || version.number == 100);
        // From GLSL ES 3.00 on, to declare two attributes at one location is enough.
        if version.es && version.number >= 300 {
            requests.extend(self.unused_bound_attributes());
        }
        if !self.check_attribute_count(&requests) || !self.check_requested(&requests, may_alias) {
            return;
        }
        // Attribute 0 is `gl_Vertex` by another name.
        let mut inputs = self.symbols.of_stage(Stage::Vertex, Mode::Input);
        let uses_vertex =
            inputs.any(|(id, input)| input.builtin == Some(Builtin::Vertex) && self.activity.is_active(id));
        let lowest = if uses_vertex { 1 } else { 0 };
        self.grant(requests, lowest, Limit::VertexAttribs);
    }

    /// Attributes that alias count once.
    fn check_attribute_count(&mut self, requests: &[Request]) -> bool {
        let mut contributions = Vec::new();
        for (position, request) in requests.iter().enumerate() {
            let is_alias = request.location.is_some()
                && requests[..position].iter().any(|other| other.is_active && other.location == request.location);
            if request.is_active && !is_alias {
                contributions.push(Contribution::of(request.global, self.symbols.types.slots(request.global.ty)));
            }
        }
        self.measure(Scope::Program, "vertex attributes", Limit::VertexAttribs, &contributions)
    }

    pub(super) fn locate_colours(&mut self) {
        let mut requests = self.requests(Stage::Fragment, Mode::Output);
        for request in requests.iter_mut().filter(|request| request.location.is_none()) {
            if let Some((location, index)) = self.binding(&self.declared.options.frag_data_bindings, request.global) {
                request.location = Some(location);
                request.dual_source_index = Some(index);
            }
        }
        if self.declared.version.es
            && self.symbols.generic(Stage::Fragment, Mode::Output).count() > 1
            && let Some(Request { global, .. }) = requests.iter().find(|request| request.location.is_none())
        {
            let message = format!("output `{}` needs a location, as the shader has more than one output", global.name);
            self.reporter.error(global.span, codes::OUTPUT_LOCATION_MISSING, message);
            return;
        }
        if self.check_requested(&requests, false) {
            self.grant(requests, 0, Limit::DrawBuffers);
        }
    }

    /// Whether the locations that were asked for exist and do not collide.
    fn check_requested(&self, requests: &[Request], may_alias: bool) -> bool {
        let mut all_fit = true;
        for (position, request) in requests.iter().enumerate() {
            let Some(Range { start, end }) = request.range() else { continue };
            let global = request.global;
            if end > self.declared.limit(request.limit()) {
                let allowance = self.declared.allowance(request.limit());
                let message = format!("`{}` at location {start} needs {end} locations, {allowance}", global.name);
                self.reporter.error(global.span, codes::LIMIT_EXCEEDED, message);
                all_fit = false;
            } else if !may_alias
                && let Some((other, fault)) =
                    requests[..position].iter().find_map(|other| Some((other.global, self.collision(request, other)?)))
            {
                let message = format!("{}s `{}` and `{}` {fault}", noun(global.mode), global.name, other.name);
                self.reporter.conflict(global.span, other.span, codes::LOCATION_OVERLAP, message);
                all_fit = false;
            }
        }
        all_fit
    }

    fn collision(&self, a: &Request, b: &Request) -> Option<String> {
        let a_range = a.range()?;
        let b_range = b.range()?;
        let shared = a_range.start.max(b_range.start);
        if a.dual_source_index != b.dual_source_index || shared >= a_range.end.min(b_range.end) {
            return None;
        }
        let types = &self.symbols.types;
        let mask = |request: &Request| component_mask(types, request.global, 0);
        let scalar = |request: &Request| types.innermost(request.global.ty).numeric().map(|numeric| numeric.scalar);
        if self.declared.version.es || mask(a) & mask(b) != 0 {
            Some(format!("overlap at location {shared}"))
        } else if scalar(a) != scalar(b) {
            Some(format!("share location {shared}, but their components are of different types"))
        } else {
            None
        }
    }

    /// Those that ask for no location go after the rest, the largest first, each in the first gap that holds it.
    fn grant(&mut self, mut requests: Vec<Request>, lowest: u32, limit: Limit) {
        requests.retain(|request| request.is_active);
        requests.sort_by_key(|request| (request.location.is_none(), Reverse(request.count)));
        let mut taken: Vec<Range<u32>> = Vec::new();
        for Request { id, global, location, dual_source_index, count, .. } in requests {
            let location = location.unwrap_or_else(|| first_free(&taken, lowest, count));
            let end = location.saturating_add(count);
            if end > self.declared.limit(limit) {
                let name = global.name;
                let allowance = self.declared.allowance(limit);
                let message =
                    format!("`{name}` takes {count} consecutive locations, which makes {end} in all, {allowance}");
                self.reporter.error(global.span, codes::LIMIT_EXCEEDED, message);
                return;
            }
            taken.insert(taken.partition_point(|other| other.start < location), location..end);
            self.allocation.io_locations.insert(id, IoLocation { location, dual_source_index });
        }
    }
}
