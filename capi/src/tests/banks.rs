use super::*;

#[test]
fn a_bank_opens_from_a_file_or_says_why_not() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("armée.throng").into_os_string().into_string().unwrap();
    let mut bank = std::ptr::dangling_mut();
    refused!(THRONG_IO, "armée.throng", throng_bank_open(text(&path), &mut bank));
    assert!(bank.is_null());
    refused!(THRONG_BAD_BANK, "", throng_bank_from_bytes(ARMY.as_ptr(), ARMY.len() / 2, &mut bank));

    std::fs::write(&path, &*ARMY).unwrap();
    let own = throng::Bank::from_bytes(&ARMY).unwrap();
    for bank in
        [one!(throng_bank_open(text(&path))), one!(throng_bank_read(text(&path))), one!(throng_bank_map(text(&path)))]
    {
        c!(throng_bank_verify(bank));
        let info = info!(ThrongBankInfo, throng_bank_info(bank));
        assert_eq!((info.content_hash, info.bytes as usize), (own.content_hash(), ARMY.len()));
        assert_eq!((info.metres_per_unit, info.up.y, info.handedness), (1.0, 1.0, 1));
        assert_eq!(raw!(throng_bank_destroy(bank)), THRONG_OK);
    }
}

#[test]
fn all_that_is_listed_is_found_by_its_name() {
    use ThrongKind::*;
    for (bytes, kinds) in [(&ARMY, &[Rig, Clip, Mesh, Unit][..]), (&SQUAD, &[Tree]), (&VILLAGE, &[Graph])] {
        let twins = Twins::new(bytes);
        for &kind in kinds {
            let handles = all!(throng_bank_list(twins.c_bank, kind as u32));
            assert!(!handles.is_empty());
            for handle in handles {
                assert_eq!(twins.find(kind, &string(one!(throng_bank_text(twins.c_bank, handle)))), handle);
            }
        }
    }
    let (twins, unit) = (Twins::new(&ARMY), Unit as u32);
    refused!(THRONG_UNKNOWN_NAME, "units/archer", throng_bank_find(twins.c_bank, unit, text("units/archor"), &mut 0));
    refused!(THRONG_UNKNOWN_NAME, "\\0", throng_bank_find(twins.c_bank, unit, text("a\0b"), &mut 0));
}

#[test]
fn a_renderer_gets_the_meshes_rigs_and_clips_that_rust_does() {
    let Twins { ref bank, c_bank, .. } = Twins::new(&ARMY);
    for own in bank.meshes() {
        let mesh = own.id().bits();
        let (info, joints) =
            (info!(ThrongMeshInfo, throng_mesh_info(c_bank, mesh)), all!(throng_mesh_joints(c_bank, mesh)));
        let (vertices, indices) = (all!(throng_mesh_vertices(c_bank, mesh)), all!(throng_mesh_indices(c_bank, mesh)));
        assert_eq!(
            [info.joint_count, info.vertex_count, info.index_count],
            [joints.len(), vertices.len(), indices.len()]
        );
        assert_eq!(indices, own.triangles().as_flattened());
        let theirs = own.vertices().map(|own| (own.position, own.normal, own.joints, own.weights));
        assert!(vertices.iter().map(|own| (own.position, own.normal, own.joints, own.weights)).eq(theirs));
        let theirs = own.joints().map(|joint| (joint.name.to_owned(), joint.inverse_bind));
        assert!(joints.iter().map(|joint| (string(joint.name), joint.inverse_bind.into())).eq(theirs));
        assert!(all!(throng_mesh_points(c_bank, mesh)).into_iter().map(string).eq(own.points()));
    }
    for own in bank.rigs() {
        let info = info!(ThrongRigInfo, throng_rig_info(c_bank, own.id().bits()));
        assert_eq!((info.skeleton, info.size), (own.skeleton().id().bits(), own.size()));
        assert!(
            all!(throng_rig_meshes(c_bank, own.id().bits())).into_iter().eq(own.meshes().map(|mesh| mesh.id().bits()))
        );
    }
    for own in bank.clips() {
        let info = info!(ThrongClipInfo, throng_clip_info(c_bank, own.id().bits()));
        assert_eq!((info.rig, us(info.duration_us), info.loops), (own.rig().id().bits(), own.duration(), own.loops()));
        let markers = all!(throng_clip_markers(c_bank, own.id().bits()));
        assert!(markers.iter().map(|marker| marker.phase).eq(own.markers().map(|marker| marker.phase)));
    }
}

#[test]
fn a_template_gives_its_speeds_attacks_and_sounds() {
    let twins = Twins::new(&PATCHED_ARMY);
    let own = twins.bank.unit_info(twins.bank.unit("units/woodcutter").unwrap()).unwrap();
    let (bank, unit, (state, attack)) = (twins.c_bank, own.id().bits(), own.attacks().next().unwrap());
    let info = info!(ThrongUnitInfo, throng_unit_info(bank, unit));
    assert_eq!([info.walk_speed, info.run_speed], [own.walk_speed(), own.run_speed()]);
    let first = all!(throng_unit_attacks(bank, unit))[0];
    assert_eq!((first.state, first.attack.get()), (state.bits(), attack));
    assert_eq!(one!(throng_unit_sound(bank, unit, text("gather_tree"))), own.sound("gather_tree").unwrap().bits());
    assert_eq!(one!(throng_unit_sound(bank, unit, text("yodel"))), 0);
}
