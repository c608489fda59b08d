import pytest

from support.snippets import read, spans


@pytest.mark.parametrize("language", ["javascript", "typescript", "tsx"])
def test_javascript_family(language):
    result = read(
        """
        import Base, { a as b } from "./base";
        export { c } from '../c';
        const fs = require("fs");
        export const LIMIT = 3;
        const pay = async () => {
          const local = await import("./lazy");
          return new Till().ring();
        };
        @sealed
        export class Cart extends Base {
          @bound
          add() {}
          clear = () => {};
        }
        exports.total = function () {};
        Cart.prototype.size = function () {};
        const api = { get: () => 1, put() {} };
        export default function () {}
        """,
        language,
    )
    assert spans(result) == [
        "constant LIMIT 4-4",
        "function pay 5-8",
        "class Cart 9-14",
        "method Cart.add 11-12",
        "method Cart.clear 13-13",
        "function total 15-15",
        "method Cart.size 16-16",
        "constant api 17-17",
        "method api.get 17-17",
        "method api.put 17-17",
        "function default 18-18",
    ]
    assert result.imports == ["./base", "../c", "fs", "./lazy"]
    assert {"Base", "a", "Till", "ring", "sealed", "bound"} <= {*result.references}


@pytest.mark.parametrize("language", ["javascript", "tsx"])
def test_jsx_components_are_references(language):
    result = read("const App = () => <div><ui.Panel><Row /></ui.Panel></div>;\n", language)
    assert spans(result) == ["function App 1-1"]
    assert result.references == ["Panel", "Row"]


def test_typescript():
    result = read(
        """
        import old = require("old");
        interface Route {
          <A>(a: A): Reply<A
          >
          // without a semicolon
          <A, B>(a: A, b: B): Reply<B>
          close(): void
        }
        type Id = Key | string
        namespace Shop { export enum State { Open } }
        abstract class Store { abstract load(): void }
        """,
        "typescript",
    )
    assert spans(result) == [
        "type Route 2-8",
        "method Route.close 7-7",
        "type Id 9-9",
        "module Shop 10-10",
        "type Shop.State 10-10",
        "class Store 11-11",
        "method Store.load 11-11",
    ]
    assert result.imports == ["old"]
    assert {"Reply", "Key"} <= {*result.references}
