// Skins a ThrongCrowd's actors, and paints them with their bank's materials. A shader for the crowd's `material` is:
//
//     shader_type spatial;
//     #include "res://addons/throng/throng.gdshaderinc"
//
//     void vertex() {
//         THRONG_VERTEX
//     }
//
//     void fragment() {
//         THRONG_FRAGMENT
//     }
//
// THRONG_VERTEX poses VERTEX, NORMAL, TANGENT and BINORMAL, and sets COLOR and `throng_team_color`, ready for ALBEDO.
// THRONG_FRAGMENT is optional. It sets ALBEDO and the rest from the bank's material, and leaves that material's alpha in
// `throng_alpha`. The crowd sets every uniform whose name starts with `throng_`.

// Rows of skinning matrices, three for each joint. They run along a line of texels, then down, and then through the layers.
uniform highp sampler2DArray throng_palettes : filter_nearest, repeat_disable;

#ifndef THRONG_SAMPLING
#define THRONG_SAMPLING filter_linear_mipmap, repeat_enable
#endif

uniform sampler2D throng_albedo_map : source_color, hint_default_white, THRONG_SAMPLING;
uniform sampler2D throng_normal_map : hint_normal, THRONG_SAMPLING;
uniform sampler2D throng_metallic_map : hint_default_white, THRONG_SAMPLING;
uniform sampler2D throng_roughness_map : hint_default_white, THRONG_SAMPLING;
uniform sampler2D throng_occlusion_map : hint_default_white, THRONG_SAMPLING;
uniform sampler2D throng_emission_map : source_color, hint_default_white, THRONG_SAMPLING;
// A bit for each of those maps that the material has.
uniform int throng_maps = 0;
// For each map, the two rows of its transform. The first ends in 1 if it uses UV2.
uniform vec4 throng_map_rows[12];

uniform vec4 throng_albedo : source_color = vec4(1.0);
uniform vec3 throng_object_color : source_color = vec3(1.0);
uniform vec3 throng_emission : source_color = vec3(0.0);
uniform float throng_emission_energy = 1.0;
uniform float throng_metallic = 0.0;
uniform float throng_roughness = 1.0;
uniform float throng_normal_scale = 1.0;
uniform float throng_occlusion = 0.0;
uniform float throng_alpha_cutoff = 0.5;
uniform float throng_team_tint = 0.0;
// One of the constants below.
uniform int throng_alpha_mode = 0;

const int THRONG_OPAQUE = 0;
const int THRONG_MASK = 1;
const int THRONG_BLEND = 2;
const int THRONG_TEAM_COLOR = 3;
const int THRONG_OWN_COLOR = 4;

const int THRONG_RIGID = 0xffffff;

varying flat vec3 throng_team_color;

// Compatibility keeps an instance's data as half floats, which hold 12 bits exactly. So two of them make one number.
int throng_unpack(vec2 halves) {
	ivec2 parts = ivec2(round(halves)) + 2048;
	return parts.x * 4096 + parts.y;
}

// Compatibility takes ALBEDO in sRGB, and the other renderers take it linear.
vec3 throng_from_srgb(vec3 color, bool keeps_srgb) {
	vec3 linear = mix(pow((color + 0.055) / 1.055, vec3(2.4)), color / 12.92, lessThan(color, vec3(0.04045)));
	return keeps_srgb ? color : linear;
}

vec3 throng_team(vec4 custom, bool keeps_srgb) {
	int color = throng_unpack(custom.zw);
	return throng_from_srgb(vec3(ivec3(color >> 16, (color >> 8) & 255, color & 255)) / 255.0, keeps_srgb);
}

vec4 throng_row(int row, int height) {
	int line = row >> 10;
	return texelFetch(throng_palettes, ivec3(row & 1023, line % height, line / height), 0);
}

