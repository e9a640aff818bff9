use super::*;
use throng::{ActorId, Camera, DrawOptions, Frame, Palettes, Precision, Tier, Visible, gpu};

/// Archers and riders in mid-stride, enough for several jobs.
fn march() -> (Twins, Vec<Visible>, Vec<ThrongVisible>) {
    let mut twins = Twins::new(&ARMY);
    let mut visible = Vec::new();
    for rank in 0..LONGEST_LIST {
        let (own, actor) = twins.spawn(twins.bank.unit(["units/archer", "units/rider"][rank % 2]).unwrap());
        let speed = 1.0 + rank as f32 / 500.0;
        twins.rust.unit(own).unwrap().walk(speed).unwrap();
        assert_eq!(raw!(throng_unit_walk(twins.c, &actor, 1, speed, null())), THRONG_OK);
        visible.push(Visible::new(own, at(rank as f32, 0.0, 0.0)).significance(1.0 / (1 + rank) as f32));
    }
    twins.rust.advance(ms(200), &mut twins.events).unwrap();
    one!(throng_crowd_advance(twins.c, TURN_US));
    let entry = |(rank, own): (usize, &Visible)| ThrongVisible {
        world: (*own.world()).into(),
        actor: own.actor().bits(),
        significance: 1.0 / (1 + rank) as f32,
        tier: 0,
    };
    let c_visible = visible.iter().enumerate().map(entry).collect();
    (twins, visible, c_visible)
}

#[test]
fn jobs_on_the_callers_threads_draw_what_rust_does() -> throng::Result<()> {
    let (twins, visible, c_visible) = march();
    let (mut own_frame, mut expected, frame) = (Frame::new(), Palettes::new(), one!(throng_frame_create(null())));
    let own_plan = twins.rust.span().plan(Time::from_micros(170_000), &visible, &mut own_frame)?;
    let floats = own_plan.palette_len();
    let own_draws = own_plan.evaluate(expected.at_least(floats))?;

    let plan = one!(throng_frame_plan(frame, twins.span, 170_000, c_visible.as_ptr(), c_visible.len()));
    let (mut palettes, mut draws) = (vec![0f32; floats], vec![zeroed::<ThrongDraw>(); plan.draw_count]);
    let (buffer, size) = (palettes.as_mut_ptr().cast(), plan.palette_bytes);
    assert_eq!((size, draws.len()), (floats * 4, own_draws.len()));
    refused!(THRONG_SHORT_BUFFER, "the palettes need", throng_frame_start_jobs(frame, buffer, size - 1, &mut 0));
    let jobs = one!(throng_frame_start_jobs(frame, buffer, size));
    assert!(jobs > 1);
    c!(throng_frame_run_job(frame, 0));
    refused!(THRONG_OUT_OF_ORDER, "job 0", throng_frame_run_job(frame, 0));
    refused!(THRONG_OUT_OF_ORDER, "have not ended", throng_frame_draws(frame, 0, draws.as_mut_ptr(), 1));
    let shared = std::sync::atomic::AtomicPtr::new(frame);
    let run =
        |job| assert_eq!(raw!(throng_frame_run_job(shared.load(std::sync::atomic::Ordering::Relaxed), job)), THRONG_OK);
    std::thread::scope(|scope| (1..jobs).rev().for_each(|job| _ = scope.spawn(move || run(job))));

    refused!(THRONG_BAD_ARGUMENT, "has only", throng_frame_draws(frame, 1, draws.as_mut_ptr(), draws.len()));
    c!(throng_frame_draws(frame, 0, draws.as_mut_ptr(), draws.len()));
    for (draw, own) in draws.iter().zip(own_draws) {
        assert_eq!((draw.actor, draw.mesh, draw.world.into()), (own.actor().bits(), bits(own.mesh()), *own.world()));
        let matrices = palettes[draw.palette_offset / 4..].as_chunks::<12>().0.iter().take(draw.joint_count as usize);
        assert!(matrices.copied().eq(expected.of(own).iter().map(|matrix| matrix.to_array())));
    }
    let written = all!(throng_frame_written(frame));
    assert_eq!((written.len(), written[0].offset, written[0].size), (1, 0, size));

    let (looks, own) = (draws[0].appearance, twins.bank.appearance_info(own_draws[0].appearance().unwrap())?);
    let info = info!(ThrongAppearanceInfo, throng_appearance_info(twins.c_bank, looks));
    assert_eq!((&string(info.material)[..], info.is_decal), (own.material().unwrap_or_default(), false));
    assert!(all!(throng_appearance_variants(twins.c_bank, looks)).into_iter().map(string).eq(own.variants()));
    assert_eq!(all!(throng_appearance_textures(twins.c_bank, looks)).len(), own.textures().count());
    assert_eq!(raw!(throng_frame_destroy(frame)), THRONG_OK);
    Ok(())
}

