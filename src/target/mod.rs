//! What a program is linked for: an API, its versions, limits and extensions. A leaf module.

mod extensions;
mod limits;
mod minimums;
mod version;
mod webgl;
mod workarounds;

use smol_str::{SmolStr, format_smolstr};

pub use extensions::Extension;
pub(crate) use extensions::ExtensionSet;
pub use limits::Limit;
pub use version::Version;
pub(crate) use webgl::WebGl;
pub use workarounds::Workarounds;

/// A flavour of OpenGL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Api {
    /// Desktop OpenGL with the fixed-function features.
    Compatibility,
    /// Desktop OpenGL's core profile.
    Core,
    /// OpenGL ES and WebGL.
    Es,
}

/// An implementation of OpenGL, as far as compiling and linking can tell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    name: SmolStr,
    api: Api,
    /// The newest desktop and ES language versions; 0 for none.
    newest: (u16, u16),
    strict: bool,
    /// Whether the core profile lacks all that was ever deprecated, as on macOS.
    forward_compatible: bool,
    webgl: Option<WebGl>,
    limits: [i32; Limit::ALL.len()],
    extensions: ExtensionSet,
    workarounds: Workarounds,
}

impl Target {
    /// Every version and extension of `api`, with generous limits and the leniencies of real drivers.
    pub fn generous(api: Api) -> Self {
        let (name, desktop) = match api {
            Api::Compatibility => ("compat", 460),
            Api::Core => ("core", 460),
            Api::Es => ("es", 0),
        };
        let mut target = Self {
            name: SmolStr::new_static(name),
            api,
            newest: (desktop, 320),
            strict: false,
            forward_compatible: false,
            webgl: None,
            limits: limits::GENEROUS,
            extensions: ExtensionSet::ALL,
            workarounds: Workarounds::default(),
        };
        if api == Api::Es {
            limits::GENEROUS_ES.iter().for_each(|&(limit, value)| target.set_limit(limit, value));
        }
        target
    }

    /// A specification's minimum limits, with no extension and no leniency.
    fn strict(&minimums::Specification { name, api, newest, minimums }: &minimums::Specification) -> Self {
        let mut limits = [0; Limit::ALL.len()];
        // The least that a device has if it has `OVR_multiview`.
        limits[Limit::Views as usize] = 2;
        for &(value, which) in minimums.iter().copied().flatten() {
            which.iter().for_each(|&limit| limits[limit as usize] = value);
        }
        let webgl = WebGl::named(name);
        let extensions = ExtensionSet::default();
        let workarounds = Workarounds::default();
        Self {
            name: SmolStr::new_static(name),
            api,
            newest,
            strict: true,
            forward_compatible: name == minimums::MACOS,
            webgl,
            limits,
            extensions,
            workarounds,
        }
    }

    /// A real device with this version of `api`, if there is such a version. It has the leniencies and the limits of
    /// [`Target::generous`], and no extension.
    pub fn device(api: Api, major: u32, minor: u32) -> Option<Self> {
        let language = Version::all().find(|it| it.es == (api == Api::Es) && it.api_version() == (major, minor))?;
        let newest = match language.number {
            number if language.es => (0, number),
            // The core profile began when 3.1 removed the deprecated features.
            ..140 if api == Api::Core => return None,
            number @ ..410 => (number, 0),
            number @ ..430 => (number, 100),
            number @ ..450 => (number, 300),
            number => (number, 310),
        };
        let generous = Self::generous(api);
        let name = format_smolstr!("{} {major}.{minor}", generous.name);
        Some(Self { name, newest, extensions: ExtensionSet::default(), ..generous })
    }

    /// The built-in targets: the generous ones, and then a strict one for each specification.
    pub fn all() -> impl Iterator<Item = Target> {
        let generous = [Api::Compatibility, Api::Core, Api::Es].into_iter().map(Self::generous);
        generous.chain(minimums::SPECIFICATIONS.iter().map(Self::strict))
    }

    /// The built-in target of this name, such as `core`.
    ///
    /// A WebGL target takes [the browsers' extensions](Self::browser_extensions), each after a `+`, as in
    /// `webgl1+OES_standard_derivatives` or `webgl2+all`.
    pub fn named(name: &str) -> Option<Self> {
        let mut parts = name.split('+');
        let base = parts.next()?;
        let base = Self::all().find(|target| target.name == base)?;
        let mut target = parts.try_fold(base, Self::with_browser_extension)?;
        target.set_name(name);
        Some(target)
    }

    /// The generous target that a `#version` implies.
    pub fn for_version(version: Version) -> Self {
        Self::generous(match version {
            Version { es: true, .. } => Api::Es,
            Version { compatibility: true, .. } => Api::Compatibility,
            _ => Api::Core,
        })
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Changes the name that diagnostics show.
    pub fn set_name(&mut self, name: &str) {
        self.name = name.into();
    }

    /// The flavour of OpenGL.
    pub fn api(&self) -> Api {
        self.api
    }

    /// Whether what drivers let pass against the specification is an error.
    pub fn is_strict(&self) -> bool {
        self.strict
    }

    pub(crate) fn is_webgl(&self) -> bool {
        self.webgl.is_some()
    }

    pub(crate) fn is_forward_compatible(&self) -> bool {
        self.forward_compatible
    }

    pub(crate) fn webgl(&self) -> Option<WebGl> {
        self.webgl
    }

    /// Whether variables without an initialiser start at zero, as WebGL guarantees.
    pub(crate) fn zeroes_variables(&self) -> bool {
        self.is_webgl() || self.workarounds.zero_variables
    }

    /// The language versions that compile, oldest first, desktop before ES.
    pub fn versions(&self) -> impl Iterator<Item = Version> {
        // A core profile need not have the versions that it removed features from.
        let oldest = if self.strict && self.api == Api::Core { 140 } else { 110 };
        let desktop = Version::DESKTOP.iter().filter(move |number| (oldest..=self.newest.0).contains(number));
        let newest_es = self.newest_es();
        let es = Version::ES.iter().filter(move |&&number| number <= newest_es);
        desktop.copied().map(Version::desktop).chain(es.copied().map(Version::es))
    }

    /// Desktop OpenGL also gets GLSL ES through extensions.
    fn newest_es(&self) -> u16 {
        match self.api {
            Api::Es => self.newest.1,
            _ if self.supports(Extension::ARB_ES3_2_compatibility) => 320,
            _ if self.supports(Extension::ARB_ES3_1_compatibility) => self.newest.1.max(310),
            _ => self.newest.1,
        }
    }

    /// The newest version of the API's own language, which comes with the version of the API.
    pub(crate) fn newest_version(&self) -> Version {
        if self.api == Api::Es { Version::es(self.newest.1) } else { Version::desktop(self.newest.0) }
    }

    /// What is let pass for the sake of faulty applications.
    pub fn workarounds(&self) -> &Workarounds {
        &self.workarounds
    }

    /// The same, to change.
    pub fn workarounds_mut(&mut self) -> &mut Workarounds {
        &mut self.workarounds
    }

    /// The value of a limit.
    pub fn limit(&self, limit: Limit) -> i32 {
        self.limits[limit as usize]
    }

    /// Changes a limit.
    pub fn set_limit(&mut self, limit: Limit, value: i32) {
        self.limits[limit as usize] = value;
    }

    /// Whether shaders may enable an extension.
    pub fn supports(&self, extension: Extension) -> bool {
        self.extensions.contains(extension)
    }

    /// Adds or removes an extension.
    pub fn set_extension(&mut self, extension: Extension, supported: bool) {
        self.extensions.set(extension, supported);
    }
}