// The matrix that poses a vertex, in its model's space.
mat4 throng_skin(vec4 custom, uvec4 joints, vec4 weights) {
	int palette = throng_unpack(custom.xy);
	if (palette == THRONG_RIGID) {
		return mat4(1.0);
	}
	int height = textureSize(throng_palettes, 0).y;
	mat4 rows = mat4(vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0, 0.0, 0.0, 1.0));
	// Godot rounds weights down to 16 bits.
	weights /= dot(weights, vec4(1.0));
	for (int influence = 0; influence < 4; influence++) {
		if (weights[influence] > 0.0) {
			int first = 4 * palette + 3 * int(joints[influence]);
			rows[0] += throng_row(first, height) * weights[influence];
			rows[1] += throng_row(first + 1, height) * weights[influence];
			rows[2] += throng_row(first + 2, height) * weights[influence];
		}
	}
	return transpose(rows);
}

bool throng_has(int map) {
	return (throng_maps & (1 << map)) != 0;
}

vec2 throng_place(int map, vec4 uvs) {
	vec3 uv = vec3(throng_map_rows[2 * map].w > 0.0 ? uvs.zw : uvs.xy, 1.0);
	return vec2(dot(throng_map_rows[2 * map].xyz, uv), dot(throng_map_rows[2 * map + 1].xyz, uv));
}

// The base color and its alpha, with the team's color wherever the art asks for that.
vec4 throng_paint(vec4 uvs, vec4 vertex, vec3 team) {
	vec4 texel = throng_has(0) ? texture(throng_albedo_map, throng_place(0, uvs)) : vec4(1.0);
	vec4 color = texel * vertex * throng_albedo;
	bool is_opaque = throng_alpha_mode != THRONG_MASK && throng_alpha_mode != THRONG_BLEND;
	float own = (is_opaque ? step(0.002, vertex.a) : 1.0) * (throng_alpha_mode == THRONG_TEAM_COLOR ? texel.a : 1.0);
	color.rgb *= mix(team, vec3(1.0), own * (1.0 - throng_team_tint));
	color.rgb *= mix(throng_object_color, vec3(1.0), throng_alpha_mode == THRONG_OWN_COLOR ? texel.a : 0.0);
	return vec4(color.rgb, is_opaque ? 1.0 : color.a);
}

#define THRONG_VERTEX \
	mat4 throng_pose = throng_skin(INSTANCE_CUSTOM, BONE_INDICES, BONE_WEIGHTS); \
	VERTEX = (throng_pose * vec4(VERTEX, 1.0)).xyz; \
	NORMAL = normalize(mat3(throng_pose) * NORMAL); \
	TANGENT = normalize(mat3(throng_pose) * TANGENT); \
	BINORMAL = normalize(mat3(throng_pose) * BINORMAL); \
	throng_team_color = throng_team(INSTANCE_CUSTOM, OUTPUT_IS_SRGB); \
	COLOR = vec4(throng_from_srgb(CUSTOM0.rgb, OUTPUT_IS_SRGB), CUSTOM0.a);

#define THRONG_FRAGMENT \
	vec4 throng_uvs = vec4(UV, UV2); \
	vec4 throng_color = throng_paint(throng_uvs, COLOR, throng_team_color); \
	float throng_alpha = throng_color.a; \
	ALBEDO = throng_color.rgb; \
	NORMAL_MAP = throng_has(1) ? texture(throng_normal_map, throng_place(1, throng_uvs)).rgb : vec3(0.5, 0.5, 1.0); \
	NORMAL_MAP_DEPTH = throng_normal_scale; \
	METALLIC = throng_metallic * (throng_has(2) ? texture(throng_metallic_map, throng_place(2, throng_uvs)).b : 1.0); \
	ROUGHNESS = throng_roughness * (throng_has(3) ? texture(throng_roughness_map, throng_place(3, throng_uvs)).g : 1.0); \
	AO = throng_has(4) ? mix(1.0, texture(throng_occlusion_map, throng_place(4, throng_uvs)).r, throng_occlusion) : 1.0; \
	EMISSION = throng_emission * throng_emission_energy * \
			(throng_has(5) ? texture(throng_emission_map, throng_place(5, throng_uvs)).rgb : vec3(1.0));
