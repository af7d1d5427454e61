// kernels-gpu/src/matmul/naive.rs in CUDA C, with the same parameters and the same launch.
// `int` indices and no unrolling pragma make the fastest form of it, so they make the fairest.

struct Matrix {
    float* cells;
    size_t rows, cols;
};

extern "C" __global__ void naive(const Matrix a, const Matrix b, const Matrix c) {
    const int m = c.rows, n = c.cols, k = a.cols;
    const int row = (blockIdx.z * gridDim.y + blockIdx.y) * blockDim.y + threadIdx.y;
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < m && col < n) {
        float sum = 0.0f;
        for (int i = 0; i < k; ++i) {
            sum += a.cells[row * k + i] * b.cells[i * n + col];
        }
        c.cells[row * n + col] = sum;
    }
}
