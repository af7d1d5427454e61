//! A broad sweep of shapes and layouts. A rule draws them, so that none is there because it suits us.

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};

use super::product::{LAYOUTS, Product};

const CUBES: [usize; 11] = [256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096, 6144, 8192];
const DRAWN: usize = 144;

/// The cubes, and then shapes whose sides are log-uniform from 256 to 8192. The layouts take turns,
/// and every fifth product has a beta of 1.
pub fn products() -> Vec<Product> {
    let mut rng = Rng::seed_from_u64(0);
    let drawn = (0..DRAWN).map(|nth| {
        let sides = [(); 3].map(|()| (8.0 + 5.0 * rng.random::<f64>()).exp2() as usize);
        // It changes after a round of the layouts, so that each has both kinds.
        let is_ragged = nth / LAYOUTS.len() % 2 == 1;
        sides.map(|side| if is_ragged { side + usize::from(side % 4 == 0) } else { side / 4 * 4 })
    });
    let product = |(nth, sides): (usize, _)| Product {
        beta: f32::from(nth % 5 == 4),
        ..Product::new(sides, LAYOUTS[nth % LAYOUTS.len()])
    };
    CUBES.map(|side| [side; 3]).into_iter().chain(drawn).enumerate().map(product).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_layout_has_as_many_ragged_shapes_as_aligned_ones() {
        let drawn = &products()[CUBES.len()..];
        assert!(drawn.iter().flat_map(Product::sides).all(|side| (256..=8192).contains(&side)));
        for (layout, is_aligned) in LAYOUTS.into_iter().flat_map(|of| [(of, true), (of, false)]) {
            let is_one = |product: &&Product| {
                let aligned = product.sides().map(|side| side % 4 == 0);
                product.is_transposed == layout && aligned == [is_aligned; 3]
            };
            assert_eq!(drawn.iter().filter(is_one).count(), DRAWN / 8);
        }
    }

    #[test]
    fn the_shapes_stay_those_of_saved_runs() {
        assert_eq!(products().last().unwrap().to_string(), "5601x2745x3067 TN beta=1");
    }
}
