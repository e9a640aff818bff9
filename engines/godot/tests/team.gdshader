shader_type spatial;
render_mode unshaded;

#include "res://addons/throng/throng.gdshaderinc"

uniform float brightness = 1.0;

void vertex() {
	THRONG_VERTEX
}

void fragment() {
	ALBEDO = throng_team_color * brightness;
}
