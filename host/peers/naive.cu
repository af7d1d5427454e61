// kernels-gpu/src/matmul/naive.rs in CUDA C, with the same parameters and the same launch.

struct Matrix {
    float* cells;
    size_t rows, cols;
};

extern "C" __global__ void naive(const Matrix a, const Matrix b, const Matrix c) {
    const size_t block_row = blockIdx.z * gridDim.y + blockIdx.y;
    const size_t row = block_row * blockDim.y + threadIdx.y;
    const size_t col = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (row < c.rows && col < c.cols) {
        const float* __restrict__ x = a.cells + row * a.cols;
        const float* __restrict__ y = b.cells + col;
        float sum = 0.0f;
#pragma unroll 16
        for (int k = 0; k < int(a.cols); ++k, y += b.cols) {
            sum += x[k] * *y;
        }
        c.cells[row * c.cols + col] = sum;
    }
}
