import pytest

from support.snippets import read, spans


def test_c():
    result = read(
        """
        #define SHOP_H
        #include <sys/types.h>
        #include "cart.h"
        #define SHOP_API static
        typedef struct { int n; } cart_t;
        typedef void (*pay_cb)(int);
        struct till {
          SHOP_COMMON_FIELDS
        };
        static int count = 0, *slots[3];
        extern int elsewhere;
        int prototype(void);
        SHOP_API char **names(item_t *item) {
          int local = price(item);
          return item->label();
        }
        """,
        "c",
    )
    assert spans(result) == [
        "macro SHOP_API 4-4",
        "class cart_t 5-5",
        "type pay_cb 6-6",
        "class till 7-9",
        "constant count 10-10",
        "constant slots 10-10",
        "function names 13-16",
    ]
    assert result.imports == ["sys/types.h", "cart.h"]
    assert {"item_t", "price", "label"} <= {*result.references}


@pytest.mark.parametrize("language", ["cpp", "c"])
def test_cpp_also_in_a_header_said_to_be_c(language):
    result = read(
        """
        #include <vector>
        namespace shop {
        template <typename T>
        class SHOP_API Cart : public Base {
          ~Cart() {}
          bool operator==(const Cart &) const { return true; }
          void declared();
        };
        template <typename T>
        Item &Cart<T>::add() { return prices::find<T>(till.ring()); }
        using Id = int;
        }
        """,
        language,
    )
    assert spans(result) == [
        "class Cart 3-8",
        "method Cart.~Cart 5-5",
        "method Cart.operator== 6-6",
        "method Cart.add 9-10",
        "type Id 11-11",
    ]
    assert result.imports == ["vector"]
    assert {"Base", "Item", "find", "ring"} <= {*result.references}
