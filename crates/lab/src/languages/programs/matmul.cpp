// The naive product in C++. ../foreign.rs says how it is run.

#include <chrono>
#include <cstddef>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

using std::size_t;
using Values = std::vector<float>;

static void multiply(const Values& a, const Values& b, Values& c, size_t n, size_t rows,
                     size_t cols) {
    for (size_t row = 0; row < rows; ++row) {
        for (size_t col = 0; col < cols; ++col) {
            float sum = 0.0f;
            for (size_t i = 0; i < n; ++i) {
                sum += a[row * n + i] * b[i * n + col];
            }
            c[row * cols + col] = sum;
        }
    }
}

static Values read(const char* path, size_t count) {
    Values values(count);
    std::ifstream file(path, std::ios::binary);
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.read(reinterpret_cast<char*>(values.data()), count * sizeof(float));
    return values;
}

int main(int, char** argv) {
    const size_t n = std::stoul(argv[1]), rows = std::stoul(argv[2]), cols = std::stoul(argv[3]);
    const Values a = read("a.f32", rows * n), b = read("b.f32", n * n);
    Values c(rows * cols);

    const auto start = std::chrono::steady_clock::now();
    multiply(a, b, c, n, rows, cols);
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    std::cout << seconds.count() << '\n';

    std::ofstream file("c.f32", std::ios::binary);
    file.write(reinterpret_cast<const char*>(c.data()), c.size() * sizeof(float));
}
