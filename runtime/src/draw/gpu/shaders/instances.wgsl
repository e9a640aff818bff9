
// The matrix at an instance's `point`.
fn throng_offset(point: u32) -> mat3x4<f32> {
    return throng_matrix(point);
}