#[test]
fn tiers_and_half_precision_give_what_rust_does() -> throng::Result<()> {
    let (twins, mut visible, mut c_visible) = march();
    let options =
        options!(ThrongFrameOptions { flags: THRONG_FRAME_HALF_PRECISION, backend: ThrongBackend::Portable as u32 });
    let (frame, mut own) = (one!(throng_frame_create(&options)), Frame::with_backend(throng::Backend::Portable)?);
    let far = ThrongTier { flags: THRONG_TIER_FINISHED, smallest_joint: 0.1, every: 4, cost: 0.2, ..zeroed() };
    refused!(
        THRONG_BAD_ARGUMENT,
        "reserved",
        throng_frame_set_tiers(frame, &ThrongTier { reserved: [0, 1], ..far }, 1)
    );
    let (tiers, tasks) = ([zeroed(), far], 0.into());
    let workers = counting_workers(&tasks);
    c!(throng_frame_set_workers(frame, &raw const workers));
    c!(throng_frame_set_tiers(frame, tiers.as_ptr(), 2));
    own.set_precision(Precision::Half);
    own.set_tiers(&[Tier::FULL, Tier::FULL.finished().without_joints_below(0.1).every(4).costing(0.2)])?;

    let work = one!(throng_frame_choose_tiers(frame, twins.span, c_visible.as_mut_ptr(), LONGEST_LIST, 10_000.0));
    assert_eq!(work, twins.rust.span().choose_tiers(&mut visible, 10_000.0, &mut own)?);
    assert!(c_visible.iter().map(|entry| entry.tier).eq(visible.iter().map(|entry| u32::from(entry.tier()))));
    assert_eq!([c_visible[0].tier, c_visible[LONGEST_LIST - 1].tier], [0, 1]);

    let (mut expected, mut halves, mut written) = (Vec::<u16>::new(), Vec::<u16>::new(), Vec::new());
    for time_us in [10_000, 20_000, 30_000] {
        if time_us == 30_000 {
            c!(throng_frame_forget_poses(frame));
            own.forget_poses();
        }
        let size = one!(throng_frame_plan(frame, twins.span, time_us, c_visible.as_ptr(), LONGEST_LIST)).palette_bytes;
        halves.resize(size / 2, 0u16);
        expected.resize(size / 2, 0u16);
        c!(throng_frame_evaluate(frame, halves.as_mut_ptr().cast(), size));
        twins.rust.span().plan(Time::from_micros(time_us), &visible, &mut own)?.evaluate(&mut expected)?;
        assert!(halves == expected);
        written.push(all!(throng_frame_written(frame)).iter().map(|range| range.size).sum::<usize>());
    }
    assert!(written[1] < written[0] && written[2] == written[0], "{written:?}");
    assert!(tasks.into_inner() > 1);
    assert_eq!(raw!(throng_frame_destroy(frame)), THRONG_OK);
    Ok(())
}

