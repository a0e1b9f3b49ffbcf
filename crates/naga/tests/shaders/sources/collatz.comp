#version 450
layout(local_size_x = 32) in;
layout(set = 0, binding = 0) buffer Numbers { uint numbers[]; };
layout(set = 0, binding = 1) buffer Unused { uint unused[]; };

void advance(inout uint n, out bool done) {
    switch (n % 2u) {
        case 1u:
            n = 3u * n + 1u;
            break;
        default:
            n /= 2u;
    }
    done = n == 1u;
}

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= uint(numbers.length())) return;
    uint n = numbers[i], steps = 0u;
    bool done = false;
    do {
        advance(n, done);
        steps++;
    } while (!done);
    numbers[i] = steps;
}
