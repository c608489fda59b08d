from support.snippets import read, spans


def test_csharp():
    result = read(
        """
        using System.Text;
        using IO = System.IO;
        namespace Shop;
        [Serializable]
        public class Cart : Base, IPayer<Coin> {
            const int Limit = 3;
            private int size;
            public Money Total { get; set; }
            public Receipt Pay(Card card) { var local = new Till(); return local?.Ring(Tax.Of(card)); }
        }
        interface IPayer<T> { void Pay(); }
        """,
        "csharp",
    )
    assert spans(result) == [
        "class Cart 4-10",
        "constant Cart.Limit 6-6",
        "method Cart.Total 8-8",
        "method Cart.Pay 9-9",
        "type IPayer 11-11",
        "method IPayer.Pay 11-11",
    ]
    assert result.imports == ["System.Text", "System.IO"]
    assert result.references == [
        *("Base", "Card", "Coin", "IPayer", "Money", "Of", "Receipt", "Ring", "Serializable", "Till")
    ]
