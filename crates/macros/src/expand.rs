//! Writes a kernel's descriptor and its PTX entry point.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{FnArg, Index, ItemFn, Pat, PatType, Visibility, parse_quote};

use crate::parse::{Kernel, Options, Param};

pub fn expand(kernel: &Kernel) -> TokenStream {
    let function = if kernel.needs_call_check() {
        checked_function(kernel)
    } else {
        inlined(&kernel.function)
    };
    let (descriptor, entry) = (descriptor(kernel), entry(kernel));
    quote!(#function #descriptor #entry)
}

fn inlined(function: &ItemFn) -> TokenStream {
    quote! {
        #[inline(always)]
        #[allow(clippy::too_many_arguments)]
        #function
    }
}

/// Moves the body to the descriptor, where a launch calls it unchecked. The function of the kernel's
/// name, which is what other code calls, first checks the shape of the launch.
fn checked_function(Kernel { function, .. }: &Kernel) -> TokenStream {
    let name = &function.sig.ident;
    let (mut front, mut body) = (function.clone(), function.clone());
    let mut arguments = Vec::new();
    for (index, input) in front.sig.inputs.iter_mut().enumerate() {
        let FnArg::Typed(PatType { pat, .. }) = input else { continue };
        let argument = match &**pat {
            Pat::Ident(pattern) => pattern.ident.clone(),
            _ => format_ident!("argument_{index}"),
        };
        **pat = parse_quote!(#argument);
        arguments.push(argument);
    }
    let info = quote!(<#name as ::warpsmith_device::kernel::Kernel>::INFO);
    front.block = parse_quote!({
        ::warpsmith_device::kernel::check_call(#info, ::warpsmith_device::thread::block_dim());
        #name::body(#(#arguments),*)
    });
    front.attrs.retain(|attribute| !attribute.path().is_ident("expect"));
    front.attrs.push(parse_quote!(#[allow(dead_code)]));
    body.attrs.retain(|attribute| !attribute.path().is_ident("doc"));
    (body.vis, body.sig.ident) = (Visibility::Inherited, format_ident!("body"));
    let (front, body) = (inlined(&front), inlined(&body));
    quote!(#front impl #name { #body })
}

/// A braced struct lives in the type namespace alone, so it can share the function's name.
fn descriptor(kernel: &Kernel) -> TokenStream {
    let root = kernel.dialect.device();
    let device = quote!(#root::kernel);
    let (name, visibility) = (&kernel.function.sig.ident, &kernel.function.vis);
    let Options { arch: (_, arch), block, cluster, .. } = &kernel.options;
    let arch = format_ident!("{arch}");
    let block = block.as_ref().map_or(quote!(None), |block| quote!(Some(#block)));
    let cluster = cluster.as_ref().map_or(quote!(1), |cluster| quote!(#cluster));

    let (mut passed, mut shared, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
    let mut slices = 0u32;
    for param @ Param { name, ty, is_shared, .. } in &kernel.params {
        if *is_shared {
            let index = shared.len();
            shared.push(quote!(#device::SharedVariable::of::<#ty>(#name)));
            arguments.push(quote! {
                #device::SharedParam::at_offset(const { Self::INFO.shared_offset(#index) })
            });
        } else {
            let index = Index::from(passed.len());
            slices |= u32::from(kernel.splits(param)) << passed.len();
            passed.push(passed_type(kernel, param));
            arguments.push(match kernel.copies(param) {
                true => quote!(raw.#index),
                false => quote!(#device::Param::from_raw(raw.#index)),
            });
        }
    }

    let params = kernel.params.iter().filter(|param| !param.is_shared);
    let checks = params.clone().enumerate().map(|(index, Param { ty, is_reference, .. })| {
        let passed_type = &passed[index];
        let (is_last, may_borrow) = (index + 1 == passed.len(), *is_reference || !kernel.is_safe());
        quote_spanned!(ty.span()=> const _: () = #device::check_param::<#passed_type>(#is_last, #may_borrow);)
    });
    let names = params.map(|param| &param.name);
    let body = if kernel.needs_call_check() { quote!(Self::body) } else { quote!(#name) };
    let safe = kernel.is_safe().then(|| quote!(unsafe impl #device::SafeKernel for #name {}));
    let location = quote_spanned!(name.span()=> ::core::panic::Location::caller());
    let descriptor = kernel.descriptor();
    let named = (descriptor != *name).then(|| {
        quote!(impl #device::Names<#descriptor> for #device::Name<{ #device::hash_of(stringify!(#name)) }> {})
    });
    let doc = format!("Names the kernel [`{name}()`] in a launch.");
    quote! {
        #[doc = #doc]
        #[allow(non_camel_case_types)]
        #visibility struct #descriptor {}

        unsafe impl #device::Kernel for #descriptor {
            const INFO: #device::KernelInfo = #device::KernelInfo {
                name: stringify!(#name),
                module: module_path!(),
                arch: #device::Arch::#arch,
                block: #block,
                cluster: #cluster,
                params: &[#(#names),*],
                shared: &[#(#shared),*],
            };
            type Params = (#(#passed,)*);
            type Raw = (#(<#passed as #device::Param>::Raw,)*);

            const SLICES: u32 = #slices;

            fn location() -> &'static ::core::panic::Location<'static> {
                #location
            }

            #root::thread_main! {
                #[allow(unused_unsafe, unused_variables)]
                unsafe fn run_thread(raw: Self::Raw) {
                    unsafe { #body(#(#arguments),*) }
                }
            }
        }
        #safe
        #named
        #(#checks)*
    }
}

fn passed_type(kernel: &Kernel, param @ Param { ty, .. }: &Param) -> TokenStream {
    let root = kernel.dialect.device();
    if kernel.copies(param) { quote!(#root::raw::Copied<#ty>) } else { quote!(#ty) }
}

fn entry(kernel: &Kernel) -> TokenStream {
    let name = &kernel.function.sig.ident;
    let Options { arch: (arch, _), block, blocks_per_sm, cluster, dependent_launch } =
        &kernel.options;
    let (root, mut params, mut raw) = (kernel.dialect.device(), Vec::new(), Vec::new());
    for param in kernel.params.iter().filter(|param| !param.is_shared) {
        let [first, second] = [0, 1].map(|nth| format_ident!("param_{}", params.len() + nth));
        if kernel.splits(param) {
            params.extend([quote!(#first: usize), quote!(#second: usize)]);
            raw.push(quote!(#root::kernel::RawVector { address: #first, len: #second }));
        } else {
            let ty = passed_type(kernel, param);
            params.push(quote!(#first: #ty));
            raw.push(quote!(#first));
        }
    }
    let directives = [
        block.as_ref().map(|block| quote!(".maxntid" = (#block).count())),
        blocks_per_sm.as_ref().map(|count| quote!(".minnctapersm" = #count)),
        cluster.as_ref().map(|size| quote!(".reqnctapercluster" = #size)),
    ];
    let directives = directives.into_iter().flatten();
    let descriptor = kernel.descriptor();
    let note = dependent_launch.then(|| quote!("dependent-launch"));
    // The CPU has no entry point, but a constant that is named only here must not look unused.
    let used = blocks_per_sm.as_ref().map(|count| quote!(const _: u32 = #count;));
    quote! {
        #root::ptx_entry!(#arch, #name(#(#params),*) as #descriptor => (#(#raw,)*), [#(#directives),*], [#note]);
        #used
    }
}
