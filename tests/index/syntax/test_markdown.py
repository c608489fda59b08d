from support.snippets import read, spans


def test_markdown():
    result = read(
        """
        ---
        # front: matter
        ---
        # Guide #
        ````sh
        ```
        # fenced
        ````
        In C#
        -----
        - item
        ---
        <!--
        # commented
        -->
        ### Deep
        #hashtag

        Next
        ====
        """,
        "markdown",
    )
    assert spans(result) == [
        "heading Guide 4-18",
        "heading Guide > In C# 9-18",
        "heading Guide > In C# > Deep 16-18",
        "heading Next 19-20",
    ]
