from support.snippets import read, spans


def test_python():
    result = read(
        """
        import a.b, c as d
        from ..a import b as e, f
        from . import x
        from g import *
        LOW, HIGH = 1, 2
        if x:
            FLAG: bool = True
        @registry.add
        class Shop(Base, Generic[T]):
            size = 3
            @cached
            async def open(self, door: Door | None) -> list[Key]:
                local = door.unlock(make())
                def inner(): pass
        type Pair[T] = tuple
        """,
        "python",
    )
    assert spans(result) == [
        "constant HIGH 5-5",
        "constant LOW 5-5",
        "constant FLAG 7-7",
        "class Shop 8-14",
        "method Shop.open 11-14",
        "function Shop.open.inner 14-14",
        "type Pair 15-15",
    ]
    assert result.imports == ["a.b", "c", "..a.b", "..a.f", ".x", "g"]
    assert {"b", "f", "add", "Base", "Generic", "cached", "Door", "Key", "unlock", "make"} <= {
        *result.references
    }
    assert not {"local", "door", "Shop"} & {*result.references}