#[test]
fn a_draw_list_is_what_rust_makes() -> throng::Result<()> {
    use throng::ultraviolet::projection::orthographic_wgpu_dx;
    let (twins, mut visible, mut c_visible) = march();
    let (frame, mut own) = (one!(throng_frame_create(null())), Frame::new());
    let tiers = [zeroed(), ThrongTier { poses_a_second: 60, below_pixels: 1e5, ..zeroed() }];
    c!(throng_frame_set_tiers(frame, tiers.as_ptr(), 2));
    c!(throng_frame_set_table_budget(frame, 1 << 20));
    own.set_tiers(&[Tier::FULL, Tier::FULL.snapped(60).below_pixels(1e5)])?;
    own.set_table_budget(1 << 20);
    c_visible[3].actor = 0;
    visible[3] = Visible::new(visible[3].actor(), at(f32::NAN, 0.0, 0.0));

    let to_clip = orthographic_wgpu_dx(-10.0, 300.0, -10.0, 10.0, -10.0, 10.0);
    let near = ThrongCamera { to_clip: *to_clip.as_array(), height: 100.0, ..zeroed() };
    let cameras = [near, ThrongCamera { flags: THRONG_CAMERA_WITHOUT_CULLING | THRONG_CAMERA_AT_LEVEL, ..near }];
    let own_cameras = [Camera::new(to_clip, 100.0), Camera::new(to_clip, 100.0).without_culling().at_level(0)];
    let words = Vec::from_iter((0..LONGEST_LIST as u32).map(|place| [place, !place]));
    let options = options!(ThrongDrawOptions { user_data: words.as_ptr().cast() });
    let (actors, span) = (c_visible.as_ptr(), twins.span);
    c!(throng_frame_draw(frame, span, 50_000, actors, LONGEST_LIST, cameras.as_ptr(), 2, &raw const options));
    // Trying each argument has drawn several times, so both start again.
    c!(throng_frame_forget_poses(frame));
    for time_us in [50_000, 66_000] {
        let status = raw!(throng_frame_draw(frame, span, time_us, actors, LONGEST_LIST, cameras.as_ptr(), 2, &options));
        assert_eq!(status, THRONG_OK);
        let options = DrawOptions::new().user_data(&words);
        twins.rust.span().draw_with(Time::from_micros(time_us), &visible, &own_cameras, options, &mut own)?;
    }

    let (list, expected) = (info!(ThrongDrawList, throng_frame_draw_list(frame)), own.draw_list());
    let instances = raw!(std::slice::from_raw_parts(list.instances, list.instance_count));
    assert_eq!((instances.len(), list.shown_count, list.skipped_count), (expected.instances().len(), 699, 1));
    for (found, own) in instances.iter().zip(expected.instances()) {
        assert_eq!([found.world, found.previous_world].map(Transform::from), [own.world, own.previous_world]);
        assert_eq!([found.palette, found.previous_palette], [own.palette, own.previous_palette]);
        assert_eq!((found.user_data, found.draw, found.actor), ([found.place, !found.place], own.draw, own.actor));
    }
    assert!(
        raw!(std::slice::from_raw_parts(list.palettes.cast::<f32>(), list.palette_bytes / 4))
            == &expected.palettes()[..]
    );
    for camera in 0..2 {
        let found = all!(throng_frame_batches(frame, camera)).into_iter();
        let found =
            found.map(|own| (own.mesh, own.level as usize, own.index_count, own.first_instance, own.instance_count));
        let batches = expected.batches(camera).iter();
        assert!(found.eq(batches.map(|own| {
            (own.mesh.bits(), own.level, 3 * own.triangles.len(), own.instances.start, own.instances.len())
        })));
    }
    assert!(expected.batches(1)[0].instances.start * 2 < instances.len());
    assert_eq!(all!(throng_frame_skipped(frame)), [3]);
    assert!(own.table_bytes() > 0 && one!(throng_frame_table_bytes(frame)) == own.table_bytes());
    assert_eq!(raw!(throng_frame_destroy(frame)), THRONG_OK);
    Ok(())
}

#[test]
fn a_plan_is_refused_once_its_crowd_has_changed_or_gone() {
    let (twins, _, visible) = march();
    let (frame, mut palettes) = (one!(throng_frame_create(null())), vec![0f32; 10_000]);
    let (buffer, span) = (palettes.as_mut_ptr().cast(), twins.span);
    let plan = || one!(throng_frame_plan(frame, span, 0, visible.as_ptr(), 2));
    refused!(THRONG_OUT_OF_ORDER, "no plan", throng_frame_evaluate(frame, buffer, 40_000));
    plan();
    c!(throng_unit_idle(twins.c, &visible[0].actor, 1, null()));
    refused!(THRONG_OUT_OF_ORDER, "plan again", throng_frame_evaluate(frame, buffer, 40_000));
    plan();
    one!(throng_frame_start_jobs(frame, buffer, 40_000));
    refused!(THRONG_OUT_OF_ORDER, "evaluated once", throng_frame_evaluate(frame, buffer, 40_000));
    drop(twins);
    refused!(THRONG_OUT_OF_ORDER, "plan again", throng_frame_run_job(frame, 0));
    assert_eq!(raw!(throng_frame_destroy(frame)), THRONG_OK);
}

