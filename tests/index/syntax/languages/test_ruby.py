from support.snippets import read, spans


def test_ruby():
    result = read(
        """
        require "a/b"
        require_relative "a"
        require_relative "../a"
        require "x/#{name}"
        module Shop
          LIMIT = 3
          class Store::Cart < Base
            include Payable
            def empty?
              Till.new.ring!
            end
            def self.build; end
          end
        end
        def main; end
        """,
        "ruby",
    )
    assert spans(result) == [
        "module Shop 5-14",
        "constant Shop.LIMIT 6-6",
        "class Shop.Store.Cart 7-13",
        "method Shop.Store.Cart.empty? 9-11",
        "method Shop.Store.Cart.build 12-12",
        "function main 15-15",
    ]
    assert result.imports == ["a/b", "./a", "../a"]
    assert {"Base", "Payable", "Till", "ring!"} <= {*result.references}
