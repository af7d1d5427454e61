//! Reads a kernel's options and signature.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::parse::Parser;
use syn::{Error, Expr, FnArg, ItemFn, Lifetime, LitStr, Pat, PatType, Result, ReturnType, Type};

const ARCHES: [(&str, &str); 3] = [("sm_75", "Sm75"), ("sm_80", "Sm80"), ("sm_90a", "Sm90a")];

/// The longest tuple of arguments that the runtime takes.
const MAX_PARAMS: usize = 32;

/// Which crate the macro was imported from.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Ours,
    CudaStd,
}

impl Dialect {
    /// The path of the device crate.
    pub fn device(self) -> TokenStream {
        match self {
            Self::Ours => quote!(::warpsmith_device),
            Self::CudaStd => quote!(::cuda_std::warpsmith_device),
        }
    }
}

pub struct Kernel {
    pub dialect: Dialect,
    /// The function as written, less its `#[shared]` marks.
    pub function: ItemFn,
    pub params: Vec<Param>,
    pub options: Options,
}

pub struct Param {
    pub name: String,
    pub ty: Type,
    pub is_shared: bool,
    /// Whether it is written as a reference, so that its lifetime is in plain sight.
    pub is_reference: bool,
}

pub struct Options {
    /// The name in PTX, and the variant of `Arch`.
    pub arch: (&'static str, &'static str),
    pub block: Option<Expr>,
    pub blocks_per_sm: Option<Expr>,
    pub cluster: Option<Expr>,
    pub dependent_launch: bool,
}

impl Kernel {
    pub fn parse(dialect: Dialect, options: TokenStream, function: TokenStream) -> Result<Self> {
        let mut function: ItemFn = syn::parse2(function)?;
        let signature = &mut function.sig;
        if !signature.generics.params.is_empty() {
            let message = "a kernel cannot be generic; call a generic function from it instead";
            return Err(Error::new_spanned(&signature.generics, message));
        }
        if let ReturnType::Type(_, ty) = &signature.output {
            let message = "a kernel returns nothing; write its result to a `VectorMut` instead";
            return Err(Error::new_spanned(ty, message));
        }
        let is_safe = signature.unsafety.is_none();
        if is_safe && dialect == Dialect::CudaStd {
            return Err(Error::new_spanned(
                &signature.ident,
                "a kernel for `cuda_std` is an `unsafe fn`",
            ));
        }
        let params = signature.inputs.iter_mut().map(|input| match input {
            FnArg::Typed(param) => Param::take_from(param, is_safe),
            FnArg::Receiver(receiver) => {
                Err(Error::new_spanned(receiver, "a kernel is a free function; remove `self`"))
            }
        });
        let params: Vec<_> = params.collect::<Result<_>>()?;
        if let Some(extra) = params.iter().filter(|param| !param.is_shared).nth(MAX_PARAMS) {
            let message = format!(
                "a kernel takes at most {MAX_PARAMS} arguments; \
                 gather some in a struct with `#[derive(Param)]`"
            );
            return Err(Error::new_spanned(&extra.ty, message));
        }
        crate::body::rewrite(&mut function, &dialect.device())?;
        Ok(Self { dialect, function, params, options: Options::parse(options)? })
    }

    pub fn is_safe(&self) -> bool {
        self.function.sig.unsafety.is_none()
    }

    /// The name of its descriptor. Rust-CUDA's users name a kernel's module after it, and re-export the
    /// kernel beside that, which a type of the same name would clash with.
    pub fn descriptor(&self) -> Ident {
        let name = &self.function.sig.ident;
        match self.dialect {
            Dialect::Ours => name.clone(),
            Dialect::CudaStd => format_ident!("kernel_{name}"),
        }
    }

    /// Whether the entry point takes this parameter as an address and a length.
    pub fn splits(&self, param: &Param) -> bool {
        self.dialect == Dialect::CudaStd && param.is_slice()
    }

    /// Whether this parameter crosses as the bytes of whatever type it has.
    pub fn copies(&self, param: &Param) -> bool {
        self.dialect == Dialect::CudaStd && !param.is_slice() && !matches!(param.ty, Type::Ptr(_))
    }

    /// Whether safe code could call it from a launch that it was not written for.
    pub fn needs_call_check(&self) -> bool {
        self.is_safe() && (self.options.block.is_some() || self.options.cluster.is_some())
    }
}

impl Param {
    fn is_slice(&self) -> bool {
        matches!(&self.ty, Type::Reference(it) if matches!(*it.elem, Type::Slice(_)))
    }

    fn take_from(param: &mut PatType, is_safe: bool) -> Result<Self> {
        let is_shared = param.attrs.extract_if(.., |a| a.path().is_ident("shared")).count() > 0;
        let name = match &*param.pat {
            Pat::Ident(pattern) => pattern.ident.to_string(),
            pattern => pattern.to_token_stream().to_string(),
        };
        // The type is repeated outside the signature, where a lifetime cannot be left out.
        let mut ty = (*param.ty).clone();
        if let Type::Reference(reference) = &mut ty {
            let written = reference.lifetime.replace(Lifetime::new("'static", Span::call_site()));
            if let Some(lifetime) = written.filter(|lifetime| is_safe && lifetime.ident != "_") {
                let message = "a buffer is lent only until the kernel ends; remove this lifetime";
                return Err(Error::new_spanned(lifetime, message));
            }
        }
        Ok(Self { name, is_reference: matches!(ty, Type::Reference(_)), ty, is_shared })
    }
}

impl Options {
    fn parse(tokens: TokenStream) -> Result<Self> {
        let mut options = Self {
            arch: ARCHES[0],
            block: None,
            blocks_per_sm: None,
            cluster: None,
            dependent_launch: false,
        };
        let parser = syn::meta::parser(|option| {
            match option.path.to_token_stream().to_string().as_str() {
                "block" => options.block = Some(option.value()?.parse()?),
                "blocks_per_sm" => options.blocks_per_sm = Some(option.value()?.parse()?),
                "cluster" => options.cluster = Some(option.value()?.parse()?),
                "dependent_launch" => options.dependent_launch = true,
                "arch" => options.arch = parse_arch(&option.value()?.parse()?)?,
                _ => {
                    let known = "expected `block`, `blocks_per_sm`, `cluster`, `dependent_launch` or `arch`";
                    return Err(option.error(known));
                }
            }
            Ok(())
        });
        parser.parse2(tokens)?;
        match (&options.blocks_per_sm, &options.block) {
            (Some(count), None) => Err(Error::new_spanned(count, "also give `block = ...`")),
            _ => Ok(options),
        }
    }
}

fn parse_arch(name: &LitStr) -> Result<(&'static str, &'static str)> {
    let found = ARCHES.into_iter().find(|(known, _)| *known == name.value());
    found.ok_or_else(|| Error::new_spanned(name, r#"expected "sm_75", "sm_80" or "sm_90a""#))
}