#[test]
fn gpu_instances_are_the_bytes_that_rust_prepares() -> throng::Result<()> {
    let (mut twins, visible, _) = march();
    let table = gpu::table(&twins.bank)?;
    assert!(all!(throng_gpu_table(twins.c_bank)).iter().map(|texel| texel.words).eq(table));
    assert_eq!(string(one!(throng_gpu_shader(ThrongLanguage::Wgsl as u32))), gpu::WGSL);
    assert_eq!(string(one!(throng_gpu_shader(ThrongLanguage::Glsl as u32))), gpu::GLSL);
    assert_eq!(string(one!(throng_gpu_shader(ThrongLanguage::Hlsl as u32))), gpu::HLSL);

    // Instances cannot show an aim.
    let (aimed, chest) = (visible[2].actor(), twins.bank.name("chest")?);
    let angles = ThrongAngles { yaw: 20.0, pitch: 0.0 };
    assert_eq!(raw!(throng_actor_aim(twins.c, &aimed.bits(), &angles, 1, chest.bits(), null())), THRONG_OK);
    twins.rust.actor(aimed)?.aim(throng::Aim::joint(chest).yaw(20.0))?;
    twins.turns(1);

    let own = [visible[0].actor(), aimed, visible[1].actor()];
    let (actors, mut expected, mut instances) = (own.map(ActorId::to_bits), gpu::Instances::new(), null_mut());
    twins.rust.span().prepare_instances(Time::from_micros(300_000), &own, &mut expected)?;
    c!(throng_instances_create(&mut instances));
    assert_eq!(one!(throng_instances_prepare(instances, twins.span, 300_000, actors.as_ptr(), 3)), expected.len());
    let records = all!(throng_instances_records(instances));
    let words = records.iter().flat_map(|own| [&own.pose[..], &[own.actor, own.mesh], &own.seat].concat());
    assert!(words.flat_map(u32::to_ne_bytes).eq(expected.as_bytes().iter().copied()));
    let mesh = |record: &ThrongInstance| (record.mesh != THRONG_NO_MESH).then_some(record.mesh as usize);
    assert!(
        records
            .iter()
            .map(|own| (own.actor as usize, mesh(own)))
            .eq(expected.iter().map(|own| (own.actor(), own.mesh())))
    );
    assert_eq!(all!(throng_instances_left_out(instances)), [1]);
    let looks = all!(throng_instances_appearances(instances));
    let theirs = expected.appearances().iter().map(|(place, own)| (*place, own.model().bits(), own.choices()));
    assert!(
        !looks.is_empty()
            && looks.iter().map(|own| (own.instance, own.appearance.model, own.appearance.choices)).eq(theirs)
    );

    refused!(THRONG_OUTSIDE_SPAN, "", throng_instances_prepare(instances, twins.span, 0, actors.as_ptr(), 3, &mut 0));
    assert!(all!(throng_instances_records(instances)).is_empty());
    assert_eq!(raw!(throng_instances_destroy(instances)), THRONG_OK);
    Ok(())
}

