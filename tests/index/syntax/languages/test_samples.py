"""Definitions, references and resolved imports, in a small file of each language."""

import pytest

from goldtrace.index.languages import language_of
from support.snippets import imported, read, spans

# By path: its source, its definitions, the files that it imports, and files that it does not.
CASES = {
    "src/shop/Cart.kt": (
        """
        import shop.pay.Card as C
        import shop.tax.rate
        import java.io.File
        const val MAX = 1
        interface Payer {
            fun pay()
        }
        class Cart : Base() {
            companion object {
                fun of(item: Item) = item.price(1)
            }
        }
        """,
        "constant MAX 4-4, type Payer 5-7, method Payer.pay 6-6, class Cart 8-12, method Cart.of 10-10",
        ["src/shop/pay/Card.java", "src/shop/tax/Rates.kt"],
        ["src/shop/pay/Cash.kt", "src/shop/File.kt"],
    ),
    "src/shop/Cart.scala": (
        """
        import shop.pay.{Card, Cash => C}, shop.tax._
        trait Payer { def pay(): Int }
        object Cart {
          val Max = 1
          def of(item: Item) = item.price(1)
        }
        """,
        "type Payer 2-2, method Payer.pay 2-2, class Cart 3-6, constant Cart.Max 4-4, method Cart.of 5-5",
        ["src/shop/pay/Card.scala", "src/shop/pay/Cash.scala", "src/shop/tax/Rates.scala"],
        ["src/shop/pay/Cheque.scala"],
    ),
    "src/Cart.php": (
        r"""
        <?php
        use Acme\Shop\Pay\{Card, Cash as C};
        use Psr\Log\Logger;
        require_once __DIR__ . '/../boot.php';
        class Cart {
            const MAX = 1;
            function add(Item $item) { $item->price(); }
        }
        """,
        "class Cart 5-8, constant Cart.MAX 6-6, method Cart.add 7-7",
        ["boot.php", "src/Pay/Card.php", "src/Pay/Cash.php"],
        ["src/Debug/Logger.php"],
    ),
    "Sources/Shop/Cart.swift": (
        """
        import Pay
        struct Cart {
            init() {}
            var total: Int { 1 }
        }
        extension Cart {
            func add(item: Item) { item.price() }
        }
        """,
        "class Cart 2-5, method Cart.init 3-3, method Cart.total 4-4, method Cart.add 7-7",
        ["Sources/Pay/Cards/Card.swift"],
        ["Sources/Tax/Pay.swift"],
    ),
    "lib/shop/cart.ex": (
        """
        defmodule Shop.Cart do
          alias Shop.{GiftCard, Item}
          def add(item) when item > 1 do
            Shop.HTTPClient.price(Enum.sum(item))
          end
          defp empty, do: []
        end
        """,
        "module Shop.Cart 1-7, function Shop.Cart.add 3-5, function Shop.Cart.empty 6-6",
        ["lib/shop/gift_card.ex", "lib/shop/http_client.ex"],
        ["lib/shop/enum.ex"],
    ),
    "lua/shop/cart.lua": (
        """
        local pay, json = require("shop.pay"), require "json"
        local function empty() end
        function Cart:add(item)
          return Item(item):price()
        end
        M.total = function() end
        """,
        "function empty 2-2, method Cart.add 3-5, function M.total 6-6",
        ["lua/shop/pay/init.lua"],
        ["lua/shop/formats/json.lua"],
    ),
    "bin/cart.sh": (
        """
        source "$(dirname "$0")/../lib/pay.sh" quiet
        . "$ROOT/lib/tax.sh"
        MAX=1
        add() {
          LOCAL=2
          Item | price
        }
        """,
        "constant MAX 3-3, function add 4-7",
        ["lib/pay.sh", "lib/tax.sh"],
        ["other/tax.sh"],
    ),
    "src/Shop/Cart.hs": (
        """
        import qualified Shop.Pay as P
        data Cart = Cart Item
        instance Show Cart where
          show _ = "cart"
        add :: Int -> Int
        add 0 = P.price 1
        add n = local where local = n
        """,
        "type Cart 2-2, method Cart.show 4-4, function add 5-7",
        ["src/Shop/Pay.hs"],
        ["src/Pay.hs"],
    ),
    "src/cart.zig": (
        """
        const pay = @import("pay/card.zig");
        const max = 1;
        pub const Cart = struct {
            pub fn add(item: Item) void {
                const local = item.price();
            }
        };
        """,
        "constant max 2-2, class Cart 3-7, method Cart.add 4-6",
        ["src/pay/card.zig"],
        ["pay/card.zig"],
    ),
    "lib/src/cart.dart": (
        """
        import 'package:shop/pay.dart' as pay;
        export '../tax.dart';
        class Cart {
          Cart.empty();
          @override
          void add(Item item) {
            item.price();
          }
        }
        int total() => 1;
        """,
        "class Cart 3-9, method Cart.empty 4-4, method Cart.add 5-8, function total 10-10",
        ["lib/pay.dart", "lib/tax.dart"],
        ["lib/src/pay.dart"],
    ),
    "src/Cart.vue": (
        """
        <template><p>function prose() {}</p></template>
        <!-- <script>function old() {}</script> -->
        <script src="./tax.js"></script>
        <script setup lang="ts" generic="T extends Map<A, B>">
        import Card from './Card.vue'
        function add(item: Item) { item.price() }
        </script>
        """,
        "function add 6-6",
        ["src/Card.vue", "src/tax.js"],
        ["Card.vue"],
    ),
    "src/Cart.svelte": (
        """
        <script type="application/ld+json">{"a": 1, "b": 2}</script>
        <script>import Item from '$lib/Item.svelte'
          function add(item) { item.price() }</script>
        <p>It's {add(1)}</p>
        """,
        "function add 3-3",
        ["src/lib/Item.svelte"],
        ["src/Item.svelte"],
    ),
    "src/Cart.astro": (
        """
        ---
        import Item from './Item.astro'
        const total = Item.price()
        ---
        <script is:inline src="https://example.org/a.js" />
        <p>{total}</p>
        <script>
          function add() {}
        </script>
        """,
        "constant total 3-3, function add 8-8",
        ["src/Item.astro"],
        ["Item.astro"],
    ),
}


@pytest.mark.parametrize("path", CASES)
def test_outline_and_imports(path):
    source, definitions, wanted, others = CASES[path]
    result = read(source, language_of(path))
    assert spans(result) == definitions.split(", ")
    assert {"Item", "price"} <= {*result.references}
    assert imported(path, result.imports, wanted + others) == wanted
