import pytest

from support.snippets import read, spans


def test_rust():
    result = read(
        """
        use crate::a::{self, b::{C, D as E}, f::*};
        use super::x;
        mod disk;
        /// A "cart".
        #[derive(Debug)]
        // why
        #[repr(C)]
        pub struct Cart<T>(T);
        impl<T> Pay for &mut shop::Cart<T> {
            fn pay(&self) -> Receipt { const N: u8 = 1; Till::open().ring::<u8>(); log!("x") }
        }
        trait Pay { fn pay(&self); }
        static LIMIT: u8 = 1;
        macro_rules! log { () => {} }
        mod tests {
            use super::*;
            use super::super::y;
            fn check() {}
        }
        """,
        "rust",
    )
    assert spans(result) == [
        "class Cart 5-8",
        "method Cart.pay 10-10",
        "type Pay 12-12",
        "method Pay.pay 12-12",
        "constant LIMIT 13-13",
        "macro log 14-14",
        "module tests 15-19",
        "function tests.check 18-18",
    ]
    assert result.imports == [
        *("crate::a", "crate::a::b::C", "crate::a::b::D", "crate::a::f"),
        *("super::x", "self::disk", "self", "super::y"),
    ]
    assert {"C", "D", "Pay", "Receipt", "Till", "open", "ring", "log"} <= {*result.references}


def test_rust_items_inside_macro_calls():
    result = read(
        """
        with_net! {
            #![cfg(unix)]
            use crate::net::Socket;
            nested::gate! { pub mod tcp; }
            #[inline]
            pub fn connect() { dial() }
        }
        impl Pool {
            with_net! {
                pub(crate) async fn get() {}
            }
        }
        cfg_if! {
            if #[cfg(unix)] { fn unix() {} } else { fn other() {} }
        }
        fn expand() {
            quote! { fn generated() {} }
        }
        """,
        "rust",
    )
    assert spans(result) == [
        "function connect 5-6",
        "method Pool.get 10-10",
        "function unix 14-14",
        "function other 14-14",
        "function expand 16-18",
    ]
    assert result.imports == ["crate::net::Socket", "self::tcp"]
    assert {"with_net", "dial"} <= {*result.references}


@pytest.mark.parametrize("opening, closing", [('"', '";'), ('r#"', '"a"#;'), ("1; /*", "*/")])
def test_rust_line_that_only_looks_like_a_comment(opening, closing):
    result = read(f"const A: T = {opening}\n// {closing}\nfn after() {{}}\n", "rust")
    assert spans(result)[-1] == "function after 3-3"