#[test]
fn a_scene_gives_the_uploads_passes_and_draws_that_rust_does() -> throng::Result<()> {
    use throng::ultraviolet::projection::orthographic_wgpu_dx;
    let (twins, mut visible, mut c_visible) = march();
    let (frame, span, mut scene) = (one!(throng_frame_create(null())), twins.span, null_mut());
    let (mut own, mut own_frame) = (gpu::Scene::new(), Frame::new());
    c!(throng_scene_create(&mut scene));
    let tasks = std::sync::atomic::AtomicUsize::new(0);
    let workers = counting_workers(&tasks);
    c!(throng_scene_set_workers(scene, &raw const workers));
    let settings = ThrongSceneSettings { posed_actors: 5, ..info!(ThrongSceneSettings, throng_scene_settings(scene)) };
    refused!(
        THRONG_BAD_ARGUMENT,
        "error",
        throng_scene_set_settings(scene, &ThrongSceneSettings { error_mm: 0.0, ..settings })
    );
    c!(throng_scene_set_settings(scene, &raw const settings));
    let mut own_settings = own.settings();
    own_settings.posed_actors = 5;
    own.set_settings(own_settings)?;

    c_visible[3].actor = 0;
    visible[3] = Visible::new(visible[3].actor(), at(f32::NAN, 0.0, 0.0));
    let words = Vec::from_iter((0..LONGEST_LIST as u32).map(|place| [place, !place]));
    for time_us in [0, 200_000] {
        c!(throng_scene_cut(scene, @any &c_visible[1].actor, 1));
        own.cut(visible[1].actor());
        let status = raw!(throng_scene_place(
            scene,
            frame,
            span,
            time_us,
            c_visible.as_ptr(),
            LONGEST_LIST,
            words.as_ptr().cast()
        ));
        assert_eq!(status, THRONG_OK);
        own.place(twins.rust.span(), Time::from_micros(time_us), &visible, &words)?;
        for place in 0..2 {
            (c_visible[place].world, visible[place]) =
                (at(9.0, 0.0, 0.0).into(), Visible::new(visible[place].actor(), at(9.0, 0.0, 0.0)));
            c_visible[place].significance = 1.0;
        }
    }
    assert_eq!(all!(throng_scene_skipped(scene)), [3]);
    let world =
        |place: usize| Transform::from(one!(throng_scene_worlds(scene, &c_visible[place].actor, 1, @any 100_000)));
    assert_eq!([0, 1].map(|place| world(place).translation().x), [4.5, 9.0]);

    let to_clip = orthographic_wgpu_dx(-10.0, 30.0, -10.0, 10.0, -10.0, 10.0);
    let flags = THRONG_CAMERA_FOR_SHADOWS;
    let camera = ThrongCamera { to_clip: *to_clip.as_array(), height: 32_000.0, margin: 2.0, flags, ..zeroed() };
    let own_camera = Camera::new(to_clip, 32_000.0).with_margin(2.0).for_shadows();
    for resends in [false, false, true] {
        if resends {
            c!(throng_scene_resend(scene));
            own.resend();
        }
        assert_eq!(raw!(throng_scene_draw(scene, frame, span, 50_000, &camera, 1)), THRONG_OK);
        let list = own.draw(twins.rust.span(), Time::from_micros(50_000), &[own_camera], &mut own_frame)?;
        assert!(
            gpu::Buffer::ALL
                .iter()
                .all(|&buffer| one!(throng_scene_buffer_size(scene, buffer as u32)) == list.size(buffer))
        );
        let bytes = |own: &ThrongUpload| raw!(std::slice::from_raw_parts(own.bytes.cast::<u8>(), own.size));
        let uploads = all!(throng_scene_uploads(scene));
        let uploads = uploads.iter().map(|own| (gpu::Buffer::ALL[own.buffer as usize], own.offset, bytes(own)));
        assert!(uploads.eq(list.uploads()));
        let dispatches = all!(throng_scene_dispatches(scene)).into_iter();
        assert!(dispatches.map(|own| (gpu::Pass::ALL[own.shader as usize], own.workgroups)).eq(list.passes()));
        let batches = all!(throng_scene_batches(scene, 0));
        let expected = list.batches(0).map(|(offset, batch)| (offset, batch.mesh.bits(), 3 * batch.triangles.len()));
        assert!(
            batches.len() > 5
                && batches.iter().map(|own| (own.offset, own.batch.mesh, own.batch.index_count)).eq(expected)
        );
        let posed = all!(throng_scene_posed(scene));
        assert!(
            posed.len() == 5 && posed.iter().map(|own| own.actor).eq(list.posed().iter().map(|own| own.actor().bits()))
        );
    }
    c!(throng_scene_place(scene, frame, span, 0, c_visible.as_ptr(), 2, null()));
    c!(throng_scene_draw(scene, frame, span, 50_000, &raw const camera, 1));
    let shader = |shader: ThrongSceneShader, language: ThrongLanguage| {
        string(one!(throng_scene_shader(shader as u32, language as u32)))
    };
    assert_eq!(shader(ThrongSceneShader::Cull, ThrongLanguage::Glsl), gpu::Pass::Cull.glsl());
    assert_eq!(shader(ThrongSceneShader::Vertex, ThrongLanguage::Hlsl), gpu::VERTEX_HLSL);
    assert_eq!([raw!(throng_scene_destroy(scene)), raw!(throng_frame_destroy(frame))], [THRONG_OK; 2]);
    Ok(())
}
