// kernels-gpu/src/matmul/naive.rs in CUDA C, with the same parameters and the same launch.
// `int` indices and no unrolling pragma make the fastest form of it, so they make the fairest.

struct Matrix {
    float* cells;
    size_t rows, cols;
};

extern "C" __global__ void naive(const Matrix a, const Matrix b, const Matrix c) {
    const size_t block_row = blockIdx.z * gridDim.y + blockIdx.y;
    const size_t row = block_row * blockDim.y + threadIdx.y;
    const size_t col = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (row < c.rows && col < c.cols) {
        const int n = b.cols, k = a.cols;
        float sum = 0.0f;
        for (int i = 0; i < k; ++i) {
            sum += a.cells[int(row) * k + i] * b.cells[i * n + int(col)];
        }
        c.cells[row * c.cols + col] = sum;
    }
}
