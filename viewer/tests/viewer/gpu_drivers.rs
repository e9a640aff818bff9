//! Two engines that carry out a scene's lists: one on wgpu with the WGSL, and one on OpenGL with the GLSL.

use bytemuck::{Pod, Zeroable};
use glow::HasContext;
use std::sync::LazyLock;
use throng::gpu::{self, Buffer, List, Pass};
use throng_viewer::Gpu;
use throng_viewer::renderer::GpuCrowd;
use wgpu::BufferUsages;

/// One vertex of one instance. The shader replaces what it is given with what it is in the game's space.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Probe {
    pub position: [f32; 3],
    pub instance: u32,
    pub normal: [f32; 3],
    pub user_data: u32,
    pub previous: [f32; 4],
    pub tangent: [f32; 4],
    pub joints: [u32; 4],
    pub weights: [f32; 4],
}

pub trait Driver {
    fn carry_out(&mut self, list: List);
    fn read(&mut self, buffer: Buffer) -> Vec<u32>;
    /// There are at most 65,535 probes.
    fn skin(&mut self, probes: &[Probe]) -> Vec<Probe>;
}

static WITHIN_DEFAULT_LIMITS: LazyLock<Gpu> = LazyLock::new(|| Gpu::with_limits(|_| Default::default()).unwrap());

pub struct Wgpu(GpuCrowd, wgpu::ComputePipeline);

impl Wgpu {
    /// One with empty buffers. Its shaders take seconds to compile, so that is done once.
    pub fn new() -> Self {
        static FIRST: LazyLock<Wgpu> = LazyLock::new(Wgpu::compiled);
        Self(FIRST.0.with_new_buffers(), FIRST.1.clone())
    }

    fn compiled() -> Self {
        const SKIN: &str = "
            const THRONG_GROUP = 1;
            struct Probe {
                position: vec3<f32>, instance: u32, normal: vec3<f32>, user_data: u32, previous: vec4<f32>, tangent: vec4<f32>,
                joints: vec4<u32>, weights: vec4<f32>,
            }
            @group(0) @binding(0) var<storage, read_write> probes: array<Probe>;
            @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3<u32>) {
                var own = probes[id.x];
                let skin = throng_skin(own.instance, own.joints, own.weights);
                own.previous = vec4(vec4(own.position, 1.0) * throng_previous_skin(own.instance, own.joints, own.weights), 1.0);
                own.position = vec4(own.position, 1.0) * skin;
                own.normal = throng_normal(skin, own.normal);
                own.tangent = throng_tangent(skin, own.tangent);
                own.user_data = throng_user_data(own.instance).y;
                probes[id.x] = own;
            }";
        let gpu = &*WITHIN_DEFAULT_LIMITS;
        let crowd = GpuCrowd::new(gpu).unwrap();
        let ty = wgpu::BufferBindingType::Storage { read_only: false };
        let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let entries =
            &[wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }];
        let probes = gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        let module = gpu.shader(&[gpu::VERTEX_WGSL, SKIN].concat());
        let pipeline = gpu.compute_pipeline(&module, "main", &[&probes, &crowd.vertex_layout]);
        Self(crowd, pipeline)
    }

    fn read_back<T: Pod>(encoder: wgpu::CommandEncoder, buffer: &wgpu::Buffer) -> Vec<T> {
        let copy = |encoder: &mut wgpu::CommandEncoder, to: &_| encoder.copy_buffer_to_buffer(buffer, 0, to, 0, None);
        from_bytes(&WITHIN_DEFAULT_LIMITS.read_back(encoder, buffer.size(), copy).unwrap())
    }
}

fn from_bytes<T: Pod>(bytes: &[u8]) -> Vec<T> {
    bytes.chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
}

impl Driver for Wgpu {
    fn carry_out(&mut self, list: List) {
        self.0.carry_out(list);
    }

    fn read(&mut self, buffer: Buffer) -> Vec<u32> {
        Self::read_back(WITHIN_DEFAULT_LIMITS.device.create_command_encoder(&Default::default()), self.0.buffer(buffer))
    }

    fn skin(&mut self, probes: &[Probe]) -> Vec<Probe> {
        let (Self(crowd, pipeline), gpu) = (self, &*WITHIN_DEFAULT_LIMITS);
        let buffer = gpu.filled(probes, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &gpu.bind(&pipeline.get_bind_group_layout(0), [buffer.as_entire_binding()]), &[]);
        pass.set_bind_group(1, &crowd.vertex_group(), &[]);
        pass.dispatch_workgroups(probes.len() as u32, 1, 1);
        drop(pass);
        Self::read_back(encoder, &buffer)
    }
}

/// A context of OpenGL ES 3.1 with no window, which is current on the thread that has made it.
pub struct OpenGl {
    gl: glow::Context,
    /// With their sizes, by binding. The last is for the probes.
    buffers: [(glow::Buffer, usize); 9],
    passes: [glow::Program; 3],
    skin: glow::Program,
}

