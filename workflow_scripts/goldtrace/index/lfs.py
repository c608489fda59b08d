"""Git LFS pointers: the few lines that are committed in place of a file that is stored elsewhere."""


def is_lfs_pointer(content: bytes) -> bool:
    return content.startswith(b"version https://git-lfs.github.com/spec/") and b"\noid " in content
