from support.snippets import read, spans


def test_go():
    result = read(
        """
        package shop
        import (
            "net/http"
            x "example.org/x"
        )
        const A, B = 1, 2
        var (
            Default = New()
        )
        type Cart[T any] struct{ h http.Handler }
        type Payer interface{ Pay() error }
        func (c *Cart[T]) Add(i Item) {
            var local = x.Price(i)
            const inner = 1
        }
        func New() int { return 0 }
        """,
        "go",
    )
    assert spans(result) == [
        "constant A 6-6",
        "constant B 6-6",
        "constant Default 8-8",
        "class Cart 10-10",
        "type Payer 11-11",
        "method Payer.Pay 11-11",
        "method Cart.Add 12-15",
        "function New 16-16",
    ]
    assert result.imports == ["net/http", "example.org/x"]
    assert {"Handler", "Item", "Price", "New"} <= {*result.references}
