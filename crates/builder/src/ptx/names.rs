//! Gives everything private a name that follows from what it is.
//!
//! The compiler's names hold crate hashes, which change with the folder of the checkout, and
//! numbers that count through the whole module, which change with any other kernel.

use std::collections::{HashMap, HashSet};

use super::Module;
use super::item::{Item, Kind};
use crate::hash::Hash;

/// Names that go on with the number of their function.
const NUMBERED: [&str; 2] = ["$L__BB", "__local_depot"];
/// Names that end in a number from one count for the module.
const COUNTED: [&str; 2] = ["prototype_", "$L__tmp"];

pub fn settle(items: Vec<Item>) -> Module {
    let in_order: Vec<_> =
        items.iter().filter(|it| !it.is_public()).map(|it| it.name.clone()).collect();
    let module = Module::of(items);
    let (mut names, mut taken) = (HashMap::new(), HashSet::new());
    for old in &in_order {
        let item = &module.items[old];
        let mut new = format!("{}_{}", stem(item), fingerprint(&module, item));
        // Equal functions or constants may become one, but two statics must stay two.
        while item.kind == Kind::Variable && path(item).is_some() && !taken.insert(new.clone()) {
            new.push('_');
        }
        names.insert(old.as_str(), new);
    }
    Module::of(module.items.values().map(|item| {
        let name = names.get(&*item.name).unwrap_or(&item.name);
        Item::new(item.kind, name.clone(), renamed(item, &names))
    }))
}

/// A hash of `item` and all that it refers to. Each goes by its place in that list, as functions
/// that call each other could not wait for each other's names.
fn fingerprint(module: &Module, item: &Item) -> String {
    let used = module.used_by([item], |_| true);
    let private = used.iter().enumerate().filter(|(_, item)| !item.is_public());
    let names =
        private.map(|(place, item)| (&*item.name, format!("{}_{place}", stem(item)))).collect();
    let hash = used.iter().fold(Hash::default(), |hash, item| hash.with(renamed(item, &names)));
    hash.short()
}

fn stem(item: &Item) -> String {
    let Some(path) = path(item) else { return "anonymous".to_owned() };
    let parts = path.split(|letter: char| !letter.is_ascii_alphanumeric());
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_")
}

/// The item's path in Rust, with no hashes.
fn path(item: &Item) -> Option<String> {
    // LLVM's suffixes start with a dot, which PTX spells like this.
    let symbol = item.name.split("_$_").next()?;
    // Where it makes a name unique it may also just append a number.
    let unnumbered = symbol.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let path =
        [symbol, unnumbered].into_iter().find_map(|it| rustc_demangle::try_demangle(it).ok());
    path.map(|path| format!("{path:#}"))
}

fn renamed(item: &Item, names: &HashMap<&str, String>) -> String {
    let mut counted = HashMap::new();
    let own_name = names.get(&*item.name);
    let is_digit = |letter: char| letter.is_ascii_digit();
    item.replace_words(|word| {
        if let Some(new) = names.get(word) {
            return Some(new.clone());
        }
        let param = word.strip_prefix(&item.name).filter(|rest| rest.starts_with("_param_"));
        if let Some((own_name, param)) = own_name.zip(param) {
            return Some(format!("{own_name}{param}"));
        }
        let has =
            |prefix: &&str| word.strip_prefix(prefix).is_some_and(|it| it.starts_with(is_digit));
        if let Some(prefix) = NUMBERED.into_iter().find(has) {
            return Some(format!("{prefix}0{}", word[prefix.len()..].trim_start_matches(is_digit)));
        }
        let (prefix, next) = (COUNTED.into_iter().find(has)?, counted.len());
        Some(format!("{prefix}{}", counted.entry(word.to_owned()).or_insert(next)))
    })
}
