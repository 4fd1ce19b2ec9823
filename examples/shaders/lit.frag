#version 330

#define LIGHTS 4

struct Light {
    vec3 direction;
    vec3 colour;
};
uniform Light lights[LIGHTS];
uniform sampler2D albedo;
uniform float shininess;

in vec3 world_normal;
in vec3 to_eye;
in vec2 uv;
in vec4 colour;

out vec4 result;

vec3 shade(Light light, vec3 normal, vec3 view) {
    float diffuse = max(dot(normal, light.direction), 0.0);
    if (diffuse == 0.0)
        return vec3(0.0);
    float specular = pow(max(dot(normal, normalize(light.direction + view)), 0.0), shininess);
    return light.colour * (diffuse + specular);
}

void main() {
    vec3 normal = normalize(world_normal), view = normalize(to_eye), light = vec3(0.03);
    for (int i = 0; i < LIGHTS; i++)
        light += shade(lights[i], normal, view);
    result = texture(albedo, uv) * colour * vec4(light, 1.0);
}
