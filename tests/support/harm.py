"""What a power cut or a failing disk does to a file."""

import os


def cut(path, share=0.5, keep_time=True):
    before = path.stat()
    path.chmod(0o644)
    os.truncate(path, int(before.st_size * share))
    if keep_time:
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
