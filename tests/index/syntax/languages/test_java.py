from support.snippets import read, spans


def test_java():
    result = read(
        """
        package shop;
        import java.util.*;
        import static a.B.check;
        @Entity
        class Cart extends Base implements Payer {
            static final int LIMIT = 3;
            private int size;
            Cart() { int local = Prices.of(new Item()); }
            @Override
            public void pay() { items.forEach(Till::ring); }
            enum State { OPEN }
        }
        """,
        "java",
    )
    assert spans(result) == [
        "class Cart 4-12",
        "constant Cart.LIMIT 6-6",
        "method Cart.Cart 8-8",
        "method Cart.pay 9-10",
        "type Cart.State 11-11",
    ]
    assert result.imports == ["java.util.*", "a.B.check"]
    assert {"check", "Entity", "Base", "Payer", "Prices", "of", "Item", "ring"} <= {*result.references}
    assert "items" not in result.references
