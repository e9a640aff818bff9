//! The public way in: sets up a bake or a check, and runs it.

use crate::builder::Builder;
use crate::check::Findings;
use crate::options::{Geometry, Images, Input, Options, Progress, ProgressCallback, Space};
use crate::problem::{BakeError, Problem, Rule};
use crate::settings::{ClipSettings, ModelFileSettings, Rules, Source};
use crate::{Baked, inputs, objects};
use std::{path::Path, path::PathBuf, sync::Arc};
use throng_formats::bank::Tables;
use throng_formats::source::objects::{File, Level, Reader};
use throng_formats::source::{Files, Observer, SourceError};

/// A bake that is being set up. Nothing is read until [`bake`](Self::bake).
#[derive(Clone, Debug)]
#[must_use]
pub struct Baker {
    pub(crate) options: Options,
}

impl Default for Baker {
    fn default() -> Self {
        Self::new()
    }
}

impl Baker {
    /// A bake with no inputs yet, into glTF's space, with geometry and an error bound of 1 mm.
    pub fn new() -> Self {
        Self { options: Options::default() }
    }

    /// Adds a model or clip file, a unit file, a tree, a graph, a level, a folder of those, or a 0 A.D. mod. A folder or a
    /// mod may be a zip. Mods are laid over one another, later ones winning, and bake as one.
    pub fn input(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.inputs.push(Input::Path(path.into()));
        self
    }

    /// Adds a folder that is held in memory, as pairs of a relative path and the file's bytes. Messages call the folder
    /// `name`.
    pub fn input_files<P, B>(mut self, name: &str, files: impl IntoIterator<Item = (P, B)>) -> Self
    where
        P: AsRef<str>,
        B: Into<Vec<u8>>,
    {
        self.options.inputs.push(Input::Memory(Arc::new(Files::memory(name, files))));
        self
    }

    /// Adds one model file or unit file from an engine's own file system, such as a pak file or an asset server.
    ///
    /// `read` is asked, once for each and from any thread, for that file and for those that it refers to. It gives `None`
    /// if there is no such file. Paths start at the file system's root, with `/` between their parts, and never lead out
    /// of it. Things are named as if that root were the input folder, and messages call it `name`. A `Baker` keeps what it
    /// has read, so make a new one when a file has changed.
    pub fn input_through(
        mut self,
        name: &str,
        path: impl Into<String>,
        read: impl Fn(&str) -> Option<Vec<u8>> + Send + Sync + 'static,
    ) -> Self {
        self.options.inputs.push(Input::Fetched(Arc::new(Files::fetched(name, read)), path.into()));
        self
    }

    /// Picks an entity template of a mod, such as `units/athen/infantry_spearman_b`. With no template or actor
    /// file picked, all of a mod's units are baked.
    pub fn unit(mut self, template: impl Into<String>) -> Self {
        self.options.units.push(template.into());
        self
    }

    /// Picks an actor file of a mod, by its path under `art/actors`, such as `props/flag.xml`. It needs no template, and
    /// becomes a model of that name.
    pub fn actor_file(mut self, path: impl Into<String>) -> Self {
        self.options.actor_files.push(path.into());
        self
    }

    /// Lets references and links in the art lead out of their input's folder, which is otherwise refused. Allow it only
    /// for art that you trust, since whatever file it names can end up in the bank.
    pub fn allow_outside(mut self) -> Self {
        self.options.allow_outside = true;
        self
    }

    /// Sets the bank's axes and units.
    pub fn space(mut self, space: Space) -> Self {
        self.options.space = space;
        self
    }

    /// Sets how far a point 3 cm from any joint may stray from where the source has it, for a rig 2 m across. Both
    /// lengths are in proportion for other rigs. It must be above 0, and at most 2000.
    pub fn error_mm(mut self, millimetres: f64) -> Self {
        self.options.error_mm = millimetres;
        self
    }

    /// Also bakes every clip as finished palettes, for the runtime's distant tiers, within a bound of their own that is
    /// measured as [`error_mm`](Self::error_mm) is. At 20 mm they are over ten times the size of the keys.
    pub fn finished_palettes_mm(mut self, millimetres: f64) -> Self {
        self.options.palettes_mm = Some(millimetres);
        self
    }

    /// Sets whether the bank holds vertices and triangles.
    pub fn geometry(mut self, geometry: Geometry) -> Self {
        self.options.geometry = geometry;
        self
    }

    /// Sets whether the bank holds the files of its textures.
    pub fn images(mut self, images: Images) -> Self {
        self.options.images = images;
        self
    }

    /// Sets how many lower levels of detail are made for a mesh whose source has none, from 0 to 8. Each has about half
    /// the triangles of the one before. The default is 3.
    pub fn levels(mut self, count: u32) -> Self {
        self.options.levels = count;
        self
    }

    /// With `false`, all movement stays in every pose, whatever a clip's settings say. Otherwise clips that travel or turn
    /// get root motion, except additive ones and, unless their settings ask for it, those that actor XML names.
    pub fn root_motion(mut self, extract: bool) -> Self {
        self.options.root_motion = extract;
        self
    }

    /// Gives settings to a clip, by its full name (`Fox.glb#Walk`) or, where that is unique, its take's (`Walk`). Later
    /// settings for the same clip are laid over earlier ones.
    pub fn clip(mut self, name: impl Into<String>, settings: ClipSettings) -> Self {
        self.options.settings.push(Source::Clip { name: name.into(), copy_as: None, settings });
        self
    }