impl OpenGl {
    pub fn new() -> Self {
        use khronos_egl as egl;
        const SURFACELESS: egl::Enum = 0x31DD;
        const SKIN: &str = "
            layout(local_size_x = 1) in;
            struct Probe { vec3 position; uint instance; vec3 normal; uint user_data; vec4 previous, tangent; uvec4 joints; vec4 weights; };
            layout(std430, binding = 8) buffer Probes { Probe probes[]; };
            void main() {
                Probe own = probes[gl_GlobalInvocationID.x];
                mat3x4 skin = throng_skin(own.instance, own.joints, own.weights);
                own.previous = vec4(vec4(own.position, 1.0) * throng_previous_skin(own.instance, own.joints, own.weights), 1.0);
                own.position = vec4(own.position, 1.0) * skin;
                own.normal = throng_normal(skin, own.normal);
                own.tangent = throng_tangent(skin, own.tangent);
                own.user_data = throng_user_data(own.instance).y;
                probes[gl_GlobalInvocationID.x] = own;
            }";
        // SAFETY: the library is the system's EGL, which is never unloaded. Its context stays current on this thread, and
        // every call gets objects of that context.
        unsafe {
            let egl = Box::leak(Box::new(egl::DynamicInstance::<egl::EGL1_5>::load_required().unwrap()));
            let display = egl.get_platform_display(SURFACELESS, egl::DEFAULT_DISPLAY, &[egl::ATTRIB_NONE]).unwrap();
            egl.initialize(display).unwrap();
            let config =
                egl.choose_first_config(display, &[egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::NONE]).unwrap().unwrap();
            let version = [egl::CONTEXT_MAJOR_VERSION, 3, egl::CONTEXT_MINOR_VERSION, 1, egl::NONE];
            egl.make_current(display, None, None, Some(egl.create_context(display, config, None, &version).unwrap()))
                .unwrap();
            let gl = glow::Context::from_loader_function(|name| {
                egl.get_proc_address(name).map_or(std::ptr::null(), |own| own as _)
            });
            let compile = |text: &str| {
                let (shader, program) = (gl.create_shader(glow::COMPUTE_SHADER).unwrap(), gl.create_program().unwrap());
                gl.shader_source(shader, &format!("#version 310 es\n{text}"));
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
                gl.link_program(program);
                assert!(
                    gl.get_program_link_status(program),
                    "{}{}",
                    gl.get_shader_info_log(shader),
                    gl.get_program_info_log(program)
                );
                program
            };
            let (passes, skin) =
                (Pass::ALL.map(|pass| compile(pass.glsl())), compile(&[gpu::VERTEX_GLSL, SKIN].concat()));
            Self { buffers: [0; 9].map(|size| (gl.create_buffer().unwrap(), size)), gl, passes, skin }
        }
    }

    /// Fills it with junk, which the scene must not count on being anything else.
    fn resize(&mut self, binding: usize, size: usize) {
        self.buffers[binding].1 = size;
        // SAFETY: the context is current, and the buffer is its own.
        unsafe {
            self.gl.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, binding as u32, Some(self.buffers[binding].0));
            self.gl.buffer_data_u8_slice(glow::SHADER_STORAGE_BUFFER, &vec![0x5a; size], glow::DYNAMIC_COPY);
        }
    }

    fn write(&self, binding: usize, offset: u64, bytes: &[u8]) {
        // SAFETY: the context is current, and OpenGL checks the range.
        unsafe {
            self.gl.bind_buffer(glow::SHADER_STORAGE_BUFFER, Some(self.buffers[binding].0));
            self.gl.buffer_sub_data_u8_slice(glow::SHADER_STORAGE_BUFFER, offset as i32, bytes);
        }
    }

    fn dispatch(&self, program: glow::Program, workgroups: u32) {
        // SAFETY: the context is current, and the program is its own.
        unsafe {
            self.gl.use_program(Some(program));
            self.gl.dispatch_compute(workgroups, 1, 1);
            self.gl.memory_barrier(glow::ALL_BARRIER_BITS);
            assert_eq!(self.gl.get_error(), glow::NO_ERROR);
        }
    }

    fn read_back<T: Pod>(&self, binding: usize) -> Vec<T> {
        let (buffer, size) = self.buffers[binding];
        // SAFETY: the context is current, and a mapping that is not null has so many bytes until it is unmapped.
        unsafe {
            self.gl.bind_buffer(glow::SHADER_STORAGE_BUFFER, Some(buffer));
            let start = self.gl.map_buffer_range(glow::SHADER_STORAGE_BUFFER, 0, size as i32, glow::MAP_READ_BIT);
            assert!(!start.is_null());
            let content = from_bytes(std::slice::from_raw_parts(start, size));
            self.gl.unmap_buffer(glow::SHADER_STORAGE_BUFFER);
            content
        }
    }
}

impl Driver for OpenGl {
    fn carry_out(&mut self, list: List) {
        for (binding, size) in Buffer::ALL.map(|buffer| (buffer as usize, list.size(buffer) as usize)) {
            if self.buffers[binding].1 < size {
                self.resize(binding, size);
            }
        }
        list.uploads().for_each(|(buffer, offset, bytes)| self.write(buffer as usize, offset, bytes));
        list.passes().for_each(|(pass, workgroups)| self.dispatch(self.passes[pass as usize], workgroups));
    }

    fn read(&mut self, buffer: Buffer) -> Vec<u32> {
        self.read_back(buffer as usize)
    }

    fn skin(&mut self, probes: &[Probe]) -> Vec<Probe> {
        self.resize(8, size_of_val(probes));
        self.write(8, 0, bytemuck::cast_slice(probes));
        self.dispatch(self.skin, probes.len() as u32);
        self.read_back(8)
    }
}
