//! The 2-D products of a training step, in the layouts that PyTorch gives them.

use super::product::{NN, NT, Product, TN};

/// GPT-2 124M on 16 sequences of 512 tokens.
pub fn gpt2() -> Vec<Product> {
    let (tokens, hidden, vocabulary) = (16 * 512, 768, 50_257);
    let block =
        [[hidden, 3 * hidden], [hidden, hidden], [hidden, 4 * hidden], [4 * hidden, hidden]];
    let blocks = block.repeat(12).into_iter().flat_map(|layer| linear(tokens, layer, true));
    blocks.chain(linear(tokens, [hidden, vocabulary], false)).collect()
}

/// all-MiniLM-L6-v2 on 256 sequences of 128 tokens, which are 128 pairs.
pub fn minilm() -> Vec<Product> {
    let (sequences, hidden, intermediate) = (256, 384, 1536);
    let block = [&[[hidden; 2]; 4][..], &[[hidden, intermediate], [intermediate, hidden]]].concat();
    let blocks = block.repeat(6).into_iter().flat_map(|layer| linear(sequences * 128, layer, true));
    // The loss takes nothing from the pooler, so that has no gradients.
    let [pooler, ..] = linear(sequences, [hidden; 2], true);
    let similarities = linear(sequences / 2, [hidden, sequences / 2], false);
    blocks.chain([pooler]).chain(similarities).collect()
}

/// The forward pass of a layer whose weights are `outputs` x `inputs`, and the gradients of its
/// input and of its weights.
fn linear(rows: usize, [inputs, outputs]: [usize; 2], has_bias: bool) -> [Product; 3] {
    [
        Product { has_bias, ..Product::new([rows, outputs, inputs], NT) },
        Product::new([rows, inputs, outputs], NN),
        Product::new([outputs, inputs, rows], TN),
    ]
}
