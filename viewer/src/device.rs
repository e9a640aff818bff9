//! Finding a GPU.

use crate::Outcome;

const CURE: &str = "the viewer needs Vulkan, Metal or Direct3D 12. Update the graphics driver, or install a software \
                    one (mesa-vulkan-drivers on Debian and Ubuntu)";

/// An open GPU. Clones share it.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// For a window's surface.
    pub instance: wgpu::Instance,
    /// Which GPU it is.
    pub adapter: wgpu::Adapter,
    /// Makes buffers and pipelines.
    pub device: wgpu::Device,
    /// Takes uploads and commands.
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// Opens the fastest, with all that it can do. `WGPU_BACKEND` and `WGPU_POWER_PREF` choose another.
    ///
    /// # Errors
    /// If there is none, not even in software.
    pub fn open() -> Outcome<Self> {
        Self::with_limits(wgpu::Adapter::limits)
    }

    /// The same, held to some limits.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn with_limits(limits: impl FnOnce(&wgpu::Adapter) -> wgpu::Limits) -> Outcome<Self> {
        let instance = wgpu::Instance::new(&wgpu::InstanceDescriptor::from_env_or_default());
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))
            .map_err(|_| format!("there is no usable GPU; {CURE}"))?;
        let required_features = adapter.features() & wgpu::Features::INDIRECT_FIRST_INSTANCE;
        let wishes =
            wgpu::DeviceDescriptor { required_features, required_limits: limits(&adapter), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&wishes))
            .map_err(|error| format!("{} is no usable GPU ({error}); {CURE}", adapter.get_info().name))?;
        Ok(Self { instance, adapter, device, queue })
    }

    /// Waits for all that has been submitted.
    ///
    /// # Errors
    /// If the GPU is lost.
    pub fn wait(&self) -> Outcome {
        Ok(self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop)?)
    }

    /// Submits `encoder`, to which `fill` adds a copy into a buffer of so many bytes, and gives those.
    ///
    /// # Errors
    /// If the GPU is lost.
    pub fn read_back(
        &self,
        mut encoder: wgpu::CommandEncoder,
        size: u64,
        fill: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Outcome<Vec<u8>> {
        let buffer = self.buffer(size, wgpu::BufferUsages::MAP_READ);
        fill(&mut encoder, &buffer);
        self.queue.submit([encoder.finish()]);
        let (sender, mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
        self.wait()?;
        mapped.recv()??;
        Ok(buffer.get_mapped_range(..).to_vec())
    }

    /// A buffer that can also be copied to.
    pub fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    /// A buffer with this content.
    pub fn filled<T: bytemuck::Pod>(&self, content: &[T], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let buffer = self.buffer(size_of_val(content) as u64, usage);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(content));
        buffer
    }

    /// A flat texture, with so many levels of detail and samples.
    pub fn texture(
        &self,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        [mip_level_count, sample_count]: [u32; 2],
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }

    /// Compiles WGSL.
    pub fn shader(&self, text: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(text.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    /// A compute shader that takes groups of these layouts; or with none, of those that it implies.
    pub fn compute_pipeline(
        &self,
        module: &wgpu::ShaderModule,
        entry_point: &str,
        bind_group_layouts: &[&wgpu::BindGroupLayout],
    ) -> wgpu::ComputePipeline {
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry_point),
            layout: (!bind_group_layouts.is_empty()).then(|| self.device.create_pipeline_layout(&layout)).as_ref(),
            module,
            entry_point: Some(entry_point),
            compilation_options: Default::default(),
            cache: None,
        })
    }

    /// A group whose bindings count up from 0.
    pub fn bind<const N: usize>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: [wgpu::BindingResource; N],
    ) -> wgpu::BindGroup {
        let entries = (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &Vec::from_iter(entries),
        })
    }
}