    /// Bakes the take of the clip `name` once more, as a take called `new_take` with settings of its own. So one take
    /// can be both ordinary and additive.
    pub fn clip_copy(mut self, name: impl Into<String>, new_take: impl Into<String>, settings: ClipSettings) -> Self {
        self.options.settings.push(Source::Clip { name: name.into(), copy_as: Some(new_take.into()), settings });
        self
    }

    /// Gives settings to the model files that `name` picks out: a file's name, or its path as in the names of its
    /// clips. `*` stands for any text, so `"*"` means every model file.
    pub fn model_file(mut self, name: impl Into<String>, settings: ModelFileSettings) -> Self {
        self.options.settings.push(Source::Model(name.into(), settings));
        self
    }

    /// Takes settings for model files and clips from a TOML file, whose keys the manual's page on import settings lists.
    /// Settings of every kind are laid over each other in the order of the calls.
    pub fn settings_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.settings.push(Source::File(path.into()));
        self
    }

    /// Gives one of a settings file's keys a value, as in `set("clips.mixamo.com.loop", "false")`. The value is read as
    /// TOML, or else as plain text. For `throng bake --set`, and not promised to stay.
    #[doc(hidden)]
    pub fn set(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.options.settings.push(Source::Pair(key.into(), value.into()));
        self
    }

    /// Keeps the slow work of this bake in `folder`, which is made if need be, and reuses what the last bake left there.
    /// The bank is the same either way, and a cache that is stale, damaged or unwritable only costs time. The folder
    /// holds one bake's work, in one file of at most 1 GiB, so give each bank its own.
    pub fn cache(mut self, folder: impl Into<PathBuf>) -> Self {
        self.options.cache = Some(folder.into());
        self
    }

    /// Has `callback` called after each clip, from any of rayon's threads but never from two at once. Not promised to stay.
    #[doc(hidden)]
    pub fn progress(mut self, callback: impl Fn(Progress<'_>) + Send + Sync + 'static) -> Self {
        self.options.progress = Some(ProgressCallback(Arc::new(callback)));
        self
    }

    /// Has `callback` told of each folder and file that the inputs lead to, before it is read and from any thread, for
    /// `throng bake --watch`. Not promised to stay.
    #[doc(hidden)]
    pub fn observe(mut self, callback: impl Fn(&Path) + Send + Sync + 'static) -> Self {
        self.options.observer = Some(Observer(Arc::new(callback)));
        self
    }

    /// Bakes `text` in place of what a unit file holds, so that the viewer can show changes before it saves them. `file`
    /// is named as in messages. Not promised to stay.
    #[doc(hidden)]
    pub fn draft(mut self, file: impl Into<String>, text: impl Into<String>) -> Self {
        self.options.drafts.insert(file.into(), text.into());
        self
    }

    /// Reads the inputs and makes the bank in memory, on the current rayon pool. The same inputs and settings give the
    /// same bytes on every machine and with any number of threads.
    ///
    /// # Errors
    /// An input cannot be read, is malformed or is past a limit; two inputs would give one name; or a setting is out of
    /// range, names no clip or model file, or asks for what a rig cannot do.
    pub fn bake(&self) -> Result<Baked, BakeError> {
        let bake = || {
            let rules = Rules::gather(&self.options.settings)?;
            let mut builder = Builder::new(&self.options, &rules)?;
            inputs::add_all(&mut builder, &self.options)?;
            builder.into_baked()
        };
        bake().map_err(BakeError::new)
    }

    /// Bakes without keeping the bank, and lists every problem once, in order of file and line. Whatever would make
    /// [`bake`](Self::bake) fail is an error among them, and the other files are checked all the same.
    pub fn check(&self) -> Vec<Problem> {
        let mut findings = Findings::default();
        check(&self.options, &mut findings).unwrap_or_else(|fault| findings.add(Rule::BadInput, fault));
        findings.into_problems()
    }

    /// For `throng objects`, and not promised to stay: a bank of nothing but what a level names, with the clips measured
    /// in another bank, which is in the default space.
    #[doc(hidden)]
    pub fn bake_level<'a>(
        reader: Reader<'a>,
        file: &File<'a>,
        level: &Level,
        art: &Tables,
    ) -> Result<Baked, BakeError> {
        let bake = || {
            let (options, rules) = (Options::default(), Rules::gather(&[])?);
            let mut builder = Builder::new(&options, &rules)?;
            objects::add_level(&mut builder, reader, file, level, art)?;
            builder.into_baked()
        };
        bake().map_err(BakeError::new)
    }
}

/// A bake that goes on past bad files, and adds what it finds to `findings`. The error is the one that ended it early.
fn check(options: &Options, findings: &mut Findings) -> Result<(), SourceError> {
    let rules = Rules::gather(&options.settings)?;
    let mut builder = Builder::new(options, &rules)?;
    builder.findings = Some(Findings::default());
    let added = inputs::add_all(&mut builder, options);
    *findings = builder.findings.take().unwrap_or_default();
    findings.extend(builder.warnings.drain(..));
    findings.judge_loops();
    added?;
    // With a file left out, the settings for its clips would seem to name nothing.
    if findings.has(Rule::BadInput) || findings.has(Rule::UnitLeftOut) {
        return Ok(());
    }
    let finished = builder.finish();
    findings.extend(builder.warnings);
    finished
}
