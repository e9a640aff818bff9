//! The timed work: sample each layer, blend, walk the hierarchy, and write palettes. A frame allocates nothing, and the
//! jobs borrow plain slices, so no reference count or lock is touched.

use glam::{Mat4, Vec4};
use ozz_animation_rs::{
    Animation, BlendingJob, BlendingLayer, LocalToModelJobRef, OzzError, SamplingContext, SamplingJobRef, Skeleton,
    SoaTransform,
};

type Pose = Vec<SoaTransform>;
/// The top three rows of an affine matrix.
type Rows = [Vec4; 3];

pub struct Clip {
    pub animation: Animation,
    pub additive: bool,
}

/// How a layer begins.
pub struct Start<'a> {
    pub clip: &'a Clip,
    pub phase: f64,
    pub weight: f32,
}

struct Layer<'a> {
    clip: &'a Clip,
    phase: f64,
    cycles_per_second: f64,
    weight: f32,
    /// Keeps the unpacked keys from one frame to the next.
    context: SamplingContext,
}

pub struct Crowd<'a> {
    skeleton: &'a Skeleton,
    inverse_binds: Vec<Rows>,
    /// Actor by actor.
    layers: Vec<Layer<'a>>,
    /// Owns the poses that every actor samples into, so they stay in the cache.
    blend: BlendingJob<&'a Skeleton, Pose, Pose>,
    model_space: Vec<Mat4>,
    palettes: Vec<Rows>,
}

impl<'a> Crowd<'a> {
    /// `starts` has `depth` layers for each actor. The crowd is evaluated once, which warms every context and buffer.
    pub fn new(skeleton: &'a Skeleton, depth: usize, starts: &[Start<'a>]) -> Result<Self, OzzError> {
        let (joints, rest) = (skeleton.num_joints(), skeleton.joint_rest_poses());
        let mut model_space = vec![Mat4::IDENTITY; joints];
        walk(skeleton, rest, &mut model_space)?;
        let inverse_binds = model_space.iter().map(|at| [0, 1, 2].map(|row| at.inverse().row(row))).collect();

        let mut blend = BlendingJob::default();
        blend.set_skeleton(skeleton);
        blend.set_output(rest.to_vec());
        // Below this total weight ozz mixes in the rest pose. In Throng only the ratios count.
        blend.set_threshold(f32::MIN_POSITIVE);
        blend.layers_mut().resize(depth, BlendingLayer::new(rest.to_vec()));
        if starts.iter().any(|start| start.clip.additive) {
            blend.additive_layers_mut().resize(depth, BlendingLayer::new(rest.to_vec()));
        }
        let layers = starts.iter().map(|&Start { clip, phase, weight }| Layer {
            clip,
            phase,
            cycles_per_second: 1.0 / f64::from(clip.animation.duration()),
            weight,
            context: SamplingContext::new(joints),
        });
        let palettes = vec![[Vec4::ZERO; 3]; starts.len() / depth * joints];
        let mut crowd = Self { skeleton, inverse_binds, layers: layers.collect(), blend, model_space, palettes };
        crowd.frame(0.0)?;
        Ok(crowd)
    }

    pub fn frame(&mut self, seconds: f64) -> Result<(), OzzError> {
        let actors = self.layers.chunks_exact_mut(self.blend.layers().len());
        for (layers, palette) in actors.zip(self.palettes.chunks_exact_mut(self.inverse_binds.len())) {
            self.blend.additive_layers_mut().iter_mut().for_each(|input| input.weight = 0.0);
            for (place, layer) in layers.iter_mut().enumerate() {
                self.blend.layers_mut()[place].weight = 0.0;
                let inputs =
                    if layer.clip.additive { self.blend.additive_layers_mut() } else { self.blend.layers_mut() };
                inputs[place].weight = layer.weight;
                layer.sample(seconds, &mut inputs[place].transform)?;
            }
            let pose = match layers {
                [only] if !only.clip.additive => &self.blend.layers()[0].transform,
                _ => {
                    self.blend.run()?;
                    self.blend.output().ok_or(OzzError::InvalidJob)?
                }
            };
            walk(self.skeleton, pose, &mut self.model_space)?;
            for ((matrix, joint), inverse_bind) in palette.iter_mut().zip(&self.model_space).zip(&self.inverse_binds) {
                *matrix = product(joint, inverse_bind);
            }
        }
        Ok(())
    }

    pub fn palette(&self, actor: usize) -> Option<impl Iterator<Item = f32>> {
        let palette = self.palettes.chunks_exact(self.inverse_binds.len()).nth(actor)?;
        Some(palette.as_flattened().iter().flat_map(Vec4::to_array))
    }
}

impl Layer<'_> {
    fn sample(&mut self, seconds: f64, pose: &mut [SoaTransform]) -> Result<(), OzzError> {
        self.phase = (self.phase + seconds * self.cycles_per_second).fract();
        let mut job = SamplingJobRef::default();
        job.set_animation(&self.clip.animation);
        job.set_context(&mut self.context);
        job.set_ratio(self.phase as f32);
        job.set_output(pose);
        job.run()
    }
}

fn walk(skeleton: &Skeleton, pose: &[SoaTransform], model_space: &mut [Mat4]) -> Result<(), OzzError> {
    let mut job = LocalToModelJobRef::default();
    job.set_skeleton(skeleton);
    job.set_input(pose);
    job.set_output(model_space);
    job.run()
}

/// Each row of the product is a weighted sum of the inverse bind's rows, so nothing is transposed.
#[inline]
fn product(joint: &Mat4, [x, y, z]: &Rows) -> Rows {
    // Without the instruction, `mul_add` is a slow call.
    let fused = cfg!(any(target_feature = "fma", target_arch = "aarch64"));
    let add = |sum: Vec4, row: &Vec4, by: f32| if fused { row.mul_add(Vec4::splat(by), sum) } else { sum + *row * by };
    let columns = joint.to_cols_array_2d();
    [0, 1, 2].map(|row| {
        let [by_x, by_y, by_z, shift] = columns.map(|column| column[row]);
        add(add(add(Vec4::W * shift, x, by_x), y, by_y), z, by_z)
    })
}
