//! Writes what `#[derive(Param)]` adds to a struct.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::{Attribute, Data, DeriveInput, Error, Meta, Result, Type, parse_quote};

pub fn param(
    DeriveInput { attrs, ident, mut generics, data, .. }: DeriveInput,
) -> Result<TokenStream> {
    let Data::Struct(data) = data else {
        let message = "only a struct can derive `Param`; pass a number in place of this";
        return Err(Error::new_spanned(ident, message));
    };
    if !attrs.iter().any(is_repr_c) {
        let message = "add `#[repr(C)]`, so that the host and the GPU lay this struct out alike";
        return Err(Error::new_spanned(ident, message));
    }
    let types: Vec<_> = data.fields.iter().map(|field| &field.ty).collect();
    if let Some(ty) = types.iter().find(|ty| matches!(ty, Type::Reference(_) | Type::Ptr(_))) {
        let message = "a field cannot name memory; pass it as a parameter of its own";
        return Err(Error::new_spanned(ty, message));
    }

    let plain = quote!(::warpsmith_device::kernel::Plain);
    let bounds = &mut generics.make_where_clause().predicates;
    bounds.extend(types.iter().map(|ty| -> syn::WherePredicate { parse_quote!(#ty: #plain) }));
    if !generics.params.is_empty() {
        let bound = parse_quote!(Self: ::core::marker::Copy + Send + Sync + 'static);
        generics.make_where_clause().predicates.push(bound);
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        unsafe impl #parameters #plain for #ident #arguments #bounds {}
    })
}

/// `transparent` fixes the layout just as well.
fn is_repr_c(attribute: &Attribute) -> bool {
    let Meta::List(list) = &attribute.meta else { return false };
    let is_fixed =
        |hint| matches!(hint, TokenTree::Ident(hint) if hint == "C" || hint == "transparent");
    list.path.is_ident("repr") && list.tokens.clone().into_iter().any(is_fixed)
}
